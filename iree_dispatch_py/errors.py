"""The exceptions that this package raises."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


class DispatchError(Exception):
    """Base of every error raised here. `location` is an `ir.Location`, where one is known."""

    def __init__(self, message: str, location: Any = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return self.message if self.location is None else f"{self.location}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        """A location belongs to its context, so a pickled error holds the location's text."""
        location = None if self.location is None else str(self.location)
        return type(self).__new__, (type(self), *self.args), vars(self) | {"location": location}


class BindingsError(DispatchError):
    """The MLIR bindings are missing, or cannot do what was asked."""


class OptionError(DispatchError, ValueError):
    """An unknown or malformed pass, pipeline, policy or option."""


class InvalidIRError(DispatchError):
    """The input is not IR that a pass can work on."""


class TagError(InvalidIRError):
    """Fusion tags that cannot be turned into regions."""


class PolicyError(DispatchError):
    """A user's policy or op description failed. Its own exception is the `__cause__`."""


class PlanError(DispatchError):
    """A plan is malformed, or does not fit the model. `position` is a file, a line and a column."""

    faults: tuple[tuple[Any, str], ...] = ()
    """Each of the plan's entries that is to blame, with what is wrong with it."""

    def __init__(
        self, message: str, location: Any = None, *, position: tuple[str, int, int] | None = None
    ) -> None:
        super().__init__(message, location)
        self.position = position

    def __str__(self) -> str:
        place = ":".join(map(str, self.position or ()))
        return f"{place}: {self.message}" if place else super().__str__()


class CompileError(DispatchError):
    """IREE's compiler failed."""

    log = ""
    """All that IREE printed, where the message gives only a part of it."""


class RunError(DispatchError):
    """A compiled module failed, crashed or hung when it was run."""


class MachineError(DispatchError):
    """The machine that is to run a module cannot be used, which says nothing about the module."""


class CheckError(DispatchError):
    """A module's results differ from those of the reference, or cannot be compared."""


def printable(text: str, keep: str = "\n\t") -> str:
    """Spells out the control characters, with which a model's names could command a terminal."""
    return _CONTROL.sub(lambda m: m[0] if m[0] in keep else f"\\x{ord(m[0]):02x}", text)


def did_you_mean(word: str, known: Collection[str]) -> str:
    """The end of a message about a misspelt word, or nothing if no known word is close."""
    import difflib

    endings = [name for name in known if name.endswith(f"-{word.lstrip('-')}")]
    close = endings or difflib.get_close_matches(word, known, n=1, cutoff=0.75)
    return f"; did you mean '{close[0]}'?" if close else ""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Stands around the import of a package that only this extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"in a checkout of iree-dispatch-py, run: pip install '.[{extra}]'"
        raise BindingsError(f"the package {error.name} is missing; {advice}") from None


@contextmanager
def blame_user_code(what: str) -> Iterator[None]:
    """Turns an exception into a `PolicyError` whose message shows the user's own frames."""
    try:
        yield
    except DispatchError:
        raise
    except Exception as error:
        import traceback
        from pathlib import Path

        trace = traceback.TracebackException.from_exception(error)
        plumbing = (f"{Path(__file__).parent}{os.sep}", "<frozen ")
        theirs = [f for f in trace.stack if not f.filename.startswith(plumbing)]
        trace.stack[:] = theirs or trace.stack
        raise PolicyError(f"{what} failed\n{''.join(trace.format()).rstrip()}") from error
