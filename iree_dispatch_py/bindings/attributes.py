"""Lists an op's attributes."""

from iree_dispatch_py.bindings.package import Attribute, Operation


def listed_attributes(op: Operation) -> dict[str, Attribute]:
    """Stands in for `OpAttributeMap.items`, which IREE 3.1 lacks.

    No bindings list the `<{...}>` properties of an unregistered op.
    """
    attributes = op.attributes
    named = (attributes[index] for index in range(len(attributes)))
    return {each.name: each.attr for each in named}
