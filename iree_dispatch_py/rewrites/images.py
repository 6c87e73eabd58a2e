"""The input of a convolution or a pool, which is padded while it is read."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from iree_dispatch_py.graph.model import Value
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.matching import Number, padding_of
from iree_dispatch_py.rewriting.scalars import Scalar


class Image(NamedTuple):
    source: Value
    low: list[int]
    """The padding in front of each dimension."""
    fill: Number | None
    """`None` if it has no padding."""

    @classmethod
    def of(cls, operand: Value, order: Sequence[int], build: Builder) -> Self:
        """With its dimensions in this order."""
        padding = padding_of(operand)
        source = build.stored(build.transposed(padding.source if padding else operand, order))
        low = [padding.low[dim] if padding else 0 for dim in order]
        return cls(source, low, padding.value if padding else None)

    def read(self, indices: Sequence[Scalar], ends: Sequence[int]) -> Scalar:
        """An element of the padded image. Each index stays below its end."""
        inside, tests = [], []
        for index, end, low, size in zip(
            indices, ends, self.low, self.source.type.shape, strict=True
        ):
            assert size is not None
            if low or end > size:
                # A position before the image is a huge number when it is read without a sign.
                tests.append((index := index - low).is_below(size))
                index = index.op("arith.minui", size - 1)
            inside.append(index)
        value = inside[0].extract(self.source, inside)
        # Without a test, IREE would join the loops into one, and divide to get each index back.
        for test in tests or [indices[-2].is_below(ends[-2])]:
            value = test.select(value, self.fill or 0)
        return value
