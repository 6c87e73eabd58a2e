"""The rewrites and the schedulers that a build may use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.schedules.scheduler import Scheduler
from iree_dispatch_py.user_code import load_instance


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
        if len({name for name in names if re.fullmatch(r"[\w-]+", name, re.ASCII)}) < len(names):
            raise OptionError(f"each rewrite needs its own `name`, like a-b: {names}")
        return loaded

    def rewrites_for(self, plan: Plan) -> list[tuple[Rewrite, Mapping[str, str]]]:
        """Each with the plan's variants: first the plan's rewrites in its order, then the others."""
        known = {each.name: each for each in self.rewrites}
        for name in plan.rewrites.keys() - known.keys():
            raise plan.error(name, f"the rewrite '{name}' is unknown; pass --rewrite=FILE.py:CLASS")
        return [(known[name], plan.rewrites.get(name, {})) for name in {**plan.rewrites, **known}]
