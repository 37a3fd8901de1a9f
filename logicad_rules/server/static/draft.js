// A rule file being worked on. Its text is all there is: boxes and mistakes are read from it, as its `outline`.
import { ask, patiently } from "./api.js";
import { after } from "./boxes.js";
import { History } from "./history.js";

const NO_OUTLINE = { text: null, references: [], boxes: [], written: 0, problems: [], leftovers: null, keywords: [] };
const PAUSE_MILLISECONDS = 350;

export class Draft {
  // A version has a `text`, the texts of the `includes` that a rename went through, and its `outline`.
  history = new History({ text: "", includes: {}, outline: NO_OUTLINE });
  // The file that the work started from, with the texts that those includes have on disk.
  saved = null;
  includesOnDisk = {};
  // The file as it is now, if it has changed under unsaved work.
  theirs = null;
  // Why the file cannot be read.
  unreadable = null;
  // The text cannot be typed in while the service rewrites all of it.
  isRewriting = false;
  // The changes of boxes that are not in the text yet. The page shows them at once.
  #wishes = [];
  #queue = Promise.resolve();
  #saving = null;
  #typing = {};

  constructor(product, onChange) {
    this.product = product;
    this.onChange = onChange;
  }

  get text() {
    return this.history.now.text;
  }

  get outline() {
    return this.history.now.outline;
  }

  get boxes() {
    return this.#wishes.reduce(after, this.outline.boxes);
  }

  get isRead() {
    return this.outline !== NO_OUTLINE;
  }

  // Whether the outline is that of all that the page shows.
  get isSettled() {
    return this.outline.text === this.text && !this.#wishes.length;
  }

  get isUnsaved() {
    const { text, includes } = this.#files(this.history.now);
    return Boolean(this.saved) && (text !== this.saved.text || Object.keys(includes).length + this.#wishes.length > 0);
  }

  get canUndo() {
    return this.history.past.length + this.#wishes.length > 0;
  }

  ask(method, route, { query, ...request } = {}) {
    return ask(method, `edit/${route}`, { ...request, query: { product: this.product, ...query } });
  }

  // What the service needs to know of the draft, once the changes that are under way are in it.
  settled() {
    return this.#inTurn(() => this.#files(this.history.now));
  }

  // Takes up work on the file `saved`, which has come as far as `text`.
  begin(saved, { text = saved.text, includes = {}, includesOnDisk = {} } = {}) {
    Object.assign(this, { saved, includesOnDisk });
    this.history = new History({ text: saved.text, includes: {}, outline: NO_OUTLINE });
    this.#record({ text, includes });
  }

  // Follows the file while there is no unsaved work to lose.
  async refresh() {
    const known = this.saved;
    const { problem, ...file } = await this.ask("GET", "rules");
    if (this.#saving || known !== this.saved) return;
    Object.assign(this, { unreadable: problem, theirs: null });
    if (!known) this.begin(file);
    else if (file.text === this.text || file.text === known.text) this.saved = file;
    else if (this.isUnsaved || this.isRewriting) this.theirs = file;
    else this.#adopt(file);
    this.onChange();
    await this.#read();
  }

  type(text) {
    const group = this.#typing.group ?? Symbol("typing");
    this.#record({ text, group });
    clearTimeout(this.#typing.timer);
    this.#typing = { group, timer: setTimeout(() => this.endTyping(), PAUSE_MILLISECONDS) };
  }

  endTyping() {
    if (!this.#typing.group) return;
    clearTimeout(this.#typing.timer);
    this.#typing = {};
    this.#readAgain();
  }

  // Has the service make a change in the text. One of the same `group` as the last replaces that one.
  change(wish, group) {
    this.#wishes.push(wish);
    this.onChange();
    return this.#inTurn(async () => {
      try {
        await patiently(() => this.#make(wish, group));
      } catch (error) {
        throw new Error(`That change was not made: ${error.message}`);
      } finally {
        this.#wishes.shift();
      }
    });
  }

  // Replaces the text by the one that a route answers with.
  rewrite(route, json) {
    this.isRewriting = true;
    this.onChange();
    return this.#inTurn(async () => {
      try {
        const answer = await this.ask("POST", route, { json: { ...this.#files(this.history.now), ...json } });
        this.#record({ text: answer.text });
        await this.#read();
        return answer;
      } finally {
        this.isRewriting = false;
      }
    });
  }

  // With a `group`, only that group's step is undone.
  undo(group) {
    return this.#inTurn(() => (!group || this.history.continues(group)) && this.history.undo()).then(() => this.#readAgain());
  }

  redo() {
    return this.#inTurn(() => this.history.redo()).then(() => this.#readAgain());
  }

  save() {
    const saving = Promise.all([this.settled(), this.#saving?.catch(() => {})]).then(([files]) => this.#write(files));
    this.#saving = saving;
    return saving.finally(() => {
      if (this.#saving === saving) this.#saving = null;
      this.onChange();
    });
  }

  // Either way, the version that gives way is one Undo away.
  takeTheirs() {
    this.#adopt(this.theirs);
    return this.#readAgain();
  }

  keepMine() {
    const { text, includes } = this.history.now;
    this.#adopt(this.theirs);
    this.#record({ text, includes });
    return this.save();
  }

  async #write(files) {
    const { version } = await this.ask("PUT", "rules", { json: { ...files, version: this.saved.version } });
    Object.assign(this, { saved: { text: files.text, version }, theirs: null });
    for (const [name, { text, was }] of Object.entries(files.includes)) {
      // Versions that went by the file on disk still mean its old text.
      for (const version of [...this.history.past, this.history.now, ...this.history.future]) {
        version.includes = { [name]: was, ...version.includes };
      }
      this.includesOnDisk[name] = text;
    }
  }

  async #make(wish, group) {
    const { now } = this.history;
    const old = this.history.continues(group) ? now.old : wish.old;
    const json = { ...this.#files(this.history.baseFor(group)), ...wish, old };
    const { includes: changed, ...outline } = await this.ask("POST", "change", { json });
    // Neither what was typed meanwhile nor the box is lost.
    if (now !== this.history.now) return this.#make(wish, group);
    const includes = {};
    for (const [name, { text, was }] of Object.entries(changed)) [includes[name], this.includesOnDisk[name]] = [text, was];
    this.history.record({ text: outline.text, includes, outline, group, old });
  }

  async #read() {
    const version = this.history.now;
    const outline = await this.ask("POST", "change", { json: this.#files(version) });
    version.outline = { ...outline, text: version.text };
    this.onChange();
  }

  // If the service is out of reach, the next refresh makes up for it.
  #readAgain() {
    return this.#read().catch((error) => error.passing || Promise.reject(error));
  }

  #files({ text, includes }) {
    const both = Object.entries(includes).map(([name, own]) => [name, { text: own, was: this.includesOnDisk[name] }]);
    return { text, includes: Object.fromEntries(both.filter(([, each]) => each.text !== each.was)) };
  }

  #adopt(file) {
    Object.assign(this, { saved: file, theirs: null });
    this.#record({ text: file.text, includes: {} });
  }

  #record(version) {
    const { includes, outline } = this.history.now;
    this.history.record({ includes, outline, ...version });
    this.onChange();
  }

  // Being async, it gives a promise of its own, whose failure the queue does not hush.
  async #inTurn(work) {
    const done = this.#queue.then(work).finally(this.onChange);
    this.#queue = done.catch(() => {});
    return done;
  }
}
