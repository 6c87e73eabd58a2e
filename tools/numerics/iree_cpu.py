"""Builds programs for llvm-cpu under a policy, and runs them beside stock IREE's default build.

Starting the compiler costs as much as building a program, so several share a module.
"""

import hashlib
import pickle
import re
import resource
import subprocess
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import iree.runtime
import numpy as np
from fuzzing.isolation import isolated
from fuzzing.reading import context, ir
from generator import Program
from generator.inputs import inputs
from iree.compiler.tools.binaries import find_tool

from iree_dispatch_py import CompileError, compile_model
from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.fusion.policies.policy import Policy
from numerics.policies import Apart
from numerics.verdicts import Finding, Results, Verdict, difference

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    # These only save time.
    "--iree-llvmcpu-debug-symbols=false",
    "--mlir-disable-threading",
)
# Hoisting would move ops of all the functions into one initializer.
_TO_DISPATCHES = (
    "--compile-to=dispatch-creation",
    "--iree-opt-const-expr-hoisting=false",
    "--emit-mlir-bytecode",
)
_CPU_SECONDS = 4
_CPU_SECONDS_A_PROGRAM = 1

Outcome = Results | Finding
"""A program's results, or why there are none."""


def judge(programs: Sequence[Program], policy: Policy, cache: Path | None = None) -> list[Finding]:
    """The programs need different names. `cache` is a folder that keeps results between runs."""
    batch = Batch(programs, cache)
    ours, stock = batch.dispatches(programs, policy), batch.dispatches(programs, None)
    findings = {p: Finding(Verdict.AS_STOCK) for p in programs if _are_same(ours[p], stock[p])}
    actual = batch.results({p: ours[p] for p in programs if p not in findings})
    findings |= {p: each for p, each in actual.items() if _is(each, Verdict.UNBUILT)}
    ran = [program for program in actual if program not in findings]
    expected = batch.stock_results(ran)
    disputed = [p for p in ran if not _agree(actual[p], expected[p])]
    third = batch.results(batch.dispatches(disputed, Apart()))
    findings |= {p: Finding(Verdict.RIGHT) for p in ran}
    findings |= {p: _arbitrate(actual[p], expected[p], third[p], _text(ours[p])) for p in disputed}
    return [findings[program] for program in programs]


def judge_repaired(
    programs: Sequence[Program], policy: Policy, cache: Path | None = None
) -> list[Finding]:
    """With `--repair`, each program that stock IREE builds must build, and be right."""
    batch = Batch(programs, cache)
    expected = batch.stock_results(programs)
    built = [program for program in programs if not _is(expected[program], Verdict.UNBUILT)]
    actual = batch.repaired_results(built, policy)
    findings = {p: Finding(Verdict.STOCK_FAILS) for p in programs if p not in built}
    for program, outcome in actual.items():
        if isinstance(outcome, Finding) and outcome.verdict is Verdict.UNBUILT:
            # Now and then stock IREE builds a program only beside others.
            is_stocks = _is(Batch([program]).stock_results([program])[program], Verdict.UNBUILT)
            verdict = Verdict.STOCK_FAILS if is_stocks else Verdict.UNREPAIRED
            findings[program] = Finding(verdict, outcome.detail)
    disputed = [p for p in built if p not in findings and not _agree(actual[p], expected[p])]
    third = batch.results(batch.dispatches(disputed, Apart()))
    findings |= {p: _arbitrate(actual[p], expected[p], third[p], p.text) for p in disputed}
    return [findings.get(program, Finding(Verdict.RIGHT)) for program in programs]


def _is(outcome: Outcome, verdict: Verdict) -> bool:
    return isinstance(outcome, Finding) and outcome.verdict is verdict


def _are_same(ours: Operation | Finding, stock: Operation | Finding) -> bool:
    return not isinstance(ours, Finding) and _text(ours) == _text(stock)


def _agree(first: Outcome, second: Outcome) -> bool:
    both_ran = not isinstance(first, Finding) and not isinstance(second, Finding)
    return both_ran and not difference(first, second)


def _arbitrate(actual: Outcome, expected: Outcome, third: Outcome, text: str) -> Finding:
    """`third` is what the program gives without any fusion."""
    if isinstance(expected, Finding):
        if isinstance(third, Finding):
            return Finding(Verdict.NO_REFERENCE, expected.detail)
        expected = third
        if _agree(actual, third):
            return Finding(Verdict.RIGHT)
    elif _agree(actual, third):
        return Finding(Verdict.REFERENCE_WRONG, difference(expected, actual))
    if isinstance(actual, Finding):
        return Finding(Verdict.CRASHED, f"\n{text}")
    witness = "agrees with" if _agree(expected, third) else "does not confirm"
    detail = f"{difference(actual, expected)}\nThe unfused build {witness} the reference."
    return Finding(Verdict.WRONG, f"{detail}\n{text}")


class Batch:
    """Programs that are built together. An error's line number says which of them it is about."""

    def __init__(self, programs: Sequence[Program], cache: Path | None = None) -> None:
        self._programs = programs
        self._program_of_line = [p for p in programs for _ in p.text.splitlines()]
        self._cache = cache
        self._modules: list[object] = []
        """An op does not keep its module alive."""

    def dispatches(
        self, programs: Sequence[Program], policy: Policy | None
    ) -> dict[Program, Operation | Finding]:
        """Each function after dispatch creation, which without a policy is stock IREE's."""

        def build(some: Sequence[Program]) -> bytes:
            if policy is None:
                return _iree_compile(self._source(some), len(some), *_TO_DISPATCHES)
            flags = FLAGS + _TO_DISPATCHES
            return compile_model(self._source(some), flags, policy=policy, diagnostics=len)

        functions: dict[Program, Operation | Finding] = {}
        for some, built in self._in_parts(programs, build):
            if isinstance(built, Finding):
                functions[some[0]] = built
                continue
            self._modules.append(module := ir.Module.parse(built, context()))
            symbols = ir.SymbolTable(module.operation)
            functions |= {program: symbols[program.name].operation for program in some}
        return functions

    def results(self, functions: dict[Program, Operation | Finding]) -> dict[Program, Outcome]:
        """Finishes the build of what `dispatches` gave, and runs it."""

        def build(some: Sequence[Program]) -> bytes:
            module = _bytecode([functions[program] for program in some])
            return _iree_compile(module, len(some), "--compile-from=dispatch-creation")

        failed = {p: f for p, f in functions.items() if isinstance(f, Finding)}
        keys = {p: p.text + _text(f) for p, f in functions.items() if p not in failed}
        return failed | self._build_and_run(keys, build)

    def stock_results(self, programs: Sequence[Program]) -> dict[Program, Outcome]:
        keys = {program: program.text for program in programs}
        return self._build_and_run(keys, lambda some: _iree_compile(self._source(some), len(some)))

    def repaired_results(
        self, programs: Sequence[Program], policy: Policy
    ) -> dict[Program, Outcome]:
        """Prints what was undone. These results are never cached."""

        def build(some: Sequence[Program]) -> bytes:
            return compile_model(
                self._source(some),
                FLAGS,
                policy=policy,
                repair=True,
                kernel_timeout=_CPU_SECONDS + _CPU_SECONDS_A_PROGRAM,
                diagnostics=lambda text: print(text, end="") if "repaired:" in text else None,
            )

        return Batch(self._programs)._build_and_run(dict.fromkeys(programs, ""), build)

    def _source(self, some: Sequence[Program]) -> bytes:
        """Blank lines stand for the other programs."""
        texts = (p.text if p in some else "\n" * p.text.count("\n") for p in self._programs)
        return "".join(texts).encode()

    def _build_and_run(
        self, keys: dict[Program, str], build: Callable[[Sequence[Program]], bytes]
    ) -> dict[Program, Outcome]:
        files = {p: self._cache / _digest(key) for p, key in keys.items()} if self._cache else {}
        known = {
            program: pickle.loads(zlib.decompress(file.read_bytes()))
            for program, file in files.items()
            if file.exists()
        }
        fresh: dict[Program, Outcome] = {}
        for some, built in self._in_parts([p for p in keys if p not in known], build):
            ran = [built] if isinstance(built, Finding) else isolated(partial(run, built), some)
            for program, outcome in zip(some, ran, strict=True):
                fresh[program] = Finding(Verdict.CRASHED) if outcome is None else outcome
                if program in files:
                    files[program].write_bytes(zlib.compress(pickle.dumps(fresh[program]), 1))
        return known | fresh

    def _in_parts(
        self, programs: Sequence[Program], build: Callable[[Sequence[Program]], bytes]
    ) -> Iterator[tuple[Sequence[Program], bytes | Finding]]:
        """Builds all that can be built. A program that cannot comes alone, with the error."""
        if not programs:
            return
        try:
            yield programs, build(programs)
            return
        except CompileError as error:
            errors = re.findall(r"(?m)^<stdin>:(\d+):\d+: error: (.*)", str(error))
            blamed = {self._program_of_line[int(line) - 1]: text for line, text in errors[::-1]}
            blamed = {program: text for program, text in blamed.items() if program in programs}
            if len(programs) == 1 and not blamed:
                blamed = {programs[0]: str(error).partition("\n")[0]}
        for program, text in blamed.items():
            yield [program], Finding(Verdict.UNBUILT, text)
        rest, half = [p for p in programs if p not in blamed], len(programs) // 2
        for part in [rest] if blamed else [rest[:half], rest[half:]]:
            yield from self._in_parts(part, build)


def run(binary: bytes, program: Program) -> Results:
    """Call it in a process of its own: a wrong kernel may write anywhere."""
    function = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[program.name]
    results = function(*inputs(program))
    return [np.array(each) for each in (results if isinstance(results, tuple) else [results])]


def _iree_compile(source: bytes, programs: int, *flags: str) -> bytes:
    """Some kernels take minutes to build. The limit is on CPU time, so that load has no say."""
    seconds = _CPU_SECONDS + _CPU_SECONDS_A_PROGRAM * programs
    process = subprocess.run(
        [find_tool("iree-compile"), *FLAGS, *flags, "-"],
        input=source,
        capture_output=True,
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_CPU, (seconds, seconds)),
    )
    if process.returncode:
        errors = process.stderr.decode(errors="replace")
        raise CompileError(f"iree-compile ended with status {process.returncode}\n{errors}")
    return process.stdout


def _bytecode(functions: Sequence[Operation]) -> bytes:
    """A module of these functions, and of the globals that they and their modules name."""
    module = ir.Module.create(functions[0].location)
    wanted = {}
    for function in functions:
        parent = function.parent.operation
        for attribute in parent.attributes:
            module.operation.attributes[attribute] = parent.attributes[attribute]
        symbols = ir.SymbolTable(parent)
        names = ["__device_0", *re.findall(r"@(\w+)", _text(function))]
        wanted |= {name: symbols[name] for name in names if name in symbols}
    for op in wanted.values():
        op.operation.clone(ir.InsertionPoint(module.body))
    module.operation.write_bytecode(file := BytesIO())
    return file.getvalue()


def _text(function: Operation | Finding) -> str:
    return "" if isinstance(function, Finding) else function.get_asm(use_local_scope=True)


def _digest(key: str) -> str:
    return hashlib.sha256(f"{version('iree-base-compiler')} {FLAGS} {key}".encode()).hexdigest()
