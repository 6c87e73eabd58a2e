// The table of kernels.

const DEFAULT_SORT = "-time";
const NODES_IN_ROW = 3;
const LEAST_SHARE_WITH_A_CAUSE = 0.02;

const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const shareOf = (kernel) => kernel.time / (report.time || 1);

/** A measured kernel whose sizes are not known has no rate. */
function rateColumn(name, title, value, format = (rate) => rate.toFixed(rate < 10 ? 2 : 1)) {
  const known = (kernel) => (kernel.seconds && !kernel.dynamic ? value(kernel) : null);
  const text = (kernel) => (known(kernel) !== null ? format(known(kernel)) : kernel.seconds ? "?" : "");
  return { name, title, value: known, text };
}

const giga = (amount) => (kernel) => (kernel[amount] * kernel.calls) / kernel.seconds / 1e9;

const SHARE_AND_CALLS = {
  share: {
    name: "Share",
    title: "Of the time in kernels",
    value: shareOf,
    text: (kernel) => percent(shareOf(kernel)),
  },
  calls: {
    name: "Calls",
    title: "The places that launch it",
    value: (kernel) => kernel.calls,
    text: (kernel) => number(kernel.calls),
  },
};

const MEASURED = {
  time: {
    name: "Time",
    title: "All its launches in one call of the model",
    value: (kernel) => kernel.seconds,
    text: (kernel) => (kernel.seconds === null ? "not run" : kernel.duration),
  },
  ...SHARE_AND_CALLS,
  flops: rateColumn("GFLOP/s", "Its estimated arithmetic, over its time", giga("flops")),
  bytes: rateColumn("GB/s", "Its estimated reads and writes, over its time", giga("bytes")),
  limit: rateColumn(
    "Of limit",
    "Its rate as a share of this machine's, in arithmetic or in bytes, whichever is higher",
    (kernel) => kernel.of_limit,
    (share) => `${Math.round(100 * share)}%`,
  ),
};

const ESTIMATED = {
  time: {
    name: "Estimate",
    title: "All its calls, on a nominal CPU",
    value: (kernel) => kernel.time,
    text: (kernel) => `~${kernel.duration}`,
  },
  ...SHARE_AND_CALLS,
  flops: {
    name: "FLOP/call",
    value: (kernel) => kernel.flops,
    text: (kernel) => kernel.work[0],
  },
  bytes: { name: "Bytes/call", value: (kernel) => kernel.bytes, text: (kernel) => kernel.work[1] },
};

const TUNED = {
  before: {
    name: "Before",
    title: "The baseline's time for the same ops; blank if they are new or were in another kernel",
    value: (kernel) => kernel.baseline_seconds,
    text: (kernel) => kernel.before,
  },
  time: { ...MEASURED.time, name: "After" },
  ...SHARE_AND_CALLS,
  limit: MEASURED.limit,
};

const hasBaseline = () => (report.hasBaseline ??= report.kernels.some((kernel) => kernel.before));
const figures = () => (hasBaseline() ? TUNED : report.profiled ? MEASURED : ESTIMATED);
const columns = () => ({ name: { name: "Kernel" }, ...figures() });

/** An order is a column's key, with `-` before it if the largest comes first. */
const sortKey = (order) => order.replace(/^-/, "");
const isSortOrder = (order) => order && Object.hasOwn(columns(), sortKey(order));

function sortedKernels(kernels, order) {
  const sign = order.startsWith("-") ? -1 : 1;
  if (sortKey(order) === "name")
    return kernels.toSorted((a, b) => sign * a.name.localeCompare(b.name, "en", { numeric: true }));
  const { value } = figures()[sortKey(order)];
  const unknownLast = (a, b) => (value(a) === null) - (value(b) === null);
  return kernels.toSorted((a, b) => unknownLast(a, b) || sign * (value(a) - value(b)));
}

function headCell(key, { name, title = "" }, order) {
  const sorted = sortKey(order) === key;
  const descends = sorted ? !order.startsWith("-") : key !== "name";
  const onclick = () => go({ sort: descends ? `-${key}` : key });
  const ariaSort = sorted ? (order.startsWith("-") ? "descending" : "ascending") : null;
  return el(`th.by-${key}`, { ariaSort }, el("button", { onclick, title }, name));
}

/** Its short name, and then what IREE's name says of its work. It may break at an underscore. */
function kernelName({ name, label }) {
  const work = name.slice(name.indexOf(label) + label.length + 1).split(/(?<=_)/);
  const rest = el("span.muted", {}, work.map((part) => [part, el("wbr")]));
  return el("div.kernel-name", { title: name }, el("b", {}, label), " ", rest);
}

/** Its node names, with those that the search found first; or else its ops and their place. */
function origin(kernel, query) {
  if (!kernel.nodes.length) {
    const [first] = kernel.ops;
    return [[...new Set(kernel.ops.map(opName))].join(" + "), first && ` at ${source(first)}`];
  }
  const terms = termsOf(query);
  const isFound = (node) => terms.some((term) => node.toLowerCase().includes(term));
  const nodes = kernel.nodes.toSorted((a, b) => isFound(b) - isFound(a));
  return nodes.slice(0, NODES_IN_ROW).join(", ") + (nodes.length > NODES_IN_ROW ? ", …" : "");
}

function kernelRow(kernel, query) {
  const about = el(
    "div.about",
    {},
    el("span.origin", {}, origin(kernel, query)),
    kernel.made_by &&
      el(
        "span.badge",
        { title: `Made by ${kernel.made_by}` },
        kernel.made_by.replace(/^iree-(dispatch-creation-)?/, ""),
      ),
  );
  const isWorthReading = kernel.advice && shareOf(kernel) >= LEAST_SHARE_WITH_A_CAUSE;
  const cause = isWorthReading && el("div.cause", {}, kernel.advice.cause);
  return (kernel.tableRow = el(
    "tr.kernel",
    {
      onclick: () => select(kernel),
      style: `--share: ${(100 * kernel.time) / (report.kernels[0].time || 1)}%`,
    },
    el("td", {}, kernelName(kernel), about, cause),
    Object.entries(figures()).map(([key, { text }]) => el(`td.by-${key}`, {}, text(kernel))),
  ));
}

function rankingNote() {
  const text = report.profiled
    ? [el("b", {}, report.call), " ", report.limits]
    : [el("b", {}, "Estimated"), " from arithmetic and bytes, for ranking only."];
  return el("p", { id: "ranking" }, text);
}

function drawKernels(state) {
  const head = Object.entries(columns()).map(([key, column]) => headCell(key, column, state.sort));
  const rows = listed(state).map((kernel) => kernelRow(kernel, state.query));
  const table = el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows));
  fill(byId("kernels"), [rankingNote(), rows.length ? table : emptyNote(state)]).scrollTop = 0;
}

function markKernel({ selected }, reveal) {
  const chosen = selected?.is === "kernel" ? selected : selected?.kernel;
  for (const kernel of report.kernels)
    kernel.tableRow?.classList.toggle("chosen", kernel === chosen);
  if (reveal) chosen?.tableRow?.scrollIntoView({ block: "nearest" });
}
