"""Reads the inputs that a user gave, and completes them with seeded ones."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.ops.integer_ranges import ZERO_OR_ONE
from iree_dispatch_py.runtime.elements import Array, numpy_type
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType, ValueType

Input = str | Array
"""The value of an `--input` flag of `iree-run-module`, or an array."""

_SHAPED = re.compile(r"(?P<sizes>(?:\d+x)*)(?P<element>[a-z][\w<>]*)(?P<values>=.*)?", re.DOTALL)


def choose_entry_point(candidates: Sequence[EntryPoint], function: str | None) -> EntryPoint:
    matches = [each for each in candidates if function in (None, each.name, f"@{each.name}")]
    if len(matches) == 1:
        return matches[0]
    if not candidates:
        raise OptionError("the model has no public function to run")
    problem = "several entry points" if function is None else f"no entry point '{function}'"
    choices = ", ".join(f"--function={each.name}" for each in candidates)
    raise OptionError(f"the model has {problem}; pass one of {choices}")


def complete_inputs(entry: EntryPoint, given: Sequence[Input]) -> tuple[Input, ...]:
    """One input for each argument. Those after `given`, and shapes without values, are seeded.

    A missing argument with dynamic sizes takes the shape of the last given one of its type.
    """
    if any(isinstance(each, str) and each.startswith("*") for each in given):
        return tuple(given)  # All the arrays of a file, however many those are.
    if len(given) > len(entry.arguments):
        raise OptionError(
            f"@{entry.name} takes {len(entry.arguments)} inputs, but {len(given)} were given"
        )
    inputs: list[Input] = []
    shapes: dict[ValueType, tuple[int, ...] | None] = {}
    for position, argument in enumerate(entry.arguments):
        if position < len(given):
            value = _given(entry, position, given[position])
            shapes[argument] = shape_of(value)
        elif isinstance(argument, TensorType):
            shape = shapes.get(argument) or _static_shape(entry, position, argument)
            value = _seeded(entry, position, shape, argument.element)
        else:
            value = _placeholder(argument, position)
        inputs.append(value)
    return tuple(inputs)


def as_arrays(values: Sequence[Input]) -> list[Array | None]:
    """Reads what IREE's tools would. `None` stands for an expected output of `(ignored)`."""
    arrays: list[Array | None] = []
    unread: dict[str, list[Array]] = {}
    for value in values:
        try:
            if not isinstance(value, str):
                arrays.append(np.asarray(value))
            elif value.startswith(("@", "+", "*")):  # The first array, the next one, all the rest.
                if value[0] == "@" or value[1:] not in unread:
                    unread[value[1:]] = _stacked_arrays(value[1:])
                rest = unread[value[1:]]
                arrays += [rest.pop(0) for _ in range(len(rest) if value[0] == "*" else 1)]
            else:
                arrays.append(None if value == "(ignored)" else _parsed(value))
        except (OSError, ValueError, IndexError, OverflowError) as error:
            raise OptionError(f"cannot read the value '{value[:60]}': {error}") from None
    return arrays


def _stacked_arrays(path: str) -> list[Array]:
    with open(path, "rb") as file:
        return [np.lib.format.read_array(file) for _ in iter(file.peek, b"")]


def _parsed(value: str) -> Array:
    text, shape = _SHAPED.fullmatch(value), shape_of(value)
    if not text or shape is None or (dtype := numpy_type(text["element"])) is None:
        raise ValueError("write it as 2xf32=1 2, as 2xf32=@FILE or as @FILE.npy")
    content = (text["values"] or "=0")[1:]
    if content.startswith("@"):
        return np.fromfile(content[1:], dtype).reshape(shape)
    words = re.findall(r"[^\s,\[\]]+", content)
    numbers = np.array([int(each) if dtype.kind in "biu" else float(each) for each in words])
    return np.array(
        numbers.reshape(shape) if len(words) != 1 else np.full(shape, numbers[0]), dtype
    )


def _given(entry: EntryPoint, position: int, value: Input) -> Input:
    argument = entry.arguments[position]
    shape = shape_of(value)
    if isinstance(argument, TensorType) and shape is not None and not _fits(shape, argument):
        name = f"'{value[:60]}'" if isinstance(value, str) else f"an array of shape {shape}"
        raise OptionError(f"input {position} of @{entry.name} is {argument}, but got {name}")
    text = _SHAPED.fullmatch(value) if isinstance(value, str) else None
    if text and not text["values"] and shape is not None and numpy_type(text["element"]):
        return _seeded(entry, position, shape, text["element"])
    return value


def shape_of(value: Input) -> tuple[int, ...] | None:
    if not isinstance(value, str):
        return tuple(value.shape)
    if value.startswith("@") and value.endswith(".npy"):
        try:
            return tuple(np.load(value[1:], mmap_mode="r").shape)
        except (OSError, ValueError, EOFError) as error:
            reason = (
                error.strerror if isinstance(error, OSError) else "not a NumPy array of numbers"
            )
            raise OptionError(f"--input={value}: {reason}") from None
    text = _SHAPED.fullmatch(value)
    return tuple(map(int, text["sizes"].split("x")[:-1])) if text else None


def _fits(shape: tuple[int, ...], argument: TensorType) -> bool:
    return len(shape) == len(argument.shape) and all(
        wanted in (None, size) for size, wanted in zip(shape, argument.shape, strict=True)
    )


def _static_shape(entry: EntryPoint, position: int, argument: TensorType) -> tuple[int, ...]:
    if None in argument.shape:
        leading = entry.arguments[: position + 1]
        flags = [f"--input={each if isinstance(each, TensorType) else 1}" for each in leading]
        example = " ".join(flags if len(flags) <= 6 else [*flags[:2], "...", flags[-1]])
        raise OptionError(
            f"input {position} of @{entry.name} has dynamic sizes; pass {example} with a size for "
            "each '?' (the values, and later inputs of the same type, are then seeded)"
        )
    return tuple(size for size in argument.shape if size is not None)


def _placeholder(argument: str, position: int) -> str:
    if argument == "!hal.buffer_view":  # The function does not read it.
        return "1xf32=1"
    if argument.startswith("!"):
        raise OptionError(f"input {position} is a {argument}, which cannot be seeded; pass --input")
    return "1"


def _seeded(entry: EntryPoint, position: int, shape: tuple[int, ...], element: str) -> Array:
    if (dtype := numpy_type(element)) is None:
        raise OptionError(
            f"input {position} holds {element}, which cannot be seeded; "
            f"pass it as --input={TensorType(shape, element)}=@FILE"
        )
    try:
        return _random_values(shape, dtype, position, entry.ranges.get(position, ZERO_OR_ONE))
    except (MemoryError, ValueError):
        raise OptionError(
            f"input {position}, {TensorType(shape, element)}, does not fit in memory"
        ) from None


def _random_values(
    shape: tuple[int, ...], dtype: "np.dtype[Any]", position: int, allowed: range
) -> Array:
    """Under these, a network whose weights are arguments stays finite."""
    random = np.random.default_rng(position)
    values: Array
    if dtype.kind in "biu":
        values = random.integers(allowed.start, allowed.stop, shape).astype(dtype)
        if shape:  # Each row has both extremes, so a mask hides some of it and never all.
            values[..., -1:] = np.array(allowed[0]).astype(dtype)
            values[..., :1] = allowed[-1]
    elif len(shape) <= 1:  # Scales, biases and variances.
        values = random.uniform(0.5, 1.0, shape)
    else:
        values = random.standard_normal(shape, np.float32)
        if position > 0 and shape[0] > 1:  # Weights, which must not amplify what they multiply.
            values /= math.sqrt(math.prod(shape[1:]) or 1)
    if dtype.kind == "c":
        values = values + 1j * random.permuted(values)
    return np.asarray(values, dtype)
