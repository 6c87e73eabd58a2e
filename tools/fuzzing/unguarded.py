"""Switches off what keeps our passes from IREE's wrong numbers, to show what that changes."""

import operator
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from iree_dispatch_py.fusion import formation
from iree_dispatch_py.passes import clone_producers
from iree_dispatch_py.regions import clone
from iree_dispatch_py.safeguards import guards


@contextmanager
def unguarded(*, as_iree_3_1: bool = False) -> Iterator[None]:
    """Within this, no hazard of a whole group is asked about, and nothing is fenced."""
    stand_ins = [
        (formation, "forbid_group", lambda members: []),
        (clone_producers, "hazardous_copies", lambda members, copies: set()),
        (guards, "has_unsafe_updates", lambda graph, inlined_bytes: False),
        # These are sent to the compiler's process, which can only import them by name.
        (guards, "hide_constant_hazards", operator.not_),
        (guards, "protect_arguments", operator.not_),
        (guards, "hide_partial_reads", operator.not_),
    ]
    if as_iree_3_1:
        stand_ins.append((clone, "_computing", lambda updated, is_clonable: set()))
    with ExitStack() as patches:
        for module, name, stand_in in stand_ins:
            patches.enter_context(patch.object(module, name, stand_in))
        yield
