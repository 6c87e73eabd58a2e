"""What each action does, which places an entry finds, and what is said when it does not fit."""

from pathlib import Path

import pytest
from check_plans import paste

import iree_dispatch_py as idp
from iree_dispatch_py.bindings.parsing import to_bytecode

ROOT = Path(__file__).parents[2]
# Stored plans hold these names, so they must never change.
MATMUL = "matmul 8x8xf32 #15d340"
EXP = "elementwise(exp) 8x8xf32 #b135ef"
SIN = "elementwise(sin) 8x8xf32 #d80109"
LAYERS = (
    "p = matmul a a",
    "q = exp p",
    "r = matmul q a",
    "s = exp r",
    "t = matmul s a",
    "u = exp t",
)


def entry(action, *ends, more=""):
    keys = ["op"] if len(ends) == 1 else ["producer", "consumer"]
    lines = (f'{key} = "{end}"\n' for key, end in zip(keys, ends, strict=True))
    return f'[[entry]]\naction = "{action}"\n{"".join(lines)}{more}\n'


@pytest.fixture(params=["classic", "iree-3.14"])
def follow(request, groups):
    def run(module, *entries):
        plan = idp.Plan.from_toml(f'format = 1\npolicy = "{request.param}"\n{"".join(entries)}')
        idp.form_dispatch_regions(module, plan=plan)
        idp.CloneProducers(plan=plan).apply(module)
        assert module.operation.verify()
        assert "__copy_op__" not in str(module)
        return groups(module)

    return run


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ('only = "all"', ["p", "q", "r", "s", "t", "u"]),
        ("only = [2]\nof = 3", ["pq", "r", "s", "tu"]),
        ("only = [1, 3]\nof = 3", ["p", "q", "rs", "t", "u"]),
    ],
)
def test_one_layer_or_all(program, follow, choice, expected):
    assert (
        follow(program(*LAYERS, returns="u"), entry("split", MATMUL, EXP, more=choice)) == expected
    )


def test_later_entries_act_on_the_result_of_earlier_ones(program, follow):
    split = entry("split", MATMUL, EXP, more='only = "all"')
    fuse = entry("fuse", MATMUL, EXP, more="only = [3]\nof = 3")
    assert follow(program(*LAYERS, returns="u"), split, fuse) == ["p", "q", "r", "s", "tu"]


def test_places_are_counted_along_the_data_and_not_the_text(program, follow):
    first, second = ("p = matmul a a", "q = exp p"), ("x = sin a", "r = matmul x a", "s = exp r")
    for lines in (*first, *second), (*second, *first):
        split = entry("split", MATMUL, EXP, more="only = [2]\nof = 2")
        assert follow(program(*lines, returns="qs"), split) == ["pq", "r", "s", "x"]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry("copy", SIN, MATMUL)], ["x", "xp", "q"]),
        ([entry("copy", SIN)], ["xp", "xq"]),
        ([entry("copy", SIN), entry("no-copy", SIN, MATMUL)], ["p", "x", "xq"]),
        ([entry("copy", SIN), entry("split", SIN, MATMUL)], ["p", "x", "xq"]),
        ([entry("copy", SIN), entry("root", SIN)], ["p", "q", "x"]),
    ],
)
def test_copies(program, follow, entries, expected):
    module = program("x = sin a", "p = matmul x a", "q = exp x", returns="pq")
    assert follow(module, *entries) == sorted(expected)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (
            entry("split", MATMUL, EXP),
            r"ambiguous: it matches 3 places.*\n  1: linalg.matmul at p ",
        ),
        (entry("split", MATMUL, EXP, more="only = [1]\nof = 4"), "matches 3 places, not of = 4"),
        (entry("split", MATMUL, EXP, more='only = "all"\nof = 4'), "3 places, not of = 4"),
        (entry("split", MATMUL, SIN), r'matches nothing; no op is .*\n  "elementwise\(exp\) 8x8'),
        (entry("fuse", MATMUL, MATMUL), r'whose users are:\n  "elementwise\(exp\)'),
        (entry("split", MATMUL, EXP, more='after = "1:00"'), "have other neighbours"),
        (entry("split", MATMUL, EXP, more='function = "g"'), "no function 'g', only:\n  f"),
        (
            entry("fuse", MATMUL, MATMUL, more="distance = 4"),
            r"illegal \[dispatch-cycle\]",
        ),
    ],
)
def test_an_entry_that_does_not_fit_changes_nothing(program, follow, bad, message):
    module = program(*LAYERS, returns="u")
    before = str(module)
    with pytest.raises(idp.PlanError, match=f"<plan>:3:1: this entry .*{message}"):
        follow(module, bad)
    assert str(module) == before


def test_a_returned_op_keeps_its_dispatch_beside_its_copies(program, follow):
    module = program("x = sin a", "p = matmul x a", returns="px")
    assert follow(module, entry("copy", SIN)) == ["x", "xp"]


def test_a_reduction_is_not_copied(program, follow):
    with pytest.raises(idp.PlanError, match="has a reduction loop"):
        follow(program("p = matmul a a", "q = exp p", returns="pq"), entry("copy", MATMUL))


def test_an_offered_entry_stays_on_its_branch_when_another_grows(program, follow):
    other = "y = sin a", "r = matmul y a", "s = exp r"
    before = program("p = matmul a a", "q = exp p", *other, returns="qs")
    ops = (op for d in idp.explain(before).functions[0].dispatches for op in d.ops)
    [offered] = (op.reversal for op in ops if op.location == "s")
    grown = "u = cos a", "w = tan u", "p = matmul w a", "q = exp p"
    assert {"pq", "r", "s"} <= set(follow(program(*grown, *other, returns="qs"), offered))


def test_tags_hold_a_plans_groups_but_no_copies(program, groups):
    head = 'format = 1\npolicy = "classic"\n'
    module = program("p = matmul a a", "q = exp p", returns="q")
    with pytest.raises(idp.PlanError, match="tags cannot hold"):
        idp.TagFusionGroups(plan=idp.Plan.from_toml(head + entry("copy", EXP))).apply(module)
    idp.TagFusionGroups(plan=idp.Plan.from_toml(head + entry("split", MATMUL, EXP))).apply(module)
    idp.WrapFusionGroups().apply(module)
    assert groups(module) == ["p", "q"]


def test_a_plan_survives_bytecode_new_weights_and_other_edits(parse, ir):
    text = (ROOT / "examples/networks/tiny_transformer.mlir").read_text()
    plan = idp.Plan.load(Path(__file__).parent / "stored" / "format_1.toml")
    other = "func.func @other(%x: f32) -> f32 { return %x : f32 }\n"
    edited = text.replace("1.000000e-05", "2.000000e-05").replace(
        "  func.func", other + "func.func"
    )
    assert edited.count("2.000000e-05") and other in edited
    bytecode = ir.Module.parse(to_bytecode(parse(text).operation), ir.Context())
    for module in parse(text), parse(edited), bytecode:
        own, planned = (
            idp.explain(module, **how) for how in ({"policy": "iree-3.14"}, {"plan": plan})
        )
        counts = [len(report.functions[-1].dispatches) for report in (own, planned)]
        assert (
            counts[1] - counts[0] == 2 + 1 - 2
        )  # Splits in both layers and in one, and fusions in both.


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
def test_a_pasted_entry_changes_its_dispatches_and_no_other(parse, policy):
    module = parse((ROOT / "examples/networks/tiny_transformer.mlir").read_text())
    assert paste(module, policy, 8) == 8


def test_all_stale_entries_are_listed(program, follow):
    fitting = entry("split", MATMUL, EXP, more='only = "all"')
    with pytest.raises(idp.PlanError) as failure:
        follow(program(*LAYERS, returns="u"), entry("root", SIN), fitting, entry("root", EXP))
    first, second = (line for line in str(failure.value).splitlines() if "this entry" in line)
    assert first.startswith("<plan>:3:1: this entry matches nothing")
    assert second.startswith("<plan>:12:1: this entry is ambiguous")
    assert str(failure.value).endswith("2 of the plan's 3 entries do not fit this model")


def test_the_nearest_ops_are_of_the_same_kind(program, follow):
    with pytest.raises(idp.PlanError, match=r'the nearest are:\n  "matmul 8x8xf32[^\n]*$'):
        follow(program(*LAYERS, returns="u"), entry("root", "matmul 9x9xf32 #b135ef"))
    with pytest.raises(idp.PlanError, match=r"the model has no matmul op$"):
        follow(program("q = exp a", returns="q"), entry("root", MATMUL))


@pytest.mark.parametrize("layers", [1, 2])
def test_an_offered_entry_survives_an_added_layer(program, follow, layers):
    smaller = program(*LAYERS[: 2 * layers], returns=LAYERS[2 * layers - 1][0])
    ops = (op for d in idp.explain(smaller).functions[0].dispatches for op in d.ops)
    [offered] = (op.reversal for op in ops if op.location == "q")
    assert follow(program(*LAYERS, returns="u"), offered) == list("pqrstu")


def test_an_offered_entry_counts_where_a_repeat_cannot_follow_it(program):
    lines = "p = matmul a a", "q = exp p", "r = matmul q a", "s = exp r"
    split_once = entry("split", MATMUL, EXP, more="only = [1]\nof = 2")
    plan = idp.Plan.from_toml(f'format = 1\npolicy = "classic"\n{split_once}')
    splits = idp.explain(program(*lines, returns="s"), plan=plan).functions[0].splits
    [offered] = (each.reversal for each in splits if each.consumer.location == "q")
    assert "only one of the 2 places" in offered
    assert offered.endswith("only = [1]\nof = 2\n")
