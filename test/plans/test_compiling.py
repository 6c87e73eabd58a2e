"""Plans under iree-dispatch-compile: flags, targets, copies and data tiling."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.cli.compile import main
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.refitting import without_stale_entries
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.iree_flags import CHANNELS_LAST, PREPROCESSING

pytestmark = pytest.mark.iree("3.14")

NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
MLP = NETWORKS / "tiny_mlp.mlir"
CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]
FLOW = [*CPU, "--compile-to=flow"]
HEAD = 'format = 1\npolicy = "iree-3.14"\n'


class BareRoots(idp.Iree314):
    def decide_consumer(self, use, group):
        return idp.refuse("bare", "no epilogues")

    def is_clonable(self, node):
        return node.name != "linalg.fill" and super().is_clonable(node)


@pytest.fixture(scope="module")
def matmuls():
    """The names of the network's three matmuls, as its report gives them."""
    reports = []
    idp.compile_model(MLP, FLOW, full_report=reports.append)
    entries = [
        op.reversal for d in reports[0].functions[0].dispatches for op in d.ops if op.reversal
    ]
    return [idp.Plan.from_toml(HEAD + entry).entries[0].pattern.ends[0] for entry in entries]


def test_a_users_policy_and_flags_replay_to_the_same_flow_ir(tmp_path):
    path, model = tmp_path / "plan.toml", NETWORKS / "tiny_transformer.mlir"
    flags = [*FLOW, "--iree-opt-level=O2"]
    saved = idp.compile_model(model, flags, policy=BareRoots(), save_plan=path)
    assert saved != idp.compile_model(model, flags)
    moved = b"\n\n// Lines have moved.\n" + model.read_bytes()
    assert idp.compile_model(moved, FLOW, plan=path) == saved


def test_a_flag_that_contradicts_the_plan_writes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.toml").write_text(HEAD + '[flags]\niree-opt-level = "O3"\n')
    words = [str(MLP), *FLOW, "--plan=plan.toml", "--save-plan=new.toml", "-o", "out"]
    assert main([*words, "--iree-opt-level=O1"]) == 1
    assert capsys.readouterr().err == (
        "plan.toml:4:1: error: the plan sets --iree-opt-level=O3, "
        "and the command --iree-opt-level=O1\n"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["plan.toml"]


def test_the_only_preprocessing_that_a_plan_holds_is_channels_last(tmp_path):
    path, model, flag = tmp_path / "plan.toml", NETWORKS / "tiny_cnn.mlir", f"--{PREPROCESSING}="
    saved = idp.compile_model(model, [*FLOW, flag + CHANNELS_LAST], save_plan=path)
    assert idp.compile_model(model, FLOW, plan=path) == saved != idp.compile_model(model, FLOW)

    other = [*FLOW, flag + "builtin.module(cse)"]
    with pytest.raises(idp.PlanError, match=r"and the command --.*builtin.module\(cse\)"):
        idp.compile_model(model, other, plan=path)
    with pytest.raises(idp.PlanError, match=PREPROCESSING):
        idp.Plan.from_toml(path.read_text().replace(CHANNELS_LAST, "builtin.module(cse)"))


def test_a_flag_that_contradicts_an_option():
    plan = idp.Plan.from_toml(HEAD + "[options]\naggressive-fusion = false\n")
    with pytest.raises(
        idp.PlanError, match=r"<plan>:4:1: the plan sets aggressive-fusion to false"
    ):
        idp.compile_model(MLP, [*FLOW, "--iree-opt-level=O3"], plan=plan)


def test_another_release_or_target_is_a_warning():
    plan = idp.Plan.from_toml(HEAD + 'iree = "3.12.0"\ntarget = "--iree-hal-target-device=cuda"\n')
    said = []
    assert idp.compile_model(MLP, FLOW, plan=plan, diagnostics=said.append)
    assert [text.partition(" '")[0] for text in said] == [
        "<plan>:3:1: warning: the plan was made with iree",
        "<plan>:4:1: warning: the plan was made with target",
    ]


@pytest.mark.parametrize(
    ("action", "flags", "tiled"),
    [
        ("data-tile", [], ["64x64xf32"]),
        ("no-data-tile", ["--iree-opt-data-tiling"], ["64x32xf32", "10x64xf32"]),
    ],
)
def test_data_tiling_for_one_op(matmuls, tmp_path, action, flags, tiled):
    plan = idp.Plan.from_toml(f'{HEAD}[[entry]]\naction = "{action}"\nop = "{matmuls[1]}"\n')
    path = tmp_path / "again.toml"
    flow = idp.compile_model(MLP, [*FLOW, *flags], plan=plan, save_plan=path)
    found = re.findall(rb"linalg.matmul .*? ins\(.*?, tensor<(\w+), #iree_encoding", flow)
    assert [weight.decode() for weight in found] == tiled
    assert idp.compile_model(MLP, FLOW, plan=path) == flow


def test_no_op_left_to_tile(matmuls):
    entries = (f'[[entry]]\naction = "no-data-tile"\nop = "{op}"\n' for op in matmuls)
    plan = idp.Plan.from_toml(HEAD + "".join(entries))
    flags = [*CPU, "--iree-opt-data-tiling"]
    assert b"#iree_encoding" not in idp.compile_model(MLP, [*flags, "--compile-to=flow"], plan=plan)
    assert idp.compile_model(MLP, flags, plan=plan)


def test_an_op_that_cannot_be_tiled_is_an_error():
    reports = []
    idp.compile_model(MLP, FLOW, full_report=reports.append)
    entry = idp.Plan.from_toml(
        HEAD + reports[0].functions[0].dispatches[0].ops[-1].reversal
    ).entries[0]
    plan = f'{HEAD}[[entry]]\naction = "data-tile"\nop = "{entry.pattern.ends[1]}"\nonly = "all"'
    with pytest.raises(idp.PlanError, match=r"<plan>:3:1: the op at .* cannot be data-tiled"):
        idp.compile_model(MLP, FLOW, plan=idp.Plan.from_toml(plan))


def test_a_plan_keeps_what_still_fits(matmuls):
    gone = "matmul 9x9xf32 #000000"
    entries = [("data-tile", gone), ("no-data-tile", matmuls[0]), ("root", gone)]
    text = HEAD + "".join(f'[[entry]]\naction = "{a}"\nop = "{op}"\n' for a, op in entries)
    plan = replace(
        idp.Plan.from_toml(text, "old.toml"),
        rewrites={"attention": {gone: "off"}},
        schedules={gone: idp.Schedule(distribution=(1, 1, 0))},
    )
    kept, dropped = without_stale_entries(plan, Build(model=MLP, settings=Settings.parse(CPU)))
    assert kept == replace(
        plan, entries=plan.entries[1:2], rewrites={"attention": {}}, schedules={}
    )
    assert dropped == [
        f'the data-tile entry at old.toml:3 for "{gone}": this entry matches nothing',
        f'the root entry at old.toml:9 for "{gone}": this entry matches nothing',
        f'the rewrite attention for "{gone}": it matches nothing',
        f'the schedule for "{gone}": it matches nothing',
    ]


def test_a_plan_that_fits_loses_nothing(tmp_path):
    model = NETWORKS / "tiny_cnn.mlir"
    idp.compile_model(model, CPU, optimize=True, save_plan=tmp_path / "plan.toml")
    plan = idp.Plan.load(tmp_path / "plan.toml")
    assert plan.schedules and any(plan.rewrites.values())
    build = Build(model=model, settings=Settings.parse(CPU))
    assert without_stale_entries(plan, build) == (plan, [])
