"""Fixtures for every test. The markers and the lit items come from `lit_plugin.py`."""

import pytest
from fuzzing.runners import installed_flavour

from iree_dispatch_py.bindings import load_bindings


@pytest.fixture(scope="session")
def ir():
    """The `ir` module of the bindings that the command would use."""
    return load_bindings().ir


@pytest.fixture(scope="session")
def parse(ir):
    """Parses text into a module in a fresh context that allows unregistered dialects."""

    def parse_module(text):
        context = ir.Context()
        context.allow_unregistered_dialects = True
        return ir.Module.parse(text, context)

    return parse_module


@pytest.fixture(scope="session")
def flavour():
    return installed_flavour()
