"""What the search tries, and what comes of building and timing it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from iree_dispatch_py.iree_flags import FlagValue
from iree_dispatch_py.plans.entries import Entry
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.document import Report

Op = tuple[int, int]
"""A function's place in a report, and an op's `order`. A plan's entries do not change these."""


@dataclass(frozen=True)
class Choice:
    """A model-wide choice: flags to add, or another policy."""

    title: str
    flags: Mapping[str, FlagValue] = field(default_factory=dict)
    policy: str | None = None
    part_of: "Choice | None" = None
    """A wider choice, to which this one adds nothing."""


@dataclass(frozen=True)
class Change:
    """One edit of a partition, at a place and all its repeats."""

    title: str
    entries: tuple[Entry, ...]
    sides: tuple[frozenset[Op], ...]
    """The ops of the dispatch that it edits, or of those that it joins."""

    @property
    def ops(self) -> frozenset[Op]:
        return frozenset().union(*self.sides)


@dataclass(frozen=True)
class Candidate:
    """One way to build the model, beyond the flags that the user gave."""

    policy: str
    flags: tuple[tuple[str, FlagValue], ...] = ()
    changes: tuple[Change, ...] = ()

    def choosing(self, choice: Choice) -> "Candidate":
        flags = tuple(sorted({**dict(self.flags), **choice.flags}.items()))
        return Candidate(choice.policy or self.policy, flags)

    def has(self, choice: Choice) -> bool:
        if choice.part_of and self.has(choice.part_of):
            return True
        return self.choosing(choice) == replace(self, changes=())

    def changed(self, *changes: Change) -> "Candidate":
        return replace(self, changes=(*self.changes, *changes))

    @property
    def plan(self) -> Plan:
        entries = tuple(entry for change in self.changes for entry in change.entries)
        return Plan(policy=self.policy, flags=dict(self.flags), entries=entries)


@dataclass(frozen=True)
class Built:
    """A module was built, and its results agree with the reference's."""

    fingerprint: str
    """Candidates with the same one need not both be timed."""
    report: Report
    changes: tuple[Change, ...]
    """What could be tried next."""
    agreement: str = ""


@dataclass(frozen=True)
class Duplicate:
    """The build was not finished, since an earlier one has its fingerprint."""

    fingerprint: str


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


Outcome = Built | Duplicate | Failed


@dataclass(frozen=True)
class Sample:
    """The time of a call, from one process. It is infinite if the run failed."""

    seconds: float
    kernels: Mapping[str, float] = field(default_factory=dict)
