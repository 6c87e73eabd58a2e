"""Runs ONNX's own node tests through the default build for llvm-cpu. Fails if a result is wrong.

A test is refused if its import, its build or its run ends in an error. Starting a build takes
seconds, so each test is imported in a fork of this process, and those that IREE's first pass
takes are built many to a module, each as a function of its own.
"""

import argparse
import io
import multiprocessing
import os
import random
import re
import resource
import signal
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx.numpy_helper import from_array, to_array
from onnx.reference import ReferenceEvaluator

from iree_dispatch_py import DispatchError, compile_model
from iree_dispatch_py.bindings.package import import_from_iree
from iree_dispatch_py.frontends.onnx_import import imported_module
from iree_dispatch_py.runtime.execution import Call, run
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
)
VERDICTS = ("right", "random", "disputed", "refused", "wrong")
RIGHT, RANDOM, DISPUTED, REFUSED, WRONG = VERDICTS
# The standard does not say which numbers these draw, so only their types can be compared.
_RANDOM_OPS = re.compile("Bernoulli|Multinomial|Random.*")
# A test's own tolerance may be less than one step of these types. They get two.
_LEAST_RTOL = {"bfloat16": 2**-6, "float16": 2**-9}
_SECONDS = 60
_BATCH = 50
# IREE's names for the types that a .npy file cannot hold. Both sides pack those below a byte.
_RAW_ELEMENTS = {
    "bfloat16": "bf16",
    "float4_e2m1fn": "f4E2M1FN",
    **{f"{sign}int{bits}": f"i{bits}" for sign in ("", "u") for bits in (2, 4)},
    **{
        f"float8_{kind.lower()}": f"f8{kind}"
        for kind in ("E4M3FN", "E4M3FNUZ", "E5M2", "E5M2FNUZ", "E8M0FNU")
    },
}


@dataclass(frozen=True)
class Case:
    name: str
    model: onnx.ModelProto
    inputs: Sequence[Any]
    expected: Sequence[Any]
    rtol: float = 1e-3
    atol: float = 1e-7

    @property
    def is_random(self) -> bool:
        return any(_RANDOM_OPS.fullmatch(node.op_type) for node in self.model.graph.node)


class Outcome(NamedTuple):
    name: str
    verdict: str
    detail: str = ""


def node_tests() -> list[Case]:
    from onnx.backend.test.case.node import collect_testcases

    def arrays(values: Sequence[Any]) -> list[Any]:
        unpacked = (to_array(v) if isinstance(v, onnx.TensorProto) else v for v in values)
        return [np.asarray(v) if isinstance(v, np.generic | int | float) else v for v in unpacked]

    np.random.seed(0)  # Many tests draw their data as they are collected.
    with warnings.catch_warnings(action="ignore"):
        tests = sorted(collect_testcases(None), key=lambda test: test.name)
    return [
        Case(test.name, test.model, *map(arrays, test.data_sets[0]), test.rtol, test.atol)
        for test in tests
    ]


def with_constants(case: Case) -> Case | None:
    """All inputs but the first as initializers, as real models have them."""
    if len(case.inputs) < 2 or not all(isinstance(each, np.ndarray) for each in case.inputs):
        return None
    model = _copy(case.model)
    for declared, value in zip(model.graph.input[1:], case.inputs[1:], strict=True):
        model.graph.initializer.append(from_array(value, declared.name))
    del model.graph.input[1:]
    return replace(case, model=model, inputs=case.inputs[:1])


def with_dynamic_sizes(case: Case) -> Case | None:
    """As `with_constants`, and the sizes of the first input are left open."""
    case = with_constants(case) or case
    if len(case.inputs) != 1 or not case.model.graph.input[0].type.tensor_type.shape.dim:
        return None
    model = _copy(case.model)
    for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        for dim in value.type.tensor_type.shape.dim:
            dim.Clear()
    return replace(case, model=model)


FORMS: dict[str, Callable[[Case], Case | None]] = {
    "given": lambda case: case,
    "constants": with_constants,
    "dynamic": with_dynamic_sizes,
}


def judge(cases: Sequence[Case], jobs: int = 1, batch: int = _BATCH) -> Iterator[Outcome]:
    batches = [cases[start : start + batch] for start in range(0, len(cases), batch)]
    # Fresh processes, since one in which MLIR has started threads cannot fork.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for outcomes in pool.map(_judge_batch, batches):
            yield from outcomes


def _judge_batch(cases: Sequence[Case]) -> list[Outcome]:
    imports = {case.name: _forked(_bytecode, case) for case in cases}
    modules = {name: each for name, each in imports.items() if isinstance(each, bytes)}
    return [
        *(Outcome(name, REFUSED, each) for name, each in imports.items() if isinstance(each, str)),
        *_build_and_run([case for case in cases if case.name in modules], modules),
    ]


def _copy(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.ModelProto.FromString(model.SerializeToString())


def _forked(function: Callable[..., bytes], *arguments: Any) -> bytes | str:
    """The function's result, or the text of its error. It may crash or hang."""
    import_from_iree("extras.onnx_importer")  # Once, for all forks.
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as log:
        if not (child := os.fork()):
            try:
                os.dup2(log.fileno(), 2)
                resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))
                result.write(function(*arguments))
                result.flush()
                os._exit(0)
            except Exception as error:
                os.write(2, str(error).encode())
            finally:
                os._exit(1)
        failed = os.waitpid(child, 0)[1]
        result.seek(0)
        log.seek(0)
        return (log.read().decode(errors="replace") or "crashed") if failed else result.read()


def _bytecode(case: Case) -> bytes:
    """Raises if a build would fail in its first pass, as most that fail do."""
    model = _copy(case.model)
    model.graph.name = case.name
    for index, node in enumerate(model.graph.node):
        node.name = f"{case.name}/{index}"  # So that an error in a shared build names its test.
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, file.name)
        module = imported_module(file.name, ())
    module.write_bytecode(bytecode := io.BytesIO())
    module.context.enable_multithreading(False)
    pipeline = "builtin.module(func.func(convert-torch-onnx-to-torch))"
    import_from_iree("passmanager").PassManager.parse(pipeline, module.context).run(module)
    return bytecode.getvalue()


def _merged(modules: Sequence[bytes]) -> bytes:
    ir = import_from_iree("ir")
    with ir.Context():
        whole, *others = map(ir.Module.parse, modules)
        for function in [op for other in others for op in other.body]:
            # The importer's own helpers have their whole meaning in their names.
            if function.attributes["sym_name"].value not in ir.SymbolTable(whole.operation):
                whole.body.append(function)
        whole.operation.write_bytecode(bytecode := io.BytesIO())
    return bytecode.getvalue()


def _built(module: bytes) -> bytes:
    def give_up(*_: object) -> None:
        raise DispatchError("the build hangs")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(3 * _SECONDS)
    try:
        return compile_model(module, FLAGS, diagnostics=lambda text: None)
    finally:
        signal.alarm(0)


def _build_and_run(cases: Sequence[Case], modules: dict[str, bytes]) -> Iterator[Outcome]:
    if not cases:
        return
    merged = _forked(_merged, [modules[case.name] for case in cases])
    assert isinstance(merged, bytes), merged
    try:
        built = _built(merged)
    except DispatchError as error:
        complaints = re.findall(
            r".*(?:error:|failed on).*", f"{error}\n{getattr(error, 'log', '')}"
        )
        named = {word: line for line in complaints for word in re.findall(r"\w+", line)}
        if len(cases) == 1:
            named[cases[0].name] = str(error)
        yield from (Outcome(c.name, REFUSED, named[c.name]) for c in cases if c.name in named)
        rest = [case for case in cases if case.name not in named]
        half = len(rest) // 2
        for part in [rest] if len(rest) < len(cases) else [rest[:half], rest[half:]]:
            yield from _build_and_run(part, modules)
        return
    for case in cases:
        try:
            yield outcome(case, _results(case, built))
        except ValueError as error:  # NumPy's, for a shape that is nonsense.
            yield Outcome(case.name, WRONG, str(error))
        except DispatchError as error:
            if len(cases) == 1:
                yield Outcome(case.name, REFUSED, str(error))
            else:  # Another function may have kept the module from loading.
                yield from _build_and_run([case], modules)


def _results(case: Case, module: bytes) -> list[np.ndarray]:
    def raw_type(array: Any) -> TensorType | None:
        element = isinstance(array, np.ndarray) and _RAW_ELEMENTS.get(array.dtype.name)
        return TensorType(array.shape, element) if element else None

    with tempfile.TemporaryDirectory() as folder:
        inputs = list(case.inputs)
        for index, value in enumerate(inputs):
            if type_ := raw_type(value):
                Path(folder, f"{index}.bin").write_bytes(from_array(value).raw_data)
                inputs[index] = f"{type_}=@{folder}/{index}.bin"
        types = tuple(TensorType((), "raw") if raw_type(e) else "npy" for e in case.expected)
        results = run(module, Call(EntryPoint(case.name, (), types), tuple(inputs), (), _SECONDS))
    for index, expected in enumerate(case.expected):
        tensor = from_array(expected) if raw_type(expected) else None
        if tensor and len(tensor.raw_data) == results[index].nbytes:
            tensor.raw_data = results[index].tobytes()
            results[index] = to_array(tensor)
    return results


def outcome(case: Case, results: Sequence[np.ndarray]) -> Outcome:
    if not (difference := _difference(case, results)):
        return Outcome(case.name, RANDOM if case.is_random else RIGHT)
    # An expanded test stores the op's results, which its graph may be too coarse to give.
    with suppress(Exception):  # The reference lacks some ops.
        reference = ReferenceEvaluator(case.model)
        evaluated = reference.run(None, dict(zip(reference.input_names, case.inputs, strict=True)))
        if not _difference(replace(case, expected=evaluated), results):
            return Outcome(case.name, DISPUTED, difference)
    return Outcome(case.name, WRONG, difference)


def _difference(case: Case, results: Sequence[np.ndarray]) -> str:
    for index, (result, expected) in enumerate(zip(results, case.expected, strict=True)):
        expected = np.asarray(expected)
        # IREE's integers have no sign.
        if {result.dtype.kind, expected.dtype.kind} == {"i", "u"}:
            result = result.view(f"{expected.dtype.kind}{result.itemsize}")
        if (result.shape, result.dtype) != (expected.shape, expected.dtype):
            return (
                f"result {index} is {result.dtype}{result.shape}, "
                f"not {expected.dtype}{expected.shape}"
            )
        if "float" in expected.dtype.name:
            rtol = max(case.rtol, _LEAST_RTOL.get(expected.dtype.name, 0))
            same = np.isclose(result.astype(float), expected.astype(float), rtol, case.atol, True)
        else:
            same = result == expected
        if not (np.all(same) or case.is_random):
            return (
                f"result {index} differs in {np.sum(~same)} of {same.size}: "
                f"{result[~same][:4]}, not {expected[~same][:4]}"
            )
    return ""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="REGEX", help="only tests with such a name")
    parser.add_argument("--form", choices=FORMS, default="given", help="of the tests' inputs")
    parser.add_argument("--sample", type=int, metavar="N", help="only N tests, drawn by --seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--batch", type=int, default=_BATCH, help="the most tests in one module")
    parser.add_argument("--verbose", action="store_true", help="list all tests, not only the wrong")
    args = parser.parse_args(arguments)

    cases = [case for case in node_tests() if re.search("|".join(args.names), case.name)]
    cases = list(filter(None, map(FORMS[args.form], cases)))
    if args.sample is not None:
        cases = random.Random(args.seed).sample(cases, min(args.sample, len(cases)))
    if not cases:
        parser.error("there is no such test")
    counts: Counter[str] = Counter()
    for name, verdict, detail in judge(cases, args.jobs, args.batch):
        counts[verdict] += 1
        if args.verbose or verdict == WRONG:
            print(verdict, name, " ".join(detail.split())[:300], flush=True)
    print(f"{len(cases)} tests:", ", ".join(f"{counts[each]} {each}" for each in VERDICTS))
    return 1 if counts[WRONG] else 0


if __name__ == "__main__":
    sys.exit(main())
