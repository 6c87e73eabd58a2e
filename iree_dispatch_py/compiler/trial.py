"""`--check` and `--profile`: what is done with a module once it is built."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from iree_dispatch_py.compiler.flags import ONNX_DIM, Flags
from iree_dispatch_py.compiler.references import Reference, references_for
from iree_dispatch_py.compiler.source import STDIN, Model, open_source
from iree_dispatch_py.compiler.stock import default_device, entry_points_of
from iree_dispatch_py.errors import CheckError, CompileError, DispatchError, OptionError, RunError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime import attribution, execution
from iree_dispatch_py.runtime.comparison import Agreement, Tolerance, compare
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import choose_entry_point, complete_inputs
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.programs import runtime_tool

_NUDGE = 2**-10
"""It moves the largest of 8-bit values by a quarter of a step."""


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
    references: Sequence[Reference]
    diagnostics: Callable[[str], None]

    @cached_property
    def expected(self) -> tuple[Reference, Sequence[Array | None]]:
        """From the first reference that can give results."""
        for reference in self.references:
            try:
                return reference, self._results(reference, 0.0)
            except DispatchError as error:
                cause = "\n".join(line[:300] for line in str(error).splitlines()[:4])
            if reference is not self.references[-1]:
                self.diagnostics(f"warning: {reference.name} cannot be the reference: {cause}\n")
        raise CheckError(
            f"nothing to check against, as {reference.name} fails; "
            f"give the results with --expected_output\n{cause}"
        )

    @cached_property
    def _results(self) -> Callable[..., Sequence[Array | None]]:
        return cache(lambda reference, nudge: reference.results(self.call, nudge))

    def _noise(self, result: int) -> Iterator[tuple[Array, Array]]:
        """A value at the edge of a step is rounded otherwise in one of these runs."""
        if self.call.entry.is_quantised and self.tolerance == Tolerance():
            for reference in self.references:
                with suppress(DispatchError):
                    for nudges in combinations((_NUDGE, 0.0, -_NUDGE), 2):
                        first, second = (self._results(reference, n)[result] for n in nudges)
                        yield np.asarray(first), np.asarray(second)
                    return

    def call_of(self, weights: str | os.PathLike[str] | None = None) -> Call:
        """For a module that has exported its parameters: to `weights`, or where the flags say."""
        if (export := self.flags.parameter_export) is None:
            return self.call
        flag = f"--parameters={export[0]}{weights or export[1]}"
        return replace(self.call, flags=(flag, *self.call.flags))

    def check(self, module: bytes | Path, call: Call) -> str:
        """Says how well the results agree with the reference's, or raises `CheckError`."""
        reference, expected = self.expected
        actual = execution.run(module, call)
        subject = f"@{call.entry.name} against {reference.name}"
        try:
            agreement = compare(actual, expected, self.tolerance, self._noise)
        except CheckError as error:
            raise CheckError(f"the check of {subject} failed: {error}") from None
        return f"checked {subject}: {_summary(agreement)}"

    def timed(self, module: bytes, report: Report, diagnostics: Callable[[str], None]) -> Report:
        """`report`, with the time of each kernel."""
        profile = execution.profile(module, self.call_of())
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
        run_flags = tuple(each for each in options.flags if not flags.reads_export(each))
        if (device := default_device(flags)) and Flags(run_flags).value("device") is None:
            run_flags += (f"--device={device}",)
        call = Call(entry, inputs, run_flags, options.timeout)
        tolerance = Tolerance(options.rtol, options.atol)
        references = references_for(model, path, flags, options.expected)
        yield Trial(readable, flags, path, call, tolerance, references, diagnostics)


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
    if any(result.is_within_noise for result in results):
        text += "; some exceed that, but stay within the noise of the model's own quantisation"
    if all(result.all_zero for result in results):
        text += "; all are zero, which proves little: pass other values with --input"
    return text
