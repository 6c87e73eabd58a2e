"""A scheduler: wider tiles for convolutions. Use it as --schedule=wide_rows.py:WideRows."""

from iree_dispatch_py import Schedule, Scheduler


class WideRows(Scheduler):
    def propose(self, root, default, target):
        if not format(root).startswith(("conv", "linalg.conv")):
            return []
        *outer, _ = shape = root.results[0].type.shape
        lanes = target.vector_bytes // 4
        # A tile that does not divide its loop is many times slower.
        widths = [width for width in (4 * lanes, 2 * lanes, lanes) if (shape[-1] or 1) % width == 0]
        sizes = default.vector_common_parallel
        return [
            Schedule(vector_common_parallel=(*sizes[: len(outer)], width, *sizes[len(shape) :]))
            for width in widths
        ]
