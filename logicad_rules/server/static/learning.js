// The step in which rules are learned from good photos, and tightened against bad ones.
import { $, $$, counted, element, fileName, fillWith, prose } from "./dom.js";
import { draft } from "./drafts.js";
import { showFirstRule } from "./editor.js";
import { browse, thumbnail } from "./gallery.js";
import { busy, inform, notify } from "./notices.js";
import { page } from "./page.js";
import { addStep, currentStep } from "./steps.js";
import { uploading } from "./upload.js";

// What the last run `learned`, or its `refusal`.
const lastRun = page.perProduct(() => ({}));
const furtherSources = [];
let listedFor;

const ticked = (label) => $$(`#${label} :checked`).map((box) => box.value);
const tile = (name) =>
  element("label", { title: name }, thumbnail(name), element("input", { type: "checkbox", checked: true, value: name }), fileName(name));
const list = (label, folder) => browse($(`#${label}-folder`), $(`#${label}`), tile, folder);

// The outcome stays with its product, whichever is open by then.
async function run(work) {
  const [own, outcome] = [draft(), lastRun()];
  Object.assign(outcome, { learned: null, refusal: null });
  try {
    outcome.learned = await work(own);
    if (own === draft()) showFirstRule();
  } catch (error) {
    outcome.refusal = error.message;
  }
  page.tell();
  return outcome;
}

// From good photos alone to marks, and then to rules. The marks stay even if no rules come of them.
export async function discover(folder) {
  const { product } = page;
  const { refusal } = await run(async (own) => {
    await own.refresh();
    const found = await busy("Finding the parts", () => own.rewrite("discover", { folder }));
    const learned = await busy("Learning the rules", () => own.rewrite("learn", {}));
    return { ...learned, notes: [...found.notes, ...learned.notes] };
  });
  if (refusal) notify(`No rules were learned for \`${product}\`: ${refusal}`);
  else inform(`\`${product}\` has its parts and rules. Click a box to name it. If you move, add or delete any, learn again. Then save.`);
}

// `find` resolves to the names of further `good` and `bad` photos.
export const alsoLearnFrom = (find) => furtherSources.push(find);

async function learnTicked(force) {
  const [own, photos, ticks] = [draft(), ticked("good"), { bad: ticked("bad") }];
  const found = [ticks, ...(await Promise.all(furtherSources.map((find) => find())))];
  const [good, bad] = ["good", "bad"].map((label) => found.flatMap((each) => each[label] ?? []));
  const count = photos.length + good.length + bad.length;
  if (!count) throw new Error("Tick some photos to learn from.");
  if (own !== draft()) return;
  await run(() => busy(`Learning from ${counted(count, "photo")}`, () => own.rewrite("learn", { photos, good, bad, force })));
}

function told({ learned, refusal }) {
  const points = (heading, lines) => (lines.length
    ? [element("b", {}, heading), element("ul", {}, ...lines.map((line) => element("li", {}, prose(line))))]
    : []);
  if (refusal) {
    const anyway = refusal.includes("`--force`") && element("button", { onclick: () => learnTicked(true) }, "Learn anyway");
    return [element("b", { className: "mistake" }, "Nothing was learned"), element("p", {}, prose(refusal)), anyway];
  }
  if (!learned) return [];
  return [...points("What changed", learned.changes), ...points("Now read the rules, try some good and bad photos, and save", learned.notes)];
}

addStep("learn", "Learn the rules", { when: () => page.editing });
page.on("change", () => {
  fillWith($("#learned"), lastRun(), told);
  $("#run-learn").disabled = draft().isRewriting;
  if (currentStep() !== "learn" || listedFor === draft()) return;
  listedFor = draft();
  list("good", draft().outline.good_folder);
  list("bad", "");
});

$("#run-learn").onclick = () => learnTicked(false);
for (const label of ["good", "bad"]) {
  const input = $(`#${label}-files`);
  $(`#add-${label}`).onclick = () => input.click();
  input.onchange = async () => {
    const [own, files] = [draft(), [...input.files]];
    input.value = "";
    const keep = (upload) => own.ask("POST", `uploads/${upload}`, { query: { label } });
    const { folder } = await busy("Copying photos", () => uploading(files, { onProgress() {} }, keep));
    if (own === draft()) await list(label, folder);
  };
}
