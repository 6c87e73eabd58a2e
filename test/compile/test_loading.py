"""`load_module`: a compiled module as a Python function."""

import numpy as np
import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.runtime.elements import numpy_type

pytestmark = pytest.mark.iree("3.14")

X, Y = np.float32([[1, 2], [3, 4]]), np.float32([[1, 0], [0, 1]])


@pytest.fixture(scope="module")
def functions(stock, inputs):
    return stock(inputs / "entry_points.mlir")


@pytest.fixture(scope="module")
def subtract(cpu, tmp_path_factory):
    import onnx

    graph = "f(float[n, 2] x, float[n, 2] y) => (float[n, 2] z) { z = Sub(x, y) }"
    path = tmp_path_factory.mktemp("loading") / "subtract.onnx"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> {graph}'), path)
    path.with_suffix(".vmfb").write_bytes(idp.compile_model(path, cpu))
    return idp.load_module(path.with_suffix(".vmfb"))


def test_in_order_or_by_name(subtract):
    np.testing.assert_array_equal(subtract(X.T, Y), X.T - Y, strict=True)
    np.testing.assert_array_equal(subtract(y=Y[:1], x=X[:1]), (X - Y)[:1])


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ((X,), {}, "takes x, y, but got 1"),
        ((X,), {"x": X}, "got 'x' twice"),
        ((X,), {"z": X}, "takes x, y, but got 'z'"),
        ((X, Y[:1]), {}, "the size n is both 2 and 1"),
        ((X, Y.astype(float)), {}, r"input 'y' of @f is \?x2xf32, but got 2x2xf64"),
        ((X, Y[:, :1]), {}, "but got 2x1xf32"),
    ],
)
def test_bad_arguments(subtract, args, kwargs, message):
    with pytest.raises(idp.OptionError, match=message):
        subtract(*args, **kwargs)


def test_each_type_goes_in_and_comes_out(functions):
    ones = np.ones((3, 8), numpy_type("bf16"))
    rest = np.array([1, 0, 1, 1], bool), np.uint8([1, 2, 3, 255]), np.complex64([1j, 2])
    rest += (np.array(0.5, np.float16),)
    total, count, *results = idp.load_module(functions, "types")(ones, ones, 7, *rest)
    np.testing.assert_array_equal(total, ones + ones, strict=True)
    assert count == 7
    for result, given in zip(results, rest, strict=True):
        np.testing.assert_array_equal(result, given, strict=True)


def test_external_weights(cpu, tmp_path):
    from iree.runtime import save_archive_file

    text = b"""util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<2xf32>
    func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
      %w = util.global.load @w : tensor<2xf32>
      %y = arith.mulf %x, %w : tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    save_archive_file({"w": X[0]}, tmp_path / "w.irpa")
    module = idp.compile_model(text, cpu)
    function = idp.load_module(module, parameters={"model": tmp_path / "w.irpa"})
    assert function(X[1]).tolist() == [3, 8]
    with pytest.raises(idp.RunError, match=r"cannot load the module: .*'model'"):
        idp.load_module(module)


def test_what_cannot_be_loaded(functions):
    with pytest.raises(idp.OptionError, match="several entry points"):
        idp.load_module(functions)
    with pytest.raises(idp.OptionError, match="not a module"):
        idp.load_module(b"")
    with pytest.raises(idp.RunError, match="abacus"):
        idp.load_module(functions, "root", device="abacus")
