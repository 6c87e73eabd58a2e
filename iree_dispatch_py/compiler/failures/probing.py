"""Asks IREE which kernels of a formation it can compile, and compiles none of them twice."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.operations import children, descendants, symbol_name
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.partitioning import Formation
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.worker import Worker, parse_module
from iree_dispatch_py.ops.dispatches import dispatches_in, kernel_functions, kernel_name

KERNEL_TIMEOUT = 60.0
"""The seconds of CPU time after which a kernel counts as hung. Most take less than one."""

_WAITING = 5
"""A child that uses no CPU time, as when its linker hangs, gets this many times its limit."""
_LOWERING = 10
"""The passes on the whole module get this many times a kernel's limit."""


@dataclass(frozen=True)
class KernelSource:
    name: str
    key: str
    """Its text, without the name and the buffer offsets, which change with every other kernel."""
    bytecode: bytes
    launches: list[str]
    """Their locations. Empty for a kernel that the stream phase has made."""


class Prober:
    """All its questions go to one child, until that fails. Close it."""

    def __init__(self, settings: Settings, kernel_timeout: float = KERNEL_TIMEOUT) -> None:
        self.kernel_timeout = kernel_timeout
        self._settings = settings.quiet()
        self._worker: Worker | None = None
        self._failures: dict[str, BuildError | None] = {}

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
            self._worker = None

    def kernels(self, formation: Formation) -> list[KernelSource]:
        """Raises `BuildError` if IREE fails before it comes to translating them."""
        with self._holding(formation.bytecode, _LOWERING * self.kernel_timeout) as worker:
            worker.run(formation.steps)
            worker.advance("flow")
            launches = worker.apply(_launches)
            worker.advance("executable-sources")
            sources = worker.apply(_executables)
        kernels = []
        for name, source in sources.items():
            text, locations = launches.get(name) or (_text(source, name), [])
            kernels.append(KernelSource(name, text, source, locations))
        return kernels

    def failure(self, kernel: KernelSource, *, again: bool = False) -> BuildError | None:
        """What comes of compiling it by itself. With `again`, an earlier success does not count."""
        if kernel.key not in self._failures or (again and not self._failures[kernel.key]):
            self._failures[kernel.key] = None
            try:
                with self._holding(kernel.bytecode, self.kernel_timeout) as worker:
                    worker.call("compile_executable")
            except BuildError as error:
                self._failures[kernel.key] = error
        known = self._failures[kernel.key]
        return known and BuildError(known.code, known.log, [kernel.name])

    def any_fails(self, formation: Formation) -> bool:
        try:
            return any(map(self.failure, self.kernels(formation)))
        except BuildError:
            return True

    @contextmanager
    def _holding(self, bytecode: bytes, seconds: float) -> Iterator[Worker]:
        worker = self._worker = self._worker or Worker(self._settings)
        try:
            worker.deadline = None
            worker.load(bytecode, "dispatch-creation")
            worker.call("limit_cpu_time", seconds)
            worker.deadline = time.monotonic() + _WAITING * seconds
            yield worker
            worker.call("limit_cpu_time", 0)
        except BaseException:
            self.close()
            raise


def _text(source: bytes, name: str) -> str:
    return str(parse_module(source)).replace(name, "")


def _launches(module: Operation) -> dict[str, tuple[str, list[str]]]:
    """For each kernel: its text without its name, and the location of each of its launches."""
    found: dict[str, tuple[str, list[str]]] = {
        name: (function.get_asm(use_local_scope=True).replace(name, ""), [])
        for name, function in kernel_functions(module).items()
    }
    for launch in dispatches_in(module):
        if (name := kernel_name(launch)) in found:
            found[name][1].append(str(launch.location))
    return found


def _executables(module: Operation) -> dict[str, bytes]:
    """The bytecode of each `hal.executable`, by the name of its first export."""
    found = {}
    for op in children(module):
        if exports := [each for each in descendants(op) if each.name == "hal.executable.export"]:
            # Alone, a private one would be deleted as unused.
            op.attributes["sym_visibility"] = bindings_of(op).ir.StringAttr.get(
                "public", op.context
            )
            found[symbol_name(exports[0])] = to_bytecode(op)
    return found
