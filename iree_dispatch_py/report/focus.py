"""Narrows the remarks to a function, a dispatch, a line, a kernel or a node."""

from dataclasses import dataclass, replace

from iree_dispatch_py.report.model import (
    Dispatch,
    FunctionReport,
    Kernel,
    KernelOp,
    PlacedOp,
    SplitEnd,
)
from iree_dispatch_py.report.names import kernel_number, shown_number


@dataclass(frozen=True)
class Focus:
    function: str | None = None
    dispatch: int | None = None
    """The number in its name."""
    line: str | None = None
    """`LINE` or `FILE:LINE`."""
    kernel: str | None = None
    """A name, or a run of its parts between underscores."""
    node: str | None = None
    """A name, or a run of its parts between slashes."""

    def narrow(self, function: FunctionReport) -> FunctionReport:
        numbered = {dispatch.id: dispatch for dispatch in function.dispatches}

        def covers(op: PlacedOp | SplitEnd, dispatch: Dispatch | None) -> bool:
            return (
                self.function in (None, function.name)
                and self.dispatch in (None, dispatch and shown_number(dispatch))
                and self._covers(op, dispatch.kernel if dispatch else None)
            )

        dispatches = (d for d in function.dispatches if any(covers(op, d) for op in d.ops))
        splits = (
            split
            for split in function.splits
            if any(
                covers(end, numbered.get(end.dispatch)) for end in (split.producer, split.consumer)
            )
        )
        outside = (op for op in function.outside if covers(op, None))
        return replace(
            function, dispatches=tuple(dispatches), splits=tuple(splits), outside=tuple(outside)
        )

    def covers_kernel(self, kernel: Kernel) -> bool:
        """By its name and its own ops, since it may have no dispatch."""
        ops = kernel.ops or (KernelOp("", ""),)
        is_anywhere = self.function is None and self.dispatch in (None, kernel_number(kernel.name))
        return is_anywhere and any(self._covers(op, kernel.name) for op in ops)

    def _covers(self, op: PlacedOp | SplitEnd | KernelOp, kernel: str | None) -> bool:
        file_and_line = "/" + op.location.rpartition(":")[0]
        line, node = self.line, self.node
        return (
            (line is None or file_and_line.endswith(("/" if ":" in line else ":") + line))
            and (self.kernel is None or _is_part(self.kernel.removeprefix("@"), kernel or "", "_"))
            and (node is None or any(_is_part(node, name, "/") for name in op.nodes))
        )


def _is_part(part: str, whole: str, separator: str) -> bool:
    return f"{separator}{part.strip(separator)}{separator}" in f"{separator}{whole}{separator}"
