// A chart as inline SVG, drawn at its real width so that its text keeps its size on any screen.

const HEIGHT = 300;
const MARGIN = { left: 52, right: 14, top: 24, bottom: 38 };
const MARKERS = {
  "●": "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  "■": "M-2.7-2.7h5.4v5.4h-5.4z",
  "▲": "M0-3.5l3.3 6h-6.6z",
  "◆": "M0-3.7l3.7 3.7l-3.7 3.7l-3.7-3.7z",
};

const steps = (first, last, step) =>
  Array.from({ length: Math.round((last - first) / step) + 1 }, (_, i) => first + i * step);

// An axis has a title, its ends, `share` (where a value lies, from 0 to 1), and `ticks`, which
// gives about `most` pairs of a value and its text.

function linearAxis(title, values) {
  const least = Math.min(0, ...values);
  const greatest = Math.max(least + 1, ...values);
  const rough = (greatest - least) / 6;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const [low, high] = [Math.floor(least / step) * step, Math.ceil(greatest / step) * step];
  const share = (value) => (value - low) / (high - low);
  const ticks = () => steps(Math.round(low / step), Math.round(high / step), 1)
    .map((i) => [i * step, number(i * step)]);
  return { title, low, high, share, ticks };
}

function logAxis(title, values, base, text = number) {
  const log = (value) => Math.log2(value) / Math.log2(base);
  let [first, last] = [Math.floor(log(Math.min(...values))), Math.ceil(log(Math.max(...values)))];
  if (first === last) [first, last] = [first - 1, last + 1];
  const share = (value) => (log(value) - first) / (last - first);
  const ticks = (most) => steps(first, last, 1)
    .filter((_, i) => i % Math.ceil((last - first) / most) === 0)
    .map((exponent) => [base ** exponent, text(base ** exponent)]);
  return { title, low: base ** first, high: base ** last, share, ticks };
}

class Chart {
  constructor(width, xAxis, yAxis) {
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
    Object.assign(this, { left, right, top, bottom, labels: [] });
    this.x = (value) => left + xAxis.share(value) * (right - left);
    this.y = (value) => bottom - yAxis.share(value) * (bottom - top);

    const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
    this.node = svg(
      "svg",
      { width, height: HEIGHT, role: "img", "aria-label": `${yAxis.title} against ${xAxis.title}` },
      xAxis.ticks((right - left) / 52).map(([value, words]) => [
        svg("path", { class: "grid", d: `M${this.x(value)} ${top}V${bottom}` }),
        text(this.x(value), bottom + 16, "middle", words),
      ]),
      yAxis.ticks(8).map(([value, words]) => [
        svg("path", { class: "grid", d: `M${left} ${this.y(value)}H${right}` }),
        text(left - 6, this.y(value) + 4, "end", words),
      ]),
      text((left + right) / 2, HEIGHT - 4, "middle", xAxis.title),
      text(0, 11, "start", yAxis.title),
    );
  }

  /** `points` are pairs of x and y. */
  line(kind, style, points) {
    const d = "M" + points.map(([x, y]) => `${this.x(x)} ${this.y(y)}`).join("L");
    this.node.append(svg("path", { class: kind, style, d }));
  }

  /** At a place in pixels, or as far below it as keeps it clear of the earlier labels. */
  label(style, x, y, anchor, words) {
    const near = (other) => other.anchor === anchor && Math.abs(other.y - y) < 13;
    while (this.labels.some(near)) y += 1;
    this.labels.push({ anchor, y });
    this.node.append(svg("text", { class: "label", style, x, y, "text-anchor": anchor }, words));
  }

  point({ style, marker }, { x, y, low, high, winner, tip, minor }) {
    if (low !== undefined) this.line("interval", style, [[x, low], [x, high]]);
    const kinds = ["point", doubtsOf(winner).length > 0 && "doubtful", minor && "minor"];
    this.node.append(svg(
      "g",
      { style, transform: `translate(${this.x(x)} ${this.y(y)})`, "data-tip": tip },
      svg("circle", { class: "target", r: 8 }),
      svg("path", { class: kinds.filter(Boolean).join(" "), d: MARKERS[marker] }),
    ));
  }

  curve(look, points) {
    if (points.length > 1) this.line("curve", look.style, points.map(({ x, y }) => [x, y]));
    for (const point of points) this.point(look, point);
  }
}
