"""A partition and its reasons as plain data. The JSON report has the same fields.

A location is `file:line:column` where the IR has one. A size in bytes is `None` if it is dynamic;
an estimate takes the report's `assumed_size` for each dynamic size instead. Reports that were
stored by the first release lack the fields that have a default.
"""

from dataclasses import dataclass, fields
from typing import Any


def fields_of(record: Any) -> dict[str, Any]:
    """Unlike `vars`, it has the defaults that a stored report left out."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


@dataclass(frozen=True)
class Reason:
    rule: str
    reason: str


@dataclass(frozen=True)
class PlacedOp:
    """An op, and why it started a dispatch, joined one or stayed outside."""

    name: str
    location: str
    rule: str
    reason: str
    kind: str = ""
    """What a `linalg.generic` does, such as `matmul` or `reduction(addf)`. Empty for other ops."""
    nodes: tuple[str, ...] = ()
    """The node and scope names in its location."""
    order: int | None = None
    """Its place in an order of the function's ops that depends only on what reads what."""
    reversal: str | None = None
    """For an op that joined: the plan's entry that splits it off again."""
    reversal_places: int = 1
    """How many places that entry changes."""


@dataclass(frozen=True)
class KernelOp:
    """An op of a kernel, or between two. The fields are those of `PlacedOp`."""

    name: str
    location: str
    kind: str = ""
    nodes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dispatch:
    id: int
    """The group's number in the tags. Regions that the input already had come after those."""
    root: PlacedOp
    """The op that the dispatch was started for."""
    ops: tuple[PlacedOp, ...]
    """All its ops, the root too, in the order in which they run."""
    bytes_read: int | None
    bytes_written: int | None
    ir: str
    """Its ops, as a function of what they read."""
    kernel: str | None = None
    """The name of the kernel that it launches. `None` if that was not built, or is not known."""
    region: int | None = None
    """Its place, from 0, among the regions of the function as the form pass leaves it."""


@dataclass(frozen=True)
class SplitEnd:
    dispatch: int
    op: str
    location: str
    kind: str = ""
    nodes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hint:
    """A configuration that was tried, and under which both ends are in one dispatch."""

    policy: str
    options: dict[str, bool]
    """All the pass options that differ from the policy's defaults."""
    flags: tuple[str, ...] = ()
    """What to pass to the command that made the report. It was not compiled."""


@dataclass(frozen=True)
class OtherPass:
    """A pass of IREE's that runs before formation and could have removed a split."""

    name: str
    flags: tuple[str, ...]
    """IREE's flags that let it try. Empty if the command had them already."""


@dataclass(frozen=True)
class Split:
    """A tensor that is made in one dispatch and read in another."""

    rule: str
    reason: str
    producer: SplitEnd
    consumer: SplitEnd
    type: str
    bytes: int | None
    through: tuple[str, ...]
    """The first few ops between the two ends, which are in neither dispatch."""
    also: tuple[Reason, ...]
    """Other refusals of the same pair, such as that from the other side."""
    hints: tuple[Hint, ...]
    estimated_bytes: int | None = None
    """`bytes`, with the assumed size for dynamic sizes."""
    tried: tuple[str, ...] = ()
    """The options that were tried, if none of them put both ends into one dispatch."""
    other_pass: OtherPass | None = None
    between: tuple[KernelOp, ...] = ()
    """The ops of `through`."""
    reversal: str | None = None
    """The plan's entry that fuses the two dispatches. `None` if none can."""
    reversal_places: int = 1
    """How many places that entry changes."""
    caveat: str | None = None
    """Why that entry is expected to be slower or not to compile, or else why there is none."""


@dataclass(frozen=True)
class FunctionReport:
    name: str
    location: str
    policy: str
    dispatches: tuple[Dispatch, ...]
    """In program order."""
    splits: tuple[Split, ...]
    """Most `estimated_bytes` first."""
    outside: tuple[PlacedOp, ...]
    """The compute ops that are in no dispatch."""


@dataclass(frozen=True)
class Copy:
    """An argument of the model that is copied into a larger tensor, outside any kernel."""

    op: KernelOp
    bytes: int
    dynamic: bool
    """Whether `bytes` rests on the assumed size."""


@dataclass(frozen=True)
class Advice:
    """Why something takes its time, and what to do next. Both are whole sentences."""

    cause: str
    step: str
    flags: tuple[str, ...] = ()
    """Those that `step` says to add, if it says so."""
    command: str | None = None
    """The one that `step` says to run, if it says so."""


@dataclass(frozen=True)
class Limits:
    """The best that NumPy's matmul and copy reached, on as many threads as the profile had."""

    threads: int
    flops_per_second: float
    """In `f32`."""
    bytes_per_second: tuple[tuple[int, float], ...]
    """Rates, each after the number of bytes that was read and written. Fewest bytes first."""


@dataclass(frozen=True)
class Trial:
    """A change that the tuner timed."""

    change: str
    speedup: float
    """Over the best build until then, as the search roughly measured it."""


@dataclass(frozen=True, kw_only=True)
class Tuning:
    seconds: float
    """Of one call of the build that was chosen."""
    speedup: float
    """Over the baseline, which is the build that the same flags give without tuning."""
    interval: tuple[float, float]
    """The true speed-up lies in it with 95% confidence."""
    kept: tuple[Trial, ...]
    left_out: tuple[Trial, ...]
    baseline_stayed: bool
    finished: bool
    """False if the budget or an interruption ended the search."""


@dataclass(frozen=True)
class Kernel:
    """The code that equal dispatches share."""

    name: str
    """As IREE's profiler and errors print it, or as the outlining pass would name it."""
    calls: int
    """How many places launch it. A place in a loop counts once."""
    flops: int
    """An estimate for one launch."""
    bytes: int
    """An estimate of what one launch reads and writes."""
    seconds: float | None = None
    """Measured: the total of all its launches in one call of the model."""
    estimated_seconds: float = 0.0
    """For all its `calls`, from `flops` and `bytes` on a nominal CPU. Only good for ranking."""
    ops: tuple[KernelOp, ...] = ()
    """Those of its first call. The other calls are the dispatches that name this kernel."""
    made_by: str | None = None
    """The pass that made it, if that is not dispatch formation."""
    dynamic: bool = False
    """Whether `flops` and `bytes` rest on the assumed size, and so give no rate with `seconds`."""
    baseline_seconds: float | None = None
    """From the tuner: what the baseline's kernels took that had their roots among these ops."""
    rewrites: tuple[str, ...] = ()
    """The names of the rewrites that made its ops."""
    schedule: str | None = None
    """Its tile sizes, where they are not IREE's own."""
    traits: tuple[str, ...] = ()
    """What its ops show that bears on its speed. `report/traits.py` lists the words."""
    of_limit: float | None = None
    """Its rate as a share of the machine's, for arithmetic or for memory, whichever is higher."""
    advice: Advice | None = None
