"""A user outside a group must come after it. Only the fusion that breaks this is refused."""

import pytest
from sketches import MATRIX, function, in_every_mode, matmul, named, negating

pytestmark = in_every_mode


def test_side_user_between_consumers(form, mode):
    ops = matmul("m"), negating("c", "m"), matmul("side", "m"), negating("d", "c")
    expected = {
        ("classic", True): "[m c] [side] [d]",
        ("iree-3.14", True): "[m c d] [side]",
    }.get(mode, "[m] [c] [side] [d]")
    assert form(function(*ops, returns="d side")) == expected


def test_side_user_between_producers(form, mode):
    ops = negating("p", "a"), negating("q", "a", out="p"), matmul("side", "p"), matmul("m", out="q")
    expected = {"classic": "[p] [side] [q m]", "iree-3.14": "[p q m] [side]"}[mode.policy]
    assert form(function(*ops, returns="m side")) == expected


def test_side_user_inside_a_branch(form, mode):
    branch = f"""%side = scf.if %flag -> {MATRIX} {{ scf.yield %m : {MATRIX} }}
        else {{ scf.yield %a : {MATRIX} }}"""
    ops = matmul("m"), negating("c", "m"), named("side", branch), negating("d", "c")
    expected = {
        ("classic", True): "[m c] side [d]",
        ("iree-3.14", True): "[m c d] side",
    }.get(mode, "[m] [c] side [d]")
    assert form(function(*ops, returns="d side")) == expected


def test_groups_that_are_each_legal_alone(form, mode):
    ops = (
        *(matmul("m"), matmul("n"), negating("mc", "m"), negating("nc", "n")),
        *(negating("md", "mc", out="n"), negating("nd", "nc", out="m")),
    )
    expected = {
        ("classic", True): "[n nc] [m mc md] [nd]",
        ("iree-3.14", True): "[n nc] [m mc nd md]",
    }.get(mode, "[m] [n] [mc] [nc] [md] [nd]")
    assert form(function(*ops, returns="md nd")) == expected


def test_groups_that_are_only_legal_together(form, mode):
    """`n` is in the way of the group of `m`, until it moves down to its own consumer."""
    ops = matmul("m"), negating("c", "m"), matmul("n", "m"), negating("d", "c"), negating("e", "n")
    expected = {
        ("classic", False): "[m] [c] [d] [n e]",
        ("iree-3.14", False): "[m] [c] [n e] [d]",
    }.get(mode, "[m c d] [n e]")
    assert form(function(*ops, returns="d e")) == expected


@pytest.mark.parametrize("length", [3, 20])
def test_cascade_of_refusals(form, mode, length):
    """Each group is in the way of the one before it, once it may not move down itself."""
    steps = range(1, length + 1)
    ops = [matmul("m0"), matmul("free"), negating("epilogue", "free")]
    for k in steps:
        ops += matmul(f"m{k}", f"m{k - 1}"), negating(f"c{k}", f"m{k}")
    ops += matmul("side", f"m{length}"), *(negating(f"d{k}", f"c{k}") for k in steps)
    step, tail = {
        ("classic", True): ("[m{0} c{0}]", " [d{0}]"),
        ("iree-3.14", True): ("[m{0} c{0} d{0}]", ""),
    }.get(mode, ("[m{0}] [c{0}]", " [d{0}]"))
    groups, tails = " ".join(map(step.format, steps)), "".join(map(tail.format, steps))
    returns = "epilogue side " + " ".join(f"d{k}" for k in steps)
    assert form(function(*ops, returns=returns)) == f"[m0] [free epilogue] {groups} [side]{tails}"


@pytest.mark.parametrize("index", ["%i", "%beyond", "%negative"])
def test_dim_that_cannot_be_simplified(form, mode, index):
    ops = (
        "%beyond = arith.constant 2 : index\n%negative = arith.constant -1 : index\n",
        matmul("m"),
        named("size", f"%size = tensor.dim %m, {index} : {MATRIX}"),
        negating("c", "m"),
    )
    expected = {"classic": "[m] size [c]", "iree-3.14": "[m c] size"}[mode.policy]
    assert form(function(*ops, returns="c size:index")) == expected
