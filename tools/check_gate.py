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
        f"%x{n + 1} = linalg.matmul ins(%x{n}, %w : !m, !m) outs(%w : !m) -> !m\n"
        for n in range(length)
    )
    head = "!m = tensor<192x192xf32>\nfunc.func @main(%x0: !m, %w: !m) -> !m {\n"
    return compile_model(f"{head}{''.join(steps)}return %x{length} : !m }}".encode(), CPU)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="of each race (default: 20)")
    runs, holds = parser.parse_args().runs, True
    print_header("New module", "Limit", f"Right, of {runs}", "Seconds a run")
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.vmfb"), Path(folder, "new.vmfb")
        old.write_bytes(chain(8))
        for name, (length, limit, expected) in RACES.items():
            new.write_bytes(chain(length))
            arguments, start = [str(old), str(new), f"--max-slowdown={limit}"], time.monotonic()
            with redirect_stdout(sys.stderr):
                right = sum(diff(arguments) == expected for _ in range(runs))
            print_row(name, f"{limit}%", right, f"{(time.monotonic() - start) / runs:.0f}")
            holds &= right >= 0.95 * runs
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
