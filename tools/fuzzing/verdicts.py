"""Judges our outcome of a case against the reference's."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from fuzzing.cases import Case, Outcome
from fuzzing.reading import parse
from fuzzing.runners import Runner, run_reference
from fuzzing.structure import LEVELS, likeness

_STRIDED_CONVOLUTION = re.compile(r"linalg\.conv_2d_nhwc_hwcf [^%]*strides = dense<(?!1>)")


@dataclass(frozen=True)
class Judgement:
    case: Case
    reference: Outcome
    ours: Outcome
    verdict: str
    """One of `LEVELS`, `known`, or what is wrong with the reference."""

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
    # The one rule by which release 3.1.0 trails the commit that the classic policy follows.
    trails = case.policy == "classic" and case.aggressive and _STRIDED_CONVOLUTION.search(case.text)
    return "known" if level == "differs" and trails else level


def _lines(outcome: Outcome) -> list[str]:
    return str(parse(outcome.text)).splitlines() if outcome.text else []
