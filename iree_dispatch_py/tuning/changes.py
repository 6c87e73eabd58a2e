"""What a build offers to try next: each edit once, for all the places that are alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.legality.rules import forbid_copying
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.ops.contraction import is_contraction
from iree_dispatch_py.ops.convolution import has_convolution_maps
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.plans.entries import Action, Entry
from iree_dispatch_py.plans.places import Place, Places
from iree_dispatch_py.plans.signatures import readers, signature, sources
from iree_dispatch_py.report.build import dataflow_order
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.rewrites.rewrite import OFF, Decided
from iree_dispatch_py.schedules.scheduler import Scheduled
from iree_dispatch_py.tuning.candidates import Change, Choice, Op
from iree_dispatch_py.tuning.costs import is_tiled, kernels_by_ops

_MOST_SPLITS = 2
"""Of one dispatch. If one is kept, the two halves offer others."""

_TITLES = {
    Action.SPLIT: "split {1} from {0}",
    Action.FUSE: "fuse {0} with {1}",
    Action.COPY: "copy {0} into its users",
    Action.NO_DATA_TILE: "do not tile {0}",
}


class _Edit(NamedTuple):
    action: Action
    place: Place
    sides: tuple[list[Node], ...]


def variant_choices(
    rewritten: Mapping[str, Mapping[str, Decided]], report: Report
) -> Iterator[Choice]:
    """A place is switched off only if it has no other variant."""
    roots: dict[str, frozenset[Op]] = defaultdict(frozenset)
    for site, kernel in kernels_by_ops(report).items():
        for op in [op for op in kernel.ops if op.name != "linalg.fill"][:1]:
            roots[op.location] |= site
    for name, places in rewritten.items():
        for place, decided in places.items():
            ops = frozenset[Op]().union(*(roots[each] for each in decided.sources))
            for variant in [v for v in decided.alternatives if v != OFF] or decided.alternatives:
                title = f"{name} {variant} at {_short(place)}"
                yield Choice(title, variants={(name, place): variant}, ops=ops)


def schedule_changes(scheduled: Mapping[str, Scheduled], report: Report) -> Iterator[Change]:
    ops: dict[Scheduled, frozenset[Op]] = defaultdict(frozenset)
    for site, kernel in kernels_by_ops(report).items():
        if kernel.name in scheduled:
            ops[scheduled[kernel.name]] |= site
    for each, site in ops.items():
        for schedule in each.alternatives:
            title = f"schedule {_short(each.place)} with {str(schedule) or 'the sizes of IREE'}"
            yield Change(title, (site,), schedules=((each.place, schedule),))


def with_effect(changes: Sequence[Change], report: Report) -> list[Change]:
    """Only the kernels show which contractions IREE has tiled."""
    tiled = {op for ops, kernel in kernels_by_ops(report).items() if is_tiled(kernel) for op in ops}
    return [c for c in changes if c.entries[0].action is not Action.NO_DATA_TILE or tiled & c.ops]


def partition_changes(partitions: Sequence[Partition], planned: Sequence[Entry]) -> list[Change]:
    """A dispatch's likeliest gains come first. None undoes an entry of `planned`."""
    places = Places([each.graph for each in partitions])
    decided = {entry.pattern.ends for entry in planned}
    alike: dict[object, list[_Edit]] = defaultdict(list)
    names: dict[Node, Op] = {}
    for number, partition in enumerate(each for each in partitions if each.graph.body):
        names |= {node: (number, order) for node, order in dataflow_order(partition.graph).items()}
        for edit in _edits(partition):
            pattern = places.bare_pattern(edit.place)
            if len(pattern.ends) == 1 or pattern.ends not in decided:
                dispatches = tuple(tuple(sorted(map(signature, side))) for side in edit.sides)
                alike[edit.action, pattern, dispatches].append(edit)

    def change(edits: list[_Edit]) -> Change:
        action, place, _ = edits[0]
        title = _TITLES[action].format(*(_short(signature(node)) for node in place))
        entry = places.entry_for(action, list(dict.fromkeys(edit.place for edit in edits)))
        sides = zip(*(edit.sides for edit in edits), strict=True)
        return Change(
            title + (f", at {len(edits)} places" if len(edits) > 1 else ""),
            tuple(frozenset(names[n] for nodes in side for n in nodes) for side in sides),
            (entry,),
        )

    return list(map(change, alike.values()))


def _short(place: str) -> str:
    return place.rpartition(" #")[0]


def _edits(partition: Partition) -> Iterator[_Edit]:
    for group in partition.groups:
        members = list(group.members)
        yield from (_Edit(Action.SPLIT, e, (members,)) for e in _edges(group)[:_MOST_SPLITS])
        if is_contraction(group.founder):
            yield _Edit(Action.NO_DATA_TILE, (group.founder,), (members,))
    for group in partition.groups:
        yield from _joins(partition, group)


def _edges(group: Group) -> list[Place]:
    """The edges inside it: first those from its founder, which cut off the epilogue."""
    edges = dict.fromkeys(
        (source, node)
        for node in in_text_order(group.members)
        for _, source in sources(node)
        if source in group
    )
    return sorted(edges, key=lambda edge: edge[0] is not group.founder)


def _joins(partition: Partition, group: Group) -> Iterator[_Edit]:
    """Only with direct users: IREE seldom compiles a kernel that holds a reshape."""
    members = list(group.members)
    edges = [(node, user) for node in members for _, user in readers(node) if user not in group]
    users = {partition.group_of.get(user): (node, user) for node, user in edges}
    others = [each for each in users if each is not None]
    if len(users) == len(others) == 1:
        (other,) = others
        is_sensible = not (_multiplies(other.founder) and not describe(group.founder).is_parallel)
        if is_sensible and not partition.forbid_merge(group, other):
            yield _Edit(Action.FUSE, users[other], (members, list(other.members)))
    elif len(users) == len(others) > 1 and _can_be_copied(group):
        theirs = [node for other in others for node in other.members]
        yield _Edit(Action.COPY, (group.founder,), (members, theirs))


def _can_be_copied(group: Group) -> bool:
    node = group.founder
    return len(group.members) == 1 and describe(node).is_parallel and not forbid_copying(node)


def _multiplies(node: Node) -> bool:
    return is_contraction(node) or has_convolution_maps(node)
