"""Stock `iree-compile` finishes our IR to the same kernels."""

import shlex
import subprocess
import zipfile

import pytest

pytestmark = pytest.mark.iree("3.14")

# Without these, the machine code's file holds the paths and lines of the IR.
BARE = "--iree-llvmcpu-debug-symbols=false", "--iree-hal-executable-debug-level=0"


def machine_code(module):
    with zipfile.ZipFile(module) as archive:
        return [archive.read(name) for name in archive.namelist() if name.endswith(".so")]


def test_the_printed_command_gives_the_same_machine_code(command, program, networks, tmp_path):
    model = networks / "tiny_transformer.mlir"
    assert command(model, *BARE, "--optimize", "--save-plan=plan.toml")[0] == 0
    (ours,) = machine_code("out.vmfb")
    code, printed = command(model, "--plan=plan.toml", "--compile-to=executable-configurations")
    assert code == 0
    (tmp_path / "out.vmfb").rename(model.name)
    files = {"iree-compile": program("iree-compile"), "FILE": model.name, "MODULE": "theirs.vmfb"}
    words = [files.get(word, word) for word in shlex.split(printed.partition("this with: ")[2])]
    # The IR fixes the target, so another on the command line changes nothing.
    for target in [], ["--iree-llvmcpu-target-triple=riscv64-linux-gnu"]:
        subprocess.run([*words, *target], check=True)
        assert machine_code("theirs.vmfb") == [ours]
