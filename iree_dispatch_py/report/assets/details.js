// The pane that explains what is selected.

const NODES_SHOWN = 4;
const CALLS_SHOWN = 23;

const neighbours = ({ inputs, outputs }) => [
  splitList("Split from its producers", inputs),
  splitList("Split from its consumers", outputs),
];

function graphLink(item) {
  const onclick = () => chooseTab(item.is, { query: "", filter: null });
  return el("button.link.to-graph", { onclick }, "Show in the graph");
}

function kernelDetails(kernel) {
  const [first] = kernel.dispatches;
  const tile = ({ name, text }) => el("div", {}, el("b", {}, text(kernel)), el("small", {}, name));
  const { advice } = kernel;
  const call = (dispatch) => dispatchLink(dispatch, kernel.dispatches.indexOf(dispatch) + 1);
  const calls = ([fn, dispatches]) =>
    el("div.links", {}, el("span.muted", {}, `@${fn.name}`), firstFew(dispatches, call, CALLS_SHOWN));
  const ofFirst = kernel.dispatches.length > 1 ? " of its first call" : "";
  return [
    el("h3", {}, kernel.label),
    el("code.full-name", { title: "As IREE's profiler and errors print it" }, kernel.name),
    el("div.tiles", {}, Object.values(figures()).map(tile)),
    advice && adviceCard(advice, [advice.cause, " ", el("b", {}, advice.step)]),
    kernel.made_by &&
      el(
        "p.made-by",
        {},
        "Made by IREE's pass ",
        el("code", {}, kernel.made_by),
        ", not by dispatch formation.",
      ),
    kernel.rewrites.length > 0 &&
      el("p.made-by", {}, "Rewritten by ", el("code", {}, kernel.rewrites.join(", "))),
    kernel.schedule && el("p.made-by", {}, "Scheduled with ", el("code", {}, kernel.schedule)),
    kernel.nodes.length > 0 &&
      section(
        "Nodes",
        firstFew(kernel.nodes, (node) => el("div.nodes", {}, node), NODES_SHOWN),
      ),
    neighbours(kernel),
    section(`Ops${ofFirst}`, opCards(first ?? kernel)),
    first && [
      section("Calls", [...Map.groupBy(kernel.dispatches, ({ fn }) => fn)].map(calls)),
      section(`IR${ofFirst}`, irBlock(first.ir)),
    ],
  ];
}

function dispatchDetails(dispatch) {
  return [
    el("div.title", {}, el("h3", {}, dispatchName(dispatch)), graphLink(dispatch)),
    facts({ Kernel: kernelLink(dispatch.kernel), Reads: dispatch.reads, Writes: dispatch.writes }),
    neighbours(dispatch),
    section("Ops, and why each is here", opCards(dispatch)),
    section("IR", irBlock(dispatch.ir)),
  ];
}

function splitDetails(split) {
  const { hints, other_pass, repeats } = split;
  const repeatLink = (each, i) =>
    el("button.number", { onclick: () => select(each), ariaPressed: each === split }, i + 1);
  return [
    el("div.title", {}, el("h3", {}, `Split ${endsOf(split)}`), graphLink(split)),
    el("div.verdict", { style: ruleColor(split.total) }, reasonCard(split)),
    facts({
      Tensor: el("code", {}, split.type),
      Moves: split.bytes >= 1024 ? `${split.size} (${number(split.bytes)} bytes)` : split.size,
      "In all": repeats.length > 1 && split.fn.group_sizes[split.group],
      Through: split.through.join(" → "),
    }),
    split.also.length > 0 && section("Also refused by", split.also.map(reasonCard)),
    section(
      "What would fuse them",
      hints.map((hint) => hintCard(hint, "They fuse with")),
      other_pass?.flags.length > 0 && otherPassCard(other_pass),
      entryCard(split),
      triedNote(split),
    ),
    section(
      "Ends",
      endCard("makes it", split.producer, split.from),
      endCard("reads it", split.consumer, split.to),
    ),
    repeats.length > 1 &&
      section(
        `The ${number(repeats.length)} places of this split`,
        el("div.links.repeats", {}, repeats.map(repeatLink)),
      ),
    section(`IR of ${split.from.label}`, irBlock(split.from.ir)),
    section(`IR of ${split.to.label}`, irBlock(split.to.ir)),
  ];
}

function functionDetails(fn) {
  const hints = fn.hints.map((hint) => hintCard(hint));
  const none = fn.splits.length ? "No split has a hint." : "Nothing is split.";
  return [
    el("h3", {}, `@${fn.name}`),
    facts({ Location: fn.location, Policy: fn.policy }),
    el(
      "p.muted",
      {},
      "A split is a tensor that is made in one dispatch and read in another. ",
      "Select a split for the rule that decided it, or a dispatch for its ops and IR.",
    ),
    section("What would fuse more", hints.length ? hints : el("p.muted", {}, none)),
  ];
}

const DETAILS = {
  kernel: kernelDetails,
  dispatch: dispatchDetails,
  split: splitDetails,
  outside: (op) => [el("h3", {}, "In no dispatch"), opCard(op, false)],
};

function drawDetails({ fn, tab, selected }) {
  const pane = byId("details");
  const hadFocus = pane.contains(document.activeElement);
  const overview = tab === "kernel" ? summaryDetails : functionDetails;
  fill(pane, selected ? DETAILS[selected.is](selected) : overview(fn));
  pane.scrollTop = 0;
  if (hadFocus) pane.focus();
}
