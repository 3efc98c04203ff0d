// The data, and how it is put into words. Names reach the page only as text nodes and attribute
// values, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...text) => html("p", { class: "note" }, text);
const warning = (...text) => html("p", { class: "warning" }, text);
const empty = (...text) => html("p", { class: "empty" }, text);
const code = (text) => html("code", {}, text);

function table(kind, head, rows) {
  const tr = (list) => list.map((cells) => html("tr", {}, cells));
  const parts = [html("thead", {}, tr(head)), html("tbody", {}, tr(rows))];
  return html("div", { class: "scroll", tabindex: 0 }, html("table", { class: kind }, parts));
}

const distinct = (list) => [...new Set(list)];
const sum = (list) => list.reduce((total, each) => total + each, 0);
const lines = (...list) => list.flat().filter(Boolean).join("\n");

function groupBy(list, keyOf) {
  const groups = new Map();
  for (const each of list) {
    const key = keyOf(each);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(each);
  }
  return groups;
}

const number = (x) => x.toLocaleString("en-US", { maximumSignificantDigits: 4 });
const count = (n, noun) => `${n.toLocaleString("en-US")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (ratio) => 100 * (ratio - 1);
const halfWidth = (estimate) => (estimate.high - estimate.low) / 2;
const isTie = (ratio) => ratio.low <= 1 && 1 <= ratio.high;
const perNanosecond = (amount, timeUs) => amount / timeUs / 1000;
const bandwidth = (winner) => perNanosecond(winner.bytes, winner.time_us.value);
const largest = (winners) => winners.reduce((most, each) => (each.bytes >= most.bytes ? each : most));
/** How deep a cell of so many percent is coloured, from 0 to 1. */
const heatOf = (percents) => Math.max(0, Math.min(1, percents / 20)).toFixed(3);

function powerOfTwo(exponent) {
  return "2" + [...String(exponent)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).join("");
}

function sizeText(n) {
  const exponent = Math.round(Math.log2(n));
  return n >= 1024 && 2 ** exponent === n ? powerOfTwo(exponent) : n.toLocaleString("en-US");
}

const shapeText = ({ n, shape }) => (shape.length > 1 ? shape.join(" × ") : sizeText(n));

/** By the last axis, then by the one before. */
const inShapeOrder = (winners) => [...winners].sort(({ shape: a }, { shape: b }) =>
  a.length - b.length || a.reduce((order, extent, i) => extent - b[i] || order, 0));
const shapesOf = (winners) => distinct(inShapeOrder(winners).map(shapeText));

const decimalsOf = (time) => (time.value < 10 ? 3 : 2);
const timeText = (time) => [time.value, halfWidth(time)].map((x) => x.toFixed(decimalsOf(time))).join(" ± ");

const changeText = (ratio, decimals) =>
  `${ratio < 1 ? "−" : "+"}${Math.abs(percent(ratio)).toFixed(decimals)}%`;

function ratioText(ratio) {
  if (ratio.low === 1 && ratio.high === 1) return "none";
  return `${changeText(ratio.value, 2)} ± ${(100 * halfWidth(ratio)).toFixed(2)}${isTie(ratio) ? " (tie)" : ""}`;
}

const configText = (config, comma = ", ") => Object.entries(config).map((pair) => pair.join("=")).join(comma);
const winnerText = (winner) => winner.changes?.replaceAll(",", ", ") ?? configText(winner.config);
const workloadText = ({ op, dtype, cache }) => `${op} ${dtype} ${cache}`;

const originsOf = (winners) => distinct(winners.map(({ source }) => source)).sort().join(" and ");
const doubtsOf = (winner) =>
  [winner.stale && "stale", winner.failed && "failed since"].filter(Boolean);

const namesakes = groupBy(data.gpus, ({ gpu }) => gpu);

/** Two models may share a name. */
function gpuName(index) {
  const { gpu, arch, sm_count, bus_bits } = data.gpus[index];
  return namesakes.get(gpu).length > 1 ? `${gpu} (sm_${arch}, ${sm_count} SMs, ${bus_bits}-bit)` : gpu;
}

// Six colours and four markers tell twelve lines apart, and four of them without colour.
const LOOKS = 12;
const look = (index) => ({ style: `color: var(--line${index % 6})`, marker: "●■▲◆"[index % 4] });
/** For lines that are not GPUs. It begins with other colours than the first two of those have. */
const sideLook = (index) => look(index + 2);
const key = ({ style, marker }, name) => html("b", { class: "key", style, "data-marker": marker }, name);
const gpuKey = (index) => key(look(index), gpuName(index));
