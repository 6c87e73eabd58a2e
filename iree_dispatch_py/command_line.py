"""Words in the style of LLVM's tools: flags with their values, and response files."""

import codecs
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from iree_dispatch_py.errors import OptionError

# It starts a word: `shlex` would also cut `--flag=#attribute` short.
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*'|\\.)|(?<!\S)#.*""")


@dataclass(frozen=True)
class Flags:
    """Each in one word: `--name` or `--name=value`."""

    words: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    @cached_property
    def values(self) -> dict[str, str]:
        """By name, the last value given, which is the one that counts. It may be empty."""
        return {flag_name(word): word.partition("=")[2] for word in self}

    def only(self, wanted: Callable[[str], object]) -> "Flags":
        return Flags(tuple(word for word in self if wanted(flag_name(word))))

    def without(self, *names: str) -> "Flags":
        return self.only(lambda name: name not in names)


def flag_name(word: str) -> str:
    return word.lstrip("-").partition("=")[0]


def expand_response_files(
    arguments: Iterable[str], read: list[str] | None = None, within: tuple[Path, ...] = ()
) -> list[str]:
    """Replaces `@file` by the words in it, and adds the file to `read`.

    Like LLVM, it leaves the word if there is no such file.
    """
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
        expanded += expand_response_files(words, read, (*within, path.resolve()))
    return expanded


def decode_text(content: bytes) -> str:
    """Like LLVM, honours a byte-order mark and otherwise takes the bytes as they are."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    return os.fsdecode(content.removeprefix(codecs.BOM_UTF8))
