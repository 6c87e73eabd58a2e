"""Builds and measurements within a budget, each made once and then kept in the cache."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from iree_dispatch_py.tuning.cache import Cache
from iree_dispatch_py.tuning.candidates import Built, Candidate, Duplicate, Failed, Outcome, Sample

FINAL_ROUNDS = 7
"""The fewest that the final race needs."""

_CLOSING_SECONDS = 3.0


class Machine(Protocol):
    """What builds and times. It does one or the other, never both at once."""

    def now(self) -> float: ...

    def build(
        self, candidates: Sequence[Candidate], known: frozenset[str], seconds: float
    ) -> dict[Candidate, Outcome]:
        """Leaves out those that are not done after `seconds`. There is no result without the
        baseline, so it waits for that, and raises its failure."""

    def has_module(self, candidate: Candidate) -> bool: ...

    def keep_only(self, candidates: Collection[Candidate]) -> None: ...

    def sample(self, candidate: Candidate, *, by_kernel: bool, warm_up: bool = True) -> Sample: ...


class OutOfTime(Exception):
    """What is left of the budget is needed for the final race."""


class Lab:
    """The search is a function of what this returns. So a second run retraces the first for free,
    and goes on where that stopped."""

    def __init__(
        self,
        machine: Machine,
        cache: Cache,
        baseline: Candidate,
        deadline: float,
        progress: Callable[[str], None],
    ) -> None:
        self.machine = machine
        self.baseline = baseline
        self.deadline = deadline
        self.progress = progress
        self.built: dict[Candidate, Built] = {}
        self.latest: dict[Candidate, Sample] = {}
        self.spent = 0.0
        """The seconds that all results have cost, in this run or in the one that stored them."""
        self.seconds_per_build = 0.0
        self._cache = cache
        self._noted: set[Candidate] = set()
        self._sample_seconds: dict[Candidate, float] = defaultdict(float)
        self._holder = baseline
        """The first of the latest round. The winner is at least as quick to time."""

    @property
    def seconds_left(self) -> float:
        """For the search."""
        finalists = self._sample_seconds[self.baseline] + self._sample_seconds[self._holder]
        final_race = (FINAL_ROUNDS + 1) * finalists
        return self.deadline - self.machine.now() - final_race - _CLOSING_SECONDS

    def build(self, candidates: Sequence[Candidate], what: str) -> list[Outcome]:
        """A candidate that is like an earlier one comes back as a `Duplicate`."""
        known = frozenset(each.fingerprint for each in self.built.values())
        records = {each: self._cache.get("built", each) for each in candidates}
        missing = [
            each
            for each, record in records.items()
            if not record
            or (isinstance(record[0], Duplicate) and record[0].fingerprint not in known)
        ]
        if missing:
            self.progress(f"building {what}")
            start = self.machine.now()
            outcomes = self._build(missing, known)
            cost = (self.machine.now() - start) / len(missing)
            for each, outcome in outcomes.items():
                records[each] = outcome, cost
                if not isinstance(outcome, Failed) or outcome.lasting:
                    self._cache.put("built", records[each], each)
            missing = [each for each in missing if each not in outcomes]
        results = [self._note(c, *record) for c, record in records.items() if c not in missing]
        if missing:
            raise OutOfTime
        return results

    def time_round(
        self, candidates: Sequence[Candidate], number: int, *, by_kernel: bool = False
    ) -> list[Sample]:
        """One sample of each. Every other round runs backwards, which cancels a steady drift."""
        kind = f"round {number}{' by kernel' * by_kernel}"
        if not (record := self._cache.get(kind, *candidates)):
            self.need_modules(candidates)
            timed = {}
            for each in candidates[:: -1 if number % 2 else 1]:
                if self.seconds_left < self._sample_seconds[self._holder]:
                    raise OutOfTime
                self.progress(f"timing {len(candidates)} builds, round {number + 1}")
                start = self.machine.now()
                # IREE times kernels in calls of their own, which the others have warmed up.
                sample = self.machine.sample(each, by_kernel=by_kernel, warm_up=not by_kernel)
                timed[each] = sample, self.machine.now() - start
            record = [timed[each] for each in candidates]
            self._cache.put(kind, record, *candidates)
        self._holder = candidates[0]
        for each, (sample, cost) in zip(candidates, record, strict=True):
            self.spent += cost
            if sample.seconds < math.inf:
                self._sample_seconds[each] = cost
                if not by_kernel:
                    self.latest[each] = sample
        return [sample for sample, _ in record]

    def need_modules(self, candidates: Sequence[Candidate], *, in_any_case: bool = False) -> None:
        """The cache holds no module, so an earlier run's candidate needs a second build."""
        if missing := [each for each in candidates if not self.machine.has_module(each)]:
            self.progress("building again what an earlier run timed")
            if in_any_case:
                outcomes = self.machine.build(missing, frozenset(), math.inf)
            elif len(outcomes := self._build(missing, frozenset())) < len(missing):
                raise OutOfTime
            self.built |= {c: each for c, each in outcomes.items() if isinstance(each, Built)}

    def _build(
        self, candidates: list[Candidate], known: frozenset[str]
    ) -> dict[Candidate, Outcome]:
        if self.seconds_left < self.seconds_per_build and self.baseline in self.built:
            raise OutOfTime
        return self.machine.build(candidates, known, self.seconds_left)

    def _note(self, candidate: Candidate, outcome: Outcome, cost: float) -> Outcome:
        if candidate not in self._noted:
            self._noted.add(candidate)
            self.spent += cost
        if not isinstance(outcome, Built):
            return outcome
        self.seconds_per_build = cost
        for other, built in self.built.items():
            if built.fingerprint == outcome.fingerprint and other != candidate:
                return Duplicate(built.fingerprint)
        self.built[candidate] = outcome
        return outcome
