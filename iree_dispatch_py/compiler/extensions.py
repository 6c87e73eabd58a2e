"""The rewrites and the schedulers that a build may use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from iree_dispatch_py.errors import OptionError, did_you_mean
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.rewrites.catalogue import REWRITES
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.schedules.scheduler import Scheduler
from iree_dispatch_py.user_code import load_instance

_NAME = re.compile(r"[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Extensions:
    rewrites: tuple[Rewrite, ...] = ()
    schedulers: tuple[Scheduler, ...] = ()

    @classmethod
    def load(cls, rewrites: Iterable[str | Rewrite], schedulers: Iterable[str | Scheduler]) -> Self:
        """Text is `FILE.py:CLASS`."""
        loaded = cls(
            tuple(
                load_instance(r, "rewrite", Rewrite) if isinstance(r, str) else r for r in rewrites
            ),
            tuple(
                load_instance(each, "scheduler", Scheduler) if isinstance(each, str) else each
                for each in schedulers
            ),
        )
        names = [getattr(each, "name", "") for each in loaded.rewrites]
        if len(set(filter(_NAME.fullmatch, names))) < len(names):
            raise OptionError(f"each rewrite needs its own `name`, such as a-b: {names}")
        return loaded

    def rewrites_for(self, plan: Plan) -> list[tuple[Rewrite, Mapping[str, str]]]:
        """Each with the plan's variants: these, and then the built-in ones that it names."""
        own = {each.name: each for each in self.rewrites}
        known = REWRITES | own
        for name in plan.rewrites.keys() - known.keys():
            advice = did_you_mean(name, known) or "; pass --rewrite=FILE.py:CLASS"
            raise plan.error(name, f"the rewrite '{name}' is unknown{advice}")
        names = [*own, *(name for name in REWRITES if name in plan.rewrites and name not in own)]
        return [(known[name], plan.rewrites.get(name, {})) for name in names]
