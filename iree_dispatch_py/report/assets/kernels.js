// The table of kernels.

const DEFAULT_SORT = "-time";
const NODES_IN_ROW = 3;

const threeDigits = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const shareOf = (kernel) => kernel.time / (report.time || 1);
const giga = (kernel, amount) =>
  kernel.seconds && !kernel.dynamic ? (amount * kernel.calls) / kernel.seconds / 1e9 : null;

function flopCount(flops) {
  const power = Math.min(4, Math.floor(Math.log10(flops || 1) / 3));
  return `${threeDigits(flops / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}`.trim();
}

const rateColumn = (name, title, amount) => ({
  name,
  title: `${title}; unknown for dynamic sizes`,
  value: (kernel) => giga(kernel, kernel[amount]),
  text: (kernel) => {
    if (!kernel.seconds) return "";
    return kernel.dynamic ? "?" : giga(kernel, kernel[amount]).toFixed(2);
  },
});

const SHARE_AND_CALLS = {
  share: { name: "Share", value: shareOf, text: (kernel) => percent(shareOf(kernel)) },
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
  flops: rateColumn("GFLOP/s", "Its estimated arithmetic, over its measured time", "flops"),
  bytes: rateColumn("GB/s", "Its estimated reads and writes, over its measured time", "bytes"),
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
    text: (kernel) => flopCount(kernel.flops),
  },
  bytes: { name: "Bytes/call", value: (kernel) => kernel.bytes, text: (kernel) => kernel.size },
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
  flops: MEASURED.flops,
};

const figures = () => (report.tuned ? TUNED : report.profiled ? MEASURED : ESTIMATED);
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

/** Names of one module start alike, so the end stands out. */
function kernelName({ name }) {
  const [, start = "", end = name] = name.match(/^(.*dispatch_\d+_)(.+)$/s) ?? [];
  return el("span.kernel-name", { title: name }, el("span.muted", {}, start), el("b", {}, end));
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
    hintMark(splitsAt(kernel)),
  );
  return (kernel.tableRow = el(
    "tr.kernel",
    {
      onclick: () => select(kernel),
      style: `--share: ${(100 * kernel.time) / (report.kernels[0].time || 1)}%`,
    },
    el("td", {}, kernelName(kernel), about),
    Object.entries(figures()).map(([key, { text }]) => el(`td.by-${key}`, {}, text(kernel))),
  ));
}

function rankingNote() {
  const assumed =
    report.assumed_size !== null && ` Dynamic sizes count as ${report.assumed_size} in estimates.`;
  const [lead, rest] = report.profiled
    ? ["Measured:", `the kernels take ${report.duration} in one call of the model.`]
    : [
        "Estimated",
        [
          "from arithmetic and bytes, for ranking only; ",
          el("code", {}, "--profile"),
          " measures.",
        ],
      ];
  return el("p", { id: "ranking" }, el("b", {}, lead), " ", rest, assumed);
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
