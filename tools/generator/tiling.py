"""Data tiling: pack and unpack, and the encodings that stand for them."""

from generator.builder import Builder
from generator.named import destination_style
from generator.operands import dynamic_sizes, fill, init, mixed_sizes, operand
from generator.scalars import REALS, scalar
from generator.values import Dim, Shape, Tensor, Value, affine_map, commas


def _layout(b: Builder, order: list[int], positions: list[int], tiles: Shape) -> str:
    permuted = f"outer_dims_perm = {order} " if order != sorted(order) else ""
    return f"{permuted}inner_dims_pos = {positions} inner_tiles = [{mixed_sizes(b, tiles)}]"


def _positions(b: Builder, rank: int, tiled: int) -> tuple[list[int], list[int]]:
    """The order of the outer dimensions, and which dimensions are tiled."""
    order = b.shuffled(rank) if b.chance(0.2) else list(range(rank))
    return order, b.shuffled(rank)[:tiled] if b.chance(0.4) else list(range(rank - tiled, rank))


def pack(b: Builder) -> None:
    x = b.source((1, 2, 2, 2, 3, 4), accept=lambda value: value.is_static or not b.runnable)
    order, positions = _positions(b, x.rank, min(x.rank, b.random.choice([1, 2, 2])))
    tiles = tuple(
        Dim(b.random.choice([2, 4]), not b.runnable and b.chance(0.12)) for _ in positions
    )
    outer, padded = list(x.shape), b.chance(0.2)
    for at, tile in zip(positions, tiles, strict=True):
        padded |= outer[at].size % tile.size != 0
        outer[at] = Dim(-(-outer[at].size // tile.size), outer[at].dynamic or tile.dynamic)
    out = init(b, Tensor((*(outer[i] for i in order), *tiles), x.element), read=False)
    padding = f"padding_value({scalar(b, x.element)} : {x.element}) " if padded else ""
    head = f"{b.flavour.pack_dialect}.pack {x} {padding}{_layout(b, order, positions, tiles)}"
    b.emit(f"{head} into {out} : {x.type} -> {out.type}", out.type)


def unpack(b: Builder) -> None:
    def unpackable(value: Value) -> bool:
        return value.has_elements and (value.is_static or not b.runnable)

    x = b.source((2, 3, 3, 4, 4, 4, 5, 6), accept=unpackable)
    rank = x.rank - (2 if x.rank > 3 and b.chance(0.3 if x.rank == 5 else 0.85) else 1)
    order, positions = _positions(b, rank, x.rank - rank)
    if rank == 4 and x.rank == 5 and b.chance(0.7):
        # The channels of a data-tiled convolution, to NHWC or NCHW.
        order, positions = b.random.choice([([0, 3, 1, 2], [3]), ([0, 1, 2, 3], [1])])
    shape, tiles = [x.shape[order.index(i)] for i in range(rank)], x.shape[rank:]
    for at, tile in zip(positions, tiles, strict=True):
        padding = int(tile.size > 1 and b.chance(0.2))
        shape[at] = Dim(shape[at].size * tile.size - padding, shape[at].dynamic or tile.dynamic)
    out = init(b, Tensor(tuple(shape), x.element), read=False)
    head = f"{b.flavour.pack_dialect}.unpack {x} {_layout(b, order, positions, tiles)}"
    b.emit(f"{head} into {out} : {x.type} -> {out.type}", out.type)


def _encoded(type_: Tensor, position: int) -> Tensor:
    """`type_` as an operand of a matmul."""
    maps = commas(affine_map(3, loops) for loops in ((0, 2), (2, 1), (0, 1)))
    encoding = (
        f"#iree_encoding.encoding<operand_index = {position} : index, op_type = matmul, "
        f"element_types = [{commas([type_.element] * 3)}], user_indexing_maps = [{maps}]>"
    )
    return Tensor(type_.shape, type_.element, encoding)


def _set_encoding(b: Builder, x: Value, position: int) -> Value:
    type_ = _encoded(x.type, position)
    return Value(b.define(f"iree_encoding.set_encoding {x} : {x.type} -> {type_}"), type_)


def _unset_encoding(b: Builder, x: Value) -> None:
    type_ = Tensor(x.shape, x.element)
    sizes = "" if x.is_static else f"{{{commas(dynamic_sizes(b, x.shape))}}}"
    b.emit(f"iree_encoding.unset_encoding {x} : {x.type} -> {type_}{sizes}", type_)


def unset_encoding(b: Builder) -> None:
    encoded = b.fresh(_encoded(Tensor(b.shape(2), b.element), 2))
    _unset_encoding(b, encoded)


def encoded_matmul(b: Builder) -> None:
    x = b.source([2], REALS)
    y = operand(b, Tensor((x.shape[1], b.dim()), x.element))
    inputs = [_set_encoding(b, x, 0), _set_encoding(b, y, 1)]
    result = Tensor((x.shape[0], y.shape[1]), x.element)
    out = fill(b, _encoded(result, 2)) if b.chance(0.7) else _set_encoding(b, b.like(result), 2)
    destination_style(b, "linalg.matmul", inputs, out)
    # Other ops take no encoded operands.
    _unset_encoding(b, b.results.pop())
