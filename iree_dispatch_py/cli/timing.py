"""The table of `--mlir-timing`. MLIR's own timer cannot see a pass that runs in Python."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Timer:
    """Adds up wall time by name, over all chunks of the input."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def measure(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._seconds[name] += time.perf_counter() - start

    def table(self) -> str:
        """In the layout of MLIR's, so that the same scripts read both."""
        total = time.perf_counter() - self._start
        rows = {**self._seconds, "Rest": total - sum(self._seconds.values()), "Total": total}
        rule = f"==={'-' * 73}==="
        lines = [rule, "... Execution time report ...".center(79).rstrip(), rule]
        lines += [f"  Total Execution Time: {total:.4f} seconds", ""]
        lines += ["  ----Wall Time----  ----Name----"]
        lines += [f"  {spent:8.4f} ({spent / total:6.1%})  {name}" for name, spent in rows.items()]
        return "\n".join(lines)
