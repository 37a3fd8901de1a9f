// The picture of a result, which can be zoomed. Each finding's number is pinned beside its place.
import { element, shape } from "./dom.js";
import { Viewport } from "./viewport.js";

export class Picture {
  #places = [];
  #pins = element("div");

  constructor() {
    const svg = shape("svg", { role: "img", "aria-label": "The photo with its parts and faults drawn" }, shape("image"));
    const zoom = (sign, title, factor) => element("button", { title, ariaLabel: title, onclick: () => this.viewport.zoom(factor) }, sign);
    this.viewport = new Viewport(svg, () => this.#pin());
    svg.onpointerdown = (press) => this.viewport.pan(press);
    this.element = element("div", { className: "picture" }, svg, this.#pins,
      element("div", { className: "zoom" }, zoom("+", "Zoom in", 1.6), zoom("−", "Zoom out", 1 / 1.6), zoom("⤢", "Show all", 1e-3)));
  }

  // `places` have a `number`, a `kind`, and a `box` in shares of the picture's sides.
  show(address, places) {
    this.element.hidden = !address;
    this.#places = places;
    return this.viewport.load(address);
  }

  closeUp(box) {
    this.viewport.closeUp(this.#inPixels(box));
  }

  #inPixels(box) {
    return box.map((share, index) => share * this.viewport.size[index % 2]);
  }

  #pin() {
    const { svg, isLoaded } = this.viewport;
    const frame = this.element.getBoundingClientRect();
    this.#pins.replaceChildren(...(isLoaded ? this.#places : []).map(({ number, kind, box }) => {
      const { x, y } = new DOMPoint(...this.#inPixels(box).slice(0, 2)).matrixTransform(svg.getScreenCTM());
      const pin = element("b", { className: `pin ${kind}` }, `${number}`);
      Object.assign(pin.style, { left: `${x - frame.x}px`, top: `${y - frame.y}px` });
      return pin;
    }));
  }
}
