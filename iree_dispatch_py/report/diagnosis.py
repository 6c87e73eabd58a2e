"""Gives each measured kernel its share of the machine's limit, its likely cause and a next step."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from iree_dispatch_py.report import traits
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Advice, Copy, Kernel, Limits, Tuning
from iree_dispatch_py.report.summary import format_bytes, format_seconds, outside_seconds
from iree_dispatch_py.report.times import listed

TUNER = "iree-dispatch-tune"
CACHING_ALLOCATOR = "--device_allocator=caching"
HOST_CPU = "--iree-llvmcpu-target-cpu=host"

_NEAR_THE_LIMIT = 0.7
_AS_GOOD_AS_OPTIMIZED = 0.85
_MUCH_OF_A_CALL = 0.2
_SHORTEST_LAUNCH = 5e-6
"""Below this many seconds, starting a kernel costs as much as its work."""
_LANES_OVER_F32 = {traits.INTEGER_PRODUCTS: 2, traits.F64: 0.5}
"""Vector units multiply integers as pairs of 16 bits."""
_REWRITABLE = {traits.ATTENTION, traits.MATMUL, traits.WINDOW, traits.GATHER}

_CAUSES = {
    (traits.ATTENTION,): "IREE runs attention as one op, which is not vectorised well on a CPU.",
    (traits.F64,): "It computes in f64, so a vector holds half as many elements as in f32.",
    (
        traits.INTEGER_PRODUCTS,
    ): "It widens its integers to 32 bits or more before it multiplies them.",
    (traits.CHANNELS_FIRST,): "Its image has the channels first, a layout that vectorises poorly.",
    (traits.COPY, traits.TRANSPOSE): "It only copies data into another order.",
    (traits.COPY,): "It only copies data.",
    (traits.ONE_ROW,): "It uses each element of a matrix once, so it waits for memory.",
    (traits.MATMUL,): "",
    (traits.WINDOW,): "Its tile sizes may not keep the registers busy.",
    (
        traits.GATHER,
    ): "It is not vectorised well: it works out an address for each element it reads.",
    (traits.SLOW_MATH,): "It computes a slow function, such as exp, of each element.",
    (traits.STRIDED_SUM,): "It sums down columns, so its reads lie far apart in memory.",
    (traits.DYNAMIC,): "Its sizes are dynamic, so its loops must allow for partly filled vectors.",
}
"""The first whose traits a kernel has is its cause. A matmul's depends on more."""


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """What is known of the build and the run. By default nothing is."""

    optimizable: Collection[str] = ()
    """The locations of the ops that `--optimize` would rewrite, and this build did not."""
    has_data_tiling: bool = False
    has_dynamic_sizes: bool = False
    is_for_older_cpu: bool = False
    """Whether the machine that ran it has wider vectors than the module uses."""
    seconds_with_caching: float | None = None
    """Of a call under the caching allocator, if that was tried."""


def with_advice(report: Report, known: Circumstances) -> Report:
    def advised(kernel: Kernel) -> Kernel:
        if not kernel.seconds:
            return kernel
        kernel = replace(kernel, of_limit=_of_limit(kernel, kernel.seconds, report.limits))
        return replace(kernel, advice=_advice(kernel, known, report.tuning))

    kernels = tuple(map(advised, report.kernels))
    return replace(report, kernels=kernels, outside_advice=_outside_advice(report, known))


def has_much_outside(report: Report) -> bool:
    return (outside_seconds(report) or 0) > _MUCH_OF_A_CALL * (report.call_seconds or 0)


def _of_limit(kernel: Kernel, seconds: float, limits: Limits | None) -> float | None:
    if limits is None or kernel.dynamic or not kernel.ops:
        return None
    return min(1.0, max(_least_seconds(kernel, limits)) / seconds)


def _least_seconds(kernel: Kernel, limits: Limits) -> tuple[float, float]:
    """For its arithmetic, and for its memory traffic. Few bytes stay in a cache."""
    moved, rates = kernel.bytes * kernel.calls, limits.bytes_per_second
    rate = next((rate for size, rate in rates if moved <= size), rates[-1][1])
    lanes = next((n for trait, n in _LANES_OVER_F32.items() if trait in kernel.traits), 1)
    return kernel.flops * kernel.calls / (lanes * limits.flops_per_second), moved / rate


def _advice(kernel: Kernel, known: Circumstances, tuning: Tuning | None) -> Advice:
    has = set(kernel.traits)
    is_optimizable = bool(has & _REWRITABLE) and any(
        op.location in known.optimizable for op in kernel.ops
    )
    near = _AS_GOOD_AS_OPTIMIZED if is_optimizable else _NEAR_THE_LIMIT
    if (kernel.of_limit or 0) >= near and traits.COPY not in has:
        return Advice("It is near this machine's limit.", "Little is to be had.")
    if (kernel.seconds or 0) < _SHORTEST_LAUNCH * kernel.calls:
        return Advice(
            "It is so small that starting it is most of its time.", "Little is to be had."
        )
    if known.is_for_older_cpu and kernel.flops:
        cause = "It was built for a CPU with narrower vectors than this one has."
        return Advice(cause, f"Build with {HOST_CPU}.", (HOST_CPU,))
    cause = _cause(kernel, known)
    if tuning and tuning.finished:
        return Advice(cause, "The tuner found nothing quicker.")
    if tuning:
        return Advice(cause, f"Run {TUNER} again, which resumes the search.", command=TUNER)
    if is_optimizable:
        return Advice(cause, "Build with --optimize.", ("--optimize",))
    if traits.GATHER in has and not (kernel.rewrites or has & {traits.MATMUL, traits.WINDOW}):
        return Advice(cause, "No flag is known to help; a rewrite of your own (--rewrite) can.")
    if traits.WINDOW in has and known.has_dynamic_sizes and not kernel.rewrites:
        step = "Build for fixed sizes, as --onnx-dim does: --optimize skips it at these."
        return Advice(cause, step)
    return Advice(cause, f"Try {TUNER}.", command=TUNER)


def _cause(kernel: Kernel, known: Circumstances) -> str:
    if "convolution" in kernel.rewrites and kernel.traits == (traits.GATHER,):
        return "It copies a convolution's input, to pad it or to put each window in a row."
    # The rewrites keep integers narrow.
    has = set(kernel.traits) - ({traits.INTEGER_PRODUCTS} if kernel.rewrites else set())
    for needed, cause in _CAUSES.items():
        if has.issuperset(needed):
            return cause or _cause_in_matmul(kernel, known)
    return "Nothing in its ops stands out."


def _cause_in_matmul(kernel: Kernel, known: Circumstances) -> str:
    if traits.DATA_TILED in kernel.traits or kernel.rewrites:
        if traits.SLOW_MATH in kernel.traits:
            return "It also computes a slow function, such as exp or erf, of each result."
        return "Its operands are packed, but its tile sizes may not suit."
    why = "data tiling is off" if not known.has_data_tiling else "IREE's data tiling passed it over"
    if known.has_data_tiling and traits.SPLIT_LOOPS in kernel.traits:
        why = "data tiling needs one loop each for rows, columns and sum"
    return f"Its operands are not packed into blocks, as {why}."


def _outside_advice(report: Report, known: Circumstances) -> Advice | None:
    if not (report.call_seconds and has_much_outside(report)):
        return None
    cached, copying = known.seconds_with_caching, _copies_in_words(report.copies)
    worth_saving = min(_MUCH_OF_A_CALL * report.call_seconds, (outside_seconds(report) or 0) / 2)
    if cached is not None and cached < report.call_seconds - worth_saving:
        return Advice(
            "Each call gets fresh memory from the system; with memory reused, "
            f"a call took {format_seconds(cached)}.{copying}",
            f"Run the module with {CACHING_ALLOCATOR}.",
            (CACHING_ALLOCATOR,),
        )
    cause = f"It goes to starting kernels, and to allocating and filling buffers.{copying}"
    return Advice(cause, "No flag is known to help.")


def _copies_in_words(copies: Sequence[Copy]) -> str:
    if not copies:
        return ""
    size = "~" * any(each.dynamic for each in copies) + format_bytes(sum(c.bytes for c in copies))
    places = list(dict.fromkeys(next(iter(each.op.nodes), each.op.location) for each in copies))
    return f" The model also copies {size} of its arguments, at {listed(places)}."
