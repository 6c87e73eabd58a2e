"""Builds linalg on tensors in a line or two for each op.

product = build.generic("m k, k n -> m n", [a, b], lambda x, y, sum: sum + x * y, init=0)
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import prod

import numpy as np

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings.affine import IndexingMap, substitute
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.description import PARALLEL, REDUCTION, describe
from iree_dispatch_py.rewriting import edits
from iree_dispatch_py.rewriting.generics import NewGeneric, Operand
from iree_dispatch_py.rewriting.matching import Number, before_copies
from iree_dispatch_py.rewriting.scalars import Scalar, number_attribute

_BARRIER = "iree_tensor_ext.compute_barrier.start"

Size = int | Value
"""A static size, or the value of a dynamic one."""


class Builder:
    """Puts new ops just before `anchor`, at its location. An element type is text: `"f32"`."""

    def __init__(self, anchor: Node) -> None:
        self._anchor = anchor
        self._cache = anchor.graph.cache
        self._ir = self._cache.ir

    def op(
        self,
        name: str,
        operands: Sequence[Value],
        result: bindings.Type,
        **attributes: bindings.Attribute,
    ) -> Value:
        """Any op with one result and no region."""
        types = [self._cache.value_type(result)]
        return edits.insert(name, operands, types, self._anchor, attributes).results[0]

    def constant(self, number: Number, element: str) -> Value:
        type_ = self._ir.Type.parse(element, self._cache.context)
        return self.op("arith.constant", [], type_, value=number_attribute(number, type_))

    def table(self, numbers: np.ndarray, element: str = "f32") -> Value:
        """A constant tensor of `f32`, `i16` or `i32`."""
        with self._anchor.location:
            array = np.ascontiguousarray(numbers, f"{element[0]}{int(element[1:]) // 8}")
            value = self._ir.DenseElementsAttr.get(array, context=self._cache.context)
        return self.op("arith.constant", [], value.type, value=value)

    def size(self, tensor: Value, dim: int) -> Size:
        static = tensor.type.shape[dim]
        return edits.size_of(tensor, dim, self._anchor) if static is None else static

    def sizes(self, tensor: Value) -> list[Size]:
        return [self.size(tensor, dim) for dim in range(tensor.type.rank)]

    def tensor_type(self, sizes: Sequence[Size | None], element: str) -> bindings.Type:
        shape = (str(size) if isinstance(size, int) else "?" for size in sizes)
        return self._ir.Type.parse(f"tensor<{'x'.join([*shape, element])}>", self._cache.context)

    def empty(self, sizes: Sequence[Size], element: str) -> Value:
        dynamic = [size for size in sizes if isinstance(size, Value)]
        return self.op("tensor.empty", dynamic, self.tensor_type(sizes, element))

    def fill(self, number: Number, sizes: Sequence[Size], element: str) -> Value:
        scalar = self.constant(number, element)
        return edits.filled(scalar, self.empty(sizes, element), self._anchor)

    def elementwise(
        self, inputs: Sequence[Value], body: Callable[..., Scalar], element: str | None = None
    ) -> Value:
        """For inputs of one shape."""
        loops = " ".join(f"d{dim}" for dim in range(inputs[0].type.rank))
        indexing = f"{', '.join([loops] * len(inputs))} -> {loops}"
        return self.generic(indexing, inputs, body, element=element)

    def generic(
        self,
        indexing: str,
        inputs: Sequence[Value],
        body: Callable[..., Scalar] = lambda x: x,
        *,
        init: Value | Number | None = None,
        element: str | None = None,
        sizes: Mapping[str, Size] = {},
    ) -> Value:
        """`indexing` gives the indices of each input and of the result, such as `n h*2+r c`.

        A loop that the result lacks is a reduction. `body` gets an element of each input, and of
        `init` if there is one. `sizes` are those of the loops that index no input by themselves.
        The result has the first input's `element` type by default.
        """
        *reads, written = (part.split() for part in re.split(",|->", indexing))
        loops = list(dict.fromkeys([*written, *re.findall(r"[a-zA-Z]\w*", indexing)]))
        places = {
            index: (tensor, dim)
            for tensor, indices in reversed(list(zip(inputs, reads, strict=True)))
            for dim, index in enumerate(indices)
        }
        if not isinstance(result := init, Value):
            shape = [sizes[each] if each in sizes else self.size(*places[each]) for each in written]
            element = element or element_of(inputs[0])
            result = (
                self.empty(shape, element) if result is None else self.fill(result, shape, element)
            )
        operands = [(each, self._map(loops, at)) for each, at in zip(inputs, reads, strict=True)]
        iterators = [PARALLEL if loop in written else REDUCTION for loop in loops]
        op = NewGeneric(iterators, operands, [(result, self._map(loops, written))], self._anchor)
        elements = [*map(op.element, operands), *op.init_elements * (init is not None)]
        return op.finish([body(*(Scalar(each, op) for each in elements)).handle]).results[0]

    def tabulated(
        self, sizes: Mapping[str, Size], element: str, body: Callable[[dict[str, Scalar]], Scalar]
    ) -> Value:
        """A tensor with these named dimensions. `body` gets an element's index in each."""
        result = self.empty(list(sizes.values()), element), IndexingMap.identity(len(sizes))
        op = NewGeneric([PARALLEL] * len(sizes), [], [result], self._anchor)
        indices = {name: Scalar(op.index(dim), op) for dim, name in enumerate(sizes)}
        return op.finish([body(indices).handle]).results[0]

    def restated(
        self,
        node: Node,
        loops: Sequence[int],
        inputs: Sequence[Operand],
        init: Operand,
        moved: Mapping[Value, tuple[Value, Sequence[int]]] = {},
        body: Callable[..., Scalar] | None = None,
    ) -> Value:
        """`node`'s body on other operands, with its loops in this order. Maps use its numbers.

        For a tensor that the body extracts from, `moved` gives a transposed one and that order.
        `body` takes the place of its own.
        """

        def renumbered(operand: Operand) -> Operand:
            value, map_ = operand
            indices = (substitute(each, lambda loop: loops.index(loop)) for each in map_.results)
            return value, IndexingMap(map_.loops, tuple(indices))

        reads, iterators = list(map(renumbered, inputs)), describe(node).iterators
        op = NewGeneric(
            [iterators[loop] for loop in loops], reads, [renumbered(init)], self._anchor
        )
        arguments = [*map(op.element, reads), *op.init_elements]
        if body:
            return op.finish([body(*(Scalar(each, op) for each in arguments)).handle]).results[0]

        def extract(
            tensor: Value, order: Sequence[int], at: list[bindings.Value]
        ) -> bindings.Value:
            return op.extract(tensor, [at[dim] for dim in order])

        extracts = {old: partial(extract, *new) for old, new in moved.items()}
        results = op.copy_body(node, arguments, lambda loop: op.index(loops.index(loop)), extracts)
        return op.finish(results).results[0]

    def transposed(self, tensor: Value, order: Sequence[int]) -> Value:
        """Dimension `n` of the result is dimension `order[n]` of `tensor`."""
        written = IndexingMap(len(order), tuple(order.index(dim) for dim in range(len(order))))
        source, read = before_copies(tensor, written)
        if read.is_identity:
            return source
        names = (" ".join(f"d{dim}" for dim in dims) for dims in (read.dims, range(len(order))))
        sizes = {f"d{new}": self.size(tensor, old) for new, old in enumerate(order)}
        return self.generic(" -> ".join(names), [source], sizes=sizes)

    def stored(self, tensor: Value) -> Value:
        """The same tensor, which IREE then keeps in memory, fusing nothing across it."""
        if not self._cache.context.is_registered_operation(_BARRIER):
            return tensor
        dynamic = [size for size in self.sizes(tensor) if isinstance(size, Value)]
        return self.op(_BARRIER, [tensor, *dynamic], tensor.type.handle)

    def merged(self, tensor: Value, first: int, count: int | None = None) -> Value:
        """With `count` dimensions from `first` on as one; by default all the rest."""
        shape = list(tensor.type.shape)
        last = len(shape) if count is None else first + count
        if last - first == 1:
            return tensor
        joined = None if None in shape[first:last] else prod(filter(None, shape[first:last]))
        type_ = self.tensor_type([*shape[:first], joined, *shape[last:]], element_of(tensor))
        groups = self._groups(len(shape), first, last)
        return self.op("tensor.collapse_shape", [tensor], type_, reassociation=groups)

    def split(self, tensor: Value, dim: int, inner: int) -> Value:
        """With that static dimension as two, of which the second has the size `inner`."""
        return self.expanded(tensor, dim, [(tensor.type.shape[dim] or 0) // inner, inner])

    def expanded(self, tensor: Value, dim: int, parts: Sequence[Size]) -> Value:
        """With that dimension as several, of these sizes."""
        if len(parts) == 1:
            return tensor
        sizes = [self.size(tensor, each) for each in range(tensor.type.rank) if each != dim]
        sizes[dim:dim] = parts
        static = edits.i64_array(
            edits.static_sizes(static_shape(sizes), self._anchor), self._anchor
        )
        return self.op(
            "tensor.expand_shape",
            [tensor, *(size for size in sizes if isinstance(size, Value))],
            self.tensor_type(sizes, element_of(tensor)),
            reassociation=self._groups(len(sizes), dim, dim + len(parts)),
            static_output_shape=static,
        )

    def cropped(self, tensor: Value, sizes: Sequence[Size]) -> Value:
        """The start of each dimension. A dynamic size must be the tensor's own."""
        if static_shape(sizes) == tensor.type.shape:
            return tensor
        dynamic = [size for size in sizes if isinstance(size, Value)]
        static = edits.static_sizes(static_shape(sizes), self._anchor)
        lists = {"offsets": [0] * len(sizes), "sizes": static, "strides": [1] * len(sizes)}
        return self.op(
            "tensor.extract_slice",
            [tensor, *dynamic],
            self.tensor_type(sizes, element_of(tensor)),
            operandSegmentSizes=self._cache.segment_sizes([1, 0, len(dynamic), 0]),
            **{f"static_{name}": edits.i64_array(n, self._anchor) for name, n in lists.items()},
        )

    def padded(
        self, tensor: Value, low: Sequence[int], high: Sequence[int], number: Number
    ) -> Value:
        sides = zip(tensor.type.shape, low, high, strict=True)
        type_ = self.tensor_type([n and n + a + b for n, a, b in sides], element_of(tensor))
        fill = self.constant(number, element_of(tensor))
        return edits.padded(tensor, low, high, fill, self._cache.value_type(type_), self._anchor)

    def concatenated(self, parts: Sequence[Value], dim: int) -> Value:
        shape, sizes = list(parts[0].type.shape), [part.type.shape[dim] for part in parts]
        shape[dim] = None if None in sizes else sum(filter(None, sizes))
        type_ = self.tensor_type(shape, element_of(parts[0]))
        return self.op("tensor.concat", parts, type_, dim=self._attribute(str(dim)))

    def _groups(self, rank: int, first: int, last: int) -> bindings.Attribute:
        groups = [[dim] for dim in range(rank)]
        groups[first:last] = [list(range(first, last))]
        return self._attribute(str(groups))

    def _attribute(self, text: str) -> bindings.Attribute:
        return self._ir.Attribute.parse(text, self._cache.context)

    def _map(self, loops: Sequence[str], indices: Sequence[str]) -> IndexingMap:
        text = f"affine_map<({', '.join(loops)}) -> ({', '.join(indices)})>"
        return self._cache.indexing_map(self._attribute(text))


def static_shape(sizes: Iterable[Size]) -> edits.Shape:
    return tuple(size if isinstance(size, int) else None for size in sizes)


def element_of(value: Value) -> str:
    type_ = value.type
    return str(type_.handle.element_type if type_.is_tensor else type_.handle)
