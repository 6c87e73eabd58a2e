// Links a function's dispatches and splits to each other, and searches them.

const COLORS = 10;

function link(fn) {
  if (fn.ruleNamed) return fn;
  fn.ruleNamed = new Map(fn.rules.map((rule) => [rule.rule, rule]));
  fn.rules.forEach((rule, rank) => (rule.color = Math.min(rank, COLORS - 1)));
  fn.numbered = new Map(fn.dispatches.map((dispatch) => [dispatch.id, dispatch]));
  fn.dispatches.forEach((dispatch, row) =>
    Object.assign(dispatch, { kind: "dispatch", row, inputs: [], outputs: [] }),
  );
  fn.outside.forEach((op, id) => Object.assign(op, { kind: "outside", id }));
  fn.splits.forEach((split, id) => {
    const [from, to] = [split.producer, split.consumer].map((end) => fn.numbered.get(end.dispatch));
    Object.assign(split, { kind: "split", id, from, to, total: fn.ruleNamed.get(split.rule) });
    from.outputs.push(split);
    to.inputs.push(split);
  });
  fn.lanes = assignLanes(fn.dispatches);
  return fn;
}

const opWords = (op) => [op.name, op.location, op.rule, op.reason];

const hintPhrase = (hint) => `fuse with ${hint}.`;

const WORDS = {
  dispatch: (dispatch) => [...dispatch.ops.flatMap(opWords), dispatch.ir],
  outside: opWords,
  split: (split) => [
    ...[split.producer, split.consumer].flatMap((end) => [end.op, end.location]),
    ...[split.rule, split.reason, split.type, split.size, ...split.through],
    ...split.hints.map(hintPhrase),
  ],
};

/** `12` and `#12` mean that dispatch. Any other term is a piece of text, in either case. */
function matchesTerm(item, term) {
  if (/^#?\d+$/.test(term)) {
    const dispatches = { dispatch: [item], split: [item.from, item.to], outside: [] }[item.kind];
    return dispatches.some((dispatch) => dispatch.id === Number(term.replace("#", "")));
  }
  item.text ??= WORDS[item.kind](item).join("\n").toLowerCase();
  return item.text.includes(term);
}

/** What has every word or "phrase". A rule keeps its splits and the dispatches at their ends. */
function search(fn, query, rule) {
  const terms = [...query.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)].map((m) => m[1] ?? m[0]);
  const matches = (item) => terms.every((term) => matchesTerm(item, term));
  const ruled = (split) => !rule || split.total === rule;
  const touched = (dispatch) =>
    !rule || dispatch.inputs.some(ruled) || dispatch.outputs.some(ruled);
  const found = {
    split: fn.splits.filter(ruled).filter(matches),
    dispatch: fn.dispatches.filter(touched).filter(matches),
    outside: rule ? [] : fn.outside.filter(matches),
  };
  const ends = found.split.flatMap((split) => [split.from, split.to]);
  return { ...found, lit: new Set([...found.split, ...found.dispatch, ...ends]) };
}
