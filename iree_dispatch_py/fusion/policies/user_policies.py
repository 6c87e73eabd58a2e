"""Warns of mistakes in a user's policy."""

import warnings

from iree_dispatch_py.fusion.policies.classic import Classic
from iree_dispatch_py.fusion.policies.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policies.policy import Policy

_ROOT_RULES = ("leftover_root", "named_root", "reduction_root", "tilable_root")


def warn_of_idle_methods(cls: type[Policy]) -> None:
    """A misspelt override would otherwise do nothing, in silence."""
    import difflib

    base = Iree314 if issubclass(cls, Iree314) else Classic
    for name in sorted(set(dir(cls)) - set(dir(base))):
        if name.startswith("_"):
            continue
        if name.endswith(("_is_root", "_is_taken")):
            advice = "an op that is in a group stays there, so see decide_root and decide_producer"
        elif name in _ROOT_RULES:
            advice = "roots are chosen by decide_root and decide_leftover"
        elif close := difflib.get_close_matches(name, dir(base), n=1, cutoff=0.9):
            advice = f"did you mean '{close[0]}'?"
        else:
            continue
        warnings.warn(f"{cls.__name__}.{name} overrides nothing; {advice}", stacklevel=2)
