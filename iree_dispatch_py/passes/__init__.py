"""The passes that run in Python."""

from iree_dispatch_py.passes.base import Pass

PASSES: dict[str, type[Pass]] = {}
