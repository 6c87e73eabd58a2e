"""Describes an op of one's own dialect: `--policy=examples/custom_op.py:Acme`."""

from iree_dispatch_py import Classic, IndexingMap, OpDescription, register_op


@register_op("acme.bias_gelu")
def bias_gelu(node):
    """Operands: the input, a bias along its last dimension, and the init."""
    loops = len(node.results[0].type.shape)
    whole, last = IndexingMap.identity(loops), IndexingMap(loops, (loops - 1,))
    return OpDescription(
        iterators=["parallel"] * loops, operand_maps=[whole, last, whole], inits=[2]
    )


class Acme(Classic):
    """No rule changes. Naming this class is what makes a command load this file."""
