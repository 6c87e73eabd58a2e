"""What a report runs when no pass forms groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.policy_pass import DecidingPass


@dataclass(frozen=True, kw_only=True)
class DecideOnly(DecidingPass):
    """Report the groups that would be formed, and change nothing."""

    name: ClassVar[str] = "explain"

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        self.decide(codec, functions, listener)
