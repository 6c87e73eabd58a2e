"""What a compiled module says of its functions. IREE's runtime must be installed to read it."""

import importlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from iree_dispatch_py.errors import OptionError, needing_extra
from iree_dispatch_py.runtime.signature import ASYNC_SUFFIX, EntryPoint, TensorType, ValueType

INPUTS_KEY = "iree-dispatch-py.inputs"
"""IREE declares nothing for an ONNX model, so its import leaves its inputs here, as JSON."""

_DECLARED_ARGUMENT = re.compile(r"%[^\s:]+: (?:tensor<((?:[\d?]+x)*)(\w+(?:<\w+>)?)|([!\w.]+))")


class DeclaredInput(NamedTuple):
    name: str
    sizes: Sequence[int | str]
    """A dynamic size is its name, or an empty string."""
    element: str


def with_declared_names(entry: EntryPoint, inputs: Sequence[DeclaredInput]) -> EntryPoint:
    sizes = (tuple(n if isinstance(n, str) else "" for n in each.sizes) for each in inputs)
    return replace(entry, names=tuple(each.name for each in inputs), size_names=tuple(sizes))


def iree_runtime() -> Any:
    with needing_extra("iree"):
        return importlib.import_module("iree.runtime")


def open_module(module: bytes | str | os.PathLike[str], instance: Any) -> Any:
    """Gives IREE's `VmModule`. It holds a copy, so the file may be built again meanwhile."""
    content = module if isinstance(module, bytes) else Path(module).read_bytes()
    try:
        return iree_runtime().VmModule.copy_buffer(instance, content)
    except (ValueError, RuntimeError, IndexError) as error:
        name = "this" if isinstance(module, bytes) else f"'{module}'"
        reason = str(error).rpartition("; ")[2]
        raise OptionError(
            f"{name} is not a module that IREE's runtime can load: {reason}"
        ) from None


def declared_entry_points(module: Any) -> list[EntryPoint]:
    """They lack their results, and also their arguments if the module does not declare them."""
    names = [name for name in module.function_names if not name.startswith("__")]
    return [
        _entry_point(name, module.lookup_function(name).reflection)
        for name in names
        if not (name.endswith(ASYNC_SUFFIX) and name.removesuffix(ASYNC_SUFFIX) in names)
    ]


def _entry_point(name: str, notes: dict[str, str]) -> EntryPoint:
    if INPUTS_KEY in notes:
        inputs = [DeclaredInput(*each) for each in json.loads(notes[INPUTS_KEY])]
        types = (
            TensorType(tuple(None if isinstance(n, str) else n for n in each.sizes), each.element)
            for each in inputs
        )
        return with_declared_names(EntryPoint(name, tuple(types), ()), inputs)
    declared = notes.get("iree.abi.declaration", "").partition(") -> (")[0]
    arguments: list[ValueType] = [
        other or TensorType(tuple(None if n == "?" else int(n) for n in sizes.split("x")[:-1]), of)
        for sizes, of, other in _DECLARED_ARGUMENT.findall(declared)
    ]
    return EntryPoint(name, tuple(arguments), ())
