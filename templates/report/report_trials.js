// What only trials can tell: which parameters matter, and which configs failed.

const ENOUGH_CONFIGS = 3;
const CAUSES = {
  compile_error: "Did not compile",
  over_limit: "Over a limit of the device",
  wrong_output: "Wrong output",
  crashed: "Crashed",
  timed_out: "Timed out",
  out_of_memory: "Out of memory",
  bad_timer: "Unusable timer",
};

function noTrials(gpus) {
  const names = gpus.length > LOOKS ? count(gpus.length, "GPU") : gpus.map(gpuName).join(", ");
  return empty(`No trials for ${names}. Shipped results and dumps of `,
    "winners hold none: run ", code("vectune tune"), " on the GPU to record them.");
}

/**
 * What a wrong choice typically costs, in percent: the median over all values but the best. A value
 * that was tried in few configs may be slow for its company, so it counts only if all are such.
 */
function penalty({ values }) {
  const others = values.slice(1);
  const wellTried = others.filter(({ configs }) => configs >= ENOUGH_CONFIGS);
  const firm = wellTried.length > 0;
  const costs = (firm ? wellTried : others).map(({ ratio }) => percent(ratio));
  const middle = (costs.length - 1) / 2;
  return { firm, cost: (costs[Math.floor(middle)] + costs[Math.ceil(middle)]) / 2 };
}

function heatCell(parameter) {
  if (!parameter) return html("td", { class: "note" }, "–");
  const { firm, cost } = penalty(parameter);
  const text = cost.toFixed(cost < 100 ? 1 : 0);
  const tip = lines(parameter.values.map(({ value, ratio, configs }) =>
    `${parameter.name}=${value}: +${percent(ratio).toFixed(1)}%, best of ${count(configs, "config")}`));
  if (!firm) return html("td", { class: "note", "data-tip": tip }, `(${text})`);
  const style = `--share: ${heatOf(cost)}`;
  return html("td", { style, "data-tip": tip }, text);
}

function heatTable({ gpu, winners }) {
  const tried = winners.filter(({ parameters }) => parameters);
  const all = tried.flatMap(({ parameters }) => parameters);
  const title = html("h3", {}, gpuKey(gpu));
  if (all.length === 0) return [title, empty("No parameter was timed at more than one value.")];
  const weight = (name) =>
    sum(all.filter((each) => each.name === name).map(penalty).map(({ firm, cost }) => firm * cost));
  const names = distinct(all.map(({ name }) => name)).sort((a, b) => weight(b) - weight(a));
  const head = tried.map((winner) =>
    html("th", {}, shapeText(winner), winner.stale && html("div", { class: "warning" }, "stale")));
  const rows = names.map((name) => [
    html("th", { scope: "row" }, code(name)),
    tried.map(({ parameters }) => heatCell(parameters.find((each) => each.name === name))),
  ]);
  return [title, table("heat", [[html("th"), head]], rows)];
}

function parameterTables({ drawn: results }) {
  const hasTrials = ({ winners }) => winners.some(({ parameters }) => parameters);
  const without = results.filter((result) => !hasTrials(result)).map(({ gpu }) => gpu);
  return [
    results.some(hasTrials) && note(
      "The extra time, in percent, of the best config tried with another value than the best: the ",
      "median over those values. A percent or two may be noise. In brackets, no such value was ",
      `tried in ${ENOUGH_CONFIGS} configs, and other parameters may be to blame.`),
    results.filter(hasTrials).map(heatTable),
    without.length > 0 && noTrials(without),
  ];
}

function failureGroup(group) {
  const examples = group.examples.map(({ config, detail, ...problem }) =>
    html("li", {}, code(configText(config)), ` at ${shapeText(problem)}`, html("pre", {}, detail)));
  const more = group.configs - examples.length;
  const summary = html("summary", {}, `${count(group.configs, "config")} of ${workloadText(group)} on `,
    gpuKey(group.gpu), group.stale && html("b", { class: "warning" }, " stale"));
  const rest = more > 0 && html("li", {}, `${more} more, which `, code("vectune db dump"), " lists");
  return html("details", {}, summary, html("ul", {}, examples, rest));
}

/** Those of the view's op and dtype, or with no view, all. */
function failures(view) {
  const shown = data.failures.filter(({ op, dtype }) =>
    !view || (op === view.workload.op && dtype === view.workload.dtype));
  const causes = [...groupBy(shown, ({ cause }) => cause)].map(([cause, groups]) =>
    ({ cause, groups, configs: sum(groups.map(({ configs }) => configs)) }));
  const gpus = view ? view.workload.results.map(({ gpu }) => gpu) : [...data.gpus.keys()];
  const without = gpus.filter((gpu) => data.gpus[gpu].trials === 0);
  const trials = count(sum(data.gpus.map((gpu) => gpu.trials)), "trial");
  const none = view ? "No stored trial of this op and dtype failed." : `No config failed in ${trials}.`;
  return [
    causes.sort((a, b) => b.configs - a.configs).map(({ cause, groups, configs }) => [
      html("h3", {}, `${CAUSES[cause] ?? cause}: ${count(configs, "config")}`),
      groups.map(failureGroup),
    ]),
    without.length < gpus.length && causes.length === 0 && html("p", {}, none),
    without.length > 0 && noTrials(without),
  ];
}
