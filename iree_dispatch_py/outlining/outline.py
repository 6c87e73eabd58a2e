"""Builds every kernel on the side, and changes the modules only when none has failed."""

from collections.abc import Hashable, Sequence
from itertools import count

from iree_dispatch_py.bindings import Module, Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.diagnostics import failing_as
from iree_dispatch_py.bindings.operations import children, symbol_name
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.outlining.calls import Call, replace_by_calls
from iree_dispatch_py.outlining.kernel import build_kernel, identity
from iree_dispatch_py.outlining.kernel_names import summarize
from iree_dispatch_py.outlining.sites import REFUSAL, Site, find_sites
from iree_dispatch_py.safeguards.fences import remove_fences


def outline_regions(roots: Sequence[Operation]) -> None:
    libraries: dict[Operation, _Library] = {}
    sites = [site for root in roots for site in find_sites(root)]
    with ContextCache(roots[0].context) as cache:
        scratch = cache.ir.Module.create(roots[0].location)
        calls = _build(sites, scratch, libraries, cache)
        for library in libraries.values():
            library.install()
        replace_by_calls(calls)
    for root in roots:
        remove_fences(root, lasting=True)  # They are IREE's ops, against IREE's faults.


def kernel_names(sites: Sequence[Site], cache: ContextCache) -> list[str]:
    """What outlining would have each site call. Changes nothing."""
    scratch = cache.ir.Module.create(cache.ir.Location.unknown(cache.context))
    return [call.callee for call in _build(sites, scratch, {}, cache)]


def _build(
    sites: Sequence[Site],
    scratch: Module,
    libraries: dict[Operation, "_Library"],
    cache: ContextCache,
) -> list[Call]:
    calls = []
    for site in sites:
        if site.module not in libraries:
            libraries[site.module] = _Library(site.module, cache)
        function, captures = build_kernel(site.region, scratch.body)
        calls.append(Call(site.region, libraries[site.module].add(function, site), captures))
    return calls


class _Library:
    """The kernels that one module is to get."""

    def __init__(self, module: Operation, cache: ContextCache) -> None:
        self._cache = cache
        self._first_callers: dict[Operation, Operation] = {}
        self._names: dict[Hashable, str] = {}
        self._taken = {symbol_name(op) for op in children(module)}
        self._suffixes = count(1)

    def add(self, kernel: Operation, site: Site) -> str:
        """Returns the name to call. A kernel that the library has already is erased."""
        with failing_as(f"{REFUSAL}: its body is not valid", site.region):
            kernel.verify()  # On upstream MLIR no verifier has looked at the region.
        key = identity(kernel)
        if key in self._names:
            kernel.erase()
        else:
            name = self._names[key] = self._new_name(kernel, site)
            kernel.attributes["sym_name"] = self._cache.ir.StringAttr.get(name, kernel.context)
            self._first_callers[kernel] = site.function
        return self._names[key]

    def install(self) -> None:
        for kernel, caller in self._first_callers.items():
            kernel.move_before(caller)

    def _new_name(self, kernel: Operation, site: Site) -> str:
        caller = symbol_name(site.function) or site.function.name.partition(".")[2]
        summary = summarize(read_function(kernel, self._cache))
        name = wanted = f"{caller}_dispatch_{site.number}_{summary}".removesuffix("_")
        while name in self._taken:
            name = f"{wanted}_{next(self._suffixes)}"
        self._taken.add(name)
        return name
