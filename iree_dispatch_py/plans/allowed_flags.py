"""The flags of IREE that a plan may set. None names a file, runs code or lowers precision."""

from collections.abc import Mapping

FlagValue = bool | int | str

DATA_TILING = "iree-opt-data-tiling"
DATA_TILING_FLAGS = (DATA_TILING, "iree-dispatch-creation-data-tiling")
EARLY_TILING = "iree-opt-experimental-early-data-tiling"
EARLY_TILING_FLAGS = ("iree-global-opt-data-tiling", EARLY_TILING)
PREPROCESSING = "iree-preprocessing-pass-pipeline"
CHANNELS_LAST = "builtin.module(iree-preprocessing-convert-conv-to-channels-last)"
CPU_REASSOCIATION = "iree-llvmcpu-reassociate-fp-reductions"
CPU_LOOP_FLAGS = (
    "iree-llvmcpu-loop-interleaving",
    "iree-llvmcpu-loop-unrolling",
    "iree-llvmcpu-loop-vectorization",
    "iree-llvmcpu-slp-vectorization",
)

_LEVELS = ("O0", "O1", "O2", "O3")
_SWITCHES = (
    *DATA_TILING_FLAGS,
    *EARLY_TILING_FLAGS,
    *CPU_LOOP_FLAGS,
    CPU_REASSOCIATION,
    "iree-dispatch-creation-block-matmul-producer-fusion",
    "iree-dispatch-creation-element-wise-fuse-multi-reduction",
    "iree-dispatch-creation-enable-aggressive-fusion",
    "iree-dispatch-creation-enable-aggressive-reshape-movement",
    "iree-dispatch-creation-enable-early-trunc-fusion",
    "iree-dispatch-creation-enable-fuse-horizontal-contractions",
    "iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops",
    "iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops",
    "iree-dispatch-creation-enable-split-reduction",
    "iree-dispatch-creation-experimental-multi-use-encoding-fusion",
    "iree-dispatch-creation-fuse-multi-use",
    "iree-dispatch-creation-propagate-collapse-across-expands",
    "iree-flow-enable-pad-handling",
    "iree-global-opt-enable-attention-v-transpose",
    "iree-global-opt-enable-sink-transpose-through-pad",
    "iree-global-opt-experimental-enable-edge-reshape-propagation",
    "iree-global-opt-propagate-transposes",
    "iree-global-opt-propagate-transposes-through-conv",
    "iree-global-opt-use-im2col-for-convs",
    "iree-opt-aggressively-propagate-transposes",
    "iree-opt-const-eval",
    "iree-opt-const-expr-hoisting",
    "iree-opt-generalize-matmul",
    "iree-opt-outer-dim-concat",
    "iree-opt-strip-assertions",
)

PLAN_FLAGS: Mapping[str, type | tuple[str, ...]] = {
    "iree-opt-level": _LEVELS,
    "iree-dispatch-creation-opt-level": _LEVELS,
    "iree-global-optimization-opt-level": _LEVELS,
    "iree-dispatch-creation-split-matmul-reduction": int,
    "iree-flow-inline-constants-max-byte-length": int,
    "iree-opt-const-expr-max-size-increase-threshold": int,
    PREPROCESSING: (CHANNELS_LAST,),  # Other pipelines can read files.
    **dict.fromkeys(_SWITCHES, bool),
}
"""Each with the type of its value, or with the values that it can have."""
