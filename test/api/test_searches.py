"""A policy's own search: merging groups, pairing siblings, and starting from nothing."""

import random
import subprocess
import sysconfig
from pathlib import Path

import pytest
from fuzzing import reading, soundness
from generator import generate

import iree_dispatch_py as idp

SEEDS = 100
SEARCH = """
from iree_dispatch_py import Iree314, accept


class MergeIntoLargestUser(Iree314):
    def search(self, partition):
        super().search(partition)
        for node in partition.nodes:
            if node.name == "linalg.matmul":
                user = max(node.uses(), key=lambda use: len(use.consumer.operands)).consumer
                if user.name == "linalg.generic":
                    partition.merge(user, node, accept("largest-user", "it saves a read"))
"""
HEAD = """
!m = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#two = {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
"""


def matmul(result, left):
    return f"%{result} = linalg.matmul ins(%{left}, %a : !m, !m) outs(%a : !m) -> !m"


def add(result, left, right):
    return f"""%{result} = linalg.generic #two ins(%{left}, %{right} : !m, !m) outs(%a : !m) {{
    ^bb0(%x: f32, %y: f32, %o: f32):
      %s = arith.addf %x, %y : f32
      linalg.yield %s : f32
    }} -> !m"""


def function(*ops, returns):
    types = ", ".join(["!m"] * len(returns))
    names = ", ".join(f"%{name}" for name in returns)
    body = "\n".join(ops)
    return f"{HEAD}func.func @f(%a: !m) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}"


def merging(base, *pairs):
    """A policy that merges the linalg ops at these places in the text, and lists the answers."""
    answers = []

    class Merging(base):
        def search(self, partition):
            super().search(partition)
            ops = [node for node in partition.nodes if node.name.startswith("linalg.")]
            asked = idp.accept("asked", "the test asks for it")
            answers[:] = [partition.merge(ops[a], ops[b], asked).rule for a, b in pairs]

    return Merging(), answers


@pytest.mark.parametrize(
    ("command", "dispatch"),
    [
        (["iree-dispatch-opt", f"--{idp.FormDispatchRegions.name}"], "flow.dispatch.region"),
        pytest.param(
            ["iree-dispatch-compile", "--compile-to=flow"],
            "flow.dispatch @",
            marks=pytest.mark.iree("3.12", "3.14"),
        ),
    ],
    ids=["opt", "compile"],
)
def test_a_search_in_a_file_merges_two_groups(tmp_path, command, dispatch):
    (tmp_path / "mine.py").write_text(SEARCH)
    # The product is returned too, so the built-in policy gives it no consumer.
    zeros = "%d = arith.constant dense<0.0> : !m"
    ops = zeros, matmul("p", "a").replace("outs(%a", "outs(%d"), add("s", "p", "a")
    (tmp_path / "in.mlir").write_text(function(*ops, returns="ps"))

    def dispatches(policy):
        program = Path(sysconfig.get_path("scripts"), command[0])
        words = [program, *command[1:], "in.mlir", f"--policy={policy}"]
        return subprocess.check_output(words, cwd=tmp_path, text=True).count(dispatch)

    assert (dispatches("iree-3.14"), dispatches("mine.py:MergeIntoLargestUser")) == (2, 1)


@pytest.mark.parametrize("base", [idp.Classic, idp.Iree314])
class TestMerging:
    @pytest.mark.parametrize("pair", [(0, 3), (3, 0)])
    def test_siblings_pass_their_users_and_inputs(self, parse, regions, base, pair):
        ops = matmul("p", "a"), matmul("q", "p"), matmul("r", "a"), matmul("s", "r")
        module = parse(function(*ops, returns="qs"))
        policy, answers = merging(base, pair)
        before = soundness.gather(module)
        idp.form_dispatch_regions(module, policy=policy)
        assert answers == ["asked"]
        assert list(map(len, regions(module))) == [1, 2, 1]
        assert module.operation.verify()
        assert soundness.problems(before, soundness.gather(module)) == []

    def test_an_op_between_forbids_it_until_it_has_merged_too(self, parse, regions, base):
        module = parse(function(matmul("p", "a"), matmul("q", "p"), matmul("r", "q"), returns="r"))
        policy, answers = merging(base, (0, 2), (0, 1), (0, 2))
        idp.form_dispatch_regions(module, policy=policy)
        assert answers == ["dispatch-cycle", "asked", "asked"]
        assert regions(module) == [["linalg.matmul"] * 3]

    def test_a_cycle_through_an_earlier_merge_is_seen(self, parse, base):
        ops = matmul("p", "a"), matmul("q", "p"), matmul("r", "a"), matmul("s", "r")
        policy, answers = merging(base, (0, 3), (1, 2))
        idp.form_dispatch_regions(parse(function(*ops, returns="qs")), policy=policy)
        assert answers == ["asked", "dispatch-cycle"]

    def test_a_search_can_start_from_nothing(self, layers, regions, base):
        class Alone(base):
            def search(self, partition):
                for node in partition.nodes:
                    if idp.describe(node).tilable:
                        partition.start(node, idp.accept("alone", "each op is a kernel"))

        idp.form_dispatch_regions(layers, policy=Alone())
        assert regions(layers) == [["linalg.matmul"], ["linalg.generic"]] * 2

    def test_random_merges_stay_sound(self, flavour, base):
        merged = set()

        class Random(base):
            def search(self, partition):
                super().search(partition)
                ops, choice = list(partition.group_of), random.Random(seed).choice
                for _ in range(len(ops)):
                    node, into = choice(ops), choice(ops)
                    if node not in partition.group_of[into]:
                        asked = idp.accept("random", "by chance")
                        merged.update([seed] * partition.merge(node, into, asked).accepted)

        for seed in range(SEEDS):
            module = reading.parse(generate(seed, flavour).text)
            before = soundness.gather(module)
            idp.form_dispatch_regions(module, policy=Random())
            module.operation.verify()
            assert soundness.problems(before, soundness.gather(module)) == [], seed
        assert len(merged) > SEEDS / 2
