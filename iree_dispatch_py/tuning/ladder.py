"""Races choices against the best build so far, and takes those that win, step by step."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import mul, truediv
from statistics import median

from iree_dispatch_py.tuning.candidates import Built, Candidate, Choice, Failed, Gain, Sample
from iree_dispatch_py.tuning.measurer import Measurer
from iree_dispatch_py.tuning.racing import race

_MOST_SLOWDOWN = 1.05
"""Of any one call, for a gain in the geometric mean of several."""
_FIRST_ERROR = re.compile(r"\n.*?error: (?:loc\(.*\): )?(.{1,120})")
_CRASH = Failed("it crashed or hung while it was timed")


class Ladder:
    """A close race is ended after `race_seconds`, or it would crowd out greater gains."""

    def __init__(
        self, measurer: Measurer, diagnostics: Callable[[str], None], race_seconds: float = math.inf
    ) -> None:
        self.timed: list[Candidate] = []
        self._measurer, self._diagnostics, self._race_seconds = measurer, diagnostics, race_seconds
        self._call_speeds: dict[Candidate, list[float]] = {}
        """Over the baseline, for each call."""
        self._seen = {measurer.baseline}
        self._raced: dict[str, tuple[Choice, float]] = {}

    def climb(self, holder: Candidate, choices: Sequence[Choice]) -> Iterator[Candidate]:
        """Takes the best choice, then tries the others that have won on top of it."""
        while choices:
            options = {holder.choosing(c): c for c in reversed(choices) if not holder.has(c)}
            candidates = [each for each in reversed(options) if each not in self._seen]
            self._seen.update(candidates)
            built = self._build({each: options[each].title for each in candidates})
            speeds, winners = self.race(holder, built)
            for each, speed in speeds.items():
                if not speed:
                    self._drop(options[each].title, _CRASH)
                    continue
                self.timed.append(each := each.gaining((options[each].title, speed)))
                self._raced[options[each].title] = options[each], speed
                if each in winners[:1]:
                    yield (holder := each)
            choices = [
                options[each] for each in winners[1:] if options[each].adds_to(options[holder])
            ]

    def race(
        self, holder: Candidate, challengers: Sequence[Candidate]
    ) -> tuple[dict[Candidate, float], list[Candidate]]:
        """As `race`, but none wins that makes one of the calls slower than the baseline's."""
        rounds: dict[Candidate, list[list[float]]] = defaultdict(list)
        measurer, limit = self._measurer, self._measurer.spent + self._race_seconds

        def time_round(candidates: Sequence[Candidate], number: int) -> list[Sample]:
            held, *others = samples = measurer.time_round(candidates, number)
            for each, sample in zip(candidates[1:], others, strict=True):
                rounds[each].append(list(map(truediv, held.calls, sample.calls)))
            return samples

        speeds, winners = race(holder, challengers, time_round, lambda: measurer.spent > limit)
        for each, ratios in rounds.items():
            steps = map(median, zip(*ratios, strict=False))
            self._call_speeds[each] = list(
                map(mul, steps, self._call_speeds.get(holder, repeat(1)))
            )
        return speeds, list(filter(self._suits_all, winners))

    def left_out_of(self, winner: Candidate) -> tuple[Gain, ...]:
        """The choices that were timed and that `winner` lacks, each with its latest speed-up."""
        raced = self._raced.values()
        return tuple((each.title, speed) for each, speed in raced if not winner.has(each))

    def _build(self, titles: dict[Candidate, str]) -> list[Candidate]:
        """Those that give a new module which passes the check."""
        what = ", ".join(titles.values())
        outcomes = self._measurer.build(list(titles), what if len(what) < 200 else "its choices")
        for title, outcome in zip(titles.values(), outcomes, strict=True):
            if isinstance(outcome, Failed):
                self._drop(title, outcome)
        return [
            c for c, outcome in zip(titles, outcomes, strict=True) if isinstance(outcome, Built)
        ]

    def _suits_all(self, candidate: Candidate) -> bool:
        return min(self._call_speeds[candidate], default=1) * _MOST_SLOWDOWN >= 1

    def _drop(self, title: str, failure: Failed) -> None:
        self._raced.pop(title, None)
        causes = _FIRST_ERROR.findall(failure.message)[:1]
        summary = ": ".join([failure.message.splitlines()[0], *causes])
        self._diagnostics(f"remark: dropped '{title}': {summary}\n")
