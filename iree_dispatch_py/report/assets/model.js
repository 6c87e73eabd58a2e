// Links the report's kernels, dispatches and splits to each other. `is` says which an item is.

const COLORS = 10;

function linkReport(data) {
  for (const kernel of data.kernels)
    Object.assign(kernel, { is: "kernel", id: kernel.name, dispatches: [] });
  const kernelNamed = new Map(data.kernels.map((kernel) => [kernel.name, kernel]));
  data.functions.forEach((fn, id) => linkFunction(Object.assign(fn, { id }), kernelNamed));
  for (const kernel of data.kernels) {
    const costliestFirst = (side) =>
      kernel.dispatches.flatMap((dispatch) => dispatch[side]).sort((a, b) => a.id - b.id);
    const ops = [...kernel.dispatches.flatMap(({ root, ops }) => [root, ...ops]), ...kernel.ops];
    kernel.nodes = [...new Set(ops.flatMap((op) => op.nodes))];
    Object.assign(kernel, { inputs: costliestFirst("inputs"), outputs: costliestFirst("outputs") });
  }
  for (const step of data.steps) step.kernels = step.kernels.map((name) => kernelNamed.get(name));
  return { ...data, time: data.kernels.reduce((sum, kernel) => sum + kernel.time, 0) };
}

function linkFunction(fn, kernelNamed) {
  fn.rules.forEach((rule, rank) =>
    Object.assign(rule, { is: "rule", id: rule.rule, color: Math.min(rank, COLORS - 1), bytes: 0 }),
  );
  fn.hints.forEach((hint) => Object.assign(hint, { is: "hint", id: hint.flags, fn, splits: [] }));
  fn.outside.forEach((op, id) => Object.assign(op, { is: "outside", id, fn }));
  fn.dispatches.forEach((dispatch, row) => {
    const kernel = kernelNamed.get(dispatch.kernel);
    Object.assign(dispatch, { is: "dispatch", fn, row, kernel, inputs: [], outputs: [] });
    kernel?.dispatches.push(dispatch);
  });

  const ruleNamed = new Map(fn.rules.map((rule) => [rule.rule, rule]));
  const hintWith = new Map(fn.hints.map((hint) => [hint.flags, hint]));
  const numbered = new Map(fn.dispatches.map((dispatch) => [dispatch.id, dispatch]));
  const repeats = [];
  fn.splits.forEach((split, id) => {
    const [from, to] = [split.producer, split.consumer].map((end) => numbered.get(end.dispatch));
    Object.assign(split, { is: "split", id, fn, from, to, total: ruleNamed.get(split.rule) });
    split.hints = split.hints.map((flags) => hintWith.get(flags));
    for (const hint of split.hints) hint.splits.push(split);
    (split.repeats = repeats[split.group] ??= []).push(split);
    split.total.bytes += bytesOf([split]);
    from.outputs.push(split);
    to.inputs.push(split);
  });
  fn.lanes = assignLanes(fn.dispatches);
}

const dispatchesOf = (item) =>
  ({ kernel: item.dispatches, dispatch: [item], split: [item.from, item.to] })[item.is] ?? [];

const splitsAt = (item) => [...new Set([...item.inputs, ...item.outputs])];

const bytesOf = (splits) =>
  splits.reduce((sum, split) => sum + (split.bytes ?? split.estimated_bytes), 0);

/** The splits in lists of repeats, with the most bytes first. */
const byRepeats = (splits) =>
  [...Map.groupBy(splits, (split) => split.repeats).values()].sort(([a], [b]) => a.group - b.group);

/** One row stands for all the repeats of a split. */
const standsFor = (item, selected) =>
  item === selected || (item.is === "split" && item.repeats === selected?.repeats);

/** The items of the current tab, one for each row. */
function listed({ tab, found, sort }) {
  if (tab === "kernel") return sortedKernels(found.kernel, sort);
  return tab === "split" ? found.repeats.map(([first]) => first) : found[tab];
}
