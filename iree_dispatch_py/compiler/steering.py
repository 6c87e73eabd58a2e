"""Between IREE's flags and our options: for the passes that we replace, and for hints."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from iree_dispatch_py.compiler.flags import Flags
from iree_dispatch_py.compiler.pass_list import Step
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import FORM_OPTIONS, OPTIONS, resolve_policy
from iree_dispatch_py.passes.base import Pass
from iree_dispatch_py.passes.clone_producers import CloneProducers
from iree_dispatch_py.passes.form_dispatch_regions import FormDispatchRegions
from iree_dispatch_py.passes.options import parse_boolean, parse_integer, parse_options
from iree_dispatch_py.report.advice import Command

INLINE_CONSTANTS_FLAG = "iree-flow-inline-constants-max-byte-length"

# Forming leaves out what cloning will bring in, so one policy must decide both.
_OUR_PASSES = {cls.name: cls for cls in (FormDispatchRegions, CloneProducers)}
_OPTION_OF_CLONE_PASS = {"aggressive": "aggressive_fusion"}


def steered_policy(policy: str | Policy, flags: Flags, steps: Sequence[Step] = ()) -> Policy:
    """`policy`, adjusted by the flags that are no option of IREE's passes, but read inside them."""
    policy = resolve_policy(policy)
    overrides = {}
    for name, option in declared_options(type(policy)).items():
        if (
            option.flag
            and not option.of_form_pass
            and (text := flags.value(option.flag)) is not None
        ):
            try:
                overrides[name] = (parse_boolean if option.type is bool else parse_integer)(text)
            except ValueError:
                raise OptionError(f"--{option.flag} cannot be '{text}'") from None
    # Several flags turn data tiling on, so the pipeline is asked.
    if hasattr(policy, "data_tiling") and any("data-tiling" in step.name for step in steps):
        overrides["data_tiling"] = True
    return resolve_policy(policy, **overrides)


def is_ours(step: Step) -> bool:
    return step.name in _OUR_PASSES


def our_pass(step: Step, policy: Policy, flags: Flags) -> Pass:
    """The pass to run in the place of `step`."""
    pass_class = _OUR_PASSES[step.name]
    ours = pass_class(policy=policy)
    for option, value in parse_options(pass_class, step.options).items():
        if _was_asked_for(option, value, flags):
            # Such a flag steers IREE's other passes too, so a policy need not have the option.
            with suppress(OptionError):
                ours = replace(ours, **{option: value})
    return ours


def _was_asked_for(option: str, value: object, flags: Flags) -> bool:
    """A mere default of IREE's must not override a default of the policy."""
    name = _OPTION_OF_CLONE_PASS.get(option, option)
    # The pipeline shows only values, so it takes the flag to tell that a default was asked for.
    flag = OPTIONS[name].flag
    return value != getattr(Iree314, name) or (flag is not None and flags.value(flag) is not None)


class CompileCommand(Command):
    """A hint's flags are added to those of the run."""

    def __init__(self, given: Flags) -> None:
        self._given = given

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
        return tuple(flag for flag in flags if not self._given.is_on(flag.removeprefix("--")))
