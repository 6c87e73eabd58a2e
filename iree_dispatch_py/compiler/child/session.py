"""A module in memory, and IREE's pipelines to run on it.

`iree.compiler.api` wraps only part of IREE's C API (`embedding_api.h`), so this calls the rest
itself. IREE prints its diagnostics, and a failure ends the process with the code 1.
"""

import codecs
import ctypes
import mmap
import os
import re
import signal
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from iree_dispatch_py.bindings import Operation, load_bindings
from iree_dispatch_py.bindings.locations import source_position
from iree_dispatch_py.bindings.operations import children, symbol_name
from iree_dispatch_py.bindings.package import import_from_iree
from iree_dispatch_py.bindings.parsing import BYTECODE_MAGIC, to_bytecode
from iree_dispatch_py.compiler.child.weights import Weights
from iree_dispatch_py.compiler.settings import Settings

_api: Any = import_from_iree("api.ctypes_dl")
_ir = load_bindings("iree").ir


class Session:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        words = [b"iree-compile", *map(os.fsencode, settings.library_flags)]
        self._argv = (ctypes.c_char_p * len(words))(*words)  # LLVM keeps the pointers.
        # IREE's signal handlers stay off: after an abort inside malloc, they wait for its lock.
        _api._dylib.ireeCompilerSetupGlobalCL(len(words), self._argv, b"", False)
        self._session = _api.Session()
        self._module: Operation = None
        self._buffers: list[mmap.mmap | bytearray] = []

    def load(self, descriptor: int, name: str) -> None:
        """Its locations and diagnostics call the file `name`."""
        self._load(buffer := _content(descriptor), name)
        if isinstance(buffer, mmap.mmap):
            buffer.madvise(mmap.MADV_DONTNEED)  # The parser has copied the weights.

    def load_bytecode(self, bytecode: bytes) -> None:
        self._load(_aligned(bytecode), "")

    def limit_cpu_time(self, seconds: float) -> None:
        """The signal `SIGPROF` ends the process when it has used that much more."""
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def _load(self, buffer: mmap.mmap | bytearray, name: str) -> None:
        settings = self._settings
        self._invocation = self._session.invocation()
        self._invocation.enable_console_diagnostics()
        self._call("SetVerifyIR", settings.verify)
        if folder := settings.dump_compilation_phases_to:
            self._call("SetDumpCompilationPhasesTo", os.fsencode(folder))
        if pattern := settings.remarks_filter:
            self._call("SetupRemarks", *map(os.fsencode, (pattern, settings.remarks_output_file)))
        self._weights = Weights()
        self._buffers.append(buffer)  # The context may point into it.
        is_text = isinstance(buffer, bytearray)
        source = ctypes.c_void_p()
        error = _api._dylib.ireeCompilerSourceWrapBuffer(
            self._session._session_p,
            os.fsencode(name),
            (ctypes.c_char * len(buffer)).from_buffer(buffer),
            len(buffer),
            is_text,
            ctypes.byref(source),
        )
        _check(error)
        _ = self._session.context  # The bindings must own the context before they see an op.
        _require(self._invocation.parse_source(_api.Source(self._session, source, buffer)))
        self._module = self._invocation.export_module()

    def apply(self, function: Callable[..., object], *arguments: object) -> object:
        return function(self._module, *arguments)

    def run_phases(self, after: str, through: str) -> None:
        self._call("SetCompileFromPhase", after.encode())
        self._call("SetCompileToPhase", through.encode())
        _require(self._invocation.execute())

    def run_passes(self, pipeline: str) -> None:
        _require(self._invocation.execute_text_pass_pipeline(pipeline))

    def compile_executable(self) -> None:
        _require(self._invocation.execute(_api.PipelineType.IREE_COMPILER_PIPELINE_HAL_EXECUTABLE))

    def dump_phase(self, folder: str, phase: str) -> None:
        """Does for a phase of ours what `--dump-compilation-phases-to` does for IREE's."""
        path = Path(folder, f"{_module_name(self._module)}.{phase}.mlir")
        self.run_passes(f"iree-util-dump-module{{path={{{path}}}}}")

    def module_without_weights(self) -> bytes:
        """The module as bytecode, with a placeholder for each large constant."""
        with self._weights.set_aside(self._module):
            return to_bytecode(self._module)

    def replace_module(self, bytecode: bytes) -> None:
        """Takes back what `module_without_weights` gave, after a pass has changed it."""
        try:
            changed = _ir.Module.parse(bytecode, self._module.context)
        except _ir.MLIRError as error:
            sys.exit(str(error))
        self._weights.put_back(changed.operation)
        for op in list(children(self._module)):
            op.erase()
        for op in list(children(changed.operation)):
            self._module.regions[0].blocks[0].append(op)

    def write_bytecode(self, descriptor: int) -> None:
        self._write(descriptor, "IRBytecode", -1)

    def write_output(self, descriptor: int) -> None:
        settings, form = self._settings, self._settings.output_format
        if settings.compile_to == "end" and form != "vm-asm":
            self._write(descriptor, "VMCSource" if form == "vm-c" else "VMBytecode")
        elif settings.emit_mlir_bytecode:
            self._write(descriptor, "IRBytecode", settings.emit_mlir_bytecode_version)
        else:
            self._write(descriptor, "IR")

    def _write(self, descriptor: int, form: str, *arguments: int) -> None:
        handle = ctypes.c_void_p()
        _check(_function("ireeCompilerOutputOpenFD")(descriptor, ctypes.byref(handle)))
        with _api.Output(handle):
            _check(self._call(f"Output{form}", handle, *arguments))

    def _call(self, name: str, *arguments: object) -> int | None:
        invocation = ctypes.c_void_p(self._invocation._inv_p)
        result: int | None = _function(f"ireeCompilerInvocation{name}")(invocation, *arguments)
        return result


def _function(name: str) -> Any:
    """A function of the C API that returns an error or nothing."""
    function = getattr(_api._dylib, name)
    function.restype = ctypes.c_void_p
    return function


def _check(error: int | None) -> None:
    if error:
        sys.exit(f"error: {_api._dylib.ireeCompilerErrorGetMessage(error).decode()}")


def _require(success: bool) -> None:
    if not success:
        sys.exit(1)


def _content(descriptor: int) -> mmap.mmap | bytearray:
    """Text with a closing null, or bytecode at the start of a page, as aligned weights need."""
    if stat.S_ISREG(os.fstat(descriptor).st_mode) and os.pread(descriptor, 4, 0) == BYTECODE_MAGIC:
        return mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY)
    content = bytearray()
    while chunk := os.read(descriptor, 1 << 20):
        content += chunk
    if not content.startswith(BYTECODE_MAGIC):
        del content[: 3 * content.startswith(codecs.BOM_UTF8)]
        content.append(0)
        return content
    return _aligned(content)


def _aligned(content: bytes | bytearray) -> mmap.mmap:
    aligned = mmap.mmap(-1, len(content))
    aligned.write(content)
    return aligned


def _module_name(module: Operation) -> str:
    """IREE's `guessModuleName`."""
    if name := symbol_name(module):
        return name
    position = source_position(module.location)
    return re.sub(r"\W", "_", Path(position.file).stem, flags=re.ASCII) if position else "module"
