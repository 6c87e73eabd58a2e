"""Reads a plan's TOML, and reports whatever is wrong with it at its line."""

import codecs
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NoReturn

import msgspec

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.errors import PlanError, did_you_mean
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.registry import POLICIES
from iree_dispatch_py.iree_flags import PLAN_FLAGS
from iree_dispatch_py.plans.entries import (
    ANY_DISTANCE,
    LEVELS,
    ON_OPS,
    ON_PAIRS,
    Action,
    Context,
    Entry,
    Pattern,
    Schedule,
)

FORMAT = 2
"""It adds `cpu`, `input`, rewrites and schedules. A plan without those is written as format 1."""

_Types = Mapping[str, Any]
_COUNT = Annotated[int, msgspec.Meta(ge=1)]
_CONTEXT = Annotated[str, msgspec.Meta(pattern="^(1[0-6]|0?[0-9]):[0-9a-f]+$")]
_STAMP = ("iree", "target", "cpu", "input")
_PLAN_KEYS: _Types = {
    "format": int,
    "policy": tuple(POLICIES),
    **dict.fromkeys(_STAMP, str),
    **dict.fromkeys(("options", "flags"), dict),
    "rewrites": dict[str, dict[str, str]],
    "schedules": dict[str, dict[str, Any]],
    "entry": list[dict[str, Any]],
}
_ENTRY_KEYS: _Types = {
    **dict.fromkeys(("function", "op", "producer", "consumer"), str),
    **dict.fromkeys(("before", "after"), _CONTEXT),
    "action": tuple(map(str, Action)),
    "distance": _COUNT | Literal["any"],
    "only": _COUNT | Annotated[list[_COUNT], msgspec.Meta(min_length=1)] | Literal["all"],
    "of": int,
}
_SCHEDULE_KEYS: _Types = {
    **dict.fromkeys(LEVELS, list[Annotated[int, msgspec.Meta(ge=0)]]),
    "pipeline": (
        "DoubleTilingExpert",
        "ConvTileAndDecomposeExpert",
        "Mmt4dTilingExpert",
        "Default",
    ),
    "peel": bool,
}
_HEADER = re.compile(r"\s*\[+\s*([^].\s]*)[^]]*]")
_KEY = re.compile(r"""\s*["']?([^"'=#\s]+)["']?\s*=""")


@dataclass
class _Table:
    """Where a table and its keys are, which `tomllib` does not tell."""

    file: str
    line: int
    comment: str = ""
    lines: dict[str, int] = field(default_factory=dict)

    def source(self, key: str = "") -> SourcePosition:
        return SourcePosition(self.file, self.lines.get(key, self.line), 1)

    def fail(self, key: str, message: str) -> NoReturn:
        raise PlanError(message, position=self.source(key))

    def check(self, values: Mapping[str, Any], types: _Types, what: str) -> None:
        """A tuple among the `types` lists the words that a key takes."""
        for key, value in values.items():
            if key not in types:
                self.fail(key, f"'{key}' is not {what}{_suggest(key, types)}")
            if isinstance(type_ := types[key], tuple):
                if value not in type_:
                    self.fail(key, f"'{key}' cannot be {value!r}{_suggest(str(value), type_)}")
                continue
            try:
                msgspec.convert(value, type_)
            except msgspec.ValidationError as error:
                self.fail(key, f"'{key}' cannot be {value!r:.60}: {error}")


def read_plan(content: str | bytes, name: str) -> dict[str, Any]:
    """The fields of a `Plan`."""
    text = _decode(content, name)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        position = SourcePosition(name, int(line[1]) if line else len(text.splitlines()), 1)
        raise PlanError(f"this is not valid TOML: {error}", position=position) from None
    top, tables = _locate(text, name)
    version = data.get("format")
    if type(version) is int and version > FORMAT:
        top.fail("format", f"the plan has format {version}; this release reads up to {FORMAT}")
    top.check(data, _PLAN_KEYS, "a key of a plan")
    if not (version or 0) > 0 or "policy" not in data:
        top.fail("format", 'a plan starts with format = 1 or 2, and a policy = "NAME"')

    def table(key: str, index: int = 0) -> _Table:
        """One that is written inline has only the line of its key."""
        found = tables.get(key, [])
        return found[index] if index < len(found) else _Table(name, top.lines.get(key, 1))

    options, flags = data.get("options", {}), data.get("flags", {})
    declared = declared_options(POLICIES[data["policy"]])
    kinds = {key.replace("_", "-"): option.type for key, option in declared.items()}
    table("options").check(options, kinds, f"an option of the policy '{data['policy']}'")
    table("flags").check(flags, PLAN_FLAGS, "a flag that a plan may set")
    schedules = data.get("schedules", {})
    for index, levels in enumerate(schedules.values()):
        table("schedules", index).check(levels, _SCHEDULE_KEYS, "a key of a schedule")
    keyed = ((top, data), (table("options"), options), (table("flags"), flags))
    sources = {key: table("rewrites", i).source() for i, key in enumerate(data.get("rewrites", ()))}
    return {
        **{
            key: data[key]
            for key in ("policy", "options", "flags", "rewrites", *_STAMP)
            if key in data
        },
        "entries": tuple(_entry(e, table("entry", i)) for i, e in enumerate(data.get("entry", ()))),
        "schedules": msgspec.convert(schedules, dict[str, Schedule]),
        "comment": top.comment,
        "sources": sources | {key: where.source(key) for where, values in keyed for key in values},
    }


def _decode(content: str | bytes, name: str) -> str:
    if isinstance(content, str):
        return content.removeprefix(codecs.BOM_UTF8.decode())
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        position = SourcePosition(name, content.count(b"\n", 0, error.start) + 1, 1)
        raise PlanError("this is not UTF-8; save it as UTF-8", position=position) from None


def _locate(text: str, name: str) -> tuple[_Table, dict[str, list[_Table]]]:
    top = current = _Table(name, 1)
    tables: dict[str, list[_Table]] = {}
    comment: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#"):
            comment.append(line.strip()[1:].removeprefix(" "))
        elif header := _HEADER.match(line):
            current = _Table(name, number, "\n".join(comment))
            tables.setdefault(header[1], []).append(current)
            top.lines.setdefault(header[1], number)
            comment = []
        elif key := _KEY.match(line):
            current.lines.setdefault(key[1], number)
            current.comment = "\n".join([*current.comment.splitlines(), *comment])
            comment = []
    return top, tables


def _entry(values: dict[str, Any], table: _Table) -> Entry:
    table.check(values, _ENTRY_KEYS, "a key of an entry")
    if "action" not in values:
        table.fail("", f"an entry needs an action: {', '.join(Action)}")
    action = Action(values["action"])
    forms = [("producer", "consumer")] * (action in ON_PAIRS) + [("op",)] * (action in ON_OPS)
    ends = tuple(key for key in ("producer", "consumer", "op") if key in values)
    if ends not in forms:
        wanted = ", or ".join(" and ".join(f"'{key}'" for key in form) for form in forms)
        table.fail("", f"the action '{action}' takes {wanted}")
    distance = values.get("distance", 1)
    if distance != 1 and action not in (Action.FUSE, Action.SPLIT):
        table.fail("distance", f"the action '{action}' takes no distance")
    contexts = (values.get(key, "").partition(":") for key in ("before", "after"))
    before, after = (
        Context(int(depth), digest) if depth else None for depth, _, digest in contexts
    )
    distance = ANY_DISTANCE if distance == "any" else distance
    pattern = Pattern(
        tuple(map(values.__getitem__, ends)), distance, before, after, values.get("function")
    )
    return Entry(action, pattern, *_choice(values, table), table.comment, table.source())


def _choice(values: dict[str, Any], table: _Table) -> tuple[tuple[int, ...] | None, int | None]:
    only, of = values.get("only"), values.get("of")
    if only == "all":
        return None, of
    if only is None and of is None:
        return (1,), 1
    numbers: list[Any] = only if isinstance(only, list) else [only]
    if only is None or of is None or max(numbers) > of:
        table.fail("only", "write only = \"all\", or numbers up to 'of': only = [2, 3] and of = 12")
    return tuple(sorted(set(numbers))), of


def _suggest(word: str, known: Collection[str]) -> str:
    listed = f"; choose from: {', '.join(known)}" if len(known) < 14 else ""
    return did_you_mean(word, known) or listed
