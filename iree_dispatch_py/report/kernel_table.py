"""The table of kernels that opens the remarks."""

from collections.abc import Iterator, Sequence

from iree_dispatch_py.report.model import Kernel
from iree_dispatch_py.report.summary import (
    format_bytes,
    format_seconds,
    format_total,
    op_label,
    ranked,
)

_OPS_SHOWN = 5
_NODES_SHOWN = 3


def kernel_table(
    chosen: Sequence[Kernel], kernels: Sequence[Kernel], assumed_size: int | None, top: int | None
) -> Iterator[str]:
    """Shares are of all `kernels`. `assumed_size` is given if any estimate rests on it."""
    if not chosen:
        return
    is_measured = any(kernel.seconds is not None for kernel in kernels)

    def time(kernel: Kernel) -> float:
        return kernel.seconds or 0 if is_measured else kernel.estimated_seconds

    total = sum(map(time, kernels))
    calls = [sum(kernel.calls for kernel in each) for each in (chosen, kernels)]
    if is_measured:
        basis = f"measured time, {format_seconds(total)} in all"
        columns = _columns("time", "GFLOP/s", "GB/s")
    else:
        basis = "an estimate from arithmetic and bytes, not by measured time"
        columns = _columns("FLOP/call", "bytes/call")
    yield (
        f"remark: kernels: {format_total(len(chosen), len(kernels))}, "
        f"calls: {format_total(*calls)}, ranked by {basis}"
        + (f"; dynamic sizes of inputs are taken as {assumed_size}" if assumed_size else "")
    )
    shown = ranked(chosen)[:top]
    heading = f"   share  calls{columns}  "
    if shown:
        yield f"{heading}kernel"
    for kernel in shown:
        figures = _measured(kernel) if is_measured else _estimated(kernel)
        share = time(kernel) / total if total else 0
        yield f"  {share:6.1%} {kernel.calls:>6}{figures}  {kernel.name}"
        if source := _source(kernel):
            yield f"{'':{len(heading)}}  {source}"


def _measured(kernel: Kernel) -> str:
    if not kernel.seconds:
        return _columns("not run" if kernel.seconds is None else format_seconds(0), "", "")
    if kernel.dynamic:
        return _columns(format_seconds(kernel.seconds), "?", "?")
    rates = (each * kernel.calls / kernel.seconds / 1e9 for each in (kernel.flops, kernel.bytes))
    return _columns(format_seconds(kernel.seconds), *(f"{rate:.1f}" for rate in rates))


def _estimated(kernel: Kernel) -> str:
    units = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
    scaled = (
        f"{kernel.flops / scale:.1f} {unit}" for scale, unit in units if kernel.flops >= scale
    )
    return _columns(next(scaled, str(kernel.flops)), format_bytes(kernel.bytes))


def _columns(*cells: str) -> str:
    return "".join(f" {cell:>10}" for cell in cells)


def _source(kernel: Kernel) -> str:
    """Its ops, and where they come from."""
    ops = [op for op in kernel.ops if op.name != "linalg.fill"] or kernel.ops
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
