"""Networks partitioned by us compute what PyTorch computed."""

import numpy as np
import pytest

from iree_dispatch_py import compile_model

pytestmark = [
    pytest.mark.iree("3.14"),
    pytest.mark.parametrize("policy", ["classic", "iree-3.14"]),
    pytest.mark.parametrize("aggressive", ["false", "true"]),
]


@pytest.fixture
def load(networks, cpu, policy, aggressive):
    """Gives a network's compiled function, its arguments and the expected result."""
    import iree.runtime

    def compile_and_load(name):
        flags = [*cpu, f"--iree-dispatch-creation-enable-aggressive-fusion={aggressive}"]
        binary = compile_model(networks / f"{name}.mlir", flags, policy=policy)
        module = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")
        data = np.load(networks / f"{name}.npz")
        arguments = [data[f"arg{i}"] for i in range(len(data.files) - 1)]
        return lambda *values: module.main(*values).to_host(), arguments, data["expected"]

    return compile_and_load


@pytest.mark.parametrize("name", ["tiny_mlp", "tiny_cnn", "tiny_transformer"])
def test_static_network(load, name):
    function, arguments, expected = load(name)
    np.testing.assert_allclose(function(*arguments), expected, rtol=0, atol=1e-4)


def test_dynamic_batch(load):
    function, (batch, *weights), expected = load("tiny_dynamic_batch")
    for size in (1, 3, len(batch), 17):
        # Each row's result depends on that row alone.
        rows = np.arange(size) % len(batch)
        actual = function(batch[rows], *weights)
        np.testing.assert_allclose(actual, expected[rows], rtol=0, atol=1e-4)
