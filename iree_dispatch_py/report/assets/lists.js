// The totals, the tabs, the summary by rule, and the list of what the search found.

const RESULT_HEIGHT = 46;
const HIDING_PLACES_SHOWN = 4;
const TABS = {
  kernel: ["Kernels", "The distinct kernels of the whole module"],
  split: ["Splits", "Tensors made in one dispatch and read in another, costliest first"],
  dispatch: ["Dispatches", "In program order"],
  outside: ["Outside", "Compute ops that are in no dispatch"],
};

function drawTotals({ fn }) {
  fill(byId("totals"), [
    el("span", {}, "policy ", el("b", {}, fn.policy)),
    el("span", {}, counted(fn.dispatches.length, "dispatch", "dispatches")),
    el("span", {}, counted(fn.splits.length, "split")),
    bytesOf(fn.splits) > 0 && el("span", {}, el("b", {}, fn.moved), " moved"),
    report.assumption && el("span", {}, report.assumption),
  ]);
}

function ruleButton(fn, rule) {
  const share = (100 * rule.bytes) / (fn.rules[0].bytes || 1);
  const onclick = () => narrow({ filter: state.filter === rule ? null : rule }, "split");
  return el(
    "button.rule",
    { onclick, style: `${ruleColor(rule)}; --share: ${share}%` },
    el("span.name", { title: rule.rule }, rule.rule),
    el("span.muted", {}, number(rule.splits)),
    el("span.size", {}, rule.moved),
  );
}

// The buttons of rules and tabs are marked and not made anew, so that they keep the focus.
function drawRules({ fn }) {
  const none = !fn.rules.length && el("p.empty", {}, "No tensor passes between dispatches.");
  fill(byId("rules"), [fn.rules.map((rule) => ruleButton(fn, rule)), none]);
}

function drawTabs() {
  const button = (tab) => {
    const [name, title] = TABS[tab];
    return el("button", { onclick: () => chooseTab(tab), title }, name, " ", el("small"));
  };
  fill(byId("tabs"), tabs.map(button));
}

function markButtons({ fn, filter, tab, found }) {
  fn.rules.forEach((rule, i) => (byId("rules").children[i].ariaPressed = rule === filter));
  tabs.forEach((each, i) => {
    const button = byId("tabs").children[i];
    button.ariaPressed = each === tab;
    button.lastChild.textContent = number(found[each].length);
  });
}

/** Says which filter holds, and where the search has matches that are not shown. */
function drawNarrowing(state) {
  const { filter, chosenTab } = state;
  const hidden = (state.found.hidden = hiddenMatches(state));
  const way = ({ count, where, changes }) =>
    linkButton(() => narrow(changes, chosenTab), `${counted(count, "match", "matches")} ${where}`);
  const more = hidden.length - HIDING_PLACES_SHOWN;
  fill(byId("narrowing"), [
    filter &&
      el(
        "button.filter",
        { onclick: () => go({ filter: null }), title: "Remove the filter" },
        filter.is === "rule" ? "Split by " : "Fused by ",
        el("code", {}, filter.id),
      ),
    hidden.slice(0, HIDING_PLACES_SHOWN).map(way),
    more > 0 && el("span.muted", {}, `and some in ${counted(more, "more function")}`),
  ]);
}

function emptyNote({ query, filter, found }) {
  const reasons = [
    [!query && !filter, "There are none."],
    [tabs.some((tab) => found[tab].length), "The matches are under another tab."],
    [found.hidden.length, "The matches are hidden; see above."],
    [true, "Nothing matches."],
  ];
  return el("p.empty", {}, reasons.find(([holds]) => holds)[1]);
}

const hintMark = (splits) =>
  splits.some((split) => split.hints.length) &&
  el("span.fusable", { title: "Another option fuses a split here" }, "hint");

/** `cells` are a headline, what stands at its right, and the same for a second line. */
function resultButton(item, ...cells) {
  const spans = cells.map((cell) => el("span", {}, cell));
  return el("button.result", { onclick: () => select(item) }, spans);
}

const shortName = (op) => el("span", { title: opName(op) }, opName(op).replace(/^\w+\./, ""));

function repeatsButton(splits) {
  const [split] = splits;
  const repeated = splits.length > 1;
  return resultButton(
    split,
    el("span.pair", {}, [split.producer, split.consumer].map(shortName)),
    [repeated && el("span.times", {}, `${number(splits.length)} × `), split.size],
    [el("span.name", { style: ruleColor(split.total) }, split.rule), hintMark(splits)],
    endsOf(split),
  );
}

const RESULT_BUTTONS = {
  split: repeatsButton,
  dispatch: (dispatch) => {
    const { label, root } = dispatch;
    return resultButton(dispatch, opName(root), label, source(root), callOf(dispatch));
  },
  outside: (op) => resultButton(op, opName(op), "", source(op), op.rule),
};

function drawResults(state, first, end) {
  const { found, tab, selected } = state;
  if (tab === "kernel") return null;
  if (!found[tab].length) return emptyNote(state);
  return (tab === "split" ? found.repeats : found[tab]).slice(first, end).map((row) => {
    const button = Object.assign(RESULT_BUTTONS[tab](row), { tabIndex: -1 });
    button.classList.toggle("chosen", standsFor(row[0] ?? row, selected));
    return button;
  });
}
