// One result: its verdict, its picture, and what the service says of it.
import { element, prose } from "./dom.js";
import { limits } from "./measures.js";
import { Picture } from "./picture.js";

const OUTDATED = "The rules have changed since this was checked.";

const card = (...children) => element("div", { className: "card" }, ...children);

function details(lines) {
  return element("dl", { className: "reasons" }, ...lines.flatMap(([label, text]) =>
    [element("dt", {}, label), element("dd", {}, text)]));
}

export class ResultView {
  #heading = element("div", { className: "card heading" });
  #said = element("div", { className: "said" });
  #picture = new Picture();
  #shown = [];

  constructor(parent) {
    this.parent = parent;
    parent.classList.add("result");
    parent.append(this.#heading, this.#picture.element, this.#said);
  }

  // `result` is the JSON of a check. `state` is its verdict, unless it is "waiting" or "outdated".
  show(result, state = result.verdict) {
    const [before, stateBefore] = this.#shown;
    this.#shown = [result, state];
    if (result !== before) this.#showBody(result);
    if (result !== before || state !== stateBefore) this.#showHeading(result, state);
  }

  #showHeading({ input, verdict, summary, seconds, setup_sha256: setup }, state) {
    const words = { waiting: "", outdated: OUTDATED, normal: "Every rule holds." }[state] ?? summary;
    this.parent.dataset.state = state;
    this.#heading.className = `card heading ${state}`;
    this.#heading.replaceChildren(
      element("span", { className: "verdict" }, state === "outdated" ? `was ${verdict}` : state),
      element("h2", {}, prose(words ?? "")),
      element("p", { className: "dim" }, element("b", {}, input), setup && ` · ${Math.round(seconds * 1000)} ms · set-up ${setup.slice(0, 12)}`));
  }

  #showBody({ summary, findings: all = [], measurements, facts = [], overlay }) {
    const findings = all.filter(({ text, rules, details: lines, boxes }) => text !== summary || rules.length + lines.length + boxes.length);
    const placed = findings.filter(({ boxes }) => boxes.length);
    const places = placed.flatMap(({ kind, boxes }, index) => boxes.map((box) => ({ number: index + 1, kind, box })));
    this.#picture.show(overlay && `data:image/jpeg;base64,${overlay}`, places);
    this.#said.replaceChildren(...[
      ...findings.map((finding) => this.#finding(finding, placed.indexOf(finding) + 1)),
      measurements && card(limits(measurements)),
      facts.length && card(element("details", {}, element("summary", {}, "Facts"),
        ...facts.map((fact) => element("p", {}, element("code", {}, fact))))),
    ].filter(Boolean));
  }

  #finding({ text, kind, rules, details: lines, boxes }, number) {
    const closeUp = () => this.#picture.closeUp(boxes[0]);
    return card(
      text && element("h3", {},
        number && element("button", { className: `pin ${kind}`, title: "Show the place", onclick: closeUp }, `${number}`), prose(text)),
      ...rules.map(({ name, text: meaning, source }) =>
        element("p", { className: "dim", title: source }, element("code", {}, name), " ", meaning)),
      details(lines));
  }
}
