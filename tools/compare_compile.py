"""Compares iree-dispatch-compile under --policy=iree-3.14 with stock iree-compile.

Prints each network's dispatch count at --compile-to=flow from both, and whether the two
modules are the same text. Fails if a count differs. Needs the `iree` extra.
"""

import argparse
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]


def flow_module(program, network, flags):
    command = [Path(sysconfig.get_path("scripts"), program), network, *CPU, "--compile-to=flow"]
    return subprocess.run([*command, *flags], stdout=subprocess.PIPE, check=True).stdout


def counts_agree(network, flags):
    stock = flow_module("iree-compile", network, flags)
    ours = flow_module("iree-dispatch-compile", network, [*flags, "--policy=iree-3.14"])
    expected, actual = (module.count(b" flow.dispatch @") for module in (stock, ours))
    verdict = "identical" if stock == ours else "same count" if expected == actual else "DIFFERS"
    print(f"{network.stem:20} {expected:5} {actual:5}  {verdict:10}  {' '.join(flags)}", flush=True)
    return expected == actual


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of networks, or one network")
    parser.add_argument(
        "--flags",
        action="append",
        type=shlex.split,
        help="one set of flags, as --flags='...'; repeatable (default: none, and O3)",
    )
    args = parser.parse_args()
    networks = sorted(args.corpus.glob("*.mlir")) if args.corpus.is_dir() else [args.corpus]
    if not networks:
        parser.error(f"no MLIR files in {args.corpus}")
    flag_sets = args.flags or [[], ["--iree-opt-level=O3"]]

    print(f"{'network':20} stock  ours")
    results = [counts_agree(network, flags) for network in networks for flags in flag_sets]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
