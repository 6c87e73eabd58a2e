"""Prints a Markdown table of the dispatches that iree-dispatch-py-pipeline makes of networks."""

import argparse
import subprocess
import sysconfig
from pathlib import Path

from compare_compile import CPU

POLICIES = ("classic", "iree-3.14")
FORM_AND_CLONE = [
    "--iree-dispatch-creation-form-dispatch-regions",
    "--iree-dispatch-creation-clone-producers-into-dispatch-regions",
]


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def calls_and_kernels(network, *flags):
    opt = Path(sysconfig.get_path("scripts"), "iree-dispatch-opt")
    module = output_of(opt, network, *flags, "--iree-dispatch-py-outline-dispatch-regions")
    return f"{module.count(b'call @')} ({module.count(b'func.func private @')})"


def stock_dispatches_and_kernels(network, iree_compile):
    module = output_of(iree_compile, network, *CPU, "--compile-to=flow")
    return f"{module.count(b' flow.dispatch @')} ({module.count(b' flow.executable private @')})"


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of networks, each one function")
    parser.add_argument("--iree-compile", metavar="PATH", help="adds a column for this compiler")
    args = parser.parse_args()
    networks = sorted(args.corpus.glob("*.mlir"))
    if not networks:
        parser.error(f"no MLIR files in {args.corpus}")

    stock = [args.iree_compile] if args.iree_compile else []
    titles = ["Network", "Form and clone alone", *(f"Pipeline, `{name}`" for name in POLICIES)]
    titles += ["`iree-compile`" for _ in stock]
    print_row(*titles)
    print_row(*("---" for _ in titles))
    for network in networks:
        flag_sets = [[f"--policy={name}", "--iree-dispatch-py-pipeline"] for name in POLICIES]
        print_row(
            f"`{network.stem}`",
            *(calls_and_kernels(network, *flags) for flags in [FORM_AND_CLONE, *flag_sets]),
            *(stock_dispatches_and_kernels(network, program) for program in stock),
        )


if __name__ == "__main__":
    main()
