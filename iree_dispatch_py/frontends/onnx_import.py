"""Imports an ONNX file with IREE's importer. Unlike `iree-import-onnx`, it keeps the node names.

The import runs in a child process: ONNX's converter can crash, and the importer needs the
dialects' Python classes, which our commands do not load.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.package import import_from_iree
from iree_dispatch_py.errors import BindingsError, CompileError


def is_onnx(model: object) -> bool:
    return isinstance(model, str | os.PathLike) and os.fspath(model).lower().endswith(".onnx")


def external_files(path: str) -> list[str]:
    """Those that hold the model's weights."""
    with suppress(Exception):  # The import will say what is wrong.
        from iree_dispatch_py.frontends.onnx_weights import files_of

        return files_of(path)
    return []


def import_onnx(
    path: str, sizes: Sequence[str], bytecode: IO[bytes], diagnostics: Callable[[str], None]
) -> None:
    """Writes the model to the file `bytecode`, in the torch dialect. `sizes` are `NAME=N,...`."""
    done = subprocess.run(
        [sys.executable, "-Pm", __name__, path, *sizes],
        stdin=subprocess.DEVNULL,
        stdout=bytecode,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    text = done.stderr.decode(errors="replace")
    if done.returncode:
        raise CompileError(f"cannot import '{path}': {text.strip() or 'the importer crashed'}")
    if text:
        diagnostics(text)


def imported_module(path: str, sizes: Sequence[str]) -> Operation:
    """What the child process writes."""
    from iree_dispatch_py.frontends.onnx_model import load_model  # It needs the onnx package.

    model = load_model(path, sizes)
    importer = import_from_iree("extras.onnx_importer")
    info = importer.ModelInfo(model)
    module = info.create_module().operation
    importer.NodeImporter.define_function(info.main_graph, module).import_all()
    module.verify()
    return module


def _main(path: str, *sizes: str) -> None:
    try:
        module = imported_module(path, sizes)
    except (ImportError, BindingsError) as error:
        sys.exit(f"{error}; pip install '.[iree]' in a checkout brings onnx and IREE's importer")
    except Exception as error:  # These libraries have no common base for a bad model.
        sys.exit(str(error) or repr(error))
    module.write_bytecode(sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
