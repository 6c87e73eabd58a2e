"""What the importer forgets of a model with dynamic sizes: which sizes are equal."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from iree_dispatch_py.bindings.operations import attribute
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.fields import integer
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.matching import Term
from iree_dispatch_py.runtime.declarations import INPUTS_KEY, DeclaredInput

_OF_AN_ARGUMENT = "hal.buffer_view.dim"


class _Equal(NamedTuple):
    size: Value
    declared: tuple[Value, str] | None = None
    """The matched size and its name, if only that name says that they are equal."""


class EqualSizes(Rewrite):
    """IREE fuses ops, and shares a kernel between layers, only if their sizes are one value."""

    name = "equal-sizes"

    def _offered(self, graph: Graph) -> Iterable[Node]:
        names = "arith.divsi", "arith.maxui", _OF_AN_ARGUMENT
        return (node for node in walk(graph.body) if node.name in names)

    def match(self, term: Term) -> _Equal | None:
        size = None
        match term:
            case Term("arith.divsi", [Term("arith.muli", [Term() as factor, int(n)]), int(m)]):
                size = _size(factor) if n == m and 0 < n < 2**16 else None
            case Term("arith.maxui", [Term() as first, Term() as second]):
                size = _size(first) if _size(first) is _size(second) else None
            case Term(node=Node() as node) if name := _names(node.graph).get(node):
                namesakes = (n for n, other in _names(node.graph).items() if other == name)
                if (first_node := next(namesakes)) is not node:
                    return _Equal(first_node.results[0], (node.results[0], name))
        return None if size is None else _Equal(size)

    def replace(self, match: _Equal, variant: str, build: Builder) -> Value:
        if match.declared:
            own, name = match.declared
            again = own.producer
            assert again is not None
            given = build.op(
                again.name, [again.operand(0)], own.type.handle, index=again.attribute("index")
            )
            build.require_equal(match.size, given, f"the inputs differ in the size {name}")
        return match.size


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
