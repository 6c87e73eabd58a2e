"""Keeps the aliases that MLIR would lose.

MLIR holds an attribute or type of an unknown dialect as text, and does not see the aliases in that
text: it would print `#hal.device.target<[#cpu]>` and no `#cpu = ...`.
"""

import re

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.cli.source import Source, is_bytecode

_ALIAS = rb"[#!][A-Za-z_][\w$]*+(?![.<])"
_DEFINITION = re.compile(rb"^[ \t]*(%s)[ \t]*=.*(?:\n[ \t]+[^\s\"%%].*)*" % _ALIAS, re.MULTILINE)
_OPAQUE = re.compile(rb"[#!](?:flow|hal|iree_\w+|stream|util)[.<]")


def lost_definitions(source: Source, module: Operation) -> bytes:
    """The input's own lines that define them. They only hold for output in local scope."""
    if module.context.is_registered_operation("flow.return"):
        return b""
    with source.view() as content:
        if is_bytecode(content) or not _OPAQUE.search(content):
            return b""
        definitions = {match[1]: match[0] for match in _DEFINITION.finditer(content)}
    if not definitions:
        return b""
    # In local scope MLIR writes out every alias that it knows of.
    text = module.get_asm(
        binary=True, use_local_scope=True, assume_verified=True, large_elements_limit=1
    )
    needed = set(re.findall(_ALIAS, text))
    kept = []
    for name, definition in reversed(definitions.items()):
        if name in needed:
            needed.update(re.findall(_ALIAS, definition))
            kept.append(definition + b"\n")
    return b"".join(reversed(kept))
