// The pane that explains what is selected.

const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const ruleTag = (name) => el("code.tag", {}, name);
const reasonCard = ({ rule, reason }) => el("div.card", {}, ruleTag(rule), el("p", {}, reason));
const dispatchLink = (dispatch) =>
  el("button.number", { onclick: () => select(dispatch) }, `#${dispatch.id}`);

function facts(pairs) {
  const shown = Object.entries(pairs).filter(([, value]) => value);
  return el(
    "dl",
    {},
    shown.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );
}

// For colour only: every character is shown whether or not it matches.
const IR_TOKEN =
  /("(?:[^"\\\n]|\\.)*")|([%^@][\w.$#-]+)|\b((?:tensor|memref|vector)<[^<>\n]*>)|\b([a-z_]\w*(?:\.[a-z_]\w*)+)/;
const IR_CLASSES = [null, "string", "value", "type", "op"];
const MAX_COLORED_IR = 50_000;

function irBlock(ir) {
  const token = (text, i) => {
    const kind = IR_CLASSES[i % IR_CLASSES.length];
    return text && kind ? el(`span.${kind}`, {}, text) : text;
  };
  const line = (text) => {
    const style = `--indent: ${text.search(/[^ ]|$/) + 4}ch`;
    return el("span.line", { style }, text.split(IR_TOKEN).map(token));
  };
  return el("pre", {}, ir.length > MAX_COLORED_IR ? ir : ir.split(/(?<=\n)/).map(line));
}

function opCard(op, isRoot) {
  const head = [el("b", {}, op.name), isRoot && el("span.badge", {}, "root"), ruleTag(op.rule)];
  return el(
    "div.card.op",
    {},
    el("div.head", {}, head),
    el("p", {}, op.reason),
    el("div.where", {}, op.location),
  );
}

function endCard(role, end, dispatch) {
  const head = [dispatchLink(dispatch), el("b", {}, end.op), el("span.muted", {}, role)];
  return el("div.card.end", {}, el("div.head", {}, head), el("div.where", {}, end.location));
}

function splitList(title, splits) {
  return splits.length > 0 && section(title, splits.map(resultButton));
}

const DETAILS = {
  dispatch: (dispatch) => [
    el("h3", {}, `Dispatch #${dispatch.id}`),
    facts({ Reads: dispatch.reads, Writes: dispatch.writes }),
    section(
      "Ops, and why each is here",
      dispatch.ops.map((op) => opCard(op, sameOp(op, dispatch.root))),
    ),
    section("IR", irBlock(dispatch.ir)),
    splitList("Split from its producers", dispatch.inputs),
    splitList("Split from its consumers", dispatch.outputs),
  ],
  split: (split) => [
    el("h3", {}, `Split #${split.from.id} → #${split.to.id}`),
    el("div.verdict", { style: ruleColor(split.total) }, reasonCard(split)),
    split.hints.map((hint) => el("p.hint", {}, "They fuse with ", el("code", {}, hint))),
    facts({
      Tensor: el("code", {}, split.type),
      Moves: split.bytes >= 1024 ? `${split.size} (${number(split.bytes)} bytes)` : split.size,
      Through: split.through.join(" → "),
    }),
    split.also.length > 0 && section("Also refused by", split.also.map(reasonCard)),
    section(
      "Ends",
      endCard("makes it", split.producer, split.from),
      endCard("reads it", split.consumer, split.to),
    ),
    section(`IR of #${split.from.id}`, irBlock(split.from.ir)),
    section(`IR of #${split.to.id}`, irBlock(split.to.ir)),
  ],
  outside: (op) => [el("h3", {}, "In no dispatch"), opCard(op, false)],
};

function functionDetails(fn) {
  const counts = new Map();
  for (const hint of fn.splits.flatMap((split) => split.hints))
    counts.set(hint, (counts.get(hint) ?? 0) + 1);
  const line = ([hint, count]) =>
    el(
      "button.hint",
      { onclick: () => searchFor(`"${hintPhrase(hint)}"`) },
      `${counted(count, "split fuses", "splits fuse")} with `,
      el("code", {}, hint),
    );
  return [
    el("h3", {}, `@${fn.name}`),
    facts({ Location: fn.location, Policy: fn.policy }),
    el(
      "p.muted",
      {},
      "A split is a tensor that is made in one dispatch and read in another. ",
      "Select a split for the rule that decided it, or a dispatch for its ops and IR.",
    ),
    counts.size > 0 &&
      section("What would fuse more", [...counts].sort((a, b) => b[1] - a[1]).map(line)),
  ];
}

function drawDetails({ fn, selected }) {
  const pane = byId("details");
  const hadFocus = pane.contains(document.activeElement);
  fill(pane, selected ? DETAILS[selected.kind](selected) : functionDetails(fn));
  pane.scrollTop = 0;
  if (hadFocus) pane.focus();
}
