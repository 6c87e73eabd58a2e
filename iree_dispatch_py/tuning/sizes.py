"""The sizes that a function's values have in one call, found without running it."""

from collections.abc import Sequence

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import descendants, symbol_name
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.report.flow_kernels import Shapes
from iree_dispatch_py.rewriting import edits
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.matching import number_in
from iree_dispatch_py.runtime.signature import ASYNC_SUFFIX

_FOLDING = ",".join(["resolve-ranked-shaped-type-result-dims,canonicalize"] * 3)
_ASKED = "iree_dispatch_py.asked"


def sizes_in_call(values: Sequence[Value], call: Shapes) -> list[tuple[int, ...]] | None:
    """Each tensor's shape, and each index. `None` if one depends on more than the call's shapes."""
    asked = [(v, dim) for v in values for dim in (v.type.dynamic_dims if v.type.is_tensor else ())]
    asked += [(value, -1) for value in values if str(value.type) == "index"]
    found = dict(zip(asked, _folded(asked, call), strict=True)) if asked else {}
    sizes = [
        tuple(found.get((value, dim), size) for dim, size in enumerate(value.type.shape))
        if value.type.is_tensor
        else (found[value, -1],)
        if (value, -1) in found
        else ()
        for value in values
    ]
    known = [tuple(size for size in shape if size is not None) for shape in sizes]
    return known if known == sizes else None


def _folded(asked: Sequence[tuple[Value, int]], call: Shapes) -> list[int | None]:
    """In a copy of the function, the arguments become empty tensors, and MLIR folds the rest."""
    original = next(use.consumer.graph for use in asked[0][0].uses)
    shapes = call.get(symbol_name(original.function).removesuffix(ASYNC_SUFFIX), ())
    bindings, function = bindings_of(original.function), original.function.clone(False).operation
    context = function.context
    with ContextCache(context) as cache:
        graph = read_function(function, cache)
        twins = dict(zip(_values(original), _values(graph), strict=True))
        for number, (value, dim) in enumerate(asked):
            twin = twins[value]
            user = next(use.consumer for use in twin.uses)
            size = twin if dim < 0 else edits.size_of(twin, dim, user)
            mark = {_ASKED: cache.integer(number, cache.index_type.handle)}
            edits.insert("util.optimization_barrier", [size], [size.type], user, mark)
        for argument, shape in zip(graph.body[0].arguments, shapes, strict=False):
            imports = [u.consumer for u in argument.uses if u.consumer.name == "hal.tensor.import"]
            for tensor in [each.results[0] for each in imports] or [argument]:
                if tensor.type.is_tensor and isinstance(shape, tuple):
                    _give_shape(tensor, shape, next(iter(graph.body[0])))
    passes = bindings.passmanager.PassManager.parse(f"{function.name}({_FOLDING})", context)
    passes.enable_verifier(False)  # Some ops get one static operand, and refuse that.
    passes.run(function)
    sizes = _answers(function)
    return [sizes.get(number) for number in range(len(asked))]


def _values(graph: Graph) -> list[Value]:
    nodes = walk(graph.body)
    blocks = [*graph.body, *(block for n in nodes for region in n.regions for block in region)]
    return [
        *(v for block in blocks for v in block.arguments),
        *(v for n in nodes for v in n.results),
    ]


def _give_shape(tensor: Value, shape: tuple[int, ...], before: Node) -> None:
    build = Builder(before)
    sizes = [
        size if static is not None else build.constant(size, "index")
        for size, static in zip(shape, tensor.type.shape, strict=True)
    ]
    tensor.handle.replace_all_uses_with(build.empty(sizes, element_of(tensor)).handle)


def _answers(function: Operation) -> dict[int, int]:
    marked = (op for op in descendants(function) if _ASKED in op.attributes)
    numbers = {op.attributes[_ASKED].value: number_in(op.operands[0]) for op in marked}
    return {key: size for key, size in numbers.items() if isinstance(size, int)}
