"""Refusals that each policy reaches in its own way, and words alike."""

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.graph.model import Use
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.traversal import data_uses


def refuse_maps(
    use: Use, written: IndexingMap | None, read: IndexingMap | None, fault: str
) -> Decision:
    reason = "{} writes it through {} and {} reads it through {}: {}"
    ends = use.producer, written or "no map", use.consumer, read or "no map"
    return refuse("incompatible-maps", reason, *ends, fault)


def refuse_multiple_users(use: Use) -> Decision:
    reason = "{} has {} uses; besides this one: {}"
    count = len(data_uses(use.producer))
    return refuse("multiple-users", reason, use.producer, count, _OtherUses(use))


class _OtherUses:
    """Lists where else a result is used, when a reason is read."""

    def __init__(self, use: Use) -> None:
        self.use = use

    def __str__(self) -> str:
        others = [use for use in data_uses(self.use.producer)[:5] if use is not self.use]
        users = in_text_order({use.consumer for use in others})
        names = ["the consumer again" if u is self.use.consumer else f"{u:at}" for u in users]
        return ", ".join(names) + (", ..." if len(data_uses(self.use.producer)) > 5 else "")
