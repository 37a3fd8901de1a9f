// The rule file being worked on. Its text is all there is: the boxes on the photo are read from it.
import { ask } from "./api.js";

const NOTHING = { text: null, references: [], boxes: [], rules: {}, problems: [] };

class Draft extends EventTarget {
  editing = false;
  product = null;
  text = "";
  saved = { text: "", version: "" };
  outline = NOTHING;
  // Set when the file has changed under unsaved work.
  conflict = false;
  history = [];
  #queue = Promise.resolve();
  #typing;

  get unsaved() {
    return this.text !== this.saved.text;
  }

  on(event, listener) {
    this.addEventListener(event, listener);
  }

  ask(method, route, json, query = {}) {
    return ask(method, `edit/${route}`, { json, query: { product: this.product, ...query } });
  }

  async open(product) {
    const saved = await this.#read(product);
    const isOther = product !== this.product;
    Object.assign(this, { product, saved, text: saved.text, outline: NOTHING, conflict: false, history: [] });
    await this.change();
    if (isOther) this.#tell("open");
  }

  // Follows the file while there is no unsaved work to lose.
  refresh() {
    return this.#inTurn(async () => {
      const product = this.product;
      const now = await this.#read(product);
      if (product !== this.product || now.version === this.saved.version) return false;
      this.conflict = this.unsaved;
      this.#tell("change");
      return !this.conflict;
    }).then((follow) => follow && this.open(this.product));
  }

  type(text) {
    if (!this.#typing) this.history.push(this.text);
    this.text = text;
    this.#tell("change");
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = undefined;
      this.change();
    }, 350);
  }

  replace(text) {
    this.history.push(this.text);
    this.text = text;
    return this.change();
  }

  undo() {
    this.text = this.history.pop() ?? this.text;
    return this.change();
  }

  // Has the service make the change in the text, if one is given, and read the boxes and mistakes from it.
  change(wish) {
    return this.#inTurn(async () => {
      const text = this.text;
      try {
        if (!this.editing) return;
        const outline = await this.ask("POST", "change", { text, ...wish });
        if (text !== this.text) return;
        if (wish && outline.text !== text) {
          this.history.push(text);
          this.text = outline.text;
        }
        this.outline = { ...outline, text: this.text };
      } finally {
        this.#tell("change");
      }
    });
  }

  save() {
    return this.#inTurn(async () => {
      const text = this.text;
      try {
        const { version } = await this.ask("PUT", "rules", { text, version: this.saved.version });
        this.saved = { text, version };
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
