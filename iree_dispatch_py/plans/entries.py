"""The parts of a plan: an entry, with its action and its places, and a kernel's schedule."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import tomlkit

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.decision import Decision

ANY_DISTANCE = 0
"""The distance of two ops that no path need connect. A file spells it `"any"`."""


class Action(StrEnum):
    FUSE = "fuse"
    SPLIT = "split"
    COPY = "copy"
    NO_COPY = "no-copy"
    DATA_TILE = "data-tile"
    NO_DATA_TILE = "no-data-tile"
    ROOT = "root"
    OUTSIDE = "outside"


COPYING = (Action.COPY, Action.NO_COPY)
TILING = (Action.DATA_TILE, Action.NO_DATA_TILE)
ON_PAIRS = (Action.FUSE, Action.SPLIT, *COPYING)
ON_OPS = (*COPYING, *TILING, Action.ROOT, Action.OUTSIDE)


@dataclass(frozen=True)
class Context:
    """A digest of the ops up to `depth` steps before or after a place."""

    depth: int
    digest: str

    def __str__(self) -> str:
        return f"{self.depth}:{self.digest}"


@dataclass(frozen=True)
class Pattern:
    """What the places of an entry have in common."""

    ends: tuple[str, ...]
    """The signature of one op, or those of a producer and a consumer."""
    distance: int = 1
    """The length of the shortest path from the producer to the consumer."""
    before: Context | None = None
    after: Context | None = None
    function: str | None = None


@dataclass(frozen=True)
class Entry:
    action: Action
    pattern: Pattern
    only: tuple[int, ...] | None = (1,)
    """Which of the matching places, counted from 1 along the flow of data. `None` for all."""
    of: int | None = 1
    """How many places must match. Only an entry for all of them can leave that open."""
    comment: str = field(default="", compare=False)
    source: SourcePosition | None = field(default=None, compare=False)
    """Where it stands, if it was read from a file."""

    def error(self, message: str) -> PlanError:
        error = PlanError(message, position=self.source)
        error.faults = ((self, message),)
        return error

    def illegal(self, refusal: Decision) -> PlanError:
        return self.error(f"this entry is illegal [{refusal.rule}]: {refusal.reason}")

    @property
    def citation(self) -> str:
        return f"the entry at {self.source.file}:{self.source.line}" if self.source else "the plan"

    def to_toml(self) -> str:
        pattern = self.pattern
        names = ("producer", "consumer") if len(pattern.ends) == 2 else ("op",)
        values: dict[str, object] = {
            "action": str(self.action),
            "function": pattern.function,
            **dict(zip(names, pattern.ends, strict=True)),
            "distance": {1: None, ANY_DISTANCE: "any"}.get(pattern.distance, pattern.distance),
            "before": pattern.before and str(pattern.before),
            "after": pattern.after and str(pattern.after),
        }
        if (self.only, self.of) != ((1,), 1):
            values |= {"only": self.only or "all", "of": self.of}
        return f"{comment_lines(self.comment)}[[entry]]\n{to_toml(values)}"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A kernel's tile sizes: at each level, one for each loop of its root op. 0 does not tile."""

    distribution: tuple[int, ...] | None = None
    """The part that one thread gets at a time."""
    cache_parallel: tuple[int, ...] | None = None
    cache_reduction: tuple[int, ...] | None = None
    vector_common_parallel: tuple[int, ...] | None = None
    """The part of the result that stays in registers."""
    vector_reduction: tuple[int, ...] | None = None
    vector_inner_parallel: tuple[int, ...] | None = None
    pipeline: str | None = None
    """The name of one of IREE's, such as `DoubleTilingExpert`."""
    peel: bool | None = None
    """Whether a loop's last, smaller tile gets code of its own."""

    @property
    def levels(self) -> dict[str, tuple[int, ...]]:
        """Those that are set."""
        sizes = ((level, getattr(self, level)) for level in LEVELS)
        return {level: tuple(each) for level, each in sizes if each is not None}

    def __str__(self) -> str:
        used = ((level, sizes) for level, sizes in self.levels.items() if any(sizes))
        return ", ".join(f"{level} = {list(sizes)}" for level, sizes in used)


LEVELS = tuple(vars(Schedule()))[:-2]


def to_toml(values: Mapping[str, object]) -> str:
    """`None` is left out."""
    return tomlkit.dumps({key: value for key, value in values.items() if value is not None})


def comment_lines(text: str) -> str:
    """A name from the model may hold characters that TOML forbids in a comment."""
    lines = ("".join(c if c.isprintable() else "?" for c in line) for line in text.splitlines())
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)
