// Lays out the page: the overview, or the workload that the address names.

const main = document.querySelector("main");

function aboutSection(view) {
  const { workload, drawn } = view;
  const legend = drawn.map(({ gpu, winners }) => {
    const facts = ` sm_${data.gpus[gpu].arch}, ${count(winners.length, "size")}, ${originsOf(winners)}`;
    return html("li", {}, gpuKey(gpu), html("span", { class: "note" }, facts));
  });
  const winners = winnersOf(drawn);
  const tally = (test, text) => winners.some(test) &&
    warning(`${winners.filter(test).length} of ${count(winners.length, "result")} ${text}`);
  return [
    html("ul", { class: "legend" }, legend),
    drawn.length < workload.results.length && html("form", {},
      note(`These are ${drawn.length} of ${workload.results.length} GPUs. To see another, choose it:`),
      gpuPicker(view)),
    tally(({ stale }) => stale, "stale, drawn hollow: the kernel source has changed. Tune again."),
    tally(({ failed }) => failed, "wrong or crashed in a later run, drawn hollow. Tune with --force."),
    tally(({ warnings }) => warnings.length > 0, "measured with a warning, which its point shows."),
    !workload.known && warning("This op is not built in, so whether its results are stale is unknown."),
  ];
}

/** Pairs of a section and what draws its content for a width. */
function sectionsOf(view) {
  const section = (id, title, draw) => [html("section", { id }, title && html("h2", {}, title)), draw];
  const failed = section("failures", "Failed configs", failures);
  if (!view) return [section("overview", "", overview), failed];
  const { workload, runs, other } = view;
  return [
    section("about", "", aboutSection),
    runs.length > 1 && section("shapes", "By shape", shapesSection),
    (other || runs.length === 1) &&
      section("gpus", `${workload.known ? "Bandwidth and gain" : "Time"} by GPU`, gpusSection),
    view.states.length > 1 && section("states", "By cache state", statesSection),
    allRoundersOf(view).length > 0 && section("all-rounders", "All-rounders", allRoundersSection),
    section("winners", "Winners", winnersTables),
    other && section("comparison", "One GPU's winner on another", comparison),
    section("parameters", "Which parameters matter", parameterTables),
    section("roofline", "Roofline", (_, width) => rooflinePlot(view, Math.min(width, 600))),
    failed,
  ].filter(Boolean);
}

let drawnWidth;
let drawnOverview;

function draw() {
  const view = chosenView();
  const focused = document.activeElement.closest("select");
  const selector = focused && `#${focused.closest("[id]").id} select[name=${focused.name}]`;
  const back = html("a", { href: "#" }, "Overview");
  document.getElementById("choice").replaceChildren(...(view ? [back, ...workloadPickers(view)] : []));
  document.getElementById("tip").hidden = true;

  const sections = sectionsOf(view);
  const scrolled = drawnOverview === !view ? scrollY : 0;
  main.replaceChildren(...sections.map(([node]) => node));
  [drawnWidth, drawnOverview] = [main.clientWidth, !view];
  for (const [node, content] of sections) fill(node, {}, [content(view, drawnWidth)]);
  if (selector) document.querySelector(selector)?.focus({ preventScroll: true });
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
addEventListener("resize", () => !drawnOverview && main.clientWidth !== drawnWidth && draw());
document.body.addEventListener("pointerover", showTip);
