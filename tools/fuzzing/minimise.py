"""Makes a failing program smaller by dropping its ops, one at a time."""

from collections.abc import Callable

from fuzzing.reading import REGION, ir, parse, walk
from iree_dispatch_py.bindings import Module, Operation

_HOLDERS = ("func.func", "scf.for", "scf.if", REGION)
_TERMINATORS = ("func.return", "scf.yield", "flow.return", "cf.br", "cf.cond_br")


def minimise(text: str, still_fails: Callable[[str], bool]) -> str:
    """Goes from the last op to the first, so that an op's turn comes after its users'."""
    for position in reversed(range(len(_droppable(parse(text))))):
        smaller = _without(text, position)
        if smaller and still_fails(smaller):
            text = smaller
    return text


def _droppable(module: Module) -> list[Operation]:
    return [
        op for op in walk(module)[1:] if op.parent.name in _HOLDERS and op.name not in _TERMINATORS
    ]


def _without(text: str, position: int) -> str | None:
    """The function with arguments in place of one op's results, if that is valid."""
    module = parse(text)
    function = module.body.operations[0].operation
    entry = function.regions[0].blocks[0]
    op = _droppable(module)[position]
    if op.name == "arith.constant" and list(op.results[0].uses):
        return None
    for result in op.results:
        result.replace_all_uses_with(entry.add_argument(result.type, op.location))
    op.erase()
    _trim_signature(function)
    try:
        return str(parse(str(module)))
    except ir.MLIRError:
        return None


def _trim_signature(function: Operation) -> None:
    """Drops the arguments that are only returned, or not used at all."""
    blocks = list(function.regions[0].blocks)
    old = list(blocks[-1].operations)[-1].operation
    arguments = {ir.Value(argument) for argument in blocks[0].arguments}
    returned = [value for value in old.operands if ir.Value(value) not in arguments]
    ir.Operation.create(
        "func.return", operands=returned, loc=old.location, ip=ir.InsertionPoint(old)
    )
    old.erase()
    for argument in reversed(list(blocks[0].arguments)):
        if not list(argument.uses):
            blocks[0].erase_argument(argument.arg_number)
    inputs, results = list(blocks[0].arguments.types), [value.type for value in returned]
    signature = ir.FunctionType.get(inputs, results, function.context)
    function.attributes["function_type"] = ir.TypeAttr.get(signature, function.context)
