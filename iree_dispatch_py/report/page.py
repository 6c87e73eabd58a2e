"""A report as one page that works offline. The page itself is in `assets/`."""

import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from iree_dispatch_py.report.model import Dispatch, FunctionReport, Split
from iree_dispatch_py.report.summary import RuleTotal, format_bytes, format_hint, totals_by_rule

# They are joined into one module, in this order.
_SCRIPTS = ("dom.js", "model.js", "graph.js", "overview.js", "sidebar.js", "details.js", "main.js")


def render_page(functions: Sequence[FunctionReport]) -> str:
    data = json.dumps(list(map(_function, functions)), default=vars, separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        # Only `<` can end a script element or start a comment in it.
        data=data.replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return files("iree_dispatch_py.report").joinpath("assets", name).read_text(encoding="utf-8")


# Sizes and hints are put into words here, so that the page and the remarks say the same.
def _function(function: FunctionReport) -> dict[str, Any]:
    return vars(function) | {
        "dispatches": list(map(_dispatch, function.dispatches)),
        "splits": [_split(split, function.policy) for split in function.splits],
        "rules": list(map(_rule, totals_by_rule(function.splits))),
        "moved": format_bytes(sum(split.bytes or 0 for split in function.splits)),
    }


def _dispatch(dispatch: Dispatch) -> dict[str, Any]:
    return vars(dispatch) | {
        "reads": format_bytes(dispatch.bytes_read),
        "writes": format_bytes(dispatch.bytes_written),
    }


def _split(split: Split, policy: str) -> dict[str, Any]:
    return vars(split) | {
        "size": format_bytes(split.bytes),
        "hints": [format_hint(hint, policy) for hint in split.hints],
    }


def _rule(total: RuleTotal) -> dict[str, Any]:
    return total._asdict() | {"size": total.moved}
