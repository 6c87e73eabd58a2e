"""A partition and its reasons as plain data. The JSON report has the same fields.

A location is `file:line:column` where the IR has one. A size in bytes is `None` if it is dynamic.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    rule: str
    reason: str


@dataclass(frozen=True)
class PlacedOp:
    """An op, and why it started a dispatch, joined one or stayed outside."""

    name: str
    location: str
    rule: str
    reason: str


@dataclass(frozen=True)
class Dispatch:
    id: int
    """The group's number in the tags. Regions that the input already had come after those."""
    root: PlacedOp
    """The op that the dispatch was started for."""
    ops: tuple[PlacedOp, ...]
    """All its ops, the root too, in the order in which they run."""
    bytes_read: int | None
    bytes_written: int | None
    ir: str
    """Its ops, as a function of what they read."""


@dataclass(frozen=True)
class SplitEnd:
    dispatch: int
    op: str
    location: str


@dataclass(frozen=True)
class Hint:
    """A configuration that was tried, and under which both ends are in one dispatch."""

    policy: str
    options: dict[str, bool]
    """All the pass options that differ from the policy's defaults."""


@dataclass(frozen=True)
class Split:
    """A tensor that is made in one dispatch and read in another."""

    rule: str
    reason: str
    producer: SplitEnd
    consumer: SplitEnd
    type: str
    bytes: int | None
    through: tuple[str, ...]
    """The first few ops between the two ends, which are in neither dispatch."""
    also: tuple[Reason, ...]
    """Other refusals of the same pair, such as that from the other side."""
    hints: tuple[Hint, ...]


@dataclass(frozen=True)
class FunctionReport:
    name: str
    location: str
    policy: str
    dispatches: tuple[Dispatch, ...]
    """In program order."""
    splits: tuple[Split, ...]
    """Costliest first; then those of unknown size."""
    outside: tuple[PlacedOp, ...]
    """The compute ops that are in no dispatch."""
