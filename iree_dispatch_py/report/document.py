"""A whole report, and its forms."""

import json
from dataclasses import MISSING, dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, Self, get_args, get_origin

from iree_dispatch_py.errors import OptionError, printable
from iree_dispatch_py.report.focus import Focus
from iree_dispatch_py.report.model import FunctionReport, Kernel
from iree_dispatch_py.report.remarks import render_remarks

VERSION = 1


@dataclass(frozen=True)
class Report:
    functions: tuple[FunctionReport, ...]
    kernels: tuple[Kernel, ...] = ()
    """Each distinct kernel once. `summary.ranked` puts the costliest first."""
    assumed_size: int | None = None
    """What estimates take for a dynamic size."""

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
        function = function and function.removeprefix("@")
        focus = Focus(function, dispatch, None if line is None else str(line), kernel, node)
        return printable(
            render_remarks(self.functions, self.kernels, self.assumed_size, focus, top)
        )

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **vars(self)}, default=vars, indent=1) + "\n"

    def to_html(self) -> str:
        from iree_dispatch_py.report.page import render_page

        return render_page(self.functions, self.kernels, self.assumed_size)

    def to_dot(self) -> str:
        from iree_dispatch_py.report.dot import render_dot

        return render_dot(self.functions)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            data = json.loads(text, parse_float=_number)
            if not isinstance(data, dict) or "version" not in data:
                raise ValueError("it has no version")
            if (version := data.pop("version")) != VERSION:
                raise ValueError(f"it has version {version!r}")
            report: Self = _load(cls, data, "")
            return report
        except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
            raise OptionError(f"not a report of version {VERSION}: not JSON: {error}") from error
        except ValueError as error:
            raise OptionError(f"not a report of version {VERSION}: {error}") from error


def _number(text: str) -> int | float:
    """JSON has one type of number, and other tools write the size 512 as 512.0."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _load(type_: Any, data: Any, path: str) -> Any:
    """Parsed JSON as a value of `type_`. `path` says where it is, such as `.functions[0].name`."""
    if data is None and type(None) in get_args(type_):
        return None
    if get_origin(type_) is UnionType:
        return _load(get_args(type_)[0], data, path)
    if get_origin(type_) is tuple and isinstance(data, list):
        return tuple(_load(get_args(type_)[0], x, f"{path}[{i}]") for i, x in enumerate(data))
    if isinstance(type_, type) and is_dataclass(type_) and isinstance(data, dict):
        types = {field.name: field.type for field in fields(type_)}
        required = [field.name for field in fields(type_) if field.default is MISSING]
        if unknown := [name for name in data if name not in types]:
            raise ValueError(f"{path}.{unknown[0]} is not a known field")
        if missing := [name for name in required if name not in data]:
            raise ValueError(f"{path}.{missing[0]} is missing")
        return type_(**{name: _load(types[name], data[name], f"{path}.{name}") for name in data})
    if not isinstance(data, (int, float) if type_ is float else get_origin(type_) or type_):
        raise ValueError(f"{path} cannot be {json.dumps(data):.40}")
    return data
