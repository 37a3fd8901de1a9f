// What all parts of the page share: the service's products, and which one is open.
// They draw themselves at each "change". "open" tells of another product, and "poll" of a fresh answer.
import { ask } from "./api.js";

// A pulled cable or a hung service refuses nothing: it just never answers.
const SILENCE_MILLISECONDS = 5000;

class Page extends EventTarget {
  connected = true;
  editing = false;
  // What the service is working on, such as a download.
  activity = null;
  // How the line fares, if the service runs one.
  line = null;
  // The products, as `GET /products` gives them.
  statuses = [];
  // The name of the open one.
  product = null;

  get status() {
    return this.statusOf(this.product);
  }

  statusOf(product) {
    return this.statuses.find(({ name }) => name === product);
  }

  on(event, listener) {
    this.addEventListener(event, listener);
  }

  tell(event = "change") {
    this.dispatchEvent(new Event(event));
  }

  async refresh() {
    try {
      const { editing, activity, line, products } = await ask("GET", "products", { patience: SILENCE_MILLISECONDS });
      Object.assign(this, { connected: true, editing, activity, line, statuses: products });
      this.tell("poll");
    } catch {
      Object.assign(this, { connected: false, activity: null });
    }
    this.tell();
  }

  open(product) {
    this.product = product;
    history.replaceState(null, "", product ? `#${new URLSearchParams({ product })}` : "#");
    this.tell("open");
    this.tell();
  }

  // Gives a function that returns the open product's own thing, which outlives a switch to another product.
  perProduct(make) {
    const made = new Map();
    this.on("removed", () => made.delete(this.product));
    return () => made.get(this.product) ?? made.set(this.product, make(this.product)).get(this.product);
  }
}

export const page = new Page();
