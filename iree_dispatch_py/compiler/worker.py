"""Runs a `child.session.Session` in a child process, which never outlives this one."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import groupby
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from typing import IO, Any, NoReturn, Self, TypeVar

from iree_dispatch_py.bindings import Module, load_bindings
from iree_dispatch_py.bindings.context import new_context
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.iree_compile import Step, pipeline_text
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.iree_flags import PHASES
from iree_dispatch_py.ops.dispatches import host_functions
from iree_dispatch_py.passes.base import Listener, Pass

Receiver = Callable[[str], None]
_T = TypeVar("_T")


def ignore(*anything: object) -> None:
    """A receiver of what nobody is to see."""


class Worker:
    """Its files have no names, so that nothing is left on disk however this process ends."""

    def __init__(self, settings: Settings, diagnostics: Receiver = ignore) -> None:
        self.phase = "start"
        """The last one that its module has been through."""
        self.deadline: float | None = None
        """On `time.monotonic`'s clock. A call that runs past it ends the child."""
        self.is_hung: Callable[[], bool] = lambda: True
        """Asked at the deadline, while the child works on. A no lifts the deadline."""
        self._last_phase = settings.compile_to
        self._diagnostics = diagnostics
        with ExitStack() as resources:
            self._log = resources.enter_context(tempfile.TemporaryFile())
            self._log_read = 0
            self._channel, their_channel = Pipe()
            their_lifeline, lifeline = Pipe(duplex=False)
            resources.enter_context(self._channel)
            resources.enter_context(lifeline)
            with their_channel, their_lifeline:
                shared = (their_channel.fileno(), their_lifeline.fileno())
                self._process = subprocess.Popen(
                    [sys.executable, "-Pm", f"{__package__}.child", *map(str, shared)],
                    stdin=subprocess.DEVNULL,
                    stderr=self._log,
                    pass_fds=shared,
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    start_new_session=True,
                )
            resources.callback(self._kill)
            self._channel.send(settings)
            self.close = resources.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def load(self, module: IO[bytes] | bytes, phase: str, name: str = "") -> None:
        """Drops the module that it holds, if any. Locations in text get the file `name`."""
        if isinstance(module, bytes):
            self.call("load_bytecode", module)
        else:
            self.call("load", name, file=module)
        self.phase = phase

    def advance(self, phase: str) -> None:
        """Runs IREE's phases through that one, but none after `--compile-to`."""
        phase = min(phase, self._last_phase, key=PHASES.index)
        if PHASES.index(phase) > PHASES.index(self.phase):
            self.call("run_phases", self.phase, phase)
            self.phase = phase

    def run(self, steps: Iterable[Step | Pass], listener: Listener | None = None) -> None:
        """Our passes run in this process, without the weights. A policy may not pickle."""
        for is_irees, group in groupby(steps, lambda step: isinstance(step, Step)):
            alike: list[Any] = list(group)
            if is_irees:
                self.call("run_passes", pipeline_text(alike))
                continue
            bytecode = self.call("module_without_weights")
            for each in alike:
                bytecode = run_pass(each, bytecode, listener or Listener(ignore))
            self.call("replace_module", bytecode)

    def apply(self, function: Callable[..., _T], *arguments: object) -> _T:
        """Calls a function of this package on the module, in the child."""
        result: _T = self.call("apply", function, *arguments)
        return result

    def call(self, method: str, *arguments: object, file: IO[bytes] | None = None) -> Any:
        """Calls a method of the session, which gets `file` first, as a descriptor.

        After a `BuildError` the child is gone.
        """
        try:
            self._channel.send((method, arguments, file is not None))
            if file is not None:
                file.flush()
                send_handle(self._channel, file.fileno(), self._process.pid)
            patience = None if self.deadline is None else self.deadline - time.monotonic()
            if not self._channel.poll(patience):
                if self.is_hung():
                    self._kill()
                    raise BuildError(None, self._new_log())
                self.deadline = None
            result = self._channel.recv()
        except (EOFError, ConnectionError):
            self._fail()
        self._pass_on_warnings()
        return result

    def finish(self, output: IO[bytes]) -> None:
        """Writes what `iree-compile` would. IREE flushes files and prints statistics as it ends."""
        self.advance("end")
        self.call("write_output", file=output)
        self._channel.send(None)
        if self._process.wait():
            self._fail()
        self._pass_on_warnings()

    def _fail(self) -> NoReturn:
        code = self._process.wait()
        raise BuildError(None if code == -signal.SIGPROF else code, self._new_log()) from None

    def _kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _pass_on_warnings(self) -> None:
        if text := self._new_log():
            self._diagnostics(text)

    def _new_log(self) -> str:
        self._log.seek(self._log_read)
        text = self._log.read()
        self._log_read += len(text)
        return text.decode(errors="replace")


def run_pass(ours: Pass, bytecode: bytes, listener: Listener) -> bytes:
    module = parse_module(bytecode)
    ours.run(host_functions(module.operation), listener)
    return to_bytecode(module.operation)


def parse_module(bytecode: bytes) -> Module:
    bindings = load_bindings("iree")
    context = new_context(bindings)
    context.allow_unregistered_dialects = True
    return bindings.ir.Module.parse(bytecode, context)
