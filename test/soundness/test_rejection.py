"""A module that a pass rejects gets a typed, located error, and is left as it was."""

import pytest
from sketches import MATRIX, function, matmul, negating, region

from iree_dispatch_py import (
    Classic,
    CloneProducers,
    FormDispatchRegions,
    InvalidIRError,
    PolicyError,
    TagError,
    TagFusionGroups,
    WrapFusionGroups,
)

GOOD = function(matmul("m", tag="{__root_op__ = 0}"), negating("c", "m"), returns="c", name="good")
REGION = region("r", matmul("m"), "m")
RETURN = f'"flow.return"(%m) : ({MATRIX}) -> ()'


def rejection(module, pass_, error):
    before = module.operation.get_asm(enable_debug_info=True)
    with pytest.raises(error) as caught:
        pass_.apply(module)
    assert module.operation.get_asm(enable_debug_info=True) == before
    return caught.value


@pytest.mark.upstream
@pytest.mark.parametrize(
    "pass_", [FormDispatchRegions, TagFusionGroups, WrapFusionGroups, CloneProducers]
)
@pytest.mark.parametrize(
    ("malformed", "message"),
    [
        (REGION.replace("}, {})", "})"), "needs a body and a second"),
        (REGION.replace("({\n", "({\n^bb0(%extra: index):\n"), "takes no block arguments"),
        (REGION.replace("i32: 0, 0", "i32: 1, 0"), "needs operandSegmentSizes"),
        (REGION.replace("flow.return", "unknown.end"), "must end in 'flow.return'"),
        (REGION.replace(RETURN, '"flow.return"() : () -> ()'), "types are not those"),
        (region("r", "", "scalar", type_="f32"), "can only return ranked tensors"),
        (region("r", negating("c", "m") + matmul("m"), "c"), "uses a value before it is made"),
    ],
    ids=["regions", "arguments", "segments", "terminator", "types", "scalar", "dominance"],
)
def test_malformed_region(parse, pass_, malformed, message):
    error = rejection(parse(GOOD + function(malformed, returns="a")), pass_(), InvalidIRError)
    assert message in error.message
    assert error.location is not None


@pytest.mark.upstream
@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
@pytest.mark.parametrize(
    "malformed",
    [
        '"iree_linalg_ext.scatter"(%a) : (!t) -> !t',
        '"iree_linalg_ext.sort"(%a) : (!t) -> !t',
        '"iree_linalg_ext.attention"(%a, %a) {indexing_maps = 3} : (!t, !t) -> !t',
        '"flow.tensor.splat"(%scalar) : (f32) -> tensor<?xf32>',
        '"flow.tensor.update"(%a, %a) : (!t, !t) -> tensor<?x?x?xf32>',
        '"util.call"(%a) {tied_operands = [4 : index]} : (!t) -> !t',
    ],
    ids=lambda text: text.split('"')[1],
)
def test_malformed_iree_op(parse, policy, malformed):
    """Upstream MLIR has no verifier for these."""
    type_ = malformed.rpartition("-> ")[2]
    ops = (
        f"%bad = {malformed}\n%zero = arith.constant 0 : index\n",
        f"%size = tensor.dim %bad, %zero : {type_}\n",
        negating("c", "a", type_="tensor<?x?xf32>"),
    )
    text = function(*ops, returns=f"c bad:{type_} size:index", type_="!t")
    module = parse(f"!t = tensor<?x?xf32>\n{GOOD}{text}")
    assert rejection(module, FormDispatchRegions(policy=policy), InvalidIRError).location


def test_bad_tags_in_a_later_function(parse):
    module = parse(GOOD + function(matmul("orphan", tag="{__fused_op__ = [3]}"), returns="orphan"))
    assert str(rejection(module, WrapFusionGroups(), TagError).location) == 'loc("orphan")'


def test_policy_that_fails_in_a_later_function(parse):
    class Failing(Classic):
        def decide_root(self, node):
            if "last" in str(node.location):
                raise ZeroDivisionError
            return super().decide_root(node)

    module = parse(GOOD + function(matmul("last"), returns="last"))
    error = rejection(module, FormDispatchRegions(policy=Failing()), PolicyError)
    assert isinstance(error.__cause__, ZeroDivisionError)


def test_module_that_does_not_verify(parse):
    module = parse(GOOD + function(matmul("m"), negating("c", "m"), returns="c"))
    producer, consumer, _ = module.body.operations[1].regions[0].blocks[0]
    consumer.move_before(producer)
    assert "does not dominate" in rejection(module, FormDispatchRegions(), InvalidIRError).message
