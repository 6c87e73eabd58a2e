"""Races --optimize against ONNX Runtime and stock IREE's default build, on one thread.

    python tools/benchmark_optimize.py MODEL.onnx... [--rounds=N] [--without=REWRITE]

Each model needs its arguments in MODEL.npz, as tools/export_models.py writes them. Every optimized
build is checked against ONNX Runtime. Speeds are median ratios of interleaved rounds.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import onnxruntime
from fuzz_rewrites import CPU
from iree import runtime

import iree_dispatch_py as idp


def iree_call(module, arguments):
    config = runtime.Config("local-sync")
    loaded = runtime.load_vm_module(
        runtime.VmModule.copy_buffer(config.vm_instance, module), config
    )
    name = next(n for n in loaded.vm_module.function_names if not n.endswith(("$async", "__init")))
    on_device = [runtime.asdevicearray(config.device, each) for each in arguments]
    return lambda: loaded[name](*on_device)


def onnxruntime_call(path, arguments):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    feeds = {each.name: value for each, value in zip(session.get_inputs(), arguments, strict=True)}
    return lambda: session.run(None, feeds)


def seconds_of(call):
    """After a call that refills the caches."""
    call()
    start = time.thread_time()
    call()
    return time.thread_time() - start


def timed_build(path, **options):
    start = time.monotonic()
    return idp.compile_model(path, CPU, **options), time.monotonic() - start


def race(path, args, folder):
    arguments, plan = list(np.load(path.with_suffix(".npz")).values()), Path(folder, "plan.toml")
    run = idp.RunOptions(inputs=arguments)
    ours, our_time = timed_build(path, optimize=True, check=True, run=run, save_plan=plan)
    if args.without:
        saved = idp.Plan.load(plan)
        off = {args.without: dict.fromkeys(saved.rewrites[args.without], "off")}
        other, other_time = timed_build(
            path, optimize=True, plan=replace(saved, rewrites=off, schedules={})
        )
    else:
        other, other_time = timed_build(path)
    calls = (
        iree_call(ours, arguments),
        onnxruntime_call(path, arguments),
        iree_call(other, arguments),
    )
    rounds = [list(map(seconds_of, calls)) for _ in range(args.rounds)]
    speeds = [median(times[n] / times[0] for times in rounds) for n in (1, 2)]
    cells = median(times[0] for times in rounds) * 1e3, *speeds, our_time / other_time
    print(
        f"| {path.stem} | {cells[0]:.3g} | {cells[1]:.2f} | {cells[2]:.2f} | {cells[3]:.1f} |",
        flush=True,
    )
    return speeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--without", help="race against --optimize without this rewrite instead")
    args = parser.parse_args()
    rival = f"no {args.without}" if args.without else "the default"
    print(
        f"| Model | ms | Over ONNX Runtime | Over {rival} | Time to build and check, over {rival} |"
    )
    with tempfile.TemporaryDirectory() as folder:
        speeds = [race(path, args, folder) for path in args.models]
    means = (f"{geometric_mean(column):.2f}" for column in zip(*speeds, strict=True))
    print(f"| Geometric mean | | {' | '.join(means)} | |")


if __name__ == "__main__":
    main()
