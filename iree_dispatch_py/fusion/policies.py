"""Finds a policy by its name or its file, and sets its options."""

import sys
import warnings
from dataclasses import fields
from pathlib import Path

from iree_dispatch_py.errors import OptionError, blame_user_code
from iree_dispatch_py.fusion.classic import Classic
from iree_dispatch_py.fusion.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policy import Policy

__all__ = ["POLICIES", "Policy", "option_names", "policy_name", "resolve_policy"]

POLICIES: dict[str, type[Policy]] = {"classic": Classic, "iree-3.14": Iree314}


def resolve_policy(spec: str | Policy, **overrides: bool | int | None) -> Policy:
    """`spec` is a policy, its name, or `file.py:Class`. An override of `None` changes nothing."""
    policy = _load(spec) if isinstance(spec, str) else spec
    if not isinstance(policy, Classic | Iree314):
        raise OptionError(f"a policy is a name, or an instance of Classic or Iree314: got {spec!r}")
    changes = {name: value for name, value in overrides.items() if value is not None}
    if lacking := sorted(changes.keys() - option_names(policy)):
        having = [name for name, cls in POLICIES.items() if lacking[0] in option_names(cls())]
        advice = f"; the policy '{having[0]}' has" if having else ""
        option = lacking[0].replace("_", "-")
        raise OptionError(f"the policy '{policy_name(policy)}' has no option '{option}'{advice}")
    for name, value in changes.items():
        if not isinstance(value, expected := type(getattr(policy, name))):
            raise OptionError(f"'{name}' takes a {expected.__name__}, not {value!r}")
    if type(policy) not in POLICIES.values():
        _warn_of_idle_methods(type(policy))
    return policy.with_options(**changes) if changes else policy


def option_names(policy: Policy) -> list[str]:
    return [field.name for field in fields(policy)]


def policy_name(policy: Policy) -> str:
    return next((n for n, cls in POLICIES.items() if type(policy) is cls), type(policy).__name__)


def _warn_of_idle_methods(cls: type[Policy]) -> None:
    """A misspelt override would otherwise do nothing, in silence."""
    import difflib

    known = dir(Iree314 if issubclass(cls, Iree314) else Classic)
    for name in sorted(set(dir(cls)) - set(known)):
        if name.endswith(("_is_root", "_is_taken")):
            advice = "an op that is in a group stays there, so see decide_root and decide_producer"
        elif close := difflib.get_close_matches(name, known, n=1, cutoff=0.9):
            advice = f"did you mean '{close[0]}'?"
        else:
            continue
        if not name.startswith("_"):
            warnings.warn(f"{cls.__name__}.{name} overrides nothing; {advice}", stacklevel=2)


def _load(spec: str) -> Policy:
    if spec in POLICIES:
        return POLICIES[spec]()
    file, _, class_name = spec.rpartition(":")
    if not file.endswith(".py"):
        known = ", ".join(f"'{name}'" for name in POLICIES)
        raise OptionError(f"unknown policy '{spec}'; choose {known} or FILE.py:CLASS")
    if not Path(file).is_file():
        raise OptionError(f"the policy's file '{file}' does not exist")
    with blame_user_code(f"loading the policy '{spec}'"):
        classes = {
            name: value
            for name, value in _run_once(Path(file).resolve()).items()
            if isinstance(value, type) and issubclass(value, Classic | Iree314)
        }
        if class_name not in classes:
            others = ", ".join(name for name in classes if classes[name] not in POLICIES.values())
            message = f"'{file}' has no subclass of Classic or Iree314 named '{class_name}'"
            raise OptionError(f"{message}; it has {others or 'none'}")
        return classes[class_name]()


def _run_once(path: Path) -> dict[str, object]:
    """Like any import, this runs a file once: it may register ops."""
    import importlib.util

    name = f"<policy {path}>"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return vars(sys.modules[name])
