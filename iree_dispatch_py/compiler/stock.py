"""What IREE says of a model and a target, before any choice is made."""

import hashlib
import os
import re
from contextlib import closing
from functools import cache

from iree_dispatch_py.compiler.flags import Flags
from iree_dispatch_py.compiler.our_passes import parse_module
from iree_dispatch_py.compiler.tools import run_iree_compile
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.iree_flags import Role
from iree_dispatch_py.runtime.signature import EntryPoint, entry_points

_DRIVERS = {"cuda": "cuda", "hip": "hip", "rocm": "hip", "vulkan": "vulkan", "metal": "metal"}


def entry_points_of(path: str, flags: Flags) -> list[EntryPoint]:
    """Asks IREE, since its front ends and flags change the types that a model was written with."""
    flags = flags.in_roles(Role.TARGET, Role.INPUT, Role.SETUP)
    with open(path, "rb") as source, closing(Worker(source, flags, lambda warning: None)) as worker:
        worker.call("load", path)
        worker.call("run_phases", "start", "input")
        worker.call("run_passes", "inline")  # An argument is followed to its uses.
        return entry_points(parse_module(worker.call("module_without_weights")).operation)


def host_cpu(flags: Flags) -> str | None:
    """What `host` stands for, if the flags name it: LLVM's name and a digest of the features."""
    names = ("iree-llvmcpu-target-cpu", "iree-llvmcpu-target-cpu-features")
    return _host_cpu() if "host" in map(flags.value, names) else None


@cache
def _host_cpu() -> str:
    flags = ["--iree-hal-target-backends=llvm-cpu", "--iree-llvmcpu-target-cpu=host"]
    dumps = run_iree_compile(
        [
            *flags,
            "--compile-to=global-optimization",
            "--mlir-print-ir-after-all",
            "-",
            "-o",
            os.devnull,
        ],
        b"func.func @main() { return }",
    )
    name, features = re.findall(r'cpu = "(.*?)", cpu_features = "(.*?)"', dumps)[-1]
    return f"{name} #{hashlib.sha256(features.encode()).hexdigest()[:6]}"


def builds_for_llvm_cpu(flags: Flags) -> bool:
    names = ("iree-hal-local-target-device-backends", "iree-hal-target-backends")
    return any("llvm-cpu" in value for name in names for value in flags.values(name))


def default_device(flags: Flags) -> str | None:
    """The driver for a GPU target. IREE's tools choose the CPU by themselves."""
    target = flags.value("iree-hal-target-device") or flags.value("iree-hal-target-backends") or ""
    return next((_DRIVERS[word] for word in re.findall("[a-z]+", target) if word in _DRIVERS), None)
