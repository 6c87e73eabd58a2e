"""Compares iree-dispatch-compile under --policy=iree-3.14 with stock iree-compile.

Counts the dispatches, and the distinct kernels, that both have at --compile-to=flow, and fails if
a count differs. Needs the `iree` extra.
"""

import argparse
import shlex
import sys
from pathlib import Path

from commands import output_of, print_header, print_row

TO_FLOW_FOR_CPU = [
    "--compile-to=flow",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]


def dispatches_and_kernels(module: str) -> str:
    return f"{module.count(' flow.dispatch @')} ({module.count(' flow.executable private @')})"


def counts_agree(network: Path, flags: list[str]) -> bool:
    arguments = [network, *TO_FLOW_FOR_CPU, *flags]
    stock = output_of("iree-compile", *arguments)
    ours = output_of("iree-dispatch-compile", *arguments, "--policy=iree-3.14")
    expected, actual = map(dispatches_and_kernels, (stock, ours))
    verdict = "identical" if stock == ours else "same counts" if expected == actual else "DIFFERS"
    print_row(f"`{network.stem}`", shlex.join(flags), expected, actual, verdict)
    return expected == actual


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+", type=Path)
    parser.add_argument(
        "--flags",
        action="append",
        type=shlex.split,
        help="one set of flags, as --flags='...'; repeatable (default: none, and O3)",
    )
    args = parser.parse_args()
    flag_sets = args.flags or [[], ["--iree-opt-level=O3"]]

    print_header("Network", "Flags", "Stock", "Ours", "Output")
    results = [counts_agree(network, flags) for network in args.networks for flags in flag_sets]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
