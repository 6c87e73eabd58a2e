"""Ops with many operands take paths of their own, which must give what the usual ones do."""

import pytest
from generator import generate

from iree_dispatch_py import explain, form_dispatch_regions
from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.fusion.policies import group_analysis
from iree_dispatch_py.graph.model import MANY_OPERANDS

WIDTH = 3 * MANY_OPERANDS


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
def test_wide_ops_keep_their_operands_in_order(parse, policy):
    def listed(numbers):
        return ", ".join(f"%m{n}" for n in numbers)

    forwards, backwards = range(WIDTH), range(WIDTH)[::-1]
    types = ", ".join(["!t"] * WIDTH)
    matmul = "linalg.matmul ins(%a, %a : !t, !t) outs(%zero : !t) -> !t"
    module = parse(f"""!t = tensor<1x1xf32>
    func.func @f(%a: !t) -> ({types}) {{
      %zero = arith.constant dense<0.0> : !t
      {" ".join(f"%m{n} = {matmul}" for n in forwards)}
      "some.sink"({listed(backwards)}) : ({types}) -> ()
      return {listed(forwards)} : {types}
    }}""")
    form_dispatch_regions(module, policy=policy)
    _, *regions, sink, end = children(module.body.operations[0])
    results = [region.results[0] for region in regions]
    assert [region.name for region in regions] == ["flow.dispatch.region"] * WIDTH
    assert (list(end.operands), list(sink.operands)) == (results, results[::-1])


def test_searching_down_finds_the_dependencies_that_searching_up_does(parse, flavour, monkeypatch):
    def groups_and_rules(module):
        [function] = explain(module, policy="iree-3.14", aggressive_fusion=True).functions
        rules = [each.rule for split in function.splits for each in (split, *split.also)]
        return [dispatch.ops for dispatch in function.dispatches], rules

    modules = [parse(generate(seed, flavour).text) for seed in range(60)]
    upwards = list(map(groups_and_rules, modules))
    assert any("transitive-dependency" in rules for _, rules in upwards)
    monkeypatch.setattr(group_analysis, "MANY_OPERANDS", 0)
    assert list(map(groups_and_rules, modules)) == upwards
