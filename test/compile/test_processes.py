"""IREE runs in child processes: they can be repeated, crash or hang, and none is left behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from iree_dispatch_py import CompileError, compile_model
from iree_dispatch_py.compiler.failures.failure import BuildError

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


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited in vain")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_builds_share_their_checkpoints_at_the_same_time(build_of, inputs, tmp_path):
    model, flags = inputs / "transposed_consumer.mlir", [AGGRESSIVE, "--compile-to=flow"]
    policies = ["classic", "iree-3.14"] * 2
    builds = [build_of(model, *flags, policy=each, checkpoints=tmp_path) for each in policies]
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(lambda build: build.module(), builds))
    assert built[0] != built[1]
    assert built == [compile_model(model, flags, policy=each) for each in policies[:2]] * 2
    assert len(list(tmp_path.glob("*.checkpoint"))) == 1


def test_a_hung_linker_is_a_timeout(build_of, inputs, cpu, linker):
    with pytest.raises(BuildError, match="timed out"):
        build_of(inputs / "aligned_weights.mlir", *cpu, linker("sleep 600"), timeout=3).module()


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


def test_a_killed_check_leaves_no_reference_building(program, inputs, cpu, linker, tmp_path):
    from iree.compiler.tools.binaries import find_tool

    pid, first = tmp_path / "pid", tmp_path / "first"
    once = f'if mkdir {first}; then exec {find_tool("iree-lld")} "$@"; fi'
    hang = linker(f"{once}; echo $$ > {pid}~; mv {pid}~ {pid}; sleep 100")
    model = inputs / "aligned_weights.mlir"
    with subprocess.Popen([program("iree-dispatch-compile"), model, *cpu, hang, "--check"]) as run:
        wait_until(pid.exists)
        run.kill()
    wait_until(lambda: not is_running(pid.read_text().strip()))
