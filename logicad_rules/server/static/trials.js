// The files that are tried on one product: by its draft or, where nothing can be edited, by the rules in force.
import { ask, patiently } from "./api.js";
import { page } from "./page.js";

const MOST_KEPT = 100;

// The files are read first, as one that has gone since it was dropped would look like a service that is down.
async function formOf(files) {
  const form = new FormData();
  for (const [field, file] of files) form.append(field, new Blob([await file.arrayBuffer()]), file.name);
  return form;
}

// What is wrong with one file is that file's result, and keeps no other from being checked.
function refusal(name, error) {
  const summary = error instanceof DOMException ? "it is a folder, or has changed since it was chosen" : error.message;
  return { input: name, verdict: "error", summary, isRefusal: true };
}

export class Trials {
  // Each has a `name`, its `files` as the entries of a form, whether it `isWaiting`, and later a `result`.
  list = [];
  shown = null;
  filter = null;
  // How many have been asked for since the last time that none was waiting.
  asked = 0;
  #isRunning = false;

  constructor(draft) {
    this.draft = draft;
  }

  get waiting() {
    return this.list.filter((trial) => trial.isWaiting);
  }

  // Those that might come out differently now.
  get repeatable() {
    return this.list.filter((trial) => ["outdated", "error"].includes(this.stateOf(trial)));
  }

  // The verdict, as long as the rules that gave it are the ones to go by.
  stateOf({ isWaiting, result }) {
    if (isWaiting) return "waiting";
    const { draft } = this;
    const current = page.editing ? draft.isSettled && draft.outline : page.statusOf(draft.product);
    return result.revision === current?.revision || result.isRefusal ? result.verdict : "outdated";
  }

  add(trials) {
    if (trials.length + this.waiting.length > MOST_KEPT) throw new Error(`Try up to ${MOST_KEPT} at once. For more, use \`check --report\`.`);
    this.list = [...trials, ...this.list].slice(0, MOST_KEPT);
    Object.assign(this, { shown: trials[0], filter: null });
    return this.check(trials);
  }

  async check(trials) {
    this.asked = (this.#isRunning ? this.asked : 0) + trials.length;
    for (const trial of trials) trial.isWaiting = true;
    page.tell();
    if (this.#isRunning) return;
    this.#isRunning = true;
    for (let trial; ([trial] = this.waiting).length;) {
      const result = await this.#judge(trial).catch((error) => refusal(trial.name, error));
      // Otherwise a result by rules that the page has not heard of yet would look outdated.
      if (!page.editing && result.revision !== page.statusOf(this.draft.product)?.revision) await page.refresh();
      Object.assign(trial, { result, isWaiting: false });
      page.tell();
    }
    this.#isRunning = false;
  }

  async #judge({ name, files }) {
    const [body, { product }] = [await formOf(files), this.draft];
    if (page.editing) body.append("draft", new Blob([JSON.stringify(await this.draft.settled())]), "draft");
    const [path, query] = page.editing ? ["edit/try", { product, name }] : [`products/${encodeURIComponent(product)}/try`];
    return patiently(() => ask("POST", path, { query, body }));
  }
}
