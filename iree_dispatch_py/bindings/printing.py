"""Writes IR as text."""

import os
from typing import Any, BinaryIO

from iree_dispatch_py.bindings.package import Operation, bindings_of


def write_text(op: Operation, file: BinaryIO, *, fits_in_memory: bool, **flags: Any) -> None:
    """Prints a verified op.

    Given a file object the printer calls Python for each token. Given a path, which IREE 3.1
    does not take, it is three times as quick; a file in memory has one and cannot fill a disk.
    """
    takes_paths = bindings_of(op).takes_paths
    if not (fits_in_memory and takes_paths and hasattr(os, "memfd_create")):
        op.print(file=file, binary=True, assume_verified=True, **flags)
        return
    with open(os.memfd_create("ir"), "rb") as text:
        op.print(file=f"/proc/self/fd/{text.fileno()}", assume_verified=True, **flags)
        file.write(text.read())
