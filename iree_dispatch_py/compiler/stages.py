"""What each stage of a build does to the module in a worker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.iree_compile import (
    Step,
    dispatch_creation_steps,
    matmul_pipeline,
    target_of,
)
from iree_dispatch_py.compiler.partitioning import Formation, Unformed, is_ours
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.survey import stream_kernels
from iree_dispatch_py.compiler.worker import Receiver, Worker, parse_module
from iree_dispatch_py.frontends.source import STDIN, Model, open_source
from iree_dispatch_py.fusion.tags import FUSED, ROOT
from iree_dispatch_py.iree_flags import Role
from iree_dispatch_py.ops.dispatches import Fingerprint, fingerprints, host_functions
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel
from iree_dispatch_py.rewrites.rewrite import Decided, Rewrite, apply_rewrite
from iree_dispatch_py.runtime.signature import EntryPoint, entry_points
from iree_dispatch_py.safeguards import guards
from iree_dispatch_py.safeguards.fences import remove_fences
from iree_dispatch_py.schedules.lowering_config import (
    configured_kernels,
    set_schedules,
)
from iree_dispatch_py.schedules.scheduler import Scheduled, Scheduler, choose_schedule

_MULTI_USE_FUSION = "iree-dispatch-creation-fuse-multi-use-elementwise-producer"


def front_end(worker: Worker, model: Model, settings: Settings, diagnostics: Receiver) -> None:
    """From the model as it is shipped to linalg."""
    with open_source(model, settings.onnx_dims, diagnostics) as (file, name):
        worker.load(file, settings.compile_from, name)
    if settings.creates_dispatches and (place := worker.apply(_first_tag)):
        diagnostics(
            f"{place}: warning: the fusion tags in the input are ignored, and the policy "
            "decides; to keep their groups, compile the output of: iree-dispatch-opt "
            f"{'-' if name == STDIN else name} --iree-dispatch-py-wrap-fusion-groups\n"
        )
    worker.advance("input")


def run_front_end_once(
    model: Model, settings: Settings, path: Path, diagnostics: Receiver
) -> tuple[Settings, list[EntryPoint]]:
    """Writes its result to `path`, which with the returned settings stands in for the model."""
    with Worker(settings, diagnostics) as worker, path.open("wb") as file:
        front_end(worker, model, settings, diagnostics)
        worker.call("write_bytecode", file=file)
        worker.run([Step("inline")])  # An argument is followed to its uses.
        found = entry_points(parse_module(worker.call("module_without_weights")).operation)
        return replace(settings, compile_from=worker.phase), found


def rewrite(
    worker: Worker,
    settings: Settings,
    rewrites: Sequence[tuple[Rewrite, Mapping[str, str]]],
    diagnostics: Receiver,
) -> tuple[dict[str, dict[str, Decided]], Unformed | None]:
    """Our rewrites, and then IREE's, up to where regions are formed."""
    # Inlining changes locations, so the input's dispatches cannot be told by those.
    first_maker = None if worker.apply(fingerprints) else "preprocessing"
    worker.advance("preprocessing")
    decided = {}
    if rewrites and worker.phase == "preprocessing":
        module = parse_module(worker.call("module_without_weights")).operation
        for each, planned in rewrites:
            target = target_of(settings.flags)
            decided[each.name] = apply_rewrite(each, host_functions(module), planned, target)
            _warn_of_stale(f"the rewrite {each.name}", planned, decided[each.name], diagnostics)
        worker.call("replace_module", to_bytecode(module))
    if settings.runs("global-optimization"):
        with _fenced(worker, guards.hide_constant_hazards):
            worker.advance("global-optimization")
    if not settings.creates_dispatches:
        return decided, None
    steps = dispatch_creation_steps(settings.flags)
    form = next(index for index, step in enumerate(steps) if is_ours(step))
    makers = _run_crediting(worker, steps[:form], first_maker)
    worker.apply(guards.apply, guards.hide_zero_factors)
    return decided, Unformed(worker.call("module_without_weights"), makers, settings)


def outline(worker: Worker, formation: Formation, report: Report | None) -> list[Kernel]:
    """From regions to kernels with IREE's schedules. Gives the kernels that `report` lacks."""
    formation.load_into(worker)
    worker.apply(guards.apply, guards.protect_arguments)
    if folder := formation.unformed.settings.dump_compilation_phases_to:
        worker.call("dump_phase", folder, "5.dispatch-creation")
    worker.advance("stream")
    kernels = stream_kernels(report, worker) if report and worker.phase == "stream" else []
    worker.advance("executable-configurations")
    return kernels


def schedule(
    worker: Worker,
    settings: Settings,
    schedulers: Sequence[Scheduler],
    planned: Mapping[str, Schedule],
    diagnostics: Receiver,
) -> dict[str, Scheduled]:
    worker.advance("executable-configurations")
    if not (schedulers or planned) or worker.phase != "executable-configurations":
        return {}
    chosen, refused, target = {}, set(), target_of(settings.flags)
    for name, printed in worker.apply(_printed_kernels).items():
        module = parse_module(printed)
        kernel = module.body.operations[0].operation
        if scheduled := choose_schedule(kernel, schedulers, planned, target):
            chosen[name] = scheduled
    own = [name for name, each in chosen.items() if each.has_own_inner_loop]
    pipeline = matmul_pipeline(settings.in_roles(Role.TARGET)) if own else ("", "")
    schedules = {name: each.schedule for name, each in chosen.items()}
    for name in worker.apply(set_schedules, schedules, own, pipeline, target):
        refused.add(chosen.pop(name).place)
    places = refused.union(each.place for each in chosen.values())
    _warn_of_stale("a schedule", planned, places, diagnostics)
    return chosen


def _run_crediting(
    worker: Worker, steps: list[Step], first_maker: str | None
) -> dict[Fingerprint, str | None]:
    """Gives the pass that made each dispatch."""
    makers: dict[Fingerprint, str | None] = dict.fromkeys(worker.apply(fingerprints), first_maker)
    pending: list[Step] = []
    for step, following in zip_longest(steps, steps[1:]):
        pending.append(step)
        if step.name == _MULTI_USE_FUSION:
            with _fenced(worker, guards.hide_partial_reads):
                worker.run(pending)
            pending = []
        elif "-form-" in step.name or following is None or following.name == _MULTI_USE_FUSION:
            worker.run(pending)
            makers = {**dict.fromkeys(worker.apply(fingerprints), step.name), **makers}
            pending = []
    return makers


@contextmanager
def _fenced(worker: Worker, safeguard: guards.Safeguard) -> Iterator[None]:
    has_fences = worker.apply(guards.apply, safeguard)
    yield
    if has_fences:
        worker.apply(remove_fences)


def _warn_of_stale(what: str, planned: Iterable[str], found: Iterable[str], warn: Receiver) -> None:
    """It is no error, since another variant at one place can change the ops at the next."""
    for place in sorted(set(planned).difference(found)):
        warn(f'warning: the plan has {what} for "{place}", which matches nothing\n')


def _first_tag(module: Operation) -> str | None:
    tagged = (op for op in descendants(module) if ROOT in op.attributes or FUSED in op.attributes)
    return next((describe_location(op.location) for op in tagged), None)


def _printed_kernels(module: Operation) -> dict[str, bytes]:
    """A kernel's small weights are left out: bytecode that holds any cannot be read from bytes."""
    options = {"large_resource_limit": 0, "enable_debug_info": True, "use_local_scope": True}
    kernels = configured_kernels(module).items()
    return {name: function.get_asm(binary=True, **options) for name, function in kernels}
