"""A new `flow.dispatch.region`, whose results can change until it is written."""

from collections.abc import Sequence

from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Node, Use, Value
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.regions.workload import add_count_region


class NewRegion:
    def __init__(self, *, before: Node, origin: Node, workload: Sequence[Value] = ()) -> None:
        self.node = editing.create(REGION, workload, (), before=before, origin=origin)
        self.body = editing.add_block(self.node)
        self.terminator = editing.create("flow.return", (), (), before=self.body.end, origin=origin)
        self.workload = list(self.node.operands)
        self.has_count = False

    def add_result(self, inner: Value, sizes: Sequence[Value]) -> Value:
        node = self.node
        result = Value(None, inner.type, node, len(node.results))
        result.sizes = [Use(size, node, 0) for size in sizes]
        node.results.append(result)
        node.operands += result.sizes
        self.terminator.operands.append(Use(inner, self.terminator, result.index))
        return result

    def yielded(self, result: Value) -> Value:
        return self.terminator.operand(result.index)

    def drop_unused_results(self) -> list[Value]:
        """Returns the values that have lost a use by it."""
        node, returned = self.node, self.terminator.operands
        if all(result.uses for result in node.results):
            return []
        released = [
            use
            for result in node.results
            if not result.uses
            for use in (returned[result.index], *(result.sizes or ()))
        ]
        for use in released:
            del use.value.uses[use]
        node.results = [result for result in node.results if result.uses]
        self.terminator.operands = [returned[result.index] for result in node.results]
        for index, result in enumerate(node.results):
            result.index = self.terminator.operands[index].index = index
        self._order_operands()
        return [use.value for use in released]

    def finish(self) -> None:
        """Gives the op its final operands, attributes and second region."""
        node = self.node
        assert node.recipe is not None
        self._order_operands()
        segments = len(node.operands) - len(self.workload), len(self.workload)
        node.recipe.attributes["operandSegmentSizes"] = node.graph.codec.segment_sizes(segments)
        if self.has_count:
            add_count_region(node, len(self.workload))
        else:
            node.regions = [*node.regions, []]

    def _order_operands(self) -> None:
        sizes = [use for result in self.node.results for use in result.sizes or ()]
        self.node.operands = sizes + self.workload
        for index, use in enumerate(self.node.operands):
            use.index = index
