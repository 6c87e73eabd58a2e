"""A report as MLIR-style remarks: the kernels, then each function's splits and ops.

What a model repeats in each layer is said once, with a count.
"""

import shlex
import textwrap
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from iree_dispatch_py.plans.entries import comment_lines
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.focus import Focus
from iree_dispatch_py.report.kernel_table import kernel_table
from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, Split
from iree_dispatch_py.report.names import Names
from iree_dispatch_py.report.repeats import repeated_splits, splits_by_hint
from iree_dispatch_py.report.summary import (
    SPLITTING_CAVEAT,
    assumption,
    format_bytes,
    format_hint,
    format_moved,
    format_reach,
    format_total,
    grouped,
    named,
    op_label,
    remedies,
    totals_by_rule,
)

_SHOWN = 12
"""How many splits and how many dispatches of a function are given, unless the user narrows."""


def render_remarks(report: Report, focus: Focus, top: int | None) -> str:
    narrowed = [focus.narrow(function) for function in report.functions]
    called = {dispatch.kernel for function in narrowed for dispatch in function.dispatches}
    chosen = [each for each in report.kernels if each.name in called or focus.covers_kernel(each)]
    lines, is_narrowed = list(kernel_table(report, chosen, top)), focus != Focus()
    if top is not None and chosen and not is_narrowed:
        lines.append("note: --explain-kernel=NAME gives a kernel's ops, nodes and splits")
        return "".join(f"{line}\n" for line in lines)
    if any(each.bytes is None for function in narrowed for each in function.splits):
        note = f"note: {assumption(report)}"
        lines += [note] if assumption(report) and note not in lines else []
    names, by_name = Names(report.kernels), {kernel.name: kernel for kernel in report.kernels}
    limit = _SHOWN if top is None and not is_narrowed else top
    for whole, part in zip(report.functions, narrowed, strict=True):
        if part.dispatches or part.outside or focus.function == part.name:
            name_of = {each.id: names.of_dispatch(each) for each in whole.dispatches}
            remarks = _Remarks(whole, part, by_name, name_of, limit, is_narrowed)
            lines += (*remarks.summary(), *remarks.splits())
            if top is None:
                lines += (*remarks.dispatches(), *remarks.outside())
    return "".join(f"{line}\n" for line in lines)


@dataclass
class _Remarks:
    whole: FunctionReport
    part: FunctionReport
    """What is in focus."""
    kernels: Mapping[str, Kernel]
    name_of: Mapping[int, str]
    """Of each dispatch."""
    limit: int | None
    with_failed_trials: bool

    def summary(self) -> Iterator[str]:
        whole, part = self.whole, self.part
        yield (
            f"{whole.location}: remark: @{whole.name} under the policy {whole.policy}: "
            f"dispatches: {format_total(len(part.dispatches), len(whole.dispatches))}, "
            f"splits: {format_total(len(part.splits), len(whole.splits))}"
        )
        if part.splits:
            yield f"  {'moved':>12} {'splits':>7}  rule"
        for total in totals_by_rule(part.splits):
            yield f"  {total.moved:>12} {total.splits:>7}  {total.rule}"
        offered = {format_hint(hint, whole.policy) for each in part.splits for hint in each.hints}
        for flags, splits in splits_by_hint(whole).items():
            if flags in offered:
                yield (
                    f"{whole.location}: note: {flags} would fuse {len(splits)} of the splits, "
                    f"{format_moved(splits)} in all; "
                    "it changes the whole model, and was not compiled"
                )

    def splits(self) -> Iterator[str]:
        groups = repeated_splits(self.whole, self.part.splits)
        for group in groups[: self.limit]:
            yield from self._split(group)
        yield from self._left_out("splits", groups)

    def dispatches(self) -> Iterator[str]:
        def likeness(dispatch: Dispatch) -> Hashable:
            ops = [(op_label(op), op.rule) for op in dispatch.ops]
            return dispatch.kernel or dispatch.id, *ops

        def time(group: list[Dispatch]) -> tuple[float, float]:
            if (kernel := self.kernels.get(group[0].kernel or "")) is None:
                return 0, 0
            part = len(group) / max(kernel.calls, 1)
            return part * (kernel.seconds or 0), part * kernel.estimated_seconds

        groups = grouped(self.part.dispatches, likeness)
        costliest = {group[0].id for group in sorted(groups, key=time, reverse=True)[: self.limit]}
        for first, *others in groups:
            if first.id in costliest:
                yield from _dispatch(first, self.name_of[first.id], len(others))
        yield from self._left_out("dispatches", groups)

    def outside(self) -> Iterator[str]:
        for op, *others in grouped(self.part.outside, lambda op: (op_label(op), op.reason)):
            yield (
                f"{op.location}: remark: {named(op)} is in no dispatch [{op.rule}]: {op.reason}"
                + (f"; likewise {len(others)} more" if others else "")
            )

    def _split(self, group: list[Split]) -> Iterator[str]:
        split = group[0]
        producer, consumer = split.producer, split.consumer
        yield (
            f"{consumer.location}: remark: {named(consumer)} ({self.name_of[consumer.dispatch]}) "
            f"is split from {named(producer)} ({self.name_of[producer.dispatch]}) "
            f"[{split.rule}]: {split.reason}"
        )
        between = ", ".join(list(map(op_label, split.between)) or split.through)
        yield (
            f"{producer.location}: note: {split.type}, {format_moved([split])}, is made here"
            + (between and f", and passes through {between}")
        )
        notes = [f"also [{other.rule}]: {other.reason}" for other in split.also]
        if len(group) > 1:
            notes.append(f"this occurs {len(group)} times, {format_moved(group)} in all")
        notes += remedies(split, self.whole.policy)
        if self.with_failed_trials:
            notes += _failed_trials(split)
        if split.reversal is None and split.caveat:
            notes.append(split.caveat)
        yield from (f"{consumer.location}: note: {note}" for note in notes)
        effect = "fuses them" + format_reach(split.reversal_places, len(group))
        yield from _entry(consumer.location, effect, split.reversal, split.caveat)

    def _left_out(self, what: str, groups: Sequence[Sequence[object]]) -> Iterator[str]:
        if self.limit is not None and 0 < self.limit < len(groups):
            flag = shlex.quote(f"--explain-function={self.whole.name}")
            yield (
                f"{self.whole.location}: note: those are the costliest {self.limit} of "
                f"{len(groups)} distinct {what}; {flag} gives all"
            )


def _failed_trials(split: Split) -> Iterator[str]:
    if split.tried:
        yield f"these were tried, and do not fuse them: {', '.join(split.tried)}"
    if (other := split.other_pass) and not other.flags:
        yield f"IREE's earlier pass {other.name} had the flags it needs, and left this split"


def _dispatch(dispatch: Dispatch, name: str, others: int) -> Iterator[str]:
    root, sizes = dispatch.root, (dispatch.bytes_read, dispatch.bytes_written)
    read, written = map(format_bytes, sizes)
    yield (
        f"{root.location}: remark: {named(root)} starts {name} [{root.rule}]: "
        f"{root.reason}"
        + ("" if None in sizes else f"; it reads {read} and writes {written}")
        + (f"; likewise {others} more" if others else "")
    )
    for op in dispatch.ops:
        if op != root:
            yield f"{op.location}: note: {named(op)} joins it [{op.rule}]: {op.reason}"
            effect = "splits it off" + format_reach(op.reversal_places, others + 1)
            yield from _entry(op.location, effect, op.reversal, SPLITTING_CAVEAT)


def _entry(location: str, effect: str, text: str | None, caveat: str | None) -> Iterator[str]:
    """TOML ignores the indentation, so it can be pasted as it is."""
    if text is not None:
        yield f"{location}: note: at the end of a plan, this entry {effect}:"
        yield textwrap.indent(comment_lines(caveat or "") + text.rstrip("\n"), "    ")
