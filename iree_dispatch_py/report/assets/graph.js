// The graph: a row a dispatch, and beside the rows a lane for each producer's edges.

const ROW_HEIGHT = 42;
const LANE_WIDTH = 11;
const MAX_LANES = 16;
const CHIPS_SHOWN = 3;

/** The edges of one producer that run the same way share a trunk; nearest consumer first. */
function trunksOf(dispatch) {
  const distance = (split) => Math.abs(split.to.row - dispatch.row);
  const nearestFirst = [...dispatch.outputs].sort((a, b) => distance(a) - distance(b));
  return [true, false]
    .map((down) => nearestFirst.filter((split) => split.to.row > dispatch.row === down))
    .filter((splits) => splits.length)
    .map((splits) => {
      const rows = [dispatch.row, splits.at(-1).to.row];
      return { splits, top: Math.min(...rows), bottom: Math.max(...rows) };
    });
}

/** Each trunk takes the innermost free lane. When none is free, the outermost is shared. */
function assignLanes(dispatches) {
  const trunks = dispatches.flatMap(trunksOf).sort((a, b) => a.bottom - b.bottom || b.top - a.top);
  const busyUntil = [];
  for (const { splits, top, bottom } of trunks) {
    const free = busyUntil.findIndex((row) => row <= top);
    const lane = free >= 0 ? free : Math.min(busyUntil.length, MAX_LANES - 1);
    busyUntil[lane] = bottom;
    splits.forEach((split, i) => Object.assign(split, { lane, previous: splits[i - 1] }));
  }
  return busyUntil.length;
}

const gutterWidth = (fn) => fn.lanes * LANE_WIDTH + 22;

/** A whole edge, or only the part past the previous consumer on its trunk. */
function edgePath(split, whole, gutter, first, end) {
  const y = (row) => (Math.min(Math.max(row, first - 1), end) - first + 0.5) * ROW_HEIGHT;
  const x = gutter - 18 - split.lane * LANE_WIDTH;
  const bend = 8 * Math.sign(split.to.row - split.from.row);
  const [leave, arrive] = [y(split.from.row) + bend * 0.7, y(split.to.row) - bend * 0.7];
  const start =
    whole || !split.previous
      ? `M${gutter} ${leave} H${x + 8} q-8 0 -8 ${bend}`
      : `M${x} ${y(split.previous.to.row) - bend * 1.7}`;
  return {
    line: `${start} V${arrive - bend} q0 ${bend} 8 ${bend} H${gutter - 6}`,
    arrow: `M${gutter} ${arrive} l-7 -4.5 v9 z`,
  };
}

function drawEdge(state, split, chosen, first, end) {
  const start = (chosen || !split.previous ? split.from : split.previous.to).row;
  if (Math.max(start, split.to.row) < first || Math.min(start, split.to.row) >= end) return null;
  const { line, arrow } = edgePath(split, chosen, gutterWidth(state.fn), first, end);
  const width = 1.2 + 2.8 * Math.sqrt(bytesOf([split]) / (bytesOf([state.fn.splits[0]]) || 1));
  const mood = chosen ? "chosen" : state.found.lit.has(split) ? "" : "faded";
  const edge = svg(
    "g",
    { class: `edge ${mood}`, style: ruleColor(split.total), "data-split": split.id },
    svg("title", {}, splitTitle(split)),
    svg("path", { class: "halo", d: line }),
    svg("path", {
      class: split.bytes === null ? "line unknown" : "line",
      d: line,
      "stroke-width": width,
    }),
    svg("path", { class: "arrow", d: arrow }),
  );
  edge.onclick = () => select(split);
  return edge;
}

const splitTitle = (split) => `${endsOf(split)}: ${split.rule}, ${split.size}\n${split.reason}`;

function inputChip(state, split) {
  const onclick = (event) => {
    event.stopPropagation();
    select(split);
  };
  const properties = {
    onclick,
    tabIndex: -1,
    title: splitTitle(split),
    style: ruleColor(split.total),
  };
  const chip = el("button.chip", properties, split.size.replace(" size", ""));
  chip.classList.toggle("hinted", split.hints.length > 0);
  chip.classList.toggle("chosen", split === state.selected);
  chip.classList.toggle("faded", !state.found.lit.has(split));
  return chip;
}

/** Tells one `linalg.generic` from the next in a report that does not say what they do. */
function arithmetic({ ir }) {
  const lines = ir.matchAll(/^ *%\S+ = (?:arith|math)\.(?!constant)(\w+)/gm);
  return el("span.arithmetic", {}, [...new Set([...lines].map((match) => match[1]))].join(" "));
}

function drawDispatch(state, dispatch) {
  const { selected, found } = state;
  const { root, ops, inputs } = dispatch;
  const others = ops.filter((op) => !sameOp(op, root)).slice(0, 12);
  const row = el(
    "div.dispatch",
    { onclick: () => select(dispatch) },
    el("span.number", { title: dispatchName(dispatch) }, dispatch.label),
    el(
      "div.lines",
      {},
      el(
        "div",
        {},
        el("b", {}, opName(root)),
        others.map((op) => el("span.muted", {}, ` + ${opName(op)}`)),
      ),
      el(
        "div.where",
        { title: root.location },
        source(root),
        ops.every((op) => !op.kind) && arithmetic(dispatch),
      ),
    ),
    inputs.slice(0, CHIPS_SHOWN).map((split) => inputChip(state, split)),
    inputs.length > CHIPS_SHOWN && el("span.where", {}, `+${inputs.length - CHIPS_SHOWN}`),
  );
  row.dataset.dispatch = dispatch.id;
  row.classList.toggle("chosen", Boolean(selected) && dispatchesOf(selected).includes(dispatch));
  row.classList.toggle("faded", !found.lit.has(dispatch));
  return row;
}

const sameOp = (a, b) => opWords(a).every((word, i) => word === opWords(b)[i]);

function drawGraph(state, first, end) {
  const { fn, selected } = state;
  if (!fn.dispatches.length) return el("p.empty", {}, "This function has no dispatches.");
  const chosen = selected?.is === "split" ? [selected] : [];
  const near = new Set(
    selected?.is === "dispatch" ? [...selected.inputs, ...selected.outputs] : [],
  );
  const edges = fn.splits.filter((split) => split !== selected).sort((a, b) => b.lane - a.lane);
  const size = { width: gutterWidth(fn), height: (end - first) * ROW_HEIGHT };
  return [
    svg(
      "svg",
      size,
      edges.map((split) => !near.has(split) && drawEdge(state, split, false, first, end)),
      [...near, ...chosen].map((split) => drawEdge(state, split, true, first, end)),
    ),
    el(
      "div",
      {},
      fn.dispatches.slice(first, end).map((dispatch) => drawDispatch(state, dispatch)),
    ),
  ];
}
