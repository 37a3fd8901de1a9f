// Measured values against their limits.
import { element, shape } from "./dom.js";

const percent = (share) => `${100 * share}%`;

function gauge({ value, low, high }) {
  const ends = [low, high].filter((end) => end !== null);
  if (!ends.length) return "";
  const [least, most] = [Math.min(value, ...ends), Math.max(value, ...ends)];
  const margin = (most - least) / 4 || 1;
  const place = (at) => (at - least + margin) / (most - least + 2 * margin);
  const [from, to] = [low === null ? 0 : place(low), high === null ? 1 : place(high)];
  const slack = from === to ? 0.07 : 0;
  return shape("svg", { class: "gauge", "aria-hidden": true },
    shape("rect", { y: 4, width: "100%", height: 6, rx: 3 }),
    shape("rect", { y: 2, x: percent(from - slack), width: percent(to - from + 2 * slack), height: 10, rx: 2 }),
    shape("circle", { cx: percent(place(value)), cy: 7, r: 5 }));
}

export function limits(measurements) {
  const cell = (text) => element("span", {}, text);
  const distinct = new Map(measurements.map((each) => [`${each.term} ${each.limit}`, each]));
  return element("div", { className: "limits" },
    element("div", { className: "dim" }, ...["Measure", "Value", "Must be"].map(cell)),
    ...[...distinct.values()].sort((one, other) => one.ok - other.ok).map((each) =>
      element("div", { className: each.ok ? "normal" : "anomalous" },
        cell(each.term), element("b", {}, `${Number(each.value.toPrecision(6))}`), cell(each.limit), gauge(each))));
}
