// The opening page: a table for each GPU, with a row for each op and dtype.

const MOST_OPEN_TABLES = 12;
const FIRST_ROWS = 8;
const ALL_ROUNDER = "all-rounder";

/** For each GPU its rows. A row has `columns`: the winners of each state, and the all-rounders. */
function overviewRows() {
  const byGpu = data.gpus.map(() => new Map());
  const rowOf = (gpu, { op, dtype }) => {
    const key = `${dtype} ${op}`;
    if (!byGpu[gpu].has(key)) byGpu[gpu].set(key, { gpu, op, dtype, columns: new Map(), failures: 0 });
    return byGpu[gpu].get(key);
  };
  for (const workload of data.workloads) {
    for (const { gpu, winners, all_rounders } of workload.results) {
      const row = Object.assign(rowOf(gpu, workload), { known: workload.known });
      row.columns.set(workload.cache, winners);
      if (all_rounders.length > 0) row.columns.set(ALL_ROUNDER, all_rounders);
    }
  }
  for (const failure of data.failures) rowOf(failure.gpu, failure).failures += failure.configs;
  return byGpu.map((rows) => [...rows.values()].map((row) =>
    ({ ...row, winners: [...row.columns.values()].flat() })));
}

/** The geometric mean of ratios whose errors are independent. */
function meanRatio(ratios) {
  const centre = sum(ratios.map(({ value }) => Math.log(value))) / ratios.length;
  const error = Math.hypot(...ratios.map(({ low, high }) => Math.log(high / low) / 2)) / ratios.length;
  return { value: Math.exp(centre), low: Math.exp(centre - error), high: Math.exp(centre + error) };
}

const sound = (winners = []) => winners.filter(({ failed }) => !failed);
const rowLink = ({ gpu, op, dtype }, cache, ...text) =>
  html("a", { href: addressOf({ op, dtype, cache, gpu: gpuName(gpu) }) }, text);

function gainCell(row, column, sizes) {
  if (!row.columns.has(column)) return html("td", { class: "gain" });
  const link = (text) => rowLink(row, column === ALL_ROUNDER ? undefined : column, text);
  const counted = sound(row.columns.get(column)).filter(({ gain_over_default: gain }) => gain)
    .sort((a, b) => a.gain_over_default.value - b.gain_over_default.value);
  if (counted.length === 0) return html("td", { class: "gain note", "data-state": column }, link("–"));
  const mean = meanRatio(counted.map(({ gain_over_default: gain }) => gain));
  const at = (winner) => `${ratioText(winner.gain_over_default)} at ${shapeText(winner)}`;
  const tip = lines(`${column}, over ${count(counted.length, "size")}: ${ratioText(mean)}`,
    `least ${at(counted[0])}`, `most ${at(counted.at(-1))}`);
  const stale = counted.some((winner) => winner.stale);
  const attributes = { class: stale ? "gain warning" : "gain", "data-state": column, "data-tip": tip };
  return html("td", { ...attributes, style: gainStyle(mean, stale) }, link(briefGain(mean)),
    counted.length < sizes && html("small", {}, ` ${counted.length} of ${sizes}`));
}

/** Of one winner, since a mean would mostly tell how many of the sizes are small. */
function peakCell(row) {
  const state = STATES.find((each) => sound(row.columns.get(each)).length > 0);
  const peak = data.gpus[row.gpu].dram_peak_gbps;
  if (!state || !peak || !row.known) return html("td", { class: "peak" });
  const winner = largest(sound(row.columns.get(state)));
  const share = bandwidth(winner) / peak;
  const bar = { class: winner.stale ? "bar warning" : "bar", style: `--share: ${Math.min(1, share).toFixed(3)}` };
  return html("td", { class: "peak", "data-tip": `${number(bandwidth(winner))} of ${number(peak)} GB/s` },
    html("span", bar, `${share > 1 ? "(L2) " : ""}${(100 * share).toFixed(1)}%`),
    html("span", { class: "note" }, ` ${state}, ${shapeText(winner)}`));
}

function troubles(winners, failures) {
  const tally = (test, text) => winners.some(test) && `${winners.filter(test).length} ${text}`;
  return [
    tally(({ stale }) => stale, "stale"),
    tally(({ failed }) => failed, "failed since"),
    tally(({ warnings }) => warnings.length > 0, "with a warning"),
    failures > 0 && count(failures, "failed config"),
  ].filter(Boolean).join(", ");
}

function overviewRow(row, columns) {
  const sizes = shapesOf(row.winners).length;
  const name = [row.op, " ", html("b", {}, row.dtype)];
  const remark = sizes === 0 ? "no winner" : !row.known && "job not stored";
  return [
    html("th", { scope: "row" }, sizes > 0 ? rowLink(row, undefined, name) : name),
    html("td", { class: "sizes" }, String(sizes)),
    columns.map((column) => gainCell(row, column, sizes)),
    peakCell(row),
    html("td", { class: "trouble warning" }, troubles(row.winners, row.failures),
      remark && html("span", { class: "note" }, ` ${remark}`)),
  ];
}

/** Rows after the first few wait behind a button, unless they are the user's own or in trouble. */
function overviewTable(rows, columns) {
  const remarked = rows.some(({ known, winners, failures }) => !known || troubles(winners, failures));
  const head = [
    [html("th", { colspan: 2 }), html("th", { class: "span", colspan: columns.length }, "Gain over the default")],
    [
      html("th", {}, "Op"),
      html("th", {}, "Sizes"),
      columns.map((column) => html("th", { class: "gain" }, column)),
      html("th", { class: "peak" }, "Of the DRAM peak"),
      html("th", { class: "trouble" }, remarked && "Stale or failed"),
    ],
  ];
  const node = table("overview", head, rows.map((row) => overviewRow(row, columns)));
  const folded = [...node.querySelectorAll("tbody tr")].filter((_, i) =>
    i >= FIRST_ROWS && !isLocal(rows[i]) && !troubles(rows[i].winners, rows[i].failures));
  for (const each of folded) each.hidden = true;
  const button = html("button", {}, `Show ${count(folded.length, "more shipped op")}`);
  button.onclick = () => {
    for (const each of folded) each.hidden = false;
    button.remove();
  };
  return [node, folded.length > 0 && button];
}

function gpuOverview({ gpu, rows, winners }, columns, open) {
  const trouble = troubles(winners, sum(rows.map(({ failures }) => failures)));
  const fine = rows.every(({ known }) => known) ? "None stale or failed" : "None known to be stale or failed";
  const facts = [`sm_${data.gpus[gpu].arch}`, count(winners.length, "result"), originsOf(winners)];
  const summary = html("summary", {}, gpuKey(gpu),
    html("span", { class: "note" }, ` ${facts.filter(Boolean).join(", ")}. `),
    html("span", { class: trouble ? "warning" : "note" }, trouble || fine));
  return html("details", open ? { open: "" } : {}, summary, overviewTable(localFirst(rows), columns));
}

function overview() {
  const gpus = localFirst(overviewRows().flatMap((rows, gpu) =>
    (rows.length > 0 ? { gpu, rows, winners: rows.flatMap(({ winners }) => winners) } : [])));
  if (gpus.length === 0) return empty("No problem has a winner yet.");
  const used = new Set(gpus.flatMap(({ rows }) => rows.flatMap(({ columns }) => [...columns.keys()])));
  const columns = [ALL_ROUNDER, ...STATES].filter((column) => used.has(column));
  return [
    note(html("b", {}, "Gain"), " is over vectune's default config: in each cache state, the geometric ",
      "mean over the tuned sizes of that state's winners. ",
      used.has(ALL_ROUNDER) && ["The all-rounder is what an export with no state runs, and its mean is ",
        "also over cold, clean, stream and fed. "],
      html("b", {}, "Of the DRAM peak"), " is the bandwidth at the largest size, in the state beside it."),
    gpus.map((each, i) => gpuOverview(each, columns, i < MOST_OPEN_TABLES)),
  ];
}
