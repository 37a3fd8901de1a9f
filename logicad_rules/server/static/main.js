// The frame of the page: the products, how they fare on the line, and the three steps.
import { ask } from "./api.js";
import { $, element, fail } from "./dom.js";
import { draft } from "./draft.js";
import "./editor.js";
import { showGoodPhotos } from "./learning.js";
import "./marking.js";
import { startProduct } from "./starting.js";
import { tryFiles } from "./trying.js";

const POLL_MILLISECONDS = 2000;
const CONDITIONS = {
  ready: ["normal", "in service"],
  loading: ["unknown", "loading"],
  stale: ["anomalous", "old rules in service"],
  unready: ["unknown", "not in service"],
};

function turnTo(step) {
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaPressed = button.value === step;
    $(`#${button.value}`).hidden = button.value !== step;
  }
  if (step === "learn") return showGoodPhotos();
}

function showTrouble(heading, detail) {
  $("#trouble").hidden = !heading;
  $("#trouble").replaceChildren(element("b", {}, heading), element("pre", {}, detail));
}

async function showProducts() {
  const { editing, products } = await ask("GET", "products");
  draft.editing = editing;
  for (const control of document.querySelectorAll("[data-editing]")) control.hidden = !editing;
  const select = $("#product");
  if (select.length !== products.length) select.replaceChildren(...products.map(({ name }) => new Option(name, name)));
  select.hidden = !products.length;
  const current = products.find(({ name }) => name === draft.product);
  if (current) {
    const [tone, words] = CONDITIONS[current.status];
    select.value = current.name;
    draft.inForce = current.rules;
    $("#file").textContent = current.file;
    $("#condition").title = current.problem ?? `rules ${current.rules_sha256}`;
    Object.assign($("#condition"), { className: `verdict ${tone}`, textContent: words });
  }
  // A product that is still being set up is no cause for alarm.
  const troubled = products.find(({ status, rules_sha256: rules }) => status === "stale" || (status === "unready" && rules));
  const what = troubled?.status === "stale" ? "is still judged by its old rules, as its files do not load" : "cannot check photos";
  showTrouble(troubled && `${troubled.name} ${what}`, troubled?.problem);
  return products;
}

async function open(name) {
  // What is on the page is the last product's, and nothing that is done to it may reach this one.
  $("main").hidden = true;
  try {
    await draft.open(name);
  } finally {
    $("main").hidden = !draft.product;
  }
  history.replaceState(null, "", `#${new URLSearchParams({ product: name })}`);
  turnTo(draft.editing && !draft.outline.written ? "mark" : "try");
  await showProducts();
}

async function poll() {
  try {
    await showProducts();
    if (draft.product) await draft.refresh();
  } catch (error) {
    showTrouble(error.message);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

const mayLeave = () => !draft.unsaved || confirm(`Discard the unsaved changes to ${draft.product}?`);

addEventListener("unhandledrejection", ({ reason }) => fail(reason));
$("#failure button").onclick = () => ($("#failure").hidden = true);
$("#product").onchange = ({ target }) => (mayLeave() ? open(target.value) : showProducts());
$("#new").onclick = () => mayLeave() && startProduct(open);
for (const button of document.querySelectorAll("nav button")) button.onclick = () => turnTo(button.value);
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop" && !$("main").hidden) {
      turnTo("try");
      Promise.resolve(event.dataTransfer.files).then(tryFiles);
    }
  });
}

const names = (await showProducts()).map(({ name }) => name);
const wanted = new URLSearchParams(location.hash.slice(1)).get("product");
setTimeout(poll, POLL_MILLISECONDS);
await (names.length ? open(names.includes(wanted) ? wanted : names[0]) : startProduct(open)).catch(fail);
