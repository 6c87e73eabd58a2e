"""Programs that one wrong fusion would break compute what NumPy does, under eager policies."""

from pathlib import Path

import numpy as np
import pytest
from fuzzing.reading import REGION, context, ir, parse, walk
from numerics.policies import Apart, Consumers, Everything

from iree_dispatch_py import (
    Classic,
    DispatchPipeline,
    Iree314,
    OutlineDispatchRegions,
    TagError,
    WrapFusionGroups,
    accept,
    compile_model,
    form_dispatch_regions,
    refuse,
)

ROOT = Path(__file__).parents[2]
SMALL, LARGE = (8, 8), (128, 128)


def source(name):
    return (Path(__file__).parent / "inputs" / f"{name}.mlir").read_text()


def arguments(shapes):
    random = np.random.default_rng(0)
    return [random.integers(-2, 4, shape).astype(np.float32) for shape in shapes]


def scatter_then_add(a, b, rows):
    a[[5, 2]] = rows
    return [a + b]


def scatter_into_fill(rows):
    result = np.full(LARGE, 7.0)
    result[[5, 2]] = rows
    return [result]


def strided_update(a, b):
    a[1:97:3] = a[0:64:2] @ b
    return [a]


def slice_of_init(a, b):
    return [a + b[:, :64] @ a[1::2]]


def softmax_both_ways(a):
    s = np.exp(a) / np.exp(a).sum(axis=1, keepdims=True)
    return [s + s.T, s]


def repeated_convolution(a, w, c):
    c += a[:, :-1] * w[0, 0] + a[:, 1:] * w[0, 1]
    return [c, a @ c]


def sort_then_matmul(a, b):
    return [np.sort(a) @ b]


def global_between(a, b):
    return [2 * (a @ np.ones(LARGE)) - 1]


def shared_empty(a, b):
    return [a + b, a @ b]


def returned_view(a, b):
    return [a @ b, np.concatenate([np.zeros(3), (a @ b).ravel()[3:]])]


def shared_fill(rows):
    updated = np.full(SMALL, 7.0)
    updated[1::2] = rows
    return [np.full(SMALL, 7.0), updated]


ON_IREE = {
    shared_fill: [(4, 8)],
    scatter_then_add: [SMALL, SMALL, (2, 8)],
    scatter_into_fill: [(2, 128)],
    strided_update: [LARGE, LARGE],
    slice_of_init: [LARGE, LARGE],
    softmax_both_ways: [LARGE],
    repeated_convolution: [(72, 72), (1, 2), (72, 71)],
    sort_then_matmul: [LARGE, LARGE],
    global_between: [LARGE, LARGE],
}


class WrongRoots(Apart):
    def decide_root(self, node):
        if node.name == "linalg.fill":
            return accept("fill-roots", "a slip")
        if node.name == "iree_linalg_ext.scatter":
            return refuse("no-scatter-roots", "a slip")
        return super().decide_root(node)


@pytest.mark.iree("3.14")
@pytest.mark.parametrize("policy", [Everything, Consumers, Classic, Iree314, WrongRoots])
def test_iree_computes_the_right_numbers(policy):
    import iree.runtime
    from numerics.iree_cpu import FLAGS

    text = "".join(source(formula.__name__) for formula in ON_IREE)
    binary = compile_model(text.encode(), FLAGS, policy=policy())
    module = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")
    for formula, shapes in ON_IREE.items():
        results = module[formula.__name__](*arguments(shapes))
        results = results if isinstance(results, tuple) else [results]
        for actual, expected in zip(results, formula(*arguments(shapes)), strict=True):
            np.testing.assert_allclose(actual.to_host(), expected, 1e-4, err_msg=formula.__name__)


@pytest.mark.upstream
@pytest.mark.parametrize("formula", [shared_empty, returned_view])
def test_outlined_kernels_compute_the_right_numbers(formula):
    from execution import execute

    module = parse(source(formula.__name__))
    DispatchPipeline(policy=Everything()).apply(module)
    OutlineDispatchRegions().apply(module)
    results = execute(module, formula.__name__, arguments([SMALL, SMALL]))
    for actual, expected in zip(results, formula(*arguments([SMALL, SMALL])), strict=True):
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.iree("3.14")
def test_no_op_of_the_host_joins_a_region_or_is_copied_into_one():
    class CopyEverything(Everything):
        def is_clonable(self, node):
            return True

    from numerics.iree_cpu import FLAGS

    flags = [*FLAGS, "--compile-to=global-optimization"]
    module = parse(compile_model(source("global_between").encode(), flags).decode())
    DispatchPipeline(policy=CopyEverything()).apply(module)
    hosted = [op for op in walk(module) if op.name.startswith(("hal.tensor.", "util.global."))]
    assert {op.name for op in hosted} >= {"hal.tensor.import", "util.global.load"}
    assert [op.name for op in hosted if op.parent.name == REGION] == []


def tagged_as_one_group(rule, names):
    module = parse((ROOT / "examples" / "rules" / f"{rule}.mlir").read_text())
    first, second = (next(op for op in walk(module) if op.name == name) for name in names)
    first.attributes["__root_op__"] = ir.Attribute.parse("0", context())
    second.attributes["__fused_op__"] = ir.Attribute.parse("[0]", context())
    return module


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        ("overwritten-input", ["linalg.matmul", "tensor.insert_slice"]),
        ("partial-read", ["linalg.matmul", "linalg.generic"]),
        ("shared-buffer", ["linalg.matmul", "tensor.collapse_shape"]),
        ("crossed-loops", ["linalg.softmax", "linalg.generic"]),
        ("repeated-reduction", ["linalg.vecmat", "linalg.matvec"]),
    ],
)
def test_tags_cannot_force_a_hazard(rule, names):
    with pytest.raises(TagError, match=rf"\[{rule}\]"):
        WrapFusionGroups().apply(tagged_as_one_group(rule, names))


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
def test_the_passes_refuse_a_fusion_that_iree_makes_and_gets_wrong(policy):
    module = parse((ROOT / "examples" / "rules" / "crossed-loops.mlir").read_text())
    form_dispatch_regions(module, policy=policy)
    assert str(module).count(REGION) == 2


def test_a_partial_read_is_seen_through_the_ops_between():
    module = parse(source("strided_behind_a_transpose").replace("%square, %l", "%doubled, %l"))
    form_dispatch_regions(module, policy=Everything())
    doubling, *_, reader = (op for op in walk(module) if op.name == "linalg.generic")
    assert doubling.parent != reader.parent


def test_a_root_is_not_blamed_for_having_made_room_for_another_region():
    """The shared transpose joins the second matmul, which pushes the first below its own user."""
    module = parse("""
    !t = tensor<8x8xf32>
    func.func @f(%a: !t, %init: !t) -> !t {
      %shared = linalg.transpose ins(%a : !t) outs(%init : !t) permutation = [1, 0]
      %first = linalg.matmul ins(%shared, %a : !t, !t) outs(%init : !t) -> !t
      %second = linalg.matmul ins(%first, %shared : !t, !t) outs(%init : !t) -> !t
      return %second : !t
    }""")
    form_dispatch_regions(module, policy=Everything())
    assert [op.parent.name for op in walk(module) if op.name == "linalg.matmul"] == [REGION] * 2


def test_no_kernel_returns_the_tensor_that_it_accumulates_into():
    module = parse("""
    !t = tensor<8xf32>
    #row = affine_map<(i, j) -> (i)>
    #sums = {indexing_maps = [affine_map<(i, j) -> (i, j)>, #row, #row],
             iterator_types = ["parallel", "reduction"]}
    func.func @f(%a: tensor<8x8xf32>, %start: f32, %empty: !t) -> (!t, !t) {
      %fill = linalg.fill ins(%start : f32) outs(%empty : !t) -> !t
      %r:2 = linalg.generic #sums ins(%a : tensor<8x8xf32>) outs(%fill, %fill : !t, !t) {
      ^bb0(%x: f32, %sum: f32, %product: f32):
        %s = arith.addf %sum, %x : f32
        %p = arith.mulf %product, %x : f32
        linalg.yield %s, %p : f32, f32
      } -> (!t, !t)
      return %fill, %r#1 : !t, !t
    }""")
    form_dispatch_regions(module, policy=Everything())
    assert [op.parent.name for op in walk(module) if op.name == "linalg.fill"] == ["func.func"]
