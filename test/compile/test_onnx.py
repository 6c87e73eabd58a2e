"""ONNX files as input."""

import numpy as np
import pytest

from iree_dispatch_py import CompileError, OptionError, compile_model
from iree_dispatch_py.runtime.execution import Call, run
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType

pytestmark = pytest.mark.iree("3.14")

WEIGHTS = np.random.default_rng(0).standard_normal((64, 32), np.float32)


@pytest.fixture
def layer(tmp_path):
    """Opset 9, where Unsqueeze has an attribute, with a dynamic batch and all data external."""
    import onnx
    from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
    from onnx.numpy_helper import from_array

    graph = make_graph(
        [
            make_node("MatMul", ["x", "w"], ["product"], name="/dense/MatMul"),
            make_node("Relu", ["product"], ["unnamed_relu"]),
            make_node("Reshape", ["unnamed_relu", "shape"], ["rows"], name="/Reshape"),
            make_node("Unsqueeze", ["rows"], ["y"], name="/Unsqueeze", axes=[0]),
        ],
        "layer",
        [make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["batch", 64])],
        [make_tensor_value_info("y", onnx.TensorProto.FLOAT, [1, "batch", 4, 8])],
        [from_array(WEIGHTS, "w"), from_array(np.array([-1, 4, 8]), "shape")],
    )
    model = make_model(graph, opset_imports=[make_opsetid("", 9)])
    path = tmp_path / "layer.onnx"
    onnx.save(model, path, save_as_external_data=True, location="layer.data", size_threshold=0)
    return path


def test_an_old_opset_with_external_data_computes_the_right_result(layer, cpu):
    reports = []
    module = compile_model(layer, cpu, full_report=reports.append)
    functions = reports[0].functions
    x = np.random.default_rng(1).standard_normal((3, 64), np.float32)
    entry = EntryPoint("layer", (), (TensorType((1, None, 4, 8), "f32"),))
    (result,) = run(module, Call(entry, (x,)))
    np.testing.assert_allclose(result, np.maximum(x @ WEIGHTS, 0).reshape(1, 3, 4, 8), atol=1e-4)

    ops = [op for function in functions for each in function.dispatches for op in each.ops]
    assert {"/dense/MatMul", "unnamed_relu"} <= {node for op in ops for node in op.nodes}


def test_a_fixed_size_needs_no_input(layer, ours, capfd):
    assert b"matmul_5x32x64" in ours(layer, "--onnx-dim=batch=5", "--check")
    assert "160 values" in capfd.readouterr().err


@pytest.mark.parametrize("size", ["bach=1", "batch", "batch=0"])
def test_a_bad_size_lists_the_names(layer, cpu, size):
    with pytest.raises(CompileError, match=r"dynamic sizes: batch$"):
        compile_model(layer, [*cpu, f"--onnx-dim={size}"])


def test_a_size_for_mlir(networks, cpu):
    with pytest.raises(OptionError, match="--onnx-dim needs a model"):
        compile_model(networks / "tiny_mlp.mlir", [*cpu, "--onnx-dim=batch=1"])


def test_missing_external_data(layer, cpu):
    layer.with_suffix(".data").unlink()
    with pytest.raises(CompileError, match=r"cannot import '.*layer\.onnx': .*layer\.data"):
        compile_model(layer, cpu)


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_file_that_is_no_model(tmp_path, cpu, content):
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(CompileError, match=r"cannot import .*: it is not an ONNX model"):
        compile_model(tmp_path / "model.onnx", cpu)


def test_without_the_onnx_package(layer, cpu, tmp_path, monkeypatch):
    (tmp_path / "onnx.py").write_text("raise ModuleNotFoundError(\"No module named 'onnx'\")")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CompileError, match=r"No module named 'onnx'; pip install"):
        compile_model(layer, cpu)


def test_an_old_onnx_package(layer, cpu, tmp_path, monkeypatch):
    (tmp_path / "onnx.py").write_text("__version__ = '1.23.1'")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CompileError, match=r"onnx 1\.23\.1 .* 1\.24 or later"):
        compile_model(layer, cpu)


def imported(path, *sizes):
    flags = [f"--onnx-dim={size}" for size in sizes]
    return compile_model(path, [*flags, "--compile-to=input"]).decode()


def edit(path, change):
    import onnx

    model = onnx.load(path, load_external_data=False)
    change(model.graph)
    path.write_bytes(model.SerializeToString())


def test_links_as_in_the_cache_of_hugging_face(layer, tmp_path):
    expected = imported(layer)
    snapshot = tmp_path / "snapshots" / "revision"
    snapshot.mkdir(parents=True)
    (tmp_path / "blobs").mkdir()
    for blob, file in enumerate([layer, layer.with_suffix(".data")]):
        file.rename(tmp_path / "blobs" / str(blob))
        (snapshot / file.name).symlink_to(f"../../blobs/{blob}")
    assert imported(snapshot / layer.name) == expected
    (link := snapshot / "layer.data").unlink()
    link.symlink_to((tmp_path / "blobs" / "1").rename(tmp_path / "private"))
    with pytest.raises(CompileError, match="a link that leaves the model's folder"):
        imported(snapshot / layer.name)


@pytest.mark.parametrize("location", ["{0}/layer.data", "../{0.name}/layer.data"])
def test_external_data_must_be_named_within_the_folder(layer, location):
    def move(graph):
        graph.initializer[0].external_data[0].value = location.format(layer.parent)

    edit(layer, move)
    with pytest.raises(CompileError, match="the data of 'w' must be in the model's folder"):
        imported(layer)


def test_external_data_that_is_cut_short(layer):
    layer.with_suffix(".data").write_bytes(bytes(100))
    with pytest.raises(CompileError, match=r"lies beyond the end of '.*layer\.data'"):
        imported(layer)


@pytest.fixture
def relu(tmp_path):
    """Saves a model whose result is in `value_info` too."""
    import onnx
    from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info

    def save(rows, result_rows):
        x = make_tensor_value_info("x:0", onnx.TensorProto.FLOAT, [rows, 4])
        y = make_tensor_value_info("y", onnx.TensorProto.FLOAT, [result_rows, 4])
        graph = make_graph([make_node("Relu", ["x:0"], ["y"])], "relu", [x], [y], value_info=[y])
        onnx.save(make_model(graph, opset_imports=[make_opsetid("", 17)]), tmp_path / "relu.onnx")
        return tmp_path / "relu.onnx"

    return save


@pytest.mark.parametrize(
    ("rows", "result_rows", "size"),
    [("n", "m", "n=3"), ("n", None, "x:0:0=3"), (None, None, "x:0:0=3"), (-1, -1, "x:0:0=3")],
)
def test_a_fixed_size_reaches_the_result(relu, rows, result_rows, size):
    text = imported(relu(rows, result_rows), size)
    assert "tensor<3x4xf32>" in text and "tensor<?" not in text


def test_a_size_of_minus_one_is_dynamic(relu):
    assert "tensor<?x4xf32>" in imported(relu(-1, -1))


def test_an_unnamed_size_is_listed_by_its_place(relu):
    with pytest.raises(CompileError, match=r"dynamic sizes: x:0:0$"):
        imported(relu(None, None), "x:0:1=3")


def test_pytorchs_metadata_gives_the_layer_and_the_users_line(layer, cpu):
    def as_pytorch_writes_it(graph):
        graph.node[0].name = "node_MatMul_14"
        notes = {
            "name_scopes": "['', 'blocks.0', 'blocks.0.up', 'linear']",
            "stack_trace": 'File "net.py", line 13, in forward\n    x = block(x)\n'
            '  File "net.py", line 7, in forward\n    h = self.up(x)\n'
            '  File "/lib/site-packages/torch/nn/modules/linear.py", line 134, in forward',
        }
        for key, value in notes.items():
            graph.node[0].metadata_props.add(key=f"pkg.torch.onnx.{key}", value=value)

    edit(layer, as_pytorch_writes_it)
    reports = []
    compile_model(layer, [*cpu, "--compile-to=flow"], full_report=reports.append)
    root = reports[0].functions[0].dispatches[0].root
    assert (root.nodes[0], root.location) == ("blocks.0.up/MatMul", "net.py:7:1")
