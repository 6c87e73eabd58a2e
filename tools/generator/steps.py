"""How often each kind of op is written, alone or in a chain that some rule looks for."""

from functools import cache, partial

from generator import (
    aliasing,
    control,
    convolutions,
    effects,
    generics,
    linalg_ext,
    named,
    pitfalls,
    tensors,
    tiling,
)
from generator.builder import Builder
from generator.control import Step
from generator.flavours import Feature, Flavour


def _chain(rank: int, *steps: Step) -> Step:
    """Starts from a tensor of `rank`, and gives each op the result of the one before."""

    def write(b: Builder) -> None:
        b.focus = b.source([rank])
        for step in steps:
            step(b)
            b.focus = b.results[-1] if b.results else None
        b.focus = None

    return write


def _maybe(step: Step) -> Step:
    return lambda b: step(b) if b.chance(0.5) else None


def _any_convolution(b: Builder) -> None:
    b.random.choice([convolutions.named_convolution, convolutions.generic_convolution])(b)


def _root(b: Builder) -> None:
    b.random.choice([named.matmul, named.matmul, generics.reduction, named.softmax])(b)


def _compute(b: Builder) -> None:
    b.random.choice([_root, generics.elementwise])(b)


def inner_step(b: Builder) -> None:
    """A step that may stand in a region: any but a branch."""
    _choose(b, _weights(b.flavour))


def top_level_step(b: Builder) -> None:
    # Upstream's bufferization overwrites tensors that another block still needs.
    if b.chance(0.012) and not b.flavour.has(Feature.ALIASING):
        control.branch(b, inner_step)
    else:
        inner_step(b)


_ELEMENTWISE = generics.elementwise
_TILED_CONVOLUTION = convolutions.data_tiled_convolution
_STEPS: dict[Feature, dict[Step, float]] = {
    Feature.NONE: {
        _ELEMENTWISE: 26,
        generics.reduction: 8,
        generics.in_place: 3,
        generics.without_inputs: 1,
        generics.extension: 2,
        generics.truncation: 2,
        generics.conversion: 1,
        generics.capturing: 3,
        generics.gather_like: 3,
        generics.many_operands: 0.4,
        named.matmul: 7,
        named.contraction: 3,
        named.copy: 0.5,
        named.filled: 1,
        named.transpose: 1,
        named.broadcast: 1,
        named.reduce: 1,
        named.mapped: 0.5,
        named.softmax: 2,
        convolutions.named_convolution: 2,
        convolutions.generic_convolution: 1,
        tensors.pad: 2,
        tensors.extract_slice: 2,
        tensors.insert_slice: 2.5,
        tensors.collapse: 1,
        tensors.expand: 1,
        tensors.concat: 0.7,
        tensors.cast: 1,
        tensors.extract: 1,
        tensors.measure: 3,
        tiling.pack: 2,
        tiling.unpack: 1.5,
        effects.load: 0.3,
        effects.store: 0.5,
        effects.loading_body: 0.4,
        effects.storing_body: 0.2,
        effects.matmul_on_buffers: 0.1,
        partial(control.loop, step=inner_step): 1,
        partial(control.conditional, step=inner_step): 1,
        partial(control.existing_region, step=_compute): 0.5,
        _chain(2, _root, _ELEMENTWISE, _maybe(_compute)): 3,
        _chain(2, _root, generics.many_operands): 0.3,
        _chain(2, generics.truncation, _maybe(generics.extension), _compute): 1.5,
        _chain(2, _compute, _maybe(tensors.pad), tiling.pack): 1,
        _chain(2, effects.loading_body, effects.store, _compute): 0.3,
        _chain(3, tiling.unpack, _compute): 1.5,
        _chain(4, _maybe(_ELEMENTWISE), tensors.pad, _any_convolution, _maybe(_ELEMENTWISE)): 2,
        _chain(4, named.mmt4d, _maybe(_ELEMENTWISE), tiling.unpack, _maybe(_ELEMENTWISE)): 1.5,
        _chain(5, _TILED_CONVOLUTION, _maybe(_ELEMENTWISE), tiling.unpack): 1,
        _chain(5, _TILED_CONVOLUTION, _maybe(_ELEMENTWISE), tensors.collapse, tiling.unpack): 0.3,
    },
    Feature.CONTRACT: {named.contraction_with_maps: 1},
    Feature.NAMED_POINTWISE: {partial(named.pointwise, "linalg.{}"): 2},
    Feature.ONLY_UPSTREAM: {
        partial(named.pointwise, "linalg.elementwise kind=#linalg.elementwise_kind<{}>"): 1
    },
    Feature.UNRUNNABLE: {effects.unregistered: 0.1},
    Feature.IREE: {
        tiling.unset_encoding: 0.7,
        linalg_ext.scatter: 1,
        linalg_ext.sort: 0.5,
        linalg_ext.scan: 0.5,
        linalg_ext.topk: 0.4,
        linalg_ext.fft: 0.2,
        linalg_ext.winograd_input: 0.2,
        _chain(2, _maybe(_compute), _maybe(tensors.pad), tiling.encoded_matmul): 1.5,
        _chain(2, generics.truncation, linalg_ext.scatter): 0.5,
        _chain(2, generics.extension, linalg_ext.scan): 0.3,
        _chain(3, _maybe(generics.gather_like), linalg_ext.attention, _maybe(_ELEMENTWISE)): 1.5,
    },
    Feature.ONLY_3_14: {partial(named.pointwise, "linalg.elementwise <{}>"): 2},
    Feature.ONLY_3_14 | Feature.IREE: {linalg_ext.gather: 1, linalg_ext.arg_compare: 0.5},
}
_WINDOW, _WRITE_BACK = aliasing.window, aliasing.write_back
_ALIASING_STEPS: dict[Feature, dict[Step, float]] = {
    Feature.NONE: {
        _ELEMENTWISE: 14,
        generics.in_place: 7,
        generics.reduction: 6,
        generics.gather_like: 3,
        generics.capturing: 1,
        generics.conversion: 1,
        generics.without_inputs: 0.5,
        named.matmul: 7,
        named.transpose: 2,
        named.broadcast: 1,
        named.copy: 1,
        named.filled: 1,
        named.softmax: 1.5,
        _any_convolution: 1.5,
        _WINDOW: 4,
        _WRITE_BACK: 4,
        aliasing.insert: 1,
        aliasing.shifted: 2,
        tensors.insert_slice: 2,
        tensors.pad: 2,
        tensors.collapse: 1,
        tensors.expand: 1,
        tensors.concat: 1,
        tensors.cast: 0.5,
        tensors.extract: 1,
        tiling.pack: 1,
        tiling.unpack: 1,
        partial(control.loop, step=_compute): 1,
        partial(control.conditional, step=_compute): 0.5,
        _chain(2, _compute, _WINDOW, _maybe(_compute)): 3,
        _chain(2, _maybe(_WINDOW), _compute, _WRITE_BACK, _maybe(_compute)): 5,
    },
    Feature.ONLY_UPSTREAM: {effects.loading_body: 0.5, effects.store: 0.5},
    Feature.IREE: {
        pitfalls.updated_iota: 9,
        pitfalls.partly_read: 6,
        pitfalls.overwritten_input: 4,
        pitfalls.updated_in_a_loop: 2,
        pitfalls.updated_after_a_branch: 2,
        aliasing.load_global: 1.5,
        aliasing.store_global: 1,
        linalg_ext.scatter: 4,
        linalg_ext.sort: 1.5,
        linalg_ext.scan: 1.5,
        linalg_ext.topk: 0.5,
        linalg_ext.fft: 0.3,
        linalg_ext.attention: 0.5,
        _chain(2, aliasing.store_global, aliasing.load_global, _compute): 1,
        _chain(2, _maybe(_compute), linalg_ext.scatter, _compute): 2,
    },
    Feature.ONLY_3_14 | Feature.IREE: {linalg_ext.gather: 2, linalg_ext.arg_compare: 0.5},
}


@cache
def _weights(flavour: Flavour) -> dict[Step, float]:
    steps = _ALIASING_STEPS if flavour.has(Feature.ALIASING) else _STEPS
    tables = (table for needs, table in steps.items() if flavour.has(needs))
    return {step: weight for table in tables for step, weight in table.items()}


def _choose(b: Builder, weights: dict[Step, float]) -> None:
    b.random.choices(list(weights), list(weights.values()))[0](b)
