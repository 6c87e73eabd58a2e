"""IREE runs in child processes: they can be repeated, crash or hang, and none is left behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from iree_dispatch_py import CompileError, compile_model
from iree_dispatch_py.compiler.compilation import Compilation
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.flags import Flags

pytestmark = pytest.mark.iree("3.12", "3.14")

AGGRESSIVE = "--iree-dispatch-creation-enable-aggressive-fusion"


@pytest.fixture
def linker(tmp_path):
    """Makes the flag for a linker that runs a shell command. Its parent is IREE's process."""

    def flag(command):
        script = tmp_path / "linker"
        script.write_text(f"#!/bin/sh\n{command}\n")
        script.chmod(0o755)
        return f"--iree-llvmcpu-embedded-linker-path={script}"

    return flag


def build(compilation, formation, to="flow", timeout=None):
    with tempfile.TemporaryFile() as file:
        compilation.build(formation, file, to=to, timeout=timeout)
        file.seek(0)
        return file.read()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited in vain")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_many_builds_from_one_front_end(inputs):
    model, stages = inputs / "transposed_consumer.mlir", []
    policies = ["classic", "iree-3.14"]
    with (
        Compilation(model, Flags((AGGRESSIVE,)), reusable=True, progress=stages.append) as prepared,
        ThreadPoolExecutor() as pool,
    ):
        built = list(pool.map(partial(build, prepared), map(prepared.form, policies)))
    assert built[0] != built[1]
    assert built == [
        compile_model(model, [AGGRESSIVE, "--compile-to=flow"], policy=each) for each in policies
    ]
    assert sum("front end" in stage for stage in stages) == 1


def test_build_after_a_timeout(inputs, cpu, linker):
    flags = Flags((*cpu, linker("sleep 600")))
    with Compilation(inputs / "aligned_weights.mlir", flags, reusable=True) as prepared:
        formation = prepared.form("iree-3.14")
        with pytest.raises(BuildError) as caught:
            build(prepared, formation, to="end", timeout=1)
        assert caught.value.ending == "timed out"
        assert b"flow.dispatch @" in build(prepared, formation)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_crash_is_an_error(inputs, cpu, linker):
    # The child leads its process group, which is the fifth field.
    crash = linker("kill -SEGV $(cut -d' ' -f5 /proc/$$/stat)")
    with pytest.raises(CompileError, match=r"crashed \(Segmentation fault\) on main_dispatch_0_"):
        compile_model(inputs / "aligned_weights.mlir", [*cpu, crash])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_signal_leaves_no_process_or_folder(program, inputs, cpu, linker, tmp_path, number):
    pids, scratch = tmp_path / "pids", tmp_path / "scratch"
    scratch.mkdir()
    hang = linker(f"echo $$ $PPID $(ps -o pgid= -p $$) > {pids}~; mv {pids}~ {pids}; sleep 600")
    command = [program("iree-dispatch-compile"), inputs / "stablehlo.mlir", *cpu, hang]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as parent:
        wait_until(pids.exists)
        parent.send_signal(number)
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    assert not any(map(Path.is_dir, scratch.iterdir()))  # The files are IREE's, for its linker.


def test_the_reference_of_a_check_is_built_meanwhile_and_stopped(inputs, cpu, linker, tmp_path):
    pid = tmp_path / "pid"
    hang = linker(f"echo $$ > {pid}~; mv {pid}~ {pid}; sleep 100")

    def give_up(stage):
        wait_until(pid.exists)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compile_model(inputs / "aligned_weights.mlir", [*cpu, hang], check=True, progress=give_up)
    wait_until(lambda: not is_running(pid.read_text().strip()))


def test_a_killed_check_leaves_neither_build_running(program, inputs, cpu, linker, tmp_path):
    pids = tmp_path / "pids"
    pids.touch()
    hang = linker(f"echo $$ >> {pids}; sleep 100")
    model = inputs / "aligned_weights.mlir"
    with subprocess.Popen([program("iree-dispatch-compile"), model, *cpu, hang, "--check"]) as run:
        wait_until(lambda: len(pids.read_text().split()) >= 2)
        run.kill()
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
