"""What a plan means to a compilation: its flags, its target, and which ops are data-tiled."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import metadata
from typing import Any, ClassVar

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.compiler.flags import TILE_ONLY_PLANNED, Flags
from iree_dispatch_py.compiler.pass_list import Step
from iree_dispatch_py.compiler.stock import host_cpu
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.iree_flags import (
    DATA_TILING,
    DATA_TILING_FLAGS,
    DEMOTE_F64,
    EARLY_TILING_FLAGS,
    PLAN_FLAGS,
    FlagValue,
    Role,
)
from iree_dispatch_py.passes.base import Listener, Pass
from iree_dispatch_py.passes.options import parse_integer
from iree_dispatch_py.plans.entries import TILING, Action, Entry
from iree_dispatch_py.plans.plan import Plan

_TARGET_FLAG = re.compile(r"iree-hal-(target-\w+|local-target-device-backends)|iree-\w+-target.*")
_ANNOTATE = "iree-dispatch-creation-annotate-data-tiling-hints"
_HINT = "iree.opt.data_tiling"
_MARK = "iree-dispatch-py.data-tiling."


def with_plan_flags(flags: Flags, plan: Plan, warn: Callable[[str], None]) -> Flags:
    """The command's flags and the plan's. Warns if the plan was made for something else."""
    for key, actual in _stamp(flags).items():
        if (stated := getattr(plan, key)) is not None and stated != actual:
            place = f"{plan.sources[key]}: " if key in plan.sources else ""
            now = f"'{actual}'" if actual else "none"
            warn(f"{place}warning: the plan was made with {key} '{stated}'; this run has {now}\n")
    given = plan_flags_in(flags)
    for name, value in plan.flags.items():
        if given.get(name, value) != value:
            theirs = _word(name, given[name])
            raise plan.error(name, f"the plan sets {_word(name, value)}, and the command {theirs}")
    added = [_word(name, value) for name, value in plan.flags.items() if name not in given]
    values = {**plan.flags, **given}
    if early := next(filter(values.get, EARLY_TILING_FLAGS), None):
        for each in plan.entries:
            if each.action in TILING:
                raise each.error(f"under --{early}, IREE has tiled before a plan is followed")
    tiling = [values[name] for name in DATA_TILING_FLAGS if name in values]
    entry = next((each for each in plan.entries if each.action is Action.DATA_TILE), None)
    if entry is not None and not any(tiling):
        if tiling:
            raise entry.error("this entry needs data tiling, which a flag turns off")
        added += (f"--{DATA_TILING}", f"--{TILE_ONLY_PLANNED}")
    return Flags((*flags, *added))


def stamped(plan: Plan, flags: Flags) -> Plan:
    """`plan` with the flags, the target and the release that it was made under."""
    if flags.value(TILE_ONLY_PLANNED) is not None:
        flags = flags.without(DATA_TILING)
    held = {name: value for name, value in plan_flags_in(flags).items() if _holds(name, value)}
    return replace(plan, flags=held, **_stamp(flags))


def require_plan_holds(flags: Flags) -> None:
    """Raises if a plan would have to leave out a flag that may change the module."""
    values = plan_flags_in(flags)
    for name in flags.in_roles(Role.CHOICE).names():
        if name not in values or not _holds(name, values[name]):
            raise OptionError(
                f"a plan cannot hold --{name}={flags.value(name)}".removesuffix("=")
                + ", so it would not build the same module; leave out that flag, or save no plan"
            )


def _holds(name: str, value: FlagValue) -> bool:
    allowed = PLAN_FLAGS[name]
    return not isinstance(allowed, tuple) or value in allowed


def _stamp(flags: Flags) -> dict[str, Any]:
    """What a plan records but does not set."""
    inputs = flags.in_roles(Role.INPUT).words
    return {
        "iree": _release(),
        "target": _target(flags),
        "cpu": host_cpu(flags),
        "input": " ".join(sorted(set(inputs) - {f"--{DEMOTE_F64}=false"})) or None,
    }


def plan_flags_in(flags: Flags) -> dict[str, FlagValue]:
    """Those of the flags that a plan can hold."""

    def value(name: str) -> FlagValue:
        text = flags.value(name) or ""
        if PLAN_FLAGS[name] is bool:
            return flags.is_on(name)
        try:
            return parse_integer(text) if PLAN_FLAGS[name] is int else text
        except ValueError:
            raise OptionError(f"--{name} cannot be '{text}'") from None

    return {name: value(name) for name in flags.names() if name in PLAN_FLAGS}


def _word(name: str, value: FlagValue) -> str:
    return f"--{name}={str(value).lower() if isinstance(value, bool) else value}"


def _release() -> str | None:
    return next((each.version for each in metadata.distributions(name="iree-base-compiler")), None)


def _target(flags: Flags) -> str | None:
    names = sorted(filter(_TARGET_FLAG.fullmatch, set(flags.names())))
    return " ".join(f"--{name}={value}" for name in names for value in flags.values(name)) or None


@dataclass(frozen=True, kw_only=True)
class TileAsPlanned(Pass):
    """Keep IREE's data-tiling hints only on the ops that the plan leaves tiled."""

    name: ClassVar[str] = "iree-dispatch-py-tile-as-planned"

    only_planned: bool
    marked: list[tuple[Entry, str]] = field(default_factory=list)
    """The entry and the source of each op that `mark` was given."""

    def mark(self, op: Operation, entry: Entry) -> None:
        """IREE rebuilds an op when it collapses its loops, and keeps only its location."""
        ir = bindings_of(op).ir
        label = ir.StringAttr.get(f"{_MARK}{len(self.marked)}", op.context)
        self.marked.append((entry, describe_location(op.location)))
        op.location = ir.Location.fused([op.location], label, op.context)

    def inserted_into(self, steps: Sequence[Step | Pass]) -> list[Step | Pass]:
        """`steps`, with this pass just after the one that gives the hints, if it is needed."""
        if not self.marked:
            return list(steps)
        result: list[Step | Pass] = []
        for step in steps:
            # In IREE 3.14 one pass gives the hints and acts on them, so it is opened.
            inner = step.inner if isinstance(step, Step) else ()
            for each in inner if any(i.name == _ANNOTATE for i in inner) else [step]:
                result += [each, self] if each.name == _ANNOTATE else [each]
        return result

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        hinted = set()
        for op in (op for function in targets for op in descendants(function)):
            if _HINT in op.attributes:
                mark = re.search(rf"{_MARK}(\d+)", str(op.location))
                if mark and self.marked[int(mark[1])][0].action is Action.DATA_TILE:
                    hinted.add(int(mark[1]))
                elif mark or self.only_planned:
                    del op.attributes[_HINT]
        for number, (entry, source) in enumerate(self.marked):
            if entry.action is Action.DATA_TILE and number not in hinted:
                raise entry.error(
                    f"the op at {source} cannot be data-tiled: IREE tiles only a contraction whose "
                    "loops collapse to one M, one N and one K, which an epilogue can prevent"
                )
