// The pane that explains what is selected.

const NODES_SHOWN = 4;
const DISPATCHES_SHOWN = 23;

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
  const remedies = remedyCards(splitsAt(kernel), false);
  const noRemedy = "No split here has a hint. Select one for what was tried, and its plan entry.";
  const launches = ([fn, dispatches]) =>
    el(
      "div.links",
      {},
      el("span.muted", {}, `@${fn.name}`),
      firstFew(dispatches, dispatchLink, DISPATCHES_SHOWN),
    );
  return [
    el("h3.long", {}, kernelName(kernel)),
    el("div.tiles", {}, Object.values(figures()).map(tile)),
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
    splitsAt(kernel).length > 0 &&
      section(
        "What would fuse more",
        remedies.length ? firstFew(remedies, (card) => card, 2) : el("p.muted", {}, noRemedy),
      ),
    neighbours(kernel),
    section(first ? `Ops of #${first.id}, and why each is here` : "Ops", opCards(first ?? kernel)),
    first && [
      section("Dispatches", [...Map.groupBy(kernel.dispatches, ({ fn }) => fn)].map(launches)),
      section(`IR of #${first.id}`, irBlock(first.ir)),
    ],
  ];
}

function dispatchDetails(dispatch) {
  return [
    el("div.title", {}, el("h3", {}, `Dispatch #${dispatch.id}`), graphLink(dispatch)),
    facts({ Kernel: kernelLink(dispatch.kernel), Reads: dispatch.reads, Writes: dispatch.writes }),
    neighbours(dispatch),
    section("Ops, and why each is here", opCards(dispatch)),
    section("IR", irBlock(dispatch.ir)),
  ];
}

function splitDetails(split) {
  const { hints, tried, other_pass, reversal, repeats } = split;
  const repeatLink = (each) =>
    el("button.number", { onclick: () => select(each), ariaPressed: each === split }, endsOf(each));
  return [
    el("div.title", {}, el("h3", {}, `Split ${endsOf(split)}`), graphLink(split)),
    el("div.verdict", { style: ruleColor(split.total) }, reasonCard(split)),
    facts({
      Tensor: el("code", {}, split.type),
      Moves: split.bytes >= 1024 ? `${split.size} (${number(split.bytes)} bytes)` : split.size,
      "At stake":
        repeats.length > 1 &&
        `In ${number(repeats.length)} places, ${split.fn.stakes[split.group]}`,
      Through: split.through.join(" → "),
    }),
    split.also.length > 0 && section("Also refused by", split.also.map(reasonCard)),
    (hints.length > 0 || tried.length > 0 || other_pass || reversal) &&
      section(
        "What would fuse them",
        reversal &&
          remedy(
            "reversal",
            "This entry of a plan",
            copyable(reversal),
            "Paste it at the end of the file that --plan names.",
          ),
        hints.map((hint) => hintCard(hint, "They fuse with")),
        other_pass && otherPassCard(other_pass, "this split"),
        tried.length > 0 && el("p.tried", {}, `Tried, and did not help: ${tried.join(", ")}`),
      ),
    section(
      "Ends",
      endCard("makes it", split.producer, split.from),
      endCard("reads it", split.consumer, split.to),
    ),
    repeats.length > 1 &&
      section(
        `The same split, ${number(repeats.length)} times`,
        el("div.links.repeats", {}, firstFew(repeats, repeatLink)),
      ),
    section(`IR of #${split.from.id}`, irBlock(split.from.ir)),
    section(`IR of #${split.to.id}`, irBlock(split.to.ir)),
  ];
}

/** The module's time by what the kernels' roots do: all matmuls together, whatever their shapes. */
function timeByKind() {
  const kindOf = ({ dispatches, ops, name }) => {
    const root = dispatches[0]?.root ?? ops[0];
    return root ? opName(root).replace(/^\w+\.|\(.*/g, "") : name;
  };
  const kinds = [...Map.groupBy(report.kernels, kindOf)]
    .map(([kind, kernels]) => ({ kind, kernels, time: timeOf(kernels) }))
    .sort((a, b) => b.time - a.time);
  const row = (each) =>
    el(
      "div.rule.kind",
      { style: `--share: ${100 * shareOf(each)}%` },
      el("span", {}, each.kind),
      el("span.muted", {}, counted(each.kernels.length, "kernel")),
      el("span.size", {}, percent(shareOf(each))),
    );
  return section(
    `${report.profiled ? "Time" : "Estimated time"} by kind of kernel`,
    firstFew(kinds, row, 6),
  );
}

function functionDetails(fn) {
  const remedies = remedyCards(fn.splits, true);
  const none = fn.splits.length ? "No split has a hint." : "Nothing is split.";
  return [
    el("h3", {}, `@${fn.name}`),
    facts({ Location: fn.location, Policy: fn.policy }),
    el(
      "p.muted",
      {},
      report.kernels.length > 0 &&
        "Select a kernel for its nodes, and for why it was cut that way. ",
      "A split is a tensor that is made in one dispatch and read in another. ",
      "Select a split for the rule that decided it, or a dispatch for its ops and IR.",
    ),
    section("What would fuse more", remedies.length ? remedies : el("p.muted", {}, none)),
    report.time > 0 && timeByKind(),
  ];
}

const DETAILS = {
  kernel: kernelDetails,
  dispatch: dispatchDetails,
  split: splitDetails,
  outside: (op) => [el("h3", {}, "In no dispatch"), opCard(op, false)],
};

function drawDetails({ fn, selected }) {
  const pane = byId("details");
  const hadFocus = pane.contains(document.activeElement);
  fill(pane, selected ? DETAILS[selected.is](selected) : functionDetails(fn));
  pane.scrollTop = 0;
  if (hadFocus) pane.focus();
}
