// The charts of winners: bandwidth, gain over the default, and the roofline. A series is one line:
// its `name`, `look`, `gpu` and `winners`.

const FAINT = "color: var(--faint)";
const PAIR_GAP = 32;
const NARROWEST_PLOT = 380;

const unknownOp = (what) =>
  empty(`The database does not hold this op's ${what}, so there is nothing to draw.`);
const extentAxis = (axis, extents) => logAxis(axis.name, extents, 2, (n) => (n < 1 ? "" : sizeText(n)));
const legendOf = (series) => html("span", { class: "legend" }, series.map(({ name, look }) => key(look, name)));
const winnersOf = (series) => series.flatMap(({ winners }) => winners);

function winnerTip(name, winner, figure) {
  return lines(
    `${name} at ${shapeText(winner)}`,
    figure,
    `${timeText(winner.time_us)} µs`,
    winnerText(winner),
    [winner.source, winner.date.slice(0, 10), ...doubtsOf(winner)].join(", "),
    winner.warnings,
  );
}

/** For each series, `measure` of those winners that have one: a y, its interval and its text. */
function curvesOf(axis, series, measure) {
  return series.map(({ name, look, winners }) => ({
    look,
    points: winners.flatMap((winner) => {
      const point = measure(winner);
      return point ? { ...point, x: axis.extent(winner), winner, tip: winnerTip(name, winner, point.text) } : [];
    }),
  }));
}

const endsOf = (curves) => curves.flatMap(({ points }) => points.flatMap((p) => [p.low, p.high]));

function timePlot(axis, series, width) {
  const curves = curvesOf(axis, series, ({ time_us }) => ({ ...time_us, y: time_us.value }));
  const xAxis = extentAxis(axis, winnersOf(series).map(axis.extent));
  const chart = new Chart(width, xAxis, logAxis("µs", endsOf(curves), 10));
  for (const { look, points } of curves) chart.curve(look, points);
  return chart.node;
}

/** A guide has a GPU's colour only where that tells whose it is. */
const guideStyle = (owners, gpus) => (owners.length === 1 && gpus.length > 1 ? look(owners[0]).style : FAINT);

/** Where along one run the arrays fill L2. One mark serves all the GPUs that have the same. */
function l2Marks(axis, winners, gpus) {
  if (runsOf(axis, winners).size > 1) return [];
  const ordered = inShapeOrder(winners).map((each) => [axis.extent(each), each.footprint_bytes]);
  // Some arrays may not grow along the axis.
  const [x1, bytes1] = ordered.at(-1);
  const [x0, bytes0] = ordered[0][1] < bytes1 ? ordered[0] : [0, 0];
  return [...groupBy(gpus, (gpu) => data.gpus[gpu].l2_bytes)].map(([bytes, owners]) => ({
    x: x0 + ((bytes - bytes0) * (x1 - x0)) / (bytes1 - bytes0),
    style: guideStyle(owners, gpus),
    text: `L2 ${number(bytes / 2 ** 20)} MiB`,
  })).filter(({ x }) => x >= 1).sort((a, b) => a.x - b.x);
}

function bandwidthPlot(axis, series, width) {
  const curves = curvesOf(axis, series, ({ bytes, time_us: { value, low, high } }) => {
    const [y, slow, fast] = [value, high, low].map((time) => perNanosecond(bytes, time));
    return { y, low: slow, high: fast, text: `${number(y)} GB/s` };
  });
  const gpus = distinct(series.map(({ gpu }) => gpu));
  const peaks = [...groupBy(gpus, (gpu) => data.gpus[gpu].dram_peak_gbps)]
    .filter(([peak]) => peak)
    .sort(([a], [b]) => b - a);
  const marks = l2Marks(axis, winnersOf(series), gpus.filter((gpu) => data.gpus[gpu].l2_bytes));
  const xAxis = extentAxis(axis, [...winnersOf(series).map(axis.extent), ...marks.map(({ x }) => x)]);
  const yAxis = linearAxis("GB/s", [...endsOf(curves), ...peaks.map(([peak]) => peak)]);

  const chart = new Chart(width, xAxis, yAxis);
  for (const { look, points } of curves) chart.curve(look, points);
  for (const [peak, owners] of peaks) {
    const style = guideStyle(owners, gpus);
    chart.line("guide peak", style, [[xAxis.low, peak], [xAxis.high, peak]]);
    chart.label(style, chart.left + 6, chart.y(peak) + 13, "start", `DRAM peak ${number(peak)}`);
  }
  for (const [i, { x, style, text }] of marks.entries()) {
    chart.line("guide l2", style, [[x, yAxis.low], [x, yAxis.high]]);
    const toTheRight = i > 0 && i === marks.length - 1 && width - chart.x(x) > 56;
    const place = Math.max(chart.x(x), chart.left + 60) + (toTheRight ? 3 : -3);
    chart.label(style, place, chart.top - 5, toTheRight ? "start" : "end", text);
  }
  return chart.node;
}

function gainPlot(axis, series, width) {
  const curves = curvesOf(axis, series, ({ gain_over_default: gain }) => gain && {
    y: percent(gain.value),
    low: percent(gain.low),
    high: percent(gain.high),
    text: `gain ${ratioText(gain)}`,
  });
  if (endsOf(curves).length === 0) return empty("The default config was not timed in these finals.");
  const xAxis = extentAxis(axis, winnersOf(series).map(axis.extent));
  const chart = new Chart(width, xAxis, linearAxis("% faster than the default config", endsOf(curves)));
  chart.line("guide", FAINT, [[xAxis.low, 0], [xAxis.high, 0]]);
  for (const { look, points } of curves) chart.curve(look, points);
  return chart.node;
}

/** Bandwidth and gain, side by side if they fit. Of an unknown op, only the time. */
function plotPair({ workload, axis }, series, width) {
  if (winnersOf(series).length === 0) return empty("This GPU has none of these shapes.");
  const half = Math.floor((width - PAIR_GAP) / 2);
  const plots = workload.known ? { bandwidth: bandwidthPlot, gain: gainPlot } : { time: timePlot };
  return html("div", { class: "plots" }, Object.entries(plots).map(([kind, plot]) =>
    html("div", { class: kind }, plot(axis, series, half < NARROWEST_PLOT ? width : half))));
}

function gpusSection(view, width) {
  const { workload, drawn, axis, runs, choice } = view;
  const series = drawn.map(({ gpu, winners }) =>
    ({ name: gpuName(gpu), gpu, look: look(gpu), winners: inChosenRun(view, winners) }));
  const remark = workload.known
    ? ["The arrays fill L2 at the upright line. ", STATE_NOTES[workload.cache],
      " Bars are 99% intervals, and a gain whose bar reaches 0 is a tie."]
    : ["The database does not hold this op's bytes or its default config, so only its time is drawn."];
  return [
    !axis.isFlat && html("form", {}, runs.length > 1 ? runPicker(view) : choice.shapes),
    plotPair(view, series.filter(({ winners }) => winners.length > 0), width),
    note(remark),
  ];
}

function rooflinePlot({ workload: chosen, drawn }, width) {
  if (!chosen.known) return unknownOp("bytes and operations");
  const gpus = new Set(drawn.map(({ gpu }) => gpu));
  const points = data.workloads.filter(({ cache }) => cache === chosen.cache).flatMap((workload) =>
    workload.results.flatMap(({ gpu, winners }) => {
      const winner = largest(winners);
      if (!gpus.has(gpu) || !winner.flops) return [];
      const y = perNanosecond(winner.flops, winner.time_us.value);
      const tip = winnerTip(gpuName(gpu), winner, `${workloadText(workload)}: ${number(y)} GFLOP/s`);
      return { gpu, x: winner.flops / winner.bytes, y, winner, tip, minor: workload !== chosen };
    }));
  if (points.every(({ minor }) => minor)) return empty("This op does no arithmetic.");

  const xAxis = logAxis("operations per byte", points.map(({ x }) => x), 2,
    (x) => (x < 1 ? `1/${1 / x}` : number(x)));
  const roofs = distinct(points.map(({ gpu }) => gpu))
    .filter((gpu) => data.gpus[gpu].dram_peak_gbps)
    .map((gpu) => [gpu, [xAxis.low, xAxis.high].map((x) => [x, x * data.gpus[gpu].dram_peak_gbps])]);
  const heights = [...points.map(({ y }) => y), ...roofs.flatMap(([, ends]) => ends.map(([, y]) => y))];
  const chart = new Chart(width, xAxis, logAxis("GFLOP/s", heights, 2));
  for (const [gpu, ends] of roofs) chart.line("guide roof", look(gpu).style, ends);
  for (const point of points.sort((a, b) => b.minor - a.minor)) chart.point(look(point.gpu), point);
  return [
    chart.node,
    note(`Each ${chosen.cache} workload at its largest size, the others small and faint. The lines are `,
      "the DRAM peaks. No arithmetic peak is recorded, so none is drawn."),
  ];
}
