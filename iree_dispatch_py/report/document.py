"""A whole report, and its forms."""

import json
from dataclasses import dataclass
from typing import Self

from iree_dispatch_py.errors import OptionError, printable
from iree_dispatch_py.report.focus import Focus
from iree_dispatch_py.report.model import (
    Advice,
    Copy,
    FunctionReport,
    Kernel,
    Limits,
    Tuning,
    fields_of,
)

VERSION = 1


@dataclass(frozen=True)
class Report:
    functions: tuple[FunctionReport, ...]
    kernels: tuple[Kernel, ...] = ()
    """Each distinct kernel once. `summary.ranked` puts the costliest first."""
    assumed_size: int | None = None
    """What estimates take for a dynamic size."""
    model: str | None = None
    """The name of its file."""
    call_seconds: float | None = None
    """Measured: one whole call of the model, with what lies outside the kernels."""
    copies: tuple[Copy, ...] = ()
    outside_advice: Advice | None = None
    """About the time outside the kernels, if that is much."""
    limits: Limits | None = None
    tuning: Tuning | None = None

    def to_text(
        self,
        *,
        function: str | None = None,
        dispatch: int | None = None,
        line: int | str | None = None,
        kernel: str | None = None,
        node: str | None = None,
        top: int | None = None,
    ) -> str:
        """What `--explain` prints. `line` is a number or `FILE:LINE`."""
        from iree_dispatch_py.report.remarks import render_remarks

        function = function and function.removeprefix("@")
        focus = Focus(function, dispatch, None if line is None else str(line), kernel, node)
        return printable(render_remarks(self, focus, top))

    def to_json(self) -> str:
        return (
            json.dumps({"version": VERSION, **fields_of(self)}, default=fields_of, indent=1) + "\n"
        )

    def to_html(self) -> str:
        from iree_dispatch_py.report.page import render_page

        return render_page(self)

    def to_dot(self) -> str:
        from iree_dispatch_py.report.dot import render_dot

        return render_dot(self.functions, self.kernels)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        import msgspec

        try:
            data = json.loads(text, parse_float=_number)
            if not isinstance(data, dict) or "version" not in data:
                raise ValueError("it has no version")
            if (version := data["version"]) != VERSION:
                raise ValueError(f"it has version {version!r}")
            return msgspec.convert(data, cls)
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise OptionError(f"not a report of version {VERSION}: not JSON: {error}") from error
        except ValueError as error:
            raise OptionError(f"not a report of version {VERSION}: {error}") from error


def _number(text: str) -> int | float:
    """JSON has one type of number, and other tools write the size 512 as 512.0."""
    value = float(text)
    return int(value) if value.is_integer() else value
