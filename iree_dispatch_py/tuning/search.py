"""The search: choices for the whole model, and then for single kernels. Races decide each step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from iree_dispatch_py.runtime.intervals import bounds
from iree_dispatch_py.tuning.candidates import Candidate, Choice, Gain, Sample
from iree_dispatch_py.tuning.choices import Choices
from iree_dispatch_py.tuning.kernels import Finding, tunable_shares
from iree_dispatch_py.tuning.ladder import Ladder
from iree_dispatch_py.tuning.measurer import Measurer, OutOfTime
from iree_dispatch_py.tuning.racing import FINAL_RISK, LEAST_GAIN, final_race

Kernels = Callable[[Candidate, dict[str, float], float], Iterator[Finding]]
"""`KernelTuner.findings`."""

_SHARE_OF_FLAGS = 0.4
"""Of the budget. The minor choices that do not fit in it are left out."""
_SHARE_OF_A_RACE = 0.06
_MOSTLY = 0.5
"""Where rewrites and schedules shape this share of a call, IREE's flags have little to gain."""
_OVERTIME = 0.08
"""The share of the budget by which the final race may overrun, lest noise cost the whole gain."""


class Verdict(NamedTuple):
    winner: Candidate
    samples: dict[Candidate, Sample]
    """The baseline's and the winner's, with the median time and each kernel's."""
    speedup: float = 1.0
    interval: tuple[float, float] = (1.0, 1.0)


class Search:
    """`best` is valid at all times, however `run` ends."""

    def __init__(
        self,
        measurer: Measurer,
        choices: Choices,
        kernels: Kernels,
        budget: float,
        diagnostics: Callable[[str], None],
    ) -> None:
        self.best = measurer.baseline
        self._measurer, self._choices, self._kernels = measurer, choices, kernels
        self._budget, self._diagnostics = budget, diagnostics
        self._ladder = Ladder(measurer, diagnostics, _SHARE_OF_A_RACE * budget)

    def run(self) -> bool:
        """False if the budget or an interruption has ended it."""
        try:
            for better in self._improvements():
                self.best = better
        except OutOfTime:
            return False
        except KeyboardInterrupt:
            if self._measurer.baseline not in self._measurer.built:
                raise
            self._diagnostics(
                "remark: interrupted; timing the best build so far, or Ctrl-C to quit\n"
            )
            return False
        return True

    def _improvements(self) -> Iterator[Candidate]:
        measurer, baseline, first = self._measurer, self.best, self._choices.first()
        titles = ", ".join(["the baseline", *(each.title for each in first)])
        measurer.build([baseline, *map(baseline.choosing, first)], titles)
        measurer.rebuild([baseline], in_any_case=True)
        yield from self._climb(first)
        if sum(self._shares().values()) < _MOSTLY:
            yield from self._climb(self._choices.major(measurer.built[baseline].report))
            yield from self._climb(self._affordable(self._choices.minor()))
        if shares := self._shares():
            yield from self._tune_kernels(shares)

    def _climb(self, choices: Sequence[Choice]) -> Iterator[Candidate]:
        yield from self._ladder.climb(self.best, choices)
        self._measurer.keep_only(self._measurer.baseline, self.best)

    def _shares(self) -> dict[str, float]:
        (sample,) = self._measurer.time_round([self.best], 0, by_kernel=True)
        return tunable_shares(self._measurer.built[self.best].report, sample)

    def _tune_kernels(self, shares: dict[str, float]) -> Iterator[Candidate]:
        """Alone, a kernel has the caches to itself. So only a race of the whole model counts."""
        measurer, findings, ended = self._measurer, list[Finding](), None
        confirming = 2 * measurer.seconds_per_build + _SHARE_OF_A_RACE * self._budget
        try:
            deadline = measurer.now() + measurer.seconds_left - confirming
            findings.extend(self._kernels(self.best, shares, deadline))
        except OutOfTime as error:
            ended = error
        findings.sort(key=lambda each: -each.saving)
        parts = [findings, findings[: len(findings) // 2]]
        hopeful = (part for part in parts if 1 + sum(each.saving for each in part) > LEAST_GAIN)
        sets = {(choice := _together(part)).title: (choice, part) for part in hopeful}
        for winner in self._climb([choice for choice, _ in sets.values()]):
            *earlier, (title, speedup) = winner.gains
            yield replace(winner, gains=(*earlier, *_apportioned(sets[title][1], speedup)))
        if ended:
            raise ended

    def confirm(self) -> Verdict:
        """The best was chosen by noisy times, which flatter it. So only a fresh race counts."""
        measurer, baseline = self._measurer, self._measurer.baseline
        measurer.rebuild(pair := list(dict.fromkeys([baseline, self.best])), in_any_case=True)
        if self.best not in measurer.checked:
            self._diagnostics("remark: an earlier run's winner now fails its build or its check\n")
            pair = [baseline]
        measurer.progress("the final race")
        deadline = measurer.deadline + _OVERTIME * self._budget
        rounds, samples = final_race(pair, measurer.sample, measurer.now, deadline), {}
        for each, times in zip(pair, zip(*rounds, strict=True), strict=True):
            # Timing each kernel slows a call, and one sample has the machine's speed just then.
            sample, seconds = measurer.sample(each, by_kernel=True), median(times)
            kernels = {
                name: time * seconds / sample.seconds for name, time in sample.kernels.items()
            }
            samples[each] = Sample(seconds, kernels)
        ratios = [times[0] / times[-1] for times in rounds]
        if not min(ratios):
            self._diagnostics("remark: the winner crashed or hung in the final race\n")
        elif (interval := bounds(ratios, FINAL_RISK))[0] > 1:
            return Verdict(self.best, samples, median(ratios), interval)
        return Verdict(baseline, {baseline: samples[baseline]})

    def left_out_of(self, winner: Candidate) -> tuple[Gain, ...]:
        return self._ladder.left_out_of(winner)

    def _affordable(self, choices: Sequence[Choice]) -> list[Choice]:
        measurer, new = self._measurer, [each for each in choices if not self.best.has(each)]
        seconds = max(0, _SHARE_OF_FLAGS * self._budget - measurer.spent)
        count = int(seconds / (measurer.seconds_per_build or 1))
        if skipped := ", ".join(each.title for each in new[count:]):
            self._diagnostics(f"remark: a larger budget would also try: {skipped}\n")
        return new[:count]


def _together(findings: Sequence[Finding]) -> Choice:
    """Where two kernels share a place, the one that saves more decides."""
    choices = [each.choice for each in reversed(findings)]
    return Choice(
        choices[0].title if len(choices) == 1 else f"the changes of {len(choices)} kernels",
        variants={place: v for each in choices for place, v in each.variants.items()},
        schedules={place: s for each in choices for place, s in each.schedules.items()},
    )


def _apportioned(findings: Sequence[Finding], speedup: float) -> list[Gain]:
    """Factors whose product is the speed-up of the whole, by what each kernel saved alone."""
    total = sum(each.saving for each in findings)
    return [(each.choice.title, speedup ** (each.saving / total)) for each in findings]
