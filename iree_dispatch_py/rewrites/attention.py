"""The attention op as two matmuls and a softmax, which a CPU runs many times quicker."""

from iree_dispatch_py.bindings.operations import listed_attributes, terminator
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.matching import Term
from iree_dispatch_py.rewriting.scalars import Scalar, add_product

_LOWEST_F32 = -3.4028234663852886e38


class Attention(Rewrite):
    """A row that is masked whole gives zeros, as in PyTorch."""

    name = "attention"

    def match(self, term: Term) -> Node | None:
        if (node := term.node) is None or node.name != "iree_linalg_ext.attention":
            return None
        (body,) = node.op.regions[0].blocks
        keeps_scores = (
            len(body.operations) == 1 and terminator(node.op).operands[0] == body.arguments[0]
        )
        is_plain = listed_attributes(node.op).keys() <= {"indexing_maps", "operandSegmentSizes"}
        *inputs, scale = (use.value for use in node.operands[:4])
        types = {element_of(each) for each in (*inputs, scale, node.results[0])}
        maps = node.graph.cache.indexing_maps(node.attribute("indexing_maps"))
        has_simple_maps = all(each.is_projected_permutation for each in maps)
        has_known_mask = element_of(node.operand(4)) in ("f32", "i1")
        is_known = keeps_scores and is_plain and has_simple_maps and has_known_mask
        return node if is_known and types == {"f32"} else None

    def replace(self, match: Node, variant: str, build: Builder) -> Value:
        query, key, value, scale, *masks, _ = (use.value for use in match.operands)
        maps = match.graph.cache.indexing_maps(match.attribute("indexing_maps"))
        q, k, v, _, *m, out = ([f"d{loop}" for loop in each.dims] for each in maps)
        rows = [loop for loop in out if loop in q or loop in k]
        scored = [*rows, *(loop for loop in k if loop in v and loop not in out)]

        def indexing(*operands: list[str]) -> str:
            return f"{', '.join(map(' '.join, operands[:-1]))} -> {' '.join(operands[-1])}"

        scaled = build.generic(indexing(q, [], q), [query, scale], lambda x, factor: x * factor)
        scores = build.generic(indexing(q, k, scored), [scaled, key], add_product, init=0.0)
        for mask, read in zip(masks, m, strict=True):
            body = _add_mask if element_of(mask) == "f32" else _select
            scores = build.generic(indexing(scored, read, scored), [scores, mask], body)
        peak = build.generic(indexing(scored, rows), [scores], _greater, init=_LOWEST_F32)
        weights = build.generic(
            indexing(scored, rows, scored), [scores, peak], lambda s, top: (s - top).op("math.exp")
        )
        total = build.generic(indexing(scored, rows), [weights], lambda w, t: t + w, init=0.0)
        sums = build.generic(indexing(scored, v, out), [weights, value], add_product, init=0.0)
        # The peak's weight is 1, so only a row that is masked whole has a smaller total.
        return build.generic(
            indexing(out, rows, out), [sums, total], lambda s, t: s / _greater(t, 1)
        )


def _greater(x: Scalar, y: Scalar | float) -> Scalar:
    return x.op("arith.maximumf", y)


def _add_mask(score: Scalar, mask: Scalar) -> Scalar:
    return score + mask


def _select(score: Scalar, keeps: Scalar) -> Scalar:
    return keeps.select(score, float("-inf"))
