"""What stock `iree-compile` makes of a model for the user's target, with no other choice made."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager

from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.bindings.context import new_context
from iree_dispatch_py.compiler.flags import Flags
from iree_dispatch_py.compiler.tools import started_iree_compile
from iree_dispatch_py.runtime.signature import EntryPoint, entry_points

# These say what the input means, what the module runs on and how it is called. A list of what to
# keep errs towards the default build when IREE gains an optimization.
_TARGET_FLAGS = re.compile(
    r"""compile-from | iree-(load-)?plugin | iree-execution-model | iree-(input|torch)-.*
    | iree-hal-(target-.* | local-.* | default-device | executable-object-search-path)
    | iree-\w+-target(-.*)? | iree-vulkan-dispatch-abi | iree-metal-compile-to-metallib
    | iree-llvmcpu-(link-embedded | \w+-linker-path | stack-allocation-limit)
    | iree-rocm-(bc-dir | container-type) | iree-link-bitcode | iree-spirv-index-bits
    | iree-stream-resource-(index-bits | max-.* | min-.* | memory-model)
    | iree-parameter-import(-.*)? | iree-util-zero-fill-elided-attrs""",
    re.VERBOSE,
)
_DRIVERS = {"cuda": "cuda", "hip": "hip", "rocm": "hip", "vulkan": "vulkan", "metal": "metal"}


def target_flags(flags: Flags) -> Flags:
    return flags.only(lambda name: _TARGET_FLAGS.fullmatch(name) is not None)


def started_stock_build(path: str, flags: Flags) -> AbstractContextManager[Callable[[], bytes]]:
    """The default build for the target that `flags` name."""
    return started_iree_compile([*target_flags(flags), "--", path])


def entry_points_of(path: str, flags: Flags) -> list[EntryPoint]:
    """Asks IREE, since its front ends and flags change the types that a model was written with."""
    arguments = [
        *target_flags(flags).without("compile-from"),
        "--compile-to=input",
        "--mlir-elide-elementsattrs-if-larger=1024",
        "--mlir-elide-resource-strings-if-larger=0",
    ]
    with started_iree_compile([*arguments, "--", path]) as finish:
        text = finish()
    bindings = load_bindings("iree")
    context = new_context(bindings)
    context.allow_unregistered_dialects = True
    return entry_points(bindings.ir.Module.parse(text, context).operation)


def builds_for_llvm_cpu(flags: Flags) -> bool:
    names = ("iree-hal-local-target-device-backends", "iree-hal-target-backends")
    return any("llvm-cpu" in value for name in names for value in flags.values(name))


def default_device(flags: Flags) -> str | None:
    """The driver for a GPU target. IREE's tools choose the CPU by themselves."""
    target = flags.value("iree-hal-target-device") or flags.value("iree-hal-target-backends") or ""
    return next((_DRIVERS[word] for word in re.findall("[a-z]+", target) if word in _DRIVERS), None)
