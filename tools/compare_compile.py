"""Compares iree-dispatch-compile, under its default policy, with stock iree-compile.

At --compile-to=flow, our module and our report must both have the kernels of stock's module: the
same names, each with the same number of calls. Needs the `iree` extra.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from commands import output_of, print_header, print_row

TO_FLOW_FOR_CPU = [
    "--compile-to=flow",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]


def launches(module: str) -> dict[str, int]:
    """The calls of each kernel. This reads the text, so that it shares no code with the report."""
    return dict(Counter(re.findall(r' flow\.dispatch @\S+?::@"?([^\s"\[(]+)', module)))


def kernels_agree(network: Path, flags: list[str]) -> bool:
    arguments = [network, *TO_FLOW_FOR_CPU, *flags]
    stock = output_of("iree-compile", "--iree-input-demote-f64-to-f32=false", *arguments)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        ours = output_of("iree-dispatch-compile", *arguments, f"--report={report}")
        kernels = json.loads(report.read_text())["kernels"]
    expected, built = launches(stock), launches(ours)
    reported = {kernel["name"]: kernel["calls"] for kernel in kernels}
    print_row(
        f"`{network.stem}`",
        shlex.join(flags),
        *(f"{sum(each.values())} ({len(each)})" for each in (expected, built)),
        "identical" if stock == ours else "same kernels" if built == expected else "DIFFERS",
        "same kernels" if reported == expected else "DIFFERS",
    )
    return expected == built == reported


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

    print_header("Network", "Flags", "Stock", "Ours", "Output", "Report")
    results = [kernels_agree(network, flags) for network in args.networks for flags in flag_sets]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
