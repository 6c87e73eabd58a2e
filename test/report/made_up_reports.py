"""Reports written out by hand, so that a renderer's tests know what it must show."""

import os
import shutil
from dataclasses import replace

import pytest

from iree_dispatch_py.report.diagnosis import Circumstances, with_advice
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import (
    Dispatch,
    FunctionReport,
    Hint,
    Kernel,
    KernelOp,
    Limits,
    OtherPass,
    PlacedOp,
    Reason,
    Split,
    SplitEnd,
    Tuning,
)

AWKWARD_TEXTS = {
    "markup": "</script><b id=leak>x</b> &amp; &#65;",
    "comment": "<!--<script> ]]>",
    "quotes": "\"]; a -> b; ' `${x}` $data {a|b}",
    "backslashes": "C:\\new\\N\\G\\l\\\\\\u003c\\",
    "newlines": "one\ntwo",
    "non-ascii": "größe 模型 \U0001f600",
}


def program(name):
    """The path of a program that only CI must have."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path


def dispatch(number, *names, size=64):
    ops = tuple(
        PlacedOp(name, f"src/net.py:{number}:{i}", f"rule-{i}", f"why {name} is in {number}")
        for i, name in enumerate(names)
    )
    ir = f'%{number} = "{names[0]}"() : () -> tensor<4xf32>\n  // the IR of {number}'
    return Dispatch(number, ops[0], ops, size, size and 2 * size, ir)


def split(producer, consumer, rule, size, through=(), also=(), hints=()):
    ends = (SplitEnd(d.id, d.root.name, d.root.location) for d in (producer, consumer))
    reason = f"why {producer.id} is apart from {consumer.id}"
    shape = "tensor<?xi8>" if size is None else f"tensor<{size}xi8>"
    return Split(rule, reason, *ends, shape, size, through, also, hints)


def function(name, dispatches=(), splits=(), outside=()):
    return FunctionReport(name, "src/net.py:1:1", "classic", dispatches, splits, outside)


def diamond():
    """7 feeds 2 and 5, which both feed 0. The numbers are not in program order."""
    top = dispatch(7, "linalg.matmul", "linalg.add")
    left, right = dispatch(2, "linalg.softmax"), dispatch(5, "linalg.transpose")
    bottom = dispatch(0, "linalg.mul", size=None)
    particulars = {
        "through": ("tensor.expand_shape", "tensor.cast"),
        "also": (Reason("second-rule", "a second reason"),),
        "hints": (Hint("iree-3.14", {"aggressive-fusion": True}),),
    }
    splits = (
        split(top, right, "multiple-users", 3 << 20, **particulars),
        split(left, bottom, "reshape-between", 2048),
        split(top, left, "multiple-users", 512),
        split(right, bottom, "input-producer", None),
    )
    outside = (PlacedOp("linalg.fill", "src/net.py:9:9", "left-out", "why the fill is outside"),)
    return function("diamond", (top, left, right, bottom), splits, outside)


def chain(length):
    """Each dispatch feeds the next. The costliest split runs from the first to the last."""
    each = tuple(dispatch(number, "linalg.generic") for number in range(length))
    steps = (split(each[i], each[i + 1], "step", 16) for i in range(length - 1))
    return function("chain", each, (split(each[0], each[-1], "skip", 4096), *steps))


MATMUL, SOFTMAX = "main_dispatch_1_matmul_8x3072", "main_dispatch_2_softmax_8"
COPY, PACK = "main_dispatch_10_slow_memcpy", "setup_dispatch_0_pack"


def launch(number, kernel, kind, node):
    op = PlacedOp("linalg.generic", f"src/net.py:{number}:1", "root", "why", kind, (node,))
    return Dispatch(number, op, (op,), 64, 64, f"the IR of {number}", kernel)


def layers():
    """Two functions and their kernels. `main` has three layers of a matmul and a softmax."""
    matmuls = [launch(2 * i, MATMUL, "matmul", f"/layer.{i}/MatMul") for i in range(3)]
    softmaxes = [launch(2 * i + 1, SOFTMAX, "softmax", f"/layer.{i}/Softmax") for i in range(3)]
    hint = Hint("classic", {"aggressive-fusion": True}, ("--fuse-more", "--and-more"))
    within = [
        split(*ends, "within", 1024, hints=(hint,)) for ends in zip(matmuls, softmaxes, strict=True)
    ]
    unhelped = {"tried": ("one", "two"), "other_pass": OtherPass("their-pass", ("--their-flag",))}
    between = replace(split(softmaxes[0], matmuls[1], "between", 2048), **unhelped)
    in_order = tuple(sorted(matmuls + softmaxes, key=lambda each: each.id))
    setup = function("setup", tuple(launch(i, PACK, "pack", "/weights") for i in range(9)))
    copied = KernelOp("tensor.concat", "src/net.py:40:1", "", ("/Concat",))
    kernels = (
        Kernel(PACK, 9, 0, 64, None, 1e-6),
        Kernel(MATMUL, 3, 4_000_000, 1_000_000, 0.002, 6e-4),
        Kernel(SOFTMAX, 3, 1_000, 2_000_000, 0.006, 3e-4),
        Kernel(COPY, 1, 0, 8_000_000, 0.002, 9.9e-5, (copied,), "copying-pass"),
    )
    return (setup, function("main", in_order, (between, *within))), kernels


LIMITS = Limits(1, 100e9, ((1 << 20, 50e9), (1 << 24, 10e9)))
NO_GAIN = Tuning(
    seconds=0.01,
    speedup=1,
    interval=(1, 1),
    kept=(),
    left_out=(),
    baseline_stayed=True,
    finished=True,
)


def diagnosed(**fields):
    """The report of `layers` with its advice. `--optimize` would rewrite the matmul."""
    functions, kernels = layers()
    traits = {MATMUL: ("matmul",), SOFTMAX: ("slow-math",), COPY: ("copy",)}
    kernels = (
        replace(k, traits=traits.get(k.name, ()), ops=k.ops or (KernelOp("op", k.name),))
        for k in kernels
    )
    report = Report(functions, tuple(kernels), limits=LIMITS, **fields)
    return with_advice(report, Circumstances(optimizable={MATMUL}))


def all_saying(text):
    """A function in which every string is `text`."""
    op = PlacedOp(text, text, text, text)
    dispatches = tuple(Dispatch(number, op, (op,), 1, 1, text) for number in (0, 1))
    ends = SplitEnd(0, text, text), SplitEnd(1, text, text)
    edge = Split(text, text, *ends, text, 1, (text,), (Reason(text, text),), (Hint(text, {}),))
    return FunctionReport(text, text, text, dispatches, (edge,), (op,))
