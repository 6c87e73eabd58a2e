"""The choices, in the order in which they are tried. None lowers precision."""

from collections.abc import Collection, Iterable, Iterator

from iree_dispatch_py.compiler.build import Findings
from iree_dispatch_py.fusion.policies.registry import POLICIES
from iree_dispatch_py.iree_flags import (
    CHANNELS_LAST,
    CPU_LOOP_FLAGS,
    CPU_REASSOCIATION,
    DATA_TILING,
    DATA_TILING_FLAGS,
    EARLY_TILING,
    EARLY_TILING_FLAGS,
    PREPROCESSING,
    STRIP_ASSERTIONS,
)
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.plans.signatures import without_digest
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.rewrites.catalogue import ALWAYS_GAINING
from iree_dispatch_py.rewrites.matmuls import PackedMatmul
from iree_dispatch_py.rewrites.rewrite import OFF
from iree_dispatch_py.tuning.candidates import Choice

POLICY = "policy"
"""Stands among the names of the user's flags if they chose the policy."""

_PREFIX = "iree-dispatch-creation-enable-"

_TILING = Choice("data tiling", {DATA_TILING: True})
_OPTIMIZE = Choice("--optimize", optimizes=True)
_IM2COL = Choice("im2col", {"iree-global-opt-use-im2col-for-convs": True})
_CHANNELS_LAST = Choice("channels last", {PREPROCESSING: CHANNELS_LAST})
_O3 = Choice("O3", {"iree-opt-level": "O3"})
_FOR_CPU = (
    # IREE leaves gathers scalar, such as those of im2col.
    Choice("LLVM's loop optimizations", dict.fromkeys(CPU_LOOP_FLAGS, True)),
    # O3 has this too, but often fails to build or loses more elsewhere.
    Choice("reassociated reductions", {CPU_REASSOCIATION: True}, part_of=_O3),
)
_MINOR = (
    Choice("early data tiling", {DATA_TILING: True, EARLY_TILING: True}),
    Choice("horizontal contractions", {f"{_PREFIX}fuse-horizontal-contractions": True}),
    Choice("reshape movement", {f"{_PREFIX}aggressive-reshape-movement": True}),
    Choice("split reduction", {f"{_PREFIX}split-reduction": True}),
)


class Choices:
    """Leaves out whatever would set a flag that the user gave."""

    def __init__(
        self, given: Collection[str], *, for_cpu: bool = False, start: Plan | None = None
    ) -> None:
        self._for_cpu = for_cpu
        self._start = [Choice("the given start", start=start)] if start else []
        self._fixed = {*given, *((POLICY, *start.flags) if start else ())}
        if not self._fixed.isdisjoint(("iree-opt-level", "iree-llvmcpu-mlir-opt-level")):
            self._fixed.add(CPU_REASSOCIATION)
        if not self._fixed.isdisjoint((*DATA_TILING_FLAGS, *EARLY_TILING_FLAGS)):
            self._fixed.add(DATA_TILING)

    def first(self) -> list[Choice]:
        """Those to build beside the baseline, before anything is known of the model."""
        return self._open([*self._start, *[_OPTIMIZE] * self._for_cpu])

    def major(self, baseline: Report) -> list[Choice]:
        """Im2col and O3 may pay only with data tiling, even if that has not paid by itself."""
        ops = (op for kernel in baseline.kernels for op in kernel.ops)
        has_convolutions = any("conv" in (op.kind or op.name) for op in ops)
        choices = [self._with_tiling(_IM2COL), _CHANNELS_LAST] * has_convolutions
        # Without its assertions, a model that is called wrongly reads out of bounds.
        safe = {} if STRIP_ASSERTIONS in self._fixed else {STRIP_ASSERTIONS: False}
        o3 = Choice(_O3.title, {**_O3.flags, **safe})
        return self._open([_TILING, *choices, o3, self._with_tiling(o3)])

    def minor(self) -> list[Choice]:
        policies = (Choice(f"the policy {name}", policy=name) for name in reversed(POLICIES))
        return self._open([*_FOR_CPU * self._for_cpu, *_MINOR, *policies])

    def _with_tiling(self, choice: Choice) -> Choice:
        if DATA_TILING in self._fixed:
            return choice
        return Choice(f"{choice.title} with data tiling", {**choice.flags, **_TILING.flags})

    def _open(self, choices: Iterable[Choice]) -> list[Choice]:
        return [c for c in choices if self._fixed.isdisjoint([POLICY] if c.policy else c.flags)]


def alternatives(found: Findings) -> Iterator[Choice]:
    """Of a build's variants and schedules. A place is switched off only if it has no other way.

    A matmul gets only its second likeliest panel, since the others seldom win.
    """
    for name, places in found.rewritten.items():
        for place, decided in places.items() if name not in ALWAYS_GAINING else ():
            variants = [each for each in decided.alternatives if each != OFF] or [OFF]
            for variant in variants[: 1 if name == PackedMatmul.name else None]:
                yield Choice(f"{name} {variant}", variants={(name, place): variant})
    for each in dict.fromkeys(found.scheduled.values()):
        is_peeled_only = each.schedule.peel and not each.schedule.vector_common_parallel
        for schedule in each.alternatives[: -1 if is_peeled_only else None]:
            title = f"the schedule {str(schedule) or 'of IREE'} for {without_digest(each.place)}"
            yield Choice(title, schedules={each.place: schedule})
