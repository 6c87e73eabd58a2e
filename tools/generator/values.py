"""Values and their types. Every size is known here, even where the type hides it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Dim:
    size: int
    dynamic: bool = False

    def __str__(self) -> str:
        return "?" if self.dynamic else str(self.size)


Shape = tuple[Dim, ...]


@dataclass(frozen=True)
class Tensor:
    shape: Shape
    element: str
    encoding: str = ""

    def __str__(self) -> str:
        encoding = f", {self.encoding}" if self.encoding else ""
        return f"tensor<{''.join(f'{dim}x' for dim in self.shape)}{self.element}{encoding}>"


@dataclass(frozen=True)
class Value:
    """A tensor value. Scalars go by their names alone."""

    name: str
    type: Tensor

    def __str__(self) -> str:
        return self.name

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def element(self) -> str:
        return self.type.element

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def has_elements(self) -> bool:
        return all(dim.size for dim in self.shape)

    @property
    def is_static(self) -> bool:
        return not any(dim.dynamic for dim in self.shape)


@dataclass(frozen=True)
class Argument:
    name: str
    type: Tensor | str
    required: int | None = None
    """The value that a caller must pass, for an index that stands for a size or a position."""


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types(values: Iterable[Value]) -> str:
    return commas(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{commas(values)} : {types(values)}"


def affine_map(loops: int, results: Iterable[int | str]) -> str:
    """An integer among `results` is a loop; a string is an expression."""
    expressions = commas(f"d{r}" if isinstance(r, int) else r for r in results)
    return f"affine_map<({commas(f'd{i}' for i in range(loops))}) -> ({expressions})>"


def is_float(element: str) -> bool:
    return element.startswith(("f", "bf"))


def is_complex(element: str) -> bool:
    return element.startswith("complex")
