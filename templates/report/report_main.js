// Lays out the page for the workload that the address names, as in #op=add&dtype=f16&cache=cold.

const FIELDS = ["op", "dtype", "cache"];
const main = document.querySelector("main");

/** Each field narrows the choice if it can, so a new op keeps the dtype where it has that one. */
function chosenWorkload() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  return FIELDS.reduce((left, field) => {
    const matching = left.filter((workload) => workload[field] === wanted.get(field));
    return matching.length > 0 ? matching : left.filter((each) => each[field] === left[0][field]);
  }, data.workloads)[0];
}

function pickers(chosen) {
  return FIELDS.map((field, depth) => {
    const siblings = data.workloads.filter((workload) =>
      FIELDS.slice(0, depth).every((earlier) => workload[earlier] === chosen[earlier]));
    const options = distinct(siblings.map((each) => each[field])).map((value) => [value, value]);
    return picker(field, options, chosen[field], (value) => {
      const choice = FIELDS.map((each) => [each, each === field ? value : chosen[each]]);
      location.hash = new URLSearchParams(choice);
    });
  });
}

function overview(workload) {
  const legend = workload.results.map(({ gpu, winners }) => {
    const origins = distinct(winners.map(({ source }) => source)).join(" and ");
    const facts = ` sm_${data.gpus[gpu].arch}, ${count(winners.length, "size")}, ${origins}`;
    return html("li", {}, gpuKey(gpu), html("span", { class: "note" }, facts));
  });
  const winners = winnersOf(workload);
  const tally = (test, text) => winners.some(test) &&
    warning(`${winners.filter(test).length} of ${count(winners.length, "result")} ${text}`);
  return [
    html("ul", { class: "legend" }, legend),
    tally(({ stale }) => stale, "stale, drawn hollow: the kernel source has changed. Tune again."),
    tally(({ failed }) => failed, "wrong or crashed in a later run, drawn hollow. Tune with --force."),
    tally(({ warnings }) => warnings.length > 0, "measured with a warning, which its point shows."),
    !workload.known && warning("This op is not built in, so whether its results are stale is unknown."),
  ];
}

/** Pairs of a section and what draws its content for a width. */
function sectionsOf(workload) {
  const section = (id, title, draw, kind = "") =>
    [html("section", { id, class: kind }, title && html("h2", {}, title)), draw];
  const failed = section("failures", "Failed configs, of all workloads", failures);
  if (!workload) return [section("overview", "", () => empty("No problem has a winner yet.")), failed];
  const [title, plot] = workload.known ? ["Bandwidth", bandwidthPlot] : ["Time", timePlot];
  return [
    section("overview", "", overview),
    section("bandwidth", title, plot, "half"),
    section("gain", "Gain over the default config", gainPlot, "half"),
    withAllRounders(workload).length > 0 && section("all-rounders", "All-rounders", allRoundersTables),
    section("comparison", "One GPU's winner on another", comparison),
    section("parameters", "Which parameters matter", parameterTables),
    section("roofline", "Roofline", rooflinePlot, "half"),
    section("winners", "Winners", winnersTables, "half"),
    failed,
  ].filter(Boolean);
}

let drawnWidth;

function draw() {
  const workload = chosenWorkload();
  const form = document.getElementById("choice");
  const focused = document.activeElement.name;
  form.replaceChildren(...(workload ? pickers(workload) : []));
  form.elements[focused]?.focus();

  const sections = sectionsOf(workload);
  const scrolled = scrollY;
  main.replaceChildren(...sections.map(([node]) => node));
  drawnWidth = main.clientWidth;
  for (const [node, content] of sections) fill(node, {}, [content(workload, node.clientWidth)]);
  scrollTo(0, scrolled);
}

function showTip({ target, clientX, clientY }) {
  const tip = document.getElementById("tip");
  tip.textContent = target.closest("[data-tip]")?.dataset.tip ?? "";
  tip.hidden = tip.textContent === "";
  const above = clientY - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(8, Math.min(clientX + 12, main.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${above > 0 ? above : clientY + 20}px`;
}

draw();
addEventListener("hashchange", draw);
addEventListener("resize", () => main.clientWidth !== drawnWidth && draw());
document.body.addEventListener("pointerover", showTip);
