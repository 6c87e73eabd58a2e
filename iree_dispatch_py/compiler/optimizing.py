"""`--optimize`: the flags, rewrites and schedulers of our best build, chosen without measuring."""

from dataclasses import replace

from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.extensions import Extensions
from iree_dispatch_py.compiler.iree_compile import target_of
from iree_dispatch_py.compiler.plan_settings import with_defaults
from iree_dispatch_py.iree_flags import OPTIMIZING
from iree_dispatch_py.rewrites.catalogue import REWRITES
from iree_dispatch_py.schedules.register_tiles import RegisterTiles


def optimized(build: Build) -> Build:
    """The user's flags, rewrites and schedulers, and the plan's flags, come first."""
    target, own = target_of(build.settings.flags), build.extensions
    if not target.triple:
        build.diagnostics("remark: --optimize knows only llvm-cpu, so it changes nothing here\n")
        return build
    if not target.triple.startswith("x86"):
        build.diagnostics(
            "remark: --optimize is measured only on x86; here it just splits attention\n"
        )
        return replace(
            build, extensions=replace(own, rewrites=(*own.rewrites, REWRITES["attention"]))
        )
    built_in = [r for r in REWRITES.values() if r.name not in (each.name for each in own.rewrites)]
    planned = build.plan.flags if build.plan else {}
    flags = {name: value for name, value in OPTIMIZING.items() if name not in planned}
    extensions = Extensions((*own.rewrites, *built_in), (*own.schedulers, RegisterTiles()))
    return replace(build, settings=with_defaults(build.settings, flags), extensions=extensions)
