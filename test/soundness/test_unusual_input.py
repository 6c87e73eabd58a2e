"""Valid input that real networks seldom hold."""

import pytest
from sketches import (
    MATRIX,
    elementwise,
    function,
    in_every_mode,
    matmul,
    named,
    negating,
    region,
)

from iree_dispatch_py import form_dispatch_regions

pytestmark = in_every_mode


def test_consumer_in_an_existing_region(form):
    ops = matmul("m"), region("r", negating("c", "m"), "c")
    assert form(function(*ops, returns="r")) == "[m] [c]"


def test_existing_region_takes_no_consumer_and_is_not_split(form):
    ops = region("r", matmul("m") + matmul("n", "m"), "n"), negating("c", "r")
    assert form(function(*ops, returns="c")) == "[m n] [c]"


def test_count_region_keeps_what_it_captures(form):
    existing = f"""%one = arith.constant 1 : index
    %r = "flow.dispatch.region"(%i) <{{operandSegmentSizes = array<i32: 0, 1>}}> ({{
      {matmul("m")}
      "flow.return"(%m) : ({MATRIX}) -> ()
    }}, {{
    ^bb0(%workload: index):
      "flow.return"(%workload, %one, %one) : (index, index, index) -> ()
    }}) : (index) -> {MATRIX}
    """
    assert form(function(existing, returns="r"), then_clone=True) == "[m]"


@pytest.mark.parametrize("tag", ["{__root_op__ = 7}", "{__fused_op__ = [0, 1]}", "{__root_op__}"])
def test_stray_tags_change_nothing(parse, mode, tag):
    def formed(tag):
        ops = matmul("m", tag=tag), negating("c", "m", tag=tag), matmul("n", "c", tag=tag)
        module = parse(function(*ops, returns="n"))
        form_dispatch_regions(module, **mode._asdict())
        return str(module)

    assert formed(tag) == formed("")


@pytest.mark.parametrize(
    ("type_", "square"),
    [
        ("tensor<0x8xf32>", "arith.mulf %x0, %x0 : f32"),
        ("tensor<?x0xf32>", "arith.mulf %x0, %x0 : f32"),
        ("tensor<8xcomplex<f32>>", "complex.mul %x0, %x0 : complex<f32>"),
        ("tensor<7xi4>", "arith.muli %x0, %x0 : i4"),
        ("tensor<7xi1>", "arith.muli %x0, %x0 : i1"),
        ("tensor<8xvector<4xf32>>", "arith.mulf %x0, %x0 : vector<4xf32>"),
    ],
)
def test_unusual_types_fuse(form, type_, square):
    same = {"body": f"%square = {square}", "value": "%square", "type_": type_}
    ops = elementwise("p", "a", **same), elementwise("c", "a", out="p", **same)
    assert form(function(*ops, returns="c", type_=type_)).endswith("[p c]")


def test_rank_zero(form, mode):
    """The classic test for an identity map refuses the empty one."""
    type_ = "tensor<f32>"
    ops = negating("p", "a", type_=type_), negating("c", "a", out="p", type_=type_)
    expected = {"classic": "[p] [c]", "iree-3.14": "[p c]"}[mode.policy]
    assert form(function(*ops, returns="c", type_=type_)) == expected


def test_unranked(form):
    ops = (
        matmul("m"),
        named("cast", f'%cast = "unknown.cast"(%m) : ({MATRIX}) -> tensor<*xf32>'),
        "%zero = arith.constant 0 : index\n",
        named("size", "%size = tensor.dim %cast, %zero : tensor<*xf32>"),
    )
    assert form(function(*ops, returns="cast:tensor<*xf32> size:index")) == "[m] cast size"


def test_large_complex_constant(form):
    type_ = "tensor<512xcomplex<f32>>"
    square = "%square = complex.mul %x0, %x0 : complex<f32>"
    ops = (
        f"%weights = arith.constant dense<(1.0, 2.0)> : {type_}\n",
        elementwise("c", "weights", body=square, value="%square", type_=type_),
    )
    assert form(function(*ops, returns="c", type_=type_), then_clone=True) == "[c]"


def test_result_type_less_static_than_the_operands_imply(parse, mode):
    pad = f"""%two = arith.constant 2 : index
    %p = tensor.pad %a low[%two, 0] high[1, 0] {{
    ^bb0(%row: index, %column: index):
      tensor.yield %scalar : f32
    }} : {MATRIX} to tensor<?x8xf32>
    """
    module = parse(function(pad, returns="p:tensor<?x8xf32>"))
    form_dispatch_regions(module, **mode._asdict())
    module.operation.verify()
    *_, dispatch, _ = module.body.operations[0].regions[0].blocks[0]
    assert dispatch.operation.name == "flow.dispatch.region"
    assert [size.owner.attributes["value"].value for size in dispatch.operands] == [11]


def test_tied_result_with_sizes_of_its_own(parse, mode):
    call = """%rows = arith.addi %i, %i : index
    %e = tensor.empty(%rows) : !t
    %tied = "flow.dispatch"(%e, %rows, %i) <{entry_points = [@kernels::@shrink],
        operandSegmentSizes = array<i32: 0, 1, 1, 1>, tied_operands = [0 : index]}>
        : (!t, index, index) -> !t
    %zero = arith.constant 0 : index
    %size = tensor.dim %tied, %zero : !t
    """
    module = parse("!t = tensor<?xf32>" + function(matmul("m"), call, returns="m size:index"))
    form_dispatch_regions(module, **mode._asdict())
    entry = module.body.operations[0].regions[0].blocks[0]
    *_, terminator = entry
    assert terminator.operands[1] == entry.arguments[4]


def test_declarations_and_nested_modules(form):
    inner = function(matmul("m"), negating("c", "m"), returns="c")
    text = f"""func.func private @declared({MATRIX})
    module @outer {{ module @empty {{}} module @inner {{ {inner} }} }}"""
    assert form(text, then_clone=True) == "[m c]"


def test_util_func_in_generic_form(form):
    signature = f"({MATRIX}, {MATRIX}) -> {MATRIX}"
    text = f""" "util.func"() <{{function_type = {signature}, sym_name = "f"}}> ({{
    ^bb0(%a: {MATRIX}, %z: {MATRIX}):
      {matmul("m")} {negating("c", "m")}
      "util.return"(%c) : ({MATRIX}) -> ()
    }}) : () -> ()"""
    assert form(text, then_clone=True) == "[m c]"


def test_unreachable_block(form, mode):
    """The closing clean-up of today's IREE deletes the block."""
    ops = matmul("m"), f"return %m : {MATRIX}\n^never:\n", matmul("n"), negating("c", "n")
    expected = {"classic": "[m] [n c]", "iree-3.14": "[m]"}[mode.policy]
    assert form(function(*ops, returns="c")) == expected


def test_unreachable_ops_that_use_each_other(form, mode):
    ops = matmul("m"), f"return %m : {MATRIX}\n^never:\n", matmul("n", "c"), negating("c", "n")
    expected = {"classic": "[m] n c", "iree-3.14": "[m]"}[mode.policy]
    assert form(function(*ops, returns="c"), then_clone=True) == expected
