// The rule file being worked on. Its text is all there is: the boxes on the photo are read from it.
import { ask } from "./api.js";

const NOTHING = { text: null, references: [], boxes: [], rules: {}, written: 0, problems: [] };

const placeOf = ({ role, photo, corners }) => JSON.stringify([role, photo ?? null, corners]);

// A box that stays in its place stays the same object, as it may be selected or in the middle of a drag.
function keepingBoxes(shown, answered) {
  const outline = structuredClone(answered);
  const known = Map.groupBy(shown.boxes, placeOf);
  outline.boxes = outline.boxes.map((box) => Object.assign(known.get(placeOf(box))?.shift() ?? {}, box));
  return outline;
}

class Draft extends EventTarget {
  editing = false;
  product = null;
  text = "";
  saved = { text: "", version: "" };
  // The page shows a change in it at once, and the service's own takes its place when all are made.
  outline = structuredClone(NOTHING);
  // What each rule says, of those that the line is judged by.
  inForce = {};
  // Set when the file has changed under unsaved work.
  conflict = false;
  history = [];
  #queue = Promise.resolve();
  #typing;
  #answered = NOTHING;
  #changes = 0;
  // Those of the changes that will alter the text. They are work to save, to undo and not to lose.
  #wishes = 0;

  get unsaved() {
    return this.text !== this.saved.text || this.#wishes > 0;
  }

  get undoable() {
    return this.history.length + this.#wishes > 0;
  }

  on(event, listener) {
    this.addEventListener(event, listener);
  }

  ask(method, route, json, query = {}) {
    return ask(method, `edit/${route}`, { json, query: { product: this.product, ...query } });
  }

  async open(product) {
    const isOther = product !== this.product;
    await this.#inTurn(async () => this.#adopt(product, await this.#read(product)));
    await this.change();
    if (isOther) this.#tell("open");
  }

  // Follows the file while there is no unsaved work to lose.
  refresh() {
    return this.#inTurn(async () => {
      const now = await this.#read(this.product);
      const differs = now.version !== this.saved.version;
      const conflict = differs && this.text !== this.saved.text;
      if (differs && !conflict) this.#adopt(this.product, now);
      else if (conflict === this.conflict) return false;
      this.conflict = conflict;
      return true;
    }).then((changed) => changed && this.change());
  }

  type(text) {
    if (!this.#typing) this.history.push(this.text);
    this.#show(text);
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = undefined;
      this.change();
    }, 350);
  }

  replace(text) {
    this.history.push(this.text);
    this.#show(text);
    return this.change();
  }

  undo() {
    this.#inTurn(() => this.#show(this.history.pop() ?? this.text));
    return this.change();
  }

  // Has the service make the change in the text, if one is given, and read the boxes and mistakes from it.
  change(wish) {
    this.#changes += 1;
    const asked = structuredClone(wish);
    if (wish) {
      this.#wishes += 1;
      this.#tell("change");
    }
    return this.#inTurn(async () => {
      try {
        if (this.editing) await this.#make(asked);
      } finally {
        this.#changes -= 1;
        if (wish) this.#wishes -= 1;
        if (!this.#changes) this.outline = keepingBoxes(this.outline, this.#answered);
        this.#tell("change");
      }
    });
  }

  save() {
    return this.#inTurn(async () => {
      const text = this.text;
      try {
        const { version } = await this.ask("PUT", "rules", { text, version: this.saved.version });
        Object.assign(this, { saved: { text, version }, conflict: false });
      } catch (error) {
        if (error.status !== 409) throw error;
        this.conflict = true;
      }
      this.#tell("change");
    });
  }

  // The text, once the changes that are under way are in it.
  settled() {
    return this.#inTurn(() => this.text);
  }

  async #make(wish) {
    const text = this.text;
    const outline = await this.ask("POST", "change", { text, ...wish });
    // Neither what was typed meanwhile nor the box is lost.
    if (text !== this.text) return wish && this.#make(wish);
    if (wish && outline.text !== text) {
      this.history.push(text);
      this.text = outline.text;
    }
    this.#answered = { ...outline, text: this.text };
  }

  #adopt(product, saved) {
    if (product !== this.product) this.outline = structuredClone(NOTHING);
    Object.assign(this, { product, saved, conflict: false, history: [] });
    this.#answered = NOTHING;
    this.#show(saved.text);
  }

  // At once, as a key that is pressed while the editor has an older text would bring that text back.
  #show(text) {
    this.text = text;
    this.#tell("change");
  }

  #read(product) {
    return ask("GET", `products/${encodeURIComponent(product)}/rules`);
  }

  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}

export const draft = new Draft();
