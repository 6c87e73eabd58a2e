"""IREE's LinalgExt dialect, as 3.1 and as 3.14 define it."""

from collections.abc import Sequence
from dataclasses import replace

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.conventions import Conventions
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.building_blocks import (
    declared_iterators,
    identity_on,
    iterators,
    tiling_only,
    trailing_inits,
    without_dims,
)
from iree_dispatch_py.ops.description import OpDescription, describes, init_of
from iree_dispatch_py.ops.fields import integer, integers
from iree_dispatch_py.ops.sizes import Size, sizes_like, sizes_rule

ATTENTION = "iree_linalg_ext.attention"
ONLINE_ATTENTION = "iree_linalg_ext.online_attention"
ATTENTIONS = (ATTENTION, ONLINE_ATTENTION)
CUSTOM_OP = "iree_linalg_ext.custom_op"
GATHER = "iree_linalg_ext.gather"
SCAN = "iree_linalg_ext.scan"
SCATTER = "iree_linalg_ext.scatter"
FFT = "iree_linalg_ext.fft"
ALONG_A_DIMENSION = (
    "iree_linalg_ext.sort",
    SCAN,
    "iree_linalg_ext.topk",
    "iree_linalg_ext.topk_v2",
)


def _fusable(
    loops: Sequence[str], maps: Sequence[IndexingMap | None], inits: Sequence[int]
) -> OpDescription:
    return OpDescription(
        iterators=loops, operand_maps=maps, inits=inits, structured=False, generic=False
    )


def _declared_maps(node: Node) -> tuple[IndexingMap, ...]:
    return node.graph.cache.indexing_maps(node.required_attribute("indexing_maps"))


def _index_maps(node: Node, loops: int) -> list[IndexingMap]:
    """The maps of the indices of a gather or a scatter, and of its mask if it has one."""
    masks = [IndexingMap(loops, tuple(range(use.value.type.rank))) for use in node.operands[2:-1]]
    return [identity_on(node.operand(1)), *masks]


@describes(SCATTER)
def _scatter(node: Node) -> OpDescription:
    updates = identity_on(node.operand(0))
    slice_rank = node.operand(-1).type.rank - len(integers(node, "dimension_map"))
    batch_rank = min(updates.loops - slice_rank, node.operand(1).type.rank)
    unique = node.attribute("unique_indices")
    # Updates that may collide must be applied in order.
    ordered = () if unique is None or unique.value else range(batch_rank)
    maps = [updates, *_index_maps(node, updates.loops), None]
    return _fusable(iterators(updates.loops, ordered), maps, trailing_inits(node))


@describes(GATHER)
def _gather(node: Node) -> OpDescription:
    output = identity_on(node.operand(-1))
    maps = [None, *_index_maps(node, output.loops), output]
    return _fusable(iterators(output.loops), maps, trailing_inits(node))


@describes(*ATTENTIONS)
def _attention(node: Node) -> OpDescription:
    maps = _declared_maps(node)
    output = maps[-1 if node.name == ATTENTION else -3]
    reductions = [loop for loop in range(output.loops) if loop not in output.dims]
    return _fusable(iterators(output.loops, reductions), maps, trailing_inits(node))


def attention_mask(node: Node) -> Value | None:
    """The operand after the query, key, value and scale, unless that is an init."""
    return node.operand(4) if node.name in ATTENTIONS and trailing_inits(node).start > 4 else None


@describes("iree_linalg_ext.arg_compare")
def _arg_compare(node: Node) -> OpDescription:
    source = identity_on(node.operand(0))
    reduced = [integer(node, "dimension")]
    inputs = sum(use.value.type.rank == source.loops for use in node.operands)
    maps = [source] * inputs + [without_dims(source.loops, reduced)] * 2
    return _fusable(iterators(source.loops, reduced), maps, range(inputs, inputs + 2))


@describes(CUSTOM_OP)
def _custom(node: Node) -> OpDescription:
    return _fusable(declared_iterators(node), _declared_maps(node), trailing_inits(node))


@describes("iree_linalg_ext.quantize_affine", "iree_linalg_ext.dequantize_affine")
def _quantization(node: Node) -> OpDescription:
    loops = iterators(node.operand(0).type.rank)
    return replace(_fusable(loops, _declared_maps(node), trailing_inits(node)), tilable=False)


@describes("iree_linalg_ext.group_matmul")
def _group_matmul(node: Node) -> OpDescription:
    return tiling_only(iterators(3, [2]), trailing_inits(node))


@describes("iree_linalg_ext.group_mmt4d")
def _group_mmt4d(node: Node) -> OpDescription:
    return tiling_only(iterators(6, [2, 5]), trailing_inits(node))


@describes("iree_linalg_ext.exp_reduction", "iree_codegen.inner_tiled")
def _exp_reduction(node: Node) -> OpDescription:
    return tiling_only(declared_iterators(node), trailing_inits(node))


@describes(*ALONG_A_DIMENSION)
def _along_a_dimension(node: Node) -> OpDescription:
    loops = iterators(node.operand(0).type.rank, [integer(node, "dimension")])
    return tiling_only(loops, trailing_inits(node))


@describes(FFT)
def _fft(node: Node) -> OpDescription:
    return tiling_only(iterators(node.operand(-1).type.rank), trailing_inits(node))


@describes("iree_linalg_ext.im2col", "iree_linalg_ext.map_load", "iree_linalg_ext.unpack")
def _looping_over_output(node: Node) -> OpDescription:
    return tiling_only(iterators(node.operand(1).type.rank), inits=(1,))


@describes("iree_linalg_ext.map_store", "iree_linalg_ext.pack")
def _looping_over_input(node: Node) -> OpDescription:
    return tiling_only(iterators(node.operand(0).type.rank), inits=(1,))


@describes(
    "iree_linalg_ext.winograd.input_transform",
    "iree_linalg_ext.winograd.filter_transform",
    "iree_linalg_ext.winograd.output_transform",
)
def _winograd(node: Node) -> OpDescription:
    # Each loops over all but the two dimensions of one tile or one kernel.
    tiled = node.operand(1 if node.name.endswith("input_transform") else 0)
    return tiling_only(iterators(tiled.type.rank - 2), inits=(1,))


@sizes_rule(ONLINE_ATTENTION, CUSTOM_OP, "iree_linalg_ext.pack", "iree_linalg_ext.unpack")
def _init_sizes(node: Node, result: Value, conventions: Conventions) -> list[Size]:
    """IREE 3.1 does not tie these to their inits, so it measures the inits instead."""
    init = init_of(result)
    assert init is not None
    return sizes_like(init, result)
