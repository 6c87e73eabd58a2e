// The page's state, and the one way to change it.

const report = linkReport(JSON.parse(byId("data").textContent));
const tabs = Object.keys(TABS).filter((tab) => tab !== "kernel" || report.kernels.length);

/** The view that `viewAt` describes, what its search found, and the tab that the user chose. */
const state = {};
const graph = new RowWindow(byId("graph"), ROW_HEIGHT, (...rows) => drawGraph(state, ...rows));
const results = new RowWindow(byId("results"), RESULT_HEIGHT, (...rows) =>
  drawResults(state, ...rows),
);

const listElement = () => byId(state.tab === "kernel" ? "kernels" : "results");

/** Changes the view, and draws again what depends on the change. */
function show(changes) {
  const before = { ...state };
  const changed = (...fields) => fields.some((field) => state[field] !== before[field]);
  Object.assign(state, changes);
  // Rows are made anew, so the focus moves from a row to the list that holds it.
  const focused = document.activeElement.closest(".scroller");

  if (changed("fn")) showFunction();
  if (changed("fn", "query", "filter")) state.found = search(state.fn, state.query, state.filter);
  if (changed("found", "tab", "sort")) showList();
  if (state.tab === "kernel") markKernel(state, changed("selected", "tab"));
  else showPartition(changed("selected", "tab"), changed("query", "filter", "tab"));
  if (changed("fn", "selected") || (changed("tab") && !state.selected)) drawDetails(state);
  focused?.focus({ preventScroll: true });
}

function showFunction() {
  byId("model").textContent = report.model ?? "Dispatch report";
  document.title = `${report.model ?? `@${state.fn.name}`}: dispatch report`;
  byId("function").selectedIndex = state.fn.id;
  graph.reset(state.fn.dispatches.length);
  drawTotals(state);
  drawRules(state);
}

function showList() {
  const onKernels = state.tab === "kernel";
  byId("search").value = state.query;
  document.body.classList.toggle("on-kernels", onKernels);
  markButtons(state);
  drawNarrowing(state);
  if (onKernels) return drawKernels(state);
  results.reset(listed(state).length);
}

function showPartition(newSelection, newMatches) {
  const items = listed(state);
  const place = items.findIndex((item) => standsFor(item, state.selected));
  if (place >= 0) results.reveal(place);
  results.redraw();

  const toMatch = newMatches && (state.query || state.filter);
  if (toMatch) revealInGraph(items[0]);
  if (toMatch ? place >= 0 : newSelection) revealInGraph(state.selected);
  graph.redraw();
}

function revealInGraph(item) {
  for (const dispatch of item ? dispatchesOf(item).slice(0, item.is === "split" ? 2 : 1) : [])
    if (dispatch.fn === state.fn) graph.reveal(dispatch.row);
}

/** Shows a change, and records it in the browser's history. */
function go(changes, run = null) {
  byId("dead-link").hidden = true;
  const place = currentPlace();
  show(changes);
  recordAddress(state, run, place);
}

function select(item, run) {
  const elsewhere = item.fn && item.fn !== state.fn;
  go({ selected: item, ...(elsewhere && { fn: item.fn, filter: null }) }, run);
}

const chooseTab = (tab, changes) => go({ ...changes, tab, chosenTab: tab });

/** Changes what is searched, and shows the wanted tab unless only another has results. */
function narrow(changes, wanted, run) {
  const { fn, query, filter } = { ...state, ...changes };
  const found = search(fn, query, filter);
  go({ ...changes, tab: [wanted, ...tabs].find((tab) => found[tab].length) ?? wanted }, run);
}

function showAddress() {
  const { view, missing } = viewAt(location.hash);
  currentRun = null;
  const message = `The link names ${missing.join(" and ")}, which this report does not have.`;
  Object.assign(byId("dead-link"), { hidden: !missing.length, textContent: message });
  show({ ...view, chosenTab: view.tab });
  if (history.state) returnTo(history.state);
}

function start() {
  const option = (fn) => el("option", {}, `@${fn.name} (${number(fn.dispatches.length)})`);
  fill(byId("function"), report.functions.map(option)).onchange = ({ target }) =>
    go({ fn: report.functions[target.selectedIndex], filter: null, selected: null });
  byId("search").oninput = ({ target: { value } }) =>
    narrow({ query: value }, /^\s*#\d+\s*$/.test(value) ? "dispatch" : state.chosenTab, "search");
  byId("summary").onclick = () => go({ selected: null });
  addEventListener("keydown", onKey);
  addEventListener("popstate", showAddress);
  drawTabs();
  showAddress();
}

if (report.functions.length) start();
else
  for (const node of document.querySelectorAll("main, footer, select, input, #no-functions"))
    node.hidden = !node.hidden;
