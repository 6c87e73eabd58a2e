"""Turns MLIR's types and attributes into Python values and back, once for each distinct one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Self

from iree_dispatch_py.bindings.affine import IndexingMap, build_map, read_map
from iree_dispatch_py.bindings.context import load_built_dialects
from iree_dispatch_py.bindings.package import (
    Attribute,
    Block,
    Context,
    Module,
    Operation,
    Type,
    bindings_of,
)

_INDEX_BITS = 64


@dataclass(eq=False, slots=True)
class ValueType:
    """What the passes ask of a type. One object stands for one MLIR type."""

    handle: Type
    is_tensor: bool
    """Whether it is a ranked tensor."""
    is_memref: bool
    shape: tuple[int | None, ...]
    """`None` stands for a dynamic size. Empty for a scalar, and where the rank is unknown."""
    dynamic_dims: tuple[int, ...]
    element_bits: int | None
    has_int_or_float_elements: bool
    is_int_or_float: bool

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def bits(self) -> int | None:
        """The size of a value, if the type alone tells."""
        if self.dynamic_dims or self.element_bits is None:
            return None
        return prod(size or 0 for size in self.shape) * self.element_bits

    def __str__(self) -> str:
        return str(self.handle)


class Codec:
    """The memo for one context. MLIR uniques types and attributes, so they are good keys.

    Use it in a `with` block around all work on the graphs that are read through it.
    """

    def __init__(self, context: Context) -> None:
        load_built_dialects(context)
        self.context = context
        self.bindings = bindings_of(context)
        self.ir = self.bindings.ir
        self._types: dict[Type, ValueType] = {}
        self._maps: dict[Attribute, IndexingMap] = {}
        self._simplified: dict[IndexingMap, IndexingMap] = {}
        self._segments: dict[tuple[int, ...], Attribute] = {}
        self._pass_managers: dict[str, Any] = {}
        self.handle_releasers: list[Callable[[], None]] = []
        self.memo: dict[object, Any] = {}
        """For results that higher layers derive from types and attributes."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # IREE 3.1 finds an op's handle by its address. One that outlives its op, as it can in a
        # cycle of references, later invalidates the handle of whichever op gets that address.
        if hasattr(self.context, "_get_live_operation_count"):
            self.memo.clear()
            while self.handle_releasers:
                self.handle_releasers.pop()()

    def value_type(self, handle: Type) -> ValueType:
        known = self._types.get(handle)
        if known is None:
            known = self._types[handle] = self._read_type(handle)
        return known

    def _read_type(self, handle: Type) -> ValueType:
        ir = self.ir
        shape: tuple[int | None, ...] = ()
        is_shaped = isinstance(handle, ir.ShapedType)
        element = handle.element_type if is_shaped else handle
        is_ranked = is_shaped and handle.has_rank
        if is_ranked:
            shape = tuple(None if size < 0 else size for size in handle.shape)
        is_number = isinstance(element, ir.IntegerType | ir.FloatType)
        return ValueType(
            handle,
            is_tensor=isinstance(handle, ir.RankedTensorType),
            is_memref=isinstance(handle, ir.MemRefType | ir.UnrankedMemRefType),
            shape=shape,
            dynamic_dims=tuple(i for i, size in enumerate(shape) if size is None),
            element_bits=self._bits(element) if is_ranked or not is_shaped else None,
            has_int_or_float_elements=is_number,
            is_int_or_float=is_number and not is_shaped,
        )

    def _bits(self, element: Type) -> int | None:
        ir = self.ir
        if isinstance(element, ir.IntegerType | ir.FloatType):
            return int(element.width)
        if isinstance(element, ir.ComplexType):
            return 2 * int(element.element_type.width)
        if isinstance(element, ir.VectorType):
            return self.value_type(element).bits
        return _INDEX_BITS if isinstance(element, ir.IndexType) else None

    @cached_property
    def index_type(self) -> ValueType:
        return self.value_type(self.ir.IndexType.get(self.context))

    def indexing_map(self, attribute: Attribute) -> IndexingMap:
        known = self._maps.get(attribute)
        if known is None:
            known = read_map(self.ir, self.ir.AffineMapAttr(attribute).value)
            self._maps[attribute] = known
        return known

    def indexing_maps(self, array: Attribute) -> tuple[IndexingMap, ...]:
        return tuple(self.indexing_map(element) for element in array)

    def map_attribute(self, indexing_map: IndexingMap) -> Attribute:
        return self.ir.AffineMapAttr.get(build_map(self.ir, self.context, indexing_map))

    def simplify(self, indexing_map: IndexingMap) -> IndexingMap:
        """Stands in for `simplifyAffineMap`, by way of a pass that calls it on every attribute."""
        known = self._simplified.get(indexing_map)
        if known is None:
            scratch = self.ir.Module.parse("func.func private @scratch()", self.context)
            function = scratch.body.operations[0]
            function.attributes["map"] = self.map_attribute(indexing_map)
            self.run_native("affine-simplify-structures", scratch.operation, anchor="func.func")
            known = self.indexing_map(scratch.body.operations[0].attributes["map"])
            self._simplified[indexing_map] = known
        return known

    def integer(self, value: int, type_: Type) -> Attribute:
        return self.ir.IntegerAttr.get(type_, value)

    def segment_sizes(self, sizes: Sequence[int]) -> Attribute:
        key = tuple(sizes)
        if key not in self._segments:
            self._segments[key] = self.ir.DenseI32ArrayAttr.get(list(key), self.context)
        return self._segments[key]

    def is_splat(self, constant: Operation) -> bool:
        if isinstance(constant.result.type.element_type, self.ir.ComplexType):
            # The bindings have no class for such an attribute. The printer elides all but splats.
            text = constant.clone(False).get_asm(large_elements_limit=0, use_local_scope=True)
            return "__elided__" not in text
        value = constant.attributes["value"]
        return isinstance(value, self.ir.DenseElementsAttr) and bool(value.is_splat)

    def is_removable(self, op: Operation) -> bool:
        """Stands in for `wouldOpBeTriviallyDead`: does `cse` delete an unused copy of `op`?"""
        if len(op.regions) or not self.context.is_registered_operation(op.name):
            return False
        scratch = self.ir.Module.parse("func.func @scratch() { return }", self.context)
        op.clone(self.ir.InsertionPoint.at_block_begin(_entry_block(scratch)))
        self.run_native("cse", scratch.operation)
        survivors = list(_entry_block(scratch).operations)[:-1]
        for survivor in survivors:
            survivor.erase()
        return not survivors

    def run_on_function(self, name: str, function: Operation) -> None:
        """A pass cannot run on an unregistered op, so such a function lends its body to another."""
        if self.context.is_registered_operation(function.name):
            self.run_native(name, function)
            return
        scratch = self.ir.Module.parse("func.func private @scratch()", self.context)
        _move_blocks(function, scratch.body.operations[0])
        try:
            self.run_native(name, scratch.operation, anchor="func.func")
        finally:
            _move_blocks(scratch.body.operations[0], function)

    def run_native(self, name: str, op: Operation, anchor: str | None = None) -> None:
        """Runs one of MLIR's own passes on `op`, or on the ops named `anchor` in it."""
        pipeline = f"any({anchor}({name}))" if anchor else f"any({name})"
        if pipeline not in self._pass_managers:
            manager = self.bindings.passmanager.PassManager.parse(pipeline, self.context)
            manager.enable_verifier(False)
            self._pass_managers[pipeline] = manager
        self._pass_managers[pipeline].run(op)


def _move_blocks(source: Operation, target: Operation) -> None:
    for block in list(source.regions[0].blocks):
        block.append_to(target.regions[0])


def _entry_block(scratch: Module) -> Block:
    return scratch.body.operations[0].regions[0].blocks[0]
