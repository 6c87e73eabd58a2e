"""Reads the time of each kernel from what IREE's tools record."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from iree_dispatch_py.errors import OptionError, RunError
from iree_dispatch_py.runtime.programs import run_runtime_tool

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_BUNDLE_MAGIC = b"IRPF"
_HOW_TO_RECORD = (
    "record one with iree-benchmark-module --function=NAME --dispatch_statistics "
    "--benchmark_out=FILE"
)


@dataclass(frozen=True)
class KernelTime:
    seconds: float
    """The total of all launches."""
    launches: float


@dataclass(frozen=True)
class Profile:
    kernels: dict[str, KernelTime]
    """By name, for one call of the model. Initializers run before it, and are left out."""
    function: str | None = None
    """`None` for a bundle, which says neither what was called nor how often."""
    call_seconds: float | None = None
    """Of a whole call. A bundle does not have it."""

    @property
    def seconds(self) -> dict[str, float]:
        return {name: each.seconds for name, each in self.kernels.items()}


def read_profile(path: str | os.PathLike[str]) -> Profile:
    """Reads the JSON of `iree-benchmark-module --dispatch_statistics`, or an .ireeprof bundle."""
    content = Path(path).read_bytes()
    try:
        found = (
            _read_bundle(path) if content.startswith(_BUNDLE_MAGIC) else parse_benchmark(content)
        )
    except RunError as error:
        raise OptionError(f"cannot use the profile '{path}': {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise OptionError(
            f"'{path}' is neither a benchmark's JSON nor an .ireeprof bundle; {_HOW_TO_RECORD}"
        ) from None
    if not found.kernels:
        raise OptionError(f"the profile '{path}' has no times of kernels; {_HOW_TO_RECORD}")
    return found


def parse_benchmark(text: str | bytes) -> Profile:
    functions, kernels, called = set(), {}, ""
    for row in _rows(text):
        name = row["name"].removeprefix("BM_")
        if "calls" not in row:  # It precedes its kernels. Both names may hold a slash.
            called = re.sub("(/(process|real)_time)+$", "", name)
        else:
            function = called if name.startswith(f"{called}/") else name.partition("/")[0]
            kernels[name[len(function) + 1 :]] = KernelTime(_seconds(row), float(row["calls"]))
            functions.add(function)
    if len(functions) > 1:
        raise RunError(f"it covers several functions; {_HOW_TO_RECORD}")
    return Profile(kernels, min(functions, default=None), min(call_times(text), default=None))


def call_times(text: str | bytes) -> list[float]:
    """The time of a whole call, in each repetition of a benchmark."""
    return [_seconds(row) for row in _rows(text) if "calls" not in row]


def _rows(text: str | bytes) -> Iterator[dict[str, Any]]:
    for row in json.loads(text)["benchmarks"]:
        if row.get("error_occurred"):
            raise RunError(f"the benchmark failed: {row.get('error_message')}")
        if row["run_type"] == "iteration":
            yield row


def _seconds(row: dict[str, Any]) -> float:
    seconds = float(row["real_time"]) * _SECONDS[row["time_unit"]]
    if not 0 <= seconds < float("inf"):
        raise RunError(f"{row['name']} has the time {row['real_time']}")
    return seconds


def _read_bundle(path: str | os.PathLike[str]) -> Profile:
    arguments = ["statistics", "--format=jsonl", os.path.abspath(path)]
    rows = list(map(json.loads, run_runtime_tool("iree-profile", arguments).splitlines()))
    kernels: dict[str, KernelTime] = {}
    # A device's own timestamps are better than the host's.
    for kind in ("dispatch_function", "host_execution_function"):
        for row in rows:
            if row.get("row_type") == kind and row["function_name"]:
                so_far = kernels.get(row["function_name"], KernelTime(0.0, 0))
                kernels[row["function_name"]] = KernelTime(
                    so_far.seconds + row["total_duration_ns"] * _SECONDS["ns"],
                    so_far.launches + row["sample_count"],
                )
        if kernels:
            break
    return Profile(kernels)
