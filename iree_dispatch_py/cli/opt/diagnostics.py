"""Prints diagnostics as MLIR's tools do: place, severity, message, source line and caret."""

import re
import sys
from functools import cached_property

from iree_dispatch_py.bindings.diagnostics import Diagnostic
from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.bindings.parsing import UNNAMED
from iree_dispatch_py.cli.input.source import Source, is_bytecode
from iree_dispatch_py.errors import printable

_WIDTH = 240  # Of the excerpt from a longer line, which may hold megabytes of weights.
_VISIBLE = dict.fromkeys((*range(32), 127), "?") | {ord("\t"): " "}


class DiagnosticPrinter:
    def __init__(self, source: Source) -> None:
        self._source = source

    def print(self, diagnostic: Diagnostic) -> None:
        position = diagnostic.position
        place, excerpt = str(position or self._source.name), ""
        if position and position.file in (self._source.name, UNNAMED):
            place = str(position._replace(file=self._source.name))
            excerpt = self._excerpt(position)
        text = f"{place}: {diagnostic.severity}: {diagnostic.message}{excerpt}"
        print(printable(text), file=sys.stderr)
        for note in diagnostic.notes:
            self.print(note)

    def _excerpt(self, position: SourcePosition) -> str:
        ends = self._line_ends
        if not 0 < position.line < len(ends):
            return ""
        with self._source.view() as content:
            line = content[ends[position.line - 1] + 1 : ends[position.line]]
        return underline(line, position.column)

    @cached_property
    def _line_ends(self) -> list[int]:
        with self._source.view() as content:
            if is_bytecode(content):
                return []
            return [-1, *(match.start() for match in re.finditer(b"\n", content)), len(content)]


def underline(line: bytes, column: int) -> str:
    """Two more lines for a message: `line`, and a caret under its byte number `column`."""
    offset = max(column - 1, 0)
    start = max(offset - _WIDTH // 2, 0) if len(line) > _WIDTH else 0
    before = line[start:offset].decode(errors="replace")
    after = line[offset : start + _WIDTH].rstrip(b"\r").decode(errors="replace")
    return f"\n{(before + after).translate(_VISIBLE)}\n{' ' * len(before)}^"
