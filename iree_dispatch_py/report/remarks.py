"""A report as MLIR-style remarks: a summary, the splits by cost, then each op's place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from iree_dispatch_py.report.model import Dispatch, FunctionReport, Split
from iree_dispatch_py.report.summary import format_bytes, format_hint, totals_by_rule


@dataclass(frozen=True)
class Focus:
    """What to narrow the remarks to. `line` is `LINE` or `FILE:LINE`."""

    function: str | None = None
    dispatch: int | None = None
    line: str | None = None
    top: int | None = None
    """Only the summary and this many splits."""

    def covers(self, dispatch: int | None, location: str) -> bool:
        file_and_line = "/" + location.rpartition(":")[0]
        return self.dispatch in (None, dispatch) and (
            self.line is None
            or file_and_line.endswith(("/" if ":" in self.line else ":") + self.line)
        )


def render_remarks(functions: Sequence[FunctionReport], focus: Focus) -> str:
    chosen = (f for f in functions if focus.function in (None, f.name))
    return "".join(f"{line}\n" for function in chosen for line in _remarks(function, focus))


def _remarks(function: FunctionReport, focus: Focus) -> Iterator[str]:
    splits = [
        split
        for split in function.splits
        if any(focus.covers(end.dispatch, end.location) for end in (split.producer, split.consumer))
    ]
    dispatches = [
        dispatch
        for dispatch in function.dispatches
        if any(focus.covers(dispatch.id, op.location) for op in dispatch.ops)
    ]
    outside = [op for op in function.outside if focus.covers(None, op.location)]
    if dispatches or outside or focus.function == function.name:
        yield from _summary(function, dispatches, splits)
    for split in splits[: focus.top]:
        yield from _split(split, function.policy)
    if focus.top is not None:
        return
    for dispatch in dispatches:
        yield from _dispatch(dispatch)
    for op in outside:
        yield f"{op.location}: remark: {op.name} is in no dispatch [{op.rule}]: {op.reason}"


def _summary(
    function: FunctionReport, dispatches: list[Dispatch], splits: list[Split]
) -> list[str]:
    def count(shown: int, total: int) -> str:
        return str(total) if shown == total else f"{shown} of {total}"

    lines = [
        f"{function.location}: remark: @{function.name} under the policy {function.policy}: "
        f"dispatches: {count(len(dispatches), len(function.dispatches))}, "
        f"splits: {count(len(splits), len(function.splits))}"
    ]
    if splits:
        lines.append(f"  {'moved':>12} {'splits':>7}  rule")
    for total in totals_by_rule(splits):
        rest = f" ({total.unknown} of unknown size)" if 0 < total.unknown < total.splits else ""
        lines.append(f"  {total.moved:>12} {total.splits:>7}  {total.rule}{rest}")
    return lines


def _split(split: Split, policy: str) -> Iterator[str]:
    producer, consumer = split.producer, split.consumer
    yield (
        f"{consumer.location}: remark: {consumer.op} (dispatch {consumer.dispatch}) is split from "
        f"{producer.op} (dispatch {producer.dispatch}) [{split.rule}]: {split.reason}"
    )
    path = f", and passes through {', '.join(split.through)}" if split.through else ""
    tensor = f"{split.type}, {format_bytes(split.bytes)}"
    yield f"{producer.location}: note: {tensor}, is made here{path}"
    for other in split.also:
        yield f"{consumer.location}: note: also [{other.rule}]: {other.reason}"
    for hint in split.hints:
        yield f"{consumer.location}: note: they fuse with {format_hint(hint, policy)}"


def _dispatch(dispatch: Dispatch) -> Iterator[str]:
    root = dispatch.root
    yield (
        f"{root.location}: remark: {root.name} starts dispatch {dispatch.id} [{root.rule}]: "
        f"{root.reason}; it reads {format_bytes(dispatch.bytes_read)} "
        f"and writes {format_bytes(dispatch.bytes_written)}"
    )
    for op in dispatch.ops:
        if op != root:
            yield f"{op.location}: note: {op.name} joins it [{op.rule}]: {op.reason}"
