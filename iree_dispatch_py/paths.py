"""Which files a command reads, so that it overwrites none of them and notices when one changes."""

import os
import re
from collections.abc import Iterable
from itertools import combinations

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
    for file in files_named(inputs) if written else ():
        for flag, path in written:
            if _is_same(path, file):
                raise OptionError(f"{flag} would overwrite the input '{file}'")
    for (flag, path), (other_flag, other) in combinations(written, 2):
        if _is_same(path, other):
            raise OptionError(f"{flag} and {other_flag} would both write '{path}'")


def is_stream(path: str) -> bool:
    is_descriptor = path.startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    return path == "-" or is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _is_same(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    if os.path.exists(first) and os.path.exists(second):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)
