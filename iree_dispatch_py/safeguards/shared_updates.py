"""Finds updates in place for which IREE leaves out the copy, though the old tensor is needed.

IREE decides on that copy from the operand's own uses, which fails in four ways:

- It replaces the copy of a kernel without inputs by a second launch, and then merges the two.
- In a loop, one use of a tensor from outside counts as its last.
- The result of a branch, a loop or a barrier counts as new, though it may be an older tensor.
- An op that also reads a view of the tensor gets one buffer for both, unawares.
"""

from collections.abc import Iterator
from functools import cached_property

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import children, defining_op
from iree_dispatch_py.fusion.legality.hazards import VIEWS
from iree_dispatch_py.graph.dominance import is_within
from iree_dispatch_py.graph.dominator_tree import is_in_a_cycle
from iree_dispatch_py.graph.model import Block, Graph, Node, Use, Value
from iree_dispatch_py.graph.traversal import inner_nodes, inputs, walk
from iree_dispatch_py.ops import traits
from iree_dispatch_py.ops.copying import RESHAPES, copy_kind
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.rewriting.edits import readers
from iree_dispatch_py.safeguards import global_loads, storage
from iree_dispatch_py.safeguards.fences import is_fence
from iree_dispatch_py.safeguards.overtaken_reads import may_overtake_a_read

_NO_KERNELS = (*storage.BLANKS, "arith.constant")
_COMPUTE = ("arith.", "linalg.", "tensor.", "iree_linalg_ext.", "iree_tensor_ext.")
_KERNELS = (*_COMPUTE, "flow.dispatch", *storage.CALLS)
_CANCEL = ("arith.cmpi", "arith.subi", "arith.xori")
_ABSORB_ZERO = ("arith.andi", "arith.muli")
_HOLD_KERNELS = ("flow.dispatch.workgroups", "iree_linalg_ext.custom_op")


class SharedUpdates:
    def __init__(self, graph: Graph, inlined_bytes: int) -> None:
        """Constants of up to `inlined_bytes` become part of a kernel, and are no input to it."""
        self._nodes = walk(graph.body)
        self._inlined_bytes = inlined_bytes
        self._is_initializer = graph.function.name == "util.initializer"

    def find(self) -> dict[tuple[Value, Node], None]:
        """Each such tensor, with the op or the region that updates it."""
        return {
            update: None
            for node in self._nodes
            for use in (*storage.updated_operands(node), *self._passed_through(node))
            if (update := _seen_from_the_host(use)) and self.loses_its_copy(*update)
        }

    def _passed_through(self, node: Node) -> list[Use]:
        """A plain copy becomes an update that writes nothing. Only the first fault harms that."""
        if not node.name.startswith("linalg.") or copy_kind(node) != "copy":
            return []
        origins = storage.same_storage(node.operand(0))
        return [node.operands[0]] * any(map(self._is_kernel_without_inputs, origins))

    def loses_its_copy(self, tensor: Value, updater: Node) -> bool:
        if tensor.producer is not None and (
            tensor.producer.name in _NO_KERNELS or is_fence(tensor.producer)
        ):
            return False
        aliases = storage.same_storage(tensor)
        origins = [each for each in aliases if not storage.earlier(each)]
        is_shared = any(len(readers(each)) > 1 for each in aliases)
        for origin in origins:
            if self._is_kernel_without_inputs(origin) and (is_shared or self._has_a_twin(origin)):
                return True
            source = origin.producer
            if (
                source
                and source.name == global_loads.LOAD
                and global_loads.may_be_forwarded(source)
            ):
                return True  # It may be such a kernel's result, which the store uses too.
        if updater.name in (*storage.CALLS, *storage.LOOPS):
            return False
        computed = (o for o in origins if o.producer is None or o.producer.name not in _NO_KERNELS)
        return (
            any(_repeats(updater, each) for each in computed)
            or any(map(_hides_a_shared_tensor, aliases))
            or (is_shared and _reads_a_view_too(updater, set(aliases)))
            or (is_shared and may_overtake_a_read(tensor, updater))
        )

    def _is_kernel_without_inputs(self, value: Value) -> bool:
        node = value.producer
        if node is None or node.name in _NO_KERNELS or not node.name.startswith(_KERNELS):
            return False
        reads_no_data = all(each.producer in self._without_data for each in _tensors_read(node))
        return reads_no_data or any(map(_may_fold_to_a_constant, (node, *inner_nodes(node))))

    @cached_property
    def _without_data(self) -> set[Node]:
        """The ops outside regions that may end up inside a kernel, without bringing an input."""
        found: set[Node] = set()
        for node in self._nodes:
            if node.name == "arith.constant":
                if traits.is_small_constant(node, self._inlined_bytes):
                    found.add(node)
            elif node.name in storage.BLANKS or (
                node.name.startswith(_COMPUTE)
                and all(each.producer in found for each in _tensors_read(node))
            ):
                found.add(node)
        return found

    def _has_a_twin(self, value: Value) -> bool:
        """Two kernels that differ only in shape, or not at all, may become one."""
        # IREE joins all initializers, so there the twin may be in another.
        return self._is_initializer or any(
            other is not value
            and other.type.element_bits == value.type.element_bits
            and other.type.bits == value.type.bits
            for other in self._results_without_inputs
        )

    @cached_property
    def _results_without_inputs(self) -> list[Value]:
        return [
            result
            for node in self._nodes
            for result in node.results
            if result.type.is_tensor
            and not (storage.earlier(result) or (node.parent and node.parent.name == REGION))
            and self._is_kernel_without_inputs(result)
        ]


def _seen_from_the_host(use: Use) -> tuple[Value, Node] | None:
    tensor, updater = use.value, use.consumer
    for holder in _holders(updater):
        if holder.name in _HOLD_KERNELS:
            return None
        if holder.name == REGION:
            updater = holder
    while tensor.producer is not None and is_within(tensor.producer, updater):
        if not storage.is_view(tensor):
            return None
        tensor = tensor.producer.operand(0)
    owner = _block_of(tensor).parent
    is_outside = owner is None or not is_within(owner, updater)
    return (tensor, updater) if tensor.type.is_tensor and is_outside else None


def _holders(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def _block_of(value: Value) -> Block:
    return value.producer.block if value.producer else value.block


def _tensors_read(node: Node) -> Iterator[Value]:
    for use in inputs(node):
        reader = use.consumer
        if not use.value.type.is_tensor or reader.name in ("tensor.dim", "linalg.fill"):
            continue
        is_operand = reader.name == "linalg.generic" and not use.is_captured
        if not is_operand or traits.reads_operand(reader, use.index):
            yield use.value


def _may_fold_to_a_constant(node: Node) -> bool:
    """`x - x` or `x * 0` may be all that reads an input, in IR that IREE has yet to simplify."""
    for op in children(node.template) if node.name == "linalg.generic" else ():
        if op.name in _CANCEL and op.operands[0] == op.operands[1]:
            return True
        if op.name in _ABSORB_ZERO:
            constants = (c for c in map(defining_op, op.operands) if c is not None)
            if any(_is_zero(c) for c in constants):
                return True
    return False


def _is_zero(op: Operation) -> bool:
    return op.name == "arith.constant" and getattr(op.attributes["value"], "value", None) == 0


def _repeats(updater: Node, tensor: Value) -> bool:
    """Whether `updater` may run several times for each time that `tensor` is made."""
    home = _block_of(tensor)
    for node in (updater, *_holders(updater)):
        if node is not updater and node.name in storage.LOOPS and _is_outside(home, node):
            return True
        if node.block.region is home.region:
            return node.block is not home and is_in_a_cycle(node.block)
    return False


def _is_outside(block: Block, node: Node) -> bool:
    return block.parent is None or not is_within(block.parent, node)


def _hides_a_shared_tensor(value: Value) -> bool:
    return any(
        not is_within(use.consumer, value.producer)
        for tensor in storage.passed_on(value)
        if value.producer and _is_outside(_block_of(tensor), value.producer)
        for use in readers(tensor)
    )


def _reads_a_view_too(updater: Node, aliases: set[Value]) -> bool:
    for read in map(storage.same_storage, _tensors_read(updater)):
        between = () if aliases.isdisjoint(read) else aliases.symmetric_difference(read)
        # A region gets no copy of a plain slice: see the rule `overwritten-input`.
        views = RESHAPES if updater.name == REGION else VIEWS
        if any(each.producer and each.producer.name in views for each in between):
            return True
    return False
