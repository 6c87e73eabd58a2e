"""One line on a terminal that says what is running."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_ERASE = "\r\x1b[K"


class StatusLine:
    """Shows nothing unless standard error is a terminal."""

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(_ERASE + text, end="", file=sys.stderr, flush=True)

    def write(self, text: str) -> None:
        """Writes text that stays."""
        self.show("")
        sys.stderr.write(text)


@contextmanager
def status_line() -> Iterator[StatusLine]:
    line = StatusLine()
    try:
        yield line
    finally:
        line.show("")
