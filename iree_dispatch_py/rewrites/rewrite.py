"""What a rewrite is, and how a plan's choices of its variants are applied to a function."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.locations import Mark, describe_location
from iree_dispatch_py.errors import PlanError, PolicyError, blame_user_code
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.copying import copy_kind
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.plans.signatures import signature
from iree_dispatch_py.rewriting import edits
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.matching import Term, term_of
from iree_dispatch_py.target import Target

OFF = "off"
REWRITTEN = Mark("rewrite", is_shipped=True)
"""On each op that a rewrite has made, with the rewrite's name."""


class Rewrite:
    """Replaces ops by others that compute the same. It runs before IREE's global optimization."""

    name: ClassVar[str]

    def match(self, term: Term) -> Any:
        """`None`, or whatever the other two methods need to know of this tensor."""
        raise NotImplementedError

    def variants(self, match: Any, target: Target) -> Sequence[str]:
        """The ways to rewrite it. The first is the default, and may be `"off"`."""
        return ["on"]

    def replace(self, match: Any, variant: str, build: Builder) -> Value:
        """Builds the tensor that takes the place of the matched one."""
        raise NotImplementedError

    def _offered(self, graph: Graph) -> Iterable[Node]:
        """The ops that `match` gets."""
        return filter(_makes_one_tensor, walk(graph.body))


class Decided(NamedTuple):
    variant: str
    alternatives: tuple[str, ...]
    sources: set[str]
    """The locations of its ops, as a report gives them."""


def apply_rewrite(
    rewrite: Rewrite, functions: Sequence[Operation], planned: Mapping[str, str], target: Target
) -> dict[str, Decided]:
    """Gives each place that matched. A place is the signature of an op, and covers its repeats."""
    decided: dict[str, Decided] = {}
    for function in functions:
        with (
            ContextCache(function.context) as cache,
            blame_user_code(f"the rewrite '{rewrite.name}'"),
        ):
            _rewrite_graph(rewrite, read_function(function, cache), planned, target, decided)
            function.verify()
    return decided


def _rewrite_graph(
    rewrite: Rewrite,
    graph: Graph,
    planned: Mapping[str, str],
    target: Target,
    decided: dict[str, Decided],
) -> None:
    nodes = list(rewrite._offered(graph))
    sources = {node: node.location for node in nodes if _stands_for_its_source(node)}
    for node in nodes:
        if node.is_erased or (match := rewrite.match(term_of(node.results[0]))) is None:
            continue
        place, variants = (
            signature(node),
            list(dict.fromkeys([*rewrite.variants(match, target), OFF])),
        )
        if (variant := planned.get(place, variants[0])) not in variants:
            wrong = f"the rewrite {rewrite.name} has no variant '{variant}' at \"{place}\""
            raise PlanError(f"{wrong}; it has {', '.join(variants)}")
        others = tuple(each for each in variants if each != variant)
        found = decided.setdefault(place, Decided(variant, others, set()))
        found.sources.add(describe_location(node.location))
        if variant == OFF:
            continue
        made, erased, own = len(graph.nodes), len(graph.erased), node.location
        value = rewrite.replace(match, variant, Builder(node))
        if value.type is not node.results[0].type:
            types = f"{node.results[0].type} by {value.type}"
            raise PolicyError(f"the rewrite '{rewrite.name}' replaces {types}", own)
        edits.replace(node, [value])
        merged = [sources[each] for each in graph.erased[erased:] if each in sources]
        location = REWRITTEN.on([own, *merged], rewrite.name)
        for new in graph.nodes[made:]:
            if not new.is_erased:
                new.op.location = location


def _stands_for_its_source(node: Node) -> bool:
    """Layers share a fill or a bias, and a rewrite's change of layout is no work of the model's."""
    is_shared = node.name in ("linalg.fill", "linalg.broadcast")
    is_layout = copy_kind(node) is not None and bool(REWRITTEN.values(node.location))
    return describe(node).is_compute and not (is_shared or is_layout)


def _makes_one_tensor(node: Node) -> bool:
    return len(node.results) == 1 and edits.is_plain_tensor(node.results[0]) and bool(node.uses())
