"""What is known of the global behind a `util.global.load`."""

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import children, enclosing, string_attribute, symbol_name
from iree_dispatch_py.graph.model import Node, once_per_node

LOAD = "util.global.load"


def is_constant(load: Node) -> bool:
    declaration = _declaration(load)
    return declaration is not None and "is_mutable" not in declaration.attributes


@once_per_node
def may_be_forwarded(load: Node) -> bool:
    """Whether IREE may replace it by the value that was stored. It joins all initializers."""
    if load.graph.function.name == "util.initializer":
        declaration = _declaration(load)
        if declaration is None or "initial_value" not in declaration.attributes:
            return True
    stores = (n for n in load.graph.nodes if n.name == "util.global.store" and not n.is_erased)
    # In an entry point without loops, a later store cannot reach it. State is updated that way.
    is_public = string_attribute(load.graph.function, "sym_visibility") in (None, "public")
    if is_public and load.parent is None and len(load.graph.body) == 1:
        stores = (store for store in stores if store.serial < load.serial)
    return any(store.attribute("global") == load.attribute("global") for store in stores)


def _declaration(load: Node) -> Operation | None:
    module, memo = enclosing(load.graph.function, "builtin.module"), load.graph.cache.memo
    if (key := (_declaration, module)) not in memo:
        memo[key] = {symbol_name(op): op for op in children(module)} if module else {}
    return memo[key].get(load.required_attribute("global").value)
