"""How a build's module is called: with which arguments, and on which machine."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from iree_dispatch_py import iree_flags
from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.compiler.iree_compile import target_of
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.frontends.pytorch import TorchModel
from iree_dispatch_py.frontends.source import Model
from iree_dispatch_py.runtime.calls import calls_of
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import choose_entry_point
from iree_dispatch_py.runtime.machines import Machine
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.signature import EntryPoint

# LLVM and `uname` have several names for each of these.
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64.*", "arm": "(arm|thumb)v.*", "x86": "i.86"}


def require_runnable(settings: Settings) -> None:
    for name in "compile_to", "compile_mode", "output_format":
        if (value := getattr(settings, name)) != getattr(Settings, name):
            raise OptionError(
                f"--{name.replace('_', '-')}={value} gives no module to check or profile"
            )


def choose_calls(
    model: Model, entries: Sequence[EntryPoint], settings: Settings, options: RunOptions
) -> list[Call]:
    """There is at least one, and all share a machine. `model` is as the user gave it."""
    entry = choose_entry_point(entries, options.function)
    if options.calls and is_onnx(model):
        from iree_dispatch_py.frontends.onnx_inputs import with_input_names  # It imports onnx.

        entry = with_input_names(entry, os.fsdecode(model))
    flags = [each for each in options.flags if not settings.reads_export(each)]
    device = iree_flags.default_device(settings.flags.values)
    if device and "device" not in Flags(tuple(flags)).values:
        flags.append(f"--device={device}")
    if isinstance(model, TorchModel) and not (
        options.inputs or options.calls or settings.onnx_dims
    ):
        options = replace(options, inputs=model.example)
    calls = calls_of(entry, replace(options, flags=flags))
    if options.tools is None:  # The user's own tools may be an emulator's.
        _require_same_architecture(settings, calls[0].machine)
    return calls


def reading_export(call: Call, settings: Settings) -> Call:
    """For a module whose build has exported its parameters."""
    if settings.export is None or not os.path.exists(settings.export.path):
        return call
    return replace(call, flags=(f"--parameters={''.join(settings.export)}", *call.flags))


def _require_same_architecture(settings: Settings, machine: Machine) -> None:
    has = _usual_name(machine.architecture)
    needs = _usual_name(target_of(settings.flags).triple.partition("-")[0])
    if needs and needs != has:
        raise OptionError(
            f"the module is for {needs}, so {machine.name}, which is {has}, cannot run it; "
            "name a machine that can with --run-on=HOST, or change --iree-llvmcpu-target-triple"
        )


def _usual_name(architecture: str) -> str:
    name = architecture.lower()
    return next((key for key, others in _ARCHITECTURES.items() if re.fullmatch(others, name)), name)
