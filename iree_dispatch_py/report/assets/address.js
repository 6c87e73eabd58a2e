// The address holds the whole view, so that a link, a reload and Back all restore it.

function addressOf({ fn, tab, query, filter, sort, selected }) {
  const fields = new URLSearchParams({ function: fn.id, tab });
  if (query) fields.set("search", query);
  if (filter) fields.set(filter.is, filter.id);
  if (sort !== DEFAULT_SORT) fields.set("sort", sort);
  if (selected) fields.set(selected.is, selected.id);
  return `#${fields}`;
}

/** The view that an address asks for, and the parts of it that this report lacks. */
function viewAt(address) {
  const fields = new URLSearchParams(address.slice(1));
  const missing = [];
  const find = (kind, items) => {
    if (!fields.has(kind)) return null;
    const item = items.find(({ id }) => String(id) === fields.get(kind));
    if (!item) missing.push(`${KIND_NAMES[kind] ?? kind} ${fields.get(kind)}`);
    return item;
  };
  const named = find("function", report.functions);
  const fn = named ?? report.functions[report.busiest];
  // The numbers of another function would select something that the link did not mean.
  const findHere = (kind, items) => (named === undefined ? null : find(kind, items));
  const selected =
    find("kernel", report.kernels) ??
    findHere("dispatch", fn.dispatches) ??
    findHere("split", fn.splits) ??
    findHere("outside", fn.outside);
  const view = {
    fn,
    tab: [fields.get("tab"), selected?.is, ...tabs].find((tab) => tabs.includes(tab)),
    query: fields.get("search") ?? "",
    filter: findHere("rule", fn.rules) ?? findHere("hint", fn.hints) ?? null,
    sort: isSortOrder(fields.get("sort")) ? fields.get("sort") : DEFAULT_SORT,
    selected: selected ?? null,
  };
  return { view, missing };
}

const KIND_NAMES = { outside: "outside op" };

let currentRun = null;

/** Steps of one `run`, such as the letters of a search, share one entry in the history. */
function recordAddress(view, run, placeLeft) {
  const address = addressOf(view);
  if (address === location.hash) return;
  if (run && run === currentRun) history.replaceState(null, "", address);
  else {
    history.replaceState(placeLeft, "");
    history.pushState(null, "", address);
  }
  currentRun = run;
}

const PANES = ["kernels", "results", "graph", "details"];

/** How far each pane is scrolled, and which pane has the focus, with the button in it. */
function currentPlace() {
  const focused = document.activeElement;
  const pane = PANES.find((id) => byId(id).contains(focused));
  const button = [...byId("details").querySelectorAll("button")].indexOf(focused);
  return { scrolls: PANES.map((id) => byId(id).scrollTop), pane, button };
}

function returnTo({ scrolls, pane, button }) {
  PANES.forEach((id, i) => (byId(id).scrollTop = scrolls[i]));
  const target = byId("details").querySelectorAll("button")[button] ?? byId(pane) ?? listElement();
  target.focus({ preventScroll: true });
}
