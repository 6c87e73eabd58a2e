"""Prints some ops as a function of their own: in place, each would number a whole function."""

from collections.abc import Sequence

from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.traversal import inputs

_LONGEST_CONSTANT = 16


def print_as_function(nodes: Sequence[Node], returned: Sequence[Value]) -> str:
    cache = nodes[0].graph.cache
    ir, inside = cache.ir, set(nodes)
    read = (use.value for node in nodes for use in inputs(node))
    arguments = [value for value in dict.fromkeys(read) if value.producer not in inside]
    with cache.context, ir.Location.unknown():
        types = [[value.type.handle for value in values] for values in (arguments, returned)]
        signature = ir.TypeAttr.get(ir.FunctionType.get(*types))
        attributes = {"sym_name": ir.StringAttr.get("excerpt"), "function_type": signature}
        function = ir.Operation.create("func.func", attributes=attributes, regions=1, ip=False)
        body = function.regions[0].blocks.append(*types[0])
        copies = {value.handle: body.arguments[i] for i, value in enumerate(arguments)}
        for node in nodes:
            twin = node.op.clone(ir.InsertionPoint(body)).operation
            for op in (twin, *descendants(twin)) if node.captures or node.regions else (twin,):
                for index, operand in enumerate(op.operands):
                    op.operands[index] = copies.get(operand, operand)
            copies.update((result.handle, twin.results[result.index]) for result in node.results)
        results = [copies[value.handle] for value in returned]
        ir.Operation.create("func.return", operands=results, ip=ir.InsertionPoint(body))
    text: str = function.get_asm(
        use_local_scope=True, assume_verified=True, large_elements_limit=_LONGEST_CONSTANT
    )
    return text
