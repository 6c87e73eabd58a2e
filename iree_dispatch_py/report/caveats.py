"""Says when the entry that fuses a split is a poor bet, and why a split has no entry."""

from iree_dispatch_py.fusion.decision import Decision
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.traversal import data_uses
from iree_dispatch_py.ops.contraction import is_contraction
from iree_dispatch_py.ops.description import describe, loop_ranges
from iree_dispatch_py.ops.kinds import window_kind
from iree_dispatch_py.plans.grouping import ops_between
from iree_dispatch_py.plans.reversals import Reversal
from iree_dispatch_py.report.splits import Crossing

_SLOWER = "Expect it to be slower, or not to compile"


def caveat(
    crossing: Crossing, reversal: Reversal | Decision | None, partition: Partition
) -> str | None:
    producer, reader = crossing.value.producer, crossing.reader
    assert producer is not None
    if reversal is None:
        return "No entry can fuse them, because one end was a dispatch before the policy ran."
    if isinstance(reversal, Decision):
        return f"No entry can fuse them, because {reversal.reason}."
    first_group, second_group = (partition.group_of[end].members for end in (producer, reader))
    if between := ops_between(first_group, second_group, lambda op: op not in partition.group_of):
        op = next(iter(between))
        return f"Expect it not to compile: IREE seldom takes the {op} between them into a kernel."
    if _reads_repeatedly(crossing, any(map(_has_own_tiles, second_group))):
        return (
            f"{_SLOWER}: {reader} reads each element many times, and each would be computed again."
        )
    first, second = ([n for n in ops if not _is_light(n)] for ops in (first_group, second_group))
    if first and second and any(map(_has_own_tiles, (*first, *second))):
        return f"{_SLOWER}: {first[0]} and {second[0]} would have to share one set of tile sizes."
    return None


def _reads_repeatedly(crossing: Crossing, is_tiled: bool) -> bool:
    """`is_tiled` says that the reader runs in the tiles of a matmul or the like."""
    assert crossing.value.producer is not None
    reader, sizes = crossing.reader, loop_ranges(crossing.reader)
    maps, loops = describe(reader).operand_maps, {i for i, size in enumerate(sizes) if size != 1}
    for use in data_uses(crossing.value.producer):
        if use.value is not crossing.value or outside_scalar_body(use.consumer) is not reader:
            continue
        if use.consumer is not reader:
            return True  # A gather, whose addresses say nothing of what it needs.
        read = maps[use.index] if use.index < len(maps) else None
        if read and use.index not in describe(reader).inits and is_tiled:
            return not loops <= set(read.dims)
    return False


def _is_light(node: Node) -> bool:
    return describe(node).is_parallel or not describe(node).is_compute


def _has_own_tiles(node: Node) -> bool:
    return is_contraction(node) or window_kind(node) is not None or "attention" in node.name
