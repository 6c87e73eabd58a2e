"""Finds the programs that come with IREE's bindings."""

import importlib

from iree_dispatch_py.bindings.package import load_bindings


def iree_tool(name: str) -> str:
    """The path of `iree-compile` or `iree-opt`; a `BindingsError` says what to install."""
    package = load_bindings("iree").package
    return str(importlib.import_module(f"{package}.tools.binaries").find_tool(name))
