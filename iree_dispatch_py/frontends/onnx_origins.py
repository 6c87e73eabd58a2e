"""The layer and the source line of each node, which PyTorch's exporter leaves in its metadata."""

import re
from collections import Counter
from collections.abc import Iterator

from iree_dispatch_py.frontends.onnx_graphs import Proto, graphs_in

_WEIGHTED = ("Conv", "ConvTranspose", "Gemm")
_FRAME = re.compile(r'^\s*File "(.+)", line (\d{1,9}),', re.MULTILINE)
_OF_PYTORCH = re.compile(r"(site|dist)-packages[/\\]torch[/\\]|^<")


def name_after_layers(graph: Proto) -> None:
    """A name that the exporter made up, such as `node_MatMul_14`, becomes `blocks.0.up/MatMul`."""
    uses = Counter[str]()
    for node, note in _notes(graph, "pkg.torch.onnx.name_scopes"):
        # The scopes are the model's own, those of the layers around the op, and the op's.
        scopes = re.findall(r"'([^']*)'", note)
        layer = scopes[-2] if len(scopes) > 1 else ""
        # With a batch norm folded in, a node has the norm's scopes, but its own layer's weight.
        if node.op_type in _WEIGHTED and "batch_norm" in note and node.input[1].endswith(".weight"):
            layer = node.input[1].removesuffix(".weight")
        if layer and node.name.startswith("node_"):
            name = f"{layer}/{node.op_type}"
            node.name = f"{name}_{uses[name]}" if uses[name] else name
            uses[name] += 1


def source_lines(graph: Proto) -> dict[str, tuple[str, int]]:
    """By the name of a node, the innermost file and line that are not PyTorch's own."""
    return {
        node.name: (file, int(line))
        for node, trace in _notes(graph, "pkg.torch.onnx.stack_trace")
        for file, line in _FRAME.findall(trace)
        if not _OF_PYTORCH.search(file)
    }


def _notes(graph: Proto, key: str) -> Iterator[tuple[Proto, str]]:
    for node in (node for each in graphs_in(graph) for node in each.node):
        yield from ((node, entry.value) for entry in node.metadata_props if entry.key == key)
