// One result of the archive, with what can be done about it.
import { ask, send } from "./api.js";
import { element } from "./dom.js";
import { page } from "./page.js";
import { ResultView } from "./result.js";

export const timeOf = (result) => new Date(result.checked_at).toLocaleString();

// A link cannot send the token, so the file is fetched.
export async function download(path, query) {
  const response = await send("GET", path, { query });
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class StoredView {
  #bar = element("div", { className: "bar" });
  #view = new ResultView(element("div"));
  #wanted = null;
  // The id of the result that is on the screen.
  shown = null;
  element = element("div", { className: "stored", hidden: true }, this.#bar, this.#view.parent);

  constructor(onReview = () => {}) {
    this.onReview = onReview;
  }

  async show(id) {
    if (id === this.#wanted) return;
    this.#wanted = id;
    this.element.hidden ||= !id;
    if (!id) return;
    try {
      const result = await ask("GET", `results/${id}`, { query: { overlay: true } });
      if (id !== this.#wanted) return;
      this.shown = id;
      this.element.hidden = false;
      this.#view.show(result);
      this.#showBar(result);
    } catch (error) {
      this.#wanted = null;
      throw error;
    }
  }

  #showBar(result) {
    const { id, outcome, label, has_photo: hasPhoto, rules_sha256: hasRules } = result;
    const review = (word) => page.editing && (hasPhoto || label) && element("button",
      { ariaPressed: label === word, title: "Rules are learned from it too", onclick: () => this.#review(result, label === word ? null : word) },
      `This was ${word}`);
    this.#bar.replaceChildren(...[
      element("p", { className: "dim" }, timeOf(result), outcome && ` · the PLC was told: ${outcome}`, !hasPhoto && " · no photo is kept"),
      review("good"),
      review("bad"),
      hasPhoto && element("button", { onclick: () => download(`results/${id}/photo`) }, "Photo"),
      hasRules && element("button", { title: "The rules and references that judged it", onclick: () => download(`results/${id}/rules`) }, "Its rules"),
    ].filter(Boolean));
  }

  async #review(result, label) {
    await ask("PUT", `edit/reviews/${result.id}`, { query: label ? { label } : {} });
    if (result.id === this.#wanted) this.#showBar({ ...result, label });
    this.onReview(result.id, label);
  }
}
