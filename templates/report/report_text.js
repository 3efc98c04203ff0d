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

/** `options` are pairs of a value and its text. */
function picker(label, options, chosen, onChange) {
  const items = options.map(([, text]) => html("option", {}, text));
  const select = html("select", { name: label }, items);
  select.selectedIndex = options.findIndex(([value]) => value === chosen);
  select.onchange = () => onChange(options[select.selectedIndex][0]);
  return html("label", {}, label, select);
}

const distinct = (list) => [...new Set(list)];
const sum = (list) => list.reduce((total, each) => total + each, 0);
const lines = (...list) => list.flat().filter(Boolean).join("\n");

const number = (x) => x.toLocaleString("en-US", { maximumSignificantDigits: 4 });
const count = (n, noun) => `${n.toLocaleString("en-US")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (ratio) => 100 * (ratio - 1);
const halfWidth = (estimate) => (estimate.high - estimate.low) / 2;
const isTie = (ratio) => ratio.low <= 1 && 1 <= ratio.high;
const perNanosecond = (amount, timeUs) => amount / timeUs / 1000;

function powerOfTwo(exponent) {
  return "2" + [...String(exponent)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).join("");
}

function sizeText(n) {
  const exponent = Math.round(Math.log2(n));
  return n >= 1024 && 2 ** exponent === n ? powerOfTwo(exponent) : n.toLocaleString("en-US");
}

const shapeText = ({ n, shape }) => (shape.length > 1 ? shape.join(" × ") : sizeText(n));

function timeText(time) {
  const decimals = time.value < 10 ? 3 : 2;
  return `${time.value.toFixed(decimals)} ± ${halfWidth(time).toFixed(decimals)}`;
}

function ratioText(ratio) {
  const change = `${ratio.value < 1 ? "−" : "+"}${Math.abs(percent(ratio.value)).toFixed(2)}%`;
  return `${change} ± ${(100 * halfWidth(ratio)).toFixed(2)}${isTie(ratio) ? " (tie)" : ""}`;
}

const configText = (config) => Object.entries(config).map((pair) => pair.join("=")).join(", ");
const winnerText = (winner) => winner.changes?.replaceAll(",", ", ") ?? configText(winner.config);
const workloadText = ({ op, dtype, cache }) => `${op} ${dtype} ${cache}`;

const doubtsOf = (winner) =>
  [winner.stale && "stale", winner.failed && "failed since"].filter(Boolean);

/** Two models may share a name. */
function gpuName(index) {
  const { gpu, arch, sm_count, bus_bits } = data.gpus[index];
  const shared = data.gpus.filter((other) => other.gpu === gpu).length > 1;
  return shared ? `${gpu} (sm_${arch}, ${sm_count} SMs, ${bus_bits}-bit)` : gpu;
}

// Six colours and four shapes tell twelve models apart, and four of them without colour.
const gpuStyle = (index) => `color: var(--gpu${index % 6})`;
const gpuShape = (index) => "●■▲◆"[index % 4];
const gpuKey = (index) =>
  html("b", { class: "key", style: gpuStyle(index), "data-shape": gpuShape(index) }, gpuName(index));
