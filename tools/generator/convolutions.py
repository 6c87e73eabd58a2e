"""Convolutions and poolings, named and generic."""

from generator.builder import Builder
from generator.generics import Access, generic
from generator.named import destination_style
from generator.operands import init, operand
from generator.scalars import REALS
from generator.values import Dim, Tensor, Value

# The layouts of the input, the filter and the init. The window's loops are in capitals.
_LAYOUTS = {
    "conv_2d_nhwc_hwcf": "nhwc HWcf nhwf",
    "conv_2d_nchw_fchw": "nchw fcHW nfhw",
    "conv_2d_nhwc_fhwc": "nhwc fHWc nhwf",
    "conv_2d_ngchw_gfchw": "ngchw gfcHW ngfhw",
    "conv_1d_nwc_wcf": "nwc Wcf nwf",
    "conv_1d_ncw_fcw": "ncw fcW nfw",
    "conv_3d_ndhwc_dhwcf": "ndhwc DHWcf ndhwf",
    "conv_1d": "w W w",
    "conv_2d": "hw HW hw",
    "depthwise_conv_1d_nwc_wc": "nwc Wc nwc",
    "depthwise_conv_2d_nhwc_hwc": "nhwc HWc nhwc",
    "depthwise_conv_2d_nchw_chw": "nchw cHW nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwc HWcm nhwcm",
    "pooling_nhwc_sum": "nhwc HW nhwc",
    "pooling_nhwc_max": "nhwc HW nhwc",
    "pooling_nchw_max": "nchw HW nchw",
    "pooling_nwc_sum": "nwc W nwc",
}
_WITHOUT_STRIDES = ("conv_1d", "conv_2d")


def _choose(b: Builder) -> tuple[str, Value]:
    x = b.source(
        ranks=(1, 2, 3, 4, 4, 4, 4, 4, 5),
        elements=REALS,
        accept=lambda value: value.has_elements,
    )
    names = [name for name, layouts in _LAYOUTS.items() if layouts.index(" ") == x.rank]
    return names[0] if b.chance(0.3) else b.random.choice(names), x


def _operands(b: Builder, layouts: str, x: Value, stride: int) -> tuple[Value, Value]:
    """The filter and the init."""
    image, window, out = layouts.split()
    dims = {letter: b.dim() for letter in window} | dict(zip(image, x.shape, strict=True))
    for letter in filter(str.isupper, window):
        whole = dims[letter.lower()]
        dims[letter] = Dim(b.random.randint(1, min(3, whole.size)))
        dims[letter.lower()] = Dim((whole.size - dims[letter].size) // stride + 1, whole.dynamic)
    weights, result = (
        Tensor(tuple(dims[c] for c in layout), x.element) for layout in (window, out)
    )
    return operand(b, weights), init(b, result, read=True)


def named_convolution(b: Builder) -> None:
    name, x = _choose(b)
    stride = 2 if name not in _WITHOUT_STRIDES and b.chance(0.25) else 1
    head = f"linalg.{name}"
    if name not in _WITHOUT_STRIDES:
        vector = f"tensor<{sum(map(str.isupper, _LAYOUTS[name]))}xi64>"
        head += f" {{dilations = dense<1> : {vector}, strides = dense<{stride}> : {vector}}}"
    weights, out = _operands(b, _LAYOUTS[name], x, stride)
    destination_style(b, head, [x, weights], out)


def generic_convolution(b: Builder) -> None:
    name, x = _choose(b)
    _, window, result = _LAYOUTS[name].split()
    _generic(b, x, _LAYOUTS[name], "".join(dict.fromkeys(result + window)))


def data_tiled_convolution(b: Builder) -> None:
    """Its input and output channels are each split into tiles."""
    x = b.source([5], REALS, accept=lambda value: value.has_elements)
    _generic(b, x, "nihwc oiHWcf nohwf", "nohwiHWfc")


def _generic(b: Builder, x: Value, layouts: str, loops: str) -> None:
    stride = b.random.choice([1, 1, 2])
    weights, out = _operands(b, layouts, x, stride)
    image, window, result = layouts.split()
    loop = loops.index
    reads: list[int | str] = [
        f"d{loop(c)} * {stride} + d{loop(c.upper())}" if c.upper() in window else loop(c)
        for c in image
    ]
    inputs: list[Access] = [(x, reads), (weights, [loop(c) for c in window])]
    outputs = [(out, [loop(c) for c in result])]
    reductions = [loop(c) for c in loops if c not in result]
    generic(b, len(loops), inputs, outputs, reductions=reductions, accumulate=True)
