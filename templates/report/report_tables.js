// The winners size by size: of one GPU, or of two side by side.

const cell = (...content) => html("td", {}, content);
const heads = (...titles) =>
  titles.map((title) => html("th", title === "Winner" ? { class: "config" } : {}, title));
const sizeHead = (n) => html("th", { scope: "row" }, sizeText(n));

function winnerCells(winner) {
  if (!winner) return [html("td", { class: "config note" }, "not tuned"), cell(), cell()];
  const doubts = doubtsOf(winner).map((doubt) => html("b", { class: "warning" }, ` ${doubt}`));
  const tip = configText(winner.config);
  return [
    html("td", { class: "config", "data-tip": tip }, code(winnerText(winner)), doubts),
    cell(timeText(winner.time_us)),
    cell(winner.bytes ? number(perNanosecond(winner.bytes, winner.time_us.value)) : "–"),
  ];
}

function winnersTable({ gpu, winners }) {
  const rows = winners.map((winner) => [
    sizeHead(winner.n),
    winnerCells(winner),
    cell(winner.gain_over_default ? ratioText(winner.gain_over_default) : "–"),
  ]);
  const head = heads("Size", "Winner", "µs", "GB/s", "Gain");
  return html("details", {}, html("summary", {}, gpuKey(gpu)), table("winners", [head], rows));
}

function winnersTables(workload) {
  const tables = workload.results.map(winnersTable);
  tables[0].open = tables.length === 1;
  return [workload.known && note("A winner is named by where it differs from the default."), tables];
}

function guestText({ basis, cost }) {
  if (basis === "raced") return ratioText(cost);
  return { same_config: "same config", cannot_run: "cannot run", not_raced: "not raced" }[basis];
}

function pairTable(workload, { gpus, sizes }) {
  const winnerAt = (gpu, n) =>
    workload.results.find((result) => result.gpu === gpu).winners.find((each) => each.n === n);
  let unraced = false;
  const rows = sizes.map(({ n, guests }) => {
    const winners = gpus.map((gpu) => winnerAt(gpu, n));
    const both = winners.every(Boolean);
    unraced ||= both && guests.some(({ basis }) => basis === "not_raced");
    const side = (winner, i) => [winnerCells(winner), cell(both ? guestText(guests[i]) : "–")];
    return [sizeHead(n), winners.map(side)];
  });
  const head = [
    [html("th"), gpus.map((gpu) => html("th", { colspan: 4 }, gpuKey(gpu)))],
    [heads("Size"), gpus.map(() => heads("Winner", "µs", "GB/s", "Other's winner"))],
  ];
  const remedy = workload.known
    ? ["Run ", code("vectune tune"), " on that GPU with both GPUs' results in its database."]
    : ["The report cannot price the winners of an op that it does not know."];
  return [
    table("winners", head, rows),
    note("Other's winner: the extra time that the other GPU's winner takes on this one."),
    unraced && note("Not raced: there are no current head-to-head samples. ", remedy),
  ];
}

function comparison(workload) {
  const pairs = workload.comparisons;
  if (pairs.length === 0) return empty("Only one GPU has results for this workload.");
  const body = html("div");
  const show = (pair) => body.replaceChildren(html("div", {}, pairTable(workload, pair)));
  show(pairs[0]);
  const options = pairs.map((pair) => [pair, pair.gpus.map(gpuName).join(" and ")]);
  return [pairs.length > 1 && picker("GPUs", options, pairs[0], show), body];
}
