"""Checking, profiling and tuning over SSH, and modules for another architecture."""

import os
import platform
import shlex
import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from ssh_server import HOST, SSHD, SshServer

import iree_dispatch_py as idp
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.programs import runtime_tool
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType
from iree_dispatch_py.runtime.ssh import SshMachine

pytestmark = pytest.mark.iree("3.14")

VECTOR = TensorType((4,), "f32")
ROOT = EntryPoint("root", (VECTOR,), (VECTOR,))
SQUARES = np.float32([1, 4, 9, 16])
FOREIGN = "x86_64" if platform.machine() in ("aarch64", "arm64") else "aarch64"
ARM_TOOLS, QEMU = os.environ.get("AARCH64_TOOLS"), shutil.which("qemu-aarch64")


@pytest.fixture
def server(tmp_path_factory):
    if not SSHD:
        pytest.skip("needs OpenSSH's server")
    started = SshServer(tmp_path_factory.mktemp("ssh"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def tools():
    return runtime_tool("")


@pytest.fixture
def remote(server, tools):
    return f"--run-on={HOST}", f"--ssh-config={server.config}", f"--run-tools={tools}"


@pytest.fixture
def call(server, tools):
    return Call(ROOT, (SQUARES,), machine=SshMachine(HOST, tools, server.config))


@pytest.fixture(scope="module")
def module(stock, inputs):
    return stock(inputs / "entry_points.mlir")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_check_and_a_profile_share_a_connection_and_leave_nothing(
    command, server, remote, networks
):
    code, printed = command(networks / "tiny_mlp.mlir", "--check", "--profile", *remote)
    assert code == 0, printed
    assert "checked @main against an unfused" in printed
    assert " dispatch_0\n" in printed and "This machine's limit" not in printed
    assert server.connections == 1
    eventually(lambda: not any(server.scratch.iterdir()))


def test_files_go_over_once(module, call, server):
    assert execution.run(module, call)[0].tolist() == [1, 2, 3, 4]
    sent = server.files()
    assert len(sent) == 2
    execution.run(module, call)
    times, profile = execution.sample(module, call, 2, 0.001, by_kernel=True)
    assert (len(times), len(profile.kernels)) == (2, 1)
    assert server.files() == sent


def test_a_deleted_module_makes_room_on_the_host(module, call, server, tmp_path):
    (path := tmp_path / "first.vmfb").write_bytes(module)
    execution.run(path, call)
    path.unlink()
    execution.run(module + b"\0", call)
    assert len([name for name in server.files() if name.endswith(".vmfb")]) == 1


def test_paths_and_names_stay_text(module, server, tools, tmp_path):
    odd = "a b;'\"$(echo c)`echo d`*\n\\"
    (tmp_path / odd).symlink_to(tools)
    np.save(tmp_path / f"{odd}.npy", SQUARES)
    machine = SshMachine(HOST, tmp_path / odd, server.config)
    call = Call(ROOT, (f"@{tmp_path / odd}.npy",), machine=machine)
    assert execution.run(module, call)[0].tolist() == [1, 2, 3, 4]
    assert len(server.files()) == 2
    with pytest.raises(idp.RunError) as failure:
        execution.run(module, replace(call, entry=replace(ROOT, name=odd)))
    assert f"no function `{odd}` exported" in str(failure.value)


def test_a_crash_there_is_the_modules(module, call):
    lookup = replace(call, entry=replace(ROOT, name="lookup"), inputs=("2xf32", f"4xi64={2**58}"))
    with pytest.raises(idp.RunError, match=rf"iree-run-module on {HOST} crashed \((Seg|Bus)"):
        execution.run(module, lookup)


def test_a_hung_tool_is_stopped_there(module, call, server):
    def is_running():
        listed = subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)
        return any("=spin" in line and str(server.scratch) in line for line in listed.splitlines())

    spin = replace(call, entry=EntryPoint("spin", ("i32",), ("i32",)), inputs=("1",), timeout=1)
    with pytest.raises(idp.RunError, match="did not finish in 1 s"):
        execution.run(module, spin)
    eventually(lambda: not is_running())
    assert execution.run(module, call)[0].tolist() == [1, 2, 3, 4]


def test_missing_tools_are_not_blamed_on_the_reference(command, remote, networks, tmp_path):
    code, printed = command(networks / "tiny_mlp.mlir", "--check", *remote, "--run-tools=nowhere")
    assert code == 1
    assert f"error: {HOST} cannot start nowhere/iree-run-module" in printed
    assert not (tmp_path / "out.vmfb").exists()


def test_a_host_that_refuses(command, server, remote, networks):
    server.close()
    code, printed = command(networks / "tiny_mlp.mlir", "--check", *remote)
    assert code == 1
    assert f"error: cannot connect to {HOST}: " in printed
    assert "refused" in printed


def test_no_run_makes_a_connection_of_its_own(module, call, server):
    execution.run(module, call)
    (call.machine._connection.local_folder / "socket").unlink()
    with pytest.raises(idp.MachineError, match=f"lost the connection to {HOST}"):
        execution.run(module, call)
    assert server.connections == 1


def test_a_lost_connection_keeps_the_tuners_measurements(
    server, tools, networks, cpu, tmp_path, monkeypatch
):
    from iree_dispatch_py.tuning.database import Database

    put, get, timed, found = Database.put, Database.get, [], []

    def put_then_cut(database, kind, value, *keys):
        put(database, kind, value, *keys)
        if "Sample(" in repr(value) and not timed:
            timed.append(value)
            server.cut()

    def noting_get(*arguments):
        found.append(get(*arguments))
        return found[-1]

    def tune(budget):
        run = idp.RunOptions(host=HOST, ssh_config=server.config, tools=tools)
        return idp.tune(networks / "tiny_mlp.mlir", cpu, budget=budget, run=run, cache=tmp_path)

    monkeypatch.setattr(Database, "put", put_then_cut)
    with pytest.raises(idp.MachineError, match=f"lost the connection to {HOST}"):
        tune(600)
    monkeypatch.setattr(Database, "get", noting_get)
    result = tune(10)
    assert timed[0] in found
    assert result.seconds > 0
    assert server.connections == 2


@pytest.mark.skipif(not (ARM_TOOLS and QEMU), reason="needs qemu, and `nox -s shipping`'s tools")
def test_an_aarch64_build_under_an_emulator(command, remote, networks, tmp_path):
    for name in "iree-run-module", "iree-benchmark-module":
        words = [QEMU, "-L", "/usr/aarch64-linux-gnu", f"{ARM_TOOLS}/{name}"]
        (tmp_path / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (tmp_path / name).chmod(0o755)
    code, printed = command(
        *(networks / "tiny_mlp.mlir", "--iree-llvmcpu-target-triple=aarch64-linux-gnu"),
        *("--optimize", "--check", "--profile", f"--call={networks / 'tiny_mlp.npz'}"),
        *(*remote, f"--run-tools={tmp_path}"),
    )
    assert code == 0, printed
    assert "against the expected outputs: 40 values" in printed
    assert b"embedded-elf-arm_64" in (tmp_path / "out.vmfb").read_bytes()


def test_another_architecture_needs_a_machine(command, networks):
    triple = f"--iree-llvmcpu-target-triple={FOREIGN}-linux-gnu"
    code, printed = command(networks / "tiny_mlp.mlir", triple, "--check")
    assert code == 1
    assert f"the module is for {FOREIGN}, so this machine, which is " in printed
    assert "--run-on=HOST" in printed
