"""Under `classic` a producer follows its user into a branch, even if its body loads."""

import pytest
from sketches import MATRIX, STORE, function, layout, matmul, named, negating, reading

from iree_dispatch_py import form_dispatch_regions


@pytest.mark.parametrize(
    ("before", "between", "after", "expected"),
    [
        ("", "", "", "branch{[p m n]}"),
        ("", "", STORE, "branch{[p m n]}"),
        ("", STORE, "", "branch{[p m] [n]}"),
        (STORE, "", "", "[p] branch{[m n]}"),
    ],
    ids=["no write", "write after", "write between", "write before"],
)
def test_classic_sinks_a_read_only_ahead_of_writes(parse, before, between, after, expected):
    branch = f"""%branch = scf.if %always -> {MATRIX} {{
      {before} {matmul("m", "a", out="p")} {between} {negating("n", "m")} {after}
      scf.yield %n : {MATRIX}
    }} else {{
      scf.yield %a : {MATRIX}
    }}"""
    ops = "%always = arith.cmpi eq, %i, %i : index\n", reading("p", "a"), named("branch", branch)
    module = parse(function(*ops, returns="branch"))
    form_dispatch_regions(module)
    assert layout(module) == expected
