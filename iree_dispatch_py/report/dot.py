"""A report as a Graphviz graph: a cluster a function, a box a dispatch, an edge a split."""

from collections.abc import Iterable, Iterator, Sequence

from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, Split
from iree_dispatch_py.report.names import Names
from iree_dispatch_py.report.summary import format_moved, named, op_label, remedies

_HEADER = """\
digraph dispatches {
  graph [fontname=Helvetica, labeljust=l, color="#c4cad4", ranksep=0.25];
  node [fontname=Helvetica, fontsize=11, shape=box, style="rounded,filled", fillcolor="#f1f4f9"];
  edge [fontname=Helvetica, fontsize=10, color="#5b6575"];
"""
# `dot` routes an edge through every rank that it passes, which takes minutes on a network. So an
# edge that passes more dispatches than this starts at a stand-in for its producer.
_LONGEST_EDGE = 40
_OPS_SHOWN = 8
_LABEL_WIDTH = 80
# Graphviz cannot read more than 16 KiB between two quotes.
_PIECE_LENGTH = 1000


def render_dot(functions: Sequence[FunctionReport], kernels: Sequence[Kernel] = ()) -> str:
    names = Names(kernels)
    # Functions in different modules can share a name, so nodes go by the function's position.
    lines = (
        line for i, function in enumerate(functions) for line in _cluster(f"f{i}", function, names)
    )
    return _HEADER + "".join(f"  {line}\n" for line in lines) + "}\n"


def _cluster(prefix: str, function: FunctionReport, names: Names) -> Iterator[str]:
    yield f"subgraph cluster_{prefix} {{"
    yield f"  label={_label([f'@{function.name}', f'policy {function.policy}'])};"
    if not function.dispatches:  # Graphviz does not draw an empty cluster.
        yield f'  {prefix}_empty [label="no dispatches", shape=plain, style=""];'
    for dispatch in function.dispatches:
        yield f"  {prefix}_d{dispatch.id} [{_node(dispatch)}];"
    yield from _edges(prefix, function, names)
    yield "}"


def _edges(prefix: str, function: FunctionReport, names: Names) -> Iterator[str]:
    place = {dispatch.id: i for i, dispatch in enumerate(function.dispatches)}
    for i, split in enumerate(function.splits):
        producer, consumer = split.producer.dispatch, split.consumer.dispatch
        tail = f"{prefix}_d{producer}"
        if abs(place[consumer] - place[producer]) > _LONGEST_EDGE:
            tail += f"_far{i}"
            label = _label([f"from {names.of_dispatch(function.dispatches[place[producer]])}"])
            yield f'  {tail} [label={label}, style="rounded,dotted", height=0];'
        yield f"  {tail} -> {prefix}_d{consumer} [{_edge(split, function.policy)}];"


def _node(dispatch: Dispatch) -> str:
    names = list(map(op_label, dispatch.ops))
    if len(names) > _OPS_SHOWN:
        names[_OPS_SHOWN - 1 :] = [f"and {len(names) - _OPS_SHOWN + 1} more"]
    places = dict.fromkeys([*dispatch.root.nodes[:1], dispatch.root.location])
    label = _label([dispatch.kernel or Names(()).of_dispatch(dispatch), *names, *places])
    tooltip = _tooltip(
        f"{named(op)} at {op.location} [{op.rule}]: {op.reason}" for op in dispatch.ops
    )
    return f"label={label}, tooltip={tooltip}"


def _edge(split: Split, policy: str) -> str:
    label = _label([split.rule, format_moved([split])])
    tooltip = _tooltip([split.type, split.reason, *remedies(split, policy)])
    # One point at 4 KiB and below, and one more for each factor of 16.
    width = 1 + max(0, (split.bytes or 0).bit_length() - 13) / 4
    stroke = "style=dashed" if split.bytes is None else f"penwidth={width:g}"
    return f"label={label}, tooltip={tooltip}, labeltooltip={tooltip}, {stroke}"


def _label(lines: Iterable[str]) -> str:
    return _quoted("\n".join(map(_shortened, lines)))


def _tooltip(lines: Iterable[str]) -> str:
    # Graphviz expands the escapes of a tooltip twice.
    return _quoted("\n".join(lines).replace("\\", "\\\\"))


def _shortened(line: str) -> str:
    half = _LABEL_WIDTH // 2
    return line if len(line) <= _LABEL_WIDTH else f"{line[: half - 1]}…{line[-half:]}"


# Graphviz expands entities too. Control characters, which SVG forbids, become their pictures.
_ESCAPES = {code: chr(0x2400 + code) for code in range(32)} | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
)


def _quoted(text: str) -> str:
    pieces = (text[i : i + _PIECE_LENGTH] for i in range(0, len(text), _PIECE_LENGTH))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)
