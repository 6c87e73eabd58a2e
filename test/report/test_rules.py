"""Every rule of the source is in the manual, with an example that IREE groups in the same way."""

import ast
import re
from pathlib import Path

import pytest
from fuzzing.cases import FORM, Case
from fuzzing.runners import installed_reference, run_ours
from fuzzing.verdicts import judge

import iree_dispatch_py
from iree_dispatch_py.fusion.legality.rules import _REASONS
from iree_dispatch_py.fusion.policies.registry import POLICIES

ROOT = Path(__file__).parents[2]
EXAMPLES = {file.stem: file.read_text() for file in ROOT.glob("examples/rules/*.mlir")}
PAGE = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
# These two are explained by the message of an error.
NEVER_IN_BRACKETS = {"nested-dispatch", "unknown-size"}


def first_arguments_of_decisions():
    for file in Path(iree_dispatch_py.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("accept", "refuse"):
                yield node.args[0]


def rules_in_source():
    rules = set()
    for argument in first_arguments_of_decisions():
        match argument:
            case ast.Constant(value=name):
                rules.add(name)
            case ast.Starred():
                rules.update(name for name, _ in _REASONS.values())
            case _:
                assert ast.unparse(argument).endswith(".rule"), "a name that this test cannot read"
    return rules


def test_the_page_and_the_examples_have_the_rules_of_the_source():
    rows = re.findall(r"(?m)^\| \[`([\w-]+)`\]\(\.\./examples/rules/\1\.mlir\)", PAGE)
    assert sorted(rows) == sorted(EXAMPLES) == sorted(rules_in_source())


def test_each_example_checks_for_its_rule():
    lacking = {rule for rule, text in EXAMPLES.items() if f"[{rule}]" not in text}
    assert lacking == NEVER_IN_BRACKETS


@pytest.mark.parametrize("name", ["classic", "iree-3.14"])
@pytest.mark.parametrize("side", ["consumer", "producer"])
def test_the_comparison_lists_the_rules_in_their_order(name, side):
    page = (ROOT / "docs/policies.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"(?m)^\| {side.title()}s \| `{name}` \|(.*)", page)
    listed = re.findall(r"`([\w-]+)`", row)
    rules = getattr(POLICIES[name](), f"{side}_rules")()
    assert listed == [rule.__name__.replace("_", "-") for rule in rules]


@pytest.mark.iree("3.1", "3.14")
def test_iree_groups_the_examples_alike_wherever_it_is_sound():
    policy, flavour = installed_reference()
    cases = {}
    for rule, text in EXAMPLES.items():
        if f"--policy={policy} " in text:
            options = re.search(rf'{FORM}(?:=("[^"]*"|\S*))?', text)[1] or ""
            spelt = (o if "=" in o else f"{o}=true" for o in options.strip('"').split())
            cases[rule] = Case(flavour.respell(text), policy, " ".join(spelt))
    judgements = dict(zip(cases, judge(list(cases.values()), run_ours), strict=True))
    assert [rule for rule, each in judgements.items() if each.fails("same-groups")] == []
    unsound = {rule for rule, each in judgements.items() if each.reference.problems}
    assert unsound <= {"dominance", "not-on-tensors", "side-effects"}
