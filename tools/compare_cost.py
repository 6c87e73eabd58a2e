"""Compares iree-dispatch-compile under --policy=cost with stock iree-compile, on whole networks.

Counts the dispatches at --compile-to=flow, builds for three back ends, and races the two CPU builds
after comparing their results as --check does. Fails if ours has more dispatches, does not build
where stock does, or disagrees. Needs the `iree` extra.
"""

import argparse
import hashlib
import os
import shlex
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from commands import print_header, print_row
from iree import runtime

from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.runtime.comparison import Tolerance, compare
from iree_dispatch_py.runtime.inputs import choose_entry_point, complete_inputs

TARGETS = {
    "llvm-cpu": [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
    ],
    "vulkan-spirv": ["--iree-hal-target-device=vulkan"],
    "cuda": ["--iree-hal-target-device=cuda"],
}
STOCK = ["iree-compile", "--iree-input-demote-f64-to-f32=false"]
OURS = ["iree-dispatch-compile", "--policy=cost"]
DYNAMIC_SIZE = "1"
"""The corpus's dynamic networks assert that their sequence has this length."""


def build(command: list[str], network: Path, flags: list[str]) -> bytes | None:
    program = Path(sysconfig.get_path("scripts"), command[0])
    arguments = [program, *command[1:], network, *flags, "--mlir-disable-threading"]
    done = subprocess.run(arguments, capture_output=True, check=False)
    return None if done.returncode else done.stdout


class Builds:
    """The modules of one network, kept in a folder for as long as their flow IR stays the same."""

    def __init__(self, command: list[str], network: Path, flags: list[str], cache: Path) -> None:
        self.command, self.network, self.flags, self.cache = command, network, flags, cache
        elided = [
            "--mlir-elide-elementsattrs-if-larger=64",
            "--mlir-elide-resource-strings-if-larger=0",
        ]
        flow = build(command, network, [*TARGETS["llvm-cpu"], *flags, "--compile-to=flow", *elided])
        if flow is None:
            sys.exit(f"{command[0]} fails on {network}")
        self.dispatches = flow.count(b" flow.dispatch @")
        self.key = hashlib.sha256(flow + shlex.join(flags).encode()).hexdigest()[:16]

    def module(self, target: str) -> bytes:
        """Empty if the build fails."""
        file = self.cache / f"{self.network.stem}.{target}.{self.key}.vmfb"
        if not file.exists():
            module = build(self.command, self.network, [*TARGETS[target], *self.flags])
            file.write_bytes(module or b"")
        return file.read_bytes()


def race(network: Path, modules: list[bytes], rounds: int) -> float:
    """How many times as quick the second is: the median over rounds that call both in turn.

    The calls run on this thread and its CPU time is taken, so other processes count for little.
    """
    settings = Settings.parse(TARGETS["llvm-cpu"])
    _, entries = run_front_end_once(network, settings, Path(os.devnull), print)
    entry = choose_entry_point(entries, None)
    config = runtime.Config("local-sync")
    shapes = [str(each).replace("?", DYNAMIC_SIZE) for each in entry.arguments]
    inputs = complete_inputs(entry, shapes)
    arguments = [runtime.asdevicearray(config.device, each) for each in inputs]

    def load(module: bytes) -> Callable[[], Any]:
        loaded = runtime.VmModule.copy_buffer(config.vm_instance, module)
        function = runtime.load_vm_module(loaded, config)[entry.name]
        return lambda: function(*arguments)

    def results(call: Callable[[], Any]) -> list[Any]:
        values = call()
        return [each.to_host() for each in (values if isinstance(values, tuple) else [values])]

    def seconds(call: Callable[[], Any]) -> float:
        start = time.thread_time()
        call()
        return time.thread_time() - start

    stock, ours = map(load, modules)
    compare(results(ours), results(stock), Tolerance())
    ratios = []
    for number in range(rounds):
        taken = {call: seconds(call) for call in (stock, ours)[:: -1 if number % 2 else 1]}
        ratios.append(taken[stock] / taken[ours])
    return statistics.median(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the modules")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for both, as --flags='...'")
    parser.add_argument("--targets", nargs="*", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--rounds", type=int, default=15, help="of the race; 0 runs nothing")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)

    print_header("Network", "Stock", "`cost`", *args.targets, "Speed")
    ratios, is_good = [], True
    for network in args.networks:
        stock, ours = (Builds(each, network, args.flags, args.cache) for each in (STOCK, OURS))
        ratios.append(ours.dispatches / stock.dispatches)
        verdicts = {
            target: "builds"
            if ours.module(target)
            else "FAILS"
            if stock.module(target)
            else "neither"
            for target in args.targets
        }
        speed = ""
        if args.rounds and verdicts.get("llvm-cpu") == "builds" and stock.module("llvm-cpu"):
            modules = [each.module("llvm-cpu") for each in (stock, ours)]
            speed = f"{race(network, modules, args.rounds):.2f}"
        print_row(f"`{network.stem}`", stock.dispatches, ours.dispatches, *verdicts.values(), speed)
        is_good &= ratios[-1] <= 1 and "FAILS" not in verdicts.values()
    print(f"\nGeometric mean of the ratios of dispatches: {statistics.geometric_mean(ratios):.2f}")
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
