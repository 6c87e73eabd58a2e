"""The search: model-wide choices first, then place by place. Races decide each step."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

from iree_dispatch_py.iree_flags import DATA_TILING, EARLY_TILING
from iree_dispatch_py.tuning.candidates import Built, Candidate, Change, Choice, Failed, Op
from iree_dispatch_py.tuning.choices import Choices
from iree_dispatch_py.tuning.costs import Costs, savings, seconds_of
from iree_dispatch_py.tuning.lab import Lab
from iree_dispatch_py.tuning.racing import LEAST_GAIN, race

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
_TRIALS_AT_ONCE = 4
_ROUNDS_FOR_PLACES = 5
_MOST_PASSES = 4
_WITHIN_REACH = 0.75
"""A tiled build that has lost is still searched if it had this much of the winner's speed."""
_FIRST_ERROR = re.compile(r"\n.*?error: (?:loc\(.*\): )?(.{1,120})")
_COMBINED = "the changes that gained, together"
_CRASH = Failed("it crashed or hung while it was timed")

Gain = tuple[str, float]


@dataclass(frozen=True)
class Standing:
    """A candidate, and the steps that led to it, each with the speed-up that it showed."""

    candidate: Candidate
    gains: tuple[Gain, ...] = ()

    @property
    def speedup(self) -> float:
        return math.prod(factor for _, factor in self.gains)


class Search:
    """`best` is valid at all times, however `run` ends."""

    def __init__(
        self, lab: Lab, choices: Choices, budget: float, diagnostics: Callable[[str], None]
    ) -> None:
        self.best = Standing(lab.baseline)
        self._lab = lab
        self._choices = choices
        self.budget = budget
        self.diagnostics = diagnostics
        self._tiled: Standing | None = None
        """The quickest build whose tiling a plan can steer, whether or not it has won."""
        self._seen = {lab.baseline}
        self._raced: dict[str, tuple[Choice, float]] = {}

    def run(self) -> None:
        lab, first = self._lab, self._choices.first()
        candidates = [lab.baseline, *map(lab.baseline.choosing, first)]
        lab.build(candidates, ", ".join(["the baseline", *(each.title for each in first)]))
        self._follow(self._choose(self.best, first))
        self._follow(self._choose(self.best, self._choices.major(lab.built[lab.baseline].report)))
        self._follow(self._choose(self.best, self._affordable(self._choices.minor())))
        by_flags = self.best
        self._follow(self._refine(self.best))
        if self._tiled and not _has_steerable_tiling(by_flags.candidate):
            self._search_tiled(self._tiled, by_flags)

    def left_out_of(self, winner: Candidate) -> tuple[Gain, ...]:
        """The choices that were timed and that `winner` lacks, each with its latest speed-up."""
        raced = self._raced.values()
        return tuple((each.title, speed) for each, speed in raced if not winner.has(each))

    def _follow(self, steps: Iterator[Standing]) -> None:
        for standing in steps:
            self.best = standing

    def _affordable(self, choices: Sequence[Choice]) -> list[Choice]:
        lab, new = self._lab, [each for each in choices if not self.best.candidate.has(each)]
        seconds = max(0, _SHARE_OF_FLAGS * self.budget - lab.spent)
        count = int(seconds / (lab.seconds_per_build or 1))
        if skipped := ", ".join(each.title for each in new[count:]):
            self.diagnostics(f"remark: a larger budget would also try: {skipped}\n")
        return new[:count]

    def _search_tiled(self, tiled: Standing, rival: Standing) -> None:
        """Tiling may lose as a whole, and win once the ops that it slows are left out."""
        gains = dict(rival.gains)
        missed = [
            each
            for each in self._choices.for_back_end()
            if each.title in gains and not tiled.candidate.has(each)
        ]
        hoped_for = tiled.speedup * math.prod(gains[each.title] for each in missed)
        if hoped_for <= _WITHIN_REACH * rival.speedup:
            return
        *_, tiled = tiled, *self._choose(tiled, missed)
        # If it only lacked the time to win, it has that now.
        undecided = [tiled] * (tiled.speedup > self.best.speedup)
        for standing in chain(undecided, self._refine(tiled)):
            if race(self.best.candidate, [standing.candidate], self._lab.time_round)[1]:
                self.best = standing

    def _choose(self, holder: Standing, choices: Sequence[Choice]) -> Iterator[Standing]:
        """Takes the best choice, then tries the others that have won on top of it."""
        while choices:
            options: dict[Candidate, Choice] = {}
            for choice in choices:
                if not holder.candidate.has(choice):
                    options.setdefault(holder.candidate.choosing(choice), choice)
            candidates = [each for each in options if each not in self._seen]
            self._seen.update(candidates)
            what = ", ".join(options[each].title for each in candidates)
            built = []
            for each, outcome in zip(candidates, self._lab.build(candidates, what), strict=True):
                if isinstance(outcome, Built):
                    built.append(each)
                elif isinstance(outcome, Failed):
                    self._drop(options[each].title, outcome)
            speeds, winners = race(
                holder.candidate, built, self._lab.time_round, self._race_limit()
            )
            gains = holder.gains
            for each, speed in speeds.items():
                if not speed:
                    self._drop(options[each].title, _CRASH)
                    continue
                standing = Standing(each, (*gains, (options[each].title, speed)))
                self._raced[options[each].title] = options[each], speed
                if each in winners[:1]:
                    yield (holder := standing)
                is_tiled = _has_steerable_tiling(each)
                if is_tiled and standing.speedup > (self._tiled.speedup if self._tiled else 0):
                    self._tiled = standing
            self._release(holder.candidate)
            choices = [options[each] for each in winners[1:]]

    def _race_limit(self) -> Callable[[], bool]:
        """Tells whether a race that starts now has had its share."""
        limit = self._lab.spent + _SHARE_OF_A_RACE * self.budget
        return lambda: self._lab.spent > limit

    def _refine(self, standing: Standing) -> Iterator[Standing]:
        """Each pass tries a few changes at every costly place, and confirms the best together."""
        lab = self._lab
        tried: set[Change] = set()
        suspects: list[list[Change]] = []
        for _ in range(_MOST_PASSES):
            holder = standing.candidate
            trials = [*suspects, *self._trials(holder, tried)][:_TRIALS_AT_ONCE]
            if not trials:
                return
            tried.update(change for trial in trials for change in trial)
            built, halves = self._build_trials(holder, trials, tried)
            suspects = [*suspects[_TRIALS_AT_ONCE:], *halves]
            shares = _compatible(self._savings(holder, built))
            combined = holder.changed(*shares)
            can_win = 1 + sum(shares.values()) > LEAST_GAIN
            if can_win and (combined in lab.built or self._build_combined(combined)):
                is_overdue = self._race_limit()
                speeds, won = race(holder, [combined], lab.time_round, is_overdue)
                if not (speed := speeds[combined]):
                    self._drop(_COMBINED, _CRASH)
                # The kernels have shown the gain, and more sharply than whole calls can.
                # So a race that is cut short counts if it points the same way.
                if won or (is_overdue() and speed > LEAST_GAIN):
                    standing = Standing(combined, (*standing.gains, *_apportioned(shares, speed)))
                    offered = lab.built[combined].changes
                    remaining = ([each for each in half if each in offered] for half in suspects)
                    suspects = list(filter(None, remaining))
                    yield standing
            self._release(standing.candidate)

    def _trials(self, holder: Candidate, tried: set[Change]) -> list[list[Change]]:
        """Lists of changes that share no dispatch, so that one build can judge them all."""
        built = self._lab.built[holder]
        (sample,) = self._lab.time_round([holder], 0, by_kernel=True)
        costs = Costs(built.report).of_sites(sample)
        stakes = {c: min(seconds_of(side, costs) for side in c.sides) for c in built.changes}
        total = sum(costs.values())
        trials: list[tuple[list[Change], set[Op]]] = []
        for change in sorted(stakes, key=stakes.__getitem__, reverse=True):
            if stakes[change] > _LEAST_STAKE * total and change not in tried:
                if not any(ops.isdisjoint(change.ops) for _, ops in trials):
                    trials.append(([], set()))
                changes, ops = next(each for each in trials if each[1].isdisjoint(change.ops))
                changes.append(change)
                ops.update(change.ops)
        least = _LEAST_STAKE_OF_A_BUILD * total
        return [changes for changes, _ in trials if sum(map(stakes.__getitem__, changes)) > least]

    def _build_trials(
        self, holder: Candidate, trials: list[list[Change]], tried: set[Change]
    ) -> tuple[dict[Candidate, list[Change]], list[list[Change]]]:
        """The trials that have built, and the halves to retry where no one change is to blame."""
        candidates = [holder.changed(*trial) for trial in trials]
        what = f"{sum(map(len, trials))} changes of single places"
        outcomes = self._lab.build(candidates, what)
        built, halves = {}, list[list[Change]]()
        for trial, candidate, outcome in zip(trials, candidates, outcomes, strict=True):
            if isinstance(outcome, Built):
                built[candidate] = trial
            elif isinstance(outcome, Failed):
                named = [each for each in trial if each.ops & outcome.ops]
                suspects = named or [each for each in trial if each.ops & outcome.suspects] or trial
                tried.difference_update(set(trial) - set(suspects))
                if named or len(suspects) == 1:
                    for change in suspects:
                        self._drop(change.title, outcome)
                else:
                    halves += suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        return built, halves

    def _savings(
        self, holder: Candidate, trials: dict[Candidate, list[Change]]
    ) -> dict[Change, float]:
        """The share of a call that each change saves, for those that save in nearly all rounds."""
        lab = self._lab
        costs = {each: Costs(lab.built[each].report) for each in (holder, *trials)}
        shares: dict[Change, list[float]] = {c: [] for trial in trials.values() for c in trial}
        least: dict[Change, float] = {}
        for number in range(_ROUNDS_FOR_PLACES):
            if not trials:
                break
            held, *samples = lab.time_round([holder, *trials], number, by_kernel=True)
            sites = costs[holder].of_sites(held)
            total = sum(sites.values()) or math.inf
            for (each, trial), sample in zip(trials.items(), samples, strict=True):
                saved = savings(trial, (costs[holder], costs[each]), (held, sample))
                for change, seconds in zip(trial, saved, strict=True):
                    own = seconds_of(change.ops, sites) / total
                    least[change] = max(_LEAST_SAVING, _LEAST_LOCAL_SAVING * own)
                    shares[change].append(seconds / total if sample.kernels else -math.inf)
            hopeful = {c for c, values in shares.items() if sum(v <= 0 for v in values) < 2}
            trials = {each: trial for each, trial in trials.items() if hopeful & set(trial)}
        return {
            change: median(values)
            for change, values in shares.items()
            if change in hopeful and min(values) > -math.inf and median(values) > least[change]
        }

    def _build_combined(self, combined: Candidate) -> bool:
        (outcome,) = self._lab.build([combined], _COMBINED)
        if isinstance(outcome, Failed):
            self._drop(_COMBINED, outcome)
        return isinstance(outcome, Built)

    def _drop(self, title: str, failure: Failed) -> None:
        self._raced.pop(title, None)
        causes = _FIRST_ERROR.findall(failure.message)[:1]
        summary = ": ".join([failure.message.splitlines()[0], *causes])
        self.diagnostics(f"remark: dropped '{title}': {summary}\n")

    def _release(self, *others: Candidate) -> None:
        """A module can be as large as the model, so only those that may race again are kept."""
        standings = filter(None, (self.best, self._tiled))
        kept = {self._lab.baseline, *others, *(each.candidate for each in standings)}
        self._lab.machine.keep_only(kept)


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
