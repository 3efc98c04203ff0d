// What the address asks to see, as in #op=add&dtype=f16&cache=cold, and the pickers that change it.

const FIELDS = ["op", "dtype", "cache"];

const addressOf = (choice) =>
  `#${new URLSearchParams(Object.entries(choice).filter(([, value]) => value !== undefined))}`;
const isLocal = ({ winners }) => winners.some(({ source }) => source === "local");
const localFirst = (results) => [...results].sort((a, b) => isLocal(b) - isLocal(a));

/**
 * Null for the overview. Else the workload, its `states` (itself among them), the `result` of the
 * chosen GPU and that of an `other`, the results that are `drawn`, the `axis` that charts run along,
 * and the `choice` that says all this. What the address asks for in vain gives way to what there is.
 */
function chosenView() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (data.workloads.length === 0 || !FIELDS.some((field) => wanted.has(field))) return null;
  const narrowed = (left, field) => {
    const matching = left.filter((workload) => workload[field] === wanted.get(field));
    return matching.length > 0 ? matching : left.filter((each) => each[field] === left[0][field]);
  };
  const states = inStateOrder(["op", "dtype"].reduce(narrowed, data.workloads));
  const [workload] = narrowed(states, "cache");

  const named = (field, list) => list.find(({ gpu }) => gpuName(gpu) === wanted.get(field)) ?? list[0];
  const results = localFirst(workload.results);
  const result = named("gpu", results);
  const other = named("against", results.filter((each) => each !== result));
  const alike = groupBy([result, ...results], ({ gpu }) => gpu % LOOKS);
  const drawn = [...alike.values()].map(([first]) => first).sort((a, b) => a.gpu - b.gpu);

  const axis = chartAxis(workload);
  const runs = [...runsOf(axis, drawn.flatMap(({ winners }) => winners)).keys()];
  const [longest] = [...runsOf(axis, result.winners)].reverse().sort((a, b) => b[1].length - a[1].length);
  const choice = {
    ...Object.fromEntries(FIELDS.map((field) => [field, workload[field]])),
    gpu: gpuName(result.gpu),
    against: other && gpuName(other.gpu),
    shapes: runs.includes(wanted.get("shapes")) ? wanted.get("shapes") : longest[0],
  };
  return { workload, states, result, other, drawn, axis, runs, choice };
}

function addressPicker({ choice }, field, values) {
  const select = html("select", { name: field }, values.map((value) => html("option", {}, value)));
  select.selectedIndex = values.indexOf(choice[field]);
  select.onchange = () => {
    const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    location.hash = addressOf({ ...asked, [field]: values[select.selectedIndex] });
  };
  return html("label", {}, field, select);
}

function workloadPickers(view) {
  const values = (field, workloads) => distinct(workloads.map((each) => each[field]));
  const ofOp = data.workloads.filter(({ op }) => op === view.workload.op);
  return [
    addressPicker(view, "op", values("op", data.workloads)),
    addressPicker(view, "dtype", values("dtype", ofOp)),
    addressPicker(view, "cache", values("cache", view.states)),
  ];
}

const gpuPicker = (view) =>
  addressPicker(view, "gpu", view.workload.results.map(({ gpu }) => gpuName(gpu)));
const runPicker = (view) => view.runs.length > 1 && addressPicker(view, "shapes", view.runs);
/** Names the GPU of a section that shows only one. */
const gpuChoice = (view) => (view.other ? gpuPicker(view) : html("span", { class: "note" }, view.choice.gpu));
