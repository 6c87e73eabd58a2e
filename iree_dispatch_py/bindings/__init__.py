"""The only code that imports an MLIR package, or asks which one and which version is in use.

What the rest of the code assumes of the bindings:

- Handles. Newer bindings make a handle on each access, and erasing an op invalidates only the one
  used. The writer erases last, users first.
- Handles on IREE 3.1. There is one for each address, and a native pass invalidates all inside its
  target. One that outlives its op harms a later op at that address, so `ContextCache` drops them
  after a pass. On the others that frees the module without the cycle collector.
- Hashes. Newer bindings hash an op by its operands, so an op is a key only while it is unchanged,
  and a wide one is slow.
- Use lists. `Value.uses` is in MLIR's order. It only matters among several uses of one op by one
  group.
- Contexts. Ops are made with an explicit location and insertion point. A dialect must be loaded, or
  unregistered ones allowed, before an op is made; neither may change while a `PassManager` runs.
- Threads. No Python runs on MLIR's threads. The command turns them off, since a diagnostic there
  would wait for the GIL.
- Diagnostics. One is valid only inside its handler. `MLIRError` holds them only while
  `emit_error_diagnostics` is off.
- Missing interfaces. The bindings have no dominance, tiling or shape reification, and only IREE
  3.14's have effects; `graph/` and `ops/` stand in.
"""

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
