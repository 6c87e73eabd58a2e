"""Runs, times and profiles one call of a compiled module."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from iree_dispatch_py.errors import RunError
from iree_dispatch_py.runtime.elements import Array, fits_npy, numpy_type, raw_element
from iree_dispatch_py.runtime.inputs import Input
from iree_dispatch_py.runtime.machines import Argument, FileArgument, LocalMachine, Machine
from iree_dispatch_py.runtime.profiles import Profile, call_times, parse_benchmark
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType, ValueType

_NAMES_A_FILE = re.compile(
    r"(--input=(?:[^=@+*]+=@|[@+*])|--parameters=(?:[^=]*=)?|--module=|--flagfile=)(.+)", re.DOTALL
)


@dataclass(frozen=True, eq=False)
class Call:
    """All that it takes to run any build of one model."""

    entry: EntryPoint
    inputs: tuple[Input, ...]
    flags: tuple[str, ...] = ()
    """For `iree-run-module`, such as `--device` and `--parameters`."""
    timeout: float | None = None
    """In seconds, for each process."""
    machine: Machine = field(default_factory=LocalMachine)
    name: str = ""
    """What messages call it, if the user gave it with `--call`."""
    expected: tuple[Input, ...] = ()
    """The results, if the user gave them."""


def run(module: bytes | Path, call: Call) -> list[Array]:
    """The results of one call."""
    with _staged(module, call) as (folder, arguments):
        types = call.entry.results
        files = [folder / f"result{i}.{_format(each)}" for i, each in enumerate(types)]
        outputs = [FileArgument("--output=@", file, is_output=True) for file in files]
        call.machine.run_tool("iree-run-module", [*arguments, *outputs], call.timeout)
        return list(map(_read_result, files, types))


def profile(module: bytes | Path, call: Call, seconds: float = 0.5) -> Profile:
    """Each kernel's time in a call: the mean of as many calls as fill `seconds`."""
    flags = ("--dispatch_statistics", f"--benchmark_min_time={seconds}s")
    return parse_benchmark(_benchmark(module, call, *flags))


def sample(
    module: bytes | Path, call: Call, rounds: int, seconds: float, *, by_kernel: bool
) -> tuple[list[float], Profile]:
    """The wall time of a call in each round, as a mean over `seconds`; and a `profile` if asked."""
    flags = [f"--benchmark_repetitions={rounds}", f"--benchmark_min_time={seconds}s"]
    text = _benchmark(module, call, *flags, *["--dispatch_statistics"] * by_kernel)
    return call_times(text), parse_benchmark(text)


def _benchmark(module: bytes | Path, call: Call, *flags: str) -> str:
    with _staged(module, call) as (folder, arguments):
        output = folder / "benchmark.json"
        to_file = FileArgument("--benchmark_out=", output, is_output=True)
        arguments += [*flags, to_file, "--benchmark_out_format=json"]
        call.machine.run_tool("iree-benchmark-module", arguments, call.timeout)
        return output.read_text(encoding="utf-8", errors="replace")


@contextmanager
def _staged(module: bytes | Path, call: Call) -> Iterator[tuple[Path, list[Argument]]]:
    """A folder with the module and its inputs, and the arguments that name them."""
    with tempfile.TemporaryDirectory(prefix="iree-dispatch-") as name:
        folder = Path(name)
        path = module if isinstance(module, Path) else folder / "module.vmfb"
        if isinstance(module, bytes):
            path.write_bytes(module)
        inputs = [_spelt(each, folder / f"input{i}") for i, each in enumerate(call.inputs)]
        try:
            yield (
                folder,
                [
                    *map(_with_its_file, call.flags),
                    FileArgument("--module=", path, is_scratch=path is not module),
                    f"--function={call.entry.name}",
                    *inputs,
                ],
            )
        except RunError as error:
            raise RunError(f"running @{call.entry.name}: {error}{_advice(str(error))}") from None


def _advice(failure: str) -> str:
    if "parameter" in failure.lower() and "NOT_FOUND" in failure:
        return "\nThe module reads external weights; pass them as --parameters=[SCOPE=]FILE."
    if "HAL device" in failure or "driver" in failure:
        return "\n--device chooses the device; `iree-run-module --list_devices` lists them."
    if "Illegal instruction" in failure:
        return "\nThe module may be for another CPU; --iree-llvmcpu-target-cpu must name that one."
    return ""


def _with_its_file(word: str) -> Argument:
    named = _NAMES_A_FILE.fullmatch(word)
    return FileArgument(named[1], Path(named[2])) if named and os.path.isfile(named[2]) else word


def _spelt(value: Input, stem: Path) -> Argument:
    if isinstance(value, str):
        return _with_its_file(f"--input={value}")
    if element := raw_element(value):
        (path := stem.with_suffix(".bin")).write_bytes(value.tobytes())
        return FileArgument(f"--input={TensorType(value.shape, element)}=@", path, is_scratch=True)
    np.save(stem, np.asarray(value, order="C"))
    return FileArgument("--input=@", stem.with_suffix(".npy"), is_scratch=True)


def _format(result: ValueType) -> str:
    return "bin" if isinstance(result, TensorType) and not fits_npy(result.element) else "npy"


def _read_result(file: Path, result: ValueType) -> Array:
    if isinstance(result, str) or fits_npy(result.element):
        return np.asarray(np.load(file))
    dtype = numpy_type(result.element)
    values: Array = np.fromfile(file, dtype or np.uint8)
    if dtype is None or result.shape.count(None) > 1 or not values.size:
        return values  # A raw file does not give the shape.
    return values.reshape([-1 if size is None else size for size in result.shape])
