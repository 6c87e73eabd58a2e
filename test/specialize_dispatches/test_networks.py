"""Specializes the stream IR of real networks, and runs the result."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from iree_dispatch_py import SpecializeDispatches
from iree_dispatch_py.bindings.operations import descendants

NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]
PACK = "iree-stream-pack-dispatch-operands"

pytestmark = pytest.mark.iree("3.14")


def tool(name, text, *flags):
    command = [Path(sysconfig.get_path("scripts"), name), "-", *flags]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True)


def stream_ir(network, *, packed):
    source = (NETWORKS / f"{network}.mlir").read_text()
    flags = [*CPU, "--compile-to=stream", f"--mlir-print-ir-before={PACK}"]
    done = tool("iree-compile", source, *flags)
    return (done.stdout if packed else done.stderr).decode()


def results(stream, network):
    import iree.runtime

    # The back end takes only i32 operands, and a site number is an index.
    packed = tool("iree-opt", stream, f"--{PACK}").stdout.decode()
    binary = tool("iree-compile", packed, *CPU, "--compile-from=stream").stdout
    data = np.load(NETWORKS / f"{network}.npz")
    arguments = [data[f"arg{i}"] for i in range(len(data.files) - 1)]
    return iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main(*arguments).to_host()


def operand_count(module):
    sites = [op for op in descendants(module.operation) if op.name == "stream.cmd.dispatch"]
    return sum(site.attributes["operandSegmentSizes"][1] for site in sites)


@pytest.mark.parametrize(
    ("network", "packed"), [("tiny_transformer", True), ("tiny_dynamic_batch", False)]
)
def test_specialized_network_gives_the_same_results(parse, network, packed):
    stream = stream_ir(network, packed=packed)
    module = parse(stream)
    before = operand_count(module)
    SpecializeDispatches().apply(module)
    assert operand_count(module) < before

    np.testing.assert_array_equal(results(str(module), network), results(stream, network))


def test_static_network_matches_the_cpp_pass(parse):
    stream = stream_ir("tiny_transformer", packed=False)
    module = parse(stream)
    SpecializeDispatches().apply(module)

    reference = tool("iree-opt", stream, f"--{SpecializeDispatches.name}").stdout.decode()
    assert str(module).strip() == reference.strip()
