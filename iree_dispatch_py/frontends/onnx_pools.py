"""Pools, restated with plain windows: no `ceil_mode`, no `auto_pad` and no uneven padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iree_dispatch_py.frontends.onnx_editing import Node


class _Axis(NamedTuple):
    before: int
    after: int
    overhang: int
    """How far `ceil_mode` lets the last window reach beyond the padding."""
    windows: int | None


def pads_by_unknown_size(node: Node) -> bool:
    sizes_and_strides = zip(node.input(0).shape[2:], node.get("strides", ()), strict=False)
    return _pads_to_same(node) and any(size is None and s > 1 for size, s in sizes_and_strides)


def has_window_in_padding(node: Node) -> bool:
    """Before opset 22, ONNX infers one window more than its runtimes compute."""
    declared = zip(_axes(node), node.output(0).shape[2:], strict=False)
    return any(None not in (axis.windows, size) and axis.windows != size for axis, size in declared)


def has_disputed_divisor(node: Node) -> bool:
    is_dilated = any(each > 1 for each in node.get("dilations", ()))
    return is_dilated and node.get("count_include_pad") and any(a.overhang for a in _axes(node))


def is_irregular(node: Node) -> bool:
    return any(axis.overhang or axis.before != axis.after for axis in _axes(node))


def average_pool(node: Node) -> str:
    """Padding that counts becomes part of the input. The overhang never counts."""
    axes = _axes(node)
    x, before, after = node.input(0).name, [a.before for a in axes], [a.after for a in axes]
    if node.get("count_include_pad"):
        x = _padded(node, x, before, after, 0)
        before = after = [0] * len(axes)
    ends = [pad + axis.overhang for pad, axis in zip(after, axes, strict=True)]
    return node.emit(node.op, x, pads=before + ends, **_window(node))


def lp_pool(node: Node) -> str:
    x = _with_all_padding(node, 0)
    return node.emit(node.op, x, p=node.get("p", 2), **_window(node))


def max_pool(node: Node) -> list[str]:
    x = node.input(0)
    padded = _with_all_padding(node, -np.inf if x.is_float else np.iinfo(x.dtype).min)
    if not node.output(1):
        return [node.emit(node.op, padded, **_window(node))]
    values, places = node.emit_many(node.op, 2, padded, **_window(node))
    return [values, _flat_indices(node, places)]


def _flat_indices(node: Node, places: str) -> str:
    """From IREE's places in one padded plane to ONNX's in the whole input."""
    x, rank = node.input(0), len(node.input(0).shape)
    coordinates = []
    for index, axis in reversed(list(enumerate(_axes(node), 2))):
        size = node.size(x, index)
        padded_size = node.emit("Add", size, axis.before + axis.after + axis.overhang)
        outer = node.emit("Div", places, padded_size)
        inner = node.emit("Sub", places, node.emit("Mul", outer, padded_size))
        coordinates.append((node.emit("Sub", inner, axis.before), size))
        places = outer
    flat, channel = (
        node.emit("Unsqueeze", node.emit("Range", 0, node.size(x, n), 1), range(1, rank - n))
        for n in (0, 1)
    )
    spatial = coordinates if node.get("storage_order") else coordinates[::-1]
    for coordinate, size in [(channel, node.size(x, 1)), *spatial]:
        flat = node.emit("Add", node.emit("Mul", flat, size), coordinate)
    return flat


def _axes(node: Node) -> list[_Axis]:
    kernel = node.get("kernel_shape")
    rank = len(kernel)
    pads = node.get("pads", [0] * 2 * rank)
    axes = []
    for index, size in enumerate(node.input(0).shape[2:]):
        stride = node.get("strides", [1] * rank)[index]
        span = node.get("dilations", [1] * rank)[index] * (kernel[index] - 1) + 1
        before, after = pads[index], pads[index + rank]
        if _pads_to_same(node):
            total = max(span - 1 - ((size or 1) - 1) % stride, 0)
            before = (total + (node.get("auto_pad") == "SAME_LOWER")) // 2
            after = total - before
        # Enough for any size, but no window may start behind the input.
        overhang = max(min(stride - 1, span - 1 - after), 0) if node.get("ceil_mode") else 0
        windows = None
        if size is not None:
            steps, unread = divmod(before + size + after + overhang - span, stride)
            windows, overhang = steps + 1, max(overhang - unread, 0)
        axes.append(_Axis(before, after, overhang, windows))
    return axes


def _pads_to_same(node: Node) -> bool:
    return node.get("auto_pad") in ("SAME_UPPER", "SAME_LOWER")


def _window(node: Node) -> dict[str, object]:
    return {name: node.get(name) for name in ("kernel_shape", "strides", "dilations")}


def _with_all_padding(node: Node, fill: float) -> str:
    axes = _axes(node)
    before, after = [a.before for a in axes], [a.after + a.overhang for a in axes]
    return _padded(node, node.input(0).name, before, after, fill)


def _padded(node: Node, x: str, before: Sequence[int], after: Sequence[int], fill: float) -> str:
    if not any((*before, *after)):
        return x
    return node.emit("Pad", x, [0, 0, *before, 0, 0, *after], np.array(fill, node.input(0).dtype))
