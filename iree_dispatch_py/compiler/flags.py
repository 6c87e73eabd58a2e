"""Reads an `iree-compile` command line as far as it takes to run our passes in it."""

import codecs
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from iree_dispatch_py.compiler.tools import known_flags
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.iree_flags import DEMOTE_F64, PARAMETER_EXPORT, Role, role_of
from iree_dispatch_py.passes.options import parse_boolean
from iree_dispatch_py.paths import Output

ONNX_DIM = "onnx-dim"
TILE_ONLY_PLANNED = "tile-only-planned"
"""Stands beside the flag for data tiling when only a plan's entries have turned that on."""
DRIVER_FLAGS = (
    *("compile-from", "compile-to", "compile-mode", "output-format", "verify"),
    *("emit-mlir-bytecode", "emit-mlir-bytecode-version", "split-input-file"),
    *("dump-compilation-phases-to", "remarks-filter", "remarks-output-file"),
    ONNX_DIM,
    TILE_ONLY_PLANNED,
)
"""The flags of the program `iree-compile`, and ours, that IREE's library does not know."""
_FILE_ENDINGS = ("-file", "-path", "-listing")
# It starts a word: `shlex` would also cut `--flag=#attribute` short.
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'|\\.)|(?<!\S)#.*""")


@dataclass(frozen=True)
class Flags:
    """Flags of `iree-compile`, each in one word: `--name` or `--name=value`."""

    words: tuple[str, ...]

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def names(self) -> list[str]:
        return list(map(_name, self))

    def value(self, name: str) -> str | None:
        """The last value given, which is the one that counts; empty for a flag without one."""
        values = self.values(name)
        return values[-1] if values else None

    def values(self, name: str) -> list[str]:
        return [word.partition("=")[2] for word in self if _name(word) == name]

    @property
    def phase(self) -> str:
        """The last one to run."""
        return self.value("compile-to") or "end"

    def is_on(self, name: str, default: bool = False) -> bool:
        if (text := self.value(name)) is None:
            return default
        try:
            return parse_boolean(text)
        except ValueError:
            raise OptionError(f"--{name} takes true or false, not '{text}'") from None

    def only(self, wanted: Callable[[str], bool]) -> "Flags":
        return Flags(tuple(word for word in self if wanted(_name(word))))

    def without(self, *names: str) -> "Flags":
        return self.only(lambda name: name not in names)

    def in_roles(self, *roles: Role) -> "Flags":
        return self.only(lambda name: role_of(name) in roles)

    @property
    def parameter_export(self) -> tuple[str, str] | None:
        """`SCOPE=` or nothing, and the file that is to get the weights."""
        if not (value := next(filter(None, map(self.value, PARAMETER_EXPORT)), None)):
            return None
        scope, equals, path = value.partition("=")
        return (scope + equals, path) if equals else ("", value)

    def exporting_to(self, path: str | os.PathLike[str]) -> "Flags":
        if self.parameter_export is None:
            return self
        word = f"--{PARAMETER_EXPORT[0]}={self.parameter_export[0]}{path}"
        return Flags((*self.without(*PARAMETER_EXPORT), word))

    def reads_export(self, run_flag: str) -> bool:
        """Whether it is a `--parameters` flag for the file that this build writes."""
        export = self.parameter_export
        if export is None or not run_flag.startswith(flag := f"--parameters={export[0]}"):
            return False
        return os.path.realpath(run_flag.removeprefix(flag)) == os.path.realpath(export[1])

    @property
    def outputs(self) -> list[Output]:
        names = (
            name for name in self.in_roles(Role.OUTPUT).names() if name.endswith(_FILE_ENDINGS)
        )
        files: list[Output] = [(f"--{name}", self.value(name)) for name in dict.fromkeys(names)]
        return [*files, (f"--{PARAMETER_EXPORT[0]}", (self.parameter_export or [None, None])[1])]

    @property
    def inputs(self) -> "Flags":
        """Those that may name a file to read."""
        return self.in_roles(Role.SETUP, Role.CHOICE).without("o")

    def keeping_f64(self) -> "Flags":
        """IREE would compute in f32, and read an f64 argument's bytes as f32."""
        is_given = self.value(DEMOTE_F64) is not None
        return self if is_given else Flags((*self, f"--{DEMOTE_F64}=false"))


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
        elif "=" in word or not _needs_value(_name(word)):
            flags.append(word)
        elif (value := next(words, None)) is not None:
            flags.append(f"{word}={value}")
        else:
            raise OptionError(f"{word} needs a value")
    return Flags(tuple(flags)), inputs


def expand_response_files(
    arguments: Iterable[str], within: tuple[Path, ...] = (), read: list[str] | None = None
) -> list[str]:
    """Replaces `@file` by the words in it. Like LLVM, leaves the word if there is no such file."""
    expanded = []
    for word in arguments:
        path = Path(word[1:])
        if not (word.startswith("@") and path.exists()):
            expanded.append(word)
            continue
        if path.resolve() in within:
            raise OptionError(f"the response file '{path}' includes itself")
        try:
            words = shlex.split(_COMMENT.sub(r"\1", decode_text(path.read_bytes())))
        except ValueError as error:
            raise OptionError(f"cannot read the response file '{path}': {error}") from None
        if read is not None:
            read.append(str(path))
        expanded += expand_response_files(words, (*within, path.resolve()), read)
    return expanded


def decode_text(content: bytes) -> str:
    """Like LLVM, honours a byte-order mark and otherwise takes the bytes as they are."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    return os.fsdecode(content.removeprefix(codecs.BOM_UTF8))


def _name(word: str) -> str:
    return word.lstrip("-").partition("=")[0]


def _needs_value(name: str) -> bool:
    return name == "o" or known_flags().get(name, False)
