"""A whole plan, its text, and the policy that follows it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import POLICIES, policy_name, resolve_policy
from iree_dispatch_py.iree_flags import FlagValue
from iree_dispatch_py.paths import replacing
from iree_dispatch_py.plans.entries import COPYING, Entry, Schedule, comment_lines, to_toml
from iree_dispatch_py.plans.reading import FORMAT, read_plan


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A built-in policy, its options, IREE's flags, and the departures from what those give."""

    policy: str
    options: Mapping[str, bool | int] = field(default_factory=dict)
    """By their names in a pipeline, such as `aggressive-fusion`."""
    flags: Mapping[str, FlagValue] = field(default_factory=dict)
    """By their names without dashes in front."""
    rewrites: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each rewrite to apply, its variant by place. Other places get the default."""
    entries: tuple[Entry, ...] = ()
    schedules: Mapping[str, Schedule] = field(default_factory=dict)
    """By the signature of a kernel's root op."""
    iree: str | None = None
    """The release that it was made with."""
    target: str | None = None
    """The flags for the target that it was made for."""
    cpu: str | None = None
    """What `host` stood for among those."""
    input: str | None = None
    """The flags that said what the model means, such as `--onnx-dim`."""
    comment: str = field(default="", compare=False)
    sources: Mapping[str, SourcePosition] = field(default_factory=dict, compare=False, repr=False)
    """Where each key outside the entries stands."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Plan":
        return cls.from_toml(Path(path).read_bytes(), os.fspath(path))

    @classmethod
    def from_toml(cls, text: str | bytes, name: str = "<plan>") -> "Plan":
        """Errors cite `name` and a line."""
        return cls(**read_plan(text, name))

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as file:
            file.write(self.to_toml().encode())

    def to_toml(self) -> str:
        is_old = not (self.cpu or self.input or self.rewrites or self.schedules)
        head = {key: getattr(self, key) for key in ("policy", "iree", "target", "cpu", "input")}
        tables = {"options": self.options, "flags": self.flags, "rewrites": self.rewrites}
        schedules = {
            "schedules": {
                place: {k: v for k, v in vars(each).items() if v is not None}
                for place, each in self.schedules.items()
            }
        }
        top = {
            "format": 1 if is_old else FORMAT,
            **head,
            **{k: v or None for k, v in tables.items()},
        }
        parts = [comment_lines(self.comment) + to_toml(top), *map(Entry.to_toml, self.entries)]
        return "\n".join(parts + [to_toml(schedules)] * bool(self.schedules))

    def require_only_groups(self) -> None:
        """Tags say which ops share a dispatch, and nothing else."""
        for entry in self.entries:
            if entry.action in COPYING:
                raise entry.error("tags cannot hold this entry; use the whole form pass")

    def error(self, key: str, message: str) -> PlanError:
        return PlanError(message, position=self.sources.get(key))


def following(plan: "Plan | str | os.PathLike[str]", given: str | Policy | None = None) -> Policy:
    """The plan's policy, with its options and the plan attached. `given` may add options."""
    plan = plan if isinstance(plan, Plan) else Plan.load(plan)
    policy = resolve_policy(plan.policy if given is None else given)
    if type(policy) is not POLICIES[plan.policy]:
        message = f"the plan starts from the policy '{plan.policy}', not '{policy_name(policy)}'"
        raise plan.error("policy", message)
    defaults = {name.replace("_", "-"): getattr(type(policy), name) for name in _names(policy)}
    _check_options(plan, {k: v for k, v in options_of(policy).items() if v != defaults[k]})
    options = {name.replace("-", "_"): value for name, value in plan.options.items()}
    return policy.with_options(**options, followed_plan=plan)


def plan_of(policy: Policy) -> Plan | None:
    """The plan that a policy follows. A flag or a pass option may since have contradicted it."""
    plan: Plan | None = policy.followed_plan
    if plan is not None:
        _check_options(plan, options_of(policy))
    return plan


def options_of(policy: Policy) -> dict[str, bool | int]:
    return {name.replace("_", "-"): getattr(policy, name) for name in _names(policy)}


def _names(policy: Policy) -> list[str]:
    return list(declared_options(type(policy)))


def _check_options(plan: Plan, actual: Mapping[str, object]) -> None:
    for name, value in plan.options.items():
        if actual.get(name, value) != value:
            ours, theirs = (str(each).lower() for each in (value, actual[name]))
            message = f"the plan sets {name} to {ours}, and a flag or an option sets it to {theirs}"
            raise plan.error(name, message)
