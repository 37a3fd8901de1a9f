// The step in which photos are checked: the list of them, and the result of the one that is chosen.
import { $, element, fileName, fillWith } from "./dom.js";
import { draft } from "./drafts.js";
import { pickPhoto } from "./gallery.js";
import { page } from "./page.js";
import { ResultView } from "./result.js";
import { addStep, turnTo } from "./steps.js";
import { Trials } from "./trials.js";

const STATES = ["normal", "anomalous", "unknown", "error", "outdated"];
const FACTS = /\.(facts?|facts\.txt)$/i;

const trials = page.perProduct(() => new Trials(draft()));
const view = new ResultView($("#result"));

// As in `check`, where rules have external predicates `a.facts` or `a.jpg.facts` goes with `a.jpg`.
function tryFiles(files) {
  const { external } = page.editing ? draft().outline : page.status;
  const facts = files.filter(({ name }) => FACTS.test(name));
  const beside = ({ name }) => facts.filter((file) => [name, name.replace(/\.[^.]*$/, "")].includes(file.name.replace(FACTS, "")));
  const paired = new Map(files.filter((file) => !facts.includes(file)).map((photo) => [photo, external?.length ? beside(photo) : []]));
  const taken = [...paired.values()].flat();
  const fieldsOf = (file) => (paired.has(file) ? [["photo", file], ...paired.get(file).map((each) => ["facts", each])] : [["facts", file]]);
  turnTo("try");
  return trials().add(files.filter((file) => !taken.includes(file)).map((file) => ({ name: file.name, files: fieldsOf(file) })));
}

function choose(change) {
  Object.assign(trials(), change);
  page.tell();
}

const listed = () => trials().list.filter((trial) => [null, trials().stateOf(trial)].includes(trials().filter));

function showFilters(own) {
  const counts = Object.groupBy(own.list, (trial) => own.stateOf(trial));
  const filters = STATES.filter((state) => counts[state] || state === own.filter).map((state) => [state, counts[state]?.length ?? 0]);
  const first = (filter) => own.list.find((trial) => own.stateOf(trial) === filter) ?? own.shown;
  fillWith($("#filters"), [page.product, own.filter, [[null, own.list.length], ...filters]], ([, , all]) => all.map(([filter, count]) =>
    own.list.length && element("button",
      { className: filter ?? "", ariaPressed: filter === own.filter, onclick: () => choose({ filter, shown: first(filter) }) },
      `${count} ${filter ?? "in all"}`)));
}

function showList(own) {
  const rows = listed();
  fillWith($("#tried"), [page.product, rows.map((trial) => [trial.name, own.stateOf(trial)])], ([, content]) =>
    content.map(([name, className], index) =>
      element("button", { className, title: `${name}: ${className}`, onclick: () => choose({ shown: listed()[index] }) }, fileName(name))));
  rows.forEach((trial, index) => ($("#tried").children[index].ariaPressed = trial === own.shown));
}

addStep("try", "Try photos");
page.on("change", () => {
  const own = trials();
  const { shown, asked, waiting, repeatable } = own;
  showFilters(own);
  showList(own);
  Object.assign($("#progress progress"), { max: asked || 1, value: asked - waiting.length });
  $("#progress span").textContent = `${asked - waiting.length} of ${asked}`;
  $("#progress").hidden = !waiting.length;
  $("#again").hidden = !repeatable.length;
  $("#nothing-tried").hidden = Boolean(shown);
  $("#trials").hidden = !shown;
  if (shown) view.show(shown.result ?? { input: shown.name }, own.stateOf(shown));
});

$("#again").onclick = () => trials().check(trials().repeatable);
$("#choose").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  return tryFiles(files);
};
$("#from-folder").onclick = () => pickPhoto("Choose a photo to try", (name) => trials().add([{ name, files: [] }]));
$("#tried").onkeydown = (event) => {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!event.target[next]) return;
  event.preventDefault();
  event.target[next].focus();
  event.target[next].click();
};
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop" && page.status) Promise.resolve([...event.dataTransfer.files]).then(tryFiles);
  });
}
