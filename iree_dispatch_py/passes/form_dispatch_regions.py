"""IREE's FormDispatchRegions: whole, as its two halves, and as a dry run for reports."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields, make_dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.fusion.formation import (
    Outcome,
    partition_function,
    rewriting,
    wrap_tagged,
    write_regions,
)
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import FORM_OPTIONS, resolve_policy
from iree_dispatch_py.fusion.tags import remove_tags, write_tags
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.passes.base import Listener, Pass, option
from iree_dispatch_py.safeguards import guards


@dataclass(frozen=True, kw_only=True)
class PolicyPass(Pass):
    policy: str | Policy | None = None
    """By default the plan's, or else `classic`."""
    plan: Any = None
    """A `Plan`, or the path of one."""

    def __post_init__(self) -> None:
        _ = self.chosen_policy  # A wrong name or option is reported before any IR is read.

    @cached_property
    def chosen_policy(self) -> Policy:
        policy = "classic" if self.policy is None else self.policy
        if self.plan is not None:
            from iree_dispatch_py.plans.plan import following

            policy = following(self.plan, self.policy)
        return resolve_policy(policy, **self.policy_options())

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        if targets:
            with ContextCache(targets[0].context) as cache:
                self.run_with(cache, targets, listener)

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        raise NotImplementedError

    def policy_options(self) -> dict[str, bool | None]:
        return {f.name: getattr(self, f.name) for f in fields(self) if "help" in f.metadata}


# A field for each of the policies' options.
_FormOptions: Any = make_dataclass(
    "FormOptions",
    [(name, cast(type, bool | None), option(None, o.help)) for name, o in FORM_OPTIONS.items()],
    frozen=True,
    kw_only=True,
)


@dataclass(frozen=True, kw_only=True)
class DecidingPass(PolicyPass, _FormOptions):  # type: ignore[misc]
    """An option that is left out keeps the policy's own value."""

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        if listener.plan is not None and self.chosen_policy.rewrites:
            from iree_dispatch_py.plans.departures import require_built_in_rewrites

            require_built_in_rewrites(targets, self.chosen_policy)
        with self.rewritten(targets):
            super().run(targets, listener)

    def rewritten(self, functions: Sequence[Operation]) -> AbstractContextManager[None]:
        return rewriting(functions, self.chosen_policy, keep=True)

    def decide(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> list[Outcome]:
        """Decides for all functions before any is changed, so that a failure changes none."""
        policy = self.chosen_policy
        has_plan = policy.followed_plan is not None or listener.plan is not None
        explain = has_plan or listener.report is not None
        guard: AbstractContextManager[None] = nullcontext()
        if listener.plan is not None:
            from iree_dispatch_py.plans.departures import refusing_edits

            guard = refusing_edits(functions, policy)
        with guard:
            outcomes = [partition_function(f, policy, cache, explain=explain) for f in functions]
        if has_plan:
            from iree_dispatch_py.passes.planning import follow_and_save

            outcomes = follow_and_save(outcomes, policy, listener)
        if listener.report is not None:
            from iree_dispatch_py.report.build import report_functions

            for report in report_functions(
                outcomes, policy, listener.assumed_size, listener.command
            ):
                listener.report(report)
        return outcomes


@dataclass(frozen=True, kw_only=True)
class FormDispatchRegions(DecidingPass):
    """Group tensor ops into flow.dispatch.region ops."""

    name: ClassVar[str] = "iree-dispatch-creation-form-dispatch-regions"

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        for outcome in self.decide(cache, functions, listener):
            _write(outcome.wrapped, self.chosen_policy, outcome.mark)


@dataclass(frozen=True, kw_only=True)
class TagFusionGroups(DecidingPass):
    """Mark each group's ops with __root_op__ and __fused_op__, and move nothing."""

    name: ClassVar[str] = "iree-dispatch-py-tag-fusion-groups"

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        if (plan := self.chosen_policy.followed_plan) is not None:
            plan.require_only_groups()
        for outcome in self.decide(cache, functions, listener):
            remove_tags(outcome.partition.graph)
            write_tags(outcome.partition.graph, outcome.specs)


@dataclass(frozen=True, kw_only=True)
class WrapFusionGroups(PolicyPass):
    """Turn tagged groups into flow.dispatch.region ops, and remove the tags."""

    name: ClassVar[str] = "iree-dispatch-py-wrap-fusion-groups"

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        for graph in [wrap_tagged(function, self.chosen_policy, cache) for function in functions]:
            _write(graph, self.chosen_policy)


@dataclass(frozen=True, kw_only=True)
class DecideOnly(DecidingPass):
    """Report the groups that would be formed, and change nothing."""

    name: ClassVar[str] = "explain"

    def rewritten(self, functions: Sequence[Operation]) -> AbstractContextManager[None]:
        return rewriting(functions, self.chosen_policy, keep=False)

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        self.decide(cache, functions, listener)


def _write(wrapped: Graph, policy: Policy, mark: Callable[[], None] = lambda: None) -> None:
    inlined_bytes = policy.inline_constants_max_byte_length % 2**64
    # Writing makes the graph stale, and few functions are worth reading again.
    needs_fences = guards.has_unsafe_updates(wrapped, inlined_bytes)
    write_regions(wrapped, policy, mark)
    if needs_fences:
        guards.fence_unsafe_updates(read_function(wrapped.function, wrapped.cache), inlined_bytes)
