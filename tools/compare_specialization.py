"""Compares stream dispatch specialization with that of the installed IREE, on stream IR files.

IREE leaves argument attributes at their old positions, and we do not (docs/specialization.md).
A difference in those alone is counted apart; any other fails.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.bindings.operations import descendants


def specialized(tool: str, file: str) -> str:
    command = [Path(sys.executable).with_name(tool), "--iree-stream-specialize-dispatches", file]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def without_argument_attributes(text: str) -> str:
    ir = load_bindings("iree").ir
    module = ir.Module.parse(text, ir.Context())
    for op in descendants(module.operation):
        if "arg_attrs" in op.attributes:
            del op.attributes["arg_attrs"]
    return str(module)


def verdict(file: str) -> str:
    theirs, ours = specialized("iree-opt", file), specialized("iree-dispatch-opt", file)
    if theirs == ours:
        return "identical"
    if without_argument_attributes(theirs) == without_argument_attributes(ours):
        return "identical but for argument attributes"
    print(f"DIFFERS {file}")
    return "DIFFERS"


if __name__ == "__main__":
    tally = Counter(map(verdict, sys.argv[1:]))
    print(", ".join(f"{count} {name}" for name, count in sorted(tally.items())))
    sys.exit(not tally or "DIFFERS" in tally)
