"""Runs the `iree-compile` program, to ask it about flags, passes and the target.

IREE cannot print its pipeline: its function passes sit in an adaptor without a textual form.
But the IR dumps of a run on an empty function name each pass with all of its options, so
every flag, optimization level and default is resolved by IREE and not by a copy of its rules.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import IO, NoReturn

from iree_dispatch_py.bindings.package import iree_tool
from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.errors import BindingsError, CompileError
from iree_dispatch_py.ops.dispatches import FUNCTION_OPS
from iree_dispatch_py.target import Target

_PROBE = b"util.func public @probe() { util.return }"
_MATMUL_PROBE = b"""
util.func public @probe(%a: tensor<3x2xf32>, %b: tensor<2x2xf32>) -> tensor<3x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x2xf32>
  %product = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x2xf32>)
      outs(%zeros : tensor<3x2xf32>) -> tensor<3x2xf32>
  util.return %product : tensor<3x2xf32>
}"""
_CPU_LOWERING = "iree-llvmcpu-lower-executable-target"
_CONTRACT_LOWERING = "iree-llvmcpu-virtual-vector-lowering"
_DUMPING = ("--mlir-print-ir-before-all", "--mlir-print-ir-after-all", "--mlir-disable-threading")
_HELP_ENTRY = re.compile(r"^  --?([\w-]+)(=<| <)?", re.MULTILINE)
_DUMP_HEADER = re.compile(r"^// -+// IR Dump (Before|After) \S+: ([\w-]+)(?:\{(.*)\})? //", re.M)
_ADAPTOR = "iree-op-pipeline-adaptor"
_NESTED_PIPELINE = re.compile(r"pipeline=builtin\.module\(.*\)")


@dataclass(frozen=True)
class Step:
    """One pass of the pipeline."""

    name: str
    options: str = ""
    on_functions: bool = False
    inner: tuple["Step", ...] = ()
    """The passes that it runs itself."""

    def __str__(self) -> str:
        return f"{self.name}{{{self.options}}}" if self.options.strip() else self.name


@dataclass
class _Run:
    """One run of a pass, with the passes that ran inside it."""

    name: str
    options: str
    inner: list["_Run"] = field(default_factory=list)


def run_iree_compile(
    arguments: Sequence[str], stdin: bytes = b"", stdout: IO[bytes] | None = None
) -> str:
    """Returns what it wrote to standard error."""
    command = [iree_tool("iree-compile"), *arguments]
    done = subprocess.run(command, input=stdin, stdout=stdout, stderr=subprocess.PIPE)
    if done.returncode:
        raise CompileError(f"iree-compile failed\n{done.stderr.decode(errors='replace')}".strip())
    return done.stderr.decode(errors="replace")


@cache
def known_flags() -> Mapping[str, str]:
    """Each flag, with the start of its value's description if it needs a value."""
    text = subprocess.check_output([iree_tool("iree-compile"), "--help-hidden"], errors="replace")
    return dict(_HELP_ENTRY.findall(text))


@cache
def probe(flags: Flags) -> str:
    """The dumps of dispatch creation. Raises `iree-compile`'s own error for a wrong flag."""
    arguments = [
        *flags.only(lambda name: name.startswith(("iree-", "output-format"))),
        *("--compile-from=global-optimization", "--compile-to=dispatch-creation"),
        *_DUMPING,
    ]
    return run_iree_compile([*arguments, "-", "-o", os.devnull], _PROBE)


def target_of(flags: Flags) -> Target:
    cpu = re.search(r'target<"llvm-cpu".*', probe(flags))
    said = dict(re.findall(r'(\w+) = "?([^" ]*)', cpu[0])) if cpu else {}
    features = frozenset(re.findall(r"\+([^,]+)", said.get("cpu_features", "")))
    width = int(said.get("native_vector_size", 0))
    return Target(said.get("target_triple", ""), said.get("cpu", ""), features, width)


def dispatch_creation_steps(flags: Flags) -> list[Step]:
    """The passes between the phases `global-optimization` and `dispatch-creation`."""
    runs = _read_runs(probe(flags)) or _no_options()
    # Every run of iree-compile begins by assigning devices, so the front end has done that.
    return [step for step in _steps(runs) if not step.name.startswith("iree-hal-")]


@cache
def matmul_pipeline(target_flags: Flags) -> tuple[str, str]:
    """The CPU back end's passes for a matmul: those before it lowers `vector.contract`, and on."""
    arguments = [*target_flags, "--compile-to=executable-targets", *_DUMPING, "-", "-o", os.devnull]
    runs = _read_runs(run_iree_compile(arguments, _MATMUL_PROBE))
    while not (found := [run for run in runs if run.name == _CPU_LOWERING]):
        runs = [inner for run in runs for inner in run.inner] or _no_options()
    steps = [str(Step(run.name, run.options)) for run in found[0].inner]
    middle = next(n for n, step in enumerate(steps) if step.startswith(_CONTRACT_LOWERING))
    return ",".join(steps[:middle]), ",".join(["cse", *steps[middle:]])


def _no_options() -> NoReturn:
    raise BindingsError(
        "this iree-compile does not name the options of its passes; "
        "compiling needs iree-base-compiler 3.12 or later"
    )


def pipeline_text(steps: Iterable[Step]) -> str:
    """`steps` as a pipeline to run on a module."""
    parts = []
    for on_functions, group in groupby(steps, lambda step: step.on_functions):
        passes = ",".join(map(str, group))
        parts += [f"{op}({passes})" for op in FUNCTION_OPS] if on_functions else [passes]
    return ",".join(parts)


def _read_runs(dumps: str) -> list[_Run]:
    open_runs = [_Run("", "")]
    for moment, name, options in _DUMP_HEADER.findall(dumps):
        if moment == "Before":
            run = _Run(name, options)
            open_runs[-1].inner.append(run)
            open_runs.append(run)
        else:
            open_runs.pop()
    return open_runs[0].inner


def _steps(runs: list[_Run]) -> Iterator[Step]:
    for run in runs:
        if run.name == _ADAPTOR:
            yield from (Step(each.name, each.options, on_functions=True) for each in run.inner)
        elif nested := _NESTED_PIPELINE.search(run.options):
            # A fixed-point loop. The probe needs one round, which shows what the loop holds.
            spelt_out = f"pipeline=builtin.module({pipeline_text(_steps(run.inner))})"
            yield Step(run.name, run.options.replace(nested[0], spelt_out))
        else:
            yield Step(run.name, run.options, inner=tuple(_steps(run.inner)))
