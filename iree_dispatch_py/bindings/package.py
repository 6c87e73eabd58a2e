"""Finds the package of bindings. Two of them cannot share a process, so none is imported early."""

import importlib
import sys
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from iree_dispatch_py.errors import BindingsError, InvalidIRError

# Each package has its own classes, so these names only document the code.
Attribute: TypeAlias = Any
Block: TypeAlias = Any
Context: TypeAlias = Any
Location: TypeAlias = Any
Module: TypeAlias = Any
Operation: TypeAlias = Any
Region: TypeAlias = Any
Type: TypeAlias = Any
Value: TypeAlias = Any

_PACKAGES = {"iree": "iree.compiler", "mlir": "mlir"}
_INSTALL = {"iree": "pip install '.[iree]'", "mlir": "pip install ."}
CHOICES = tuple(_PACKAGES)
USE_IREE = f"use IREE's bindings ({_INSTALL['iree']}, --bindings=iree)"
USE_UPSTREAM = "these are IREE's bindings; --bindings=mlir chooses upstream's"


@dataclass(frozen=True)
class Bindings:
    """One package of MLIR bindings, such as `mlir` or `iree.compiler`."""

    package: str
    ir: Any
    passmanager: Any

    @property
    def takes_paths(self) -> bool:
        """Whether the parser and the printer can be given a file's name; not in IREE 3.1."""
        return hasattr(self.ir.Module, "parseFile")

    @property
    def can_set_locations(self) -> bool:
        return getattr(self.ir.Operation.location, "fset", None) is not None


@cache
def _import(package: str) -> Bindings:
    ir = importlib.import_module(f"{package}.ir")
    return Bindings(package, ir, importlib.import_module(f"{package}.passmanager"))


def load_bindings(choice: str | None = None) -> Bindings:
    """Imports the bindings `"iree"` or `"mlir"`; by default IREE's, where they are installed."""
    loaded = [name for name, package in _PACKAGES.items() if f"{package}.ir" in sys.modules]
    if choice and loaded and choice not in loaded:
        raise BindingsError(f"the '{loaded[0]}' bindings are loaded, and '{choice}' cannot join")
    for name in [choice] if choice else loaded or _PACKAGES:
        try:
            return _import(_PACKAGES[name])
        except ImportError as error:
            cause = error
    raise BindingsError(
        f"cannot import the '{name}' bindings ({cause}); "
        f"in a checkout of iree-dispatch-py, run: {_INSTALL[name]} "
        "(the bindings of other projects work only through the API)"
    ) from cause


def import_from_iree(module: str) -> Any:
    """A module of IREE's compiler package. A `BindingsError` says what to install."""
    return importlib.import_module(f"{load_bindings('iree').package}.{module}")


def iree_tool(name: str) -> str:
    """The path of `iree-compile` or `iree-opt`."""
    return str(import_from_iree("tools.binaries").find_tool(name))


def bindings_of(ir_object: object) -> Bindings:
    """The bindings that a module, an op, a type or a context came from."""
    cls: type = type(ir_object)
    return _bindings_of_class(cls)


@cache
def _bindings_of_class(cls: type) -> Bindings:
    for base in cls.__mro__:
        package, found, _ = base.__module__.partition("._mlir_libs")
        if found:
            return _import(package)
    raise InvalidIRError(f"expected an MLIR module or operation, got {cls.__name__}")
