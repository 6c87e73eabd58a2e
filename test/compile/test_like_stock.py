"""Under the policy `iree-3.14`, the output is that of stock `iree-compile`."""

import subprocess

import pytest

pytestmark = pytest.mark.iree("3.14")

FLOW = "--compile-to=flow"
CREATION = "--iree-dispatch-creation"


@pytest.mark.parametrize(
    "phase", ["input", "global-optimization", "dispatch-creation", "stream", "vm", "end"]
)
def test_compile_to(ours, stock, networks, phase):
    arguments = [networks / "tiny_mlp.mlir", f"--compile-to={phase}"]
    assert ours(*arguments) == stock(*arguments)


@pytest.mark.parametrize("phase", ["abi", "global-optimization", "dispatch-creation"])
def test_compile_from(ours, stock, networks, tmp_path, phase):
    partial = tmp_path / "partial.mlir"
    partial.write_bytes(stock(networks / "tiny_mlp.mlir", f"--compile-to={phase}"))
    arguments = [partial, f"--compile-from={phase}", FLOW]
    assert ours(*arguments) == stock(*arguments)


@pytest.mark.parametrize(
    ("network", "flag"),
    [
        ("tiny_transformer", "--iree-opt-level=O3"),
        ("tiny_transformer", f"{CREATION}-enable-aggressive-fusion"),
        ("tiny_transformer", f"{CREATION}-split-matmul-reduction=2"),
        ("tiny_cnn", f"{CREATION}-enable-fuse-padding-into-linalg-consumer-ops"),
        ("tiny_cnn", f"{CREATION}-enable-fuse-padding-into-linalg-producer-ops"),
        ("tiny_mlp", "--iree-opt-data-tiling"),
        ("tiny_mlp", "--iree-opt-experimental-early-data-tiling"),
    ],
)
def test_flag_has_its_effect(ours, stock, networks, network, flag):
    arguments = [networks / f"{network}.mlir", FLOW]
    expected = stock(*arguments, flag)
    assert expected != stock(*arguments)
    assert ours(*arguments, flag) == expected


@pytest.mark.parametrize("name", ["torch.mlir", "stablehlo.mlir"])
def test_input_dialect(ours, stock, inputs, name):
    assert ours(inputs / name, FLOW) == stock(inputs / name, FLOW)


def test_source_locations_survive(ours, stock, inputs):
    arguments = [inputs / "transposed_consumer.mlir", FLOW, "--mlir-print-debuginfo"]
    output = ours(*arguments)
    assert b'transposed_consumer.mlir":8:14' in output
    assert output == stock(*arguments)


def test_bytecode_from_standard_input_to_standard_output(program, stock, cpu, networks):
    network = networks / "tiny_mlp.mlir"
    bytecode = stock(network, "--compile-to=input", "--emit-mlir-bytecode")
    command = [program("iree-dispatch-compile"), "-", "--policy=iree-3.14", *cpu, FLOW]
    done = subprocess.run(
        [*command, "--compile-from=input"], input=bytecode, capture_output=True, check=True
    )
    assert (done.stdout, done.stderr) == (stock(network, FLOW), b"")


def test_bytecode_at_dispatch_creation(ours, networks):
    output = ours(
        networks / "tiny_mlp.mlir", "--compile-to=dispatch-creation", "--emit-mlir-bytecode"
    )
    assert output.startswith(b"ML\xefR")


def test_response_file_and_detached_values(ours, stock, networks, tmp_path):
    (tmp_path / "inner").write_text("--iree-opt-level 'O3'\n")
    (tmp_path / "outer").write_text(f"-compile-to flow\n@{tmp_path / 'inner'}")
    arguments = [f"@{tmp_path / 'outer'}", networks / "tiny_transformer.mlir"]
    assert ours(*arguments) == stock(*arguments)


def test_phase_dumps(ours, stock, networks, tmp_path):
    def dumps(compiler, folder):
        compiler(networks / "tiny_mlp.mlir", FLOW, f"--dump-compilation-phases-to={folder}")
        return {file.name: file.read_text() for file in folder.iterdir()}

    assert dumps(ours, tmp_path / "ours") == dumps(stock, tmp_path / "stock")
