"""Where the expected results of a call come from."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.compiler.settings import Settings, typed_value
from iree_dispatch_py.compiler.stages import front_end
from iree_dispatch_py.compiler.worker import Worker, ignore
from iree_dispatch_py.errors import RunError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.frontends.onnx_runtime import run_onnx
from iree_dispatch_py.frontends.pytorch import TorchModel
from iree_dispatch_py.frontends.source import Model
from iree_dispatch_py.iree_flags import UNOPTIMIZED, Role, changes_types
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import as_arrays
from iree_dispatch_py.safeguards import guards
from iree_dispatch_py.safeguards.isolation import isolate_ops, nudge_roundings


class Reference(Protocol):
    name: ClassVar[str]

    def results(self, call: Call, nudge: float) -> Sequence[Array | None]:
        """`None` is a result that is not to be compared. A `DispatchError` says that it cannot.

        Each value that the model rounds is first changed by up to the share `nudge`.
        """


def references_for(model: Model, linalg: Model, settings: Settings) -> list[Reference]:
    """The most independent comes first. `linalg` is what the front end has made of `model`."""
    references: list[Reference] = []
    conversions = settings.flags.only(changes_types).values
    if is_onnx(model) and not any(typed_value(*each, bool) for each in conversions.items()):
        references += [PyTorch(model)] if isinstance(model, TorchModel) else []
        references.append(OnnxRuntime(os.fsdecode(model)))
    flags = Flags((*settings.in_roles(Role.TARGET, Role.INPUT, Role.SETUP), *UNOPTIMIZED))
    return [*references, UnfusedBuild(linalg, Settings(settings.compile_from, flags=flags))]


@dataclass(frozen=True, eq=False)
class GivenResults:
    name: ClassVar[str] = "the expected outputs"
    arrays: Sequence[Array | None]

    def results(self, call: Call, nudge: float) -> Sequence[Array | None]:
        if nudge:
            raise RunError("they cannot be nudged")
        return self.arrays


@dataclass(frozen=True)
class PyTorch:
    name: ClassVar[str] = "PyTorch"
    model: TorchModel

    def results(self, call: Call, nudge: float) -> Sequence[Array]:
        if nudge:
            raise RunError("it cannot be nudged")
        return self.model.run([each for each in as_arrays(call.inputs) if each is not None])


@dataclass(frozen=True)
class OnnxRuntime:
    name: ClassVar[str] = "ONNX Runtime"
    path: str

    def results(self, call: Call, nudge: float) -> Sequence[Array]:
        inputs = [each for each in as_arrays(call.inputs) if each is not None]
        return run_onnx(self.path, inputs, nudge, call.timeout)


@dataclass(frozen=True)
class UnfusedBuild:
    """IREE's own passes build it, with each op in a kernel of its own."""

    name: ClassVar[str] = "an unfused, unoptimized build"
    model: Model
    settings: Settings
    _modules: dict[float, bytes] = field(default_factory=dict, compare=False)

    def results(self, call: Call, nudge: float) -> Sequence[Array]:
        if nudge not in self._modules:
            self._modules[nudge] = self._build(nudge)
        return execution.run(self._modules[nudge], call)

    def _build(self, nudge: float) -> bytes:
        with Worker(self.settings) as worker, tempfile.TemporaryFile() as module:
            front_end(worker, self.model, self.settings, ignore)
            worker.advance("preprocessing")
            worker.apply(guards.apply, guards.avoid_faults_of_single_ops)
            worker.apply(guards.apply, isolate_ops)
            if nudge:
                worker.advance("dispatch-creation")  # It has taken quantising ops apart.
                worker.apply(nudge_roundings, nudge)
            worker.finish(module)
            module.seek(0)
            return module.read()
