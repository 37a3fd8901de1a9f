// The history: a search of the archive, its export, and the reviews that rules are learned from.
import { ask } from "./api.js";
import { $, counted, element, fillWith, prose } from "./dom.js";
import { alsoLearnFrom } from "./learning.js";
import { busy } from "./notices.js";
import { page } from "./page.js";
import { addStep, currentStep, turnTo } from "./steps.js";
import { StoredView, download, timeOf } from "./stored.js";

const VERDICTS = ["normal", "anomalous", "unknown", "error"];

const field = (tag, name, label, properties, ...children) => element(tag, { name, ariaLabel: label, title: label, ...properties }, ...children);
const rules = element("datalist", { id: "rule-names" });
const form = element("form", { className: "bar", autocomplete: "off" },
  field("input", "part", "Part id; * stands for any text", { type: "search", placeholder: "part id" }),
  field("select", "verdict", "Verdict", {}, new Option("any verdict", ""), ...VERDICTS.map((each) => new Option(each))),
  field("input", "rule", "Broken rule", { type: "search", placeholder: "broken rule" }),
  field("input", "since", "From", { type: "datetime-local" }),
  field("input", "until", "Until", { type: "datetime-local" }),
  element("button", { className: "primary" }, "Search"),
  ...["csv", "jsonl"].map((format) => element("button",
    { type: "button", title: "Export all that the search finds", onclick: () => busy("Exporting", () => download(`results.${format}`, wanted())) },
    format.toUpperCase())),
  rules);
const [list, reviewed] = [element("div", { id: "found" }), element("div", { id: "reviewed", className: "bar" })];
const view = new StoredView((id, label) => {
  Object.assign(found.results.find((result) => result.id === id) ?? {}, { label });
  showList();
  return countReviews();
});
let found = { results: [] };

const reviews = () => (page.line && page.editing ? ask("GET", "edit/reviews", { query: { product: page.product } }) : {});

function wanted() {
  const given = [...new FormData(form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value);
  const inZone = ([name, value]) => [name, ["since", "until"].includes(name) ? new Date(value).toISOString() : value];
  return { product: page.product, ...Object.fromEntries(given.map(inZone)) };
}

async function search() {
  const mine = (found = { query: wanted(), results: [] });
  await more(mine);
  if (mine === found) await choose(found.results[0]?.id);
}

async function more(mine) {
  const { results, next } = await ask("GET", "results", { query: { ...mine.query, ...(mine.next && { before: mine.next }) } });
  Object.assign(mine, { results: [...mine.results, ...results], next });
  showList();
}

function choose(id) {
  found.chosen = id;
  [...list.children].forEach((row, index) => (row.ariaPressed = Boolean(id) && found.results[index]?.id === id));
  return view.show(id);
}

function showList() {
  const row = (result) => element("button", { className: result.verdict, ariaPressed: result.id === found.chosen, onclick: () => choose(result.id) },
    element("b", {}, result.input), element("span", { className: "verdict" }, result.verdict),
    element("span", { className: "dim" }, timeOf(result), result.label && ` · was ${result.label}`), result.summary && prose(result.summary));
  const older = ({ target }) => {
    target.disabled = true;
    return more(found).finally(() => (target.disabled = false));
  };
  list.replaceChildren(...found.results.map(row), ...[
    found.next && element("button", { onclick: older }, "Older results"),
    !found.results.length && element("p", { className: "dim" }, "Nothing is found")].filter(Boolean));
}

async function countReviews() {
  const { good = [], bad = [] } = await reviews();
  reviewed.hidden = !(good.length + bad.length);
  reviewed.replaceChildren(
    element("p", {}, `${counted(good.length, "product")} reviewed as good and ${bad.length} as bad join the photos that rules are learned from.`),
    element("button", { onclick: () => turnTo("learn") }, "Go to learning"));
}

form.elements.rule.setAttribute("list", rules.id);
form.onchange = search;
form.onsubmit = (event) => {
  event.preventDefault();
  return search();
};
$("#steps").append(element("section", { id: "history", hidden: true }, form, element("div", { className: "found" }, list, view.element), reviewed));
addStep("history", "History", { when: () => Boolean(page.line) });
alsoLearnFrom(reviews);

let shownFor;
page.on("change", () => {
  fillWith(rules, Object.keys(page.status?.rules ?? {}), (names) => names.map((name) => new Option(name)));
  const product = currentStep() === "history" && page.status && page.product;
  if (product === shownFor) return;
  shownFor = product;
  if (product) Promise.all([search(), countReviews()]);
});
