"""`--check`: one call of the model, and whether a module's results for it are right."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from iree_dispatch_py import iree_flags
from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.compiler.references import Reference
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.worker import Receiver
from iree_dispatch_py.errors import CheckError, DispatchError, OptionError
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.comparison import Tolerance, compare, summary
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import choose_entry_point, complete_inputs
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.signature import EntryPoint

_NUDGE = 2**-10
"""It moves the largest of 8-bit values by a quarter of a step."""


def require_runnable(settings: Settings) -> None:
    for name in "compile_to", "compile_mode", "output_format":
        if (value := getattr(settings, name)) != getattr(Settings, name):
            raise OptionError(
                f"--{name.replace('_', '-')}={value} gives no module to check or profile"
            )


def choose_call(entries: Sequence[EntryPoint], settings: Settings, options: RunOptions) -> Call:
    entry = choose_entry_point(entries, options.function)
    flags = [each for each in options.flags if not settings.reads_export(each)]
    device = iree_flags.default_device(settings.flags.values)
    if device and "device" not in Flags(tuple(flags)).values:
        flags.append(f"--device={device}")
    return Call(entry, complete_inputs(entry, options.inputs), tuple(flags), options.timeout)


def reading_export(call: Call, settings: Settings) -> Call:
    """For a module whose build has exported its parameters."""
    if settings.export is None or not os.path.exists(settings.export.path):
        return call
    return replace(call, flags=(f"--parameters={''.join(settings.export)}", *call.flags))


class Checker:
    """Asks the first of the `references` that can give results for `call`."""

    def __init__(
        self, call: Call, references: Sequence[Reference], options: RunOptions, warn: Receiver
    ) -> None:
        self._references, self._warn = references, warn
        self._tolerance = Tolerance(options.rtol, options.atol)
        self._measures_noise = call.entry.is_quantised and self._tolerance == Tolerance()
        self._results: Callable[..., Sequence[Array | None]] = cache(
            lambda reference, nudge: reference.results(call, nudge)
        )

    @cached_property
    def expected(self) -> tuple[Reference, Sequence[Array | None]]:
        for reference in self._references:
            try:
                return reference, self._results(reference, 0.0)
            except DispatchError as error:
                cause = "\n".join(line[:300] for line in str(error).splitlines()[:4])
            if reference is not self._references[-1]:
                self._warn(f"warning: {reference.name} cannot be the reference: {cause}\n")
        raise CheckError(
            f"nothing to check against, as {reference.name} fails; "
            f"give the results with --expected_output\n{cause}"
        )

    def check(self, module: bytes | Path, call: Call) -> str:
        """Says how well the results agree with the reference's, or raises `CheckError`."""
        reference, expected = self.expected
        actual = execution.run(module, call)
        subject = f"@{call.entry.name} against {reference.name}"
        try:
            agreement = compare(actual, expected, self._tolerance, self._noise)
        except CheckError as error:
            raise CheckError(f"the check of {subject} failed: {error}") from None
        return f"checked {subject}: {summary(agreement)}"

    def _noise(self, result: int) -> Iterator[tuple[Array, Array]]:
        """A value at the edge of a step is rounded otherwise in one of these runs."""
        for reference in self._references if self._measures_noise else ():
            with suppress(DispatchError):
                for nudges in combinations((_NUDGE, 0.0, -_NUDGE), 2):
                    first, second = (self._results(reference, each)[result] for each in nudges)
                    yield np.asarray(first), np.asarray(second)
                return
