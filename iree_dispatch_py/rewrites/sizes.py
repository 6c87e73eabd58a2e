"""What the importer forgets of a model with dynamic sizes: which sizes are equal."""

import json
from collections.abc import Iterable

from iree_dispatch_py.bindings.operations import attribute
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.fields import integer
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.matching import Term
from iree_dispatch_py.runtime.declarations import INPUTS_KEY, DeclaredInput

_OF_AN_ARGUMENT = "hal.buffer_view.dim"


class EqualSizes(Rewrite):
    """IREE fuses ops, and shares a kernel between layers, only if their sizes are one value.

    IREE checks each argument against the sizes that it is imported with, even without assertions.
    """

    name = "equal-sizes"

    def _offered(self, graph: Graph) -> Iterable[Node]:
        names = "arith.divsi", "arith.maxui", _OF_AN_ARGUMENT
        return (node for node in walk(graph.body) if node.name in names)

    def match(self, term: Term) -> Value | None:
        match term:
            case Term("arith.divsi", [Term("arith.muli", [Term() as factor, int(n)]), int(m)]):
                return _size(factor) if n == m and 0 < n < 2**16 else None
            case Term("arith.maxui", [Term() as first, Term() as second]):
                return _size(first) if _size(first) is _size(second) else None
            case Term(node=Node() as node) if name := _names(node.graph).get(node):
                leader = next(each for each, other in _names(node.graph).items() if other == name)
                return leader.results[0] if leader is not node else None
        return None

    def replace(self, match: Value, variant: str, build: Builder) -> Value:
        return match


def _names(graph: Graph) -> dict[Node, str]:
    """The ONNX name of each dynamic size of an argument, in the order of their ops."""
    names: dict[Node, str] = graph.memo[_names]
    notes = attribute(graph.function, "iree.reflection")
    if names or notes is None or INPUTS_KEY not in notes:
        return names
    inputs = (DeclaredInput(*each) for each in json.loads(notes[INPUTS_KEY].value))
    declared = dict(zip(graph.body[0].arguments, inputs, strict=False))
    for node in walk(graph.body):
        if node.name == _OF_AN_ARGUMENT and node.operand(0) in declared:
            name = declared[node.operand(0)].sizes[integer(node, "index")]
            names[node] = name if isinstance(name, str) else ""
    return names


def _size(term: Term) -> Value | None:
    """If it is the size of a tensor, which is far too small for a product to overflow."""
    match term:
        case Term("arith.index_cast", [Term("arith.index_cast", [Term() as inner]) as wide]):
            return _size(inner) if wide.tensor and str(wide.tensor.type) == "i64" else None
        case Term("tensor.dim" | "hal.buffer_view.dim"):
            return term.tensor
    return None
