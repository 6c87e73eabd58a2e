"""Runs the two compilers, ours in this process."""

import subprocess
import sysconfig
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from iree_dispatch_py.cli.compile import main
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.settings import Settings


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture(scope="session")
def networks():
    return Path(__file__).parents[2] / "examples" / "networks"


@pytest.fixture(scope="session")
def cpu():
    return [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=generic",
    ]


@pytest.fixture(scope="session")
def program():
    """The path of an installed command."""
    return lambda name: Path(sysconfig.get_path("scripts"), name)


@pytest.fixture(scope="session")
def stock(program, cpu):
    """The output of IREE's own `iree-compile`, told to keep f64 as we do."""

    def run(*arguments):
        command = [
            program("iree-compile"),
            "--iree-input-demote-f64-to-f32=false",
            *cpu,
            *arguments,
        ]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture
def ours(cpu, tmp_path):
    """The output of `iree-dispatch-compile`; by default under the policy that copies IREE's."""

    def run(*arguments):
        output = tmp_path / "output"
        assert main(["--policy=iree-3.14", *cpu, *map(str, arguments), "-o", str(output)]) == 0
        return output.read_bytes()

    return run


@pytest.fixture
def command(cpu, tmp_path, monkeypatch, capfd):
    """Runs in a scratch folder, and gives the exit code and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main([*cpu, *map(str, arguments), "-o", "out.vmfb"]), capfd.readouterr().err

    return run


@pytest.fixture(scope="session")
def build_of():
    """Makes a `Build` whose `module()` runs it."""

    class Tried(Build):
        def module(self):
            with tempfile.TemporaryFile() as file:
                self.run(file)
                file.seek(0)
                return file.read()

        def formation(self):
            (flow := replace(self, settings=replace(self.settings, compile_to="flow"))).module()
            return replace(
                flow.findings.formation,
                unformed=replace(flow.findings.formation.unformed, settings=self.settings),
            )

    return lambda model, *flags, **more: Tried(model=model, settings=Settings.parse(flags), **more)
