"""Between a plan and the settings of a build: the flags that it sets, and those that it records."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from importlib import metadata
from typing import Any

from iree_dispatch_py import iree_flags
from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.compiler.iree_compile import target_of
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.worker import Receiver
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.iree_flags import DATA_TILING, FlagValue, Role, can_be_planned
from iree_dispatch_py.plans.entries import TILING, Action
from iree_dispatch_py.plans.plan import Plan


def with_plan(settings: Settings, plan: Plan) -> Settings:
    given = settings.choices
    for name, value in plan.flags.items():
        if given.get(name, value) != value:
            theirs = _word(name, given[name])
            raise plan.error(name, f"the plan sets {_word(name, value)}, and the command {theirs}")
    values = {**plan.flags, **given}
    if early := next(filter(values.get, iree_flags.EARLY_TILING_FLAGS), None):
        for each in plan.entries:
            if each.action in TILING:
                raise each.error(f"under --{early}, IREE has tiled before a plan is followed")
    tiling = [values[name] for name in iree_flags.DATA_TILING_FLAGS if name in values]
    entry = next((each for each in plan.entries if each.action is Action.DATA_TILE), None)
    if entry is not None and not any(tiling):
        if tiling:
            raise entry.error("this entry needs data tiling, which a flag turns off")
        settings = replace(with_defaults(settings, {DATA_TILING: True}), tiles_only_planned=True)
    return with_defaults(settings, plan.flags)


def with_defaults(settings: Settings, flags: Mapping[str, FlagValue]) -> Settings:
    added = [_word(name, value) for name, value in flags.items() if name not in settings.choices]
    return replace(settings, flags=Flags((*settings.flags, *added)))


def stamped(plan: Plan, settings: Settings) -> Plan:
    """`plan` with the flags, the target and the release that it was made under."""
    held = {name: value for name, value in settings.choices.items() if can_be_planned(name, value)}
    if settings.tiles_only_planned:
        del held[DATA_TILING]
    return replace(plan, flags=held, **stamp(settings))


def require_plan_holds(settings: Settings) -> None:
    """Raises if a plan would have to leave out a flag that may change the module."""
    for name, text in settings.in_roles(Role.CHOICE).values.items():
        if not can_be_planned(name, settings.choices.get(name)):
            raise OptionError(
                f"a plan cannot hold --{name}={text}".removesuffix("=")
                + ", so it would not build the same module; leave out that flag, or save no plan"
            )


def warn_if_made_otherwise(plan: Plan, settings: Settings, warn: Receiver) -> None:
    for key, actual in stamp(settings).items():
        if (stated := getattr(plan, key)) is not None and stated != actual:
            place = f"{plan.sources[key]}: " if key in plan.sources else ""
            now = f"'{actual}'" if actual else "none"
            warn(f"{place}warning: the plan was made with {key} '{stated}'; this run has {now}\n")


def stamp(settings: Settings) -> dict[str, Any]:
    """What a plan records but does not set."""
    target = settings.flags.only(iree_flags.names_the_target)
    pairs = (
        f"--{name}={word.partition('=')[2]}"
        for name in sorted(target.values)
        for word in target.only(name.__eq__)
    )
    inputs = {
        *settings.in_roles(Role.INPUT),
        *(f"--onnx-dim={each}" for each in settings.onnx_dims),
    }
    cpu = None
    if "host" in target.values.values():
        host = target_of(settings.flags)
        cpu = f"{host.cpu} #{hashlib.sha256(repr(sorted(host.features)).encode()).hexdigest()[:6]}"
    return {
        "iree": next(
            (each.version for each in metadata.distributions(name="iree-base-compiler")), None
        ),
        "target": " ".join(pairs) or None,
        "cpu": cpu,
        "input": " ".join(sorted(inputs - {iree_flags.KEEP_F64})) or None,
    }


def _word(name: str, value: FlagValue) -> str:
    return f"--{name}={str(value).lower() if isinstance(value, bool) else value}"
