"""`--call`: reads the arguments of one call, given by name or in order."""

import os
import re
import zipfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from iree_dispatch_py.errors import OptionError, did_you_mean
from iree_dispatch_py.runtime.elements import as_array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import Input, complete_inputs, require_fit, shape_of
from iree_dispatch_py.runtime.machines import LocalMachine, Machine
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType
from iree_dispatch_py.runtime.ssh import SshMachine

GivenCall: TypeAlias = "str | os.PathLike[str] | Mapping[str, Input | int] | Sequence[Input]"
"""An .npz file; shapes such as `1x16xi64,1x16xi64`, `ids=1x16xi64` or `batch=1,length=16`; or
the same as a list or a dictionary, which can hold arrays."""

_NUMBERED = re.compile(r"(?:arg|arr_)(\d+)")
_RESULT = re.compile(r"result(\d+)|expected")


class Arguments(NamedTuple):
    name: str
    inputs: tuple[Input, ...]
    expected: tuple[Input, ...]


def calls_of(entry: EntryPoint, options: RunOptions) -> list[Call]:
    """There is at least one, and all share a machine."""
    given = [read_call(entry, each, number) for number, each in enumerate(options.calls, 1)]
    if not given:
        given = [Arguments("", complete_inputs(entry, options.inputs), tuple(options.expected))]
    machine: Machine = LocalMachine(options.tools)
    if options.host is not None:
        machine = SshMachine(options.host, options.tools, options.ssh_config)
    return [
        Call(entry, inputs, tuple(options.flags), options.timeout, machine, name, expected)
        for name, inputs, expected in given
    ]


def read_call(entry: EntryPoint, given: GivenCall, number: int) -> Arguments:
    """Arguments that are left out, and shapes without values, are seeded."""
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else f"call {number}"
    try:
        values = _by_key(given)
        results = {
            int(match[1] or 0): values.pop(key)
            for key in list(values)
            if key not in entry.names and (match := _RESULT.fullmatch(key))
        }
        count = len(entry.results) if results else 0  # It is 0 where they are not declared.
        if count and max(results) >= count:
            raise OptionError(f"@{entry.name} has no result {max(results)}")
        expected = tuple(results.get(each, "(ignored)") for each in range(count))
        return Arguments(name, complete_inputs(entry, _in_order(entry, values)), expected)
    except OptionError as error:
        raise OptionError(f"{name}: {error.message}") from None


def _by_key(given: GivenCall) -> dict[str, Input]:
    if isinstance(given, os.PathLike) or (isinstance(given, str) and given.endswith(".npz")):
        given = _read_file(given)
    elif isinstance(given, str):
        words = [word.rpartition("=") for word in given.split(",")]
        given = {key or f"arg{i}": value for i, (key, _, value) in enumerate(words)}
    elif isinstance(given, list | tuple):
        given = {f"arg{i}": value for i, value in enumerate(given)}
    if not isinstance(given, Mapping):
        raise OptionError("a call must be a path, a list or a dictionary")
    return {key: _as_input(value) for key, value in given.items()}


def _as_input(value: object) -> Input:
    if isinstance(value, str | int):
        return str(value)
    array = as_array(value)
    return str(array) if array.dtype.kind == "U" else array


def _read_file(path: str | os.PathLike[str]) -> dict[str, Input]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            return dict(arrays)
    except OSError as error:
        raise OptionError(error.strerror or str(error)) from None
    except (ValueError, EOFError, zipfile.BadZipFile):
        raise OptionError("it is not a file of arrays, as numpy.savez writes") from None


def _in_order(entry: EntryPoint, values: Mapping[str, Input]) -> list[Input | None]:
    size_names = [name for names in entry.size_names for name in names if name]
    inputs: list[Input | None] = [None] * len(entry.arguments)
    sizes: dict[str, int] = {}
    for place, (key, value) in enumerate(values.items()):
        if key in entry.names:
            position = entry.names.index(key)
        elif numbered := _NUMBERED.fullmatch(key):
            position = int(numbered[1])
        elif key in size_names:
            if not str(value).isdecimal():
                raise OptionError(f"the size {key} must be a whole number, not '{value}'")
            sizes[key] = int(str(value))
            continue
        elif entry.names:
            known = list(dict.fromkeys([*entry.names, *size_names]))
            hint = did_you_mean(key, known) or f"; it has {', '.join(known)}"
            raise OptionError(f"@{entry.name} has no input or dynamic size '{key}'{hint}")
        else:
            position = place
        if position >= len(inputs):
            raise OptionError(f"@{entry.name} takes only {len(inputs)} inputs")
        if inputs[position] is not None:
            raise OptionError(f"input {position} is given twice")
        inputs[position] = _checked(entry, position, value)
    return _with_named_sizes(entry, inputs, sizes)


def _checked(entry: EntryPoint, position: int, value: Input) -> Input:
    argument = entry.arguments[position]
    if not isinstance(value, str):
        require_fit(entry, position, value)
    elif isinstance(argument, TensorType) and shape_of(value) is None:
        example = str(argument).replace("?", "8")
        raise OptionError(f"'{value[:60]}' is neither an .npz file nor a shape like {example}")
    return value


def named_sizes(
    entry: EntryPoint, inputs: Sequence[Input | None], given: Mapping[str, int]
) -> dict[str, int]:
    """Raises if two sizes of one name differ, which only an optimized module checks."""
    sizes = dict(given)
    for value, names in zip(inputs, entry.size_names, strict=False):
        shape = shape_of(value) if value is not None else None
        for name, size in zip(names, shape or (), strict=False):
            if name and sizes.setdefault(name, size) != size:
                raise OptionError(f"the size {name} is both {sizes[name]} and {size}")
    return sizes


def _with_named_sizes(
    entry: EntryPoint, inputs: list[Input | None], sizes: dict[str, int]
) -> list[Input | None]:
    """Sizes that share a name are equal, which gives the shapes of inputs that were left out."""
    sizes = named_sizes(entry, inputs, sizes)
    for position, names in enumerate(entry.size_names):
        argument = entry.arguments[position]
        if inputs[position] is None and isinstance(argument, TensorType):
            pairs = list(zip(argument.shape, names, strict=False))
            filled = tuple(sizes.get(name) if size is None else size for size, name in pairs)
            if None not in filled and len(filled) == len(argument.shape):
                inputs[position] = str(TensorType(filled, argument.element))
    return inputs
