"""Builds programs for llvm-cpu by some route, and compares what they compute with NumPy.

Starting the compiler costs as much as building a program, so several share a module.
"""

import re
import resource
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import iree.runtime
import numpy as np
from fuzzing.isolation import isolated
from fuzzing.reading import parse
from generator import Program
from generator.inputs import inputs
from iree.compiler.tools.binaries import find_tool

from iree_dispatch_py import CloneProducers, CompileError, FormDispatchRegions, compile_model
from numerics.policies import DEFAULT, policy_named
from numerics.reference import UnsupportedError, evaluate
from numerics.verdicts import Finding, Results, Verdict, difference

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-llvmcpu-debug-symbols=false",  # This only saves time.
)
_PASSES = {"form": [FormDispatchRegions], "form+clone": [FormDispatchRegions, CloneProducers]}
_CPU_SECONDS = 6
_CPU_SECONDS_A_PROGRAM = 1

Build = Callable[[bytes, int], bytes]
"""From the text of a module, and how many programs it has, to a binary."""


def judge(programs: Sequence[Program], route: str) -> list[Finding]:
    """The programs need different names. `route` is a policy, or `form:` or the like before one."""
    findings = _judged(programs, partial(_build, route))
    return [findings[program] for program in programs]


def judge_repaired(programs: Sequence[Program], route: str) -> list[Finding]:
    """With `--repair`, each program that stock IREE builds must build, and be right."""

    def build(source: bytes, count: int) -> bytes:
        return compile_model(
            source,
            FLAGS,
            policy=policy_named(route),
            repair=True,
            kernel_timeout=_CPU_SECONDS + _CPU_SECONDS_A_PROGRAM,
            diagnostics=lambda text: print(text, end="") if "repaired:" in text else None,
        )

    def stock_builds(some: Sequence[Program]) -> list[Program]:
        parts = _in_parts(some, _iree_compile)
        return [p for part, built in parts if isinstance(built, bytes) for p in part]

    findings = _judged(stock_builds(programs), build)
    for program, (verdict, detail) in findings.items():
        if verdict is Verdict.UNBUILT:
            # Now and then stock IREE builds a program only beside others.
            verdict = Verdict.UNREPAIRED if stock_builds([program]) else Verdict.STOCK_FAILS
            findings[program] = Finding(verdict, detail)
    return [findings.get(program, Finding(Verdict.STOCK_FAILS)) for program in programs]


def _judged(programs: Sequence[Program], build: Build) -> dict[Program, Finding]:
    findings, expected = {}, {}
    for program in programs:
        try:
            expected[program] = evaluate(program.text, inputs(program))
        except UnsupportedError as error:
            findings[program] = Finding(Verdict.NO_REFERENCE, str(error))
    for some, built in _in_parts(list(expected), build):
        if isinstance(built, Finding):
            findings[some[0]] = built
            continue
        for program, actual in zip(some, isolated(partial(run, built), some), strict=True):
            if actual is None:
                findings[program] = Finding(Verdict.CRASHED)
            else:
                fault = difference(actual, expected[program])
                findings[program] = Finding(Verdict.WRONG if fault else Verdict.RIGHT, fault)
    return findings


def _build(route: str, source: bytes, count: int) -> bytes:
    passes, _, policy = route.partition(":")
    if passes in _PASSES:
        module = parse(source.decode())
        for each in _PASSES[passes]:
            each(policy=policy_named(policy)).apply(module)
        text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
        return _iree_compile(text.encode(), count)
    # The rest is IREE's alone, and gets a limit on its time.
    dispatches = compile_model(
        source,
        (*FLAGS, "--compile-to=dispatch-creation", "--emit-mlir-bytecode"),
        policy=None if route == DEFAULT else policy_named(route),
        diagnostics=len,
    )
    return _iree_compile(dispatches, count, "--compile-from=dispatch-creation")


def _in_parts(
    programs: Sequence[Program], build: Build
) -> Iterator[tuple[Sequence[Program], bytes | Finding]]:
    """Builds all that can be built. A program that cannot comes alone, with the error."""
    if not programs:
        return
    try:
        yield programs, build("".join(program.text for program in programs).encode(), len(programs))
        return
    except CompileError as error:
        if "Traceback" in str(error):
            raise  # Our own code has failed, in the compiler's process.
        owners = [program for program in programs for _ in program.text.splitlines()]
        errors = re.findall(r"(?m)^(?:<stdin>|-):(\d+):\d+: error: (.*)", str(error))
        blamed = {owners[int(line) - 1]: text for line, text in errors[::-1] if int(line)}
        if len(programs) == 1 and not blamed:
            blamed = {programs[0]: str(error).partition("\n")[0]}
    for program, text in blamed.items():
        yield [program], Finding(Verdict.UNBUILT, text)
    rest, half = [p for p in programs if p not in blamed], len(programs) // 2
    for part in [rest] if blamed else [rest[:half], rest[half:]]:
        yield from _in_parts(part, build)


def run(binary: bytes, program: Program) -> Results:
    """Call it in a process of its own: a wrong kernel may write anywhere."""
    function = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[program.name]
    results = function(*(int(each) if type(each) is bool else each for each in inputs(program)))
    results = results if isinstance(results, tuple) else [results]
    return [np.asarray(each).copy() for each in results]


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
