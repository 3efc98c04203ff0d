// The winners size by size: of one GPU, or of two in turn.

const cell = (...content) => html("td", {}, content);
const heads = (ratio) => [
  ["Size", "µs", "GB/s", ratio].map((title) => html("th", {}, title)),
  html("th", { class: "config" }, "Winner"),
];

function winnerRow(size, winner, ratio) {
  const head = html("th", { scope: "row" }, size);
  if (!winner) return [head, cell(), cell(), cell(), html("td", { class: "config note" }, "not tuned")];
  const doubts = doubtsOf(winner).map((doubt) => html("b", { class: "warning" }, ` ${doubt}`));
  const tip = configText(winner.config);
  return [
    head,
    cell(timeText(winner.time_us)),
    cell(winner.bytes ? number(perNanosecond(winner.bytes, winner.time_us.value)) : "–"),
    cell(ratio ?? "–"),
    html("td", { class: "config", "data-tip": tip }, code(winnerText(winner)), doubts),
  ];
}

function winnersTable({ gpu, winners }) {
  const gain = ({ gain_over_default: ratio }) => ratio && ratioText(ratio);
  const rows = winners.map((winner) => winnerRow(shapeText(winner), winner, gain(winner)));
  const head = heads("Gain");
  return html("details", {}, html("summary", {}, gpuKey(gpu)), table("winners", [head], rows));
}

function winnersTables(workload) {
  const tables = workload.results.map(winnersTable);
  tables[0].open = tables.length === 1;
  return [workload.known && note("A winner is named by where it differs from the default."), tables];
}

function allRoundersTable({ gpu, all_rounders: winners }) {
  const states = Object.keys(winners[0].states);
  const gain = (ratio) => cell(ratio ? ratioText(ratio) : "–");
  const rows = winners.map((winner) => {
    const [head, , , , config] = winnerRow(shapeText(winner), winner);
    const gains = states.map((state) => gain(winner.states[state].gain_over_default));
    return [head, gains, gain(winner.gain_over_default), config];
  });
  const head = [
    ["Size", ...states, "Mean"].map((title) => html("th", {}, title)),
    html("th", { class: "config" }, "All-rounder"),
  ];
  return html("details", {}, html("summary", {}, gpuKey(gpu)), table("winners states", [head], rows));
}

const withAllRounders = (workload) => workload.results.filter((each) => each.all_rounders.length > 0);

function allRoundersTables(workload) {
  const tables = withAllRounders(workload).map(allRoundersTable);
  tables[0].open = true;
  return [note("What an export with no cache state runs, and its gain over the default in each."), tables];
}

function guestText({ basis, cost }) {
  if (basis === "raced") return ratioText(cost);
  return basis.replace("_", " ");
}

function pairTable(workload, { gpus, sizes }) {
  const winnerAt = (gpu, size) =>
    workload.results.find((result) => result.gpu === gpu).winners
      .find((each) => shapeText(each) === size);
  let unraced = false;
  const rows = sizes.flatMap(({ n, shape, guests }) => {
    const size = shapeText({ n, shape });
    const winners = gpus.map((gpu) => winnerAt(gpu, size));
    const both = winners.every(Boolean);
    unraced ||= both && guests.some(({ basis }) => basis === "not_raced");
    return gpus.map((gpu, i) => {
      const mark = html("span", { style: gpuStyle(gpu), "data-tip": gpuName(gpu) }, gpuShape(gpu));
      return winnerRow([mark, ` ${size}`], winners[i], both ? guestText(guests[i]) : null);
    });
  });
  const remedy = workload.known
    ? ["Run ", code("vectune tune"), " on that GPU with both GPUs' results in its database."]
    : ["The report cannot price the winners of an op that it does not know."];
  return [
    html("p", { class: "legend" }, gpus.map(gpuKey)),
    table("winners pairs", [heads("Other's winner")], rows),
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
