// Winners in tables.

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
    cell(winner.bytes ? number(bandwidth(winner)) : "–"),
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

function winnersTables({ workload, drawn }) {
  const tables = drawn.map(winnersTable);
  tables[0].open = tables.length === 1;
  return [workload.known && note("A winner is named by where it differs from the default."), tables];
}

const briefGain = (ratio) => (isTie(ratio) ? "tie" : changeText(ratio.value, 1));
const gainStyle = (ratio, doubtful) =>
  `--share: ${ratio && !isTie(ratio) && !doubtful ? heatOf(percent(ratio.value)) : 0}`;

/** A series' winner, if it has one here, in a table that sets several series side by side. */
function figuresCell({ name }, winner) {
  if (!winner) return cell();
  const { time_us: time, gain_over_default: gain } = winner;
  const tip = winnerTip(name, winner, gain && `gain ${ratioText(gain)}`);
  const style = gainStyle(gain, doubtsOf(winner).length > 0);
  return html("td", { style, "data-tip": tip }, time.value.toFixed(decimalsOf(time)), " ",
    gain && html("small", {}, briefGain(gain)),
    doubtsOf(winner).map((doubt) => html("small", { class: "warning" }, ` ${doubt}`)));
}

const figuresNote = ({ known }) =>
  `A cell has the winner's time in µs${known ? ", and its gain over the default config" : ""}.`;
