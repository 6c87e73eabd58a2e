"""A seeded sample of `tools/fuzz_numbers.py`, and that it can see a wrong number."""

import numpy as np
import pytest
from fuzz_numbers import findings, installed_judge
from fuzzing.unguarded import unguarded
from generator import generate, layouts, pairs, pitfalls, steps
from numerics.policies import DEFAULT, MIXTURE
from numerics.verdicts import Verdict, difference

from iree_dispatch_py.fusion.legality import rules


def verdicts(seeds, policies=MIXTURE, programs=generate):
    found = findings(seeds, policies, installed_judge(), programs)
    return {program.name: finding.verdict for program, _, finding in found}


def assert_none_fails(judged, *, right):
    assert [name for name, verdict in judged.items() if verdict.fails] == []
    assert list(judged.values()).count(Verdict.RIGHT) >= right


@pytest.mark.upstream
def test_sample_on_the_execution_engine():
    assert_none_fails(verdicts(range(20)), right=20)


@pytest.mark.iree("3.14")
def test_sample_on_llvm_cpu():
    routes = [DEFAULT, "form:iree-3.14", "form+clone:classic", "everything", "classic-random"]
    assert_none_fails(verdicts(range(20), routes), right=12)


@pytest.mark.upstream
@pytest.mark.parametrize("programs", [generate, layouts.generate], ids=["usual", "layouts"])
def test_the_policy_cost_on_the_execution_engine(programs):
    assert_none_fails(verdicts(range(12), ["cost"], programs), right=12)


@pytest.mark.iree("3.14")
def test_the_policy_cost_on_llvm_cpu():
    assert_none_fails(verdicts(range(8), ["cost"], layouts.generate), right=4)


@pytest.mark.iree("3.14")
def test_a_sort_before_each_reduction_on_llvm_cpu():
    readers = "softmax0", "left_matmul", "right_matmul", "total"
    seeds = [pairs.PAIRS.index(("sort0", reader, False)) for reader in readers]
    judged = verdicts(seeds, ["everything"], pairs.generate)
    assert set(judged.values()) == {Verdict.RIGHT}


@pytest.mark.upstream
def test_the_oracle_finds_what_a_missing_rule_lets_through(monkeypatch):
    monkeypatch.setattr(rules, "forbid_membership", lambda node: None)
    assert verdicts([3]) == {"seed3": Verdict.WRONG}


@pytest.mark.iree("3.14")
@pytest.mark.parametrize(
    ("step", "route", "seeds"),
    [
        (pitfalls.updated_iota, DEFAULT, range(8, 12)),
        (pitfalls.partly_read, DEFAULT, range(4)),
        (pitfalls.overwritten_input, "form:iree-3.14", range(4)),
    ],
)
def test_the_oracle_finds_what_a_missing_safeguard_lets_through(monkeypatch, step, route, seeds):
    monkeypatch.setattr(steps, "_weights", lambda flavour: {step: 1})
    with unguarded():
        assert Verdict.WRONG in verdicts(seeds, [route]).values()


@pytest.mark.parametrize(
    ("actual", "expected", "agrees"),
    [
        ([1000.01, np.nan, np.inf], [1000.0, np.nan, np.inf], True),
        ([1001.0, np.inf], [1000.0, np.inf], False),
        ([np.nan], [0.0], False),
        ([100_001], [100_000], False),
        ([[1], [1]], [1, 1], False),
    ],
)
def test_only_rounding_is_forgiven(actual, expected, agrees):
    assert (not difference([np.array(actual)], [np.array(expected)])) == agrees
