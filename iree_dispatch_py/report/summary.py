"""Totals and phrases that every form of a report shares."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple, TypeVar

from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import (
    Hint,
    Kernel,
    KernelOp,
    PlacedOp,
    Split,
    SplitEnd,
)

_T = TypeVar("_T")

SPLITTING_CAVEAT = "Splitting is seldom quicker, since one more tensor is written to memory."


def grouped(items: Iterable[_T], likeness: Callable[[_T], Hashable]) -> list[list[_T]]:
    groups: dict[Hashable, list[_T]] = defaultdict(list)
    for item in items:
        groups[likeness(item)].append(item)
    return list(groups.values())


class RuleTotal(NamedTuple):
    rule: str
    splits: int
    known_bytes: int
    unknown: int
    """How many of the splits have a dynamic size, and so are not in `known_bytes`."""
    moved: str
    """The bytes of all, in words."""


def totals_by_rule(splits: Iterable[Split]) -> list[RuleTotal]:
    """Most bytes first, by the estimate where a size is dynamic."""
    by_rule: dict[str, list[Split]] = defaultdict(list)
    for split in splits:
        by_rule[split.rule].append(split)

    def rank(rule: str) -> tuple[int, int, str]:
        return -sum(map(split_bytes, by_rule[rule])), -len(by_rule[rule]), rule

    def total(rule: str) -> RuleTotal:
        sizes = [split.bytes for split in by_rule[rule]]
        known = sum(size or 0 for size in sizes)
        return RuleTotal(rule, len(sizes), known, sizes.count(None), format_moved(by_rule[rule]))

    return list(map(total, sorted(by_rule, key=rank)))


def split_bytes(split: Split) -> int:
    return split.bytes or split.estimated_bytes or 0


def format_moved(splits: Collection[Split]) -> str:
    """Their bytes together, with `~` before a figure that rests on the assumed size."""
    total = sum(map(split_bytes, splits))
    dynamic = [split for split in splits if split.bytes is None]
    if any(split.estimated_bytes is None for split in dynamic):
        return f"over {format_bytes(total)}" if total else format_bytes(None)
    return ("~" if dynamic else "") + format_bytes(total)


def assumption(report: Report) -> str:
    """What the figures with a `~` mean, if there are any."""
    dynamic = [kernel.dynamic for kernel in report.kernels]
    dynamic += (split.bytes is None for function in report.functions for split in function.splits)
    if report.assumed_size is None or not any(dynamic):
        return ""
    return f"A figure with ~ takes each dynamic size of an input as {report.assumed_size}."


def is_measured(report: Report) -> bool:
    return any(kernel.seconds is not None for kernel in report.kernels)


def outside_seconds(report: Report) -> float | None:
    """Of one call. On several threads kernels can overlap, and then it is more than this."""
    if report.call_seconds is None:
        return None
    return max(0, report.call_seconds - sum(kernel.seconds or 0 for kernel in report.kernels))


def format_total(shown: int, total: int) -> str:
    return str(total) if shown == total else f"{shown} of {total}"


def format_reach(places: int, repeats: int) -> str:
    """Where an entry applies, beside how often the report shows what it reverses."""
    if places < repeats:
        return f" at only {places} of the {repeats} places"
    return f" at {places} places" if places > 1 else ""


def ranked(kernels: Iterable[Kernel]) -> list[Kernel]:
    """By measured time, and by the estimate where there is none."""
    return sorted(kernels, key=lambda kernel: (-(kernel.seconds or 0), -kernel.estimated_seconds))


def op_label(op: PlacedOp | KernelOp | SplitEnd) -> str:
    """A `linalg.generic` by what it does, and any other op by its name."""
    return op.kind or (op.op if isinstance(op, SplitEnd) else op.name)


def named(op: PlacedOp | SplitEnd) -> str:
    """Its label, and its node unless that is its whole location already."""
    # An op that was inlined has a bare name of its own, and then its caller's scope.
    node = max(op.nodes, key=lambda name: "/" in name, default=op.location)
    return op_label(op) if node == op.location else f"{op_label(op)} of {node}"


def format_seconds(seconds: float) -> str:
    for scale, unit in ((1.0, "s"), (1e-3, "ms")):
        if seconds >= scale:
            return f"{seconds / scale:.2f} {unit}"
    return f"{seconds * 1e6:.1f} us"


def format_bytes(count: int | None) -> str:
    if count is None:
        return "unknown size"
    for power, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB")):
        if count >> power:
            return f"{count / 2**power:.1f} {unit}"
    return f"{count} B"


def format_hint(hint: Hint, current_policy: str) -> str:
    """What to type. Without flags: the policy if it is another, and the pass's options."""
    if hint.flags:
        return shlex.join(hint.flags)
    options = " ".join(name if on else f"{name}=false" for name, on in hint.options.items())
    if hint.policy == current_policy:
        return f"the options {{{options}}}" if options else "the default options"
    return f"--policy={hint.policy}" + (f" and the options {{{options}}}" if options else "")


def remedies(split: Split, current_policy: str) -> list[str]:
    """The flags that would remove a split."""
    notes = [f"they fuse with {format_hint(hint, current_policy)}" for hint in split.hints]
    if (other := split.other_pass) and other.flags:
        notes.append(
            f"IREE's earlier pass {other.name} may remove this split if it is compiled with "
            f"{' '.join(other.flags)}; that changes the whole model, and was not compiled"
        )
    return notes
