"""Builds generated ONNX programs with --optimize, and checks each against ONNX Runtime.

    python tools/fuzz_rewrites.py [--programs=N] [--seed=N]

The programs are dense in what the rewrites match. Several share a model, since a build is slow.
Odd seeds take each place's variant at random, as the tuner might.
"""

import argparse
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

import iree_dispatch_py as idp
from iree_dispatch_py.rewrites.catalogue import REWRITES

CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
PROGRAMS_OF_A_MODEL = 8
CHANNELS = (1, 2, 3, 5, 8, 16, 17, 24, 32, 48)


class Model:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.weights, self.inputs, self.arguments = [], [], [], []

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def up_to(self, most, count=None):
        return self.random.integers(1, most + 1, count).tolist()

    def floats(self, *shape):
        return self.random.standard_normal(shape, np.float32)

    def integers(self, type_, *shape):
        low, high = np.iinfo(type_).min, np.iinfo(type_).max
        extremes = self.random.choice([low, high], shape, p=self.pick([0.5, 0.5], [0, 1], [1, 0]))
        return self.pick(extremes, self.random.integers(low, high + 1, shape)).astype(type_)

    def tensor(self, values, is_constant=False, dynamic=()):
        """`dynamic` lists the dimensions whose size the model leaves open."""
        name, values = f"t{len(self.inputs) + len(self.weights)}", np.asarray(values)
        if is_constant:
            self.weights.append(numpy_helper.from_array(values, name))
        else:
            type_ = helper.np_dtype_to_tensor_dtype(values.dtype)
            shape = [f"size{n}" if dim in dynamic else n for dim, n in enumerate(values.shape)]
            self.inputs.append(helper.make_tensor_value_info(name, type_, shape))
            self.arguments.append(values)
        return name

    def weight(self, values):
        return self.tensor(values, self.pick(True, True, False))

    def op(self, kind, *operands, **attributes):
        self.nodes.append(helper.make_node(kind, operands, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def save(self, results, path):
        outputs = list(map(helper.make_empty_tensor_value_info, results))
        graph = helper.make_graph(self.nodes, "main", self.inputs, outputs, self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.save(onnx.shape_inference.infer_shapes(model, strict_mode=True), path)


def window(m, sizes, dilates=True):
    """A window's attributes, and the sizes that it leaves."""
    taps, strides = m.up_to(m.pick(1, 3, 4), len(sizes)), m.up_to(2, len(sizes))
    taps = [min(tap, size) for tap, size in zip(taps, sizes, strict=True)]
    gaps = [
        m.up_to(2) if dilates and 2 * t <= size else 1 for t, size in zip(taps, sizes, strict=True)
    ]
    low, high = (m.random.integers(0, taps).tolist() for _ in range(2))
    left = (np.add(sizes, low) + high - np.multiply(gaps, np.subtract(taps, 1)) - 1) // strides + 1
    attributes = {"kernel_shape": taps, "strides": strides, "pads": low + high}
    return attributes | ({"dilations": gaps} if dilates else {}), left.tolist()


def convolutions(m):
    """A chain of convolutions, with pools, joins and elementwise ops between them."""
    batch, channels = m.pick(1, 1, 2), m.pick(*CHANNELS)
    sizes = m.up_to(19, m.pick(1, 2, 2, 2))
    x = m.tensor(m.floats(batch, channels, *sizes), dynamic=m.pick([], [0], [0, 2, 3]))
    for _ in range(m.up_to(3)):
        groups = m.pick(1, 1, channels, 2 - channels % 2)
        outputs = channels if groups == channels > 1 else groups * m.pick(*CHANNELS)
        attributes, sizes = window(m, sizes)
        filter_ = m.floats(outputs, channels // groups, *attributes["kernel_shape"])
        bias = [m.weight(m.floats(outputs))] * m.pick(0, 1)
        x = m.op(
            "Conv", x, m.weight(filter_ / filter_[0].size ** 0.5), *bias, group=groups, **attributes
        )
        channels, step = (
            outputs,
            m.pick("Relu", "MaxPool", "AveragePool", "Add", "Mul", "Concat", "gate", "Resize"),
        )
        if step == "Relu":
            x = m.op(step, x)
        elif step.endswith("Pool"):
            attributes, sizes = window(m, sizes, dilates=False)
            x = m.op(step, x, **attributes)
        elif step == "Concat":
            x, channels = m.op(step, x, m.op("Neg", x), axis=1), 2 * channels
        elif step == "Resize":
            mode = m.pick("linear", "nearest") if len(sizes) == 2 else "nearest"
            # Doubling has no ties, at which the last bit of a position would decide.
            sizes = m.up_to(24, len(sizes)) if mode == "linear" else [2 * size for size in sizes]
            wanted = m.tensor(np.array([batch, channels, *sizes]), is_constant=True)
            x = m.op(step, x, "", "", wanted, mode=mode)
        elif step == "gate":
            x = m.op("Mul", x, m.op("Sigmoid", m.op("GlobalAveragePool", x)))
        else:
            shape = [m.pick(size, size, 1) for size in (batch, channels, *sizes)]
            x = m.op(step, x, m.weight(m.floats(*shape)))
    return x


def square_convolution(m):
    """Of the kind that Winograd's method takes."""
    channels, outputs = m.pick(3, 8, 32), m.pick(5, 16, 32)
    x = m.tensor(
        m.floats(m.pick(1, 2), channels, *np.add(m.up_to(16, 2), 2)), dynamic=m.pick([], [0])
    )
    filter_ = m.weight(m.floats(outputs, channels, 3, 3) / (9 * channels) ** 0.5)
    return m.op(
        "Conv", x, filter_, m.weight(m.floats(outputs)), pads=[n - 1 for n in m.up_to(3, 4)]
    )


def transposed_convolution(m):
    channels, outputs = m.pick(*CHANNELS), m.pick(*CHANNELS)
    taps, strides = m.up_to(4, 2), m.up_to(3, 2)
    x = m.tensor(
        m.floats(m.pick(1, 2), channels, *np.add(m.up_to(8, 2), 3)), dynamic=m.pick([], [0])
    )
    filter_ = m.weight(m.floats(channels, outputs, *taps) / channels**0.5)
    attributes = {
        "strides": strides,
        "pads": 2 * m.random.integers(0, np.minimum(taps, 2)).tolist(),
    }
    attributes["output_padding"] = m.random.integers(0, strides).tolist()
    bias = [m.weight(m.floats(outputs))] * m.pick(0, 1)
    return m.op("ConvTranspose", x, filter_, *bias, **attributes)


def matmuls(m):
    batch, rows, depth = m.pick([], [1], [3], [2, 2]), m.up_to(m.pick(1, 70, 70)), m.up_to(70)
    x = m.tensor(m.floats(*batch, rows, depth), dynamic=m.pick([], [], [len(batch)]))
    for _ in range(m.up_to(2)):
        columns, own = m.pick(*CHANNELS, 64, 37), m.pick([], batch)
        if m.pick(True, False):
            right = m.weight(m.floats(*own, depth, columns))
        else:
            order = [*range(len(own)), len(own) + 1, len(own)]
            right = m.op("Transpose", m.weight(m.floats(*own, columns, depth)), perm=order)
        x, depth = m.op("Add", m.op("MatMul", x, right), m.weight(m.floats(columns))), columns
    return x


def attention(m):
    heads, rows, keys, depth = m.up_to(3), m.up_to(40), m.pick(1, 7, 16, 33), m.pick(4, 16, 21)
    dynamic = m.pick([], [0, 1], [1])
    q, k, v = (m.tensor(m.floats(heads, n, depth), dynamic=dynamic) for n in (rows, keys, keys))
    mask = np.where(m.floats(rows, keys) > 0.5, -np.inf, 0).astype(np.float32)
    mask[:, 0] = 0
    scores = m.op("MatMul", q, m.op("Transpose", k, perm=[0, 2, 1]))
    scores = m.op("Add", scores, m.tensor(mask, dynamic=dynamic and [0, 1]))
    return m.op("MatMul", m.op("Softmax", scores, axis=-1), v)


def shared_keys(m):
    """Heads in groups, as PyTorch exports them: the keys are repeated, transposed and scaled."""
    groups, each, rows, keys = m.up_to(3), m.up_to(3), m.pick(1, 1, 2, 19), m.pick(1, 7, 33)
    depth, dynamic = m.pick(1, 8, 21), m.pick([], [3])

    def repeated():
        held = m.tensor(m.floats(1, groups, 1, keys, depth), dynamic=dynamic)
        wide = m.op("Expand", held, m.tensor([1, 1, each, 1, 1], is_constant=True))
        return m.op("Reshape", wide, m.tensor([1, groups * each, -1, depth], is_constant=True))

    scale = m.tensor(np.float32(m.pick(0.35, 0.35, 2)), is_constant=True)
    k = m.op("Mul", m.op("Transpose", repeated(), perm=[0, 1, 3, 2]), scale)
    scores = m.op("MatMul", m.tensor(m.floats(1, groups * each, rows, depth)), k)
    return m.op("MatMul", m.op("Softmax", scores, axis=-1), repeated())


def embedding(m):
    rows = m.tensor(m.random.integers(-9, 9, m.up_to(12, 2)), dynamic=m.pick([1], [0, 1]))
    table = m.tensor(m.floats(9, m.pick(*CHANNELS)), is_constant=True)
    return m.op("ReduceMean", m.op("Gather", table, rows), axes=[-1])


def row_reduction(m):
    """Rows that are long enough for several vectors, and end in a part of one."""
    values = m.floats(m.up_to(5), m.pick(1, 7, 32, 33, 100, 197)) - m.pick(0, 0, 9, -9)
    x = m.tensor(values, dynamic=m.pick([], [1], [0, 1]))
    kind, axes = m.pick("Softmax", "ReduceMax", "ReduceMin", "ReduceMean"), m.pick([1], [0, 1])
    return m.op(kind, x, **({} if kind == "Softmax" else {"axes": axes}))


def one_row(m):
    """A decoder's step: against packed weights, or against the rows of a table."""
    depth, columns = m.pick(16, 48, 64, 70), m.pick(1, 3, 37, 64, 96, 160)
    x = m.tensor(m.floats(1, depth))
    if m.pick(True, False):
        return m.op("MatMul", x, m.weight(m.floats(depth, columns)))
    table = m.tensor(m.floats(columns, depth), m.pick(True, False), dynamic=m.pick([], [0]))
    return m.op("MatMul", x, m.op("Transpose", table))


def integer_matmul(m):
    rows, depth, columns = m.up_to(20), m.pick(3, 64, 257, 1024, 1536), m.pick(*CHANNELS)
    left, right = m.pick((np.uint8, np.uint8), (np.uint8, np.int8), (np.int8, np.int8))
    zeros = m.tensor(m.integers(left)), m.weight(m.integers(right))
    weights, dynamic = m.weight(m.integers(right, depth, columns)), m.pick([], [0])
    if left is np.uint8 and m.pick(True, False):
        # With the scale 1 and whole numbers, no rounding is in doubt.
        values = m.random.integers(-55, 201, (rows, depth)).astype(np.float32)
        values[0, :2] = -55, 200
        x = m.op("DynamicQuantizeLinear", m.tensor(values, dynamic=dynamic))
        m.nodes[-1].output.extend([f"{x}_scale", f"{x}_zero"])
        return m.op("MatMulInteger", x, weights, f"{x}_zero", zeros[1])
    x = m.tensor(m.integers(left, rows, depth), dynamic=dynamic)
    return m.op("MatMulInteger", x, weights, *zeros[: m.pick(0, 2, 2)])


def dequantised(m):
    """A convolution or a matmul in QDQ form, with a scale for each tensor or for each output."""

    def operand(place, shape, axis=None):
        type_, sizes = m.pick(np.uint8, np.int8), [] if axis is None else [shape[axis]]
        scale = m.tensor(np.float32(0.001) * (1 + abs(m.floats(*sizes))), is_constant=True)
        zero = m.tensor(m.integers(type_, *sizes), is_constant=True)
        return m.op(
            "DequantizeLinear", place(m.integers(type_, *shape)), scale, zero, axis=axis or 0
        )

    channels, outputs, sizes = m.pick(*CHANNELS), m.pick(*CHANNELS), m.up_to(12, 2)
    if m.pick(True, False):
        x = operand(m.tensor, [sizes[0], channels])
        return m.op("MatMul", x, operand(m.weight, [channels, outputs], m.pick(None, 1)))
    attributes, _ = window(m, sizes)
    attributes = m.pick(attributes, {"kernel_shape": [3, 3], "pads": [1] * 4})
    image = partial(m.tensor, dynamic=m.pick([], [0], [2, 3]))
    x, shape = operand(image, [1, channels, *sizes]), attributes["kernel_shape"]
    filter_ = operand(m.weight, [outputs, channels, *shape], m.pick(None, 0))
    return m.op("Conv", x, filter_, **attributes)


KINDS = (
    *(convolutions, convolutions, square_convolution, transposed_convolution),
    *(matmuls, attention, shared_keys, embedding, integer_matmul, dequantised),
    *(row_reduction, one_row),
)


class AnyVariant(idp.Rewrite):
    def __init__(self, rewrite, model):
        self.name, self.match, self.replace = rewrite.name, rewrite.match, rewrite.replace
        self._offered, self._rewrite, self._model = rewrite._offered, rewrite, model

    def variants(self, match, target):
        return [self._model.pick(*self._rewrite.variants(match, target))]


def verdict(seed, folder, kinds=()):
    """Of one model's programs: the word for the outcome, and the rewrites that made its kernels."""
    m, path, reports, said = Model(seed), Path(folder, f"{seed}.onnx"), [], []
    kinds = kinds or [m.pick(*KINDS) for _ in range(PROGRAMS_OF_A_MODEL)]
    m.save([kind(m) for kind in kinds], path)
    run = idp.RunOptions(inputs=m.arguments)
    try:
        idp.compile_model(
            path,
            CPU,
            optimize=True,
            rewrites=[AnyVariant(each, m) for each in REWRITES.values()] * (seed % 2),
            check=True,
            run=run,
            full_report=reports.append,
            diagnostics=said.append,
        )
    except idp.DispatchError as error:
        print(f"seed {seed}: {error.message[:400]}", file=sys.stderr)
        return "refused" if isinstance(error, idp.CompileError) else "wrong", set()
    word = "right" if "against ONNX Runtime" in said[-1] else "not compared"
    sys.stderr.writelines(f"seed {seed}: {each}" for each in said[:-1])
    repaired = " after a repair" * any("repaired" in each for each in said)
    return word + repaired, {name for kernel in reports[0].kernels for name in kernel.rewrites}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    args, counts = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.seed, args.seed + args.programs // PROGRAMS_OF_A_MODEL):
            counts[verdict(seed, folder)[0]] += PROGRAMS_OF_A_MODEL
            print(f"after seed {seed}: {dict(counts)}", flush=True)
    return int("wrong" in counts)


if __name__ == "__main__":
    sys.exit(main())
