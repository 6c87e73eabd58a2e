"""What the search tries, and what comes of building and timing it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from iree_dispatch_py.iree_flags import FlagValue
from iree_dispatch_py.plans.entries import Entry, Schedule
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.document import Report

Op = tuple[int, int]
"""A function's place in a report, and an op's `order`. A `Change` does not alter these."""
Gain = tuple[str, float]


@dataclass(frozen=True)
class Choice:
    """It may change any kernel: flags to add, another policy, or a rewrite's variant."""

    title: str
    flags: Mapping[str, FlagValue] = field(default_factory=dict)
    policy: str | None = None
    variants: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By the rewrite's name and the place."""
    ops: frozenset[Op] = frozenset()
    """Those whose time is at stake in a variant."""
    optimizes: bool = False
    start: Plan | None = None
    part_of: "Choice | None" = None
    """A wider choice, to which this one adds nothing."""


@dataclass(frozen=True)
class Change:
    """One edit of the partition or of a schedule, at a place and all its repeats."""

    title: str
    sides: tuple[frozenset[Op], ...]
    """The ops of the dispatch that it edits, or of those that it joins."""
    entries: tuple[Entry, ...] = ()
    schedules: tuple[tuple[str, Schedule], ...] = ()

    @property
    def ops(self) -> frozenset[Op]:
        return frozenset().union(*self.sides)


@dataclass(frozen=True)
class Candidate:
    """One way to build the model, beyond the flags that the user gave."""

    policy: str
    flags: tuple[tuple[str, FlagValue], ...] = ()
    variants: tuple[tuple[tuple[str, str], str], ...] = ()
    changes: tuple[Change, ...] = ()
    optimizes: bool = False
    """Whether it has all that `--optimize` adds."""
    start: Plan | None = field(default=None, hash=False)
    """The user's plan, to which the other fields add."""
    gains: tuple[Gain, ...] = field(default=(), compare=False)
    """The steps that led to it, each with the speed-up that it showed."""

    def choosing(self, choice: Choice) -> "Candidate":
        flags = tuple(sorted({**dict(self.flags), **choice.flags}.items()))
        variants = tuple(sorted({**dict(self.variants), **choice.variants}.items()))
        optimizes, start = self.optimizes or choice.optimizes, choice.start or self.start
        policy = choice.policy or self.policy
        return Candidate(policy, flags, variants, (), optimizes, start, self.gains)

    def has(self, choice: Choice) -> bool:
        if choice.part_of and self.has(choice.part_of):
            return True
        return self.choosing(choice) == replace(self, changes=())

    def changed(self, *changes: Change) -> "Candidate":
        return replace(self, changes=(*self.changes, *changes))

    def gaining(self, *gains: Gain) -> "Candidate":
        return replace(self, gains=(*self.gains, *gains))

    @property
    def speedup(self) -> float:
        return math.prod(factor for _, factor in self.gains)

    @property
    def plan(self) -> Plan:
        start = self.start or Plan(policy=self.policy)
        rewrites = {name: dict(places) for name, places in start.rewrites.items()}
        for (name, place), variant in self.variants:
            rewrites.setdefault(name, {})[place] = variant
        schedules = dict(each for change in self.changes for each in change.schedules)
        return Plan(
            policy=start.policy,
            options=start.options,
            flags={**start.flags, **dict(self.flags)},
            rewrites=rewrites,
            entries=(*start.entries, *(e for change in self.changes for e in change.entries)),
            schedules={**start.schedules, **schedules},
        )


@dataclass(frozen=True)
class Built:
    digest: str
    """Of the module. Candidates with the same one need not both be timed."""
    plan: Plan
    report: Report
    choices: tuple[Choice, ...] = ()
    changes: tuple[Change, ...] = ()
    """These two are what could be tried next."""


@dataclass(frozen=True)
class Failed:
    """The build or its run failed, crashed or hung, or its results were wrong."""

    message: str
    ops: frozenset[Op] = frozenset()
    """Those known to be at fault."""
    lasting: bool = True
    """False if the cause may lie with the machine, so that another run should try again."""
    suspects: frozenset[Op] = frozenset()
    """Those at the source location of an error. The ops of several dispatches can share one."""


Outcome = Built | Failed


@dataclass(frozen=True)
class Sample:
    """The time of a call, or the geometric mean of several. It is infinite if a run failed."""

    seconds: float
    kernels: Mapping[str, float] = field(default_factory=dict)
    calls: tuple[float, ...] = ()
    """The time of each."""
