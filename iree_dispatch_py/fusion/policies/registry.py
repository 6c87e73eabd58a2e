"""Finds a policy by its name or its file, and sets its options."""

from dataclasses import fields

from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.fusion.cost.policy import CostDriven
from iree_dispatch_py.fusion.policies.classic import Classic
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.user_policies import warn_of_idle_methods
from iree_dispatch_py.user_code import load_instance

POLICIES: dict[str, type[Policy]] = {"classic": Classic, "iree-3.14": Iree314, "cost": CostDriven}
OPTIONS = {name: each for cls in POLICIES.values() for name, each in declared_options(cls).items()}
"""The options of all the built-in policies."""
FORM_OPTIONS = {name: each for name, each in OPTIONS.items() if each.of_form_pass}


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
    if type(policy) not in POLICIES.values():
        warn_of_idle_methods(type(policy))
    return policy.with_options(**changes) if changes else policy


def option_names(policy: Policy) -> list[str]:
    return [field.name for field in fields(policy)]


def policy_name(policy: Policy) -> str:
    return next((n for n, cls in POLICIES.items() if type(policy) is cls), type(policy).__name__)


def _load(spec: str) -> Policy:
    if spec in POLICIES:
        return POLICIES[spec]()
    if not spec.rpartition(":")[0].endswith(".py"):
        known = ", ".join(f"'{name}'" for name in POLICIES)
        raise OptionError(f"unknown policy '{spec}'; choose {known} or FILE.py:CLASS")
    return load_instance(spec, "policy", Classic, Iree314)
