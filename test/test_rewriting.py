"""Matching and building linalg, on each set of bindings."""

import pytest

from iree_dispatch_py import Term
from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import functions
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.matching import term_of

HEAD = """{indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]}"""


def generic(name, source, body):
    return f"""%{name} = linalg.generic {HEAD} ins(%{source} : !t) outs(%x : !t) {{
        ^bb0(%a: f32, %out: f32): {body} linalg.yield %r : f32 }} -> !t """


@pytest.fixture
def graph_of():
    def read(body):
        text = f"""!t = tensor<?x6xf32> func.func @f(%x: !t) -> !t {{
            %one = arith.constant 1.0 : f32 {body} return %y : !t }}"""
        modules.append(ir.Module.parse(text, context))
        return read_function(functions(modules[-1].operation)[0], cache)

    ir, modules = load_bindings().ir, []
    with ContextCache(context := ir.Context()) as cache:
        yield read


@pytest.mark.parametrize(
    "body",
    [
        generic("y", "x", "%d = arith.subf %a, %one : f32 %r = math.exp %d : f32"),
        generic("d", "x", "%r = arith.subf %a, %one : f32")
        + generic("y", "d", "%r = math.exp %a : f32"),
    ],
    ids=["one op", "two ops"],
)
def test_a_term_is_the_same_however_its_ops_are_grouped(graph_of, body):
    graph = graph_of(body)
    match term_of(graph.body[0].last.operand(0)):
        case Term("math.exp", [Term("arith.subf", [Term("argument", tensor=x), 1.0])]):
            assert x is graph.body[0].arguments[0]
        case _:
            pytest.fail("no match")


def test_building_a_strided_sum(graph_of):
    graph = graph_of(generic("y", "x", "%r = math.exp %a : f32"))
    build, (x,) = Builder(graph.body[0].last), graph.body[0].arguments
    window = build.fill(1, [2], "f32")
    body = lambda a, b, total: total + a * b * 0.5  # noqa: E731
    sums = build.generic("i j*2+k, k -> i j", [x, window], body, init=0, sizes={"j": 3})
    graph.function.verify()
    text = sums.producer.op.get_asm(use_local_scope=True)
    assert str(sums.type) == "tensor<?x3xf32>"
    assert "(d0, d1, d2) -> (d0, d1 * 2 + d2)" in text
    assert '["parallel", "parallel", "reduction"]' in text
    assert (text.count("arith.mulf"), text.count("arith.addf")) == (2, 1)
