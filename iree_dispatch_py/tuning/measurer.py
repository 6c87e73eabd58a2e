"""Builds, checks and times candidates within a budget, and asks the database first."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from iree_dispatch_py.errors import CheckError, CompileError, RunError
from iree_dispatch_py.tuning.builder import Builder
from iree_dispatch_py.tuning.candidates import Built, Candidate, Failed, Outcome, Sample
from iree_dispatch_py.tuning.database import Database
from iree_dispatch_py.tuning.racing import FINAL_ROUNDS
from iree_dispatch_py.tuning.runner import Runner

_CLOSING_SECONDS = 3.0


class OutOfTime(Exception):
    """What is left of the budget is needed for the final race."""


@dataclass
class Measurer:
    """The search is a function of what this returns. So a second run retraces the first for free,
    and goes on where that stopped. It never builds and times at once."""

    builder: Builder
    runner: Runner
    database: Database
    baseline: Candidate
    deadline: float
    progress: Callable[[str], None]
    now: Callable[[], float] = time.monotonic

    def __post_init__(self) -> None:
        self.built: dict[Candidate, Built] = {}
        self.checked: dict[Candidate, list[str]] = {}
        """Those whose module this run has built and still has, with the check's remarks."""
        self.latest: dict[Candidate, Sample] = {}
        self.spent = self.seconds_per_build = 0.0
        """What all results have cost, in this run or in the one that stored them."""
        self._noted: set[Candidate] = set()
        self._sample_seconds: dict[Candidate, float] = defaultdict(float)
        self._quickest = self.baseline
        """The quickest of the latest round. The winner is about as quick to time."""

    @property
    def seconds_left(self) -> float:
        """For the search."""
        finalists = self._sample_seconds[self.baseline] + self._sample_seconds[self._quickest]
        return self.deadline - self.now() - (FINAL_ROUNDS + 1) * finalists - _CLOSING_SECONDS

    def build(self, candidates: Sequence[Candidate], what: str) -> list[Outcome | None]:
        """`None` stands for a candidate that gives the same module as an earlier one."""
        records = {each: self.database.get("built", each) for each in candidates}
        if missing := [each for each, record in records.items() if not record]:
            self.progress(f"building {what}")
            start = self.now()
            outcomes = self._build_in_time(missing)
            for each, outcome in outcomes.items():
                records[each] = outcome, (self.now() - start) / len(missing)
                if not isinstance(outcome, Failed) or outcome.lasting:
                    self.database.put("built", records[each], each)
        results = [self._note(each, *record) for each, record in records.items() if record]
        if len(results) < len(records):
            raise OutOfTime
        return results

    def time_round(
        self, candidates: Sequence[Candidate], number: int, *, by_kernel: bool = False
    ) -> list[Sample]:
        """One sample of each. Every other round runs backwards, which cancels a steady drift."""
        kind = f"round {number}{' by kernel' * by_kernel}"
        if not (record := self.database.get(kind, *candidates)):
            self.rebuild(candidates)
            timed = {}
            # Without a second round, a build that is many times quicker would lose to the baseline.
            is_owed = number == 1 and candidates[0] == self.baseline and self.now() < self.deadline
            for each in candidates[:: -1 if number % 2 else 1]:
                if self.seconds_left < self._sample_seconds[self._quickest] and not is_owed:
                    raise OutOfTime
                self.progress(f"timing {len(candidates)} builds, round {number + 1}")
                start = self.now()
                # IREE times kernels in calls of their own, which the others have warmed up.
                sample = self.sample(each, by_kernel=by_kernel, warm_up=not by_kernel)
                timed[each] = sample, self.now() - start
            record = [timed[each] for each in candidates]
            if all(sample.seconds < math.inf for sample, _ in record):  # It may be the machine.
                self.database.put(kind, record, *candidates)
        self._quickest = min(zip(candidates, record, strict=True), key=lambda x: x[1][0].seconds)[0]
        for each, (sample, cost) in zip(candidates, record, strict=True):
            self.spent += cost
            if sample.seconds < math.inf:
                self._sample_seconds[each] = cost
                if not by_kernel:
                    self.latest[each] = sample
        return [sample for sample, _ in record]

    def sample(
        self, candidate: Candidate, *, by_kernel: bool = False, warm_up: bool = True
    ) -> Sample:
        try:
            if candidate in self.checked:
                return self.runner.sample(candidate, by_kernel=by_kernel, warm_up=warm_up)
        except RunError:
            if candidate == self.baseline:
                raise
        return Sample(math.inf)

    def rebuild(self, candidates: Sequence[Candidate], *, in_any_case: bool = False) -> None:
        """The database holds no module, so an earlier run's candidate is built and checked anew."""
        if missing := [each for each in candidates if each not in self.checked]:
            self.progress("building again what an earlier run timed")
            outcomes = (
                self._build(missing, math.inf) if in_any_case else self._build_in_time(missing)
            )
            self.built |= {each: new for each, new in outcomes.items() if isinstance(new, Built)}
            if len(outcomes) < len(missing):
                raise OutOfTime

    def keep_only(self, *candidates: Candidate) -> None:
        """A module can be as large as the model, so only those that may race again are kept."""
        for each in self.checked.keys() - candidates:
            del self.checked[each]
            self.builder.discard(each)

    def _build_in_time(self, candidates: list[Candidate]) -> dict[Candidate, Outcome]:
        if self.seconds_left < self.seconds_per_build and self.baseline in self.built:
            raise OutOfTime
        return self._build(candidates, self.seconds_left)

    def _build(self, candidates: list[Candidate], seconds: float) -> dict[Candidate, Outcome]:
        outcomes = self.builder.build(candidates, seconds)
        if isinstance(failure := outcomes.get(self.baseline), Failed):
            raise CompileError(failure.message)
        for each in (each for each in candidates if isinstance(outcomes.get(each), Built)):
            try:
                self.checked[each] = self.runner.check(each)
            except (CheckError, RunError) as error:
                if each == self.baseline:
                    raise
                outcomes[each] = Failed(error.message, lasting=isinstance(error, CheckError))
                self.builder.discard(each)
        return outcomes

    def _note(self, candidate: Candidate, outcome: Outcome, cost: float) -> Outcome | None:
        if candidate not in self._noted:
            self._noted.add(candidate)
            self.spent += cost
        if isinstance(outcome, Built):
            self.seconds_per_build = cost
            if any(b.digest == outcome.digest and c != candidate for c, b in self.built.items()):
                return None
            self.built[candidate] = outcome
        return outcome
