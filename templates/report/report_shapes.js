// Shapes with several axes. A chart runs along one axis, and a run is the shapes that differ only
// in that one. No line ever joins two runs.

/** The axis with the most extents, of equals the first. */
function chartAxis(workload) {
  const shapes = workload.results.flatMap(({ winners }) => winners.map(({ shape }) => shape));
  const spreads = shapes.at(-1).map((_, i) => distinct(shapes.map((shape) => shape[i])).length);
  const index = spreads.indexOf(Math.max(...spreads));
  const isFlat = spreads.length === 1;
  const name = isFlat ? "elements" : workload.axes?.[index] ?? "N";
  // An own kernel's job may once have had fewer axes.
  const place = (shape) => Math.min(index, shape.length - 1);
  return {
    name,
    isFlat,
    extent: ({ shape }) => shape[place(shape)],
    runName: ({ shape }) => shape.map((extent, i) => (i === place(shape) ? name : extent)).join(" × "),
  };
}

const runsOf = (axis, winners) => groupBy(inShapeOrder(winners), axis.runName);
const inChosenRun = ({ axis, choice }, winners) =>
  winners.filter((winner) => axis.runName(winner) === choice.shapes);

function shapesSection(view, width) {
  const { workload, result, axis } = view;
  const series = [...runsOf(axis, result.winners)].map(([name, winners], i) =>
    ({ name, winners, gpu: result.gpu, look: sideLook(i) }));
  const extents = distinct(result.winners.map(axis.extent)).sort((a, b) => a - b);
  const rows = extents.map((extent) => [
    html("th", { scope: "row" }, sizeText(extent)),
    series.map((each) => figuresCell(each, each.winners.find((winner) => axis.extent(winner) === extent))),
  ]);
  const head = [axis.name, ...series.map(({ name }) => name)].map((title) => html("th", {}, title));
  return [
    html("form", {}, gpuChoice(view), legendOf(series.slice(0, LOOKS))),
    plotPair(view, series.slice(0, LOOKS), width),
    series.length > LOOKS && note(`The charts show the first ${LOOKS} of the table's columns.`),
    table("matrix", [head], rows),
    note(`In the ${workload.cache} state. `, figuresNote(workload)),
  ];
}
