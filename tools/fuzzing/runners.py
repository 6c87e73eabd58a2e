"""Three ways to run cases: IREE's C++ passes, our passes, and a command like `iree-opt`."""

import subprocess
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from generator import IREE_3_1, IREE_3_12, IREE_3_14, UPSTREAM, Flavour

from fuzzing import soundness
from fuzzing.cases import CLONE, CRASHED, FORM, TAG, WRAP, Case, Outcome
from fuzzing.isolation import isolated
from fuzzing.reading import context, generic_text, ir, parse
from fuzzing.structure import grouping, likeness
from iree_dispatch_py import passes
from iree_dispatch_py.bindings import Module, load_bindings
from iree_dispatch_py.bindings.context import has_iree_dialects

Runner = Callable[[Sequence[Case]], list[Outcome]]
Transform = Callable[[Case, Module], None]

_REFERENCES = {
    "3.1": ("classic", IREE_3_1),
    "3.12": ("iree-3.14", IREE_3_12),
    "3.14": ("iree-3.14", IREE_3_14),
}
_SEPARATOR = "// -----"
_FLAGS = ("--split-input-file", "--allow-unregistered-dialect", "--mlir-print-debuginfo")


def installed_reference() -> tuple[str, Flavour]:
    """The policy that the installed IREE is the reference for, and the flavour that it reads."""
    return _REFERENCES[version("iree-base-compiler").rpartition(".")[0]]


def installed_flavour() -> Flavour:
    """What the installed bindings read."""
    return installed_reference()[1] if has_iree_dialects(load_bindings()) else UPSTREAM


def run_reference(cases: Sequence[Case]) -> list[Outcome]:
    """Runs the library that `iree-opt` is a front end of, which spares a launch for each crash."""
    return _run_isolated(_attempt_reference, cases)


def run_ours(cases: Sequence[Case], *, laws: bool = True) -> list[Outcome]:
    return _run_isolated(partial(_attempt_ours, laws=laws), cases)


def _run_isolated(attempt: Callable[[Case], Outcome], cases: Sequence[Case]) -> list[Outcome]:
    for case in cases[:1]:
        soundness.gather(parse(case.text))  # Loads dialects once, ahead of every fork.
    return [outcome or CRASHED for outcome in isolated(attempt, cases)]


def _transform_with_iree(case: Case, module: Module) -> None:
    load_bindings().passmanager.PassManager.parse(case.pipeline, context()).run(module.operation)


def _attempt_reference(case: Case) -> Outcome:
    # The clone pass deletes unused regions, and with them the evidence of an unsound fusion.
    formed = _attempt(_transform_with_iree, replace(case, clone=False))
    return _attempt(_transform_with_iree, case) if case.clone and not formed.problems else formed


def _attempt(transform: Transform, case: Case) -> Outcome:
    module = parse(case.text)
    before = soundness.gather(module)
    try:
        transform(case, module)
        module.operation.verify()
    except ir.MLIRError as error:
        return Outcome(problems=("invalid IR",), detail=str(error))
    except Exception:
        return replace(CRASHED, detail=traceback.format_exc())
    return _inspect(before, module)


def _inspect(before: soundness.Facts, module: Module) -> Outcome:
    problems = soundness.problems(before, soundness.gather(module))
    return Outcome(generic_text(module), tuple(problems))


def _apply(name: str, case: Case, module: Module) -> None:
    cloning = {"aggressive": True} if case.clones_aggressively else {}
    chosen = {FORM: case.keywords, TAG: case.keywords, WRAP: {}, CLONE: cloning}[name]
    options: dict[str, Any] = {"policy": case.policy, **chosen}
    passes.PASSES[name](**options).apply(module)


def _transform_with_ours(case: Case, module: Module) -> None:
    _apply(FORM, case, module)
    if case.clone:
        _apply(CLONE, case, module)


def _attempt_ours(case: Case, *, laws: bool) -> Outcome:
    outcome = _attempt(_transform_with_ours, case)
    if outcome.problems or not laws:
        return outcome
    try:
        return replace(outcome, problems=_broken_laws(case))
    except Exception:
        return replace(outcome, problems=("crashed in a law",), detail=traceback.format_exc())


def _broken_laws(case: Case) -> tuple[str, ...]:
    """Tagging and then wrapping is the whole pass, and a second run changes no grouping."""
    whole, tagged = parse(case.text), parse(case.text)
    _apply(FORM, case, whole)
    _apply(TAG, case, tagged)
    wrapped = parse(generic_text(tagged))
    _apply(WRAP, case, wrapped)
    halves_agree = likeness(generic_text(whole), generic_text(wrapped)) == "identical"
    groups = grouping(whole)
    _apply(FORM, case, whole)
    is_settled = grouping(whole) == groups or _iree_regroups_alike(case, whole)
    laws = {"tag|wrap differs": halves_agree, "second run regroups": is_settled}
    return tuple(law for law, holds in laws.items() if not holds)


def _iree_regroups_alike(case: Case, twice: Module) -> bool:
    """IREE 3.14 leaves a few ops outside that its own second run wraps. We must do as it does."""
    if not has_iree_dialects(load_bindings()) or case.policy != installed_reference()[0]:
        return False
    theirs = parse(case.text)
    for _ in range(2):
        _transform_with_iree(replace(case, clone=False), theirs)
    return grouping(theirs) == grouping(twice)


def run_command(command: Sequence[str], flavour: Flavour, cases: Sequence[Case]) -> list[Outcome]:
    """Runs a tool that reads `flavour`, and that need not be of this environment."""
    # Between releases only the custom form is portable; IREE's own may not parse back.
    form = [] if flavour == UPSTREAM else ["--mlir-print-op-generic"]
    outcomes: dict[Case, Outcome] = {}
    for pipeline in {case.pipeline for case in cases}:
        batch = [case for case in cases if case.pipeline == pipeline]
        flags = [*command, *_FLAGS, *form, f"--pass-pipeline={pipeline}"]
        outcomes.update(zip(batch, _bisect(flags, flavour, batch), strict=True))
    return [outcomes[case] for case in cases]


def _bisect(command: list[str], flavour: Flavour, cases: Sequence[Case]) -> list[Outcome]:
    # Locations are spelt out, so that they survive the ops' move to another line of a batch.
    texts = [parse(case.text).operation.get_asm(enable_debug_info=True) for case in cases]
    joined = flavour.respell(f"\n{_SEPARATOR}\n".join(texts))
    done = subprocess.run(command, input=joined, capture_output=True, text=True)
    outputs = installed_reference()[1].respell(done.stdout).split(_SEPARATOR)
    if done.returncode == 0 and len(outputs) == len(cases):
        return list(map(_inspect_output, cases, outputs))
    if len(cases) == 1:
        return [replace(CRASHED, detail=done.stderr)]
    half = len(cases) // 2
    return _bisect(command, flavour, cases[:half]) + _bisect(command, flavour, cases[half:])


def _inspect_output(case: Case, text: str) -> Outcome:
    try:
        return _inspect(soundness.gather(parse(case.text)), parse(text))
    except ir.MLIRError as error:
        return Outcome(problems=("invalid IR",), detail=f"{error}\n{text}")
