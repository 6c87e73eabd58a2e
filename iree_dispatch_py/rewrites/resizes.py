"""Resizes, and other ops that gather pixels, with reads that are vectors."""

from functools import partial
from typing import NamedTuple

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import children, defining_op, terminator
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import effect
from iree_dispatch_py.rewrites.images import Image
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, is_elementwise
from iree_dispatch_py.rewriting.scalars import Scalar, Twin
from iree_dispatch_py.target import Target

_LANES = 8
"""With a last vector that is partly full, the op as it came is quicker."""


class _Gather(NamedTuple):
    node: Node
    image: Value
    channels: int | None
    """The dimension that can go last."""
    rows: dict[bindings.Value, bindings.Value]
    """Each value of the body that comes from one row of the image, with the index of that row."""


class Resize(Rewrite):
    """`channels` computes a position once for all channels, and reads these as a vector.

    `rows` resizes each row of the image first, and then reads those as vectors.
    """

    name = "resize"

    def match(self, term: Term) -> _Gather | None:
        node = term.node
        if node is None or not (
            is_elementwise(node) and len(node.operands) == 1 and can_be_restated(node)
        ):
            return None
        images = {use.value for use in node.captures if use.value.type.is_tensor}
        shape, written = node.results[0].type.shape, describe(node).result_map(0)
        reads_init = any(True for _ in node.op.regions[0].blocks[0].arguments[0].uses)
        if len(images) != 1 or reads_init or not (written and written.is_identity):
            return None
        (image,) = images
        readers = _readers(node, image)
        if image.type.rank != len(shape) or 0 in (*shape, *image.type.shape):
            return None
        if None in (*shape[1:], *image.type.shape[1:]) or (
            len(shape) < 4 and None in (*shape, *image.type.shape)
        ):
            return None  # Only a batch may be dynamic.
        if any(op.name != "tensor.extract" for op in readers):
            return None
        plain = [
            d for d in range(len(shape)) if all(_is_loop(op.operands[d + 1], d) for op in readers)
        ]
        can_move = plain and plain[-1] < len(shape) - 1 and not (shape[plain[-1]] or 1) % _LANES
        has_rows = len(shape) > 1 and all(
            d in plain or shape[d] == 1 for d in range(len(shape) - 2)
        )
        grows = has_rows and not effect(node) and (shape[-2] or 0) > (image.type.shape[-2] or 0)
        rows = _values_of_one_row(node, readers) if grows else {}
        return (
            _Gather(node, image, plain[-1] if can_move else None, rows)
            if can_move or rows
            else None
        )

    def variants(self, match: _Gather, target: Target) -> list[str]:
        return [*["channels"] * (match.channels is not None), *["rows"] * bool(match.rows)]

    def replace(self, match: _Gather, variant: str, build: Builder) -> Value:
        node, image, channels, _ = match
        if variant == "rows":
            return _by_rows(match, build)
        shape = node.results[0].type.shape
        order = sorted(range(len(shape)), key=lambda dim: dim == channels)
        source = build.stored(build.transposed(image, order))
        init = build.empty(
            [build.size(node.operand(0), dim) for dim in order], element_of(node.results[0])
        )
        written = init, IndexingMap(len(order), tuple(order))
        result = build.stored(build.restated(node, order, [], written, {image: (source, order)}))
        return build.transposed(result, [order.index(dim) for dim in range(len(order))])


def _values_of_one_row(
    node: Node, readers: list[Operation]
) -> dict[bindings.Value, bindings.Value]:
    """The last ones that depend on the result's row only through one row of the image."""
    row = node.results[0].type.rank - 2
    cuts = {op.operands[row + 1] for op in readers}
    rows: dict[bindings.Value, set[bindings.Value]] = {}
    from_pixels, last = set[bindings.Value](), dict[bindings.Value, None]()
    for op in children(node.op):
        operands = list(op.operands)
        own = set[bindings.Value]().union(*(rows.get(each, ()) for each in operands))
        # The table has rows that the op never reads, so their numbers must not be computed with.
        others = [x for n, x in enumerate(operands) if op not in readers or n != row + 1]
        uses_the_number = any(rows.get(each) and each not in from_pixels for each in others)
        if uses_the_number and op in readers:
            return {}
        is_of_one_row = len(own) == 1 and own <= cuts and len(op.results) == 1
        is_of_one_row &= not uses_the_number
        if not is_of_one_row:
            last |= {each: next(iter(rows[each])) for each in operands if each in from_pixels}
        for result in op.results:
            rows[result] = {result} if result in cuts or _is_loop(result, row) else own
            if is_of_one_row and (op in readers or not from_pixels.isdisjoint(operands)):
                from_pixels.add(result)
    return {} if cuts & from_pixels else last


def _by_rows(match: _Gather, build: Builder) -> Value:
    node, image, _, rows = match
    sizes = {f"d{dim}": size for dim, size in enumerate(build.sizes(node.operand(0)))}
    row = f"d{len(sizes) - 2}"

    pixels = Image.unpadded(image, build)

    def pixel(extract: Operation, twin: Twin) -> Scalar:
        return pixels.read([twin(each) for each in list(extract.operands)[1:]])

    def resized_rows(value: bindings.Value, index: bindings.Value) -> Image:
        def body(at: dict[str, Scalar]) -> Scalar:
            known = {op.results[0]: partial(pixel, op) for op in _readers(node, image)}
            return at[row].computed(
                node, [*at.values()], {**known, index: lambda _: at[row]}, value
            )

        table = build.tabulated(sizes | {row: build.size(image, -2)}, str(value.type), body)
        return Image.unpadded(build.stored(table), build)

    tables = {value: resized_rows(value, index) for value, index in rows.items()}

    def body(at: dict[str, Scalar]) -> Scalar:
        def looked_up(value: bindings.Value, twin: Twin) -> Scalar:
            return tables[value].read([*(at | {row: twin(rows[value])}).values()])

        known = {value: partial(looked_up, value) for value in tables}
        return at[row].computed(node, [*at.values()], known, terminator(node.op).operands[0])

    return build.tabulated(sizes, element_of(node.results[0]), body)


def _readers(node: Node, image: Value) -> list[Operation]:
    return [op for op in children(node.op) if image.handle in list(op.operands)]


def _is_loop(index: bindings.Value, loop: int) -> bool:
    op = defining_op(index)
    return op is not None and op.name == "linalg.index" and op.attributes["dim"].value == loop
