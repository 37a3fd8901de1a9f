// Step 3: photos judged by the text as it stands or, where it cannot be edited, by the rules in force.
import { ask } from "./api.js";
import { $, busy, element, fileName } from "./dom.js";
import { draft } from "./draft.js";
import { pickPhoto } from "./gallery.js";
import { resultView } from "./result.js";

const MOST_KEPT = 100;

// Each has a `name`, perhaps a `file`, and later a `result` with the `text` that gave it.
let trials = [];
let shown;
let running = Promise.resolve();

const isCurrent = (trial) => trial.text === draft.text;

function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").pop());
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function judge({ name, file }, text) {
  const isFacts = /\.facts(\.txt)?$/i.test(name);
  if (!draft.editing) {
    const query = { id: name, overlay: true, fix: true, trial: true };
    const type = isFacts ? "text/plain" : undefined;
    return ask("POST", `products/${encodeURIComponent(draft.product)}/check`, { query, type, body: file });
  }
  const content = isFacts ? { facts: await file.text() } : { photo: file && (await base64Of(file)) };
  return draft.ask("POST", "try", { text, name, ...content });
}

function run() {
  running = running.catch(() => {}).then(() => busy("Checking…", $("#again"), async () => {
    const text = await draft.settled();
    for (const trial of trials.filter((each) => each.text !== text)) {
      Object.assign(trial, { result: await judge(trial, text), text });
      show(shown);
    }
  }));
  return running;
}

function tryAll(added) {
  if (added.length > MOST_KEPT) throw new Error(`Try up to ${MOST_KEPT} at once. For more, use check --report.`);
  trials = [...added, ...trials].slice(0, MOST_KEPT);
  show(trials[0]);
  return run();
}

export const tryFiles = (files) => tryAll([...files].map((file) => ({ name: file.name, file })));

function showTrials() {
  $("#tried").replaceChildren(...trials.map((trial) => {
    const verdict = isCurrent(trial) ? trial.result.verdict : "";
    const properties = { className: verdict, title: verdict, ariaPressed: trial === shown, onclick: () => show(trial) };
    return element("button", properties, fileName(trial.name));
  }));
  $("#again").hidden = trials.every((trial) => !trial.result || isCurrent(trial));
  $("#result").classList.toggle("outdated", Boolean(shown) && !isCurrent(shown));
}

function show(trial) {
  shown = trial;
  showTrials();
  const texts = new Map(Object.entries(draft.editing ? draft.outline.rules : draft.inForce));
  $("#result").replaceChildren(...(trial?.result ? resultView(trial.result, texts) : []));
}

draft.on("change", showTrials);
draft.on("open", () => {
  trials = [];
  show();
});
$("#again").onclick = run;
$("#choose").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  return tryFiles(files);
};
$("#from-folder").onclick = () => pickPhoto("Choose a photo to try", (name) => tryAll([{ name }]));
