"""Counts how often `iree-dispatch-diff --max-slowdown` is right. It needs the `iree` extra.

A chain of 8 matmuls is raced against its copy, and against a chain of 10, which is 25% slower.
"""

import argparse
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from commands import print_header, print_row

from iree_dispatch_py import compile_model
from iree_dispatch_py.cli.diff import main as diff

CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
)
# The new module's matmuls, the limit, and the right exit code.
RACES = {"Equal": (8, 10, 0), "25% slower": (10, 10, 1)}


def chain(length: int) -> bytes:
    steps = (
        f"%x{n + 1} = linalg.matmul ins(%x{n}, %w : !m, !m) outs(%c : !m) -> !m\n"
        for n in range(length)
    )
    head = "!m = tensor<192x192xf32>\nfunc.func @main(%x0: !m, %w: !m, %c: !m) -> !m {\n"
    return compile_model(f"{head}{''.join(steps)}return %x{length} : !m }}".encode(), CPU)


def verdict(arguments: list[str]) -> int:
    with redirect_stdout(sys.stderr):
        if (code := diff(arguments)) > 1:  # An error, or Ctrl-C.
            sys.exit(code)
    return code


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="of each race (default: 20)")
    parser.add_argument("--device", default="local-sync", help="(default: %(default)s)")
    args, holds = parser.parse_args(), True
    runs, device = args.runs, f"--device={args.device}"
    print_header("New module", "Limit", f"Right, of {runs}", "Seconds a run")
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.vmfb"), Path(folder, "new.vmfb")
        old.write_bytes(chain(8))
        for name, (length, limit, expected) in RACES.items():
            new.write_bytes(chain(length))
            arguments = [str(old), str(new), device, f"--max-slowdown={limit}"]
            start = time.monotonic()
            right = sum(verdict(arguments) == expected for _ in range(runs))
            print_row(name, f"{limit}%", right, f"{(time.monotonic() - start) / runs:.0f}")
            holds &= right >= 0.95 * runs
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
