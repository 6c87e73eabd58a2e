"""What the search tries, and what comes of building and timing it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from iree_dispatch_py.iree_flags import FlagValue
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.document import Report

Gain = tuple[str, float]


@dataclass(frozen=True)
class Choice:
    """Flags to add, another policy, or other variants and schedules."""

    title: str
    flags: Mapping[str, FlagValue] = field(default_factory=dict)
    policy: str | None = None
    variants: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By the rewrite's name and the place."""
    schedules: Mapping[str, Schedule] = field(default_factory=dict)
    optimizes: bool = False
    start: Plan | None = None
    part_of: "Choice | None" = None
    """A wider choice, to which this one adds nothing."""

    def adds_to(self, other: "Choice") -> bool:
        """False if the two decide the same place."""
        places = (*self.variants, *self.schedules)
        return not any(each in other.variants or each in other.schedules for each in places)


@dataclass(frozen=True)
class Candidate:
    """One way to build the model, beyond the flags that the user gave."""

    policy: str
    flags: tuple[tuple[str, FlagValue], ...] = ()
    variants: tuple[tuple[tuple[str, str], str], ...] = ()
    schedules: tuple[tuple[str, Schedule], ...] = ()
    optimizes: bool = False
    """Whether it has all that `--optimize` adds."""
    start: Plan | None = field(default=None, hash=False)
    """The user's plan, to which the other fields add."""
    gains: tuple[Gain, ...] = field(default=(), compare=False)
    """The steps that led to it, each with the speed-up that it showed."""

    def choosing(self, choice: Choice) -> "Candidate":
        flags = tuple(sorted({**dict(self.flags), **choice.flags}.items()))
        variants = tuple(sorted({**dict(self.variants), **choice.variants}.items()))
        schedules = tuple(sorted({**dict(self.schedules), **choice.schedules}.items()))
        optimizes, start = self.optimizes or choice.optimizes, choice.start or self.start
        policy = choice.policy or self.policy
        return Candidate(policy, flags, variants, schedules, optimizes, start, self.gains)

    def has(self, choice: Choice) -> bool:
        if choice.part_of and self.has(choice.part_of):
            return True
        return self.choosing(choice) == self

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
        return Plan(
            policy=start.policy,
            options=start.options,
            flags={**start.flags, **dict(self.flags)},
            rewrites=rewrites,
            entries=start.entries,
            schedules={**start.schedules, **dict(self.schedules)},
        )


@dataclass(frozen=True)
class Built:
    digest: str
    """Of the module. Candidates with the same one need not both be timed."""
    plan: Plan
    report: Report
    choices: tuple[Choice, ...] = ()
    """The other variants and schedules of its places."""


@dataclass(frozen=True)
class Failed:
    """The build or its run failed, crashed or hung, or its results were wrong."""

    message: str
    lasting: bool = True
    """False if the cause may lie with the machine, so that another run should try again."""


Outcome = Built | Failed


@dataclass(frozen=True)
class Sample:
    """The time of a call, or the geometric mean of several. It is infinite if a run failed."""

    seconds: float
    kernels: Mapping[str, float] = field(default_factory=dict)
    calls: tuple[float, ...] = ()
    """The time of each."""
