"""ONNX's package, and walks over its graphs. Only the importing child process loads this."""

import importlib
from collections.abc import Iterator
from typing import Any, TypeAlias

onnx: Any = importlib.import_module("onnx")

Proto: TypeAlias = Any
"""One of ONNX's messages: a model, a graph, a node or a tensor."""

STANDARD_DOMAINS = ("", "ai.onnx")


def opset_of(model: Proto) -> int | None:
    versions = (each.version for each in model.opset_import if each.domain in STANDARD_DOMAINS)
    return next(versions, None)


def subgraphs(node: Proto) -> list[Proto]:
    return [each.g for each in node.attribute if each.HasField("g")]


def graphs_in(graph: Proto) -> Iterator[Proto]:
    """The graph, and the branches and bodies in it at any depth."""
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from graphs_in(inner)


def tensors_in(graph: Proto) -> Iterator[Proto]:
    for each in graphs_in(graph):
        yield from each.initializer
        for node in each.node:
            yield from (attribute.t for attribute in node.attribute if attribute.HasField("t"))


def declared_values(graph: Proto) -> list[Proto]:
    return [*graph.input, *graph.output, *graph.value_info]
