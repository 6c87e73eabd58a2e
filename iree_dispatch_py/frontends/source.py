"""A model in any of its forms, as an open file of MLIR that a child process can read."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple, TypeAlias

from iree_dispatch_py.bindings import Module
from iree_dispatch_py.bindings.diagnostics import verified
from iree_dispatch_py.errors import CompileError
from iree_dispatch_py.frontends.onnx_import import import_onnx, is_onnx

Model: TypeAlias = "str | os.PathLike[str] | bytes | Module"
"""A path, also of an .onnx file, `-` for standard input, MLIR as bytes, or an `ir.Module`.
`frontends.pytorch.exported` turns a PyTorch model into such a path."""

STDIN = "<stdin>"


class Source(NamedTuple):
    file: IO[bytes]
    name: str
    """What locations call it."""


@contextmanager
def open_source(
    model: Model, onnx_dims: Sequence[str], diagnostics: Callable[[str], None]
) -> Iterator[Source]:
    if not isinstance(model, str | os.PathLike):
        with tempfile.TemporaryFile() as file:
            if isinstance(model, bytes):
                file.write(model)
            else:
                verified(model).write_bytecode(file)
            file.seek(0)
            yield Source(file, STDIN)
    elif is_onnx(path := os.fspath(model)):
        with _open(path), tempfile.TemporaryFile() as file:
            import_onnx(path, onnx_dims, file, diagnostics)
            file.seek(0)
            yield Source(file, path)
    elif path != "-":
        with _open(path) as file:
            yield Source(file, path)
    elif sys.__stdin__ is None:
        raise CompileError("cannot read the model: standard input is closed")
    else:
        with open(sys.__stdin__.fileno(), "rb", closefd=False) as file:
            yield Source(file, STDIN)


def _open(path: str) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError as error:
        raise CompileError(f"cannot open the input file '{path}': {error.strerror}") from None
