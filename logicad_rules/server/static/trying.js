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
  // A folder, or a file that has gone since it was dropped, would look like a service that does not answer.
  const body = file && new Blob([await file.arrayBuffer()]);
  if (!draft.editing) {
    const query = { id: name, overlay: true, fix: true, trial: true };
    const type = isFacts ? "text/plain" : undefined;
    return ask("POST", `products/${encodeURIComponent(draft.product)}/check`, { query, type, body });
  }
  const content = isFacts ? { facts: await body.text() } : { photo: body && (await base64Of(body)) };
  return draft.ask("POST", "try", { text, name, ...content });
}

// What is wrong with one file is that file's result, and keeps no other from being checked.
function refused({ name }, error) {
  const isUnreadable = error instanceof DOMException;
  if (!isUnreadable && error.status !== 413) throw error;
  const reason = isUnreadable ? "it is a folder, or has changed since it was chosen" : error.message;
  return { input: name, verdict: "error", reason, violations: [], facts: [] };
}

function run() {
  running = running.catch(() => {}).then(() => busy("Checking…", $("#again"), async () => {
    const text = await draft.settled();
    for (const trial of trials.filter((each) => each.text !== text)) {
      Object.assign(trial, { result: await judge(trial, text).catch((error) => refused(trial, error)), text });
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
