// The page's state, and everything that changes it. The address holds the selection.

const functions = JSON.parse(byId("data").textContent);
const state = { fn: null, selected: null, rule: null, tab: "split", found: null };
const graph = new RowWindow(byId("graph"), ROW_HEIGHT, (...rows) => drawGraph(state, ...rows));
const results = new RowWindow(byId("results"), RESULT_HEIGHT, (...rows) =>
  drawResults(state, ...rows),
);

function showFunction(index) {
  Object.assign(state, { fn: link(functions[index]), selected: null, rule: null });
  document.title = `@${state.fn.name}: dispatch report`;
  byId("function").selectedIndex = index;
  graph.reset(state.fn.dispatches.length);
  drawTotals(state);
  drawButtons(state);
  filter("split");
  drawViewport(graph);
}

/** Searches again, and shows the wanted tab unless only another has results. */
function filter(wanted) {
  const found = (state.found = search(state.fn, byId("search").value, state.rule));
  showTab([wanted, ...Object.keys(TABS)].find((tab) => found[tab].length) ?? wanted);
  graph.redraw();
  drawOverview(state);
}

function showTab(tab) {
  state.tab = tab;
  markButtons(state);
  results.reset(state.found[tab].length);
  revealResult();
}

function revealResult() {
  const place = state.found[state.tab].indexOf(state.selected);
  if (place >= 0) results.reveal(place);
  results.redraw();
}

function searchFor(query) {
  byId("search").value = query;
  state.rule = null;
  filter("split");
}

function toggleRule(rule) {
  state.rule = state.rule === rule ? null : rule;
  filter("split");
}

function show(item) {
  state.selected = item;
  if (item?.kind === "dispatch") graph.reveal(item.row);
  if (item?.kind === "split") [item.from, item.to].forEach((end) => graph.reveal(end.row));
  // Rows are made anew, so the focus moves from a row to the list that holds it.
  document.activeElement.closest(".scroller")?.focus();
  graph.redraw();
  revealResult();
  drawDetails(state);
}

/** Clicks go into the browser's history. Steps with the keys are too many for that. */
function select(item, record = "pushState") {
  show(item);
  const address = `#function=${functions.indexOf(state.fn)}${item ? `&${item.kind}=${item.id}` : ""}`;
  if (address !== location.hash) history[record](null, "", address);
}

function showAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const field = (name) => parseInt(fields.get(name));
  const index = functions[field("function")] ? field("function") : 0;
  if (functions[index] !== state.fn) showFunction(index);
  const { numbered, splits, outside } = state.fn;
  show(numbered.get(field("dispatch")) ?? splits[field("split")] ?? outside[field("outside")]);
}

function stepTo(item) {
  if (item) select(item, "replaceState");
}

function stepResult(by) {
  const items = state.found[state.tab];
  stepTo(items[items.includes(state.selected) ? items.indexOf(state.selected) + by : 0]);
}

function stepDispatch(by) {
  const row = (state.selected?.to ?? state.selected)?.row;
  stepTo(state.fn.dispatches[row === undefined ? Math.ceil(graph.visible[0]) : row + by]);
}

function clear() {
  const filtered = state.rule || byId("search").value;
  byId("search").value = "";
  state.rule = null;
  filter(state.tab);
  if (!filtered) select(null);
}

const KEYS = {
  "/": () => byId("search").select(),
  Escape: clear,
  n: () => stepResult(1),
  p: () => stepResult(-1),
  j: () => stepDispatch(1),
  k: () => stepDispatch(-1),
  h: () => stepTo(state.selected?.from ?? state.selected?.inputs?.[0]),
  l: () => stepTo(state.selected?.to ?? state.selected?.outputs?.[0]),
};

function enterResults() {
  byId("results").focus();
  stepTo(state.found[state.tab][0]);
}

/** The keys of each place that can have the focus. The search box keeps the letters. */
const KEYS_AT = {
  search: { Escape: clear, Enter: enterResults, ArrowDown: enterResults },
  results: { ...KEYS, ArrowDown: KEYS.n, ArrowUp: KEYS.p },
  graph: { ...KEYS, ArrowDown: KEYS.j, ArrowUp: KEYS.k, ArrowLeft: KEYS.h, ArrowRight: KEYS.l },
};

function onKey(event) {
  const action = (KEYS_AT[event.target.id] ?? KEYS)[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  event.preventDefault();
  action();
}

function start() {
  const option = (fn) => el("option", {}, `@${fn.name} (${number(fn.dispatches.length)})`);
  fill(byId("function"), functions.map(option)).onchange = (event) => {
    showFunction(event.target.selectedIndex);
    select(null);
  };
  byId("search").oninput = ({ target }) =>
    filter(/^\s*#?\d+\s*$/.test(target.value) ? "dispatch" : state.tab);
  byId("graph").addEventListener("scroll", () => drawViewport(graph));
  byId("overview").onpointerdown = byId("overview").onpointermove = (event) =>
    scrollFromOverview(graph, event);
  addEventListener("resize", () => (drawOverview(state), drawViewport(graph)));
  addEventListener("keydown", onKey);
  addEventListener("popstate", showAddress);
  showAddress();
}

if (functions.length) start();
else
  for (const node of document.querySelectorAll("main, footer, select, input, #no-functions"))
    node.hidden = !node.hidden;
