"""Compares two policies by their dispatches, and by the bytes that pass between those.

    python examples/compare_policies.py examples/networks/tiny_transformer.mlir

It prints a Markdown table with a row for each network.
"""

import argparse
from pathlib import Path

from iree_dispatch_py import explain

try:
    from iree.compiler import ir
except ImportError:
    from mlir import ir


def measure(module, policy, aggressive):
    options = {"aggressive_fusion": True} if aggressive else {}
    functions = explain(module, policy=policy, **options).functions
    dispatches = sum(len(function.dispatches) for function in functions)
    sizes = [split.bytes for function in functions for split in function.splits]
    return f"{dispatches} | {'unknown' if None in sizes else format(sum(sizes), ',')}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("networks", nargs="+", type=Path)
    parser.add_argument("--policies", nargs=2, default=["classic", "iree-3.14"], metavar="POLICY")
    parser.add_argument("--aggressive", action="store_true", help="with aggressive fusion")
    args = parser.parse_args()

    print("| Network |", " | ".join(f"`{p}`: dispatches | bytes" for p in args.policies), "|")
    print("| --- | ---: | ---: | ---: | ---: |")
    for network in args.networks:
        module = ir.Module.parse(network.read_text(), ir.Context())
        cells = (measure(module, policy, args.aggressive) for policy in args.policies)
        print(f"| `{network.stem}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
