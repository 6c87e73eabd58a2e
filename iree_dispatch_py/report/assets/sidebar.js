// The totals, the summary by rule, and the list of what the search found.

const RESULT_HEIGHT = 46;
const TABS = { split: "Costliest splits", dispatch: "Dispatches", outside: "Outside" };
const TAB_TITLES = {
  split: "Tensors made in one dispatch and read in another",
  dispatch: "In program order",
  outside: "Compute ops that are in no dispatch",
};

function drawTotals({ fn }) {
  const unknown = fn.rules.reduce((sum, rule) => sum + rule.unknown, 0);
  fill(byId("totals"), [
    el("span", {}, "policy ", el("b", {}, fn.policy)),
    el("span", {}, counted(fn.dispatches.length, "dispatch", "dispatches")),
    el("span", {}, counted(fn.splits.length, "split")),
    unknown < fn.splits.length &&
      el("span", {}, unknown > 0 && "at least ", el("b", {}, fn.moved), " moved"),
    unknown > 0 && el("span", {}, `${counted(unknown, "split")} of unknown size`),
  ]);
}

function ruleButton(fn, rule) {
  const share = (100 * rule.known_bytes) / (fn.rules[0].known_bytes || 1);
  const partly = rule.unknown > 0 && rule.unknown < rule.splits;
  return el(
    "button.rule",
    { onclick: () => toggleRule(rule), style: `${ruleColor(rule)}; --share: ${share}%` },
    el("span.name", { title: rule.rule }, rule.rule),
    el("span.muted", {}, number(rule.splits)),
    el("span.size", {}, rule.size, partly && el("small", {}, `+ ${number(rule.unknown)} unknown`)),
  );
}

/** The buttons last as long as the function is shown, so that they keep the keyboard's focus. */
function drawButtons({ fn }) {
  const none = !fn.rules.length && el("p.empty", {}, "No tensor passes between dispatches.");
  fill(byId("rules"), [fn.rules.map((rule) => ruleButton(fn, rule)), none]);
  const tab = ([kind, name]) =>
    el("button", { onclick: () => showTab(kind), title: TAB_TITLES[kind] }, name, " ", el("small"));
  fill(byId("tabs"), Object.entries(TABS).map(tab));
}

function markButtons({ fn, rule, tab, found }) {
  fn.rules.forEach((each, i) => (byId("rules").children[i].ariaPressed = each === rule));
  Object.keys(TABS).forEach((kind, i) => {
    const button = byId("tabs").children[i];
    button.ariaPressed = kind === tab;
    button.lastChild.textContent = number(found[kind].length);
  });
}

/** For each kind of result: a headline, what stands at its right, and the same for a second line. */
const RESULT_CELLS = {
  split: (split) => [
    `${split.producer.op} → ${split.consumer.op}`,
    split.size,
    el("span.name", { style: ruleColor(split.total) }, split.rule),
    `#${split.from.id} → #${split.to.id}`,
  ],
  dispatch: ({ id, root, ops }) => [
    root.name,
    `#${id}`,
    withoutFolders(root.location),
    counted(ops.length, "op"),
  ],
  outside: (op) => [op.name, "", withoutFolders(op.location), op.rule],
};

function resultButton(item) {
  const cells = RESULT_CELLS[item.kind](item).map((cell) => el("span", {}, cell));
  return el("button.result", { onclick: () => select(item) }, cells);
}

function drawResults({ fn, found, tab, selected }, first, end) {
  if (!found[tab].length) {
    const all = { split: fn.splits, dispatch: fn.dispatches, outside: fn.outside }[tab];
    return el("p.empty", {}, all.length ? "Nothing matches." : "There are none.");
  }
  return found[tab].slice(first, end).map((item) => {
    const button = Object.assign(resultButton(item), { tabIndex: -1 });
    button.classList.toggle("chosen", item === selected);
    return button;
  });
}
