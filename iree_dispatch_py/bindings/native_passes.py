"""The C++ passes that come with the bindings."""

import re

from iree_dispatch_py.bindings.package import Context, bindings_of
from iree_dispatch_py.errors import OptionError

_RESTRICTION = re.compile(r"restricted to '([^']+)'")

# IREE prints this pass without the passes that it holds, so a pipeline can hide some in it.
_OPAQUE_PASS = "iree-op-pipeline-adaptor"
_PIPELINES_THAT_FORM_REGIONS = frozenset(
    {"iree-dispatch-creation-pipeline", "iree-transformation-pipeline"}
)


class UnknownPassError(OptionError):
    """The bindings have no pass or pipeline of that name."""


def expand(text: str, context: Context, anchor: str = "any") -> str:
    """The passes that a pass or a named pipeline stands for, with all of their options."""
    try:
        manager = bindings_of(context).passmanager.PassManager.parse(f"{anchor}({text})", context)
    except ValueError as error:
        message = str(error).strip().partition("\n")[0]
        unknown = "does not refer to a registered pass" in message
        raise (UnknownPassError if unknown else OptionError)(message) from None
    return str(manager)[len(anchor) + 1 : -1]


def required_anchor(text: str, context: Context) -> str | None:
    """The op that a pass is restricted to, unless that is a module. Only an error tells."""
    try:
        expand(text, context, "builtin.module")
    except OptionError as error:
        if restriction := _RESTRICTION.search(error.message):
            return restriction[1]
    return None


def hides_region_formation(name: str, expansion: str) -> bool:
    """Whether a named pipeline forms dispatch regions although its expansion does not show it."""
    return name in _PIPELINES_THAT_FORM_REGIONS and _OPAQUE_PASS in expansion
