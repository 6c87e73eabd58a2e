"""Which kernels are shared, and what a refusal leaves behind."""

import re

import pytest

from iree_dispatch_py import BindingsError, InvalidIRError, OutlineDispatchRegions


def function(name, body, type_="tensor<100xi32>"):
    return f"""
      func.func @{name}(%a: {type_}, %b: {type_}) -> {type_} {{
        %r = "flow.dispatch.region"() <{{operandSegmentSizes = array<i32: 0, 0>}}> ({{
          {body.replace("TYPE", type_)}
          "flow.return"(%0) : ({type_}) -> ()
        }}, {{}}) : () -> {type_}
        return %r : {type_}
      }}"""


def table(last):
    return f"dense<{[*range(99), last]}> : TYPE"


def constant(value):
    return f"%0 = arith.constant {value}"


def unknown(value):
    return f'%0 = "my.table"() <{{value = {value}}}> : () -> TYPE'


def count_kernels(parse, first, second):
    module = parse(function("f", first) + function("g", second))
    OutlineDispatchRegions().apply(module)
    module.operation.verify()
    called = set(re.findall(r"call @(\w+)", str(module)))
    assert called == set(re.findall(r"func.func private @(\w+)", str(module)))
    return len(called)


@pytest.mark.parametrize(
    ("first", "second", "kernels"),
    [
        ("%0 = arith.subi %a, %b : TYPE", "%0 = arith.subi %b, %a : TYPE", 1),
        ("%0 = arith.subi %a, %b : TYPE", "%0 = arith.subi %a, %a : TYPE", 2),
        ("%0 = arith.subi %a, %b : TYPE", "%0 = arith.subi %a, %b overflow<nsw> : TYPE", 2),
        (constant(table(0)), constant(table(0)), 1),
        (constant(table(0)), constant(table(1)), 2),
        (constant("dense_resource<x> : TYPE"), constant("dense_resource<x> : TYPE"), 1),
        (constant("dense_resource<x> : TYPE"), constant("dense_resource<y> : TYPE"), 2),
    ],
    ids=lambda value: str(value)[5:40],
)
def test_only_identical_kernels_are_shared(parse, first, second, kernels):
    assert count_kernels(parse, first, second) == kernels


@pytest.mark.upstream
@pytest.mark.parametrize(
    ("first", "second", "kernels"),
    [("1", "1", 1), ("1", "2", 2), (table(0), table(1), 2), ("distinct[0]<>", "distinct[1]<>", 2)],
    ids=["same", "small", "large", "distinct"],
)
def test_properties_of_unknown_ops_count(parse, first, second, kernels):
    assert count_kernels(parse, unknown(first), unknown(second)) == kernels


@pytest.mark.iree("3.1")
def test_properties_are_not_lost_in_silence(parse):
    with pytest.raises(BindingsError, match="lose the properties"):
        OutlineDispatchRegions().apply(parse(function("f", unknown("1"))))


def test_refusal_leaves_the_module_as_it_was(parse):
    good = function("good", "%0 = arith.subi %a, %b : TYPE")
    outside = """"flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}>
        ({ "flow.return"() : () -> () }, {}) : () -> ()"""
    module = parse(good + outside)
    before = str(module)
    with pytest.raises(InvalidIRError, match="not in a function"):
        OutlineDispatchRegions().apply(module)
    assert str(module) == before


@pytest.mark.upstream
def test_invalid_kernel_leaves_the_module_as_it_was(parse):
    late = "%0 = arith.subi %1, %b : TYPE\n %1 = arith.subi %a, %b : TYPE"
    module = parse(function("good", "%0 = arith.subi %a, %b : TYPE") + function("bad", late))
    before = str(module)
    with pytest.raises(InvalidIRError, match="cannot outline"):
        OutlineDispatchRegions().apply(module)
    assert str(module) == before


def test_a_function_alone_is_refused(parse):
    module = parse(function("f", "%0 = arith.subi %a, %b : TYPE"))
    with pytest.raises(InvalidIRError, match="runs on a module"):
        OutlineDispatchRegions().apply(module.body.operations[0])
