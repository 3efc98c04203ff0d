// What one GPU's winner costs on another, for a pair of them.

function guestText(gpu, host, guest) {
  const visit = host.guests?.[configText(guest.config, ",")];
  if (visit) return visit.basis === "raced" ? ratioText(visit.cost) : visit.basis.replace("_", " ");
  return host.guests && guest.cannot_run_on.includes(data.gpus[gpu].arch) ? "cannot run" : "not raced";
}

function pairTable(workload, pair) {
  const winnersAt = pair.map(({ winners }) => new Map(winners.map((each) => [shapeText(each), each])));
  let unraced = false;
  const rows = shapesOf(pair.flatMap(({ winners }) => winners)).flatMap((size) => {
    const winners = winnersAt.map((each) => each.get(size));
    return pair.map(({ gpu }, i) => {
      const cost = winners.every(Boolean) ? guestText(gpu, winners[i], winners[1 - i]) : null;
      unraced ||= cost === "not raced";
      const { style, marker } = look(gpu);
      const mark = html("span", { style, "data-tip": gpuName(gpu) }, marker);
      return winnerRow([mark, ` ${size}`], winners[i], cost);
    });
  });
  const remedy = workload.known
    ? ["Run ", code("vectune tune"), " on that GPU with both GPUs' results in its database."]
    : ["The report cannot price the winners of an op that it does not know."];
  return [
    html("p", { class: "legend" }, pair.map(({ gpu }) => gpuKey(gpu))),
    table("winners pairs", [heads("Other's winner")], rows),
    note("Other's winner: the extra time that the other GPU's winner takes on this one."),
    unraced && note("Not raced: there are no current head-to-head samples. ", remedy),
  ];
}

function comparison(view) {
  const { workload, result, other } = view;
  const others = workload.results.filter((each) => each !== result);
  return [
    others.length > 1 && html("form", {}, gpuPicker(view),
      addressPicker(view, "against", others.map(({ gpu }) => gpuName(gpu)))),
    pairTable(workload, [result, other]),
  ];
}
