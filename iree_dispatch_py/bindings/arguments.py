"""Reads block arguments."""

from iree_dispatch_py.bindings.package import Location, Value


def argument_location(argument: Value) -> Location:
    """Stands in for `Value.location`, which IREE 3.1 lacks; there it is the parent op's."""
    return getattr(argument, "location", None) or argument.owner.owner.location
