"""The difference between two reports as plain data, and as text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from iree_dispatch_py.report.summary import format_bytes, format_seconds

Kind = Literal["merged", "split", "appeared", "vanished"]
_NOISE_CAVEAT = (
    "Each time comes from a single profile, so a change in it may be noise.\n"
    "To measure the change, give iree-dispatch-diff the two modules."
)


@dataclass(frozen=True)
class Change:
    """One kind of change to one kind of dispatch, with all its repeats."""

    kind: Kind
    function: str
    """Empty for the kernels that a pass after formation made."""
    parts: tuple[str, ...]
    """The groups of ops that merged or were split; or the one group that appeared or vanished."""
    rules: tuple[str, ...]
    """The rules that now join or part them."""
    old_rules: tuple[str, ...]
    locations: tuple[str, ...]
    """One for each repeat; in the new report, unless the ops vanished."""
    bytes: int
    """What passed between the parts that merged, or passes between those that were split."""
    seconds: tuple[float, float] | None = None
    """Before and after, if both reports are profiled and only whole dispatches are concerned."""


@dataclass(frozen=True)
class Totals:
    """`None` stands for what a report does not say."""

    dispatches: int
    kernels: int | None
    calls: int | None
    """The places that launch a kernel, with those that later passes made."""
    bytes: int | None
    """Of all splits."""
    seconds: float | None


@dataclass(frozen=True)
class Diff:
    changes: tuple[Change, ...]
    """Most bytes first. Empty if the partitions are the same."""
    old: Totals
    new: Totals

    def to_text(self) -> str:
        """What `iree-dispatch-diff` prints: nothing if the totals are the same too."""
        if not self.changes and self.old == self.new:
            return ""
        several = len({change.function for change in self.changes} - {""}) > 1
        lines = [line for change in self.changes for line in _change_lines(change, several)]
        lines = lines or ["the partitions are the same"]
        is_timed = None not in (self.old.seconds, self.new.seconds)
        caveat = [_NOISE_CAVEAT, ""] * is_timed
        return "\n".join([*lines, "", *caveat, *_total_lines(self.old, self.new), ""])


def _change_lines(change: Change, names_function: bool) -> Iterator[str]:
    facts = []
    if change.old_rules:
        facts.append(f"was [{', '.join(change.old_rules)}]")
    if change.bytes:
        facts.append(("-" if change.kind == "merged" else "+") + format_bytes(change.bytes))
    if change.seconds:
        facts.append(" -> ".join(map(format_seconds, change.seconds)))
    repeats = f" {len(change.locations)} times" if len(change.locations) > 1 else ""
    function = f" in @{change.function}" if names_function and change.function else ""
    place = f"{'first ' if repeats else ''}at {change.locations[0]}"
    rules = f" [{', '.join(change.rules)}]" if change.rules else ""
    yield ", ".join([f"{change.kind}{repeats}{function}{rules}", *facts, place])
    yield f"    {'  |  '.join(change.parts)}"


def _total_lines(old: Totals, new: Totals) -> Iterator[str]:
    rows: list[tuple[str, Any, Any, Callable[[Any], str]]] = [
        ("dispatches", old.dispatches, new.dispatches, str),
        ("kernels", old.kernels, new.kernels, str),
    ]
    if any(each.calls not in (None, each.dispatches) for each in (old, new)):
        rows.append(("kernel calls", old.calls, new.calls, str))
    rows.append(("bytes between", old.bytes, new.bytes, format_bytes))
    if old.seconds is not None or new.seconds is not None:
        rows.append(("time", old.seconds, new.seconds, format_seconds))
    yield f"{'':13} {'old':>11} {'new':>11} {'change':>11}"
    for name, before, after, show in rows:
        cells = ["unknown" if each is None else show(each) for each in (before, after)]
        if before is not None and after is not None and before != after:
            cells.append(("+" if after > before else "-") + show(abs(after - before)))
        yield f"{name:13}" + "".join(f" {cell:>11}" for cell in cells)
