"""A user's rewrite and scheduler reach the module, the plan, the report and the tuner."""

import re
from pathlib import Path

import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.tuning.candidates import Sample

pytestmark = pytest.mark.iree("3.14")

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = EXAMPLES / "power_then_convolution.mlir"
REWRITE, SCHEDULER = f"{EXAMPLES}/small_powers.py:SmallPowers", f"{EXAMPLES}/wide_rows.py:WideRows"
BOTH = f"--rewrite={REWRITE}", f"--schedule={SCHEDULER}"
HEAD = 'format = 2\npolicy = "iree-3.14"\n'


def test_both_are_checked_reported_saved_and_replayed(command):
    code, errors = command(MODEL, *BOTH, "--check", "--explain-top=2", "--save-plan=plan.toml")
    assert code == 0, errors
    assert "of cube (rewritten by small-powers)" in errors
    assert re.search(r"scheduled with vector_common_parallel = \[1, 1, \d, 16, 0, 0, 0\]", errors)
    plan, module = idp.Plan.load("plan.toml"), Path("out.vmfb").read_bytes()
    assert list(plan.rewrites["small-powers"].values()) == ["on"]
    assert plan.to_toml() == Path("plan.toml").read_text()
    assert command(MODEL, f"--rewrite={REWRITE}", "--plan=plan.toml") == (0, "")
    assert Path("out.vmfb").read_bytes() == module
    code, errors = command(MODEL, "--plan=plan.toml")
    assert (code, "'small-powers' is unknown; pass --rewrite" in errors) == (1, True)


def test_a_plan_switches_a_place_off_and_sets_a_schedule(cpu, tmp_path, stock):
    path, both = tmp_path / "plan.toml", {"rewrites": [REWRITE], "schedulers": [SCHEDULER]}
    flags = [*cpu, "--compile-to=executable-configurations"]
    changed = idp.compile_model(MODEL, flags, save_plan=path, **both)
    assert b"powf" not in changed
    assert re.search(
        rb"conv.*vector_common_parallel = \[1, 1, \d, 16|\[1, 1, \d, 16, 0, 0, 0", changed
    )
    text = path.read_text()
    undone = re.sub("vector_common.*", "", text.replace('"on"', '"off"'))
    assert idp.compile_model(MODEL, cpu, plan=idp.Plan.from_toml(undone), **both) == stock(MODEL)
    for old, new, message in (
        ('"on"', '"fast"', "no variant 'fast'"),
        (", 0]", "]", "takes 7 sizes"),
    ):
        with pytest.raises(idp.PlanError, match=message):
            idp.compile_model(MODEL, flags, plan=idp.Plan.from_toml(text.replace(old, new)), **both)


def test_a_place_that_matches_nothing_gets_a_warning(cpu):
    plan, said = idp.Plan.from_toml(HEAD + '[schedules."gone"]\ndistribution = [1]'), []
    idp.compile_model(MODEL, cpu, plan=plan, diagnostics=said.append)
    assert said == ['warning: the plan has a schedule for "gone", which matches nothing\n']


def test_a_faulty_rewrite_is_blamed(cpu):
    class Shrinking(idp.Rewrite):
        name = "shrinking"

        def match(self, term):
            return term.name == "math.powf" or None

        def replace(self, match, variant, build):
            return build.fill(0, [2], "f32")

    with pytest.raises(
        idp.PolicyError, match=r"'shrinking' replaces tensor<1x10.* by tensor<2xf32>"
    ):
        idp.compile_model(MODEL, cpu, rewrites=[Shrinking()])


def test_the_tuner_tries_their_alternatives(cpu, tmp_path, monkeypatch):
    """Times are made up: the rewrite slows a build, and so does any width but 8."""
    from iree_dispatch_py.tuning.measurer import Measurer

    def sample(measurer, candidate, **options):
        built = measurer.built[candidate]
        widths = [each.vector_common_parallel for each in built.plan.schedules.values()]
        seconds = 1 + ("on" in built.plan.rewrites["small-powers"].values())
        seconds += sum(not each or each[3] != 8 for each in widths)
        return Sample(seconds, {each.name: 1 for each in built.report.kernels})

    monkeypatch.setattr(Measurer, "sample", sample)
    for name in "first", "major", "minor":
        monkeypatch.setattr(f"iree_dispatch_py.tuning.choices.Choices.{name}", lambda *_: [])
    both = {"rewrites": [REWRITE], "schedulers": [SCHEDULER]}
    result = idp.tune(MODEL, cpu, cache=tmp_path, **both)
    assert list(result.plan.rewrites["small-powers"].values()) == ["off"]
    assert [each.vector_common_parallel[3] for each in result.plan.schedules.values()] == [8]
    assert idp.compile_model(MODEL, cpu, plan=result.plan, rewrites=[REWRITE]) == result.module


def test_a_build_resumes_from_the_last_stage_that_it_shares(build_of, cpu, tmp_path, monkeypatch):
    def phases_run(plan):
        phases.clear()
        module = build_of(MODEL, *cpu, plan=idp.Plan.from_toml(plan), checkpoints=tmp_path).module()
        first = phases[0]
        assert module == idp.compile_model(MODEL, cpu, plan=idp.Plan.from_toml(plan))
        return first

    def call(worker, method, *arguments, **file):
        phases.extend(arguments[:1] * (method == "run_phases"))
        return original(worker, method, *arguments, **file)

    idp.compile_model(MODEL, cpu, schedulers=[SCHEDULER], save_plan=tmp_path / "plan.toml")
    plan, phases, original = (tmp_path / "plan.toml").read_text(), [], Worker.call
    monkeypatch.setattr(Worker, "call", call)
    assert phases_run(plan) == "start"
    assert phases_run(plan.replace(" 16, 0", " 8, 0")) == "executable-configurations"
    assert phases_run(plan.replace("iree-3.14", "classic")) == "dispatch-creation"
