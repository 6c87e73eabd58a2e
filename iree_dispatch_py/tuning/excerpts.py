"""Cuts a model's costly kernels out of its linalg, each as a small model of its own.

The cut comes before the rewrites, so that an excerpt can be built with any of their variants. It
keeps the weights, and the neighbours that IREE would fuse or that a rewrite looks at.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.locations import UNKNOWN, describe_location, node_names
from iree_dispatch_py.bindings.operations import children, descendants, symbol_name, terminator
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import inputs, producers, walk
from iree_dispatch_py.ops.contraction import is_contraction
from iree_dispatch_py.ops.convolution import has_convolution_maps
from iree_dispatch_py.ops.cost import flops
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.dispatches import host_functions
from iree_dispatch_py.ops.traits import extends_bits
from iree_dispatch_py.ops.windows import window_of
from iree_dispatch_py.plans.signatures import signature, without_digest
from iree_dispatch_py.report.flow_kernels import Shapes
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.edits import is_plain_tensor, readers
from iree_dispatch_py.rewriting.matching import copy_of, is_constant, is_elementwise
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType, entry_points
from iree_dispatch_py.tuning.sizes import sizes_in_call

_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")
_PREPARING = (*_RESHAPES, "tensor.empty", "tensor.pad", "linalg.fill")


class Excerpt(NamedTuple):
    title: str
    key: str
    """The same for the same ops on the same sizes, in any model and with any weights."""
    share: float
    """Of the model's time, with all its repeats."""
    file: Path
    entry: EntryPoint
    calls: list[list[str]]
    """For each call of the model, the shapes of its arguments, and the values of scalar ones."""


class _Cut(NamedTuple):
    root: Node
    own: list[Node]
    nodes: list[Node]
    """Its own, and those that prepare their operands."""

    @property
    def arguments(self) -> list[Value]:
        used = (use for node in self.nodes for use in inputs(node))
        return list(dict.fromkeys(use.value for use in used if use.producer not in self.nodes))

    @property
    def results(self) -> list[Value]:
        made = (value for node in self.own for value in node.results)
        return [v for v in made if any(use.consumer not in self.nodes for use in readers(v))]

    @property
    def structure(self) -> object:
        values = [*self.arguments, *(value for node in self.nodes for value in node.results)]
        ops = [(signature(n), [values.index(u.value) for u in inputs(n)]) for n in self.nodes]
        return ops, list(map(values.index, self.results))


def cut_excerpts(
    module: Operation,
    shares: Mapping[str, float],
    least_share: float,
    calls: Sequence[Shapes],
    folder: Path,
) -> list[Excerpt]:
    """The costliest first. `shares` gives the time of the ops of each name or source location."""
    excerpts: list[Excerpt] = []
    with ContextCache(module.context) as cache:
        cuts = [cut for f in host_functions(module) for cut in _cuts(read_function(f, cache))]
        repeats: dict[str, list[tuple[_Cut, float]]] = defaultdict(list)
        for cut, share in zip(cuts, _shares_of(cuts, shares), strict=True):
            repeats[repr(cut.structure)].append((cut, share))
        for structure, alike in repeats.items():
            (cut, _), share = max(alike, key=lambda each: each[1]), sum(s for _, s in alike)
            sizes = [sizes_in_call(cut.arguments, each) for each in calls if share > least_share]
            if sizes and None not in sizes and cut.results:
                key = sha256(f"{structure} {sizes}".encode()).hexdigest()
                order = _channels_last(cut.root)
                excerpt = _as_module(cut, order, module, cache)
                (file := folder / f"{key}.mlirbc").write_bytes(to_bytecode(excerpt))
                given = [list(_arguments(cut, order, each or [])) for each in sizes]
                title = without_digest(signature(cut.root))
                excerpts.append(Excerpt(title, key, share, file, entry_points(excerpt)[0], given))
    return sorted(excerpts, key=lambda each: -each.share)


def _cuts(graph: Graph) -> Iterator[_Cut]:
    """The op with the most work takes its neighbours first."""
    free = {node: None for node in walk(graph.body) if _can_be_cut(node)}
    roots = [node for node in free if describe(node).is_compute and node.name not in _PREPARING]
    for root in sorted(roots, key=lambda node: (not _is_heavy(node), -flops(node))):
        if root not in free:
            continue
        own = [root]
        del free[root]
        for node in own:
            for other in _companions(node):
                if other in free and other.block is root.block and not _is_heavy(other):
                    own.append(other)
                    del free[other]
        nodes = list(own)
        for node in nodes:
            sources = dict.fromkeys(producers(inputs(node)))
            nodes += [each for each in sources if each not in nodes and _prepares(each)]
        yield _Cut(root, own, list(in_text_order(nodes)))


def _can_be_cut(node: Node) -> bool:
    """A gather cannot, since made-up indices would be out of bounds."""
    if not node.results or not all(map(is_plain_tensor, node.results)) or node.regions:
        return False
    is_known = node.name.startswith(("linalg.", "iree_linalg_ext.")) or node.name in _RESHAPES
    gathers = any(use.value.type.is_tensor for use in node.captures)
    return is_known and not gathers and not is_constant(node.results[0])


def _is_heavy(node: Node) -> bool:
    return is_contraction(node) or has_convolution_maps(node)


def _companions(node: Node) -> Iterator[Node]:
    """Its epilogue, and the other ops that one op of the source became, as a softmax's."""
    users = list(dict.fromkeys(use.consumer for each in node.results for use in readers(each)))
    if len(users) == 1 and (describe(users[0]).is_parallel or users[0].name in _RESHAPES):
        yield users[0]
    if (source := _source(node)) != UNKNOWN:
        near = (*users, *(each for each in producers(inputs(node)) if not _prepares(each)))
        yield from (each for each in near if _source(each) == source)


def _source(node: Node) -> str:
    """Its name, if it has one: many layers share a line, and inlining gives it another."""
    return next(iter(node_names(node.location)), describe_location(node.location))


def _prepares(node: Node) -> bool:
    """Whether it makes a weight, a start for a sum, or an operand in another shape or type."""
    if node.name == "util.global.load":
        return "initial_value" in _global_of(node).attributes
    if is_constant(node.results[0]) or node.name in _PREPARING or copy_of(node.results[0]):
        return True
    is_integer = is_elementwise(node) and element_of(node.results[0]).startswith("i")
    is_exact = is_integer and all(element_of(use.value).startswith("i") for use in node.operands)
    dequantises = node.name == "iree_linalg_ext.dequantize_affine"
    return _can_be_cut(node) and (is_exact or dequantises or extends_bits(node))


def _global_of(load: Node) -> Operation:
    table = bindings_of(load.op).ir.SymbolTable(load.graph.function.parent)
    return table[load.required_attribute("global").value].operation


def _shares_of(cuts: Sequence[_Cut], shares: Mapping[str, float]) -> list[float]:
    """Those that have one location share its time by their work."""
    places = [{_source(node) for node in cut.own} for cut in cuts]
    work, total = [flops(cut.root) + 1 for cut in cuts], Counter[str]()
    for own, locations in zip(work, places, strict=True):
        total.update(dict.fromkeys(locations, own))
    return [
        sum(shares.get(location, 0) * own / total[location] for location in locations)
        for own, locations in zip(work, places, strict=True)
    ]


def _channels_last(root: Node) -> list[int]:
    """The order of an image's dimensions between two rewritten convolutions, if that is new."""
    window, written = window_of(root), describe(root).operand_maps[-1:]
    if not (window and written[0] and written[0].dims[-1] in window.positions):
        return []
    return [0, *range(2, len(window.axes) + 2), 1]


def _is_image(value: Value, order: Sequence[int]) -> bool:
    return value.type.is_tensor and value.type.rank == len(order) > 0


def _arguments(cut: _Cut, order: list[int], sizes: Sequence[tuple[int, ...]]) -> Iterator[str]:
    for value, shape in zip(cut.arguments, sizes, strict=True):
        if not value.type.is_tensor:
            yield str(*shape or [1])
        else:
            moved = tuple(shape[dim] for dim in order) if _is_image(value, order) else shape
            yield str(TensorType(moved, element_of(value)))


def _as_module(cut: _Cut, order: list[int], model: Operation, cache: ContextCache) -> Operation:
    ir, location = cache.ir, cut.root.location
    template = "module { util.func public @main() { util.return } }"
    module = ir.Operation.parse(template, context=model.context).operation
    (function,) = children(module)
    body, end = function.regions[0].blocks[0], terminator(function)
    loads = (node for node in cut.nodes if node.name == "util.global.load")
    for each in {symbol_name(op): op for op in map(_global_of, loads)}.values():
        each.clone(ir.InsertionPoint(function))

    def transposed(handle: bindings.Value, order: Sequence[int]) -> bindings.Value:
        graph = read_function(function, cache)
        nodes = list(graph.body[0])
        values = (*graph.body[0].arguments, *(each for node in nodes for each in node.results))
        value = next(each for each in values if each.handle == handle)
        return Builder(nodes[-1]).transposed(value, order).handle

    copies = {}
    for value in cut.arguments:
        type_ = value.type.handle
        if is_image := _is_image(value, order):
            shape = [type_.shape[dim] for dim in order]
            type_ = ir.RankedTensorType.get(shape, type_.element_type, loc=location)
        argument, back = body.add_argument(type_, location), sorted(order, key=order.__getitem__)
        copies[value.handle] = transposed(argument, back) if is_image else argument
    for node in cut.nodes:
        twin = node.op.clone(ir.InsertionPoint(end)).operation
        for op in dict.fromkeys([twin, *descendants(twin)]):
            for number, operand in enumerate(list(op.operands)):
                op.operands[number] = copies.get(operand, operand)
        copies |= zip(node.op.results, twin.results, strict=True)
    results = [
        transposed(copies[each.handle], order) if _is_image(each, order) else copies[each.handle]
        for each in cut.results
    ]
    ir.Operation.create("util.return", operands=results, loc=location, ip=ir.InsertionPoint(end))
    end.erase()
    types = ([each.type for each in values] for values in (body.arguments, results))
    function.attributes["function_type"] = ir.TypeAttr.get(
        ir.FunctionType.get(*types, context=model.context), model.context
    )
    return module
