"""Counts the operands of stream dispatches before and after specialization.

Takes stream IR files, and needs the IREE release that wrote them.
"""

import sys
from pathlib import Path

from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.passes.specialize_dispatches import SpecializeDispatches
from iree_dispatch_py.stream.exports import SITE, UNIFORM_SEGMENT


def operands_by_site(module):
    sites = [op for op in descendants(module.operation) if op.name == SITE]
    return [site.attributes["operandSegmentSizes"][UNIFORM_SEGMENT] for site in sites]


def main():
    ir = load_bindings("iree").ir
    print("| File | Sites | Operands before | after | Most at one site before | after |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for file in map(Path, sys.argv[1:]):
        module = ir.Module.parse(file.read_text(), ir.Context())
        before = operands_by_site(module)
        SpecializeDispatches().apply(module)
        after = operands_by_site(module)
        cells = [len(before), sum(before), sum(after), max(before), max(after)]
        print(f"| `{file.stem}` | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
