// A line chart of the recent samples. The lines are stretched to fit, and the labels are HTML, so nothing is measured.

/** @import {Point} from "./stats.js" */
import { fill, h, svg } from "./dom.js";
import { duration, timeOfDay } from "./format.js";
import { gapMs } from "./stats.js";

/** @typedef {{name: string, of: (point: Point) => number}} Series */
/** @typedef {{title: string, series: Series[], format: (n: number) => string, top: (highest: number) => number, idle: string}} Spec */

const side = 1000;
const spansMs = [30_000, 60_000, 120_000, 300_000];

/** A round number above n, whose half is round too. @param {number} n */
export function roundTop(n) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(n, 1)));
  return unit * ([2, 3, 4, 6, 8, 10].find((step) => step * unit >= n) ?? 10);
}

/** roundTop for bytes. @param {number} n */
export function roundBytesTop(n) {
  const unit = 1024 ** Math.floor(Math.log2(Math.max(n, 1)) / 10);
  return unit * roundTop(n / unit);
}

export class Chart {
  /** @type {Point[]} */
  points = [];
  /** The time that the pointer or the arrow keys have picked. @type {number | undefined} */
  picked;
  spanMs = spansMs[0];

  /** @param {Spec} spec */
  constructor(spec) {
    this.spec = spec;
    this.readout = h("div", { class: "readout" });
    this.when = h("span", { class: "faint" });
    this.scale = h("div", { class: "scale", "aria-hidden": "true" });
    this.times = h("div", { class: "times", "aria-hidden": "true" });
    this.plot = svg("svg", {
      viewBox: `0 0 ${side} ${side}`, preserveAspectRatio: "none", role: "img", tabindex: 0, "aria-label": `${spec.title} over time`,
      onpointermove: (event) => {
        const box = this.plot.getBoundingClientRect();
        this.pick(this.end - (this.spanMs * (box.right - event.clientX)) / box.width);
      },
      onkeydown: (event) => {
        const step = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
        if (Math.abs(step) === 1) this.pick(this.points[this.points.indexOf(this.current) + step]?.at ?? this.picked);
      },
      onpointerleave: () => this.pick(undefined),
      onblur: () => this.pick(undefined),
    });
    this.element = h("section", { class: "card chart" },
      h("header", {}, h("h2", {}, spec.title), this.when), this.readout, h("div", { class: "plot" }, this.scale, this.plot, this.times));
  }

  get end() { return this.points[this.points.length - 1].at; }

  /** The point whose values are spelled out. */
  get current() {
    const wanted = this.picked ?? this.end;
    return this.points.reduce((best, point) => (Math.abs(point.at - wanted) < Math.abs(best.at - wanted) ? point : best));
  }

  /** @param {number | undefined} time */
  pick(time) {
    this.picked = time;
    this.draw(this.points);
  }

  /** @param {Point[]} points at least one */
  draw(points) {
    const { series, format, idle } = this.spec;
    this.points = points;
    this.spanMs = spansMs.find((span) => span >= this.end - points[0].at) ?? spansMs[spansMs.length - 1];
    const top = this.spec.top(Math.max(0, ...series.flatMap(({ of }) => points.map(of).filter(Number.isFinite))));
    const x = (/** @type {Point} */ point) => Math.round(side * (1 - (this.end - point.at) / this.spanMs));
    const current = this.current;

    const lines = series.flatMap(({ of }, i) => stretches(points, of).flatMap((stretch) => {
      const line = "M" + stretch.map((point) => `${x(point)},${Math.round(side * (1 - of(point) / top))}`).join("L");
      const area = i === 0 && svg("path", { class: "area", d: `${line}V${side}H${x(stretch[0])}Z` });
      return [area, svg("path", { class: `line series${i}`, d: `${line}h0` })];
    }));
    fill(this.plot, svg("path", { class: "grid", d: [0, side / 2, side].map((y) => `M0,${y}H${side}`).join("") }), ...lines,
      this.picked !== undefined && svg("path", { class: "cursor", d: `M${x(current)},0V${side}` }));
    fill(this.scale, ...[format(top), format(top / 2), "0"].map((label) => h("span", {}, label)));
    fill(this.times, h("span", {}, `${duration(this.spanMs / 1000)} ago`), h("span", {}, "now"));
    fill(this.when, this.picked !== undefined && timeOfDay(current.at));
    fill(this.readout, ...(Number.isFinite(series[0].of(current))
      ? series.map(({ name, of }, i) => Number.isFinite(of(current)) &&
        h("span", {}, h("strong", {}, format(of(current))), h("span", { class: series.length > 1 && `legend series${i}` }, name)))
      : [idle]));
  }
}

/** Splits points wherever a value or some time is missing. @param {Point[]} points @param {Series["of"]} of */
function stretches(points, of) {
  /** @type {Point[][]} */
  const all = [];
  points.forEach((point, i) => {
    if (!Number.isFinite(of(point))) return;
    if (i === 0 || !Number.isFinite(of(points[i - 1])) || point.at - points[i - 1].at > gapMs) all.push([]);
    all[all.length - 1].push(point);
  });
  return all;
}
