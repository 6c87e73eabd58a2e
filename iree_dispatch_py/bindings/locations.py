"""Reads locations. IREE 3.1 has no accessors for them, so this goes by their printed form."""

import re
from typing import NamedTuple

from iree_dispatch_py.bindings.package import Location

# Every string is matched, so that a search never starts inside one.
_STRING_AND_POSITION = re.compile(r'"((?:[^"\\]|\\.)*)"(?::(\d+)(?::(\d+))?)?')
_NAME = re.compile(r'(?:[(\[]|, | at )"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|.)")


class SourcePosition(NamedTuple):
    """A place in a file. Lines and columns count from 1; columns count bytes."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def source_position(location: Location) -> SourcePosition | None:
    """The position that MLIR would show: a callee before its caller, the first of a fused list."""
    for match in _STRING_AND_POSITION.finditer(str(location)):
        file, line, column = match.groups()
        if line:
            return SourcePosition(_unescape(file), int(line), int(column or 0))
    return None


def describe_location(location: Location) -> str:
    """`file:line:column` where there is one, or else the location's name, or else `unknown`."""
    if position := source_position(location):
        return str(position)
    name = _NAME.search(str(location))
    return _unescape(name[1]) if name else "unknown"


def _unescape(text: str) -> str:
    def byte(match: re.Match[bytes]) -> bytes:
        return match[1] if len(match[1]) == 1 else bytes([int(match[1], 16)])

    return _ESCAPE.sub(byte, text.encode()).decode(errors="replace") if "\\" in text else text
