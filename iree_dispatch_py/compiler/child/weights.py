"""Keeps a module's weights in this process while its ops are sent to another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from iree_dispatch_py.bindings import Attribute, Operation, bindings_of
from iree_dispatch_py.bindings.operations import descendants

_MOST_ELEMENTS_SENT = 16_384
_HOLDERS = ("value", "initial_value")
_PLACEHOLDERS = "iree_dispatch_py.placeholders"
"""A module attribute that lists them in order. Their names do not serve: the parser renames."""


class Weights:
    """A placeholder is a resource of the same type. Like a weight, it is no splat."""

    def __init__(self) -> None:
        self._placeholders: dict[Attribute, Attribute] = {}

    @contextmanager
    def set_aside(self, module: Operation) -> Iterator[None]:
        ir, self._placeholders = bindings_of(module).ir, {}

        def placeholder(value: Attribute) -> Attribute | None:
            if value not in self._placeholders and _is_weight(value):
                name = f"weights_{len(self._placeholders)}"
                self._placeholders[value] = ir.DenseResourceElementsAttr.get_from_buffer(
                    b"\0", name, value.type, context=module.context
                )
            return self._placeholders.get(value)

        _replace(module, placeholder)
        listed = list(self._placeholders.values())
        module.attributes[_PLACEHOLDERS] = ir.ArrayAttr.get(listed, module.context)
        yield
        self.put_back(module)

    def put_back(self, module: Operation) -> None:
        weights = dict(zip(module.attributes[_PLACEHOLDERS], self._placeholders, strict=True))
        del module.attributes[_PLACEHOLDERS]
        if weights:
            _replace(module, weights.get)


def _is_weight(value: Attribute) -> bool:
    ir = bindings_of(value).ir
    # The bindings give some of these as a bare `Attribute`, so only a cast can tell.
    with suppress(ValueError):
        dense = ir.DenseElementsAttr(value)
        return not dense.is_splat and len(dense) > _MOST_ELEMENTS_SENT
    with suppress(ValueError):
        ir.DenseResourceElementsAttr(value)
        return True
    return False


def _replace(module: Operation, replacement: Callable[[Attribute], Attribute | None]) -> None:
    for op in descendants(module):
        attributes = op.attributes
        for name in _HOLDERS:
            if name in attributes and (new := replacement(attributes[name])) is not None:
                attributes[name] = new
