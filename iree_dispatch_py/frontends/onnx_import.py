"""Imports an ONNX file with IREE's importer. Unlike `iree-import-onnx`, it keeps the node names.

The import runs in a child process: ONNX's converter can crash, and the importer needs the
dialects' Python classes, which our commands do not load.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.locations import node_names
from iree_dispatch_py.bindings.operations import children, descendants, symbol_name
from iree_dispatch_py.bindings.package import import_from_iree
from iree_dispatch_py.errors import BindingsError, CompileError
from iree_dispatch_py.runtime.declarations import INPUTS_KEY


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
    # These need the onnx package.
    from iree_dispatch_py.frontends.onnx_inputs import declared_inputs
    from iree_dispatch_py.frontends.onnx_model import load_model
    from iree_dispatch_py.frontends.onnx_origins import source_lines

    model = load_model(path, sizes)
    importer = import_from_iree("extras.onnx_importer")
    info = importer.ModelInfo(model)
    module = info.create_module().operation
    importer.NodeImporter.define_function(info.main_graph, module).import_all()
    _add_source_lines(module, source_lines(model.graph))
    ir, context = bindings_of(module).ir, module.context
    note = ir.StringAttr.get(json.dumps(declared_inputs(model.graph)), context)
    main = next(op for op in children(module) if symbol_name(op) == model.graph.name)
    main.attributes["iree.reflection"] = ir.DictAttr.get({INPUTS_KEY: note}, context)
    module.verify()
    return module


def _add_source_lines(module: Operation, lines: Mapping[str, tuple[str, int]]) -> None:
    ir, context = bindings_of(module).ir, module.context
    for op in descendants(module) if lines else ():
        for name in lines.keys() & node_names(op.location):
            position = ir.Location.file(*lines[name], 1, context)
            op.location = ir.Location.name(name, position, context)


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
