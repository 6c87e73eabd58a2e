"""All that we know about the flags of `iree-compile`."""

import re
from collections.abc import Mapping
from enum import Enum, auto

FlagValue = bool | int | str

PHASES = (
    *("start", "input", "abi", "preprocessing", "global-optimization", "dispatch-creation"),
    *("flow", "stream", "executable-sources", "executable-configurations", "executable-targets"),
    *("hal", "vm", "end"),
)
QUESTIONS = (
    *("help-hidden", "help-list", "help-list-hidden", "version"),
    *("iree-hal-list-target-backends", "iree-list-plugins", "iree-llvmcpu-list-targets"),
)
"""With one of these, `iree-compile` prints an answer and compiles nothing."""
UNOPTIMIZED = (
    "--iree-opt-const-eval=false",
    "--iree-opt-const-expr-hoisting=false",
    "--iree-llvmcpu-enable-ukernels=none",
)
"""These turn off what IREE does even at O0."""

DATA_TILING = "iree-opt-data-tiling"
DATA_TILING_FLAGS = (DATA_TILING, "iree-dispatch-creation-data-tiling")
EARLY_TILING = "iree-opt-experimental-early-data-tiling"
EARLY_TILING_FLAGS = ("iree-global-opt-data-tiling", EARLY_TILING)
PREPROCESSING = "iree-preprocessing-pass-pipeline"
CHANNELS_LAST = "builtin.module(iree-preprocessing-convert-conv-to-channels-last)"
STRIP_ASSERTIONS = "iree-opt-strip-assertions"
KEEP_F64 = "--iree-input-demote-f64-to-f32=false"
ONNX_DIM = "onnx-dim"
EXECUTION_MODEL = "iree-execution-model"
INLINE_CONSTANTS = "iree-flow-inline-constants-max-byte-length"
PARAMETER_EXPORT = ("iree-parameter-export", "iree-opt-export-parameters")
CPU_REASSOCIATION = "iree-llvmcpu-reassociate-fp-reductions"
CPU_LOOP_FLAGS = (
    "iree-llvmcpu-loop-interleaving",
    "iree-llvmcpu-loop-unrolling",
    "iree-llvmcpu-loop-vectorization",
    "iree-llvmcpu-slp-vectorization",
)

_HOISTING_LIMIT = "iree-opt-const-expr-max-size-increase-threshold"
OPTIMIZING: Mapping[str, FlagValue] = {CPU_REASSOCIATION: True, _HOISTING_LIMIT: 64 << 20}
"""Those of `--optimize`. The second lets quantised weights be converted once, while compiling."""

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
    "iree-dispatch-creation-split-reduction-low-parallelism",
    "iree-flow-enable-pad-handling",
    "iree-global-opt-enable-attention-v-transpose",
    "iree-global-opt-enable-sink-transpose-through-pad",
    "iree-global-opt-experimental-enable-edge-reshape-propagation",
    "iree-global-opt-propagate-transposes",
    "iree-global-opt-propagate-transposes-through-conv",
    "iree-global-opt-use-im2col-for-convs",
    "iree-llvmcpu-debug-symbols",
    "iree-llvmcpu-disable-distribution",
    "iree-llvmcpu-disable-vector-peeling",
    "iree-llvmcpu-use-decompose-softmax-fuse",
    "iree-opt-aggressively-propagate-transposes",
    "iree-opt-const-eval",
    "iree-opt-const-expr-hoisting",
    "iree-opt-generalize-matmul",
    "iree-opt-outer-dim-concat",
    "iree-vm-bytecode-module-strip-debug-ops",
    "iree-vm-bytecode-module-strip-source-map",
    STRIP_ASSERTIONS,
)

PLAN_FLAGS: Mapping[str, type | tuple[str, ...]] = {
    "iree-opt-level": _LEVELS,
    "iree-dispatch-creation-opt-level": _LEVELS,
    "iree-global-optimization-opt-level": _LEVELS,
    "iree-llvmcpu-mlir-opt-level": _LEVELS,
    "iree-llvmcpu-enable-ukernels": ("default", "none", "all"),
    "iree-llvmcpu-vector-pproc-strategy": ("mask", "peel", "none"),
    "iree-llvmcpu-distribution-size": int,
    "iree-llvmcpu-number-of-threads": int,
    "iree-hal-executable-debug-level": int,
    "iree-dispatch-creation-split-matmul-reduction": int,
    INLINE_CONSTANTS: int,
    _HOISTING_LIMIT: int,
    PREPROCESSING: (CHANNELS_LAST,),  # Other pipelines can read files.
    **dict.fromkeys(_SWITCHES, bool),
}
"""Those that a plan may set, each with its type or its values. None names a file, runs code or
lowers precision."""


class Role(Enum):
    TARGET = auto()
    """Says what the module runs on."""
    INPUT = auto()
    """Says what the model means, and how it is called."""
    SETUP = auto()
    """Names a file or a program that the build needs, or only permits a build."""
    OUTPUT = auto()
    """Says what is written or printed."""
    CHOICE = auto()
    """Changes how the model is computed. So may any flag that we do not know."""


_ROLES = {
    Role.TARGET: r"""iree-hal-(target-\w+ | local-.* | default-device) | iree-\w+-target(-.*)?
        | iree-vulkan-dispatch-abi | iree-metal-compile-to-metallib | iree-llvmcpu-link-embedded
        | iree-rocm-container-type | iree-spirv-index-bits
        | iree-stream-resource-(index-bits | max-.* | min-.* | memory-model)""",
    Role.INPUT: r"""iree-(input|torch)-.* | iree-execution-model
        | iree-\w+-bindings-support | iree-util-zero-fill-elided-attrs""",
    Role.SETUP: r"""compile-from | iree-(load-)?plugin | iree-parameter-import(-.*)?
        | iree-hal-executable-object-search-path | iree-rocm-bc-dir | iree-link-bitcode
        | iree-llvmcpu-(\w+-linker-path | fail-on-.* | stack-allocation-.* | max-allowed-.*)
        | iree-llvmgpu-shared-memory-limit | iree-stream-affinity-solver-max-iterations""",
    Role.OUTPUT: r"""compile-(to|mode) | output-format | verify | emit-mlir-.* | remarks-.*
        | mlir-.* | .*dump-.* | .*-keep-.* | .*-output-(file|path|format) | .*-print-.*
        | iree-parameter-export(-.*)? | iree-opt-export-parameters
        | iree-vm-bytecode-source-listing""",
}


def role_of(name: str) -> Role:
    matches = (role for role, names in _ROLES.items() if re.fullmatch(names, name, re.VERBOSE))
    return next(matches, Role.CHOICE)


def can_be_planned(name: str, value: object) -> bool:
    allowed = PLAN_FLAGS.get(name, ())
    return not isinstance(allowed, tuple) or value in allowed


def names_a_file(name: str) -> bool:
    return name.endswith(("-file", "-path", "-listing"))


def names_the_target(name: str) -> bool:
    """Stored plans hold these flags, so the set must not change."""
    hal = r"iree-hal-(target-\w+|local-target-device-backends)"
    return re.fullmatch(rf"{hal}|iree-\w+-target.*", name) is not None


def changes_types(name: str) -> bool:
    return name.startswith(("iree-input-demote-", "iree-input-promote-"))


def default_device(given: Mapping[str, str]) -> str | None:
    """The driver for a GPU target. IREE's tools choose the CPU by themselves."""
    drivers = {"cuda": "cuda", "hip": "hip", "rocm": "hip", "vulkan": "vulkan", "metal": "metal"}
    target = given.get("iree-hal-target-device") or given.get("iree-hal-target-backends", "")
    return next((drivers[word] for word in re.findall("[a-z]+", target) if word in drivers), None)
