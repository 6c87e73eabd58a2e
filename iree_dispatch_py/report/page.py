"""A report as one page that works offline. The page itself is in `assets/`."""

import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.kernel_table import work_in_words
from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, Split, fields_of
from iree_dispatch_py.report.names import Names, kernel_number, shown_number
from iree_dispatch_py.report.next_steps import (
    call_in_words,
    limits_in_words,
    next_steps,
    tuning_in_words,
)
from iree_dispatch_py.report.repeats import repeated_splits, splits_by_hint
from iree_dispatch_py.report.summary import (
    SPLITTING_CAVEAT,
    assumption,
    format_bytes,
    format_hint,
    format_moved,
    format_reach,
    format_seconds,
    is_measured,
    op_label,
    ranked,
    totals_by_rule,
)

# They are joined into one module, in this order.
_SCRIPTS = (
    "dom.js",
    "model.js",
    "search.js",
    "address.js",
    "graph.js",
    "lists.js",
    "kernels.js",
    "cards.js",
    "summary.js",
    "details.js",
    "keys.js",
    "main.js",
)


def render_page(report: Report) -> str:
    kernels, profiled, names = report.kernels, is_measured(report), Names(report.kernels)
    times = {k.name: (k.seconds or 0) if profiled else k.estimated_seconds for k in kernels}
    call_times = {kernel.name: times[kernel.name] / (kernel.calls or 1) for kernel in kernels}
    tuning = report.tuning
    shown = {
        "functions": [_function(each, names) for each in report.functions],
        "busiest": _busiest(report.functions, call_times),
        "kernels": [_kernel(kernel, times[kernel.name], names) for kernel in ranked(kernels)],
        "model": report.model,
        "profiled": profiled,
        "call": profiled and call_in_words(report),
        "limits": report.limits and limits_in_words(report.limits),
        "steps": [
            {"text": step.text, "advice": step.advice, "kernels": [k.name for k in step.kernels]}
            for step in next_steps(report)
        ],
        "tuning": tuning and fields_of(tuning) | {"text": tuning_in_words(tuning)},
        "assumption": assumption(report),
        "splitting_caveat": SPLITTING_CAVEAT,
    }
    data = json.dumps(shown, default=fields_of, separators=(",", ":"))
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
def _kernel(kernel: Kernel, time: float, names: Names) -> dict[str, Any]:
    return fields_of(kernel) | {
        "label": names.of_kernel(kernel.name),
        "number": kernel_number(kernel.name),
        "time": time,
        "duration": format_seconds(time),
        "work": work_in_words(kernel),
        "before": format_seconds(kernel.baseline_seconds) if kernel.baseline_seconds else "",
    }


def _function(function: FunctionReport, names: Names) -> dict[str, Any]:
    repeats = repeated_splits(function, function.splits)
    group_of = {id(split): index for index, group in enumerate(repeats) for split in group}
    return fields_of(function) | {
        "dispatches": [_dispatch(each, names) for each in function.dispatches],
        "splits": [
            _split(each, function.policy, group_of[id(each)], repeats) for each in function.splits
        ],
        "group_sizes": list(map(format_moved, repeats)),
        "hints": [
            {"flags": flags, "moved": format_moved(fused)}
            for flags, fused in splits_by_hint(function).items()
        ],
        # A report that knows no command describes its hints in words, which cannot be pasted.
        "has_flags": any(hint.flags for split in function.splits for hint in split.hints),
        "rules": [rule._asdict() for rule in totals_by_rule(function.splits)],
        "moved": format_moved(function.splits),
    }


def _split(split: Split, policy: str, group: int, repeats: list[list[Split]]) -> dict[str, Any]:
    return fields_of(split) | {
        "size": format_moved([split]),
        "hints": [format_hint(hint, policy) for hint in split.hints],
        "through": list(map(op_label, split.between)) or split.through,
        "group": group,
        "reach": format_reach(split.reversal_places, len(repeats[group])),
    }


def _dispatch(dispatch: Dispatch, names: Names) -> dict[str, Any]:
    return fields_of(dispatch) | {
        "label": names.of_dispatch(dispatch),
        "number": shown_number(dispatch),
        "reads": format_bytes(dispatch.bytes_read),
        "writes": format_bytes(dispatch.bytes_written),
    }
