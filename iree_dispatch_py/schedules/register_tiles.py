"""Tiles for sums of products, so that a block of the result stays in vector registers."""

from dataclasses import replace
from math import prod

from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.contraction import is_contraction, sums_short_products
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.ops.description import PARALLEL, describe, loop_ranges
from iree_dispatch_py.ops.windows import Window, window_of
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.rewriting.builder import element_of
from iree_dispatch_py.schedules.scheduler import MATMUL_PIPELINE, Scheduler
from iree_dispatch_py.target import Target

_UNROLLED_STEPS = 4
_STREAMS = (4, 6, 3, 2, 1)
_MOST_ROWS_OF_A_TASK = 256
_ROWS_OF_A_DYNAMIC_TASK = 144
_MOST_DYNAMIC_HEIGHT = 8
"""A call with fewer rows still computes a whole tile."""
_CACHED_BYTES = 192 << 10
"""Of the left side, which each panel reads again."""
_LEAST_PRODUCTS_OF_A_TASK = 1 << 18


class RegisterTiles(Scheduler):
    def propose(self, root: Node, default: Schedule, target: Target) -> list[Schedule]:
        sizes = [size or 0 for size in loop_ranges(root)]
        if not (root.name.startswith("linalg.") and target.vector_bytes):
            return []
        is_f32 = all(u.value.type.is_tensor and element_of(u.value) == "f32" for u in root.operands)
        if is_contraction(root):
            is_known = is_f32 or sums_short_products(root)
            return _for_contraction(root, sizes, target) if is_known else []
        if is_f32 and (along_rows := _for_rows(root, sizes, default, target)):
            return along_rows
        if is_f32 and (window := window_of(root)) and window.has_static_positions:
            return _for_window(root, window, target) if len(window.axes) == 2 else []
        if not (is_f32 and all(sizes)) or describe(root).is_parallel:
            return _for_ragged_rows(root, sizes, default)
        return _for_columns(root, sizes, target)


def _for_contraction(root: Node, static: list[int], target: Target) -> list[Schedule]:
    """A dynamic size is 0 in `static`."""
    *inputs, result = (each.dims for each in describe(root).operand_maps if each)
    summed = [loop for loop in range(len(static)) if loop not in result]
    pair = (inputs[0][-1],) if sums_short_products(root) and inputs[0] else ()
    column = result[-1] if result else None
    right = next((each for each in inputs if each[-1 - len(pair) :] == (column, *pair)), None)
    left = next((each for each in inputs if column not in each), None)
    if left is not None and right is None and not pair:
        return _for_dot_products(inputs, result, static, target)
    if column is None or left is None or right is None or (pair and static[pair[0]] != 2):
        return []
    sizes = [size or ASSUMED_SIZE for size in static]
    rows = [loop for loop in result if loop in left and loop not in right]
    row = max(reversed(rows), key=sizes.__getitem__, default=None)
    width = _width(sizes[column], target)
    if row is not None and not static[row] and static[column] % width:
        return []  # With a mask on both sides, IREE's own tiles are quicker.
    depth = prod(sizes[loop] for loop in summed if loop not in pair)
    reduction = dict.fromkeys(summed, 1) | dict.fromkeys(pair, 2)
    for loop in [loop for loop in summed if loop not in pair and static[loop]][-1:]:
        reduction[loop] = _divisor_up_to(_UNROLLED_STEPS // (1 + len(pair)), static[loop])
    heights = _heights(1 if row is None else static[row], width, target, 2 * len(pair))
    panels = [loop for loop in result[:-1] if loop not in left and static[loop]]
    if row is None and panels:  # One row waits for memory, which serves several streams quicker.
        heights = [n for n in _STREAMS if static[panels[-1]] % n == 0]

    def tiled(height: int, rows_of_a_task: int | None = None) -> Schedule:
        vector = dict.fromkeys(result, 1) | {column: width}
        task = vector | {column: static[column] or _ROWS_OF_A_DYNAMIC_TASK * width}
        if row is not None:
            vector[row] = height
            task[row] = rows_of_a_task or _rows_of_a_task(static[row], height, depth)
        elif panels:
            least = -(-_LEAST_PRODUCTS_OF_A_TASK // (height * task[column] * depth))
            vector[panels[-1]] = height
            task[panels[-1]] = height * _divisor_from(least, static[panels[-1]] // height)
        for loop in reversed(result):  # Small tasks cost more to start than to do.
            wanted = -(-_LEAST_PRODUCTS_OF_A_TASK // (prod(task.values()) * depth))
            if task[loop] == 1 and static[loop]:
                task[loop] = _divisor_from(wanted, static[loop])
        schedule = _schedule(len(sizes), task, vector, reduction, MATMUL_PIPELINE)
        return schedule if all(static) else replace(schedule, peel=True)

    other_tasks = [] if row is None else _other_rows_of_a_task(static[row], heights[0], depth)
    return [*map(tiled, heights), *(tiled(heights[0], rows) for rows in other_tasks)]


def _for_dot_products(
    inputs: list[tuple[int, ...]], result: tuple[int, ...], static: list[int], target: Target
) -> list[Schedule]:
    """One vector against the rows of a table, such as an embedding or a head's keys."""
    (depth, *others), width = (
        {each[-1] if each else -1 for each in inputs},
        target.vector_bytes // 2,
    )
    if others or not result or len(static) != len(result) + 1 or depth in (-1, *result):
        return []
    if not static[depth] or static[depth] % width or not any(set(result) <= set(d) for d in inputs):
        return []
    row, size = result[-1], static[result[-1]]
    rows = -(-_LEAST_PRODUCTS_OF_A_TASK // (static[depth] * _STREAMS[0])) * _STREAMS[0]
    task, vector = (
        dict.fromkeys(result, 1) | {row: min(n, size or n)} for n in (rows, _STREAMS[0])
    )
    return [
        replace(_schedule(len(static), task, vector, {depth: width}, MATMUL_PIPELINE), peel=True)
    ]


def _for_window(root: Node, window: Window, target: Target) -> list[Schedule]:
    sizes, (row, across) = window.sizes, window.positions
    result = (describe(root).result_map(0) or describe(root).operand_maps[-1]).dims  # type: ignore[union-attr]
    if result[-3:-1] != (row, across) or len(result) != 4 or len(window.inputs) > 1:
        return []
    if not sizes[channel := result[-1]]:
        return []
    width = _width(sizes[channel], target)
    reduction = dict.fromkeys(window.taps, 1)
    if not window.inputs:
        reduction[window.taps[-1]] = _divisor_up_to(7, sizes[window.taps[-1]])
    for loop in window.inputs:
        reduction[loop] = _divisor_up_to(_UNROLLED_STEPS, sizes[loop])
    heights = _heights(sizes[across], width, target)
    if not window.inputs:  # Memory bounds it, so a last, smaller tile gains nothing.
        heights = [_divisor_up_to(max(heights) + 1, sizes[across])]
    work = sizes[across] * sizes[channel] * prod(sizes[loop] for loop in reduction)
    rows = _divisor_from(-(-_LEAST_PRODUCTS_OF_A_TASK // work), sizes[row])
    task = dict.fromkeys(result, 1) | {row: rows, across: sizes[across], channel: sizes[channel]}
    return [
        _schedule(
            len(sizes),
            task,
            dict.fromkeys(result, 1) | {across: height, channel: width},
            reduction,
            None,
        )
        for height in heights
    ]


def _for_columns(root: Node, sizes: list[int], target: Target) -> list[Schedule]:
    """A reduction down the rows of a tensor, which IREE would read with a stride."""
    maps = [each for each in describe(root).operand_maps if each]
    read, result = maps[0], maps[-1]
    summed = [loop for loop in range(len(sizes)) if loop not in result.dims]
    if len(root.operands) < 2 or not (
        summed and read.is_permutation and read.dims[-1] in result.dims
    ):
        return []
    column, lanes = read.dims[-1], target.vector_bytes // 4
    if not (widths := [n * lanes for n in (8, 4, 2, 1) if sizes[column] % (n * lanes) == 0]):
        return []
    vector = dict.fromkeys(result.dims, 1) | {column: widths[0]}
    return [_schedule(len(sizes), vector, vector, dict.fromkeys(summed, 1), None)]


def _for_rows(root: Node, sizes: list[int], default: Schedule, target: Target) -> list[Schedule]:
    """A reduction of each row, such as a softmax's. Each lane keeps a sum of its own."""
    description, lanes = describe(root), target.vector_bytes // 4
    *outer, last = description.iterators or [PARALLEL]
    read = description.operand_maps[0]
    if last == PARALLEL or set(outer) - {PARALLEL} or not (read and read.is_identity):
        return []
    if default.pipeline != MATMUL_PIPELINE or 0 < sizes[-1] < 4 * lanes or not default.distribution:
        return []
    return [
        Schedule(
            vector_common_parallel=(*[1] * len(outer), 0),
            vector_reduction=(*[0] * len(outer), vectors * lanes),
            pipeline=MATMUL_PIPELINE,
            peel=True,
        )
        for vectors in ((2, 4, 1) if outer else (4, 2))
    ]


def _for_ragged_rows(root: Node, sizes: list[int], default: Schedule) -> list[Schedule]:
    """Without peeling, IREE masks every load and store of a row, and not just the last."""
    if not sizes or default.peel or default.pipeline != MATMUL_PIPELINE:
        return []
    if not sizes[-1]:
        return [Schedule(pipeline=MATMUL_PIPELINE, peel=True)]
    tasks, vectors = default.distribution, default.vector_common_parallel
    if not (describe(root).is_parallel and tasks and vectors and sizes[-1] > 2 * vectors[-1] > 0):
        return []
    is_ragged = sizes[-1] % vectors[-1] != 0 and len(sizes) > 1
    whole_rows = (*tasks[:-1], sizes[-1])
    return [Schedule(distribution=whole_rows, pipeline=MATMUL_PIPELINE, peel=True)] * is_ragged


def _width(columns: int, target: Target) -> int:
    """A power of two: IREE takes any other tile apart, element by element, in each step."""
    lanes = target.vector_bytes // 4
    fitting = (n * lanes for n in (2, 1) if columns % (n * lanes) == 0)
    return next(fitting, min(1 << columns.bit_length() - 1, 2 * lanes))


def _heights(rows: int, width: int, target: Target, spare: int = 0) -> list[int]:
    """The registers hold the tile, a row of the right side and one element of the left.

    `spare` ones hold products, where no instruction both multiplies and adds.
    """
    vectors = -(-width * 4 // target.vector_bytes)
    most = (target.vector_registers - 1 - spare - vectors) // vectors
    if not rows:
        return [min(most, _MOST_DYNAMIC_HEIGHT) - n for n in range(3)]

    def cost(height: int) -> float:
        """A step takes at least the latency of an addition, however few its rows."""
        tiles = [height] * (rows // height) + [rows % height] * bool(rows % height)
        return sum(max(8, each * vectors) + 1 for each in tiles)

    most = min(rows, most)
    return sorted(range(most, max(0, most - 3), -1), key=cost)


def _rows_of_a_task(rows: int, height: int, depth: int) -> int:
    """It divides `rows`, so that the last tile of each task has a static size."""
    if not rows:
        return _ROWS_OF_A_DYNAMIC_TASK // height * height
    most = max(
        _MOST_ROWS_OF_A_TASK if rows <= _MOST_ROWS_OF_A_TASK else 0,
        _CACHED_BYTES // (4 * depth),
        20 * height,
    )
    divisors = [n for n in range(1, min(rows, most) + 1) if rows % n == 0]
    return divisors[-1] if divisors[-1] >= min(rows, 8 * height) else rows


def _other_rows_of_a_task(rows: int, height: int, depth: int) -> list[int]:
    """Fewer rows stay in a nearer cache, and more rows read the right side less often."""
    usual = _rows_of_a_task(rows, height, depth)
    if not rows:
        return [usual // 2 // height * height, 2 * usual]
    divisors = [n for n in range(4 * height, rows + 1) if rows % n == 0]
    fewer, more = [n for n in divisors if 2 * n <= usual], [n for n in divisors if n >= 2 * usual]
    return fewer[-1:] + more[:1]


def _divisor_up_to(most: int, size: int) -> int:
    return max(n for n in range(1, most + 1) if size % n == 0)


def _divisor_from(least: int, size: int) -> int:
    return next((n for n in range(least, size) if size % n == 0), size)


def _schedule(
    loops: int,
    task: dict[int, int],
    vector: dict[int, int],
    reduction: dict[int, int],
    pipeline: str | None,
) -> Schedule:
    def spelt(sizes: dict[int, int]) -> tuple[int, ...]:
        return tuple(sizes.get(loop, 0) for loop in range(loops))

    return Schedule(
        distribution=spelt(task),
        cache_parallel=spelt({}),
        vector_common_parallel=spelt(vector),
        vector_reduction=spelt(reduction),
        pipeline=pipeline,
        peel=any(task[loop] % vector[loop] for loop in vector),
    )
