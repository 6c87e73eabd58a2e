"""`--check` and `--profile`: what is done with a module once it is built."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from iree_dispatch_py.compiler.flags import ONNX_DIM, Flags
from iree_dispatch_py.compiler.source import STDIN, Model, open_source
from iree_dispatch_py.compiler.stock import default_device, entry_points_of, started_stock_build
from iree_dispatch_py.errors import CheckError, CompileError, OptionError, RunError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime import attribution, execution
from iree_dispatch_py.runtime.comparison import Agreement, Tolerance, compare
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import choose_entry_point, complete_inputs
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.programs import runtime_tool


@dataclass(frozen=True)
class Trial:
    """A model, and a call on which to try its builds."""

    model: Model
    flags: Flags
    """Compile these two in the place of the user's: that model may have been a pipe, or ONNX."""
    path: str
    """The model as a file that `iree-compile` reads."""
    call: Call
    tolerance: Tolerance

    @contextmanager
    def expecting(self) -> Iterator[Callable[[], list[Array]]]:
        """Starts stock IREE's default build. The function waits for it, and gives its results."""
        with started_stock_build(self.path, self.flags) as finish:
            yield partial(self._stock_results, finish)

    def _stock_results(self, build: Callable[[], bytes]) -> list[Array]:
        try:
            return execution.run(build(), self.call)
        except (CompileError, RunError) as error:
            lines = [line[:300] for line in str(error).splitlines()[:4]]
            raise CheckError(
                "\n".join(
                    ["nothing to check against, as stock IREE's default build fails:", *lines]
                )
            ) from None

    def check(self, module: bytes | Path, expected: list[Array]) -> str:
        """Says how well the results agree with stock IREE's, or raises `CheckError`."""
        actual = execution.run(module, self.call)
        subject = f"@{self.call.entry.name} against stock IREE's default build"
        try:
            return f"checked {subject}: {_summary(compare(actual, expected, self.tolerance))}"
        except CheckError as error:
            raise CheckError(f"the check of {subject} failed: {error}") from None

    def timed(self, module: bytes, report: Report, diagnostics: Callable[[str], None]) -> Report:
        """`report`, with the time of each kernel."""
        profile = execution.profile(module, self.call)
        if report.kernels and not profile.kernels:
            raise RunError(
                f"IREE timed no kernel of @{self.call.entry.name}: "
                "it launches none, or this device does not support --dispatch_statistics"
            )
        if unknown := attribution.unknown_kernels(report, profile):
            diagnostics(
                f"warning: the report lacks {attribution.listed(unknown)}, which also ran\n"
            )
        return attribution.with_times(report, profile)


@contextmanager
def open_trial(
    model: Model,
    flags: Flags,
    options: RunOptions,
    diagnostics: Callable[[str], None],
) -> Iterator[Trial]:
    """Settles the call first, so that a missing `--input` costs no build."""
    _require_module(flags)
    runtime_tool("iree-run-module")
    with _rereadable(model, flags, diagnostics) as (readable, path):
        if is_onnx(model):
            flags = flags.without(ONNX_DIM)  # The import has used it.
        try:
            entry = choose_entry_point(entry_points_of(path, flags), options.function)
        except CompileError as error:
            name = STDIN if isinstance(readable, bytes) else path
            raise CompileError(error.message.replace(path, name)) from None
        inputs = complete_inputs(entry, options.inputs)
        run_flags = tuple(options.flags)
        if (device := default_device(flags)) and Flags(run_flags).value("device") is None:
            run_flags += (f"--device={device}",)
        call = Call(entry, inputs, run_flags, options.timeout)
        yield Trial(readable, flags, path, call, Tolerance(options.rtol, options.atol))


def _require_module(flags: Flags) -> None:
    runnable = {"compile-to": "end", "compile-mode": "std", "output-format": "vm-bytecode"}
    for name, value in runnable.items():
        if flags.value(name) not in (None, value):
            raise OptionError(f"--{name}={flags.value(name)} gives no module to check or profile")


@contextmanager
def _rereadable(
    model: Model, flags: Flags, diagnostics: Callable[[str], None]
) -> Iterator[tuple[Model, str]]:
    path = os.fspath(model) if isinstance(model, str | os.PathLike) else "-"
    if path != "-" and os.path.isfile(path) and not is_onnx(path):
        yield model, path
        return
    with tempfile.TemporaryDirectory(prefix="iree-dispatch-") as folder:
        copy = Path(folder, "model")
        with open_source(model, flags, diagnostics) as source, copy.open("wb") as file:
            shutil.copyfileobj(source.file, file)
        # Text takes its locations from the name of its file, which must not be that of the copy.
        yield copy if is_onnx(path) else copy.read_bytes(), str(copy)


def _summary(results: Sequence[Agreement]) -> str:
    worst = max(results, key=lambda result: (result.difference, result.rtol))
    text = (
        f"{sum(result.finite for result in results):,} values differ by at most "
        f"{worst.difference:.3g} (atol {worst.atol:.3g}, rtol {worst.rtol:.3g})"
    )
    if not_finite := sum(result.not_finite for result in results):
        text += f"; {not_finite:,} more are NaN or the same infinity in both"
    if all(result.all_zero for result in results):
        text += "; all are zero, which proves little: pass other values with --input"
    return text
