"""The flags of a build, read once into a typed record."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from iree_dispatch_py import iree_flags
from iree_dispatch_py.command_line import Flags, expand_response_files, flag_name
from iree_dispatch_py.compiler.iree_compile import known_flags
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.iree_flags import PHASES, PLAN_FLAGS, FlagValue, Role, role_of
from iree_dispatch_py.passes.options import parse_boolean, parse_integer
from iree_dispatch_py.paths import Output


class Export(NamedTuple):
    scope: str
    """With its `=`, or empty."""
    path: str


@dataclass(frozen=True)
class Settings:
    """The first fields are the flags of the program `iree-compile` that IREE's library lacks."""

    compile_from: str = "start"
    compile_to: str = "end"
    compile_mode: str = "std"
    output_format: str = "vm-bytecode"
    verify: bool = True
    split_input_file: bool = False
    emit_mlir_bytecode: bool = False
    emit_mlir_bytecode_version: int = -1
    dump_compilation_phases_to: str = ""
    remarks_filter: str = ""
    remarks_output_file: str = "mlir-remarks.yaml"

    flags: Flags = Flags()
    """All those for `iree-compile`, but for the export."""
    onnx_dims: tuple[str, ...] = ()
    export: Export | None = None
    """Where the model's parameters are to be written."""
    tiles_only_planned: bool = False
    """Whether only a plan's entries have turned data tiling on."""

    @classmethod
    def parse(cls, arguments: Iterable[str]) -> Self:
        flags, inputs = split_arguments(expand_response_files(arguments))
        if inputs or "o" in (values := flags.values):
            raise OptionError(
                "flags cannot name an input or an output: pass a model, get bytes back"
            )
        given = {
            field.name: typed_value(name, values[name], type(field.default))
            for name, field in _PROGRAM_FLAGS.items()
            if name in values
        }
        if export := next(filter(None, map(values.get, iree_flags.PARAMETER_EXPORT)), None):
            scope, equals, path = export.partition("=")
            given["export"] = Export(scope + equals, path) if equals else Export("", export)
        dims = tuple(word.partition("=")[2] for word in flags.only(iree_flags.ONNX_DIM.__eq__))
        # IREE would compute in f32, and read an f64 argument's bytes as f32.
        safe = [iree_flags.KEEP_F64] * (flag_name(iree_flags.KEEP_F64) not in values)
        others = flags.without(iree_flags.ONNX_DIM, *iree_flags.PARAMETER_EXPORT)
        settings = cls(**given, flags=Flags((*others, *safe)), onnx_dims=dims)
        for name, phase in ("from", settings.compile_from), ("to", settings.compile_to):
            if phase not in PHASES:
                raise OptionError(f"--compile-{name} takes {', '.join(PHASES)}; not '{phase}'")
        if not settings.runs(settings.compile_to):
            raise OptionError("the phase of --compile-from must precede that of --compile-to")
        return settings

    def runs(self, phase: str) -> bool:
        first, this, last = map(PHASES.index, (self.compile_from, phase, self.compile_to))
        return first < this <= last

    @property
    def creates_dispatches(self) -> bool:
        is_on_host = self.flags.values.get(iree_flags.EXECUTION_MODEL) == "host-only"
        return self.runs("dispatch-creation") and self.compile_mode == "std" and not is_on_host

    @cached_property
    def choices(self) -> dict[str, FlagValue]:
        """The flags that a plan can set."""
        given = ((name, text) for name, text in self.flags.values.items() if name in PLAN_FLAGS)
        return {name: typed_value(name, text, PLAN_FLAGS[name]) for name, text in given}

    def in_roles(self, *roles: Role) -> Flags:
        return self.flags.only(lambda name: role_of(name) in roles)

    @property
    def export_flags(self) -> list[str]:
        return [f"--{iree_flags.PARAMETER_EXPORT[0]}={''.join(self.export)}"] if self.export else []

    @property
    def library_flags(self) -> list[str]:
        return [*self.flags.without(*_PROGRAM_FLAGS), *self.export_flags]

    def quiet(self) -> "Settings":
        """For a question to IREE: it writes no file, and may run any phase."""
        kept = self.flags.only(
            lambda name: name.startswith("iree-") and role_of(name) != Role.OUTPUT
        )
        return Settings(flags=kept)

    def exporting_to(self, path: str | os.PathLike[str]) -> Self:
        return replace(self, export=self.export and self.export._replace(path=os.fspath(path)))

    def reads_export(self, run_flag: str) -> bool:
        """Whether it is a `--parameters` flag for the file that this build writes."""
        if not self.export or not run_flag.startswith(flag := f"--parameters={self.export.scope}"):
            return False
        return os.path.realpath(run_flag.removeprefix(flag)) == os.path.realpath(self.export.path)

    @property
    def outputs(self) -> list[Output]:
        files = self.in_roles(Role.OUTPUT).only(iree_flags.names_a_file).values
        export = f"--{iree_flags.PARAMETER_EXPORT[0]}", self.export and self.export.path
        return [*((f"--{name}", path) for name, path in files.items()), export]


_PROGRAM_FLAGS = {field.name.replace("_", "-"): field for field in fields(Settings)[:-4]}


def typed_value(name: str, text: str, type_: object) -> Any:
    try:
        return (
            parse_boolean(text) if type_ is bool else parse_integer(text) if type_ is int else text
        )
    except ValueError:
        raise OptionError(f"--{name} cannot be '{text}'") from None


def split_arguments(arguments: Iterable[str]) -> tuple[Flags, list[str]]:
    """The flags and the input files."""
    flags: list[str] = []
    inputs: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            inputs.extend(words)
        elif word.startswith("@") and not Path(word).exists():
            raise OptionError(f"there is no response file '{word[1:]}'")
        elif word == "-" or not word.startswith("-"):
            inputs.append(word)
        elif "=" in word or not (flag_name(word) == "o" or known_flags().get(flag_name(word))):
            flags.append(word)
        elif (value := next(words, None)) is not None:
            flags.append(f"{word}={value}")
        else:
            raise OptionError(f"{word} needs a value")
    return Flags(tuple(flags)), inputs
