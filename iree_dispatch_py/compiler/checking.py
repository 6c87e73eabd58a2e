"""`--check`: whether a module's results for one call are right."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from iree_dispatch_py.compiler.references import GivenResults, Reference
from iree_dispatch_py.compiler.worker import Receiver
from iree_dispatch_py.errors import CheckError, DispatchError, MachineError
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.comparison import Tolerance, compare, summary
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import as_arrays
from iree_dispatch_py.runtime.options import RunOptions

_NUDGE = 2**-10
"""It moves the largest of 8-bit values by a quarter of a step."""


class Checker:
    """Takes the results that came with `call`, or asks the first of `references` that works."""

    def __init__(
        self, call: Call, references: Sequence[Reference], options: RunOptions, warn: Receiver
    ) -> None:
        given = [GivenResults(as_arrays(call.expected))] if call.expected else []
        self.call, self._references, self._warn = call, [*given, *references], warn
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
            except MachineError:
                raise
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
        subject = f"@{call.entry.name}{call.name and f' for {call.name}'} against {reference.name}"
        try:
            agreement = compare(actual, expected, self._tolerance, self._noise)
        except CheckError as error:
            raise CheckError(f"the check of {subject} failed: {error}") from None
        return f"checked {subject}: {summary(agreement)}"

    def _noise(self, result: int) -> Iterator[tuple[Array, Array]]:
        """A value at the edge of a step is rounded otherwise in one of these runs."""
        for reference in self._references if self._measures_noise else ():
            try:
                for nudges in combinations((_NUDGE, 0.0, -_NUDGE), 2):
                    first, second = (self._results(reference, each)[result] for each in nudges)
                    yield np.asarray(first), np.asarray(second)
                return
            except MachineError:
                raise
            except DispatchError:
                continue
