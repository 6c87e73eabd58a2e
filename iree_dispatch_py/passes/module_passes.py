"""The passes that ask no policy. Their work is imported late, since few runs need it."""

from collections.abc import Sequence
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.copies import restoring_on_failure
from iree_dispatch_py.errors import BindingsError, OptionError
from iree_dispatch_py.passes.base import Listener, Pass, option
from iree_dispatch_py.target import Target
from iree_dispatch_py.user_code import load_instance


@dataclass(frozen=True, kw_only=True)
class OutlineDispatchRegions(Pass):
    """Turn each flow.dispatch.region into a private func.func and a func.call."""

    name = "iree-dispatch-py-outline-dispatch-regions"
    scope = "module"

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        from iree_dispatch_py.outlining.outline import outline_regions

        if targets:
            outline_regions(targets)


@dataclass(frozen=True, kw_only=True)
class SpecializeDispatches(Pass):
    """Move operands that are constant at every dispatch site into tables in the executable."""

    name = "iree-stream-specialize-dispatches"
    scope = "module"

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        from iree_dispatch_py.stream.exports import read_exports
        from iree_dispatch_py.stream.lookups import insert_lookups
        from iree_dispatch_py.stream.sites import SiteRewriter
        from iree_dispatch_py.stream.tables import choose_tables

        exports = [export for module in targets for export in read_exports(module)]
        chosen = [choose_tables(export, listener.remark) for export in exports]
        sites = SiteRewriter()
        for specialization in filter(None, chosen):
            insert_lookups(specialization)
            sites.rewrite(specialization)


@dataclass(frozen=True, kw_only=True)
class ApplyRewrites(Pass):
    """Apply rewrites of linalg ops, each with its default variant."""

    name = "iree-dispatch-py-rewrite"

    names: str = option("", "Built-in rewrites or FILE.py:CLASS, with commas; by default all")
    vector_bytes: int = option(32, "The width of the target's vector registers")

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        from iree_dispatch_py.rewrites.catalogue import REWRITES
        from iree_dispatch_py.rewrites.rewrite import Rewrite, apply_rewrite

        rewrites = []
        for name in self.names.split(",") if self.names else REWRITES:
            if name not in REWRITES and ".py:" not in name:
                raise OptionError(f"unknown rewrite '{name}'; choose from {', '.join(REWRITES)}")
            rewrites.append(REWRITES.get(name) or load_instance(name, "rewrite", Rewrite))
        if targets and not bindings_of(targets[0]).can_set_locations:
            raise BindingsError("rewrites need newer bindings: MLIR 22's, or IREE 3.12's")
        with restoring_on_failure(targets):
            for each in rewrites:
                apply_rewrite(each, targets, {}, Target(vector_bytes=self.vector_bytes))
