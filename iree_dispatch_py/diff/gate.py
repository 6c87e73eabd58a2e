"""Races two compiled modules on each call, and says whether the second is too slow."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from iree_dispatch_py.diff.race import Race, race
from iree_dispatch_py.errors import OptionError, RunError
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.calls import calls_of
from iree_dispatch_py.runtime.declarations import declared_entry_points, iree_runtime, open_module
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import choose_entry_point
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.signature import EntryPoint

_FEWEST_REPETITIONS, _SECONDS_OF_A_REPETITION, _SECONDS_OF_A_TURN = 3, 0.001, 0.1


def passes_gate(
    old: Path, new: Path, options: RunOptions, limit: float | None, show: Callable[[str], None]
) -> bool:
    """`limit` is the slowdown in percent that is allowed. `show` gets a line for each call."""
    entries = [_entry_point(module, options) for module in (old, new)]
    richest = max(entries, key=lambda entry: (len(entry.names), len(entry.arguments)))
    if not richest.arguments:  # Stock IREE declares none for PyTorch's and ONNX's models.
        if options.calls:
            raise OptionError("the modules do not declare their inputs; give each with --input")
        richest = replace(richest, arguments=("!hal.buffer_view",) * len(options.inputs))
    has_passed = True
    for call in calls_of(richest, options):
        time_old, time_new = (
            partial(_time, module, replace(call, entry=entry))
            for module, entry in zip((old, new), entries, strict=True)
        )
        seconds = max(time_old(_FEWEST_REPETITIONS), _SECONDS_OF_A_REPETITION)
        count = max(_FEWEST_REPETITIONS, round(_SECONDS_OF_A_TURN / seconds))
        result = race(partial(time_old, count), partial(time_new, count), limit or 0.0)
        show(f"{call.name and f'{call.name}: '}{result.to_text()}\n{_verdict(result, limit)}\n")
        has_passed &= limit is None or result.least <= limit
    return has_passed


def _entry_point(module: Path, options: RunOptions) -> EntryPoint:
    opened = open_module(module, iree_runtime().VmInstance())
    return choose_entry_point(declared_entry_points(opened), options.function)


def _time(module: Path, call: Call, count: int) -> float:
    """The quickest repetition. Noise only adds time, and a short repetition may escape it."""
    try:
        times, _ = execution.sample(module, call, count, _SECONDS_OF_A_REPETITION, by_kernel=False)
    except RunError as error:
        advice = "" if call.inputs else "\nIf the function takes inputs, give each with --input."
        raise RunError(f"{module}: {error}{advice}") from None
    return min(times)


def _verdict(result: Race, limit: float | None) -> str:
    if limit is None:
        if result.least <= 0 <= result.most:
            return "the difference is within the noise"
        return f"the new module is {'slower' if result.least > 0 else 'quicker'}"
    if result.least > limit:
        return f"failed: the new module is more than {limit:g}% slower"
    if result.most > limit:
        return f"passed, but the noise is too high to rule out a slowdown above {limit:g}%"
    return f"passed: the new module is not more than {limit:g}% slower"
