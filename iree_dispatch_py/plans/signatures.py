"""Names an op by its structure. Stored plans hold these names, so they must never change."""

from collections.abc import Callable, Iterable
from hashlib import blake2b

from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import Graph, Node, once_per_node
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.graph.traversal import data_uses, inputs
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.kinds import GENERIC, generic_label, kind

_POSITIONS = ("static_offsets", "static_strides", "static_low", "inner_dims_pos")
# A front end makes and shares these as it likes, so they are no part of an op's surroundings.
_INCIDENTAL = ("linalg.fill", "tensor.empty", "tensor.dim")

Neighbours = Callable[[Node], list[tuple[int, Node]]]


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="replace"), digest_size=3).hexdigest()


@once_per_node
def signature(node: Node) -> str:
    """Such as `matmul 128x768xf32 #3fa2c1`: what it computes, its result, and a digest.

    The digest covers types, loops, maps and the names of the scalar ops. It leaves out locations
    and the values of constants, so that it survives moved lines and new weights.
    """
    description = describe(node)
    has_free_body = node.name == GENERIC or not (description.structured or node.regions)
    body = descendants(node.op) if has_free_body else ()
    results = [str(result.type) for result in node.results]
    parts = (
        [str(use.value.type) for use in node.operands],
        results,
        list(description.iterators),
        [str(map_) for map_ in description.operand_maps],
        sorted(op.name for op in body if op.name != "arith.constant"),
        [list(node.attribute(name) or ()) for name in _POSITIONS if node.name != GENERIC],
    )
    label = generic_label(node) if node.name == GENERIC else kind(node)
    shown = results[0].removeprefix("tensor<").partition(",")[0].rstrip(">") if results else ""
    return f"{label} {shown} #{digest(label, parts)}"


def without_digest(place: str) -> str:
    """A signature as messages give it."""
    return place.rpartition(" #")[0]


def _carries_data(node: Node) -> bool:
    """Weights are left out too, whether they are arguments, constants or globals."""
    if node.name in _INCIDENTAL or not any(result.type.is_tensor for result in node.results):
        return False
    return describe(node).is_compute or any(use.value.type.is_tensor for use in node.operands)


@once_per_node
def sources(node: Node) -> list[tuple[int, Node]]:
    """The ops that make its tensors, each with the number of the operand."""
    made = ((use.index, use.producer) for use in inputs(node) if use.producer is not None)
    return [(index, source) for index, source in made if _is_neighbour(source)]


@once_per_node
def readers(node: Node) -> list[tuple[int, Node]]:
    """The ops that read its tensors, each with the number of the operand."""
    read = ((use.index, outside_scalar_body(use.consumer)) for use in data_uses(node))
    return [(index, reader) for index, reader in read if _is_neighbour(reader)]


def _is_neighbour(node: Node) -> bool:
    return _carries_data(node) and not node.name.startswith("hal.")


def surroundings(node: Node, depth: int, neighbours: Neighbours) -> str:
    """A digest of the ops up to `depth` steps from `node`, in one direction."""
    if not depth:
        return signature(node)
    known: dict[Node, str] = node.graph.memo[neighbours, depth]
    if node not in known:
        near = sorted((i, surroundings(n, depth - 1, neighbours)) for i, n in neighbours(node))
        known[node] = digest(signature(node), near)
    return known[node]


def longest_paths(graph: Graph, neighbours: Neighbours) -> dict[Node, int]:
    """For each op, the length of the longest path from it in one direction."""

    def follow(node: Node) -> Iterable[Node]:
        return (neighbour for _, neighbour in neighbours(node))

    lengths: dict[Node, int] = {}
    for node in postorder(graph.nodes, follow):
        lengths[node] = max((lengths.get(each, 0) + 1 for each in follow(node)), default=0)
    return lengths
