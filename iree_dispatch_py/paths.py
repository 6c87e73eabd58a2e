"""Keeps a command from losing a file: by writing over an input, or by writing half an output."""

import errno
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from typing import BinaryIO

from iree_dispatch_py.errors import OptionError

Output = tuple[str, str | os.PathLike[str] | None]
"""A flag, and the path that it gives, if any."""


def files_named(words: Iterable[str]) -> list[str]:
    """The existing files in words such as `--input=2xf32=@x.bin`, `a.py:Class` or `p{file=a}`."""
    found: list[str] = []
    for word in words:
        tails = [word[mark.end() :] for mark in re.finditer("^|[=@+*]", word)]
        heads = [tail.rpartition(":")[0] for tail in tails]
        found += filter(os.path.isfile, [*tails, *heads, *re.split("[=,{}() ]", word)])
    return list(dict.fromkeys(found))


def refuse_overwriting(outputs: Iterable[Output], inputs: Iterable[str] = ()) -> None:
    """Raises if an output is one of the files that `inputs` name, or is another output."""
    written = [(flag, path) for flag, path in outputs if path and not is_stream(os.fspath(path))]
    for file in files_named(inputs) if any(os.path.exists(path) for _, path in written) else ():
        for flag, path in written:
            if is_same_file(path, file):
                raise OptionError(f"{flag} would overwrite the input '{file}'")
    for (flag, path), (other_flag, other) in combinations(written, 2):
        if is_same_file(path, other):
            raise OptionError(f"{flag} and {other_flag} would both write '{path}'")


def is_stream(path: str) -> bool:
    is_descriptor = path.startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    return path == "-" or is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def is_same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Opens a new file, which takes the place of `path` unless there is an exception."""
    target = os.path.realpath(path)  # A symbolic link stays one.
    exists = os.path.exists(target)
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    draft = os.path.join(os.path.dirname(target), f".iree-dispatch-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            yield file
        if exists:
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == draft:
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)
