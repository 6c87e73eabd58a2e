"""The only code that knows which MLIR package, and which version of it, is in use."""

from iree_dispatch_py.bindings.package import (
    Attribute,
    Bindings,
    Block,
    Context,
    Location,
    Module,
    Operation,
    Region,
    Type,
    Value,
    bindings_of,
    load_bindings,
)

__all__ = [
    "Attribute",
    "Bindings",
    "Block",
    "Context",
    "Location",
    "Module",
    "Operation",
    "Region",
    "Type",
    "Value",
    "bindings_of",
    "load_bindings",
]
