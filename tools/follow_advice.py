"""Profiles each model's default build, follows the first advice as printed, and races the two.

    python tools/follow_advice.py MODEL... [--rounds=N] [--budget=SECONDS] [--device=URI]

A model with dynamic sizes needs its arguments in MODEL.npz or MODEL.call.npz. The exit code is 1
unless the advice concerns the slowest part of each model, and makes it a tenth quicker or more.
"""

import argparse
import re
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from fuzz_rewrites import CPU

from iree_dispatch_py import Report, RunOptions
from iree_dispatch_py.compiler.calling import choose_calls
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.report.next_steps import next_steps
from iree_dispatch_py.report.summary import outside_seconds, ranked
from iree_dispatch_py.runtime import execution

STEP = re.compile(r"^next: (?:(Build with|Run the module with|Try) (\S+)\.|.*?\.)", re.MULTILINE)
QUICKER = 1.1


def run(name, *arguments):
    """Gives what the installed command prints on standard error."""
    command = [Path(sysconfig.get_path("scripts"), name), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{name} failed:\n{done.stderr}")
    return done.stderr


def stored_inputs(model, folder):
    paths = filter(Path.exists, map(model.with_suffix, (".npz", ".call.npz")))
    arrays = next((np.load(path).values() for path in paths), ())
    for number, array in enumerate(arrays):
        np.save(path := folder / f"input{number}.npy", array)
        yield f"@{path}"


def concerns_the_slowest(report):
    """That is the slowest kernel, or the time outside the kernels if there is more of it."""
    slowest, step = ranked(report.kernels)[0], next_steps(report)[0]
    return slowest in step.kernels if step.kernels else outside_seconds(report) > slowest.seconds


def follow(model, args, folder):
    options = RunOptions(inputs=[*stored_inputs(model, folder)], flags=[f"--device={args.device}"])
    given = [model, *CPU, *options.flags, *(f"--input={each}" for each in options.inputs)]
    before, after, stored = (folder / name for name in ("before.vmfb", "after.vmfb", "report.json"))
    asked = ["--profile", "--explain-top=5", f"--report={stored}"]
    step = STEP.search(run("iree-dispatch-compile", *given, *asked, "-o", before))
    settings, entries = run_front_end_once(model, Settings.parse(CPU), folder / "linalg", print)
    call = followed = choose_calls(model, entries, settings, options)[0]
    match step.groups():
        case "Build with", flag:
            run("iree-dispatch-compile", *given, flag, "--check", "-o", after)
        case "Try", tuner:
            run(tuner, *given, f"--budget={args.budget}", f"--cache={folder}", "-o", after)
        case "Run the module with", flag:
            after, followed = before, replace(call, flags=(*call.flags, flag))
        case _:
            after = before

    def seconds(module, call):
        return min(execution.sample(module, call, 3, 0.1, by_kernel=False)[0])

    rounds = [(seconds(before, call), seconds(after, followed)) for _ in range(args.rounds)]
    report = Report.from_json(stored.read_text())
    speedup, is_on_target = median(old / new for old, new in rounds), concerns_the_slowest(report)
    cells = (
        model.stem,
        step[0].removeprefix("next: "),
        f"{next_steps(report)[0].share:.0%}",
        "yes" if is_on_target else "no",
        f"{median(old for old, _ in rounds) * 1e3:.3g}",
        f"{speedup:.2f}",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return is_on_target and speedup >= QUICKER


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--budget", type=float, default=120, help="if the advice is to tune")
    parser.add_argument("--device", default="local-sync")
    args = parser.parse_args()
    print("| Model | First advice | Share of a call | Has the slowest part | ms | Speed-up |")
    verdicts = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(follow(model, args, Path(folder)))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
