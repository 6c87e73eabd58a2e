"""Which of a function's splits repeat, and which hints would fuse them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from iree_dispatch_py.report.model import FunctionReport, Split
from iree_dispatch_py.report.summary import format_hint, grouped, op_label, remedies, split_bytes


def repeated_splits(function: FunctionReport, splits: Iterable[Split]) -> list[list[Split]]:
    """Those that are alike together, with the most bytes first."""
    kernel_of = {each.id: each.kernel for each in function.dispatches}

    def likeness(split: Split) -> Hashable:
        ends = (split.producer, split.consumer)
        sides = [(kernel_of.get(end.dispatch), op_label(end)) for end in ends]
        rules = split.rule, *(each.rule for each in split.also)
        return split.type, split.through, *sides, *rules, *remedies(split, function.policy)

    return sorted(grouped(splits, likeness), key=_bytes, reverse=True)


def splits_by_hint(function: FunctionReport) -> dict[str, list[Split]]:
    """The splits that each hint fuses, with the most bytes first."""
    fused_by: dict[str, list[Split]] = defaultdict(list)
    for split in function.splits:
        for hint in split.hints:
            fused_by[format_hint(hint, function.policy)].append(split)
    return dict(sorted(fused_by.items(), key=lambda pair: (-_bytes(pair[1]), pair[0])))


def _bytes(splits: Iterable[Split]) -> int:
    return sum(map(split_bytes, splits))
