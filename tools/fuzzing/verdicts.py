"""Judges our outcome of a case against the reference's."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fuzzing.cases import Case, Outcome
from fuzzing.reading import generic_text, parse
from fuzzing.runners import Runner, run_reference
from fuzzing.structure import LEVELS, likeness
from fuzzing.unguarded import unguarded
from iree_dispatch_py import Classic, CloneProducers, Decision, FormDispatchRegions, Group, Use


@dataclass(frozen=True)
class Judgement:
    case: Case
    reference: Outcome
    ours: Outcome
    verdict: str
    """One of `LEVELS`, `known`, `hazard`, or what is wrong with the reference."""

    @property
    def findings(self) -> list[str]:
        return [self.verdict, *(f"ours: {problem}" for problem in self.ours.problems)]

    def fails(self, at_least: str) -> bool:
        return bool(self.ours.problems) or self.verdict in LEVELS[LEVELS.index(at_least) + 1 :]

    def explanation(self) -> str:
        reference, ours = (_lines(outcome) for outcome in (self.reference, self.ours))
        diff = difflib.unified_diff(reference, ours, "reference", "ours", n=8, lineterm="")
        return "\n".join([*self.findings, self.ours.detail, *diff]) + "\n"


def judge(cases: Sequence[Case], run: Runner) -> list[Judgement]:
    triples = zip(cases, run_reference(cases), run(cases), strict=True)
    return [Judgement(*triple, _verdict(*triple)) for triple in triples]


def _verdict(case: Case, reference: Outcome, ours: Outcome) -> str:
    if reference.problems:
        return f"reference: {', '.join(reference.problems)}"
    if not ours.text:
        return "differs"
    level = likeness(reference.text, ours.text)
    if level in ("identical", "equivalent"):
        return level
    if case.policy == "classic" and case.aggressive and _only_trails(case, reference, ours):
        return "known"
    return "hazard" if _only_guards(case, reference, ours) else level


class _Release310(Classic):
    """`classic`, with the one rule by which release 3.1.0 trails the commit that it follows."""

    def convolution_in_place(self, use: Use, group: Group) -> Decision | None:
        producer, policy = use.producer, self
        if producer.name == "linalg.conv_2d_nhwc_hwcf":
            strides = producer.attribute("strides")
            if strides is not None and set(strides) != {1}:
                policy = replace(self, aggressive_fusion=False)
        return Classic.convolution_in_place(policy, use, group)


def _only_trails(case: Case, reference: Outcome, ours: Outcome) -> bool:
    """Whether the reference is `classic` with that rule, and ours is `classic` without it."""

    return _follows(case, reference, _Release310()) and _follows(case, ours, Classic())


def _only_guards(case: Case, reference: Outcome, ours: Outcome) -> bool:
    """Whether the reference is our passes without hazards and safeguards, and ours is with them."""
    is_classic = case.policy == "classic"
    with unguarded(as_iree_3_1=is_classic):
        is_explained = _follows(case, reference, _Release310() if is_classic else case.policy)
    return is_explained and _follows(case, ours, case.policy)


def _follows(case: Case, outcome: Outcome, policy: str | Classic) -> bool:
    module = parse(case.text)
    FormDispatchRegions(policy=policy, **case.keywords).apply(module)
    if case.clone:
        CloneProducers(policy=case.policy, aggressive=case.clones_aggressively or None).apply(
            module
        )
    return likeness(outcome.text, generic_text(module)) in ("identical", "equivalent")


def _lines(outcome: Outcome) -> list[str]:
    return str(parse(outcome.text)).splitlines() if outcome.text else []
