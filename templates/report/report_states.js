// The cache states of one op side by side, on one GPU.

const ONE_LAUNCH = "A cold or clean time includes the fixed cost of a launch.";
const STATE_NOTES = {
  cold: ONE_LAUNCH,
  clean: ONE_LAUNCH,
  stream: "A stream time is that of one call among many.",
  fed: "A fed time and its bytes include the producer's and the consumer's.",
  warm: "Warm arrays that fit in L2 can beat the DRAM peak.",
};
const STATES = distinct([...Object.keys(STATE_NOTES), ...data.workloads.map(({ cache }) => cache)]);

const inStateOrder = (list) => [...list].sort((a, b) => STATES.indexOf(a.cache) - STATES.indexOf(b.cache));

function allRoundersTable(states, winners) {
  const gain = (ratio) => (ratio && isTie(ratio)
    ? html("td", { class: "note", "data-tip": ratioText(ratio) }, "tie")
    : cell(ratio ? ratioText(ratio) : "–"));
  const rows = winners.map((winner) => {
    const [head, , , , config] = winnerRow(shapeText(winner), winner);
    const gains = states.map((state) => gain(winner.states[state].gain_over_default));
    return [head, gains, gain(winner.gain_over_default), config];
  });
  const head = [
    ["Size", ...states, "Mean"].map((title) => html("th", {}, title)),
    html("th", { class: "config" }, "All-rounder"),
  ];
  return table("winners states", [head], rows);
}

const allRoundersOf = ({ states, result }) =>
  states.flatMap(({ results }) => results.find(({ gpu }) => gpu === result.gpu)?.all_rounders ?? []);

function allRoundersSection(view) {
  const winners = allRoundersOf(view);
  return [
    html("form", {}, gpuChoice(view)),
    note("What an export with no cache state runs, and its gain over the default in each."),
    allRoundersTable(Object.keys(winners[0].states), winners),
  ];
}

function statesSection(view, width) {
  const { gpu } = view.result;
  const series = view.states.flatMap(({ cache, results }) => {
    const winners = results.find((result) => result.gpu === gpu)?.winners;
    return winners ? { name: cache, winners, gpu, look: sideLook(STATES.indexOf(cache)) } : [];
  });
  if (series.length === 1) {
    return [
      html("form", {}, gpuChoice(view)),
      empty(`This GPU has only ${series[0].name} winners. `, code("tune --cache"), " adds others."),
    ];
  }
  const rows = shapesOf(series.flatMap(({ winners }) => winners)).map((size) => [
    html("th", { scope: "row" }, size),
    series.map((each) => figuresCell(each, each.winners.find((winner) => shapeText(winner) === size))),
  ]);
  const head = ["Size", ...series.map(({ name }) => name)].map((title) => html("th", {}, title));
  const inRun = series.map((each) => ({ ...each, winners: inChosenRun(view, each.winners) }));
  return [
    html("form", {}, gpuChoice(view), runPicker(view), legendOf(series)),
    plotPair(view, inRun, width),
    note("Each state has its own winner. ", distinct(series.map(({ name }) => STATE_NOTES[name])).join(" ")),
    html("details", {}, html("summary", {}, "The figures"), table("matrix", [head], rows),
      note(figuresNote(view.workload))),
  ];
}
