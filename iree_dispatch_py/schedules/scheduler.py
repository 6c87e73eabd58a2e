"""What a scheduler is, and which schedule each kernel gets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.errors import PlanError, blame_user_code
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.plans.signatures import signature
from iree_dispatch_py.schedules.lowering_config import is_root, read_schedule
from iree_dispatch_py.target import Target

MATMUL_PIPELINE = "DoubleTilingExpert"


class Scheduler:
    """Chooses tile sizes in the place of IREE's CPU back end."""

    def propose(self, root: Node, default: Schedule, target: Target) -> Sequence[Schedule]:
        """For the kernel around `root`, to which IREE gave `default`. A build takes the first.

        The tuner tries the others. A field that is `None` keeps IREE's choice.
        """
        raise NotImplementedError


class Scheduled(NamedTuple):
    place: str
    """The signature of the kernel's root op."""
    schedule: Schedule
    alternatives: tuple[Schedule, ...]
    has_own_inner_loop: bool = False
    """Whether it comes from `inner_loops.py`."""


def choose_schedule(
    kernel: Operation,
    schedulers: Sequence[Scheduler],
    planned: Mapping[str, Schedule],
    target: Target,
) -> Scheduled | None:
    """`None` if neither the plan nor a scheduler has anything to say about this function."""
    with ContextCache(kernel.context) as cache:
        root = next((n for n in walk(read_function(kernel, cache).body) if is_root(n.op)), None)
        if root is None or (default := read_schedule(kernel, root.op)) is None:
            return None
        place, loops = signature(root), describe(root).loops
        schedules = [planned[place]] if place in planned else []
        for each in schedulers:
            with blame_user_code(f"the scheduler '{type(each).__name__}'"):
                schedules += each.propose(root, default, target)
    for schedule in schedules:
        for level, sizes in schedule.levels.items():
            if len(sizes) != loops or min(sizes, default=0) < 0:
                raise PlanError(
                    f'{level} takes {loops} sizes from 0 for "{place}", not {list(sizes)}'
                )
    first, *others = dict.fromkeys([*schedules, Schedule()])
    is_own = target.triple.startswith("x86") and _has_one_level(first, default)
    return Scheduled(place, first, tuple(others), is_own) if schedules else None


def _has_one_level(schedule: Schedule, default: Schedule) -> bool:
    """Whether it sets a register tile, and no tiles for the caches."""
    levels = default.levels | schedule.levels
    caches = (levels.get(level, ()) for level in ("cache_parallel", "cache_reduction"))
    return schedule.pipeline == MATMUL_PIPELINE and not any(map(any, caches))
