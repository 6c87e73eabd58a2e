"""Finds out about a build and its run what a timed report needs to say what to do next."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from iree_dispatch_py import iree_flags
from iree_dispatch_py.command_line import Flags, flag_name
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.iree_compile import target_of
from iree_dispatch_py.compiler.optimizing import optimized
from iree_dispatch_py.compiler.plan_settings import with_plan
from iree_dispatch_py.compiler.worker import ignore
from iree_dispatch_py.errors import DispatchError
from iree_dispatch_py.iree_flags import FlagValue
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.diagnosis import (
    CACHING_ALLOCATOR,
    HOST_CPU,
    Circumstances,
    has_much_outside,
    with_advice,
)
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.flow_kernels import Shapes
from iree_dispatch_py.report.limits import measure_limits
from iree_dispatch_py.report.model import Limits, Tuning
from iree_dispatch_py.rewrites.rewrite import OFF, Decided
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import shape_of
from iree_dispatch_py.runtime.machines import LocalMachine

_ROUNDS = 3
_SECONDS_OF_A_ROUND = 0.05


def shapes_of(call: Call) -> Shapes:
    return {call.entry.name: list(map(shape_of, call.inputs))}


def advised(report: Report, build: Build, module: bytes, call: Call) -> Report:
    """`report` has the times of `call`."""
    report = replace(report, limits=_limits(call))
    cached = None
    if has_much_outside(report):
        # IREE times the call and its kernels in separate runs, so other work can make a gap.
        report = replace(report, call_seconds=_quickest_call(module, call))
    if has_much_outside(report) and flag_name(CACHING_ALLOCATOR) not in Flags(call.flags).values:
        with suppress(DispatchError):
            cached = _quickest_call(module, replace(call, flags=(*call.flags, CACHING_ALLOCATOR)))
    known = replace(
        _circumstances(build),
        is_for_older_cpu=report.limits is not None and _is_for_older_cpu(build.settings.flags),
        seconds_with_caching=cached,
        has_dynamic_sizes=any(None in getattr(a, "shape", ()) for a in call.entry.arguments),
    )
    return with_advice(report, known)


def advised_from_afar(report: Report, build: Build) -> Report:
    """For times that were recorded on a machine of which nothing is known."""
    return with_advice(report, _circumstances(build))


def with_tuning(report: Report, tuning: Tuning, plan: Plan, call: Call) -> Report:
    """`report` and `plan` are those of the build that the tuner chose, and timed on `call`."""
    report = replace(report, tuning=tuning, limits=_limits(call))
    return with_advice(report, Circumstances(has_data_tiling=_has_data_tiling(plan.flags)))


def _limits(call: Call) -> Limits | None:
    """This machine's say nothing of another, or of the user's own tools, which may emulate."""
    return measure_limits(call.flags) if call.machine == LocalMachine() else None


def _quickest_call(module: bytes, call: Call) -> float:
    return min(execution.sample(module, call, _ROUNDS, _SECONDS_OF_A_ROUND, by_kernel=False)[0])


def _circumstances(build: Build) -> Circumstances:
    flags = (with_plan(build.settings, build.plan) if build.plan else build.settings).choices
    optimizable = _rewritten(_dry_run_of_optimize(build)) - _rewritten(build.findings.rewritten)
    return Circumstances(
        optimizable={location for _, location in optimizable},
        has_data_tiling=_has_data_tiling(flags),
    )


def _has_data_tiling(flags: Mapping[str, FlagValue]) -> bool:
    return any(map(flags.get, (*iree_flags.DATA_TILING_FLAGS, *iree_flags.EARLY_TILING_FLAGS)))


def _dry_run_of_optimize(build: Build) -> dict[str, dict[str, Decided]]:
    """Only the rewrites themselves can say which ops they take."""
    dry = optimized(replace(build, diagnostics=ignore, progress=ignore, checkpoints=None))
    if {each.name for each in dry.extensions.rewrites} <= build.findings.rewritten.keys():
        return {}
    dry.settings = replace(
        dry.settings.quiet(),
        onnx_dims=build.settings.onnx_dims,
        compile_from=build.settings.compile_from,
        compile_to="preprocessing",
        emit_mlir_bytecode=True,
    )
    with suppress(DispatchError), open(os.devnull, "wb") as nowhere:
        dry.run(nowhere)
    return dry.findings.rewritten


def _rewritten(decided: dict[str, dict[str, Decided]]) -> set[tuple[str, str]]:
    """Each rewrite's name, with each location at which it changed an op."""
    return {
        (name, location)
        for name, places in decided.items()
        for each in places.values()
        if each.variant != OFF
        for location in each.sources
    }


def _is_for_older_cpu(flags: Flags) -> bool:
    host = Flags((*flags.only(lambda name: not name.startswith(flag_name(HOST_CPU))), HOST_CPU))
    with suppress(DispatchError):
        return 0 < target_of(flags).vector_bytes < target_of(host).vector_bytes
    return False
