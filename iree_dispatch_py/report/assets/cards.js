// The pieces that the details are made of.

const ITEMS_SHOWN = 8;
const COPIED_SHOWN_MS = 1500;

const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const ruleTag = (name) => el("code.tag", {}, name);
const reasonCard = ({ rule, reason }) => el("div.card", {}, ruleTag(rule), el("p", {}, reason));
const kernelLink = (kernel) => kernel && linkButton(() => select(kernel), kernel.label);

/** Dispatches that share a kernel share its name, and differ in their place among its calls. */
function callOf(dispatch) {
  const calls = dispatch.kernel?.dispatches ?? [];
  return calls.length > 1 ? `call ${calls.indexOf(dispatch) + 1} of ${calls.length}` : "";
}

const dispatchName = (dispatch) => [dispatch.label, callOf(dispatch)].filter(Boolean).join(", ");
const dispatchLink = (dispatch, text = dispatchName(dispatch)) =>
  el("button.number", { onclick: () => select(dispatch) }, text);

function facts(pairs) {
  const shown = Object.entries(pairs).filter(([, value]) => value);
  return el(
    "dl",
    {},
    shown.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );
}

/** The first few items, and a button that draws the rest. */
function firstFew(items, draw, count = ITEMS_SHOWN) {
  if (items.length <= count + 1) return items.map(draw);
  const expand = () => {
    byId("details").focus({ preventScroll: true });
    more.replaceWith(...items.slice(count).map(draw));
  };
  const more = el("button.link.more", { onclick: expand }, `${number(items.length - count)} more`);
  return [items.slice(0, count).map(draw), more];
}

/** Text to paste elsewhere. It is also selected, for a browser that keeps the clipboard closed. */
function copyable(text) {
  const code = el("code", {}, text);
  const onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), COPIED_SHOWN_MS);
  };
  const button = el("button.copy", { onclick }, "Copy");
  return el("div.copyable", {}, code, button);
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

const placeLines = ({ nodes, location }) => [
  nodes.length > 0 && el("div.nodes", {}, nodes.join(", ")),
  !nodes.includes(location) && el("div.where", {}, location),
];

/** A kernel that no dispatch launches has ops without a rule. */
function opCard(op, isRoot) {
  const head = [el("b", {}, opName(op)), isRoot && el("span.badge", {}, "root")];
  return el(
    "div.card.op",
    {},
    el("div.head", {}, head, op.rule && ruleTag(op.rule)),
    op.reason && el("p", {}, op.reason),
    placeLines(op),
    op.reversal &&
      el(
        "details.reversal",
        {},
        el("summary", {}, "Plan entry that splits it off"),
        el("p.caveat", {}, `It changes ${counted(op.reversal_places, "place")}. `, report.splitting_caveat),
        copyable(op.reversal),
      ),
  );
}

const opCards = ({ ops, root }) => firstFew(ops, (op) => opCard(op, root && sameOp(op, root)));

function endCard(role, end, dispatch) {
  const head = [dispatchLink(dispatch), el("b", {}, opName(end)), el("span.muted", {}, role)];
  return el("div.card.end", {}, el("div.head", {}, head), placeLines(end));
}

/** Repeats once, each with the reason that it gives. */
function splitList(title, splits) {
  const row = (repeats) => {
    const button = repeatsButton(repeats);
    button.append(el("span.reason", {}, repeats[0].reason));
    return button;
  };
  return splits.length > 0 && section(title, firstFew(byRepeats(splits), row, 4));
}

const remedy = (style, lead, text, note) =>
  el(`div.remedy.${style}`, {}, el("p", {}, lead), text, note && el("small", {}, note));

const CAVEAT = "It changes the whole model and was not compiled, so it may be slower or fail.";

/** With a `lead` about some of its splits, the card gives those of the whole function below. */
function hintCard(hint, lead) {
  const show = () => chooseTab("split", { fn: hint.fn, filter: hint, query: "" });
  const fused = [linkButton(show, counted(hint.splits.length, "split")), `, ${hint.moved} in all`];
  const flags = hint.fn.has_flags ? copyable(hint.flags) : el("code", {}, hint.flags);
  return remedy("hint", lead ?? ["Fuses ", fused], flags, [
    lead && ["It fuses ", fused, ". "],
    CAVEAT,
  ]);
}

function otherPassCard({ name, flags }) {
  const lead = ["IREE's earlier pass ", el("code", {}, name), " may remove this split with"];
  return remedy("other-pass", lead, copyable(flags.join(" ")), CAVEAT);
}

/** The entry that fuses a split, and how far it reaches; or why there is none. */
function entryCard({ reversal, caveat, reach }) {
  if (!reversal) return el("p.no-entry", {}, caveat ?? "This report has no plan entry for it.");
  return remedy(
    caveat ? "reversal.risky" : "reversal",
    ["This entry of a plan fuses them", reach, ". ", caveat && el("b.caveat", {}, caveat)],
    copyable(reversal),
    "Paste it at the end of the file that --plan names. It was not compiled or timed.",
  );
}

function triedNote({ tried, other_pass }) {
  const pass = other_pass?.flags.length === 0 ? [`IREE's pass ${other_pass.name}`] : [];
  const all = [...tried, ...pass].join(", ");
  return all && el("details.tried", {}, el("summary", {}, "Tried in vain"), el("p", {}, all));
}
