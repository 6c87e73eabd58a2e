// What a query and a filter leave of the report.

const opWords = (op) => [op.name ?? op.op, op.kind, ...op.nodes, op.location, op.rule, op.reason];

const WORDS = {
  kernel: (kernel) => [
    ...[kernel.name, kernel.made_by, kernel.advice?.cause, ...kernel.rewrites],
    ...kernel.ops.flatMap(opWords),
    ...kernel.dispatches.flatMap((dispatch) => dispatch.ops.flatMap(opWords)),
  ],
  dispatch: ({ kernel, label, ops, ir }) => [kernel?.name, label, ...ops.flatMap(opWords), ir],
  outside: opWords,
  split: (split) => [
    ...[split.producer, split.consumer].flatMap(opWords),
    ...[split, ...split.also].flatMap(({ rule, reason }) => [rule, reason]),
    ...[split.from.kernel?.name, split.to.kernel?.name, split.type, split.size, ...split.through],
    ...split.hints.map((hint) => hint.flags),
    split.other_pass?.name,
  ],
};

const textOf = (item) => (item.text ??= WORDS[item.is](item).join("\n").toLowerCase());

/** The item's own ops. The text of a reason names the places of other ops too. */
function placesOf(item) {
  if (item.is === "split") return [item.producer, item.consumer];
  return item.is === "outside"
    ? [item]
    : [item, ...(item.dispatches ?? [])].flatMap(({ ops }) => ops);
}

const isOnLine = (item, file, line, column) =>
  placesOf(item).some(({ location }) => {
    const [, path, ...numbers] = location.toLowerCase().match(/^(.*):(\d+):(\d+)$/s) ?? [];
    return path?.endsWith(file) && numbers[0] === line && (!column || numbers[1] === column);
  });

const hasDispatch = (item, digits) =>
  [item, ...dispatchesOf(item)].some((each) => each.number === Number(digits));

/** `#12` is `dispatch_12`, `net.py:12` a line and `12` either. Any other term is a piece of text. */
function testFor(term) {
  if (/^#\d+$/.test(term)) return (item) => hasDispatch(item, term.slice(1));
  if (/^\d+$/.test(term)) {
    const inName = new RegExp(`[_x]${term}(?!\\d)`);
    return (item) =>
      hasDispatch(item, term) ||
      isOnLine(item, "", term) ||
      (item.is === "kernel" && inName.test(item.name));
  }
  const place = term.match(/^(.*?):(\d+)(?::(\d*))?$/s);
  if (!place) return (item) => hasText(item, term);
  // Node names such as `input:0` have the same form.
  const isNode = (item) =>
    placesOf(item).some(({ nodes }) => nodes.some((node) => node.toLowerCase().endsWith(term)));
  return (item) => isOnLine(item, ...place.slice(1)) || isNode(item);
}

/** A number that ends a name is taken whole: `dispatch_1` and `layer.1` do not find 12. */
function hasText(item, term) {
  if (!/[._]\d+$/.test(term)) return textOf(item).includes(term);
  return textOf(item)
    .split(term)
    .slice(1)
    .some((rest) => !/^\d/.test(rest));
}

const termsOf = (query) =>
  [...query.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)].map((match) => match[1] ?? match[0]);

/** What has every word or "phrase". A rule or a hint keeps its splits and what is at their ends. */
function search(fn, query, filter, kernels = report.kernels) {
  const tests = termsOf(query).map(testFor);
  const matches = (item) => tests.every((test) => test(item));
  const kept = (split) => !filter || split.total === filter || split.hints.includes(filter);
  const touched = (item) => !filter || splitsAt(item).some(kept);
  const found = {
    kernel: kernels.filter(touched).filter(matches),
    split: fn.splits.filter(kept).filter(matches),
    dispatch: fn.dispatches.filter(touched).filter(matches),
    outside: filter ? [] : fn.outside.filter(matches),
  };
  const lit = new Set([...found.split, ...found.dispatch, ...found.split.flatMap(dispatchesOf)]);
  return { ...found, lit, repeats: byRepeats(found.split) };
}

/** The matches that the filter hides, and those of each other function. Each has its way there. */
function hiddenMatches({ fn, query, filter, found }) {
  if (!query.trim()) return [];
  const all = (each) => tabs.reduce((sum, tab) => sum + each[tab].length, 0);
  const filtered = filter && {
    count: all(search(fn, query, null)) - all(found),
    where: "without the filter",
    changes: { filter: null },
  };
  const elsewhere = (other) => ({
    count: all(search(other, query, null, [])),
    where: `in @${other.name}`,
    changes: { fn: other, filter: null, selected: null },
  });
  const others = report.functions.filter((other) => other !== fn);
  return [filtered, ...others.map(elsewhere)].filter((hidden) => hidden?.count);
}
