"""Lets a call reuse the memory of earlier calls.

IREE's CPU devices take each call's buffers from `malloc`, and glibc returns large ones to the
system when they are freed. Each page of the next call's buffers then faults.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

HAS_GLIBC = platform.libc_ver()[0] == "glibc"
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4
"""The parameters of `mallopt`."""
_KEPT_BYTES = 1 << 30
_GREATEST_MMAP_THRESHOLD, _USUAL_MMAP_MAX = 32 << 20, 65536
"""glibc's own. It stops raising the first by itself once any parameter is set."""


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Buffers that are made meanwhile come from the heap, and stay in it when they are freed."""
    _mallopt(_TRIM_THRESHOLD, _KEPT_BYTES)
    _mallopt(_MMAP_THRESHOLD, _GREATEST_MMAP_THRESHOLD)
    _mallopt(_MMAP_MAX, 0)
    try:
        yield
    finally:
        _mallopt(_MMAP_MAX, _USUAL_MMAP_MAX)


def _mallopt(parameter: int, value: int) -> None:
    ctypes.pythonapi.mallopt(parameter, value)
