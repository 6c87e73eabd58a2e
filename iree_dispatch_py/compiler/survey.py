"""Finds the kernels that a formation leads to, and where each comes from.

IREE's passes run for this on a copy without weights, in a child of its own. So asking cannot change
the module that is built, and can wait until a build has failed.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.locations import Mark, describe_location
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.partitioning import Formation
from iree_dispatch_py.compiler.worker import Worker, parse_module
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.ops.dispatches import (
    dispatches_in,
    fingerprint,
    host_functions,
    kernel_calls,
    kernel_functions,
    kernel_name,
)
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.flow_kernels import Shapes, read_copies, read_kernel, read_kernels
from iree_dispatch_py.report.model import (
    Copy,
    Dispatch,
    FunctionReport,
    Kernel,
    PlacedOp,
    Reason,
    Split,
)
from iree_dispatch_py.report.splits import EXISTING
from iree_dispatch_py.schedules.scheduler import Scheduled

_STREAM_MAKERS = {
    "_encoding_": "iree-stream-materialize-encodings",
    "__builtin_": "iree-stream-materialize-builtins",
}

_TRACED = Mark("dispatch")
"""IREE gives a dispatch that it rebuilds the location of the old one."""

_Reasoned = TypeVar("_Reasoned", PlacedOp, Reason, Split)


def survey(formation: Formation, shapes: Shapes | None = None) -> Report:
    """The report as of the flow phase. If IREE fails before that, it has no kernels."""
    module = parse_module(formation.bytecode)
    regions = list(dispatches_in(module.operation))
    numbers = _region_numbers(module.operation, formation.functions)
    makers: list[str | None] = [formation.unformed.makers.get(fingerprint(op)) for op in regions]
    for function, number_of in zip(formation.functions, numbers, strict=True):
        for dispatch in function.dispatches:
            if dispatch.root.rule != EXISTING.rule and dispatch.id in number_of:
                makers[number_of[dispatch.id]] = None  # Ours, whatever location it shares.

    launched: dict[int, str] = {}
    kernels: list[Kernel] = []
    copies: tuple[Copy, ...] = ()
    with suppress(BuildError), Worker(formation.unformed.settings.quiet()) as worker:
        worker.load(formation.bytecode, "dispatch-creation")
        worker.apply(_mark_dispatches, 0)
        for step in formation.steps:
            worker.run([step])
            makers += [step.name] * worker.apply(_mark_dispatches, len(makers))
        worker.advance("flow")
        launched = worker.apply(_launched_kernels)
        made_by = _makers_of_kernels(launched, makers)
        flow = parse_module(worker.call("module_without_weights"))
        for kernel in read_kernels(flow.operation, formation.assumed_size, shapes or {}):
            kernels.append(replace(kernel, made_by=made_by.get(kernel.name)))
        copies = tuple(read_copies(flow.operation, formation.assumed_size, shapes or {}))

    functions = (
        _completed(
            function,
            {id: launched.get(number) for id, number in number_of.items()},
            {id: makers[number] for id, number in number_of.items()},
        )
        for function, number_of in zip(formation.functions, numbers, strict=True)
    )
    return Report(tuple(functions), tuple(kernels), formation.assumed_size, copies=copies)


def stream_kernels(report: Report, worker: Worker) -> list[Kernel]:
    """The kernels that the stream phase has made, in the child of the build itself."""
    kernels, size = [], report.assumed_size or ASSUMED_SIZE
    for bytecode, calls in worker.apply(_kernels_besides, {each.name for each in report.kernels}):
        module = parse_module(bytecode)
        kernel = read_kernel(module.body.operations[0].operation, calls, size)
        kernels.append(replace(kernel, made_by=_stream_maker(kernel.name)))
    return kernels


def with_later_findings(
    report: Report, kernels: Sequence[Kernel], scheduled: Mapping[str, Scheduled]
) -> Report:
    texts = {name: str(each.schedule) or None for name, each in scheduled.items()}
    every = (replace(each, schedule=texts.get(each.name)) for each in (*report.kernels, *kernels))
    return replace(report, kernels=tuple(every))


def _mark_dispatches(module: Operation, first: int) -> int:
    """Numbers those that have no mark, and says how many those were."""
    unmarked = [op for op in dispatches_in(module) if not _TRACED.values(op.location)]
    for number, op in enumerate(unmarked, first):
        op.location = _TRACED.on([op.location], number)
    return len(unmarked)


def _launched_kernels(module: Operation) -> dict[int, str]:
    marked = ((_TRACED.values(op.location), op) for op in dispatches_in(module))
    return {int(numbers[0]): kernel_name(op) for numbers, op in marked if numbers}


def _kernels_besides(module: Operation, known: set[str]) -> list[tuple[bytes, int]]:
    """The function and the calls of each other kernel, in the order of first calls."""
    bodies, calls = kernel_functions(module), kernel_calls(module)
    return [(to_bytecode(bodies[n]), calls[n]) for n in calls if n in bodies and n not in known]


def _makers_of_kernels(launched: dict[int, str], makers: list[str | None]) -> dict[str, str | None]:
    """A kernel that any dispatch of ours launches is ours."""
    found: dict[str, list[str | None]] = defaultdict(list)
    for number, name in launched.items():
        found[name].append(makers[number])
    return {name: None if None in each else each[0] for name, each in found.items()}


def _stream_maker(name: str) -> str:
    makers = (maker for prefix, maker in _STREAM_MAKERS.items() if name.startswith(prefix))
    return next(makers, "iree-stream-transformation-pipeline")


def _region_numbers(module: Operation, reports: Sequence[FunctionReport]) -> list[dict[int, int]]:
    """For each report: from a dispatch's id to the place of its region in the whole module."""
    place = {op: number for number, op in enumerate(dispatches_in(module))}
    functions = (op for op in host_functions(module) if len(op.regions[0].blocks))
    numbers = []
    for report, function in zip(reports, functions, strict=False):
        regions = [op for op in dispatches_in(function) if op.name == REGION][::-1]
        formed = (dispatch for dispatch in report.dispatches if dispatch.region is not None)
        number_of = {}
        for dispatch in sorted(formed, key=lambda dispatch: dispatch.region or 0):
            # The closing clean-up may have deleted its region. That has the location of its root.
            locations = {op.location for op in dispatch.ops}
            if regions and describe_location(regions[-1].location) in locations:
                number_of[dispatch.id] = place[regions.pop()]
        numbers.append(number_of)
    return numbers


def _completed(
    function: FunctionReport, kernels: dict[int, str | None], makers: dict[int, str | None]
) -> FunctionReport:
    """Names the kernels, and the pass that made what the form pass took for part of its input."""

    def credited(item: _Reasoned, *ids: int) -> _Reasoned:
        maker = next(filter(None, map(makers.get, ids)), None)
        if item.rule != EXISTING.rule or maker is None:
            return item
        return replace(item, reason=f"IREE's {maker} made this dispatch, which is not changed")

    def dispatch(each: Dispatch) -> Dispatch:
        ops = tuple(credited(op, each.id) for op in each.ops)
        root = credited(each.root, each.id)
        return replace(each, root=root, ops=ops, kernel=kernels.get(each.id))

    def split(each: Split) -> Split:
        ends = each.producer.dispatch, each.consumer.dispatch
        return replace(credited(each, *ends), also=tuple(credited(r, *ends) for r in each.also))

    return replace(
        function,
        dispatches=tuple(map(dispatch, function.dispatches)),
        splits=tuple(map(split, function.splits)),
    )
