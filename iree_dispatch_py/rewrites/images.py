"""The input of a convolution or a pool, which is padded while it is read."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from iree_dispatch_py.graph.model import Value
from iree_dispatch_py.rewriting.builder import Builder, Size
from iree_dispatch_py.rewriting.matching import Number, padding_of
from iree_dispatch_py.rewriting.scalars import Scalar


class Image(NamedTuple):
    source: Value
    sizes: list[Size]
    low: list[int]
    """The padding in front of each dimension."""
    fill: Number | None
    """`None` if it has no padding."""

    @classmethod
    def of(cls, operand: Value, order: Sequence[int], build: Builder) -> Self:
        """With its dimensions in this order."""
        padding = padding_of(operand)
        source = build.stored(build.transposed(padding.source if padding else operand, order))
        if padding is None:
            return cls.unpadded(source, build)
        low, high = ([side[dim] for dim in order] for side in (padding.low, padding.high))
        if any(low[dim] or high[dim] for dim in source.type.dynamic_dims):
            # Such a size could be 0, and then there is no element to read in the padding's place.
            return cls.unpadded(build.stored(build.padded(source, low, high, padding.value)), build)
        return cls(source, build.sizes(source), low, padding.value)

    @classmethod
    def unpadded(cls, source: Value, build: Builder) -> Self:
        return cls(source, build.sizes(source), [0] * source.type.rank, None)

    def read(self, indices: Sequence[Scalar], overruns: Collection[int] = ()) -> Scalar:
        """An element of the padded image. In the dimensions `overruns` it may lie past the end."""
        inside, tests = [], []
        for dim, (index, low) in enumerate(zip(indices, self.low, strict=True)):
            if low or dim in overruns:
                # A position before the image is a huge number when it is read without a sign.
                tests.append((index := index - low).is_below(size := self._size(dim, index)))
                index = index.op("arith.minui", size - 1)
            inside.append(index)
        value = inside[0].extract(self.source, inside)
        # Without a test, IREE would join the loops into one, and divide to get each index back.
        for test in tests or [indices[-2].is_below(self._size(-2, indices[-2]))]:
            value = test.select(value, self.fill or 0)
        return value

    def overrun_by(self, ends: Sequence[int]) -> list[int]:
        """The dimensions that indices below these ends may leave."""
        sizes = self.source.type.shape
        return [dim for dim, end in enumerate(ends) if end > (sizes[dim] or 0)]

    def _size(self, dim: int, beside: Scalar) -> Scalar | int:
        size = self.sizes[dim]
        return size if isinstance(size, int) else Scalar(beside.body.capture(size), beside.body)
