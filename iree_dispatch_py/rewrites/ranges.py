"""How large the integers in a tensor can be, from the ops that make them."""

from iree_dispatch_py.graph.model import Value
from iree_dispatch_py.rewriting.matching import Number, Term, padding_of, term_of


def greatest_magnitude(tensor: Value) -> int:
    if padding := padding_of(tensor):
        return max(abs(int(padding.value)), greatest_magnitude(padding.source))
    return max(map(abs, _range(term_of(tensor), tensor.type.element_bits or 64)))


def _range(term: Term | Number, bits: int) -> tuple[int, int]:
    """The least and the greatest value that it can have, read with a sign."""
    whole = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    if not isinstance(term, Term):
        return (int(term), int(term)) if bits > 1 else (-1, 1)
    if term.scalar is None or not term.operands:
        return whole
    inner = getattr(term.scalar.operands[0].type, "width", 64)
    match term:
        case Term("arith.extsi", [source]):
            return _range(source, inner)
        case Term("arith.extui", [source]):
            low, high = _range(source, inner)
            return (low, high) if low >= 0 else (0, 2**inner - 1)
        case Term("arith.trunci", [int(number)]) if whole[0] <= number <= whole[1]:
            return number, number
        case Term("arith.subi", [left, right]):
            (low, high), (least, most) = _range(left, bits), _range(right, bits)
            fits = whole[0] <= low - most and high - least <= whole[1]
            return (low - most, high - least) if fits else whole
    return whole
