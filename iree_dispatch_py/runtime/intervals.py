"""How far noisy timings can be trusted."""

import math
from collections.abc import Sequence


def bounds(values: Sequence[float], risk: float) -> tuple[float, float]:
    """The true median lies below the first, or above the second, with at most that probability.

    They are order statistics, as in the sign test, so a burst of noise moves neither far.
    """
    ordered, count = sorted(values), len(values)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 1)) <= risk * 2**count:
        outside += 1
    return (ordered[outside - 1], ordered[-outside]) if outside else (-math.inf, math.inf)
