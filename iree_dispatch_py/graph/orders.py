"""Orders of nodes. Where one shows in the output, it is MLIR's own."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.traversal import inputs

_T = TypeVar("_T")


def in_text_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.serial)


def postorder(starts: Iterable[_T], follow: Callable[[_T], Iterable[_T]]) -> Iterator[_T]:
    """`starts` and all that `follow` leads to from them, each after those that it leads to."""
    seen = set()
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, iter(follow(start)))]
        while stack:
            node, remaining = stack[-1]
            for child in remaining:
                if child not in seen:
                    seen.add(child)
                    stack.append((child, iter(follow(child))))
                    break
            else:
                stack.pop()
                yield node


def topological_order(nodes: Iterable[Node]) -> list[Node]:
    """The order that MLIR's `computeTopologicalSorting` gives, without its quadratic time.

    That function sweeps the list again and again, and swaps each op that is ready with the first
    that is not. Here a sweep visits only the ready ones.
    """
    order = list(nodes)
    if all(a.block is b.block and a.position < b.position for a, b in pairwise(order)):
        return order
    place = {node: index for index, node in enumerate(order)}
    dependents: dict[Node, list[Node]] = {node: [] for node in order}
    waiting = dict.fromkeys(order, 0)
    for node in order:
        for use in inputs(node):
            if use.value.producer in place:
                dependents[use.producer].append(node)
                waiting[node] += 1
    next_sweep = [node for node in order if not waiting[node]]
    done = 0
    while next_sweep:
        sweep = sorted(place[node] for node in next_sweep)
        next_sweep = []
        while sweep:
            index = heapq.heappop(sweep)
            node, displaced = order[index], order[done]
            order[done], order[index] = node, displaced
            place[displaced], place[node] = index, done
            done += 1
            for dependent in dependents[node]:
                waiting[dependent] -= 1
                if waiting[dependent]:
                    continue
                if place[dependent] > index:
                    heapq.heappush(sweep, place[dependent])
                else:
                    next_sweep.append(dependent)
    return order
