"""Files as users save and name them, and outputs that would destroy something."""

import codecs
import shutil
from pathlib import Path

import pytest

from iree_dispatch_py import OptionError, Plan, Report, compile_model
from iree_dispatch_py.cli import compile, opt, tune
from iree_dispatch_py.command_line import expand_response_files

needs_compiler = pytest.mark.iree("3.14")
EXAMPLE = Path(__file__).parents[2] / "examples" / "matmul_relu.mlir"
EDITING_POLICY = """
from iree_dispatch_py import Iree314

class Editing(Iree314):
    def decide_root(self, node):
        if node.name == "linalg.generic":
            node.op.attributes["edited"] = node.op.attributes["iterator_types"]
        return super().decide_root(node)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, "m.mlir")
    Path("link.json").symlink_to("m.mlir")
    Path("p.toml").write_text('format = 1\npolicy = "iree-3.14"\n')
    Path("a.flags").write_text("@b.flags")
    Path("b.flags").write_text("# Nothing yet")
    Path("editing.py").write_text(EDITING_POLICY)
    Path("x.npy").touch()
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


CLASHES = [
    "--save-plan=m.mlir",
    "--report=link.json -o out",
    "--report=r.json -o ./r.json",
    "--report=r.json --report=r.json -o out",
    "--save-plan=out -o out",
    "@a.flags -o b.flags",
]
WITH_POLICY = ["--plan=p.toml -o p.toml", "--policy=editing.py:Editing --save-plan=editing.py"]
OF_BUILDS = [
    "-o m.mlir",
    "--iree-parameter-import=s=x.npy --iree-parameter-export=s=x.npy -o out",
    "--iree-parameter-export=s=out -o out",
]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        *((opt, each) for each in (*CLASHES, *WITH_POLICY)),
        *(
            pytest.param(command, each, marks=needs_compiler)
            for command, more in (
                (compile, [*WITH_POLICY, "--check --input=@x.npy -o x.npy"]),
                (tune, ["--flagfile=b.flags -o b.flags"]),
            )
            for each in (*CLASHES, *OF_BUILDS, *more)
        ),
    ],
)
def test_an_output_may_not_be_an_input_or_another_output(folder, capfd, command, arguments):
    before = contents(folder)
    assert command.main(["m.mlir", *arguments.split()]) == 1
    assert " would " in capfd.readouterr().err
    assert contents(folder) == before


def test_a_plan_may_be_saved_over_itself_and_opt_may_edit_in_place(folder):
    form = "--iree-dispatch-creation-form-dispatch-regions"
    assert opt.main(["m.mlir", form, "--plan=p.toml", "--save-plan=p.toml", "-o", "m.mlir"]) == 0
    assert "flow.dispatch.region" in Path("m.mlir").read_text()


@needs_compiler
def test_from_python_a_plan_may_not_replace_the_model(folder, cpu):
    with pytest.raises(OptionError, match=r"would overwrite the input 'm\.mlir'"):
        compile_model("m.mlir", cpu, save_plan="m.mlir")


@needs_compiler
@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--iree-preprocessing-pass-pipeline=builtin.module(cse)", "cannot hold --iree-prepro"),
        ("--iree-hal-memoization=false", "cannot hold --iree-hal-memoization=false, so"),
        ("--policy=editing.py:Editing", "has edited the IR"),
    ],
)
def test_a_plan_that_would_build_another_module_is_not_saved(folder, command, flag, message):
    code, errors = command("m.mlir", flag, "--save-plan=new.toml")
    assert (code, message in errors, Path("new.toml").exists()) == (1, True, False)


@needs_compiler
def test_a_plan_records_the_hosts_cpu_and_how_the_input_was_read(folder, cpu):
    flags = [*cpu[:2], "--iree-llvmcpu-target-cpu=host", "--compile-to=flow"]
    compile_model("m.mlir", [*flags, "--iree-input-demote-i64-to-i32"], save_plan="p.toml")
    Path("p.toml").write_text(Path("p.toml").read_text().replace(Plan.load("p.toml").cpu, "z80"))
    warnings = []
    compile_model("m.mlir", flags, plan="p.toml", diagnostics=warnings.append)
    assert "made with cpu 'z80'" in warnings[0]
    assert "made with input '--iree-input-demote-i64-to-i32'; this run has none" in warnings[1]


def test_comments_in_a_response_file(folder):
    Path("c.flags").write_text("# It's ours\n--a=#b # --off\n'--c=x #y' \"#z\"\n  #--d")
    assert expand_response_files(["@c.flags"]) == ["--a=#b", "--c=x #y", "#z"]


@needs_compiler
def test_a_byte_order_mark(folder, command):
    Path("m.mlir").write_bytes(codecs.BOM_UTF8 + EXAMPLE.read_bytes())
    assert command("m.mlir", "--check")[0] == 0


@needs_compiler
def test_odd_names_are_timed_and_cannot_command_the_terminal(folder, command):
    Path("m.mlir").write_text(r"""
        func.func @"a/b"(%x: tensor<4096xf32>) -> tensor<4096xf32> {
          %y = math.exp %x : tensor<4096xf32> loc("red\1B[31m\0Aforged")
          return %y : tensor<4096xf32>
        }""")
    code, errors = command("m.mlir", "--profile", "--explain", "--report=r.json")
    assert (code, "\x1b" in errors, "warning" in errors) == (0, False, False)
    assert r"red\x1b[31m\x0aforged" in errors
    assert Report.from_json(Path("r.json").read_text()).kernels[0].seconds > 0
