"""What became of a program, and when two runs of it agree."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

Results = Sequence[np.ndarray[Any, Any]]
_TOLERANCE = 1e-4


class Verdict(StrEnum):
    RIGHT = "built, and right"
    UNBUILT = "the back end cannot build it"
    NO_REFERENCE = "the reference cannot evaluate it"
    STOCK_FAILS = "not built: stock IREE cannot build it"
    UNREPAIRED = "NOT REPAIRED"
    WRONG = "WRONG"
    CRASHED = "CRASHED"

    @property
    def is_compared(self) -> bool:
        return self in (Verdict.RIGHT, Verdict.WRONG, Verdict.CRASHED)

    @property
    def fails(self) -> bool:
        return self in (Verdict.UNREPAIRED, Verdict.WRONG, Verdict.CRASHED)


class Finding(NamedTuple):
    verdict: Verdict
    detail: str = ""


def difference(actual: Results, expected: Results) -> str:
    """Nothing, if they agree. Floats may differ by rounding, relative to the largest one."""
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if ours.shape != theirs.shape:
            return f"result {number} has the shape {ours.shape}, not {theirs.shape}"
        if theirs.dtype.kind == "f":
            scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
            close = np.isclose(ours, theirs, rtol=0, atol=_TOLERANCE * scale, equal_nan=True)
        else:
            close = ours == theirs
        if not close.all():
            first = tuple(int(i) for i in np.argwhere(~close)[0])
            return (
                f"{np.sum(~close)} of the {close.size} elements of result {number} differ; "
                f"{list(first)} is {ours[first]}, not {theirs[first]}"
            )
    return ""
