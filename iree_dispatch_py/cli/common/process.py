"""How a command ends: an exit code and at most one message, never a traceback for bad input."""

import argparse
import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import NoReturn

from iree_dispatch_py.bindings.locations import error_position
from iree_dispatch_py.errors import DispatchError, OptionError, printable


class ReportedError(Exception):
    """A failure whose diagnostics have been printed already."""


class Terminated(BaseException):
    """SIGTERM, SIGHUP or SIGINT has arrived. Its one argument is the signal's number."""


class _HelpPrinted(SystemExit):
    """Tells argparse's exit from that of a user's policy."""


class ArgumentParser(argparse.ArgumentParser):
    """Treats a bad flag like any other bad input, where argparse prints usage and exits with 2."""

    def error(self, message: str) -> NoReturn:
        raise OptionError(message)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise _HelpPrinted


def exit_code_of(
    program: str, command: Callable[[], int | None], *, catch_signals: bool = True
) -> int:
    """Runs `command`, and turns whatever ends it into an exit code.

    Python runs a signal's handler only after C++ returns. A command that spends its time in C++
    and has nothing to clean up stops sooner without `catch_signals`.
    """
    closed = _reserve_closed_streams()
    try:
        with signals_as_exceptions() if catch_signals else nullcontext():
            code = command() or 0
            sys.stdout.flush()
    except _HelpPrinted:
        return 0
    except SystemExit as request:
        _fail(program, f"the policy called sys.exit({request.code!r})")
        return request.code if isinstance(request.code, int) and request.code % 256 else 1
    except ReportedError:
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Terminated as termination:
        return 128 + int(termination.args[0])
    except BrokenPipeError:
        _discard_standard_output()
        return 128 + signal.SIGPIPE
    except DispatchError as error:
        return _fail(error_position(error) or program, error.message)
    except OSError as error:
        if error.errno == errno.EBADF and closed:
            _discard_standard_output()
            return _fail(program, f"standard {' and '.join(closed)}: closed")
        return _fail(error.filename or program, error.strerror or str(error))
    return code


@contextmanager
def signals_as_exceptions() -> Iterator[None]:
    """Signals that would kill the process raise `Terminated`, so that `finally` blocks run.

    One that is ignored, as SIGHUP is under nohup, or that has a handler, is left as it is.
    """
    replaced = []
    with suppress(ValueError):  # Only the main thread may set handlers.
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, _terminate)
                replaced.append(number)
    try:
        yield
    finally:
        for number in replaced:
            signal.signal(number, signal.SIG_DFL)


def _terminate(number: int, frame: object) -> None:
    # `timeout` and a closing terminal send two signals. The second must not stop the clean-up.
    if not isinstance(sys.exception(), Terminated):
        raise Terminated(number)


def _reserve_closed_streams() -> list[str]:
    """Keeps other files off descriptors 0 to 2. Using a closed input or output still fails."""
    closed = []
    if sys.stdin is None:
        sys.stdin = os.fdopen(_open_null(os.O_WRONLY), "r")
        closed.append("input")
    if sys.stdout is None:
        sys.stdout = os.fdopen(_open_null(os.O_RDONLY), "w")
        closed.append("output")
    if sys.stderr is None:
        sys.stderr = os.fdopen(_open_null(os.O_WRONLY), "w", errors="replace")
    return closed


def _open_null(flags: int) -> int:
    descriptor = os.open(os.devnull, flags)
    os.set_inheritable(descriptor, True)
    return descriptor


def _discard_standard_output() -> None:
    """Python flushes it once more as it exits, and would print that failure."""
    os.dup2(_open_null(os.O_WRONLY), sys.stdout.fileno())


def _fail(place: object, message: str) -> int:
    print(printable(f"{place}: error: {message}"), file=sys.stderr)
    return 1
