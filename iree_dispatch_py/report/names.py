"""The one name that a kernel has in every form of a report: the start of IREE's name for it."""

import re
from collections import Counter
from collections.abc import Iterable

from iree_dispatch_py.report.model import Dispatch, Kernel

_NUMBERED = re.compile(r"(.*_)(dispatch_(\d+))(?:_|$)", re.DOTALL)


class Names:
    def __init__(self, kernels: Iterable[Kernel]) -> None:
        found = (_NUMBERED.match(kernel.name) for kernel in kernels)
        self._users = Counter(match[2] for match in found if match)

    def of_kernel(self, name: str) -> str:
        """Such as `dispatch_17`. Where two functions have that number, theirs stays in front."""
        if not (match := _NUMBERED.match(name)):
            return name
        return match[2] if self._users[match[2]] <= 1 else match[1] + match[2]

    def of_dispatch(self, dispatch: Dispatch) -> str:
        """That of its kernel, or else the number of its tags."""
        return self.of_kernel(dispatch.kernel) if dispatch.kernel else f"group {dispatch.id}"


def shown_number(dispatch: Dispatch) -> int | None:
    """The number in its name."""
    return kernel_number(dispatch.kernel) if dispatch.kernel else dispatch.id


def kernel_number(name: str) -> int | None:
    return int(match[3]) if (match := _NUMBERED.match(name)) else None
