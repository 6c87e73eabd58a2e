"""The search: model-wide choices first, then place by place. Races decide each step."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from operator import mul, truediv
from statistics import median
from typing import NamedTuple

from iree_dispatch_py.iree_flags import DATA_TILING, EARLY_TILING
from iree_dispatch_py.runtime.intervals import bounds
from iree_dispatch_py.tuning.candidates import (
    Built,
    Candidate,
    Change,
    Choice,
    Failed,
    Gain,
    Op,
    Sample,
)
from iree_dispatch_py.tuning.choices import Choices
from iree_dispatch_py.tuning.costs import Costs, Site, savings, seconds_of
from iree_dispatch_py.tuning.measurer import Measurer, OutOfTime
from iree_dispatch_py.tuning.racing import FINAL_RISK, LEAST_GAIN, final_race, race

_SHARE_OF_FLAGS = 0.4
"""Of the budget. The minor choices that do not fit in it are left out."""
_SHARE_OF_A_RACE = 0.06
"""A close race is ended there, or it would crowd out choices that gain far more."""
_LEAST_STAKE = 0.012
_LEAST_STAKE_OF_A_BUILD = 0.08
"""The share of a call that must be at stake in one change, and in all those of one build."""
_LEAST_SAVING = 0.002
_LEAST_LOCAL_SAVING = 0.04
"""It is kept if it saves the first share of a call, and the second of its own dispatches."""
_BATCHES_AT_ONCE = 4
_ROUNDS_FOR_PLACES = 5
_MOST_PASSES = 4
_MOST_VARIANTS = 4
_MOST_SLOWDOWN = 1.05
"""Of any one call, for a gain in the geometric mean of several."""
_WITHIN_REACH = 0.75
"""A tiled build that has lost is still searched if it had this much of the winner's speed."""
_FIRST_ERROR = re.compile(r"\n.*?error: (?:loc\(.*\): )?(.{1,120})")
_COMBINED = "the changes that gained, together"
_CRASH = Failed("it crashed or hung while it was timed")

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
        budget: float,
        diagnostics: Callable[[str], None],
    ) -> None:
        self.best = measurer.baseline
        self._measurer, self._choices = measurer, choices
        self._budget, self._diagnostics = budget, diagnostics
        self._tiled: Candidate | None = None
        """The quickest build whose tiling a plan can steer, whether or not it has won."""
        self._call_speeds: dict[Candidate, list[float]] = {}
        """Over the baseline, for each call."""
        self._seen = {measurer.baseline}
        self._raced: dict[str, tuple[Choice, float]] = {}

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
        """Choices for the whole model, the likeliest first, and then changes of single places."""
        measurer, baseline, first = self._measurer, self.best, self._choices.first()
        titles = ", ".join(["the baseline", *(each.title for each in first)])
        measurer.build([baseline, *map(baseline.choosing, first)], titles)
        measurer.rebuild([baseline], in_any_case=True)
        yield from self._choose(baseline, first)
        major = self._choices.major(measurer.built[baseline].report)
        if not measurer.built[self.best].choices:  # Rewrites leave these little to gain.
            yield from self._choose(self.best, major)
            major = []
        minor = [*self._costliest_variants(self.best), *major, *self._choices.minor()]
        yield from self._choose(self.best, self._affordable(minor))
        by_choices = self.best
        yield from self._refine(by_choices)
        if self._tiled and not _has_steerable_tiling(by_choices):
            yield from self._search_tiled(self._tiled, by_choices)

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
        """The choices that were timed and that `winner` lacks, each with its latest speed-up."""
        raced = self._raced.values()
        return tuple((each.title, speed) for each, speed in raced if not winner.has(each))

    def _costliest_variants(self, holder: Candidate) -> list[Choice]:
        """Each costs a whole build and a race, so only a few are tried."""
        if not (choices := self._measurer.built[holder].choices):
            return []
        costs = self._costs_of(holder)
        return sorted(choices, key=lambda each: -seconds_of(each.ops, costs))[:_MOST_VARIANTS]

    def _costs_of(self, holder: Candidate) -> dict[Site, float]:
        (sample,) = self._measurer.time_round([holder], 0, by_kernel=True)
        return Costs(self._measurer.built[holder].report).of_sites(sample)

    def _affordable(self, choices: Sequence[Choice]) -> list[Choice]:
        measurer, new = self._measurer, [each for each in choices if not self.best.has(each)]
        seconds = max(0, _SHARE_OF_FLAGS * self._budget - measurer.spent)
        count = int(seconds / (measurer.seconds_per_build or 1))
        if skipped := ", ".join(each.title for each in new[count:]):
            self._diagnostics(f"remark: a larger budget would also try: {skipped}\n")
        return new[:count]

    def _search_tiled(self, tiled: Candidate, rival: Candidate) -> Iterator[Candidate]:
        """Tiling may lose as a whole, and win once the ops that it slows are left out."""
        gains = dict(rival.gains)
        missed = [c for c in self._choices.for_back_end() if c.title in gains and not tiled.has(c)]
        hoped_for = tiled.speedup * math.prod(gains[each.title] for each in missed)
        if hoped_for <= _WITHIN_REACH * rival.speedup:
            return
        *_, tiled = tiled, *self._choose(tiled, missed)
        # If it only lacked the time to win, it has that now.
        undecided = [tiled] * (tiled.speedup > self.best.speedup)
        for each in chain(undecided, self._refine(tiled)):
            if self._race(self.best, [each])[1]:
                yield each

    def _choose(self, holder: Candidate, choices: Sequence[Choice]) -> Iterator[Candidate]:
        """Takes the best choice, then tries the others that have won on top of it."""
        while choices:
            options = {holder.choosing(c): c for c in reversed(choices) if not holder.has(c)}
            candidates = [each for each in reversed(options) if each not in self._seen]
            self._seen.update(candidates)
            built = self._build({each: options[each].title for each in candidates})
            speeds, winners = self._race(holder, built, self._race_limit())
            for each, speed in speeds.items():
                if not speed:
                    self._drop(options[each].title, _CRASH)
                    continue
                each = each.gaining((options[each].title, speed))
                self._raced[options[each].title] = options[each], speed
                if each in winners[:1]:
                    yield (holder := each)
                if _has_steerable_tiling(each) and each.speedup > getattr(
                    self._tiled, "speedup", 0
                ):
                    self._tiled = each
            self._measurer.keep_only(holder, self.best, self._tiled or holder)
            choices = [options[each] for each in winners[1:]]

    def _build(self, titles: dict[Candidate, str]) -> list[Candidate]:
        """Those that give a new module which passes the check."""
        outcomes = self._measurer.build(list(titles), ", ".join(titles.values()))
        for title, outcome in zip(titles.values(), outcomes, strict=True):
            if isinstance(outcome, Failed):
                self._drop(title, outcome)
        return [
            c for c, outcome in zip(titles, outcomes, strict=True) if isinstance(outcome, Built)
        ]

    def _race(
        self,
        holder: Candidate,
        challengers: Sequence[Candidate],
        is_overdue: Callable[[], bool] = lambda: False,
    ) -> tuple[dict[Candidate, float], list[Candidate]]:
        """As `race`, but none wins that makes one of the calls slower than the baseline's."""
        rounds: dict[Candidate, list[list[float]]] = defaultdict(list)

        def time_round(candidates: Sequence[Candidate], number: int) -> list[Sample]:
            held, *others = samples = self._measurer.time_round(candidates, number)
            for each, sample in zip(candidates[1:], others, strict=True):
                rounds[each].append(list(map(truediv, held.calls, sample.calls)))
            return samples

        speeds, winners = race(holder, challengers, time_round, is_overdue)
        for each, ratios in rounds.items():
            steps = map(median, zip(*ratios, strict=False))
            self._call_speeds[each] = list(
                map(mul, steps, self._call_speeds.get(holder, repeat(1)))
            )
        return speeds, list(filter(self._suits_all, winners))

    def _suits_all(self, candidate: Candidate) -> bool:
        return min(self._call_speeds[candidate], default=1) * _MOST_SLOWDOWN >= 1

    def _race_limit(self) -> Callable[[], bool]:
        """Tells whether a race that starts now has had its share."""
        limit = self._measurer.spent + _SHARE_OF_A_RACE * self._budget
        return lambda: self._measurer.spent > limit

    def _refine(self, holder: Candidate) -> Iterator[Candidate]:
        """Each pass tries a few changes at every costly place, and confirms the best together."""
        measurer = self._measurer
        tried: set[Change] = set()
        suspects: list[list[Change]] = []
        for _ in range(_MOST_PASSES):
            batches = [*suspects, *self._batches(holder, tried)][:_BATCHES_AT_ONCE]
            if not batches:
                return
            tried.update(change for batch in batches for change in batch)
            built, halves = self._build_batches(holder, batches, tried)
            suspects = [*suspects[_BATCHES_AT_ONCE:], *halves]
            shares = _compatible(self._savings(holder, built))
            combined = holder.changed(*shares)
            can_win = 1 + sum(shares.values()) > LEAST_GAIN
            if can_win and (combined in measurer.built or self._build({combined: _COMBINED})):
                is_overdue = self._race_limit()
                speeds, won = self._race(holder, [combined], is_overdue)
                if not (speed := speeds[combined]):
                    self._drop(_COMBINED, _CRASH)
                # The kernels have shown the gain, and more sharply than whole calls can.
                # So a race that is cut short counts if it points the same way.
                if won or (is_overdue() and speed > LEAST_GAIN and self._suits_all(combined)):
                    holder = combined.gaining(*_apportioned(shares, speed))
                    offered = measurer.built[combined].changes
                    remaining = ([each for each in half if each in offered] for half in suspects)
                    suspects = list(filter(None, remaining))
                    yield holder
            measurer.keep_only(holder, self.best, self._tiled or holder)

    def _batches(self, holder: Candidate, tried: set[Change]) -> list[list[Change]]:
        """Lists of changes that share no dispatch, so that one build can judge them all."""
        built = self._measurer.built[holder]
        costs = self._costs_of(holder)
        stakes = {c: min(seconds_of(side, costs) for side in c.sides) for c in built.changes}
        total = sum(costs.values())
        batches: list[tuple[list[Change], set[Op]]] = []
        for change in sorted(stakes, key=stakes.__getitem__, reverse=True):
            if stakes[change] > _LEAST_STAKE * total and change not in tried:
                if not any(ops.isdisjoint(change.ops) for _, ops in batches):
                    batches.append(([], set()))
                changes, ops = next(each for each in batches if each[1].isdisjoint(change.ops))
                changes.append(change)
                ops.update(change.ops)
        least = _LEAST_STAKE_OF_A_BUILD * total
        return [changes for changes, _ in batches if sum(map(stakes.__getitem__, changes)) > least]

    def _build_batches(
        self, holder: Candidate, batches: list[list[Change]], tried: set[Change]
    ) -> tuple[dict[Candidate, list[Change]], list[list[Change]]]:
        """The batches that have built, and the halves to retry where no one change is to blame."""
        candidates = [holder.changed(*batch) for batch in batches]
        what = f"{sum(map(len, batches))} changes of single places"
        outcomes = self._measurer.build(candidates, what)
        built, halves = {}, list[list[Change]]()
        for batch, candidate, outcome in zip(batches, candidates, outcomes, strict=True):
            if isinstance(outcome, Built):
                built[candidate] = batch
            elif isinstance(outcome, Failed):
                named = [each for each in batch if each.ops & outcome.ops]
                suspects = named or [each for each in batch if each.ops & outcome.suspects] or batch
                tried.difference_update(set(batch) - set(suspects))
                if named or len(suspects) == 1:
                    for change in suspects:
                        self._drop(change.title, outcome)
                else:
                    halves += suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        return built, halves

    def _savings(
        self, holder: Candidate, batches: dict[Candidate, list[Change]]
    ) -> dict[Change, float]:
        """The share of a call that each change saves, for those that save in nearly all rounds."""
        measurer = self._measurer
        costs = {each: Costs(measurer.built[each].report) for each in (holder, *batches)}
        shares: dict[Change, list[float]] = {c: [] for batch in batches.values() for c in batch}
        least: dict[Change, float] = {}
        for number in range(_ROUNDS_FOR_PLACES):
            if not batches:
                break
            held, *samples = measurer.time_round([holder, *batches], number, by_kernel=True)
            sites = costs[holder].of_sites(held)
            total = sum(sites.values()) or math.inf
            for (each, batch), sample in zip(batches.items(), samples, strict=True):
                saved = savings(batch, (costs[holder], costs[each]), (held, sample))
                for change, seconds in zip(batch, saved, strict=True):
                    own = seconds_of(change.ops, sites) / total
                    least[change] = max(_LEAST_SAVING, _LEAST_LOCAL_SAVING * own)
                    shares[change].append(seconds / total if sample.kernels else -math.inf)
            hopeful = {c for c, values in shares.items() if sum(v <= 0 for v in values) < 2}
            batches = {each: batch for each, batch in batches.items() if hopeful & set(batch)}
        return {
            change: median(values)
            for change, values in shares.items()
            if change in hopeful and min(values) > -math.inf and median(values) > least[change]
        }

    def _drop(self, title: str, failure: Failed) -> None:
        self._raced.pop(title, None)
        causes = _FIRST_ERROR.findall(failure.message)[:1]
        summary = ": ".join([failure.message.splitlines()[0], *causes])
        self._diagnostics(f"remark: dropped '{title}': {summary}\n")


def _has_steerable_tiling(candidate: Candidate) -> bool:
    """Early tiling is over before a plan is followed."""
    return dict(candidate.flags).keys() & {DATA_TILING, EARLY_TILING} == {DATA_TILING}


def _compatible(shares: dict[Change, float]) -> dict[Change, float]:
    """The best changes that share no dispatch."""
    chosen: dict[Change, float] = {}
    for change in sorted(shares, key=shares.__getitem__, reverse=True):
        if all(change.ops.isdisjoint(other.ops) for other in chosen):
            chosen[change] = shares[change]
    return chosen


def _apportioned(shares: dict[Change, float], speedup: float) -> list[Gain]:
    """Factors whose product is the speed-up of the whole, by what each change's kernels saved."""
    total = sum(shares.values())
    return [(change.title, speedup ** (share / total)) for change, share in shares.items()]
