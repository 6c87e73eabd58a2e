"""No walk along a program's edges is recursive."""

import pytest

from iree_dispatch_py import form_dispatch_regions

LENGTH = 100_000
FUSED = 10_000
PRELUDE = """
!t = tensor<?xf32>
!one = tensor<1xf32>
#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
"""
UPDATE = "%t{1} = tensor.insert_slice %part into %t{0}[{0}] [1] [1] : !one into !t\n"
STEP = """%t{1} = linalg.generic #each outs(%t{0} : !t) {{
^bb0(%x: f32):
  linalg.yield %scalar : f32
}} -> !t
"""


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
def test_long_chain(parse, policy):
    """Each op overwrites the last, so the size is traced through all. The generic ops fuse."""
    kinds = [UPDATE] * (LENGTH - FUSED) + [STEP] * FUSED
    steps = "".join(kind.format(n, n + 1) for n, kind in enumerate(kinds))
    module = parse(f"""{PRELUDE} func.func @f(%size: index, %scalar: f32, %part: !one) -> !t {{
      %t0 = tensor.empty(%size) : !t
      {steps}
      return %t{LENGTH} : !t
    }}""")
    form_dispatch_regions(module, policy=policy)
    entry = module.body.operations[0].regions[0].blocks[0]
    dispatch = entry.operations[LENGTH - FUSED + 1]
    assert list(dispatch.operands) == [entry.arguments[0]]
    assert len(dispatch.regions[0].blocks[0].operations) == FUSED + 1
