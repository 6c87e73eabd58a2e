"""IREE's FormDispatchRegions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.fusion.wrapping import write_regions
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.policy_pass import DecidingPass


@dataclass(frozen=True, kw_only=True)
class FormDispatchRegions(DecidingPass):
    """Group tensor ops into flow.dispatch.region ops."""

    name: ClassVar[str] = "iree-dispatch-creation-form-dispatch-regions"

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        for outcome in self.decide(codec, functions, listener):
            write_regions(outcome.wrapped, self.chosen_policy)
