"""Builds programs for llvm-cpu by some route, and compares what they compute with NumPy.

Our compiler takes long to start, so programs share a module until their dispatches are made.
IREE's back end then gets each by itself, since it fails or crashes on many.
"""

import re
import resource
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import iree.runtime
import numpy as np
from fuzzing.isolation import isolated
from fuzzing.reading import context, ir, parse
from generator import Program
from generator.inputs import inputs
from iree.compiler.tools.binaries import find_tool

from iree_dispatch_py import CloneProducers, CompileError, FormDispatchRegions, compile_model
from iree_dispatch_py.bindings.operations import children, symbol_name
from iree_dispatch_py.bindings.parsing import to_bytecode
from numerics.policies import DEFAULT, policy_named
from numerics.reference import UnsupportedError, evaluate
from numerics.verdicts import Finding, Results, Verdict, difference

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    # These only save time.
    "--iree-llvmcpu-debug-symbols=false",
    "--mlir-disable-threading",
)
_PASSES = {"form": [FormDispatchRegions], "form+clone": [FormDispatchRegions, CloneProducers]}
_CPU_SECONDS = 5

Built = bytes | Finding
"""A module, or why there is none."""


def judge(programs: Sequence[Program], route: str) -> list[Finding]:
    """The programs need different names. `route` is a policy, or `form:` or the like before one."""
    built = build(programs, route)
    return [_compare(program, built[program]) for program in programs]


def build(programs: Sequence[Program], route: str) -> dict[Program, Built]:
    passes, _, policy = route.partition(":")
    if passes in _PASSES:
        return {each: _iree_compile(_after_passes(each, passes, policy)) for each in programs}
    create = partial(
        compile_model,
        flags=(*FLAGS, "--compile-to=dispatch-creation", "--emit-mlir-bytecode"),
        policy=None if route == DEFAULT else policy_named(route),
        diagnostics=len,
    )
    return {
        program: _finish(program, module) if isinstance(module, bytes) else module
        for program, module in _in_parts(programs, create)
    }


def judge_repaired(programs: Sequence[Program], route: str) -> list[Finding]:
    """With `--repair`, each program that stock IREE builds must build, and be right."""
    repair = partial(
        compile_model,
        flags=FLAGS,
        policy=policy_named(route),
        repair=True,
        kernel_timeout=_CPU_SECONDS,
        diagnostics=lambda text: print(text, end="") if "repaired:" in text else None,
    )
    possible = [each for each in programs if isinstance(_iree_compile(each.text.encode()), bytes)]
    findings = {
        program: _compare(program, built)
        if isinstance(built, bytes)
        else Finding(Verdict.UNREPAIRED, built.detail)
        for program, built in _in_parts(possible, repair)
    }
    return [findings.get(program, Finding(Verdict.STOCK_FAILS)) for program in programs]


def _compare(program: Program, built: Built) -> Finding:
    if isinstance(built, Finding):
        return built
    try:
        expected = evaluate(program.text, inputs(program))
    except UnsupportedError as error:
        return Finding(Verdict.NO_REFERENCE, str(error))
    [actual] = isolated(partial(_run, built), [program])
    if actual is None:
        return Finding(Verdict.CRASHED)
    # The runtime gives a narrow integer as a wider one, without its sign.
    pairs = zip(actual, expected, strict=True)
    fault = difference([a if a.ndim else a.astype(e.dtype) for a, e in pairs], expected)
    return Finding(Verdict.WRONG if fault else Verdict.RIGHT, fault)


def _after_passes(program: Program, passes: str, policy: str) -> bytes:
    module = parse(program.text)
    for each in _PASSES[passes]:
        each(policy=policy_named(policy)).apply(module)
    return to_bytecode(module.operation)


def _finish(program: Program, shared: bytes) -> Built:
    module = ir.Module.parse(shared, context())
    for op in list(children(module.operation)):
        if op.name == "util.func" and symbol_name(op) != program.name:
            op.erase()
    return _iree_compile(to_bytecode(module.operation), "--compile-from=dispatch-creation")


def _in_parts(
    programs: Sequence[Program], compile_: Callable[[bytes], bytes]
) -> Iterator[tuple[Program, Built]]:
    """Each program with a module that has it. An error's line number says which it is about."""
    if not programs:
        return
    try:
        module = compile_("".join(program.text for program in programs).encode())
    except CompileError as error:
        if "Traceback" in str(error):
            raise  # Our own code has failed, in the compiler's process.
        owners = [program for program in programs for _ in program.text.splitlines()]
        errors = re.findall(r"(?m)^<stdin>:([1-9]\d*):\d+: error: (.*)", str(error))
        blamed = {owners[int(line) - 1]: text for line, text in errors[::-1]}
        if len(programs) == 1 and not blamed:
            blamed = {programs[0]: str(error)}
    else:
        yield from ((program, module) for program in programs)
        return
    yield from ((program, Finding(Verdict.UNBUILT, text)) for program, text in blamed.items())
    rest, half = [p for p in programs if p not in blamed], len(programs) // 2
    for part in [rest] if blamed else [rest[:half], rest[half:]]:
        yield from _in_parts(part, compile_)


def _run(binary: bytes, program: Program) -> Results:
    """Call it in a process of its own: a wrong kernel may write anywhere."""
    function = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[program.name]
    results = function(*(int(each) if type(each) is bool else each for each in inputs(program)))
    results = results if isinstance(results, tuple) else [results]
    return [np.asarray(each).copy() for each in results]


def _iree_compile(source: bytes, *flags: str) -> Built:
    """Some kernels take minutes to build. The limit is on CPU time, so that load has no say."""
    process = subprocess.run(
        [find_tool("iree-compile"), *FLAGS, *flags, "-"],
        input=source,
        capture_output=True,
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS)),
    )
    if not process.returncode:
        return process.stdout
    error = re.search("error: (.*)", process.stderr.decode(errors="replace"))
    return Finding(Verdict.UNBUILT, error[1] if error else f"status {process.returncode}")
