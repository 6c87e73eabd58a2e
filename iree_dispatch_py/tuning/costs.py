"""Judges each of several changes in one build, by the times of the kernels around it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel
from iree_dispatch_py.tuning.candidates import Change, Op, Sample

Site = frozenset[Op]
"""The ops of one dispatch."""

_LEAST_UNCHANGED = 0.3
"""The share of a call that unchanged kernels must have, to show how the machine's speed moved."""


def kernels_by_ops(report: Report) -> dict[Site, Kernel]:
    kernels = {kernel.name: kernel for kernel in report.kernels}
    return {site: kernels[name] for _, site, name in _dispatches(report) if name in kernels}


def ops_located_in(message: str, report: Report) -> frozenset[Op]:
    """Many errors name no kernel, but give a position in a file, or a node's name."""
    errors = "\n".join(line for line in message.splitlines() if "error: " in line)
    return frozenset(
        (number, op.order)
        for number, function in enumerate(report.functions)
        for dispatch in function.dispatches
        for op in dispatch.ops
        if op.order is not None
        and (f"{op.location}: error: " in errors or f'"{op.location}"' in errors)
    )


def is_tiled(kernel: Kernel) -> bool:
    return _holds(kernel, "iree_encoding.unset_encoding")


class Costs:
    """Spreads the kernel times of one build over its dispatches."""

    def __init__(self, report: Report) -> None:
        self.kernels = kernels_by_ops(report)
        self.neighbours: dict[Site, set[Site]] = defaultdict(set)
        self._encoded: Counter[Site] = Counter()
        """The bytes that kernels of their own encode for a tiled dispatch."""
        sites = {id: site for id, site, _ in _dispatches(report) if site in self.kernels}
        for number, function in enumerate(report.functions):
            for split in function.splits:
                first = sites.get((number, split.producer.dispatch))
                second = sites.get((number, split.consumer.dispatch))
                if first and second:
                    self.neighbours[first].add(second)
                    self.neighbours[second].add(first)
                    encodes = _holds(self.kernels[first], "iree_encoding.set_encoding")
                    if is_tiled(self.kernels[second]) and not encodes:
                        self._encoded[second] += split.estimated_bytes or 0

    def of_sites(self, sample: Sample) -> dict[Site, float]:
        """No dispatch names an encoding kernel, so those are shared out by bytes."""
        encoding = sum(t for name, t in sample.kernels.items() if name.startswith("_encoding_"))
        rate = encoding / (self._encoded.total() or 1)
        return {
            site: sample.kernels.get(kernel.name, 0.0) / kernel.calls + rate * self._encoded[site]
            for site, kernel in self.kernels.items()
        }


def seconds_of(ops: frozenset[Op], costs: dict[Site, float]) -> float:
    return sum(seconds for site, seconds in costs.items() if not site.isdisjoint(ops))


def savings(
    changes: Sequence[Change], builds: tuple[Costs, Costs], samples: tuple[Sample, Sample]
) -> list[float]:
    """The seconds that each change saves, from a build without any of them to one with all.

    A change also answers for the neighbours that differ, such as one that no longer encodes.
    """
    old, new = builds
    before, after = old.of_sites(samples[0]), new.of_sites(samples[1])
    common = before.keys() & after.keys()
    same = {site for site in common if _content(old.kernels[site]) == _content(new.kernels[site])}
    owners = {op: number for number, change in enumerate(changes) for op in change.ops}
    bystanders = {site for site in common if site.isdisjoint(owners)}

    steady = [sum(costs[site] for site in same & bystanders) for costs in (before, after)]
    shows_drift = steady[0] > _LEAST_UNCHANGED * sum(before.values()) and steady[1] > 0
    scale = steady[0] / steady[1] if shows_drift else 1.0

    saved = [0.0] * len(changes)
    for costs, factor in (before, 1.0), (after, -scale):
        for site, seconds in costs.items():
            if site in same:
                continue
            near = old.neighbours[site] if site in bystanders else [site]
            numbers = {owners[op] for each in near for op in each if op in owners}
            for number in numbers:
                saved[number] += factor * seconds / len(numbers)
    return saved


def _dispatches(report: Report) -> Iterator[tuple[tuple[int, int], Site, str | None]]:
    for number, function in enumerate(report.functions):
        for dispatch in function.dispatches:
            site = frozenset((number, op.order) for op in dispatch.ops if op.order is not None)
            yield (number, dispatch.id), site, dispatch.kernel


def _content(kernel: Kernel) -> list[str]:
    return [kernel.schedule or "", *(op.kind or op.name for op in kernel.ops)]


def _holds(kernel: Kernel, name: str) -> bool:
    return any(op.name == name for op in kernel.ops)
