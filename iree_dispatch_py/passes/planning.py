"""What a deciding pass does with plans. Only runs that follow or save one import this."""

import warnings
from collections.abc import Sequence

from iree_dispatch_py.fusion.formation import Outcome
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.plans.departures import plan_for
from iree_dispatch_py.plans.entries import TILING
from iree_dispatch_py.plans.plan import plan_of
from iree_dispatch_py.plans.replay import replay


def follow_and_save(
    outcomes: Sequence[Outcome], policy: Policy, listener: Listener
) -> list[Outcome]:
    """From the policy's own outcomes to those of the plan that it follows, if it follows one."""
    if (plan := plan_of(policy)) is not None:
        mark_tiling = listener.mark_tiling
        if not mark_tiling and (
            plan.flags
            or plan.rewrites
            or plan.schedules
            or any(e.action in TILING for e in plan.entries)
        ):
            message = "only iree-dispatch-compile follows a plan's flags and its data tiling, "
            message += "rewrites and schedules"
            warnings.warn(message, stacklevel=2)
        outcomes = replay(plan.entries, outcomes, policy, mark_tiling or (lambda op, entry: None))
    if listener.plan is not None:
        listener.plan(plan_for(policy, outcomes))
    return list(outcomes)
