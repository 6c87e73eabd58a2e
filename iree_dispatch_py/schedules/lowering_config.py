"""Reads and sets the attributes in which IREE's CPU back end keeps a kernel's schedule."""

from collections.abc import Mapping

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.attributes import is_instance, keywords_of
from iree_dispatch_py.bindings.operations import attribute, descendants, symbol_name
from iree_dispatch_py.plans.entries import Schedule

_CONFIG, _CPU_CONFIG = "lowering_config", "iree_cpu.lowering_config"
_TRANSLATION = "translation_info"


def configured_kernels(module: Operation) -> dict[str, Operation]:
    """The functions of a module at the phase `executable-configurations`."""
    functions = (op for op in descendants(module) if op.name == "func.func")
    return {symbol_name(op): op for op in functions if _TRANSLATION in op.attributes}


def is_root(op: Operation) -> bool:
    """The op that is tiled. The others of its kernel are fused into its loops."""
    return "distribution" in (_levels(op) or ())


def read_schedule(root: Operation) -> Schedule | None:
    """`None` if it holds more than plain sizes, as for scalable vectors."""
    levels = _levels(root)
    return Schedule(**levels) if levels and levels.keys() <= vars(Schedule()).keys() else None


def set_schedules(module: Operation, schedules: Mapping[str, Schedule]) -> None:
    """`schedules` are by the kernels' names."""
    for name, function in configured_kernels(module).items():
        if name not in schedules:
            continue
        ops = [(op, levels) for op in descendants(function) if (levels := _levels(op))]
        old, new = next(levels for op, levels in ops if is_root(op)), schedules[name].levels
        for op, levels in ops:
            # An op whose sizes IREE has copied from the root's follows them.
            copied = (each for each in new if each in levels and each in old)
            changed = {
                each: new[each][: len(levels[each])]
                for each in copied
                if levels[each] == old[each][: len(levels[each])]
            }
            _set_levels(op, levels | (new if is_root(op) else changed))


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
    op.attributes[_CONFIG] = bindings_of(op).ir.Attribute.parse(
        f"#{_CPU_CONFIG}<{entries}>", op.context
    )
