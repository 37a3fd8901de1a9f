// The choice of a product, and how the products fare on the line.
import { ask } from "./api.js";
import { $, $$, element, fillWith, prose } from "./dom.js";
import { page } from "./page.js";

const CONDITIONS = {
  ready: ["normal", "in service"],
  loading: ["unknown", "loading: nothing passes"],
  stale: ["anomalous", "on hold: nothing passes"],
  unready: ["unknown", "not in service"],
  stopped: ["anomalous", "the line is not ready"],
  unreachable: ["anomalous", "no connection"],
};
const TROUBLES = {
  loading: "passes nothing until its changed files are loaded",
  stale: "passes nothing, as its files are not in force",
  unready: "cannot check photos",
};

async function showRulesInForce(name) {
  const sources = await ask("GET", `products/${encodeURIComponent(name)}/rules/in-force`);
  $("#in-force h2").textContent = `The rules in force for ${name}`;
  $("#in-force .bar p").textContent = page.statusOf(name).status === "ready" ? "" : "The files on disk differ from these.";
  $("#in-force > :last-child").replaceChildren(...sources.flatMap(({ file, text }) =>
    [element("h3", {}, file), element("pre", {}, text)]));
  $("#in-force").showModal();
}

const banner = (...children) => element("div", { className: "banner" }, ...children);

function troubleWith({ name, status, problem, rules_sha256: hasRules }) {
  // A product that is still being set up is no cause for alarm.
  if (!problem || (page.editing && !hasRules)) return null;
  return banner(
    element("p", {}, element("b", {}, `${name} ${TROUBLES[status]}. `), prose(problem)),
    hasRules && element("button", { onclick: () => showRulesInForce(name) }, "Rules in force"));
}

function absence() {
  if (!page.product || page.status) return null;
  return banner(element("p", {}, "There is no product ", element("code", {}, page.product), ". Choose one above."));
}

page.on("change", () => {
  const { connected, editing, statuses, status, product } = page;
  for (const control of $$("[data-editing]")) control.hidden = !editing;
  $("#remove").disabled = !status;
  $("#show-in-force").hidden = !status?.rules_sha256 || Boolean(status.problem) || editing;
  fillWith($("#product"), statuses.map(({ name }) => name), (names) => names.map((name) => new Option(name, name)));
  if ($("#product").value !== product) $("#product").value = product;
  $("#product").hidden = !statuses.length;
  const condition = status?.status === "ready" && page.line?.problem ? "stopped" : status?.status;
  const [tone, words] = CONDITIONS[connected ? condition : "unreachable"] ?? ["", ""];
  Object.assign($("#condition"), { className: `verdict ${tone}`, textContent: words, title: page.line?.problem ?? "", hidden: !words });
  fillWith($("#trouble"), [connected, product, statuses], () => (connected
    ? [absence(), ...statuses.map(troubleWith)]
    : [banner(element("p", {}, element("b", {}, "The service does not answer. "), "Your work is kept, and goes on when it is back."))]));
});

$("#product").onchange = ({ target }) => page.open(target.value);
$("#show-in-force").onclick = () => showRulesInForce(page.product);
