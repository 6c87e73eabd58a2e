// What the details show while no kernel is selected: the tuning, and what to do next.

const STEP_KERNELS_SHOWN = 5;

const factor = (value) => `${value.toFixed(value >= 1.1 || value < 0.9 ? 2 : 3)}×`;

function trialList(title, trials) {
  const row = ({ change, speedup }) =>
    el("div.trial", {}, el("b", {}, factor(speedup)), el("span", {}, change));
  return trials.length > 0 && section(title, firstFew(trials, row));
}

function tuningDetails({ text, kept, left_out }) {
  const note = "Each factor is over the best build until then, as the search roughly measured it.";
  return [
    el("h3", {}, "Tuning"),
    el("p.tuning", {}, text),
    trialList("Kept", kept),
    trialList("Tried and left out", left_out),
    kept.length + left_out.length > 0 && el("small", {}, note),
  ];
}

/** Only a step that can be typed is coloured as one. */
function adviceCard({ flags, command }, lead, ...rest) {
  const typed = command ?? flags.join(" ");
  return el(
    `div.remedy.${typed ? "step" : "no-step"}`,
    {},
    el("p", {}, lead),
    typed && copyable(typed),
    command && el("small", {}, "Give it the model, its inputs, IREE's flags and -o FILE."),
    rest,
  );
}

function stepCard({ text, advice, kernels }) {
  const row = ([cause, alike]) =>
    el("div.concerned", {}, el("div.links", {}, firstFew(alike, kernelLink, STEP_KERNELS_SHOWN)), cause);
  const byCause = [...Map.groupBy(kernels, (kernel) => kernel.advice.cause)];
  const causes = kernels.length ? byCause.map(row) : advice.cause;
  return adviceCard(advice, el("b", {}, text), causes);
}

function summaryDetails() {
  const otherwise = report.profiled
    ? "This report has no advice. Select a kernel for its ops and splits."
    : "Build with --profile to measure each kernel, and to be told what would make it quicker.";
  return [
    report.tuning && tuningDetails(report.tuning),
    el("h3", {}, "What to do next"),
    report.steps.length ? report.steps.map(stepCard) : el("p", {}, otherwise),
    el("p.muted", {}, "A kernel is one compiled piece of the model. Select one for its nodes and ops."),
  ];
}
