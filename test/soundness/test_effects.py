"""Effects keep their order and are neither lost nor repeated. Unknown ops may have any."""

import pytest
from sketches import (
    LOAD,
    MATRIX,
    STORE,
    function,
    in_every_mode,
    matmul,
    named,
    negating,
    reading,
    writing,
)

pytestmark = in_every_mode

WRITERS = pytest.mark.parametrize("writer", [STORE, '"unknown.op"() : () -> ()'])


def test_unregistered_user(form):
    user = named("user", f'%user = "unknown.op"(%m) : ({MATRIX}) -> {MATRIX}')
    assert form(function(matmul("m"), user, returns="a"), then_clone=True) == "[m] user"


@WRITERS
def test_pure_producer_passes_a_write(form, writer):
    ops = negating("p", "a"), named("write", writer), matmul("m", out="p")
    assert form(function(*ops, returns="m")) == "write [p m]"


@WRITERS
def test_reading_producer_stays_above_a_write(form, writer):
    ops = reading("p", "a"), named("write", writer), matmul("m", out="p")
    assert form(function(*ops, returns="m")) == "[p] write [m]"


@WRITERS
def test_reading_consumer_stays_below_a_write(form, mode, writer):
    ops = matmul("m"), named("write", writer), reading("c", "m")
    expected = {"classic": "write [m c]", "iree-3.14": "[m] write [c]"}[mode.policy]
    assert form(function(*ops, returns="c")) == expected


def test_reads_pass_each_other(form):
    ops = reading("p", "a"), reading("other", "a"), matmul("m", out="p")
    assert form(function(*ops, returns="m other")) == "[other] [p m]"


def test_writing_producer_stays_above_a_read(form):
    ops = writing("p", "a"), named("read", LOAD.replace("loaded", "read")), matmul("m", out="p")
    assert form(function(*ops, returns="m read:f32")) == "[p] read [m]"


def test_reading_producer_stays_out_of_a_loop_that_writes(form):
    loop = f"""%loop = scf.for %k = %i to %i2 step %one iter_args(%t = %a) -> {MATRIX} {{
      {matmul("m", "t", out="p")} {STORE}
      scf.yield %m : {MATRIX}
    }}"""
    bounds = "%one = arith.constant 1 : index\n%i2 = arith.muli %i, %i : index\n"
    ops = bounds, reading("p", "a"), named("loop", loop)
    assert form(function(*ops, returns="loop")) == "[p] loop{[m]}"


@pytest.mark.parametrize("then_clone", [False, True])
def test_write_is_kept_out_of_an_unused_region(form, then_clone):
    """IREE declares regions pure, so the next clean-up would delete it."""
    assert form(function(writing("w", "a"), returns="a"), then_clone) == "w"


def test_write_is_kept_out_of_a_region_that_only_dead_ops_use(form):
    assert form(function(writing("w", "a"), matmul("m", "w"), returns="a"), then_clone=True) == "w"


def test_write_in_a_loop_whose_results_are_unused(form):
    loop = f"""%loop = scf.while (%t = %a) : ({MATRIX}) -> {MATRIX} {{
      {writing("w", "t")}
      scf.condition(%flag) %w : {MATRIX}
    }} do {{
    ^bb0(%next: {MATRIX}):
      scf.yield %next : {MATRIX}
    }}"""
    assert form(function(named("loop", loop), returns="a"), then_clone=True) == "loop{w}"


def test_write_whose_only_user_folds_away(form):
    cover = f"%all = tensor.insert_slice %a into %w[0, 0] [8, 8] [1, 1] : {MATRIX} into {MATRIX}\n"
    assert form(function(writing("w", "a"), cover, returns="all")) in ("w", "[w]")


def test_write_in_a_used_region(form):
    assert form(function(writing("w", "a"), returns="w"), then_clone=True) == "[w]"


def test_ops_on_memrefs_stay_where_they_are(form):
    type_ = "memref<8x8xf32>"
    ops = (
        named("fill", f"linalg.fill ins(%scalar : f32) outs(%z : {type_})"),
        named("product", f"linalg.matmul ins(%a, %a : {type_}, {type_}) outs(%z : {type_})"),
        named("softmax", f"linalg.softmax dimension(1) ins(%z : {type_}) outs(%a : {type_})"),
    )
    assert form(function(*ops, returns="", type_=type_), then_clone=True) == "fill product softmax"
