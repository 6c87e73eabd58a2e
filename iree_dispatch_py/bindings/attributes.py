"""Reads the attributes of IREE's dialects, for which no bindings have classes."""

from iree_dispatch_py.bindings.package import Attribute, bindings_of


def is_instance(attribute: Attribute | None, name: str) -> bool:
    """Whether it is a `#name<...>`. The bindings give an attribute's name only by printing it."""
    return str(attribute).startswith(f"#{name}<")


def parameters_of(attribute: Attribute | None, name: str) -> list[Attribute]:
    """`a` and `b` of `#name<a, b>`. Empty for another attribute, or if they are not attributes.

    MLIR's parser reads them as the array `[a, b]`. That fails on an alias, which upstream MLIR
    leaves unresolved inside an attribute of a dialect that it does not know.
    """
    if attribute is None or not is_instance(attribute, name):
        return []
    ir, context = bindings_of(attribute).ir, attribute.context
    parameters = str(attribute).removeprefix(f"#{name}<").rpartition(">")[0]
    with context.attach_diagnostic_handler(lambda _: True):
        try:
            return list(ir.Attribute.parse(f"[{parameters}]", context))
        except ir.MLIRError:
            return []


def keywords_of(attribute: Attribute, name: str) -> dict[str, Attribute]:
    """Those of `#name<a = x, b = y>`, which MLIR's parser reads as a dictionary."""
    parameters = str(attribute).removeprefix(f"#{name}<").rpartition(">")[0]
    entries = bindings_of(attribute).ir.Attribute.parse(f"{{{parameters}}}", attribute.context)
    return {entries[index].name: entries[index].attr for index in range(len(entries))}


def string_entries(dictionary: Attribute) -> dict[str, str]:
    """The entries of a dictionary attribute that are strings."""
    ir = bindings_of(dictionary).ir
    count = len(dictionary) if isinstance(dictionary, ir.DictAttr) else 0
    entries = (dictionary[index] for index in range(count))
    return {
        entry.name: entry.attr.value_bytes.decode(errors="replace")
        for entry in entries
        if isinstance(entry.attr, ir.StringAttr)
    }
