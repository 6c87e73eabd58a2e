"""Runs our form and clone passes in the place of IREE's, with the options that its flags give."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.locations import Mark, describe_location
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.compiler.iree_compile import Step, dispatch_creation_steps
from iree_dispatch_py.compiler.settings import Settings, typed_value
from iree_dispatch_py.compiler.worker import Receiver, Worker, ignore, run_pass
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import FORM_OPTIONS, OPTIONS, resolve_policy
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.ops.dispatches import Fingerprint
from iree_dispatch_py.passes.base import Listener, Pass
from iree_dispatch_py.passes.clone_producers import CloneProducers
from iree_dispatch_py.passes.form_dispatch_regions import FormDispatchRegions, PolicyPass
from iree_dispatch_py.passes.options import parse_options
from iree_dispatch_py.plans.departures import joined
from iree_dispatch_py.plans.entries import Action, Entry
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.advice import Command
from iree_dispatch_py.report.model import FunctionReport
from iree_dispatch_py.safeguards import fences, guards

# Forming leaves out what cloning will bring in, so one policy must decide both.
_OUR_PASSES = {cls.name: cls for cls in (FormDispatchRegions, CloneProducers)}
_OPTION_OF_CLONE_PASS = {"aggressive": "aggressive_fusion"}
_ANNOTATE = "iree-dispatch-creation-annotate-data-tiling-hints"
_COLLAPSE = "iree-dispatch-creation-collapse-dimensions"
_HINT = "iree.opt.data_tiling"
_PLANNED = Mark("data-tiling")


def is_ours(step: Step) -> bool:
    return step.name in _OUR_PASSES


@dataclass(frozen=True)
class Unformed:
    """A model just before its regions are formed."""

    bytecode: bytes
    """Without its weights."""
    makers: dict[Fingerprint, str | None]
    """The pass that made each dispatch that it has already; `None` stands for the input."""
    settings: Settings

    def passes(self, policy: str | Policy) -> tuple[PolicyPass, list[Step | Pass]]:
        """The form pass, and the rest of dispatch creation."""
        policy, given = resolve_policy(policy), self.settings.flags.values
        steps = dispatch_creation_steps(self.settings.flags)
        # These flags are no option of IREE's passes, but are read inside them.
        overrides = {
            name: typed_value(option.flag, given[option.flag], option.type)
            for name, option in declared_options(type(policy)).items()
            if option.flag and option.flag in given and not option.of_form_pass
        }
        # Several flags turn data tiling on, so the pipeline is asked.
        if hasattr(policy, "data_tiling") and any("data-tiling" in step.name for step in steps):
            overrides["data_tiling"] = True
        policy = resolve_policy(policy, **overrides)
        form, *rest = dropwhile(lambda step: not is_ours(step), steps)
        steps_left: list[Step | Pass] = [
            _our_pass(each, policy, given) if is_ours(each) else each for each in rest
        ]
        return _our_pass(form, policy, given), steps_left

    def form(
        self,
        policy: str | Policy,
        *,
        explain: bool = False,
        with_plan: bool = False,
        assumed_size: int = ASSUMED_SIZE,
        diagnostics: Receiver = ignore,
    ) -> "Formation":
        """Lets `policy` decide, in this process. With `explain`, its reasons are kept."""
        form, rest = self.passes(policy)
        functions, plans = list[FunctionReport](), list[Plan]()
        tiling = _TileAsPlanned(only_planned=self.settings.tiles_only_planned)
        listener = Listener(
            remark=lambda at, text: diagnostics(f"{describe_location(at)}: remark: {text}\n"),
            report=functions.append if explain else None,
            assumed_size=assumed_size,
            command=_CompileCommand(self.settings),
            plan=plans.append if with_plan else None,
            mark_tiling=tiling.mark,
        )
        bytecode = run_pass(form, self.bytecode, listener)
        plan = joined(plans, form.chosen_policy) if with_plan else None
        return Formation(self, bytecode, tiling.inserted_into(rest), functions, assumed_size, plan)


@dataclass(frozen=True)
class Formation:
    """A model's regions under one policy, and what it takes to go on from there."""

    unformed: Unformed
    bytecode: bytes
    """The module as the form pass leaves it, without its weights."""
    steps: list[Step | Pass]
    """The rest of dispatch creation: IREE's passes, and ours among them."""
    functions: Sequence[FunctionReport]
    """Empty unless reasons were asked for. The dispatches do not name their kernels yet."""
    assumed_size: int
    plan: Plan | None
    """The plan that gives these regions again, if it was asked for."""

    def load_into(self, worker: Worker) -> None:
        """Takes the module that `unformed` came from through dispatch creation."""
        worker.call("replace_module", self.bytecode)
        names, done = [step.name for step in self.steps], 0
        if _COLLAPSE in names and fences.may_hold_fences(self.bytecode):
            done = names.index(_COLLAPSE) + 1
            worker.run(self.steps[:done])
            worker.apply(guards.apply, fences.merge_reshapes_of_fences)
        worker.run(self.steps[done:])
        worker.phase = "dispatch-creation"


def _our_pass(step: Step, policy: Policy, given: Mapping[str, str]) -> PolicyPass:
    pass_class = _OUR_PASSES[step.name]
    ours = pass_class(policy=policy)
    for option, value in parse_options(pass_class, step.options).items():
        # A mere default of IREE's must not override one of the policy. The pipeline shows only
        # values, so it takes the flag to tell that a default was asked for.
        name = _OPTION_OF_CLONE_PASS.get(option, option)
        if value != getattr(Iree314, name) or OPTIONS[name].flag in given:
            # Such a flag steers IREE's other passes too, so a policy need not have the option.
            with suppress(OptionError):
                ours = replace(ours, **{option: value})
    return ours


class _CompileCommand(Command):
    """A hint's flags are added to those of the run."""

    def __init__(self, settings: Settings) -> None:
        self._given = settings.choices

    def hint_flags(
        self, policy: str | None, options: Mapping[str, bool], flipped: Mapping[str, bool]
    ) -> tuple[str, ...] | None:
        flags = [f"--policy={policy}"] if policy else []
        for name, on in flipped.items():
            if (flag := FORM_OPTIONS[name].flag) is None:
                return None
            flags.append(f"--{flag}" if on else f"--{flag}=false")
        return tuple(flags)

    def lacking(self, flags: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(flag for flag in flags if not self._given.get(flag.removeprefix("--")))


@dataclass(frozen=True, kw_only=True)
class _TileAsPlanned(Pass):
    """Keep IREE's data-tiling hints only on the ops that the plan leaves tiled."""

    name: ClassVar[str] = "iree-dispatch-py-tile-as-planned"

    only_planned: bool
    marked: list[tuple[Entry, str]] = field(default_factory=list)
    """The entry and the source of each op that `mark` was given."""

    def mark(self, op: Operation, entry: Entry) -> None:
        """IREE rebuilds an op when it collapses its loops, and keeps only its location."""
        self.marked.append((entry, describe_location(op.location)))
        op.location = _PLANNED.on([op.location], len(self.marked) - 1)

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
                mark = _PLANNED.values(op.location)
                if mark and self.marked[int(mark[0])][0].action is Action.DATA_TILE:
                    hinted.add(int(mark[0]))
                elif mark or self.only_planned:
                    del op.attributes[_HINT]
        for number, (entry, source) in enumerate(self.marked):
            if entry.action is Action.DATA_TILE and number not in hinted:
                raise entry.error(
                    f"the op at {source} cannot be data-tiled: IREE tiles only a contraction whose "
                    "loops collapse to one M, one N and one K, which an epilogue can prevent"
                )
