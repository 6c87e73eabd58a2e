"""The fusion interface: one description of an op, from a table keyed by the op's name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.errors import InvalidIRError, OptionError, PolicyError, blame_user_code
from iree_dispatch_py.graph.model import Node, Use, Value

PARALLEL = "parallel"
REDUCTION = "reduction"


@dataclass(frozen=True, kw_only=True, eq=False)
class OpDescription:
    """An op's loops, and how they index its operands and results."""

    iterators: Sequence[str] = ()
    """`"parallel"` or `"reduction"` for each loop."""
    operand_maps: Sequence[IndexingMap | None] = ()
    """For each operand; `None` where no affine map describes the access."""
    inits: Sequence[int] = ()
    """For each result, the operand that it overwrites. It has that operand's map and sizes."""
    tilable: bool = True
    """Whether it has loops that can be tiled, which lets it head a dispatch."""
    fusable: bool = True
    """Whether its maps may be used to fuse it with other ops."""
    structured: bool = True
    """Whether the policies treat it as a linalg op: a root only if it is named or reduces."""
    generic: bool = True
    """Among structured ops: like `linalg.generic`, rather than like a named op."""

    @cached_property
    def loops(self) -> int:
        return len(self.iterators)

    @cached_property
    def outer_parallel_loops(self) -> int:
        """How many loops come before the first reduction."""
        return next((i for i, kind in enumerate(self.iterators) if kind != PARALLEL), self.loops)

    @cached_property
    def is_parallel(self) -> bool:
        return self.outer_parallel_loops == self.loops

    def operand_map(self, index: int) -> IndexingMap | None:
        return self.operand_maps[index] if 0 <= index < len(self.operand_maps) else None

    def result_map(self, index: int) -> IndexingMap | None:
        if not self.inits:
            return IndexingMap.identity(self.loops) if self.fusable else None
        return self.operand_map(self.inits[index])


OPAQUE = OpDescription(tilable=False, fusable=False, structured=False, generic=False)

Describer = Callable[[Node], OpDescription]
_D = TypeVar("_D", bound=Describer)
_describers: dict[str, Describer] = {}


def describes(*names: str) -> Callable[[_D], _D]:
    """Enters a function in the table. The name `dialect.*` stands for the rest of a dialect."""

    def enter(describer: _D) -> _D:
        for name in names:
            if name in _describers:
                raise OptionError(f"'{name}' already has a description")
            _describers[name] = describer
        _describer_of.cache_clear()
        return describer

    return enter


def register_op(name: str) -> Callable[[_D], _D]:
    """Decorates a function that describes the op `name` of your own dialect."""

    def enter(describer: _D) -> _D:
        def checked(node: Node) -> OpDescription:
            with blame_user_code(f"the description of '{name}'"):
                description = describer(node)
            if problem := _mismatch(description, node):
                raise PolicyError(f"the description of '{name}' {problem}", node.location)
            return description

        describes(name)(checked)
        return describer

    return enter


def _mismatch(description: object, node: Node) -> str | None:
    if not isinstance(description, OpDescription):
        return f"is a {type(description).__name__}, not an OpDescription"
    if not set(description.iterators) <= {PARALLEL, REDUCTION}:
        return f"has iterators other than '{PARALLEL}' and '{REDUCTION}'"
    if description.fusable and len(description.operand_maps) != len(node.operands):
        return f"has {len(description.operand_maps)} maps for {len(node.operands)} operands"
    for index, (map_, use) in enumerate(zip(description.operand_maps, node.operands, strict=False)):
        if map_ is None:
            continue
        if (map_.loops, len(map_.results)) != (description.loops, use.value.type.rank):
            return f"gives operand {index} the map {map_}, which does not fit its loops and rank"
        if not all(0 <= dim < map_.loops for dim in map_.dims):
            return f"gives operand {index} the map {map_}, which uses a loop that it lacks"
    init_types = [use.value.type for i in description.inits for use in node.operands[i : i + 1]]
    if init_types != [result.type for result in node.results]:
        return "needs one init for each result, of the result's type"
    return None


MALFORMED = (AttributeError, IndexError, StopIteration, TypeError, ValueError)
"""What reading one of IREE's ops may raise on upstream MLIR, where no verifier has seen it."""


def malformed(node: Node, cause: object) -> InvalidIRError:
    return InvalidIRError(f"'{node}' op is malformed: {cause}", node.location)


def describe(node: Node) -> OpDescription:
    """The description of an op. One that is not in the table is neither tilable nor fusable."""
    description: OpDescription | None = node.description
    if description is None:
        describer = _describer_of(node.name)
        try:
            description = node.description = describer(node) if describer else OPAQUE
        except MALFORMED as error:
            raise malformed(node, error) from error
    return description


@cache
def _describer_of(name: str) -> Describer | None:
    return _describers.get(name) or _describers.get(name.partition(".")[0] + ".*")


def consumer_map(use: Use) -> IndexingMap | None:
    return describe(use.consumer).operand_map(use.index)


def producer_map(use: Use) -> IndexingMap | None:
    return describe(use.producer).result_map(use.value.index)


def init_of(result: Value) -> Value | None:
    """The operand that a result overwrites."""
    node = result.producer
    if node is None or not (inits := describe(node).inits):
        return None
    return node.operand(inits[result.index])


def loop_ranges(node: Node) -> list[int | None]:
    """The static trip count of each loop, from the first operand that it indexes directly."""
    description = describe(node)
    ranges: dict[object, int | None] = {}
    for map_, use in zip(description.operand_maps, node.operands, strict=False):
        if map_ is not None and map_.loops == description.loops:
            for expr, size in zip(map_.results, use.value.type.shape, strict=False):
                ranges.setdefault(expr, size)
    return [ranges.get(loop) for loop in range(description.loops)]


def iterators(loops: int, reductions: Sequence[int] = ()) -> tuple[str, ...]:
    return tuple(REDUCTION if loop in reductions else PARALLEL for loop in range(loops))


def identity_on(value: Value) -> IndexingMap:
    return IndexingMap.identity(value.type.rank)


def trailing_inits(node: Node) -> range:
    return range(len(node.operands) - len(node.results), len(node.operands))


def integer(node: Node, name: str) -> int:
    """An integer attribute that the op's verifier guarantees."""
    return int(node.required_attribute(name).value)


def integers(node: Node, name: str) -> list[int]:
    """An array attribute; empty where it is left out."""
    return list(node.attribute(name) or ())


def tiling_only(loops: Sequence[str], inits: Sequence[int] = ()) -> OpDescription:
    """An op that can be tiled but says nothing of how its loops index its operands."""
    return OpDescription(
        iterators=loops, inits=inits, fusable=False, structured=False, generic=False
    )


def needs_memory(value: Value) -> bool:
    """Whether a dispatch that reads `value` is handed a buffer, rather than making it itself."""
    producer = value.producer
    is_made_inside = producer is not None and producer.name in ("linalg.fill", "tensor.empty")
    return value.type.is_tensor and not is_made_inside
