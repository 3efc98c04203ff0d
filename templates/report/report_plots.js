// The charts of winners: bandwidth, gain over the default, and the roofline.

const sizeAxis = (sizes) => logAxis("elements", sizes, 2, (n) => (n < 1 ? "" : sizeText(n)));
const winnersOf = (workload) => workload.results.flatMap((result) => result.winners);
const unknownOp = (what) =>
  empty(`The database does not hold this op's ${what}, so there is nothing to draw.`);

function winnerTip(gpu, winner, figure) {
  return lines(
    `${gpuName(gpu)} at ${shapeText(winner)}`,
    figure,
    `${timeText(winner.time_us)} µs`,
    winnerText(winner),
    [winner.source, winner.date.slice(0, 10), ...doubtsOf(winner)].join(", "),
    winner.warnings,
  );
}

/** In runs that differ only in their first axis. */
function runsOf(winners) {
  const rest = ({ shape }) => shape.slice(1).join();
  return distinct(winners.map(rest)).map((key) => winners.filter((winner) => rest(winner) === key));
}

/** For each GPU and run, `measure` of those winners that have one: a y, its interval and its text. */
function curvesOf(workload, measure) {
  return workload.results.flatMap(({ gpu, winners }) => runsOf(winners).map((run) => ({
    gpu,
    points: run.flatMap((winner) => {
      const point = measure(winner);
      return point ? { ...point, x: winner.n, winner, tip: winnerTip(gpu, winner, point.text) } : [];
    }),
  })));
}

const endsOf = (curves) => curves.flatMap(({ points }) => points.flatMap((p) => [p.low, p.high]));

function timePlot(workload, width) {
  const curves = curvesOf(workload, ({ time_us }) => ({ ...time_us, y: time_us.value }));
  const sizes = winnersOf(workload).map(({ n }) => n);
  const chart = new Chart(width, sizeAxis(sizes), logAxis("µs", endsOf(curves), 10));
  for (const { gpu, points } of curves) chart.curve(gpu, points);
  return [chart.node, note("The database does not hold the bytes that this op moves.")];
}

/** The sizes at which the arrays fill L2, one for all the GPUs that have the same. */
function l2Marks(workload) {
  const { n, footprint_bytes } = workload.results[0].winners.at(-1);
  const gpus = workload.results.map(({ gpu }) => gpu);
  return distinct(gpus.map((gpu) => data.gpus[gpu].l2_bytes)).filter(Boolean).map((bytes) => {
    const owners = gpus.filter((gpu) => data.gpus[gpu].l2_bytes === bytes);
    const style = owners.length === 1 ? gpuStyle(owners[0]) : "color: var(--faint)";
    return { n: (n * bytes) / footprint_bytes, style, text: `L2 ${number(bytes / 2 ** 20)} MiB` };
  });
}

function bandwidthPlot(workload, width) {
  const curves = curvesOf(workload, ({ bytes, time_us: { value, low, high } }) => {
    const [y, slow, fast] = [value, high, low].map((time) => perNanosecond(bytes, time));
    return { y, low: slow, high: fast, text: `${number(y)} GB/s` };
  });
  const peaks = workload.results.map(({ gpu }) => [gpu, data.gpus[gpu].dram_peak_gbps])
    .filter(([, peak]) => peak)
    .sort((a, b) => b[1] - a[1]);
  const marks = l2Marks(workload).sort((a, b) => a.n - b.n);
  const xAxis = sizeAxis([...winnersOf(workload), ...marks].map(({ n }) => n));
  const yAxis = linearAxis("GB/s", [...endsOf(curves), ...peaks.map(([, peak]) => peak)]);

  const chart = new Chart(width, xAxis, yAxis);
  for (const { gpu, points } of curves) chart.curve(gpu, points);
  for (const [gpu, peak] of peaks) {
    const [style, text] = [gpuStyle(gpu), `DRAM peak ${number(peak)}`];
    chart.line("guide peak", style, [[xAxis.low, peak], [xAxis.high, peak]]);
    chart.label(style, chart.left + 6, chart.y(peak) + 13, "start", text);
  }
  for (const [i, { n, style, text }] of marks.entries()) {
    chart.line("guide l2", style, [[n, yAxis.low], [n, yAxis.high]]);
    const toTheRight = i > 0 && i === marks.length - 1 && chart.right - chart.x(n) > 56;
    const x = Math.max(chart.x(n), chart.left + 60) + (toTheRight ? 3 : -3);
    chart.label(style, x, chart.top - 5, toTheRight ? "start" : "end", text);
  }
  const remark = {
    warm: "Warm arrays that fit in L2 can beat the DRAM peak.",
    stream: "The time is that of one call among many.",
    fed: "The time and the bytes include the producer's and the consumer's.",
  }[workload.cache] ?? `A ${workload.cache} time includes the fixed cost of a launch.`;
  return [chart.node, note(`The arrays fill L2 at the upright line. ${remark}`)];
}

function gainPlot(workload, width) {
  if (!workload.known) return unknownOp("default config");
  const curves = curvesOf(workload, ({ gain_over_default: gain }) => gain && {
    y: percent(gain.value),
    low: percent(gain.low),
    high: percent(gain.high),
    text: `gain ${ratioText(gain)}`,
  });
  if (endsOf(curves).length === 0) return empty("The default config was not timed in these finals.");
  const xAxis = sizeAxis(winnersOf(workload).map(({ n }) => n));
  const chart = new Chart(width, xAxis, linearAxis("% faster", endsOf(curves)));
  chart.line("guide", "color: var(--faint)", [[xAxis.low, 0], [xAxis.high, 0]]);
  for (const { gpu, points } of curves) chart.curve(gpu, points);
  return [chart.node, note("Bars are 99% intervals of paired samples. One that reaches 0 is a tie.")];
}

function rooflinePlot(chosen, width) {
  if (!chosen.known) return unknownOp("bytes and operations");
  const points = data.workloads.filter(({ cache }) => cache === chosen.cache).flatMap((workload) =>
    workload.results.flatMap(({ gpu, winners }) => {
      const winner = winners.at(-1);
      if (!winner.flops) return [];
      const y = perNanosecond(winner.flops, winner.time_us.value);
      const tip = winnerTip(gpu, winner, `${workloadText(workload)}: ${number(y)} GFLOP/s`);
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
  for (const [gpu, ends] of roofs) chart.line("guide roof", gpuStyle(gpu), ends);
  for (const point of points.sort((a, b) => b.minor - a.minor)) chart.point(point.gpu, point);
  return [
    chart.node,
    note(`Each ${chosen.cache} workload at its largest size, the others small and faint. The lines are `,
      "the DRAM peaks. No arithmetic peak is recorded, so none is drawn."),
  ];
}
