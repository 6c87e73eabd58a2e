"""Where the expected results of a call come from."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from iree_dispatch_py.bindings import Operation, Value, bindings_of
from iree_dispatch_py.bindings.operations import children, defining_op
from iree_dispatch_py.compiler.flags import Flags
from iree_dispatch_py.compiler.our_passes import run_steps
from iree_dispatch_py.compiler.source import Model
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.errors import RunError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.frontends.onnx_runtime import run_onnx
from iree_dispatch_py.iree_flags import Role
from iree_dispatch_py.passes.base import Listener, Pass
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.elements import Array
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import Input, as_arrays
from iree_dispatch_py.runtime.signature import roundings

_UNOPTIMIZED = (
    "--iree-opt-const-eval=false",
    "--iree-opt-const-expr-hoisting=false",
    "--iree-llvmcpu-enable-ukernels=none",
)
_HAVE_INITS = ("linalg.", "iree_linalg_ext.")
_COMPUTING = (
    *(*_HAVE_INITS, "arith.", "math."),
    *("tensor.pad", "tensor.concat", "tensor.extract_slice", "tensor.insert"),
)


class Reference(Protocol):
    name: ClassVar[str]

    def results(self, call: Call, nudge: float = 0.0) -> Sequence[Array | None]:
        """`None` is a result that is not to be compared. A `DispatchError` says that it cannot.

        Each value that the model rounds is first changed by up to the share `nudge`.
        """


def references_for(
    model: Model, path: str, flags: Flags, given: Sequence[Input]
) -> list[Reference]:
    """The most independent comes first. `path` holds the model as MLIR."""
    references: list[Reference] = [GivenResults(as_arrays(given))] if given else []
    # A flag such as that which demotes i64 makes it another function than ONNX Runtime's.
    if is_onnx(model) and not any(flags.is_on(n) for n in flags.names() if "mote-" in n):
        references.append(OnnxRuntime(os.fspath(model)))  # type: ignore[arg-type]
    return [*references, UnfusedBuild(path, flags)]


@dataclass(frozen=True, eq=False)
class GivenResults:
    name: ClassVar[str] = "the expected outputs"
    arrays: Sequence[Array | None]

    def results(self, call: Call, nudge: float = 0.0) -> Sequence[Array | None]:
        if nudge:
            raise RunError("they cannot be nudged")
        return self.arrays


@dataclass(frozen=True)
class OnnxRuntime:
    name: ClassVar[str] = "ONNX Runtime"
    path: str

    def results(self, call: Call, nudge: float = 0.0) -> Sequence[Array]:
        inputs = [each for each in as_arrays(call.inputs) if each is not None]
        return run_onnx(self.path, inputs, nudge, call.timeout)


@dataclass(frozen=True)
class UnfusedBuild:
    """IREE's own passes build it, with each op in a kernel of its own."""

    name: ClassVar[str] = "an unfused, unoptimized build"
    path: str
    flags: Flags

    def results(self, call: Call, nudge: float = 0.0) -> Sequence[Array]:
        start = self.flags.value("compile-from") or "start"
        fenced = start if start in ("preprocessing", "global-optimization") else "preprocessing"
        flags = Flags((*self.flags.in_roles(Role.TARGET, Role.INPUT, Role.SETUP), *_UNOPTIMIZED))
        with (
            open(self.path, "rb") as source,
            closing(Worker(source, flags, lambda warning: None)) as worker,
            tempfile.TemporaryFile() as module,
        ):
            worker.call("load", self.path)
            if start != fenced:
                worker.call("run_phases", start, fenced)
            run_steps([_FenceOps()], worker, Listener())
            worker.call("run_phases", fenced, "dispatch-creation")
            run_steps([_NudgeRoundings(share=nudge)] if nudge else [], worker, Listener())
            worker.call("run_phases", "dispatch-creation", "end")
            worker.call("write_output", "end", file=module)
            worker.finish()
            module.seek(0)
            return execution.run(module.read(), call)


@dataclass(frozen=True, kw_only=True)
class _FenceOps(Pass):
    """Hide each op's results from their users, so that nothing is fused, folded or shared."""

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        for op in [op for function in targets for op in _computing_ops(function)]:
            ir, operands = bindings_of(op).ir, op.operands
            if op.name.startswith(_HAVE_INITS):  # One that is also read then gets a copy.
                for index in range(len(operands) - len(op.results), len(operands)):
                    if _needs_fence(operands[index]):
                        operands[index] = _fenced(operands[index], op, ir.InsertionPoint(op))
            for result in filter(_needs_fence, op.results):
                uses = [(use.owner.operation, use.operand_number) for use in result.uses]
                hidden = _fenced(result, op, ir.InsertionPoint.after(op))
                for user, index in uses:
                    user.operands[index] = hidden


def _computing_ops(op: Operation) -> Iterator[Operation]:
    for child in children(op):
        if child.name in ("scf.for", "scf.if", "scf.while", "scf.index_switch"):
            yield from _computing_ops(child)
        elif child.name.startswith(_COMPUTING):
            yield child


def _needs_fence(value: Value) -> bool:
    """IREE cannot store most tensors of 2 or 4 bits."""
    producer = defining_op(value)
    return (
        isinstance(value.type, bindings_of(value).ir.RankedTensorType)
        and getattr(value.type.element_type, "width", 8) not in (2, 4)
        and getattr(producer, "name", "") not in ("arith.constant", "linalg.fill", "tensor.empty")
    )


def _fenced(value: Value, op: Operation, place: Any) -> Value:
    ir = bindings_of(op).ir
    with op.context, op.location, place:
        create, index, sizes = ir.Operation.create, ir.IndexType.get(), []
        for dim in filter(value.type.is_dynamic_dim, range(value.type.rank)):
            at = create(
                "arith.constant", [index], attributes={"value": ir.IntegerAttr.get(index, dim)}
            )
            sizes.append(create("tensor.dim", [index], [value, at.result]).result)
        hidden = create("util.optimization_barrier", [value.type], [value]).result
        return (
            create("flow.tensor.tie_shape", [value.type], [hidden, *sizes]).result
            if sizes
            else hidden
        )


@dataclass(frozen=True, kw_only=True)
class _NudgeRoundings(Pass):
    """Scale each value that is about to be rounded."""

    share: float

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        for op in [op for function in targets for op in roundings(function)]:
            ir, value = bindings_of(op).ir, op.operands[0]
            with op.context, op.location, ir.InsertionPoint(op):
                create, held = ir.Operation.create, ir.FloatAttr.get(value.type, 1 + self.share)
                factor = create("arith.constant", [value.type], attributes={"value": held}).result
                op.operands[0] = create("arith.mulf", [value.type], [value, factor]).result
