"""Partitions a network, outlines its kernels and runs it, with upstream MLIR alone.

    python examples/run_on_upstream.py examples/networks/tiny_transformer.mlir

The file NETWORK.npz beside the network holds its arguments, `arg0` and on, and `expected`.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from execution import execute
from mlir import ir

from iree_dispatch_py import DispatchPipeline, OutlineDispatchRegions

TOLERANCE = 1e-4


def run(module: ir.Module, data: np.lib.npyio.NpzFile) -> np.ndarray:
    # Each run reads the arrays afresh, since the compiled function may write to them.
    (result,) = execute(module, "main", [data[f"arg{i}"] for i in range(len(data.files) - 1)])
    return result


def count_calls(module: ir.Module) -> Counter[str]:
    body = ir.SymbolTable(module.operation)["main"].entry_block
    return Counter(op.callee.value for op in body if op.operation.name == "func.call")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("network", type=Path)
    parser.add_argument("--policy", default="classic", choices=["classic", "iree-3.14"])
    args = parser.parse_args(argv)

    context = ir.Context()
    context.allow_unregistered_dialects = True  # For the regions, until they are outlined.
    module = ir.Module.parse(args.network.read_text(), context)
    data = np.load(args.network.with_suffix(".npz"))
    references = {"the unpartitioned network": run(module, data), "PyTorch": data["expected"]}

    DispatchPipeline(policy=args.policy).apply(module)
    OutlineDispatchRegions().apply(module)
    for kernel, calls in count_calls(module).items():
        print(f"{calls:3} x {kernel}")

    result = run(module, data)
    errors = {name: np.abs(result - values).max() for name, values in references.items()}
    for name, error in errors.items():
        print(f"largest difference from {name}: {error:.1e}")
    return 0 if all(error <= TOLERANCE for error in errors.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
