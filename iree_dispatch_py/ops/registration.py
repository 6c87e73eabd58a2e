"""Lets users describe the ops of their own dialects, and checks what they say."""

from collections.abc import Callable

from iree_dispatch_py.errors import PolicyError, blame_user_code
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.description import (
    PARALLEL,
    REDUCTION,
    AnyDescriber,
    OpDescription,
    describes,
)


def register_op(name: str) -> Callable[[AnyDescriber], AnyDescriber]:
    """Decorates a function that describes the op `name` of your own dialect."""

    def enter(describer: AnyDescriber) -> AnyDescriber:
        def checked(node: Node) -> OpDescription:
            with blame_user_code(f"the description of '{name}'"):
                description = describer(node)
            if problem := _mismatch(description, node):
                raise PolicyError(f"the description of '{name}' {problem}", node.location)
            return description

        describes(name)(checked)
        return describer

    return enter


def _mismatch(description: object, node: Node) -> str | None:
    if not isinstance(description, OpDescription):
        return f"is a {type(description).__name__}, not an OpDescription"
    if not set(description.iterators) <= {PARALLEL, REDUCTION}:
        return f"has iterators other than '{PARALLEL}' and '{REDUCTION}'"
    if description.fusable and len(description.operand_maps) != len(node.operands):
        return f"has {len(description.operand_maps)} maps for {len(node.operands)} operands"
    for index, (map_, use) in enumerate(zip(description.operand_maps, node.operands, strict=False)):
        if map_ is None:
            continue
        if (map_.loops, len(map_.results)) != (description.loops, use.value.type.rank):
            return f"gives operand {index} the map {map_}, which does not fit its loops and rank"
        if not all(0 <= dim < map_.loops for dim in map_.dims):
            return f"gives operand {index} the map {map_}, which uses a loop that it lacks"
    init_types = [use.value.type for i in description.inits for use in node.operands[i : i + 1]]
    if init_types != [result.type for result in node.results]:
        return "needs one init for each result, of the result's type"
    return None
