"""Runs the pipeline's outlined kernels on the ExecutionEngine, beside the program as written."""

from collections.abc import Sequence
from functools import partial

from execution import build, execute
from fuzzing.isolation import isolated
from fuzzing.reading import ir, parse
from generator import Program
from generator.inputs import inputs

from iree_dispatch_py import DispatchPipeline, OutlineDispatchRegions
from iree_dispatch_py.bindings import Module
from iree_dispatch_py.fusion.policies.policy import Policy
from numerics.policies import policy_named
from numerics.verdicts import Finding, Results, Verdict, difference


def judge(programs: Sequence[Program], route: str) -> list[Finding]:
    policy = policy_named(route)
    references = isolated(lambda program: _observe(parse(program.text), program), programs)
    findings = isolated(partial(_compare, policy), list(zip(programs, references, strict=True)))
    pairs = zip(programs, findings, strict=True)
    return [finding or _place_crash(program, policy) for program, finding in pairs]


def _place_crash(program: Program, policy: Policy) -> Finding:
    """An abort in MLIR's lowering is a failure to build. One in our passes or a kernel is not."""
    [text] = isolated(lambda each: str(outlined(each, policy)), [program])
    if text and isolated(lambda each: bool(build(parse(each))), [text]) == [None]:
        return Finding(Verdict.UNBUILT, "the lowering aborts")
    return Finding(Verdict.CRASHED)


def outlined(program: Program, policy: Policy) -> Module:
    module = parse(program.text)
    DispatchPipeline(policy=policy).apply(module)
    OutlineDispatchRegions().apply(module)
    return module


def _compare(policy: Policy, job: tuple[Program, Results | None]) -> Finding:
    program, expected = job
    module = outlined(program, policy)
    if expected is None:
        return Finding(Verdict.NO_REFERENCE)
    if (actual := _observe(module, program)) is None:
        return Finding(Verdict.UNBUILT)
    if fault := difference(actual, expected):
        return Finding(Verdict.WRONG, f"{fault}\n{module}")
    return Finding(Verdict.RIGHT)


def _observe(module: Module, program: Program) -> Results | None:
    """The results, and what the buffers hold afterwards. None if it cannot be lowered."""
    values = inputs(program)
    try:
        results = execute(module, program.name, values)
    except (ir.MLIRError, ValueError):  # The transform interpreter raises the second.
        return None
    pairs = zip(program.arguments, values, strict=True)
    return results + [value for argument, value in pairs if "memref" in str(argument.type)]
