"""Ops of a user's own dialect."""

from dataclasses import replace
from itertools import count

import pytest

import iree_dispatch_py as idp
from iree_dispatch_py import IndexingMap, OpDescription, register_op

PROGRAM = """\
!mat = tensor<8x8xf32>
func.func @f(%a: !mat, %init: !mat) -> !mat {
  %0 = linalg.matmul ins(%a, %a : !mat, !mat) outs(%init : !mat) -> !mat
  %1 = "NAME"(%0, %init) : (!mat, !mat) -> !mat loc("model.py":7:1)
  return %1 : !mat
}
"""
SAME = IndexingMap.identity(2)
ELEMENTWISE = OpDescription(iterators=["parallel"] * 2, operand_maps=[SAME, SAME], inits=[1])
_numbers = count()


@pytest.fixture
def with_op(parse):
    """Parses a matmul and a newly registered op: a registration lasts as long as the process."""

    def register_and_parse(describer):
        name = f"mine.op{next(_numbers)}"
        register_op(name)(describer)
        return parse(PROGRAM.replace("NAME", name))

    return register_and_parse


def reading_through(map_):
    return replace(ELEMENTWISE, operand_maps=[map_, SAME])


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
@pytest.mark.parametrize(
    ("description", "rules"),
    [
        (ELEMENTWISE, ["named-root", "compatible-loops"]),
        (reading_through(None), ["named-root", "leftover-root"]),
        (replace(ELEMENTWISE, fusable=False), ["named-root", "leftover-root"]),
        (
            replace(ELEMENTWISE, iterators=["parallel", "reduction"]),
            ["named-root", "reduction-root"],
        ),
        (replace(ELEMENTWISE, generic=False), ["named-root", "named-root"]),
        (replace(ELEMENTWISE, structured=False), ["named-root", "tilable-root"]),
    ],
)
def test_the_description_decides_its_place(policy, description, rules, with_op, regions):
    module = with_op(lambda node: description)
    [function] = idp.explain(module, policy=policy).functions
    assert [op.rule for dispatch in function.dispatches for op in dispatch.ops] == rules
    idp.form_dispatch_regions(module, policy=policy)
    assert len(regions(module)) == sum(rule.endswith("-root") for rule in rules)


@pytest.mark.parametrize(("policy", "count"), [("classic", 2), ("iree-3.14", 1)])
def test_a_transposed_read_fuses_as_a_generic_ops_would(policy, count, with_op, regions):
    module = with_op(lambda node: reading_through(IndexingMap(2, (1, 0))))
    idp.form_dispatch_regions(module, policy=policy)
    assert len(regions(module)) == count


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (None, "is a NoneType, not an OpDescription"),
        (replace(ELEMENTWISE, iterators=["parallel", "window"]), "has iterators other than"),
        (replace(ELEMENTWISE, operand_maps=[SAME]), "has 1 maps for 2 operands"),
        (reading_through(IndexingMap(2, (0,))), "does not fit its loops and rank"),
        (reading_through(IndexingMap(3, (0, 1))), "does not fit its loops and rank"),
        (reading_through(IndexingMap(2, (0, 2))), "uses a loop that it lacks"),
        (replace(ELEMENTWISE, inits=[]), "needs one init for each result"),
        (replace(ELEMENTWISE, inits=[2]), "needs one init for each result"),
    ],
)
def test_a_description_that_does_not_fit(description, message, with_op):
    module = with_op(lambda node: description)
    before = str(module)
    with pytest.raises(idp.PolicyError, match=message) as raised:
        idp.form_dispatch_regions(module)
    assert str(raised.value.location) == 'loc("model.py":7:1)'
    assert str(module) == before


def test_an_exception_in_a_description(with_op):
    def describer(node):
        return node.operands[5]

    with pytest.raises(
        idp.PolicyError, match=r"(?s)description of 'mine\..* in describer"
    ) as raised:
        idp.form_dispatch_regions(with_op(describer))
    assert isinstance(raised.value.__cause__, IndexError)


def test_an_op_has_one_description():
    with pytest.raises(idp.OptionError, match="already has a description"):
        register_op("linalg.generic")(lambda node: ELEMENTWISE)
