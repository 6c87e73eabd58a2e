"""Answers the parent's calls of `Session` methods, until the parent ends or a call fails."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from iree_dispatch_py.bindings.context import load_lean_bindings


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # Nothing is ever written: this returns once the parent is gone.
    os.killpg(0, signal.SIGKILL)  # The group also holds any linker that IREE has started.


def main() -> None:
    channel, lifeline = map(int, sys.argv[1:3])
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    load_lean_bindings("iree")
    from iree_dispatch_py.compiler.child.session import Session

    with Connection(channel) as parent:
        session = Session(parent.recv())
        while call := parent.recv():
            method, arguments, has_file = call
            if has_file:
                arguments = (recv_handle(parent), *arguments)
            parent.send(getattr(session, method)(*arguments))


main()
