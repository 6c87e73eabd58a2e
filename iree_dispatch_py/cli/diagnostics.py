"""Prints diagnostics as MLIR's tools do: place, severity, message, source line and caret."""

import sys
from functools import cached_property

from iree_dispatch_py.bindings.diagnostics import Diagnostic
from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.bindings.parsing import UNNAMED
from iree_dispatch_py.cli.source import Source, is_bytecode

_WIDTH = 240  # Of the excerpt from a longer line, which may hold megabytes of weights.
_VISIBLE = {code: "?" for code in (*range(32), 127)} | {ord("\t"): " "}


class DiagnosticPrinter:
    def __init__(self, source: Source) -> None:
        self._source = source

    def is_in_source(self, position: SourcePosition | None) -> bool:
        return position is not None and position.file in (self._source.name, UNNAMED)

    def print(self, diagnostic: Diagnostic) -> None:
        position = diagnostic.position
        place, excerpt = str(position or self._source.name), ""
        if position and self.is_in_source(position):
            place = str(position._replace(file=self._source.name))
            if 0 < position.line <= len(self._lines):
                excerpt = underline(self._lines[position.line - 1], position.column)
        print(f"{place}: {diagnostic.severity}: {diagnostic.message}{excerpt}", file=sys.stderr)
        for note in diagnostic.notes:
            self.print(note)

    @cached_property
    def _lines(self) -> list[bytes]:
        with self._source.view() as content:
            return [] if is_bytecode(content) else content[:].split(b"\n")


def underline(line: bytes, column: int) -> str:
    """Two more lines for a message: `line`, and a caret under its byte number `column`."""
    offset = max(column - 1, 0)
    start = max(offset - _WIDTH // 2, 0) if len(line) > _WIDTH else 0
    before = line[start:offset].decode(errors="replace")
    after = line[offset : start + _WIDTH].rstrip(b"\r").decode(errors="replace")
    return f"\n{(before + after).translate(_VISIBLE)}\n{' ' * len(before)}^"
