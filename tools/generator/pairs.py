"""Every pair of a few kinds of ops, one reading the other, which random programs seldom hold.

Each reader depends on the order of the elements, so that a sort or a scan of one tile shows.
"""

from itertools import product
from string import Template

from generator.flavours import Flavour
from generator.program import Program
from generator.values import Argument, Dim, Tensor

_SIZE = 64
_MATRIX, _VECTOR, _SCALAR = (Tensor((Dim(_SIZE),) * rank, "f32") for rank in (2, 1, 0))

Op = tuple[str, Tensor]
"""Text that makes `$y` of `$x` and `%b`, and the type of that."""


def _generic(read: str, written: str, result: Tensor, body: str = "arith.mulf %p, %q") -> Op:
    maps = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in (read, "i, j", written))
    loops = ", ".join('"parallel"' if loop in written else '"reduction"' for loop in "ij")
    last = "%s" if result == _MATRIX else "%t"
    text = f"""$y = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{loops}]}}
  ins($x, %b : $m, $m) outs(%zeros{len(result.shape)} : {result}) {{
^bb0(%p: f32, %q: f32, %sum: f32):
  %s = {body} : f32
  %t = arith.addf %sum, %s : f32
  linalg.yield {last} : f32
}} -> {result}"""
    return text, result


def _along(dim: int) -> dict[str, Op]:
    sort = f"""$y = iree_linalg_ext.sort dimension({dim}) ins($x : $m) outs(%empty2 : $m) {{
^bb0(%p: f32, %q: f32):
  %greater = arith.cmpf ogt, %p, %q : f32
  iree_linalg_ext.yield %greater : i1
}} -> $m"""
    scan = f"""$y, ${{y}}_total = iree_linalg_ext.scan dimension({dim}) inclusive(true)
  ins($x : $m) outs(%empty2, %zeros1 : $m, {_VECTOR}) {{
^bb0(%p: f32, %q: f32):
  %s = arith.addf %p, %q : f32
  iree_linalg_ext.yield %s : f32
}} -> $m, {_VECTOR}"""
    softmax = f"$y = linalg.softmax dimension({dim}) ins($x : $m) outs(%empty2 : $m) -> $m"
    texts = {"sort": sort, "scan": scan, "softmax": softmax}
    return {f"{name}{dim}": (text, _MATRIX) for name, text in texts.items()}


_FFT = """$y, ${y}_imaginary = iree_linalg_ext.fft ins(%stage : index) outs($x, %b : $m, $m)
  : $m, $m"""
_OPS: dict[str, Op] = {
    **_along(0),
    **_along(1),
    "fft": (_FFT, _MATRIX),
    "left_matmul": ("$y = linalg.matmul ins($x, %b : $m, $m) outs(%zeros2 : $m) -> $m", _MATRIX),
    "right_matmul": ("$y = linalg.matmul ins(%b, $x : $m, $m) outs(%zeros2 : $m) -> $m", _MATRIX),
    "accumulation": ("$y = linalg.matmul ins(%b, %b : $m, $m) outs($x : $m) -> $m", _MATRIX),
    "product": _generic("i, j", "i, j", _MATRIX),
    "transposition": _generic("j, i", "i, j", _MATRIX, "arith.addf %p, %q"),
    "row_sums": _generic("i, j", "i", _VECTOR),
    "column_sums": _generic("i, j", "j", _VECTOR),
    "total": _generic("i, j", "", _SCALAR),
}
PAIRS = list(product([n for n, op in _OPS.items() if op[1] == _MATRIX], _OPS, (False, True)))
"""The producer, the consumer, and whether the producer's result is returned too."""


def generate(seed: int, flavour: Flavour, name: str = "main") -> Program:
    """The seed counts through `PAIRS`. They need IREE 3.14, whatever the flavour."""
    producer, consumer, is_returned = PAIRS[seed % len(PAIRS)]
    results = {"%made": _MATRIX} if is_returned else {}
    results["%result"] = _OPS[consumer][1]
    types = ", ".join(map(str, results.values()))
    lines = [
        f"func.func @{name}(%a: {_MATRIX}, %b: {_MATRIX}) -> ({types}) {{",
        f"// {producer}, then {consumer}",
        "%zero = arith.constant 0.0 : f32",
        f"%stage = arith.constant {_SIZE.bit_length() - 1} : index",
    ]
    for rank, type_ in enumerate((_SCALAR, _VECTOR, _MATRIX)):
        fill = f"linalg.fill ins(%zero : f32) outs(%empty{rank} : {type_}) -> {type_}"
        lines += f"%empty{rank} = tensor.empty() : {type_}", f"%zeros{rank} = {fill}"
    for op, x, y in (producer, "%a", "%made"), (consumer, "%made", "%result"):
        lines.append(Template(_OPS[op][0]).substitute(x=x, y=y, m=_MATRIX))
    lines += f"return {', '.join(results)} : {types}", "}\n"
    return Program("\n".join(lines), (Argument("%a", _MATRIX), Argument("%b", _MATRIX)), name)
