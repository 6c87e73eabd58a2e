"""Reads a plan's TOML, and reports whatever is wrong with it at its line."""

import codecs
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.errors import PlanError, did_you_mean
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.registry import POLICIES
from iree_dispatch_py.iree_flags import PLAN_FLAGS
from iree_dispatch_py.plans.entries import (
    ANY_DISTANCE,
    ON_OPS,
    ON_PAIRS,
    Action,
    Context,
    Entry,
    Pattern,
)
from iree_dispatch_py.plans.plan import FORMAT, Plan

_Kinds = Mapping[str, type | tuple[str, ...]]

_PLAN_KEYS: _Kinds = {
    "format": int,
    "policy": tuple(POLICIES),
    "iree": str,
    "target": str,
    "cpu": str,
    "input": str,
    "options": dict,
    "flags": dict,
    "entry": list,
}
_ENTRY_KEYS: _Kinds = {
    **dict.fromkeys(("function", "op", "producer", "consumer", "before", "after"), str),
    "action": tuple(Action),
    "distance": object,
    "only": object,
    "of": int,
}
_KIND_NAMES: Mapping[object, str] = {
    bool: "true or false",
    int: "a whole number",
    str: "text in quotes",
    dict: "a table, as in [options]",
    list: "tables that each start with [[entry]]",
}
_MAX_CONTEXT_DEPTH = 16
_HEADER = re.compile(r"\s*\[+\s*([^]\s]*)\s*]")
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

    def check(self, values: Mapping[str, Any], kinds: _Kinds, what: str) -> None:
        for key, value in values.items():
            if key not in kinds:
                self.fail(key, f"'{key}' is not {what}{_suggest(key, kinds)}")
            kind = kinds[key]
            if isinstance(kind, tuple):
                if value not in kind:
                    self.fail(key, f"'{key}' cannot be {value!r}{_suggest(str(value), kind)}")
            elif kind is not object and type(value) is not kind:
                self.fail(key, f"'{key}' takes {_KIND_NAMES[kind]}, not {value!r}")


def read_plan(content: str | bytes, name: str) -> Plan:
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
    if version != FORMAT or "policy" not in data:
        top.fail("format", f'a plan starts with format = {FORMAT} and a policy = "NAME"')

    def table(key: str, index: int = 0) -> _Table:
        """One that is written inline has only the line of its key."""
        found = tables.get(key, [])
        return found[index] if index < len(found) else _Table(name, top.lines.get(key, 1))

    options, flags = data.get("options", {}), data.get("flags", {})
    declared = declared_options(POLICIES[data["policy"]])
    kinds = {key.replace("_", "-"): option.type for key, option in declared.items()}
    table("options").check(options, kinds, f"an option of the policy '{data['policy']}'")
    table("flags").check(flags, PLAN_FLAGS, "a flag that a plan may set")
    keyed = ((top, data), (table("options"), options), (table("flags"), flags))
    return Plan(
        policy=data["policy"],
        options=options,
        flags=flags,
        entries=tuple(_entry(e, table("entry", i)) for i, e in enumerate(data.get("entry", ()))),
        iree=data.get("iree"),
        target=data.get("target"),
        cpu=data.get("cpu"),
        input=data.get("input"),
        comment=top.comment,
        sources={key: where.source(key) for where, values in keyed for key in values},
    )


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


def _entry(values: object, table: _Table) -> Entry:
    if not isinstance(values, dict):
        table.fail("", f"'entry' takes {_KIND_NAMES[list]}")
    table.check(values, _ENTRY_KEYS, "a key of an entry")
    if "action" not in values:
        table.fail("", f"an entry needs an action: {', '.join(Action)}")
    action = Action(values["action"])
    forms = [("producer", "consumer")] * (action in ON_PAIRS) + [("op",)] * (action in ON_OPS)
    ends = tuple(key for key in ("producer", "consumer", "op") if key in values)
    if ends not in forms:
        wanted = ", or ".join(" and ".join(f"'{key}'" for key in form) for form in forms)
        table.fail("", f"the action '{action}' takes {wanted}")
    pattern = Pattern(
        tuple(values[key] for key in ends),
        _distance(values, action, table),
        _context(values, "before", table),
        _context(values, "after", table),
        values.get("function"),
    )
    return Entry(action, pattern, *_choice(values, table), table.comment, table.source())


def _distance(values: dict[str, Any], action: Action, table: _Table) -> int:
    distance = values.get("distance", 1)
    if distance != 1 and action not in (Action.FUSE, Action.SPLIT):
        table.fail("distance", f"the action '{action}' takes no distance")
    if distance != "any" and (type(distance) is not int or distance < 1):
        table.fail("distance", f"'distance' takes a number from 1, or \"any\", not {distance!r}")
    return ANY_DISTANCE if distance == "any" else int(distance)


def _context(values: dict[str, Any], key: str, table: _Table) -> Context | None:
    if key not in values:
        return None
    parts = re.fullmatch(r"([0-9]{1,2}):([0-9a-f]+)", values[key])
    if not parts or int(parts[1]) > _MAX_CONTEXT_DEPTH:
        table.fail(key, f"'{key}' takes a depth and a digest as a report gives them, such as 2:9f")
    return Context(int(parts[1]), parts[2])


def _choice(values: dict[str, Any], table: _Table) -> tuple[tuple[int, ...] | None, int | None]:
    only, of = values.get("only"), values.get("of")
    if only == "all":
        return None, of
    if only is None and of is None:
        return (1,), 1
    numbers: list[Any] = only if isinstance(only, list) else [only]
    if of is None or not numbers or not all(type(n) is int and 1 <= n <= of for n in numbers):
        table.fail("only", "write only = \"all\", or numbers up to 'of': only = [2, 3] and of = 12")
    return tuple(sorted(set(numbers))), of


def _suggest(word: str, known: Collection[str]) -> str:
    listed = f"; choose from: {', '.join(known)}" if len(known) < 12 else ""
    return did_you_mean(word, known) or listed
