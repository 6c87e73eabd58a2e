"""A report as one page that works offline. The page itself is in `assets/`."""

import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, Split, fields_of
from iree_dispatch_py.report.stakes import Stakes
from iree_dispatch_py.report.summary import (
    format_bytes,
    format_hint,
    format_moved,
    format_seconds,
    op_label,
    ranked,
    size_in_use,
    totals_by_rule,
)

# They are joined into one module, in this order.
_SCRIPTS = (
    "dom.js",
    "model.js",
    "search.js",
    "address.js",
    "graph.js",
    "overview.js",
    "lists.js",
    "kernels.js",
    "cards.js",
    "details.js",
    "keys.js",
    "main.js",
)


def render_page(
    functions: Sequence[FunctionReport],
    kernels: Sequence[Kernel] = (),
    assumed_size: int | None = None,
) -> str:
    profiled = any(kernel.seconds is not None for kernel in kernels)
    times = {k.name: (k.seconds or 0) if profiled else k.estimated_seconds for k in kernels}
    by_name = {kernel.name: kernel for kernel in kernels}
    report = {
        "functions": [_function(each, Stakes(each, by_name)) for each in functions],
        "busiest": _busiest(functions, {k.name: times[k.name] / (k.calls or 1) for k in kernels}),
        "kernels": [_kernel(kernel, times[kernel.name]) for kernel in ranked(kernels)],
        "profiled": profiled,
        "tuned": any(kernel.baseline_seconds for kernel in kernels),
        "duration": format_seconds(sum(times.values())),
        "assumed_size": size_in_use(functions, assumed_size),
    }
    data = json.dumps(report, default=fields_of, separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        # Only `<` can end a script element or start a comment in it.
        data=data.replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return files("iree_dispatch_py.report").joinpath("assets", name).read_text(encoding="utf-8")


def _busiest(functions: Sequence[FunctionReport], call_times: dict[str, float]) -> int:
    """The index of the function whose kernels take longest, or else has the most dispatches."""

    def work(index: int) -> tuple[float, int]:
        dispatches = functions[index].dispatches
        return sum(call_times.get(each.kernel or "", 0) for each in dispatches), len(dispatches)

    return max(range(len(functions)), key=work, default=0)


# Sizes, times and hints are put into words here, so that the page and the remarks say the same.
def _kernel(kernel: Kernel, time: float) -> dict[str, Any]:
    return fields_of(kernel) | {
        "time": time,
        "duration": format_seconds(time),
        "size": format_bytes(kernel.bytes),
        "before": format_seconds(kernel.baseline_seconds) if kernel.baseline_seconds else "",
    }


def _function(function: FunctionReport, stakes: Stakes) -> dict[str, Any]:
    repeats = stakes.repeats(function.splits)
    group_of = {id(split): index for index, group in enumerate(repeats) for split in group}
    return fields_of(function) | {
        "dispatches": list(map(_dispatch, function.dispatches)),
        "splits": [_split(each, function.policy, group_of[id(each)]) for each in function.splits],
        "stakes": list(map(stakes.in_words, repeats)),
        "hints": [
            {"flags": flags, "stake": stakes.in_words(fused)}
            for flags, fused in stakes.hints().items()
        ],
        # A report that knows no command describes its hints in words, which cannot be pasted.
        "has_flags": any(hint.flags for split in function.splits for hint in split.hints),
        "rules": [rule._asdict() for rule in totals_by_rule(function.splits)],
        "moved": format_moved(function.splits),
    }


def _split(split: Split, policy: str, group: int) -> dict[str, Any]:
    return fields_of(split) | {
        "size": format_moved([split]),
        "hints": [format_hint(hint, policy) for hint in split.hints],
        "through": list(map(op_label, split.between)) or split.through,
        "group": group,
    }


def _dispatch(dispatch: Dispatch) -> dict[str, Any]:
    return fields_of(dispatch) | {
        "reads": format_bytes(dispatch.bytes_read),
        "writes": format_bytes(dispatch.bytes_written),
    }
