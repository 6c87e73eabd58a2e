"""Says what is wrong with a pass's output, by looking at it and at the input.

An op is recognised after the pass by its location. Any two buffers may alias.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from fuzzing.reading import REGION, ancestors, ir, walk
from iree_dispatch_py.bindings import Module, Operation, Value

_READS = frozenset({"memref.load"})
_WRITES = frozenset({"memref.store", "func.call", "unknown.op", "my.op"})


@dataclass(frozen=True)
class Effect:
    location: str
    writes: bool
    control: tuple[str, ...]
    """The locations of the scf ops that hold it."""


@dataclass(frozen=True)
class Facts:
    """All that soundness depends on in one module."""

    effects: list[Effect]
    faults: Counter[str]
    bad_dims: dict[str, bool]
    """The locations of the `tensor.dim` ops whose index is out of range; whether each is used."""
    constants: set[str]


def gather(module: Module) -> Facts:
    effects, faults = [], Counter[str]()
    bad_dims, constants = {}, set()
    for op in walk(module):
        name = op.name
        if name == "arith.constant":
            constants.add(str(op.location))
        elif name == "tensor.dim" and _is_out_of_range(op):
            bad_dims[str(op.location)] = not _is_unused(op)
        elif name == REGION:
            faults.update(_region_faults(op))
        elif name in _READS or name in _WRITES or (name.startswith("linalg.") and _on_buffers(op)):
            holders = list(ancestors(op))
            control = tuple(str(h.location) for h in holders if h.name.startswith("scf."))
            if _is_reachable(holders[-1] if holders else op):
                effects.append(Effect(str(op.location), name not in _READS, control))
            faults["memref op wrapped"] += op.parent.name == REGION
            faults["effect in an unused region"] += name in _WRITES and any(
                holder.name == REGION and _is_unused(holder) for holder in holders
            )
    return Facts(effects, faults, bad_dims, constants)


def problems(before: Facts, after: Facts) -> list[str]:
    """The kinds of unsoundness that the pass brought in."""
    found = {*(after.faults - before.faults), *_effect_faults(before.effects, after.effects)}
    if any(
        dim in after.constants or (is_used and dim not in after.bad_dims)
        for dim, is_used in before.bad_dims.items()
    ):
        found.add("size read out of bounds")
    return sorted(found)


def _is_out_of_range(dim: Operation) -> bool:
    source, index = dim.operands
    constant = getattr(index.owner, "operation", None)
    if constant is None or constant.name != "arith.constant" or not source.type.has_rank:
        return False
    return not 0 <= constant.attributes["value"].value < source.type.rank


def _is_unused(op: Operation) -> bool:
    """IREE declares regions pure, so any clean-up deletes one that only unused ops use."""
    if op.name.endswith((".yield", "flow.return")):
        return _is_unused(op.parent)
    users = (use.owner.operation for result in op.results for use in result.uses)
    may_go = len(op.results) > 0 or op.name == REGION
    return may_go and all(user.name == "tensor.dim" or _is_unused(user) for user in users)


def _on_buffers(op: Operation) -> bool:
    return len(op.results) == 0 and any(str(v.type).startswith("memref<") for v in op.operands)


def _is_reachable(op: Operation) -> bool:
    """Whether control can get to `op`, an op directly in a function."""
    reached = [op.parent.regions[0].blocks[0]]
    for block in reached:
        ops = [inner.operation for inner in block.operations]
        if op in ops:
            return True
        reached.extend(next_ for next_ in ops[-1].successors if next_ not in reached)
    return False


def _region_faults(region: Operation) -> list[str]:
    """Includes what IREE's verifier checks, since upstream MLIR does not know this op."""
    body = [op.operation for op in region.regions[0].blocks[0].operations]
    types = [str(result.type) for result in region.results]
    returned = [str(value.type) for value in body[-1].operands]
    dims = ir.DenseI32ArrayAttr(region.attributes["operandSegmentSizes"])[0]
    checks = {
        "nested region": any(holder.name == REGION for holder in ancestors(region)),
        "wrong terminator": body[-1].name != "flow.return" or returned != types,
        "wrong dimensions": dims != sum(type_.split(",")[0].count("?") for type_ in types),
        "use before definition": _uses_later_value(body),
    }
    return [fault for fault, found in checks.items() if found]


def _uses_later_value(body: list[Operation]) -> bool:
    later: set[Value] = set()
    for op in reversed(body):
        later.update(map(ir.Value, op.results))
        if any(ir.Value(value) in later for inner in walk(op) for value in inner.operands):
            return True
    return False


def _effect_faults(before: list[Effect], after: list[Effect]) -> list[str]:
    """A read may vanish, as it may be dead, and may be cloned to where it reads the same."""
    position = {effect.location: i for i, effect in enumerate(before)}
    if any(effect.location not in position for effect in after):
        return ["effect invented"]
    writes = Counter(effect for effect in before if effect.writes)
    kept = Counter(effect for effect in after if effect.writes)
    swapped = any(
        (first.writes or second.writes) and position[first.location] > position[second.location]
        for first, second in combinations(after, 2)
    )
    # In a loop that writes, a read comes after the last trip's write wherever it stands.
    writing = {holder for effect in writes for holder in effect.control}
    moved_across = any(
        writing & (set(effect.control) ^ set(before[position[effect.location]].control))
        for effect in after
    )
    checks = {
        "effect lost": bool(writes - kept),
        "effect repeated": bool(kept - writes),
        "effects reordered": swapped or moved_across,
    }
    return [fault for fault, found in checks.items() if found]
