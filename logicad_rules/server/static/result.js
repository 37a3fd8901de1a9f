// One result: the verdict with its reasons, the overlay, and each value against its limits.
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

function measures(measurements) {
  const row = (tag, properties, ...cells) => element("tr", properties, ...cells.map((cell) => element(tag, {}, cell)));
  const distinct = new Map(measurements.map((each) => [`${each.term} ${each.limit}`, each]));
  return element("table", {},
    row("th", {}, "Measure", "Value", "Must be", ""),
    ...[...distinct.values()].sort((one, other) => one.ok - other.ok).map((each) =>
      row("td", { className: each.ok ? "normal" : "anomalous" },
        each.term, `${Number(each.value.toPrecision(10))}`, each.limit.replace(/^(=|in) /, ""), gauge(each))));
}

function labelled(lines) {
  return element("dl", { className: "reasons" }, ...lines.filter(([, text]) => text).flatMap(([label, text]) =>
    [element("dt", {}, label), element("dd", {}, text)]));
}

// A rule that fails in several places is named once.
function reasons(violations, texts) {
  const because = ({ facts, not_seen: notSeen }) =>
    ["because", facts.map((fact) => (notSeen.includes(fact) ? `${fact} (not seen)` : fact)).join("; ")];
  return [...Map.groupBy(violations, ({ rules }) => rules.join()).values()].flatMap((group) => [
    ...group[0].rules.map((rule) =>
      element("p", {}, element("b", {}, rule), " ", element("span", { className: "dim" }, texts.get(rule)))),
    labelled(group.map(because)),
  ]);
}

// `texts` has what each rule says, where that is known.
export function resultView(result, texts) {
  const { verdict, violations, measurements, overlay } = result;
  const card = (...children) => element("div", { className: `card ${verdict}` }, ...children);
  return [
    card(
      element("h2", {},
        element("span", { className: "verdict" }, verdict), " ", result.input,
        result.rules_sha256 &&
          element("small", { className: "dim" }, `${Math.round(result.seconds * 1000)} ms · rules ${result.rules_sha256.slice(0, 12)}`)),
      labelled([
        ["warning", result.warning],
        ["reason", result.reason],
        ["observe", result.observe?.join(", ")],
        ...(result.notes ?? []).map((note) => ["note", note]),
      ]),
    ),
    overlay && element("img", { src: `data:image/jpeg;base64,${overlay}`, alt: "The photo with its parts and faults drawn" }),
    violations.length &&
      card(...reasons(violations, texts), labelled((result.repair?.steps ?? []).map((step) => ["fix", step.text]))),
    measurements && card(measures(measurements)),
    result.facts.length && card(element("details", {}, element("summary", {}, "Facts"),
      ...result.facts.map((fact) => element("p", {}, element("code", {}, fact))))),
  ].filter(Boolean);
}
