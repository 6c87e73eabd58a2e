"""The table of kernels that opens the remarks."""

import textwrap
from collections.abc import Iterator, Sequence

from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel
from iree_dispatch_py.report.names import Names
from iree_dispatch_py.report.next_steps import (
    call_in_words,
    limits_in_words,
    next_steps,
    tuning_in_words,
)
from iree_dispatch_py.report.summary import (
    assumption,
    format_bytes,
    format_seconds,
    format_total,
    is_measured,
    op_label,
    ranked,
)

_OPS_SHOWN = 5
_NODES_SHOWN = 3
_STEPS_SHOWN = 2
_SCREEN_WIDTH = 100
_INDENT = " " * 10


def kernel_table(report: Report, chosen: Sequence[Kernel], top: int | None) -> Iterator[str]:
    """Shares are of all the report's kernels."""
    if not chosen:
        return
    calls = [sum(kernel.calls for kernel in each) for each in (chosen, report.kernels)]
    basis = "an estimate from arithmetic and bytes; --profile measures"
    yield (
        f"remark: kernels: {format_total(len(chosen), len(report.kernels))}, "
        f"calls: {format_total(*calls)}, ranked by "
        + ("measured time" if is_measured(report) else basis)
    )
    shown = ranked(chosen)[:top]
    if is_measured(report):
        yield from _measured(report, shown, is_brief=top is not None)
    else:
        yield from _estimated(report, shown)


def _measured(report: Report, shown: Sequence[Kernel], is_brief: bool) -> Iterator[str]:
    if report.tuning:
        yield f"note: {tuning_in_words(report.tuning)}"
    yield f"note: {call_in_words(report)}"
    if report.limits:
        yield f"note: {limits_in_words(report.limits)}"
    for step in next_steps(report)[:_STEPS_SHOWN]:
        cause = "" if step.kernels else f" {step.advice.cause}"
        yield from _wrapped(f"next: {step.text}{cause}", "", " " * len("next: "))
    if shown:
        yield f"   share  calls{_columns('time', 'GFLOP/s', 'GB/s', 'of limit')}  kernel"
    total, names = sum(kernel.seconds or 0 for kernel in report.kernels), Names(report.kernels)
    for kernel in shown:
        share = (kernel.seconds or 0) / total if total else 0
        name = names.of_kernel(kernel.name) if is_brief else kernel.name
        yield f"  {share:6.1%} {kernel.calls:>6}{_columns(*_rates(kernel))}  {name}"
        if source := _in_brief(kernel) if is_brief else _source(kernel):
            yield _INDENT + source
        if advice := kernel.advice:
            yield from _wrapped(f"{advice.cause} {advice.step}", _INDENT, _INDENT)


def _wrapped(text: str, first: str, others: str) -> list[str]:
    """A flag stays in one piece, so that it can be copied."""
    return textwrap.wrap(
        text, _SCREEN_WIDTH, initial_indent=first, subsequent_indent=others, break_on_hyphens=False
    )


def _rates(kernel: Kernel) -> list[str]:
    if not kernel.seconds:
        return ["not run" if kernel.seconds is None else format_seconds(0), "", "", ""]
    if kernel.dynamic:
        return [format_seconds(kernel.seconds), "?", "?", "?"]
    rates = (each * kernel.calls / kernel.seconds / 1e9 for each in (kernel.flops, kernel.bytes))
    of_limit = "?" if kernel.of_limit is None else f"{kernel.of_limit:.0%}"
    return [format_seconds(kernel.seconds), *(f"{rate:.1f}" for rate in rates), of_limit]


def _estimated(report: Report, shown: Sequence[Kernel]) -> Iterator[str]:
    if any(kernel.dynamic for kernel in shown):
        yield f"note: {assumption(report)}"
    if shown:
        yield f"   share  calls{_columns('FLOP/call', 'bytes/call')}  kernel"
    total = sum(kernel.estimated_seconds for kernel in report.kernels)
    for kernel in shown:
        share = kernel.estimated_seconds / total if total else 0
        figures = _columns(*work_in_words(kernel))
        yield f"  {share:6.1%} {kernel.calls:>6}{figures}  {kernel.name}"
        if source := _source(kernel):
            yield _INDENT + source


def work_in_words(kernel: Kernel) -> tuple[str, str]:
    """The arithmetic and the bytes of one launch."""
    units = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
    scaled = (f"{kernel.flops / size:.1f} {unit}" for size, unit in units if kernel.flops >= size)
    mark = "~" * kernel.dynamic
    return mark + next(scaled, str(kernel.flops)), mark + format_bytes(kernel.bytes)


def _columns(*cells: str) -> str:
    return "".join(f" {cell:>10}" for cell in cells)


def _in_brief(kernel: Kernel) -> str:
    """Its ops without their scalar ops, and where the first comes from."""
    if not kernel.ops:
        return ""
    labels = [op_label(op).partition("(")[0].rpartition(".")[2] for op in kernel.ops]
    first = kernel.ops[0]
    place = f"of {first.nodes[0]}" if first.nodes else f"at {first.location}"
    return f"{_some(labels, 2, ' + ')} {place}"


def _source(kernel: Kernel) -> str:
    """Its ops, and where they come from."""
    ops = kernel.ops
    nodes = list(dict.fromkeys(name for op in ops for name in op.nodes))
    places = nodes or list(dict.fromkeys(op.location for op in ops))[:1]
    parts = [_some(list(map(op_label, ops)), _OPS_SHOWN, " + ")] if ops else []
    if places:
        parts.append(f"{'of' if nodes else 'at'} {_some(places, _NODES_SHOWN, ', ')}")
    if kernel.made_by:
        parts.append(f"(made by {kernel.made_by})")
    if kernel.rewrites:
        parts.append(f"(rewritten by {', '.join(kernel.rewrites)})")
    if kernel.schedule:
        parts.append(f"(scheduled with {kernel.schedule})")
    return " ".join(parts)


def _some(words: list[str], most: int, separator: str) -> str:
    rest = [f"{len(words) - most} more"] if len(words) > most else []
    return separator.join([*words[:most], *rest])
