"""Synthetic programs of any size, each of a shape that could cost more than linear time."""

from collections.abc import Callable

STATIC = "tensor<64x64xf32>"
DYNAMIC = "tensor<?x64xf32>"
_HEADER = """#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
"""
_PARALLEL = 'iterator_types = ["parallel", "parallel"]'


def _function(body: list[str], last: str, type_: str = STATIC, name: str = "main") -> str:
    arguments = f"%x0: {type_}, %w: {STATIC}, %bias: tensor<64xf32>"
    lines = [
        f"func.func @{name}({arguments}) -> {type_} {{",
        "%zero = arith.constant 0.0 : f32",
        "%c0 = arith.constant 0 : index",
        *body,
        f"return {last} : {type_}",
        "}\n",
    ]
    return "\n".join(lines)


def _add(result: str, left: str, right: str, init: str, type_: str = STATIC) -> str:
    return f"""{result} = linalg.generic {{indexing_maps = [#same, #same, #same], {_PARALLEL}}}
    ins({left}, {right} : {type_}, {type_}) outs({init} : {type_}) {{
^bb0(%a: f32, %b: f32, %out: f32):
  %sum = arith.addf %a, %b : f32
  linalg.yield %sum : f32
}} -> {type_}"""


def _matmul(result: str, left: str, init: str, type_: str = STATIC) -> str:
    operands = f"ins({left}, %w : {type_}, {STATIC}) outs({init} : {type_})"
    return f"{result} = linalg.matmul {operands} -> {type_}"


def _layer(i: int, type_: str = STATIC) -> str:
    size = f"%n{i}" if type_ == DYNAMIC else ""
    dim = f"{size} = tensor.dim %x0, %c0 : {type_}\n" if size else ""
    return f"""{dim}%e{i} = tensor.empty({size}) : {type_}
%f{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {type_}) -> {type_}
{_matmul(f"%m{i}", f"%x{i}", f"%f{i}", type_)}
%x{i + 1} = linalg.generic {{indexing_maps = [#same, #row, #same], {_PARALLEL}}}
    ins(%m{i}, %bias : {type_}, tensor<64xf32>) outs(%e{i} : {type_}) {{
^bb0(%a: f32, %b: f32, %out: f32):
  %sum = arith.addf %a, %b : f32
  %relu = arith.maximumf %sum, %zero : f32
  linalg.yield %relu : f32
}} -> {type_}"""


def static_layers(n: int) -> str:
    """Layers of empty, fill, matmul, and bias with ReLU."""
    return _HEADER + _function([_layer(i) for i in range(n)], f"%x{n}")


def dynamic_layers(n: int) -> str:
    """The same with a dynamic batch, which each layer asks of the function's argument."""
    return _HEADER + _function([_layer(i, DYNAMIC) for i in range(n)], f"%x{n}", DYNAMIC)


def many_users(n: int) -> str:
    body = [f"%e = tensor.empty() : {STATIC}", _add("%shared", "%x0", "%x0", "%e")]
    for i in range(n):
        body.append(_matmul(f"%m{i}", "%shared", "%w"))
        body.append(_add(f"%x{i + 1}", f"%x{i}", f"%m{i}", "%shared"))
    return _HEADER + _function(body, f"%x{n}")


def many_results(n: int) -> str:
    """One value with many users, whose results are all concatenated and all returned."""
    names, types = ", ".join(f"%m{i}" for i in range(n)), ", ".join([STATIC] * n)
    whole = f"tensor<{64 * n}x64xf32>"
    lines = [
        f"func.func @main(%x: {STATIC}, %w: {STATIC}) -> ({types}, {whole}) {{",
        f"%e = tensor.empty() : {STATIC}",
        _matmul("%shared", "%x", "%w"),
        *(_add(f"%m{i}", "%shared", "%w", "%e") for i in range(n)),
        f"%all = tensor.concat dim(0) {names} : ({types}) -> {whole}",
        f"return {names}, %all : {types}, {whole}",
        "}\n",
    ]
    return _HEADER + "\n".join(lines)


def summed_afterwards(n: int) -> str:
    """Matmuls, then a chain that adds them up, which `iree-3.14` moves once for each group."""
    body = [f"%e = tensor.empty() : {STATIC}", *(_matmul(f"%m{i}", "%x0", "%w") for i in range(n))]
    body += [_add(f"%x{i + 1}", f"%x{i}", f"%m{i}", "%e") for i in range(n)]
    return _HEADER + _function(body, f"%x{n}")


def one_group(n: int) -> str:
    body = [f"%e = tensor.empty() : {STATIC}", _matmul("%x1", "%x0", "%w")]
    body += [_add(f"%x{i + 1}", f"%x{i}", "%w", "%e") for i in range(1, n)]
    return _HEADER + _function(body, f"%x{n}")


def dimension_chain(n: int) -> str:
    """Each op's size is that of the one before: by its input, its init, or a `tensor.dim`."""
    body = []
    for i in range(n):
        body.append(f"%n{i} = tensor.dim %x{i}, %c0 : {DYNAMIC}")
        body.append(f"%e{i} = tensor.empty(%n{i}) : {DYNAMIC}")
        if i < n // 3:
            operands = f"ins(%x{i} : {DYNAMIC}) outs(%e{i} : {DYNAMIC})"
            body.append(f"%x{i + 1} = linalg.softmax dimension(1) {operands} -> {DYNAMIC}")
        else:
            init = f"%x{i}" if i < 2 * n // 3 else f"%e{i}"
            body.append(_matmul(f"%x{i + 1}", f"%x{i}", init, DYNAMIC))
    return _HEADER + _function(body, f"%x{n}", DYNAMIC)


def many_functions(n: int) -> str:
    return _HEADER + "".join(_function([_layer(0)], "%x1", name=f"f{i}") for i in range(n))


def many_blocks(n: int) -> str:
    body = [f"cf.br ^block{i}\n^block{i}:\n{_layer(i)}" for i in range(n)]
    return _HEADER + _function(body, f"%x{n}")


def dispatch_sites(n: int) -> str:
    """Stream IR: a tenth as many executables as sites, all with constant operands."""
    executables = [
        f"""stream.executable private @e{i} {{
  stream.executable.export public @f
  builtin.module {{ func.func @f(%r: !stream.binding, %a: i32, %b: index) {{ return }} }}
}}"""
        for i in range(n // 10)
    ]
    constants = [f"%k{i} = arith.constant {i} : i32" for i in range(n)]
    sites = [
        f"stream.cmd.dispatch @e{i // 10}::@f[%c1](%k{i}, %c1 : i32, index) {{\n"
        "  rw %r[%c1 for %c1] : !stream.resource<transient>{%size}\n}"
        for i in range(n)
    ]
    lines = [
        *executables,
        "util.func public @main(%buffer: !stream.resource<transient>, %size: index) {",
        "%c1 = arith.constant 1 : index",
        *constants,
        "%done = stream.cmd.execute with(%buffer as %r: !stream.resource<transient>{%size}) {",
        *sites,
        "} => !stream.timepoint\nutil.return\n}\n",
    ]
    return "\n".join(lines)


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (
        static_layers,
        dynamic_layers,
        many_users,
        many_results,
        one_group,
        dimension_chain,
        many_functions,
        many_blocks,
        summed_afterwards,
    )
}
