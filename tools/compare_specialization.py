"""Specializes stream IR files, counts their operands, and compares with the installed IREE's pass.

IREE leaves argument attributes at their old positions, and we do not (docs/specialization.md).
A difference in those alone is counted apart; any other fails.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from commands import output_of, print_header, print_row

from iree_dispatch_py.bindings import Module, load_bindings
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.stream.exports import SITE, UNIFORM_SEGMENT

SPECIALIZE = "--iree-stream-specialize-dispatches"


def parse(text: str) -> Module:
    ir = load_bindings("iree").ir
    return ir.Module.parse(text, ir.Context())


def operands_by_site(text: str) -> list[int]:
    module = parse(text)
    sites = [op for op in descendants(module.operation) if op.name == SITE]
    return [site.attributes["operandSegmentSizes"][UNIFORM_SEGMENT] for site in sites]


def without_argument_attributes(text: str) -> str:
    module = parse(text)
    for op in descendants(module.operation):
        if "arg_attrs" in op.attributes:
            del op.attributes["arg_attrs"]
    return str(module)


def verdict(theirs: str, ours: str) -> str:
    if theirs == ours:
        return "identical"
    if without_argument_attributes(theirs) == without_argument_attributes(ours):
        return "identical but for argument attributes"
    return "DIFFERS"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="written by the installed IREE")
    files = parser.parse_args().files

    counts = ["Sites", "Operands before", "after", "Most at one site before", "after"]
    print_header("File", *counts, "Beside IREE's pass")
    tally = Counter[str]()
    for file in files:
        ours = output_of("iree-dispatch-opt", SPECIALIZE, file)
        found = verdict(output_of("iree-opt", SPECIALIZE, file), ours)
        tally[found] += 1
        before, after = operands_by_site(file.read_text()), operands_by_site(ours)
        most = max(before, default=0), max(after, default=0)
        print_row(f"`{file.stem}`", len(before), sum(before), sum(after), *most, found)
    print("\n" + ", ".join(f"{count} {name}" for name, count in sorted(tally.items())))
    return 1 if "DIFFERS" in tally else 0


if __name__ == "__main__":
    sys.exit(main())
