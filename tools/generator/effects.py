"""Ops with effects, at the top level and in bodies. They all share one buffer of each shape."""

from generator.builder import Builder
from generator.generics import elementwise
from generator.scalars import scalar

_CELL = "memref<f32>"
_MATRIX = "memref<4x4xf32>"


def _load(b: Builder) -> tuple[str, str]:
    return b.define(f"memref.load {b.shared_argument(_CELL)}[] : {_CELL}"), "f32"


def load(b: Builder) -> None:
    b.scalars.append(_load(b))


def store(b: Builder) -> None:
    b.write(f"memref.store {scalar(b, 'f32')}, {b.shared_argument(_CELL)}[] : {_CELL}")


def loading_body(b: Builder) -> None:
    elementwise(b, element=b.any_element() if b.chance(0.3) else None, terms=[lambda: _load(b)])


def storing_body(b: Builder) -> None:
    def term() -> tuple[str, str]:
        store(b)
        return scalar(b, "f32"), "f32"

    elementwise(b, terms=[term])


def matmul_on_buffers(b: Builder) -> None:
    source, out = b.shared_argument(_MATRIX), b.argument(_MATRIX)
    b.write(f"linalg.matmul ins({source}, {source} : {_MATRIX}, {_MATRIX}) outs({out} : {_MATRIX})")


def unregistered(b: Builder) -> None:
    x = b.source()
    b.emit(f'"unknown.op"({x}) : ({x.type}) -> {x.type}', x.type)
