"""From an entry to the ops that it means, and from ops to the entry that means just those."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product, starmap

from iree_dispatch_py.bindings.locations import node_names
from iree_dispatch_py.bindings.operations import function_name, functions, parent_of
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import Graph, Node, once_per_node
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.graph.traversal import data_uses
from iree_dispatch_py.plans.entries import ANY_DISTANCE, Action, Context, Entry, Pattern
from iree_dispatch_py.plans.signatures import (
    Neighbours,
    digest,
    longest_paths,
    readers,
    signature,
    sources,
    surroundings,
)

Place = tuple[Node, ...]
"""One op, or a producer and a consumer."""

# The depths before and after a place to try, in order. What follows comes first, since the first
# layer of a network differs from the others in what comes before it.
_CONTEXTS = ((0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (2, 0), (2, 2), (4, 4))
_CANDIDATES_SHOWN = 3
_FARTHEST = 8


class Places:
    """The places of the functions that one pass runs on."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._functions = {graph: function_name(graph.function) for graph in graphs}
        self._numbers = {graph: number for number, graph in enumerate(graphs)}
        parents = {parent for graph in graphs if (parent := parent_of(graph.function)) is not None}
        everywhere = {
            function_name(f)
            for parent in parents
            for f in functions(parent.operation)
            if len(f.regions[0].blocks)
        }
        self._elsewhere = everywhere - set(self._functions.values())
        """The functions that a pass under another anchor gets."""
        self._by_signature: dict[str, list[Node]] = defaultdict(list)
        self._depths: dict[Node, int] = {}
        self._heights: dict[Node, int] = {}
        for graph in graphs:
            self._depths |= longest_paths(graph, sources)
            self._heights |= longest_paths(graph, readers)
            for node in graph.nodes:
                if node.results and outside_scalar_body(node) is node:
                    self._by_signature[signature(node)].append(node)
        self._matches: dict[Pattern, dict[Place, int]] = {}
        self._lines: dict[Pattern, bool] = {}
        self._ties: dict[Pattern, Counter[tuple[int, ...]]] = {}

    def find(self, entry: Entry) -> list[Place]:
        """Raises unless the entry matches as many places as it says."""
        if entry.pattern.function in self._elsewhere:
            return []
        matches = list(self._matching(entry.pattern))
        if not matches:
            raise entry.error(f"this entry matches nothing; {self._nearest(entry)}")
        if entry.of is not None and len(matches) != entry.of:
            said = "one" if entry.of == 1 else f"of = {entry.of}"
            shown = [f"{n}: {describe_place(place)}" for n, place in enumerate(matches, 1)]
            raise entry.error(
                f"this entry is ambiguous: it matches {len(matches)} places, not {said}; write "
                f'only = "all" alone, or choose with only = [N] and of = {len(matches)}:'
                + _listing(shown)
            )
        return matches if entry.only is None else [matches[number - 1] for number in entry.only]

    def require_all(self, entries: Sequence[Entry]) -> None:
        """Raises one error for all the entries that `find` refuses."""
        errors = []
        for entry in entries:
            try:
                self.find(entry)
            except PlanError as error:
                errors.append(error)
        if len(errors) > 1:
            count = f"{len(errors)} of the plan's {len(entries)} entries do not fit this model"
            lines = [errors[0].message, *map(str, errors[1:]), count]
            whole = PlanError("\n".join(lines), position=errors[0].position)
            whole.faults = tuple(fault for error in errors for fault in error.faults)
            raise whole
        if errors:
            raise errors[0]

    def entry_for(self, action: Action, places: Sequence[Place]) -> Entry:
        """The entry that means these places and no other. They must have one `bare_pattern`."""
        bare = self.bare_pattern(places[0])

        def shared_patterns() -> Iterator[Pattern]:
            for depths in _CONTEXTS:
                first, *others = {_with_context(bare, place, *depths) for place in places}
                if not others:
                    yield first

        exact = (p for p in shared_patterns() if len(self._matching(p)) == len(places))
        in_line = (p for p in shared_patterns() if self._is_a_line(p))
        distinct = (p for p in shared_patterns() if self._tells_apart(p, places))
        chosen = next(chain(exact if len(places) > 1 else (), in_line, distinct), bare)
        matches = self._matching(chosen)
        comment = describe_place(min(places, key=matches.__getitem__))
        if len(places) > 1:
            comment += f", and {len(places) - 1} more like it"
        if len(places) == len(matches) > 1:
            return Entry(action, chosen, None, None, comment)
        numbers = tuple(sorted(matches[place] for place in places))
        return Entry(action, chosen, numbers, len(matches), comment)

    def bare_pattern(self, place: Place) -> Pattern:
        distance = _distance(*place) if len(place) == 2 else 1
        pattern = Pattern(tuple(map(signature, place)), distance)
        named = replace(pattern, function=self._functions[place[0].graph])
        if self._elsewhere or len(self._matching(named)) < len(self._matching(pattern)):
            return named
        return pattern

    def repeats(self, pattern: Pattern) -> list[Place]:
        """Its matches if they follow one another as layers do, and otherwise none."""
        return list(self._matching(pattern)) if self._is_a_line(pattern) else []

    def _is_a_line(self, pattern: Pattern) -> bool:
        """Whether each match feeds the next, as layers do. No edit elsewhere can reorder those."""
        if pattern not in self._lines:
            ends = (place[-1] for place in self._matching(pattern))
            self._lines[pattern] = all(starmap(self._feeds, pairwise(ends)))
        return self._lines[pattern]

    def _feeds(self, early: Node, late: Node) -> bool:
        floor = self._depths[early]

        def upstream(node: Node) -> Iterator[Node]:
            return (source for _, source in sources(node) if self._depths[source] >= floor)

        return early is not late and early in postorder([late], upstream)

    def _tells_apart(self, pattern: Pattern, places: Sequence[Place]) -> bool:
        """Whether the places can be picked from the matches without counting on the text."""
        if pattern not in self._ties:
            self._ties[pattern] = Counter(map(self._rank, self._matching(pattern)))
        wanted = Counter(map(self._rank, places))
        return all(self._ties[pattern][rank] == count for rank, count in wanted.items())

    def _rank(self, place: Place) -> tuple[int, ...]:
        depths, heights = (
            [table[n] for n in place[::-1]] for table in (self._depths, self._heights)
        )
        return self._numbers[place[0].graph], *depths, *(-height for height in heights)

    def _matching(self, pattern: Pattern) -> dict[Place, int]:
        """Each match with its number, along the flow of data."""
        if pattern not in self._matches:
            bare = replace(pattern, before=None, after=None)
            if pattern == bare:
                found = sorted(
                    self._candidates(pattern),
                    key=lambda place: (self._rank(place), [node.serial for node in place[::-1]]),
                )
                self._matches[pattern] = {place: n for n, place in enumerate(found, 1)}
            else:
                depths = [
                    context.depth if context else 0 for context in (pattern.before, pattern.after)
                ]
                classes: dict[Pattern, dict[Place, int]] = defaultdict(dict, {pattern: {}})
                for place in self._matching(bare):
                    alike = classes[_with_context(bare, place, *depths)]
                    alike[place] = len(alike) + 1
                self._matches |= classes
        return self._matches[pattern]

    def _candidates(self, pattern: Pattern) -> Iterator[Place]:
        first, *others = (
            [
                n
                for n in self._by_signature.get(end, ())
                if pattern.function in (None, self._functions[n.graph])
            ]
            for end in pattern.ends
        )
        if not others:
            yield from ((node,) for node in first)
        elif pattern.distance == ANY_DISTANCE:
            pairs = product(first, *others)
            yield from ((a, b) for a, b in pairs if a is not b and a.block is b.block)
        else:
            for producer in first:
                ring = _rings(producer, pattern.distance)[-1]
                yield from ((producer, n) for n in ring if signature(n) == pattern.ends[1])

    def _nearest(self, entry: Entry) -> str:
        pattern = entry.pattern
        if pattern.function not in (None, *self._functions.values()):
            names = dict.fromkeys(self._functions.values())
            return f"there is no function '{pattern.function}', only:" + _listing(list(names))
        for end in pattern.ends:
            if end not in self._by_signature:
                alike_ops = [each for each in self._by_signature if _kind(each) == _kind(end)]
                if not alike_ops:
                    return f'no op is "{end}", and the model has no {_kind(end)} op'
                near = difflib.get_close_matches(end, alike_ops, _CANDIDATES_SHOWN, 0)
                shown = [f'"{s}", such as {self._by_signature[s][0]:at}' for s in near]
                return f'no op is "{end}"; the nearest are:' + _listing(shown)
        if alike := self._matching(replace(pattern, before=None, after=None)):
            key = "'before' or 'after'"
            return f"these have other neighbours than {key} says:" + _listing(
                [describe_place(place) for place in alike]
            )
        users = (user for node in self._by_signature[pattern.ends[0]] for user in _users(node))
        shown = list(dict.fromkeys(f'"{signature(user)}"' for user in users if user.results))
        return f"no consumer is {pattern.distance} from the producer, whose users are:" + _listing(
            shown
        )


def describe_place(place: Place) -> str:
    """With the names that the model gives its ops."""

    def describe(node: Node) -> str:
        text = f"{node:at}"
        names = [name for name in node_names(node.location)[:1] if name not in text]
        return " ".join([text, *(f"({name})" for name in names)])

    return " -> ".join(map(describe, place))


def _kind(op: str) -> str:
    """The first word of a signature, such as `matmul` or `elementwise`."""
    return re.split("[( ]", op, maxsplit=1)[0]


def _listing(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _CANDIDATES_SHOWN} more"] * (len(items) > _CANDIDATES_SHOWN)
    return "".join(f"\n  {item}" for item in [*items[:_CANDIDATES_SHOWN], *more]) or " none"


def _with_context(bare: Pattern, place: Place, before: int, after: int) -> Pattern:
    def context(depth: int, neighbours: Neighbours) -> Context | None:
        digests = [surroundings(node, depth, neighbours) for node in place]
        return Context(depth, digest(digests)) if depth else None

    return replace(bare, before=context(before, sources), after=context(after, readers))


@once_per_node
def _users(node: Node) -> dict[Node, None]:
    return dict.fromkeys(outside_scalar_body(use.consumer) for use in data_uses(node))


def _rings(producer: Node, distance: int, until: Node | None = None) -> list[dict[Node, None]]:
    """The ops 1, 2, ... steps after `producer`, as far as `distance` or the op `until`."""
    rings = [_users(producer)]
    seen: set[Node] = set()
    while len(rings) < distance and rings[-1] and until not in rings[-1]:
        seen.update(rings[-1])
        rings.append(
            {user: None for node in rings[-1] for user in _users(node) if user not in seen}
        )
    return rings


def _distance(producer: Node, consumer: Node) -> int:
    rings = _rings(producer, _FARTHEST, until=consumer)
    return len(rings) if consumer in rings[-1] else ANY_DISTANCE
