// The versions of a draft, for undo and redo. Changes of one `group`, such as the letters of a name, are one step.
const isSame = (one, other) => JSON.stringify([one.text, one.includes]) === JSON.stringify([other.text, other.includes]);

export class History {
  past = [];
  future = [];

  constructor(now) {
    this.now = now;
  }

  continues(group) {
    return Boolean(group) && group === this.now.group;
  }

  // The version that a change of this group starts from.
  baseFor(group) {
    return this.continues(group) ? this.past.at(-1) : this.now;
  }

  record(version) {
    if (isSame(version, this.now)) return;
    if (this.continues(version.group)) this.now = this.past.pop();
    this.future = [];
    if (isSame(version, this.now)) return;
    this.past.push(this.now);
    this.now = version;
  }

  undo() {
    this.#shift(this.past, this.future);
  }

  redo() {
    this.#shift(this.future, this.past);
  }

  #shift(from, to) {
    if (!from.length) return;
    to.push(this.now);
    this.now = from.pop();
  }
}
