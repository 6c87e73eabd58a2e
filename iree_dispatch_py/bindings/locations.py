"""Reads and marks locations. IREE 3.1 has no accessors, so this goes by their printed form."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from iree_dispatch_py.bindings.package import Location, bindings_of
from iree_dispatch_py.errors import DispatchError, PlanError, printable

UNKNOWN = "unknown"
_OURS = "iree-dispatch-py."

# Every string is matched, so that a search never starts inside one.
_STRING_AND_POSITION = re.compile(r'"((?:[^"\\]|\\.)*)"(?::(\d+)(?::(\d+))?)?')
_STRING_OR_BRACKET = re.compile(r'"((?:[^"\\]|\\.)*)"(:\d|\()?|->|fused\[|[()<>[\],]')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|.)")


class SourcePosition(NamedTuple):
    """A place in a file. Lines and columns count from 1; columns count bytes."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Mark(NamedTuple):
    """A note in an op's location. No pass reads one, and an op that is rebuilt keeps it."""

    kind: str
    is_shipped: bool = False
    """Then it is a name: IREE writes metadata into a module differently from run to run."""

    def on(self, locations: Sequence[Location], value: object) -> Location:
        """`value` is a word or a number."""
        ir, context = bindings_of(locations[0]).ir, locations[0].context
        label = f"{_OURS}{self.kind}.{value}"
        if self.is_shipped:
            return ir.Location.fused(
                [*locations, ir.Location.name(label, context=context)], None, context
            )
        return ir.Location.fused(list(locations), ir.StringAttr.get(label, context), context)

    def values(self, location: Location | str) -> list[str]:
        return re.findall(rf'"{_OURS}{self.kind}\.([\w-]+)"', str(location))


def source_position(location: Location) -> SourcePosition | None:
    """The position that MLIR would show: a callee before its caller, the first of a fused list."""
    for match in _STRING_AND_POSITION.finditer(str(location)):
        file, line, column = match.groups()
        if line:
            return SourcePosition(_unescape(file), int(line), int(column or 0))
    return None


def error_position(error: DispatchError) -> SourcePosition | None:
    if isinstance(error, PlanError) and error.position:
        return SourcePosition(*error.position)
    return source_position(error.location) if error.location else None


def describe_location(location: Location) -> str:
    """`file:line:column` where there is one, or else the location's name, or else `unknown`."""
    if position := source_position(location):
        return str(position)
    return next(iter(node_names(location)), UNKNOWN)


def node_names(location: Location, *, only_own: bool = False) -> tuple[str, ...]:
    """The names that a front end gave: ONNX nodes, and the scopes of JAX and PyTorch.

    JAX puts its Python stack below the scope, as names around file positions. Those are left out.
    MLIR appends the locations of the constants that it folds into an op, and constants are shared
    between layers. `only_own` leaves out what follows the first name of such a list.
    """
    return _node_names(str(location), only_own)


@lru_cache(maxsize=4096)
def _node_names(location: str, only_own: bool) -> tuple[str, ...]:
    names: list[str] = []
    around: list[str] = []  # Each open bracket; "name" after a name, "named" once a list has one.
    mark = location.find(f'"{_OURS}rewrite.')  # The first rewrite lists its sources before it.
    for match in _STRING_OR_BRACKET.finditer(location):
        text, follows = match.groups()
        if match[0] in ("(", "<", "[", "fused["):
            around.append(match[0])
        elif match[0] in (")", ">", "]"):
            del around[-1:]
        elif match[0] == "," and only_own and around[-1] == "named" and match.end() > mark:
            around[-1] = "appended"
        elif text is not None and follows in (None, "("):
            child = follows and _STRING_AND_POSITION.match(match.string, match.end())
            is_frame = "name" in around and child and child[2]
            # Between `<` and `>` is the metadata of a fused location. JAX ends an op type with `:`.
            is_hidden = is_frame or "<" in around or "appended" in around
            if text and not (is_hidden or text.endswith(":") or text.startswith(_OURS)):
                names.append(printable(_unescape(text), keep=""))
                around = ["named" if each == "fused[" else each for each in around]
            if follows:
                around.append("name")
    return tuple(dict.fromkeys(names))


def _unescape(text: str) -> str:
    def byte(match: re.Match[bytes]) -> bytes:
        return match[1] if len(match[1]) == 1 else bytes([int(match[1], 16)])

    return _ESCAPE.sub(byte, text.encode()).decode(errors="replace") if "\\" in text else text
