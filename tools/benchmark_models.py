"""Races --optimize, or the tuner's build, against other runtimes and other builds.

    python tools/benchmark_models.py MODEL... --builds=FOLDER --against onnxruntime default

A model's calls are in MODEL.npz or MODEL.CALL.npz, as tools/export_models.py writes them; without
any it gets seeded arguments. Our build is checked first. Speeds are median ratios of interleaved
rounds. The folder keeps the builds for the next run, so empty it when the code has changed, or
to tune for other --threads.
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from benchmarking.process_tree import TreeCost
from commands import print_header, print_row
from fuzz_rewrites import CPU
from iree import runtime

import iree_dispatch_py as idp
from iree_dispatch_py.compiler.calling import choose_calls
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.references import references_for
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.report.limits import measure_limits
from iree_dispatch_py.runtime.inputs import as_arrays

SCRIPTS = Path(sysconfig.get_path("scripts"))
MEASURE = "import sys, benchmarking.process_tree as p; print(*p.tree_cost(sys.argv[1:]))"
RIVALS = "onnxruntime, openvino, default, optimize, cost (that policy), or no-REWRITE"


def call_files(model):
    return sorted(model.parent.glob(f"{model.stem}.*npz"))


def device_flags(threads):
    many = ["--device=local-task", f"--task_topology_group_count={threads}"]
    return many if threads > 1 else ["--device=local-sync"]


def cost_of(command):
    """From a small new process, since a child starts with its parent's peak of memory."""
    words = [sys.executable, "-c", MEASURE, *map(str, command)]
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    return TreeCost(*map(float, subprocess.check_output(words, env=env).split()))


def build(model, kind, args):
    """The module's path, and the CPU seconds and mebibytes that it took to build."""
    module = args.builds / f"{model.stem}.{kind}.vmfb"
    plan, cost = module.with_suffix(".toml"), module.with_suffix(".json")
    if not cost.exists():
        program, options = "compile", ["--optimize"] * (kind != "default")
        if kind == "tuned":
            (flags := module.with_suffix(".flags")).write_text(
                "\n".join(device_flags(args.threads))
            )
            program, options = "tune", [f"--budget={args.tune}", f"--flagfile={flags}"]
            options.append(f"--report={module.with_suffix('.report.json')}")
            options += [f"--cache={module}.cache", *(f"--call={f}" for f in call_files(model))]
        elif kind == "cost":
            options.append("--policy=cost")
        elif kind.startswith("no-"):
            saved = idp.Plan.load(build(model, "optimize", args)[0].with_suffix(".toml"))
            off = {kind[3:]: dict.fromkeys(saved.rewrites[kind[3:]], "off")}
            replace(saved, rewrites=off, schedules={}).save(plan)
            options.append(f"--plan={plan}")
        options += [f"--save-plan={plan}"] * (kind not in ("default", "cost"))
        command = [SCRIPTS / f"iree-dispatch-{program}", model, *CPU, *options, "-o", module]
        cost.write_text(json.dumps(cost_of(command)))
    return module, json.loads(cost.read_text())


def checked_calls(model, module):
    """Each call's name and arguments, once the module has passed the check for it."""
    settings, linalg = Settings.parse(CPU), module.with_suffix(".mlirbc")
    settings, entries = run_front_end_once(model, settings, linalg, print)
    run, references = (
        idp.RunOptions(calls=call_files(model)),
        references_for(model, linalg, settings),
    )
    calls = choose_calls(model, entries, settings, run)
    for call in calls:
        Checker(call, references, run, print).check(module, call)
    linalg.unlink()
    return calls


def iree_timer(module, call, threads):
    device = "local-task" if threads > 1 else "local-sync"
    function = idp.load_module(module, device=device, results_on_device=True)
    hardware = runtime.get_device(device)
    arguments = [runtime.asdevicearray(hardware, each) for each in as_arrays(call.inputs)]
    return lambda: function(*arguments)


def onnxruntime_timer(model, call, threads):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads that spin would take the cores from the next runtime in the round.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model, options)
    names = [each.name for each in session.get_inputs()]
    feeds = dict(zip(names, as_arrays(call.inputs), strict=True))
    return lambda: session.run(None, feeds)


def openvino_timer(model, call, threads):
    import openvino

    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
    arguments = as_arrays(call.inputs)
    return lambda: request.infer(arguments)


def seconds_of(timer, threads):
    """After a call that refills the caches. One thread's CPU time leaves out other processes."""
    clock = time.process_time if threads == 1 else time.perf_counter
    timer()
    start = clock()
    timer()
    return clock() - start


def mebibytes_to_run(module, call):
    inputs = [module.with_suffix(f".{n}.npy") for n in range(len(call.inputs))]
    for path, values in zip(inputs, as_arrays(call.inputs), strict=True):
        np.save(path, values)
    flags = [f"--module={module}", f"--function={call.entry.name}", "--output=", *device_flags(1)]
    outputs = ["--output="] * (len(call.entry.results) - 1)
    command = [SCRIPTS / "iree-run-module", *flags, *outputs, *(f"--input=@{p}" for p in inputs)]
    return cost_of(command).mebibytes


def share_of_peak(module, seconds, threads):
    """The kernels' arithmetic in the first call, over the best rate of NumPy's matmul in f32."""
    report = idp.Report.from_json(module.with_suffix(".report.json").read_text())
    flops = sum(kernel.flops * kernel.calls for kernel in report.kernels)
    return flops / seconds / measure_limits(device_flags(threads)).flops_per_second


def race(model, args):
    """Prints a row for each call, and gives our speed over each rival in them."""
    ours, our_cost = build(model, "tuned" if args.tune else "optimize", args)
    others = {"onnxruntime": onnxruntime_timer, "openvino": openvino_timer}
    builds = {kind: build(model, kind, args) for kind in args.against if kind not in others}
    for call in checked_calls(model, ours) if args.rounds else ():
        timers = [iree_timer(ours, call, args.threads)]
        for kind in args.against:
            source = builds[kind][0] if kind in builds else model
            timers.append(others.get(kind, iree_timer)(source, call, args.threads))
        rounds = [[seconds_of(each, args.threads) for each in timers] for _ in range(args.rounds)]
        speeds = [median(times[n] / times[0] for times in rounds) for n in range(1, len(timers))]
        costs = []
        if "default" in builds:
            default, its_cost = builds["default"]
            costs = [*np.divide(our_cost, its_cost)]
            costs.append(mebibytes_to_run(ours, call) / mebibytes_to_run(default, call))
        seconds = median(times[0] for times in rounds)
        if args.peak:
            costs.append(share_of_peak(ours, seconds, args.threads))
        name = Path(call.name).stem or model.stem
        milliseconds = f"{seconds * 1e3:.3g}"
        print_row(name, milliseconds, *(f"{each:.2f}" for each in (*speeds, *costs)))
        yield speeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--builds", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--against", nargs="+", default=["onnxruntime"], help=RIVALS)
    parser.add_argument("--tune", type=float, metavar="SECONDS", help="race the tuner's build")
    parser.add_argument("--peak", action="store_true", help="with --tune, give the share of it")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=7, help="with 0 it only builds")
    args = parser.parse_args()
    args.builds.mkdir(parents=True, exist_ok=True)
    runtime.flags.parse_flags(*device_flags(args.threads)[1:])
    costs = ["CPU time to build", "Memory to build", "Memory to run"] * ("default" in args.against)
    costs += ["Share of the peak"] * args.peak
    print_header("Model", "ms", *(f"Over {each}" for each in args.against), *costs)
    speeds = [row for model in args.models for row in race(model, args)]
    means = (f"{geometric_mean(column):.2f}" for column in zip(*speeds, strict=True))
    print_row("Geometric mean", "", *means, *[""] * len(costs))


if __name__ == "__main__":
    main()
