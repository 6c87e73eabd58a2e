"""Compares a build's results with those of a reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from iree_dispatch_py.errors import CheckError
from iree_dispatch_py.runtime.elements import Array

# Another partition sums in another order, and rounds its intermediate results in other places.
_DEFAULT_RTOL = {
    "float64": 1e-6,
    "float32": 1e-3,
    "float16": 2e-2,
    "bfloat16": 1e-1,
    "complex128": 1e-6,
    "complex64": 1e-3,
}
_EIGHT_BIT_FLOAT_RTOL = 0.25
_NOISE_FACTOR = 1.75
"""Below 2, so that where rounding moves a result by one step, two steps fail."""


@dataclass(frozen=True)
class Tolerance:
    """An element may differ by `atol + rtol * abs(expected)`."""

    rtol: float | None = None
    """By default it depends on the element type, and is 0 for integers."""
    atol: float | None = None
    """By default `rtol` times the median size of the result's finite, nonzero elements."""


@dataclass(frozen=True)
class Agreement:
    """How closely one result agrees."""

    difference: float
    """The largest among finite elements."""
    rtol: float
    atol: float
    finite: int
    not_finite: int
    """These are NaN in both, or the same infinity."""
    all_zero: bool
    is_within_noise: bool = False
    """It is out of tolerance, but no further off than the model's own rounding explains."""


def compare(
    actual: Sequence[Array],
    expected: Sequence[Array | None],
    tolerance: Tolerance,
    noise: Callable[[int], Iterable[tuple[Array, Array]]] = lambda result: (),
) -> list[Agreement]:
    """Raises `CheckError` if the results differ, or if their agreement would prove nothing.

    `noise` gives a result from pairs of runs that round a little otherwise, for as long as needed.
    """
    if len(actual) != len(expected):
        raise CheckError(f"there are {len(actual)} results, but {len(expected)} were expected")
    pairs = [(i, actual[i], each) for i, each in enumerate(expected) if each is not None]
    if not any(ours.size or theirs.size for _, ours, theirs in pairs):
        raise CheckError("the function returns no values, so there is nothing to compare")
    return [_compare_result(f"result {i}", a, e, tolerance, noise(i)) for i, a, e in pairs]


def summary(results: Sequence[Agreement]) -> str:
    worst = max(results, key=lambda result: (result.difference, result.rtol))
    text = (
        f"{sum(result.finite for result in results):,} values differ by at most "
        f"{worst.difference:.3g} (atol {worst.atol:.3g}, rtol {worst.rtol:.3g})"
    )
    if not_finite := sum(result.not_finite for result in results):
        text += f"; {not_finite:,} more are NaN or the same infinity in both"
    if any(result.is_within_noise for result in results):
        text += "; some exceed that, but stay within the noise of the model's own quantisation"
    if all(result.all_zero for result in results):
        text += "; all are zero, which proves little: pass other values with --input"
    return text


def _compare_result(
    name: str,
    actual: Array,
    expected: Array,
    tolerance: Tolerance,
    noise: Iterable[tuple[Array, Array]],
) -> Agreement:
    actual = _signed_like(expected, actual)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        raise CheckError(
            f"{name} is {actual.dtype}{list(actual.shape)}, "
            f"but {expected.dtype}{list(expected.shape)} was expected"
        )
    theirs = _widened(expected)
    finite = np.isfinite(theirs)
    sizes = np.where(finite, np.abs(theirs), 0.0)
    rtol, atol = _bounds(tolerance, expected, sizes)
    differences = _differences(actual.ravel(), expected.ravel())
    allowed = atol + rtol * sizes
    wrong = (differences > allowed) | np.isinf(differences)
    noises = (_differences(*(_signed_like(expected, r).ravel() for r in runs)) for runs in noise)
    if (is_off := bool(wrong.any())) and not any(_explains(each, differences) for each in noises):
        worst = int(np.argmax(np.where(wrong, differences, -1)))
        index = list(map(int, np.unravel_index(worst, expected.shape)))
        raise CheckError(
            f"{name} differs at {np.count_nonzero(wrong):,} of {wrong.size:,} elements, most at "
            f"index {index}: {actual.flat[worst]!s} where {expected.flat[worst]!s} was expected, "
            f"a difference of {differences[worst]:.3g}; the tolerance there is "
            f"{allowed[worst]:.3g} (--check-atol={atol:.3g}, --check-rtol={rtol:.3g})"
        )
    count, nans = int(np.count_nonzero(finite)), np.count_nonzero(np.isnan(theirs))
    if expected.size and (not count or nans > expected.size / 2):
        raise CheckError(
            f"{name} is NaN or infinite at {expected.size - count:,} of {expected.size:,} elements "
            "on both sides, so their agreement proves nothing; pass other values with --input"
        )
    largest = float(differences.max(initial=0))
    return Agreement(largest, rtol, atol, count, expected.size - count, not sizes.any(), is_off)


def _signed_like(model: Array, values: Array) -> Array:
    """IREE's integers mostly have no sign."""
    are_alike = {model.dtype.kind, values.dtype.kind} == {"i", "u"}
    return values.view(model.dtype) if are_alike and model.itemsize == values.itemsize else values


def _explains(noise: Array, differences: Array) -> bool:
    """The largest difference catches a fault in one place, and the norm one that is everywhere."""
    return all(size(differences) <= _NOISE_FACTOR * size(noise) < np.inf for size in (np.max, norm))


def _widened(values: Array) -> Array:
    return values.ravel().astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def _bounds(tolerance: Tolerance, expected: Array, sizes: Array) -> tuple[float, float]:
    rtol, atol = tolerance.rtol, tolerance.atol
    if rtol is None:
        exact = expected.dtype.kind in "biu"
        rtol = 0.0 if exact else _DEFAULT_RTOL.get(expected.dtype.name, _EIGHT_BIT_FLOAT_RTOL)
    if atol is None:
        # A fixed bound would pass any result that is small, and a mean follows one huge mask value.
        atol = rtol * float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0
    return rtol, atol


def _differences(actual: Array, expected: Array) -> Array:
    """0 for two NaNs or equal infinities, and infinite where just one side is such a value."""
    ours, theirs = _widened(actual), _widened(expected)
    with np.errstate(invalid="ignore", over="ignore"):
        differences: Array = np.abs(ours - theirs)
    if expected.dtype.kind in "iu":  # Large integers that differ can be the same float.
        return np.asarray(np.maximum(differences, actual != expected))
    differences[np.isnan(differences)] = np.inf
    differences[(ours == theirs) | (np.isnan(ours) & np.isnan(theirs))] = 0
    return differences
