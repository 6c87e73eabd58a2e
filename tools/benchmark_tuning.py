"""Makes the table of docs/tuning.md: tunes each model with a cold cache, then races the result.

The rivals are stock iree-compile's four settings, and the tuned plan without its entries. For an
.onnx file, --onnxruntime adds ONNX Runtime on one thread. Needs the `iree` extra.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import onnx
from commands import print_header, print_row

import iree_dispatch_py as idp
from iree_dispatch_py.compiler.calling import choose_calls
from iree_dispatch_py.compiler.iree_compile import run_iree_compile
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.runtime.execution import Call, sample

CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
)
RUN = idp.RunOptions(flags=["--device=local-sync"])
O3, TILING = "--iree-opt-level=O3", "--iree-opt-data-tiling"
STOCK = {"default": [], "O3": [O3], "tiling": [TILING], "both": [O3, TILING]}
TITLES = (
    *("Network", "Default, ms", "Over default", "Over stock's best", "From places"),
    *("Tuning, s", "Rerun, s"),
)

Timer = Callable[[], float]


def stock_builds(linalg: Path, stem: Path) -> dict[str, Path]:
    """Those that compile. A file from an earlier run is used again, and so is a failure."""
    paths = {name: Path(f"{stem}.{name}.vmfb") for name in STOCK}
    for name, path in paths.items():
        if not (path.exists() or path.with_suffix(".failed").exists()):
            try:
                run_iree_compile(
                    [str(linalg), "--compile-from=input", *CPU, *STOCK[name], "-o", str(path)]
                )
            except idp.CompileError as error:
                path.with_suffix(".failed").write_text(str(error)[:2000])
    return {name: path for name, path in paths.items() if path.exists()}


def time_module(path: Path, call: Call) -> float:
    return min(sample(path, call, 2, 0.1, by_kernel=False)[0])


def onnxruntime_timer(model: Path, call: Call) -> Timer:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    inputs = dict(zip((each.name for each in session.get_inputs()), call.inputs, strict=True))

    def once() -> float:
        start = time.perf_counter()
        session.run(None, inputs)
        return time.perf_counter() - start

    return lambda: min(once(), once())


def race(timers: dict[str, Timer], rounds: int) -> tuple[float, dict[str, float]]:
    """The default build's time, and the tuned build's speed over each. Both are medians."""
    order = list(timers.items())
    times = [{name: timer() for name, timer in order[:: (-1) ** n]} for n in range(rounds)]
    speeds = {name: median(each[name] / each["tuned"] for each in times) for name in timers}
    return median(each["default"] for each in times), speeds


def size_flags(model: Path, sizes: list[str]) -> list[str]:
    """For those of the sizes that this model leaves open."""
    if model.suffix != ".onnx":
        return []
    inputs = onnx.load(model, load_external_data=False).graph.input
    names = {dim.dim_param for each in inputs for dim in each.type.tensor_type.shape.dim}
    pairs = ",".join(sizes).split(",")
    return [f"--onnx-dim={each}" for each in pairs if each and each.rpartition("=")[0] in names]


def measure(model: Path, args: argparse.Namespace, folder: Path) -> tuple[float, float]:
    flags = [*CPU, *size_flags(model, args.onnx_dim)]
    tune = partial(idp.tune, model, flags, budget=args.budget, run=RUN, cache=folder / "cache")
    start = time.monotonic()
    result = tune()
    cold, warm = time.monotonic() - start, "cut short"
    print(result.to_text(), file=sys.stderr)
    if result.finished:
        tune()
        warm = f"{time.monotonic() - start - cold:.0f}"

    settings, linalg = Settings.parse(flags), folder / "linalg.mlirbc"
    (call,) = choose_calls(
        model, run_front_end_once(model, settings, linalg, print)[1], settings, RUN
    )
    stem = (args.builds or folder) / model.stem
    result.plan.save(f"{stem}.toml")
    stock = stock_builds(linalg, stem)
    ours = {"tuned": folder / "tuned.vmfb"}
    ours["tuned"].write_bytes(result.module)
    if result.plan.entries:
        with suppress(idp.CompileError):  # The entries may be what lets it compile.
            module = idp.compile_model(model, flags, plan=replace(result.plan, entries=()))
            ours["flags"] = folder / "flags.vmfb"
            ours["flags"].write_bytes(module)
    timers: dict[str, Timer] = {
        name: partial(time_module, path, call) for name, path in (stock | ours).items()
    }
    if args.onnxruntime and model.suffix == ".onnx":
        timers["ONNX Runtime"] = onnxruntime_timer(model, call)
    default, speeds = race(timers, args.rounds)

    print(", ".join(f"{speed:.2f} over {name}" for name, speed in speeds.items()), file=sys.stderr)
    best = min(stock, key=speeds.__getitem__)
    print_row(
        model.stem,
        f"{default * 1e3:,.0f}",
        f"{speeds['default']:.2f}",
        f"{speeds[best]:.2f} ({best})",
        f"{speeds['flags']:.2f}" if "flags" in speeds else "-",
        f"{cold:.0f}",
        warm,
    )
    return speeds["default"], speeds[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--budget", type=float, default=600)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--builds", type=Path, help="a folder that keeps stock's builds and plans")
    parser.add_argument("--onnx-dim", action="append", default=[], metavar="NAME=N")
    parser.add_argument("--onnxruntime", action="store_true")
    args = parser.parse_args()
    print_header(*TITLES)
    rows = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(model, args, Path(folder)))
    means = (f"{geometric_mean(column):.2f}" for column in zip(*rows, strict=True))
    print_row("Geometric mean", "", *means, "", "", "")


if __name__ == "__main__":
    main()
