"""A plan's text: as people save it, with their slips, and through the command."""

import codecs
from pathlib import Path

import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.cli.opt import main

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).parent / "stored" / "format_1.toml"
HEAD = 'format = 1\npolicy = "classic"\n'
ENTRY = HEAD + '[[entry]]\naction = "split"\nproducer = "a"\nconsumer = "b"\n'


@pytest.mark.parametrize("path", [STORED, STORED.with_stem("format_2")])
def test_a_stored_plan_is_written_back_as_it_was(path):
    assert idp.Plan.load(path).to_toml() == path.read_text()


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_crlf_and_a_byte_order_mark(mark):
    saved = mark + STORED.read_bytes().replace(b"\n", b"\r\n")
    for content in saved, saved.decode():
        assert idp.Plan.from_toml(content).to_toml() == STORED.read_text()


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "a plan starts with format = 1"),
        ('# New.\nformat = 3\nnovelty = "x"', 2, "has format 3; this release reads up to 2"),
        (HEAD + "polcy = 1", 3, "did you mean 'policy'"),
        ('format = 1\npolicy = "mine.py:Mine"', 2, "choose from: classic"),
        (HEAD + "[options]\n\nagressive-fusion = true", 5, "did you mean 'aggressive-fusion'"),
        (HEAD + '[options]\naggressive-fusion = "false"', 4, "Expected `bool`"),
        (HEAD + "[options]\nfuse-mmt4d = true", 4, "not an option of the policy 'classic'"),
        (HEAD + '[flags]\niree-load-plugin = "x.so"', 4, "not a flag that a plan may set"),
        (HEAD + '[flags]\niree-opt-level = "O3 --o=x"', 4, "cannot be"),
        (HEAD + "[[entries]]", 3, "choose from: .*, entry"),
        (HEAD + "entry = [1]", 3, "Expected `object`"),
        (HEAD + '[schedules."a.b"]\ndistribution = [-1]', 4, "Expected `int` >= 0"),
        (
            HEAD + "[schedules.a]\n[schedules.b]\ndistributon = [1]",
            5,
            "did you mean 'distribution'",
        ),
        (HEAD + "[[entry]]\n", 3, "needs an action"),
        (ENTRY + 'onyl = "all"', 7, "did you mean 'only'"),
        (ENTRY + "only = [13]\nof = 12", 7, "numbers up to 'of'"),
        (ENTRY + 'op = "c"', 3, "takes 'producer' and 'consumer'"),
        (ENTRY + "distance = 0", 7, "Expected `int` >= 1"),
        (ENTRY + '\n[[entry]]\naction = "splt"', 9, "did you mean 'split'"),
        (ENTRY + "producer = 'again'", 7, "not valid TOML"),
        (HEAD.encode("utf-16"), 1, "save it as UTF-8"),
    ],
)
def test_a_slip_is_an_error_at_its_line(text, line, message):
    with pytest.raises(idp.PlanError, match=f"^p.toml:{line}:1: .*{message}"):
        idp.Plan.from_toml(text, "p.toml")


def test_a_name_from_the_model_stays_in_its_comment(parse):
    text = (ROOT / "examples/matmul_relu.mlir").read_text()
    named = text.replace(
        "tensor<6x8xf32>\n  return", 'tensor<6x8xf32> loc("a\\0Aof = 9\\00")\n return'
    )
    [split] = idp.explain(parse(named)).functions[0].splits
    assert "of = 9" in split.reversal
    assert idp.Plan.from_toml(HEAD + split.reversal).entries[0].of is None


class TestCommand:
    @pytest.fixture
    def run(self, tmp_path, monkeypatch, capsys):
        monkeypatch.chdir(tmp_path)

        def command(*flags):
            code = main([str(ROOT / "examples/matmul_relu.mlir"), *flags, "-o", "out.mlir"])
            return code, capsys.readouterr().err

        return command

    def test_options_are_saved_and_followed(self, run):
        form = f"--{idp.FormDispatchRegions.name}"
        assert run(f"{form}=fuse-pad-with-producers", "--save-plan=p.toml") == (0, "")
        assert Path("p.toml").read_text() == HEAD + "\n[options]\nfuse-pad-with-producers = true\n"
        assert run(form, "--plan=p.toml") == (0, "")
        assert Path("out.mlir").read_text().count("flow.dispatch.region") == 1

    @pytest.mark.parametrize(
        ("text", "flag", "message"),
        [
            (ENTRY, "--explain", "p.toml:3:1: error: this entry matches nothing"),
            (HEAD, "--policy=iree-3.14", "p.toml:2:1: error: the plan starts from the policy"),
            (
                HEAD + "[options]\naggressive-fusion = false",
                f"--{idp.FormDispatchRegions.name}=aggressive-fusion",
                "p.toml:4:1: error: the plan sets aggressive-fusion to false",
            ),
        ],
    )
    def test_an_error_writes_nothing(self, run, text, flag, message):
        Path("p.toml").write_text(text)
        code, errors = run("--plan=p.toml", "--save-plan=new.toml", flag)
        assert (code, errors[: len(message)]) == (1, message)
        assert [path.name for path in Path().iterdir()] == ["p.toml"]
