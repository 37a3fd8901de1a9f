// Undo, redo and Save, and the choice between two versions of a file.
import { $, element, fileName } from "./dom.js";
import { draft } from "./drafts.js";
import { busy } from "./notices.js";
import { page } from "./page.js";

const TONES = { "+": "normal", "-": "anomalous", "@": "dim" };
const checks = [];

// `check` gets the draft, and resolves to whether it may be saved.
export const beforeSave = (check) => checks.push(check);

async function saving(work) {
  const own = draft();
  try {
    for (const check of checks) if (!(await check(own))) return;
    await busy("Saving", () => work(own));
  } catch (error) {
    throw new Error(`Not saved: ${error.message}`);
  } finally {
    page.refresh();
  }
}

const save = () => draft().isUnsaved && saving((own) => own.save());

function travel(direction) {
  // The bar is not redrawn under the user's fingers.
  if (document.activeElement.form) $("#board").focus();
  return direction === "undo" ? draft().undo() : draft().redo();
}

async function compare() {
  const lines = await draft().ask("POST", "compare", { json: await draft().settled() });
  $("#compare pre").replaceChildren(...lines.map((line) => element("div", { className: TONES[line[0]] ?? "" }, line)));
  $("#compare").showModal();
}

page.on("change", () => {
  const { isUnsaved, isRead, canUndo, history, theirs } = draft();
  const others = Object.entries(history.now.includes).filter(([name, text]) => text !== draft().includesOnDisk[name]);
  $("#file").textContent = [page.status?.file, ...others.map(([name]) => fileName(name))].join(" + ");
  $("#unsaved").textContent = isUnsaved ? "not saved" : isRead ? "saved" : "";
  $("#save").disabled = !isUnsaved;
  $("#undo").disabled = !canUndo;
  $("#redo").disabled = !history.future.length;
  $("#conflict").hidden = !theirs;
});

$("#save").onclick = save;
$("#undo").onclick = () => travel("undo");
$("#redo").onclick = () => travel("redo");
$("#show-difference").onclick = compare;
$("#keep-mine").onclick = () => saving((own) => own.keepMine());
$("#take-theirs").onclick = () => draft().takeTheirs();
// With the ending `.logic`, the service would take it for a second file of this product.
$("#download-mine").onclick = () =>
  element("a", { href: URL.createObjectURL(new Blob([draft().text])), download: `${page.product}.mine.logic.txt` }).click();
$("#text").onbeforeinput = (event) => {
  const direction = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
  if (!direction) return;
  event.preventDefault();
  travel(direction);
};
addEventListener("keydown", (event) => {
  const isElsewhere = $("dialog[open]") || !$("#rules").checkVisibility() || event.target.matches("input:not(#mark *, #learn *)");
  if (isElsewhere || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  // On a keyboard of another script, the key's place says what it is.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
  const action = { s: save, z: () => travel(event.shiftKey ? "redo" : "undo"), y: () => travel("redo") }[letter.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
