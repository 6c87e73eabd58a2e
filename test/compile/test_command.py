"""What the command says, and what it leaves behind, when things go wrong."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

import pytest

from iree_dispatch_py import CompileError, OptionError, compile_model
from iree_dispatch_py.cli.compile import main


@pytest.mark.upstream
def test_says_what_to_install(program, inputs):
    command = [program("iree-dispatch-compile"), inputs / "transposed_consumer.mlir"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "pip install '.[iree]'" in done.stderr


@pytest.mark.iree("3.1")
def test_refuses_an_old_release(inputs, capsys):
    assert main([str(inputs / "transposed_consumer.mlir"), "--compile-to=flow"]) == 1
    assert "needs iree-base-compiler 3.12 or later" in capsys.readouterr().err


@pytest.mark.iree("3.12", "3.14")
class TestFailures:
    def test_back_end_names_the_dispatch_and_writes_nothing(self, inputs, cpu, tmp_path, capsys):
        assert main([str(inputs / "no_lowering.mlir"), *cpu, "-o", str(tmp_path / "out")]) == 1
        errors = capsys.readouterr().err
        assert "error: iree-compile failed on main_dispatch_0_elementwise_8_i32\n" in errors
        assert "no_lowering.mlir:9:15: error: " in errors
        assert "%thread = gpu.thread_id x" in errors
        assert list(tmp_path.iterdir()) == []

    def test_bad_input_keeps_an_earlier_output(self, tmp_path, capsys):
        (tmp_path / "bad.mlir").write_text("func.func @f( {")
        (tmp_path / "out").write_text("earlier")
        assert main([str(tmp_path / "bad.mlir"), "-o", str(tmp_path / "out")]) == 1
        assert "bad.mlir:1:" in capsys.readouterr().err
        assert (tmp_path / "out").read_text() == "earlier"

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ([], "expected one input"),
            (["a.mlir", "b.mlir"], "expected one input"),
            (["a.mlir", "@cpu.flag"], "there is no response file 'cpu.flag'"),
            (["a.mlir", "--compile-to"], "--compile-to needs a value"),
            (["a.mlir", "--compile-to=flwo"], "flwo"),
            (["a.mlir", "--iree-no-such-flag"], "--iree-no-such-flag"),
            (["a.mlir", "--split-input-file"], "--split-input-file is not supported"),
            (["a.mlir", "--policy=clasic"], "clasic"),
            (["a.mlir", "--polcy=classic"], "unknown flag '--polcy'; did you mean '--policy'?"),
            (["a.mlir", "--reprot", "r.json"], "did you mean '--report'?"),
            (["a.mlir", "--explain=maybe"], "--explain takes true or false"),
            (["missing.mlir"], "missing.mlir"),
        ],
    )
    def test_bad_command_line(self, capsys, arguments, message):
        assert main(arguments) == 1
        assert message in capsys.readouterr().err

    def test_response_file_that_includes_itself(self, tmp_path, capsys):
        loop = tmp_path / "loop"
        loop.write_text(f"@{loop}")
        assert main([f"@{loop}"]) == 1
        assert "includes itself" in capsys.readouterr().err

    def test_api_raises_the_diagnostic(self):
        with pytest.raises(CompileError, match="<stdin>:1:1: error: custom op 'nonsense'"):
            compile_model(b"nonsense")

    def test_api_takes_no_output_flag(self):
        with pytest.raises(OptionError, match="input or an output"):
            compile_model(b"", ["-o", "out"])


@pytest.mark.iree("3.12", "3.14")
def test_shows_stages_on_a_terminal(program, inputs):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [program("iree-dispatch-compile"), inputs / "stablehlo.mlir", "--compile-to=flow"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"] the partition" in shown
    assert shown.endswith(b" \r")


@pytest.mark.iree("3.12", "3.14")
@pytest.mark.parametrize("flag", ["--help-hidden", "-help-hidden"])
def test_passes_a_question_on(flag, capfd):
    assert main([flag]) == 0
    assert "USAGE: iree-compile" in capfd.readouterr().out


@pytest.mark.iree("3.12", "3.14")
@pytest.mark.parametrize("model", [[], ["model.mlir"]])
def test_lists_targets(model, capfd):
    assert main(["--iree-llvmcpu-list-targets", *model]) == 0
    assert "Registered Targets" in capfd.readouterr().out
