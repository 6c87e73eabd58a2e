import pytest

from iree_dispatch_py.bindings.operations import children, descendants

LAYER = """\
func.func @NAME(%a: !mat, %b: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %b : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !mat) outs(%init : !mat) {
  ^bb0(%x: f32, %out: f32):
    %z = math.exp %x : f32
    linalg.yield %z : f32
  } -> !mat
  return %1 : !mat
}
"""
ALIASES = "!mat = tensor<8x8xf32>\n#id = affine_map<(i, j) -> (i, j)>\n"


@pytest.fixture
def layers(parse):
    """A module with the functions `first` and `second`, each a matmul and its epilogue."""
    return parse(ALIASES + LAYER.replace("NAME", "first") + LAYER.replace("NAME", "second"))


@pytest.fixture(scope="session")
def regions():
    """Lists the names of the ops in each region."""

    def names_by_region(target):
        found = (op for op in descendants(target.operation) if op.name == "flow.dispatch.region")
        return [[op.name for op in children(region)][:-1] for region in found]

    return names_by_region
