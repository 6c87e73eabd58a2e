"""Reads and sets the attributes in which IREE's CPU back end keeps a kernel's schedule."""

import re
from collections.abc import Collection, Mapping

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.attributes import is_instance, keywords_of
from iree_dispatch_py.bindings.operations import attribute, defining_op, descendants, symbol_name
from iree_dispatch_py.plans.entries import LEVELS, Schedule
from iree_dispatch_py.schedules.inner_loops import write_inner_loops
from iree_dispatch_py.target import Target

_CONFIG, _CPU_CONFIG = "lowering_config", "iree_cpu.lowering_config"
_TRANSLATION = "translation_info"
_DONE = "#iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>"
_PEELING = "enable_loop_peeling"
_OF_THE_ROOT = {"cache_parallel", "vector_common_parallel"}
"""At these levels the root is tiled, and the other ops are fused into its loops."""


def configured_kernels(module: Operation) -> dict[str, Operation]:
    """The functions of a module at the phase `executable-configurations`."""
    functions = (op for op in descendants(module) if op.name == "func.func")
    return {symbol_name(op): op for op in functions if _TRANSLATION in op.attributes}


def is_root(op: Operation) -> bool:
    return "distribution" in (_levels(op) or ())


def read_schedule(function: Operation, root: Operation) -> Schedule | None:
    """`None` if it holds more than plain sizes, as for scalable vectors."""
    levels, translation = _levels(root), str(function.attributes[_TRANSLATION])
    pipeline = re.search(r"#iree_cpu\.pipeline<(\w+)>", translation)
    if not (pipeline and levels and levels.keys() <= set(LEVELS)):
        return None
    return Schedule(**levels, pipeline=pipeline[1], peel=_PEELING in translation)


def set_schedules(
    module: Operation,
    schedules: Mapping[str, Schedule],
    with_own_loops: Collection[str],
    pipeline: tuple[str, str],
    target: Target,
) -> list[str]:
    """By the kernels' names. Some get `pipeline` now, with our inner loops between its two halves.

    Gives those that keep IREE's schedule, since they would call `malloc`, which a kernel lacks.
    """
    bindings, refused = bindings_of(module), []
    before, after = (
        bindings.passmanager.PassManager.parse(f"func.func({half})", module.context)
        for half in pipeline
    )
    for name, function in configured_kernels(module).items():
        if name not in with_own_loops:
            _set_schedule(function, schedules.get(name, Schedule()))
            continue
        unscheduled = function.clone(False).operation
        _set_schedule(function, schedules[name])
        before.run(function)
        if any(op.name == "memref.alloc" for op in descendants(function)):
            bindings.ir.InsertionPoint(function).insert(unscheduled)
            function.erase()
            refused.append(name)
            continue
        write_inner_loops(function, target)
        after.run(function)
        function.attributes[_TRANSLATION] = bindings.ir.Attribute.parse(_DONE, module.context)
    return refused


def _set_schedule(function: Operation, new: Schedule) -> None:
    if new == Schedule():
        return
    ops = [(op, levels) for op in descendants(function) if (levels := _levels(op))]
    root = next(op for op, _ in ops if is_root(op))
    old = read_schedule(function, root) or Schedule()
    for op, levels in ops if new.vector_common_parallel else ():
        # Without sizes of its own, an op is vectorized at the size of its tile.
        if op is not root and levels.keys() <= _OF_THE_ROOT:
            del op.attributes[_CONFIG]
    levels = old.levels | new.levels
    _set_levels(root, {k: v for k, v in levels.items() if k != "cache_parallel" or any(v)})
    # IREE peels the loops around an op that has sizes, and a convolution loses its own.
    start = defining_op(root.operands[len(root.operands) - 1])
    if start is not None and start.name == "linalg.fill" and new.vector_common_parallel:
        sizes = new.vector_common_parallel[: start.results[0].type.rank]
        _set_levels(start, {"vector_common_parallel": sizes})
    if new.pipeline is not None or new.peel is not None:
        peeling = f", {{{_PEELING}}}" * bool(old.peel if new.peel is None else new.peel)
        pipeline = f"pipeline = #iree_cpu.pipeline<{new.pipeline or old.pipeline}>"
        text = f"#iree_codegen.translation_info<{pipeline}{peeling}>"
        parse = bindings_of(function).ir.Attribute.parse
        function.attributes[_TRANSLATION] = parse(text, function.context)


def _levels(op: Operation) -> dict[str, tuple[int, ...]] | None:
    ir, config = bindings_of(op).ir, attribute(op, _CONFIG)
    if not is_instance(config, _CPU_CONFIG):
        return None
    levels = keywords_of(config, _CPU_CONFIG)
    arrays = [each for each in levels.values() if isinstance(each, ir.ArrayAttr)]
    if len(arrays) < len(levels) or not all(
        isinstance(n, ir.IntegerAttr) for a in arrays for n in a
    ):
        return None
    return {level: tuple(each.value for each in sizes) for level, sizes in levels.items()}


def _set_levels(op: Operation, levels: Mapping[str, tuple[int, ...]]) -> None:
    """The bindings can make this attribute only from its text."""
    entries = ", ".join(f"{level} = {list(sizes)}" for level, sizes in levels.items())
    text = f"#{_CPU_CONFIG}<{entries}>"
    op.attributes[_CONFIG] = bindings_of(op).ir.Attribute.parse(text, op.context)
