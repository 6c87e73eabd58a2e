"""Measures how quickly this machine can multiply and copy, for a profile to be held against.

NumPy does the work, in a child process: its BLAS reads the number of threads only as it loads.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.errors import RunError
from iree_dispatch_py.report.model import Limits
from iree_dispatch_py.runtime.programs import run_runtime_tool

_MATRIX_SIZE = 512
_BYTES_MOVED = (1 << 20, 1 << 24, 1 << 27)
"""Between them the threads read and write this much: for near caches, far ones, and memory."""
_BYTES_OF_A_ROUND = 1 << 26
_SECONDS_OF_A_PROBE = 0.1
_FEWEST_ROUNDS = 3
_THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def measure_limits(run_flags: Sequence[str]) -> Limits | None:
    """On the threads that those flags of IREE's runtime give. `None` if the device is no CPU."""
    flags = Flags(tuple(run_flags))
    driver = flags.values.get("device", "local-task").partition(":")[0]
    if driver not in ("local-sync", "local-task"):
        return None
    try:
        return _measured(1 if driver == "local-sync" else _workers(flags))
    except (RunError, subprocess.SubprocessError):  # The profile is of use without it.
        return None


def _workers(flags: Flags) -> int:
    topology = flags.only(lambda name: name.startswith("task_"))
    listing = run_runtime_tool("iree-run-module", [*topology, "--dump_task_topologies"])
    return max(1, min(listing.count("# group["), os.cpu_count() or 1))


@cache
def _measured(threads: int) -> Limits:
    path = os.pathsep.join(map(str, sys.path))
    output = subprocess.run(
        [sys.executable, "-Pm", __name__, str(threads)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        env={**os.environ, **dict.fromkeys(_THREAD_LIMITS, "1"), "PYTHONPATH": path},
    ).stdout
    flops, *rates = json.loads(output)
    return Limits(threads, flops, tuple(zip(_BYTES_MOVED, rates, strict=True)))


def _best_rate(jobs: Sequence[Callable[[], int]]) -> float:
    """Runs the jobs side by side. Each gives the amount that it has done.

    Other work on the machine can only slow a round, so the quickest counts.
    """

    def rate(job: Callable[[], int]) -> float:
        start = time.thread_time()  # It leaves out the time in which another process has the core.
        return job() / (time.thread_time() - start)

    best, rounds, end = 0.0, 0, time.monotonic() + _SECONDS_OF_A_PROBE
    with ThreadPoolExecutor(len(jobs)) as pool:
        while time.monotonic() < end or rounds < _FEWEST_ROUNDS:
            best, rounds = max(best, sum(pool.map(rate, jobs))), rounds + 1
    return best


def _multiplying() -> Callable[[], int]:
    left, right, result = np.ones((3, _MATRIX_SIZE, _MATRIX_SIZE), np.float32)
    return lambda: 2 * _MATRIX_SIZE * np.matmul(left, right, out=result).size


def _copying(moved: int) -> Callable[[], int]:
    source, target = np.ones((2, moved // 2), np.uint8)
    repeats = max(1, _BYTES_OF_A_ROUND // moved)

    def job() -> int:
        for _ in range(repeats):
            np.copyto(target, source)
        return repeats * moved

    return job


def _main(threads: int) -> None:
    flops = _best_rate([_multiplying() for _ in range(threads)])
    rates = (_best_rate([_copying(n // threads) for _ in range(threads)]) for n in _BYTES_MOVED)
    print(json.dumps([flops, *rates]))


if __name__ == "__main__":
    _main(int(sys.argv[1]))
