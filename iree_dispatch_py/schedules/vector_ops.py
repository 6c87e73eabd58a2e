"""Edits a kernel that IREE has tiled, vectorized and bufferized."""

from collections.abc import Callable, Iterable, Sequence

from iree_dispatch_py.bindings import Attribute, Operation, Value, bindings_of
from iree_dispatch_py.bindings.operations import children, defining_op, parent_of

_RESHAPES = ("vector.shape_cast", "vector.broadcast", "vector.extract")
_MAKERS_OF_MASKS = ("vector.create_mask", "vector.shape_cast")


class Emitter:
    """Puts ops before `anchor`. The passes that follow merge the repeated ones."""

    def __init__(self, anchor: Operation) -> None:
        self._anchor, self._ir = anchor, bindings_of(anchor).ir

    def op(self, name: str, operands: list[Value], result: str | None, **attributes: str) -> Value:
        ir, anchor = self._ir, self._anchor
        parsed: dict[str, Attribute] = {
            key: ir.Attribute.parse(text, anchor.context) for key, text in attributes.items()
        }
        types = [ir.Type.parse(result, anchor.context)] if result else []
        place = ir.InsertionPoint(anchor)
        op = ir.Operation.create(name, types, operands, parsed, loc=anchor.location, ip=place)
        return op.results[0] if result else None

    def same(self, name: str, *operands: Value) -> Value:
        return self.op(name, list(operands), str(operands[0].type))

    def index(self, number: int) -> Value:
        return self.op("arith.constant", [], "index", value=f"{number} : index")

    def splat(self, number: str, type_: str) -> Value:
        return self.op("arith.constant", [], type_, value=f"dense<{number}> : {type_}")

    def row(self, tile: Value, at: Iterable[int]) -> Value:
        type_ = vector_type(tile.type.shape[-1:], tile.type.element_type)
        return self.op("vector.extract", [tile], type_, static_position=_array(at))

    def with_row(self, tile: Value, at: Iterable[int], row: Value) -> Value:
        return self.op("vector.insert", [row, tile], str(tile.type), static_position=_array(at))

    def slice(self, tile: Value, start: int, width: int) -> Value:
        """Along the last dimension."""
        *rows, _ = tile.type.shape
        cut = {"offsets": [0] * len(rows) + [start], "sizes": [*rows, width]}
        texts = {k: str(v) for k, v in {**cut, "strides": [1] * tile.type.rank}.items()}
        type_ = vector_type([*rows, width], tile.type.element_type)
        return self.op("vector.extract_strided_slice", [tile], type_, **texts)

    def with_slice(self, tile: Value, start: int, part: Value) -> Value:
        rank = tile.type.rank
        place = {"offsets": str([0] * (rank - 1) + [start]), "strides": str([1] * rank)}
        return self.op("vector.insert_strided_slice", [part, tile], str(tile.type), **place)


Stage = Callable[[Emitter, Value], Value]
LastStage = Callable[[Emitter, Value, Value], Value]
"""It also gets the value that the sum started from."""


def accumulate(op: Operation, start: Value, enter: Stage, step: Stage, leave: LastStage) -> None:
    """Replaces `op`, which adds to `start`, by the three stages, each on the last one's result.

    If a loop carries the sum, only `step` stays in it.
    """
    loop, entries, exits = _carrying_loop(op, start) or (None, [], [])
    if loop is None:
        emit = Emitter(op)
        op.results[0].replace_all_uses_with(leave(emit, step(emit, enter(emit, start)), start))
        op.erase()
        return
    body, result = loop.regions[0].blocks[0], loop.results[0]
    carried, users = body.arguments[1], [(use.owner, use.operand_number) for use in result.uses]
    start = loop.operands[3] if start == carried else start
    for each in entries:
        each.move_before(loop)
    for each in entries[:1]:
        each.operands[0] = loop.operands[3]
    loop.operands[3] = first = enter(Emitter(loop), start)
    carried.set_type(first.type)
    result.set_type(first.type)
    body.operations[len(body.operations) - 1].operands[0] = step(Emitter(op), carried)
    for each in reversed([op, *exits]):
        each.move_after(loop)
    last = leave(Emitter(op), result, start)
    op.results[0].replace_all_uses_with(last)
    op.erase()
    for user, number in users:
        user.operands[number] = exits[-1].results[0] if exits else last


def keep_in_registers(op: Operation, start: Value) -> None:
    """If each step of a loop loads `start` and stores the result there, the loop carries it."""
    loop, read, write = parent_of(op), defining_op(start), _only_user(op.results[0])
    if loop is None or loop.name != "scf.for" or len(loop.results) or not (read and write):
        return
    if (read.name, write.name) != ("vector.transfer_read", "vector.transfer_write"):
        return
    (memref, *rest), rank = read.operands, read.operands[0].type.rank
    if [memref, *rest[:rank]] != list(write.operands)[1 : rank + 2]:
        return
    ops, moved = list(children(loop)), list[Operation]()
    step = loop.regions[0].blocks[0].arguments[0]

    def is_fixed(value: Value) -> bool:
        return value != step and (defining_op(value) not in ops or defining_op(value) in moved)

    for each in ops:
        if (each.name in _MAKERS_OF_MASKS or each == read) and all(map(is_fixed, each.operands)):
            moved.append(each)
    others = [each for each in ops if each not in (read, write) and memref in list(each.operands)]
    if read not in moved or others or ops[-2] != write:
        return
    if not all(map(is_fixed, list(write.operands)[1:])):
        return
    for each in moved:
        each.move_before(loop)
    ir = bindings_of(loop).ir
    place = {"loc": loop.location, "ip": ir.InsertionPoint(loop), "regions": 1}
    new = ir.Operation.create("scf.for", [start.type], [*loop.operands, start], **place)
    body = new.regions[0].blocks.append()
    step.replace_all_uses_with(body.add_argument(step.type, loop.location))
    start.replace_all_uses_except(body.add_argument(start.type, loop.location), new)
    for each in list(children(loop))[:-1]:
        body.append(each)
    Emitter(write).op("scf.yield", [op.results[0]], None)
    write.operands[0] = new.results[0]
    write.move_before(loop)
    loop.erase()


def _carrying_loop(
    op: Operation, start: Value
) -> tuple[Operation, list[Operation], list[Operation]] | None:
    """With the reshapes from its argument to `start`, and from `op` to its yield."""
    loop = parent_of(op)
    if loop is None or loop.name != "scf.for" or len(loop.results) != 1:
        return None
    entries, exits = list[Operation](), list[Operation]()
    while _only_user(start) and (maker := defining_op(start)) and _is_reshape(maker):
        entries.insert(0, maker)
        start = maker.operands[0]
    user = _only_user(op.results[0])
    while user is not None and _is_reshape(user):
        exits.append(user)
        user = _only_user(user.results[0])
    is_argument = start == loop.regions[0].blocks[0].arguments[1] and _only_user(start)
    is_yielded = user is not None and user.name == "scf.yield" and parent_of(user) == loop
    return (loop, entries, exits) if is_argument and is_yielded else None


def _only_user(value: Value) -> Operation | None:
    users = [use.owner.operation for use in value.uses]
    return users[0] if len(users) == 1 else None


def _is_reshape(op: Operation) -> bool:
    return op.name in _RESHAPES and long_sizes(op.operands[0]) == long_sizes(op.results[0])


def long_sizes(value: Value) -> list[int]:
    return [size for size in getattr(value.type, "shape", ()) if size != 1]


def constant(value: Value) -> int | None:
    op = defining_op(value)
    return op.attributes["value"].value if op and op.name == "arith.constant" else None


def vector_type(shape: Sequence[int], element: object) -> str:
    return f"vector<{'x'.join(map(str, [*shape, element]))}>"


def _array(numbers: Iterable[int]) -> str:
    return f"array<i64{': ' if (listed := ', '.join(map(str, numbers))) else ''}{listed}>"
