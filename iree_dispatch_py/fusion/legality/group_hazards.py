"""The hazards between ops that need not be neighbours. One pass over a group finds them all.

IREE's own heuristics now and then form such a group, which its back end then gets wrong. There,
even the policies that follow IREE depart from it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import Expr, IndexingMap
from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.fusion.legality.hazards import INSERTS, VIEWS
from iree_dispatch_py.graph.model import Node, Use, Value
from iree_dispatch_py.graph.traversal import data_uses, inputs
from iree_dispatch_py.ops import traits
from iree_dispatch_py.ops.description import consumer_map, describe, loop_ranges, producer_map
from iree_dispatch_py.ops.linalg_ext import ALONG_A_DIMENSION, FFT

_MAY_ALIAS = VIEWS | INSERTS
_NEED_WHOLE_DIMENSIONS = frozenset((*ALONG_A_DIMENSION, FFT))


class Conflict(NamedTuple):
    """Two ops that cannot both be in the group."""

    first: Node
    second: Node
    refusal: Decision


def forbid_group(members: Collection[Node], copies: Collection[Node] = ()) -> list[Conflict]:
    """Whether there is a conflict does not depend on the order. Later members take the blame."""
    edges, names = [], set()
    for node in members:
        names.add(node.name)
        for use in node.operands:
            if use.producer in members:
                edges.append(use)
    conflicts = list(_overwritten_inputs(members)) if names & _MAY_ALIAS else []
    if names & _NEED_WHOLE_DIMENSIONS:
        conflicts += _cut_dimensions(edges)
    if edges:
        conflicts += _repeated_reductions(members, edges)
        # The other users of a copy keep the original, so a kernel never returns one.
        conflicts += _returned_inits(members, [u for u in edges if u.producer not in copies])
        conflicts += _inits_read_again(members, edges)
    if len(edges) > 1:
        conflicts += _partial_reads(edges, copies)
    # Loops can only cross where the ways from one op part, and meet again.
    if len(edges) > 1 and len({use.producer for use in edges}) < len(edges):
        conflicts += _crossed_loops(members, list(_downstream(edges, _leads_tiling)))
    return conflicts


def _overwritten_inputs(members: Collection[Node]) -> Iterator[Conflict]:
    """IREE writes a result into the buffer of its init, even if the kernel reads that too.

    Its bufferization notices, except where a view became a load or an insert became a store.
    """
    writers: dict[Value, Use] = {}
    for node in members:
        for use in overwritten(node):
            if use.producer not in members and (use.value not in writers or node.name in INSERTS):
                writers[use.value] = use
    for node in members if writers else ():
        for use in inputs(node):
            write = writers.get(use.value) if node.name in VIEWS else None
            write = write or _insert_behind(use.value, writers)
            if write and write.consumer is not node and node.name != "tensor.dim":
                reason = "{:at} overwrites the tensor that {:at} reads"
                refusal = refuse("overwritten-input", reason, write.consumer, node)
                yield Conflict(write.consumer, node, refusal)


def _returned_inits(members: Collection[Node], edges: list[Use]) -> Iterator[Conflict]:
    """A reduction with several results may add to an init in the buffer that returns that init."""
    for use in edges:
        if len(use.consumer.results) < 2:
            continue
        adder = describe(use.consumer)
        is_accumulator = adder.structured and not adder.is_parallel and use.index in adder.inits
        if is_accumulator and any(each.consumer not in members for each in data_uses(use.producer)):
            reason = "{:at} overwrites the result of {:at}, which has other users"
            refusal = refuse("overwritten-input", reason, use.consumer, use.producer)
            yield Conflict(use.consumer, use.producer, refusal)


def _inits_read_again(members: Collection[Node], edges: list[Use]) -> Iterator[Conflict]:
    """In `a += a @ b`, a second result of the kernel costs the sum its own buffer."""
    for use in edges:
        adder = use.producer
        made = describe(adder)
        if not made.structured or made.is_parallel:
            continue
        inits = {adder.operand(index) for index in made.inits}
        is_read = any(u.value in inits for u in adder.operands if u.index not in made.inits)
        if is_read and any(each.consumer not in members for each in data_uses(adder)):
            reason = "{:at} has other users than {:at}, and overwrites a tensor that it reads"
            refusal = refuse("overwritten-input", reason, adder, use.consumer)
            yield Conflict(adder, use.consumer, refusal)


def overwritten(node: Node) -> Iterator[Use]:
    for index in describe(node).inits:
        use = node.operands[index]
        is_blank = use.producer is not None and use.producer.name == "tensor.empty"
        # IREE gives a generic op a new tensor for an init that it does not read.
        if not is_blank and (node.name != "linalg.generic" or traits.reads_operand(node, index)):
            yield use


def _insert_behind(value: Value, writers: dict[Value, Use]) -> Use | None:
    """The insert into `value`, or into a tensor of which it is a view."""
    while not ((write := writers.get(value)) and write.consumer.name in INSERTS):
        if value.producer is None or value.producer.name not in VIEWS:
            return None
        value = value.producer.operand(0)
    return write


def _leads_tiling(node: Node) -> bool:
    """Elementwise ops do not: they follow, or are computed again for each use."""
    description = describe(node)
    return description.tilable and not (description.structured and description.is_parallel)


def _downstream(edges: list[Use], is_source: Callable[[Node], bool]) -> dict[Use, Node]:
    """The edges that a source's result reaches, each with such a source."""
    leaving: dict[Node, list[Use]] = defaultdict(list)
    for use in edges:
        leaving[use.producer].append(use)
    pending = [(node, node) for node in leaving if is_source(node)]
    reached = {}
    while pending:
        node, source = pending.pop()
        for use in leaving.pop(node, ()):
            reached[use] = source
            pending.append((use.consumer, source))
    return reached


def _repeated_reductions(members: Collection[Node], edges: list[Use]) -> Iterator[Conflict]:
    """A producer is computed once for each tile that reads it, in the buffer that is returned."""

    def is_returned_reduction(node: Node) -> bool:
        is_returned = any(use.consumer not in members for use in data_uses(node))
        return is_returned and not describe(node).is_parallel

    for use, reduction in _downstream(edges, is_returned_reduction).items():
        reader, read = describe(use.consumer), consumer_map(use)
        if reader.fusable and _leads_tiling(use.consumer):
            ranges = loop_ranges(use.consumer)[: reader.outer_parallel_loops]
            if any(n != 1 and not (read and loop in read.dims) for loop, n in enumerate(ranges)):
                reason = "{:at} has other users, and would add to its result for each tile of {:at}"
                refusal = refuse("repeated-reduction", reason, reduction, use.consumer)
                yield Conflict(reduction, use.consumer, refusal)


def _partial_reads(edges: list[Use], copies: Collection[Node]) -> Iterator[Conflict]:
    """What `hazards.py` refuses for neighbours also goes wrong with other ops between them."""

    def is_shared(node: Node) -> bool:
        made = describe(node)
        return made.tilable and made.fusable and node not in copies and len(data_uses(node)) > 1

    for use, shared in _downstream(edges, is_shared).items():
        if (read := consumer_map(use)) and not read.is_projected_permutation:
            reason = "{:at} has other uses, and would only be computed where {:at} reads it: {}"
            refusal = refuse("partial-read", reason, shared, use.consumer, read)
            yield Conflict(shared, use.consumer, refusal)


def _cut_dimensions(edges: list[Use]) -> Iterator[Conflict]:
    """A back end computes a producer for each tile of a reduction, even one that needs it all."""
    for use, whole in _downstream(edges, lambda node: node.name in _NEED_WHOLE_DIMENSIONS).items():
        if _leads_tiling(use.consumer) and not describe(use.consumer).is_parallel:
            reason = "{:at} needs a whole dimension, and would get one tile of {:at} at a time"
            yield Conflict(
                whole, use.consumer, refuse("cut-dimension", reason, whole, use.consumer)
            )


def _crossed_loops(members: Collection[Node], edges: list[Use]) -> Iterator[Conflict]:
    """Loops that index one dimension of a tensor are tiled as one.

    If two loops of an op come to be one in this way, only the tiles on its diagonal are computed.
    """
    place = {node: index for index, node in enumerate(members)}
    edges.sort(key=lambda use: max(place[use.producer], place[use.consumer]))
    tied: dict[tuple[Node, int], dict[Node, int]] = {}
    """For a loop, the loop of each op that is tiled with it. Those loops share one dict."""
    for use in edges:
        written = _indices(use.producer, use.value, producer_map(use))
        read = _indices(use.consumer, use.value, consumer_map(use))
        for ours, theirs, size in zip(written, read, use.value.type.shape, strict=False):
            if size == 1 or not isinstance(ours, int) or not isinstance(theirs, int):
                continue
            ends = (use.producer, ours), (use.consumer, theirs)
            small, large = sorted((tied.setdefault(end, dict([end])) for end in ends), key=len)
            if small is large:
                continue
            if crossed := next((node for node in small if node in large), None):
                reason = "with {:at} reading {:at}, two loops of {:at} would be tiled as one"
                refusal = refuse("crossed-loops", reason, use.consumer, use.producer, crossed)
                yield Conflict(use.producer, use.consumer, refusal)
                break
            large.update(small)
            tied.update(dict.fromkeys(small.items(), large))


def _indices(node: Node, value: Value, map_: IndexingMap | None) -> Collection[Expr]:
    """An op without maps, such as a sort or a pad, has a loop for each dimension of the tensor."""
    if map_ is not None:
        return map_.results
    loops = describe(node).loops
    return range(loops if loops == value.type.rank else 0)
