// A photo with boxes on it, which the pointer draws, moves and resizes. All places are in the photo's pixels.
import { shape } from "./dom.js";

const COLOURS = ["#40c8ff", "#96f082", "#ffb84d", "#d2a8ff", "#46ebcd", "#ff8fc7", "#f2ef72", "#8fa8ff"];
// Screen pixels that the pointer must travel before a click becomes a drag.
const DRAG = 4;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const area = ({ corners: [left, top, right, bottom] }) => (right - left) * (bottom - top);

export class Board {
  #size = [1, 1];
  #view = [0, 0, 1, 1];
  #scene = { boxes: [], masks: [], parts: [], selected: null };
  // During a drag, where the `box` is now. Without a `box`, the `corners` are those of a new one.
  #drag = {};
  #coming;

  // `drawn` gets corners, `moved` a box and its new corners, and `picked` a box or nothing.
  constructor(svg, handlers) {
    this.svg = svg;
    this.handlers = handlers;
    svg.onpointerdown = (event) => event.button === 0 && this.#press(event);
    svg.addEventListener("wheel", (event) => this.#zoom(event), { passive: false });
    new ResizeObserver(() => this.#paint()).observe(svg);
  }

  // The board is empty until the photo's address comes. Of several, the one asked for last is shown.
  async setPhoto(coming) {
    this.#coming = coming;
    this.#showPhoto("", [1, 1]);
    const address = await coming;
    if (!address) return;
    const photo = Object.assign(new Image(), { src: address });
    await photo.decode();
    if (coming === this.#coming) this.#showPhoto(address, [photo.width, photo.height]);
    else URL.revokeObjectURL(address);
  }

  #showPhoto(address, size) {
    const image = this.svg.firstElementChild;
    URL.revokeObjectURL(image.getAttribute("href"));
    this.#size = size;
    this.#view = [0, 0, ...this.#size];
    image.setAttribute("href", address);
    this.#paint();
  }

  show(scene) {
    this.#scene = scene;
    this.#paint();
  }

  shifted([left, top, right, bottom], dx, dy) {
    const across = Math.round(clamp(dx, -left, this.#size[0] - right));
    const down = Math.round(clamp(dy, -top, this.#size[1] - bottom));
    return [left + across, top + down, right + across, bottom + down];
  }

  #at({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [clamp(x, 0, this.#size[0]), clamp(y, 0, this.#size[1])];
  }

  #zoom(event) {
    event.preventDefault();
    const [width, height] = this.#size;
    const [x, y] = this.#at(event);
    const share = clamp((this.#view[2] / width) * Math.exp(event.deltaY / 500), 0.04, 1);
    const change = (share * width) / this.#view[2];
    this.#view = [
      clamp(x - (x - this.#view[0]) * change, 0, width * (1 - share)),
      clamp(y - (y - this.#view[1]) * change, 0, height * (1 - share)),
      width * share,
      height * share,
    ];
    this.#paint();
  }

  #press(press) {
    const start = this.#at(press);
    // Only a label, a handle or the selected box can be grabbed, so that a part can be drawn inside another.
    const { box, anchor = box ? undefined : start } = press.target.grip ?? {};
    let corners;
    this.svg.setPointerCapture(press.pointerId);
    this.svg.onpointermove = (move) => {
      if (!corners && Math.hypot(move.clientX - press.clientX, move.clientY - press.clientY) < DRAG) return;
      const [x, y] = this.#at(move);
      corners = anchor
        ? [Math.min(x, anchor[0]), Math.min(y, anchor[1]), Math.max(x, anchor[0]), Math.max(y, anchor[1])].map(Math.round)
        : this.shifted(box.corners, x - start[0], y - start[1]);
      this.#drag = { box, corners };
      this.#paint();
    };
    this.svg.onpointerup = this.svg.onpointercancel = ({ type }) => {
      this.svg.onpointermove = this.svg.onpointerup = this.svg.onpointercancel = null;
      this.#drag = {};
      if (type === "pointercancel" || (corners && !area({ corners }))) this.#paint();
      else if (!corners) this.handlers.picked(press.target.matches("text") ? box : this.#smallestAt(start));
      else if (box) this.handlers.moved(box, corners);
      else this.handlers.drawn(corners);
    };
  }

  #smallestAt([x, y]) {
    return this.#scene.boxes
      .filter(({ corners: [left, top, right, bottom] }) => left <= x && x <= right && top <= y && y <= bottom)
      .sort((one, other) => area(one) - area(other))[0];
  }

  #paint() {
    const { box: held, corners } = this.#drag;
    this.svg.setAttribute("viewBox", this.#view.join(" "));
    const pixel = 1 / (this.svg.getScreenCTM()?.a || 1);
    const { boxes, masks } = this.#scene;
    this.svg.lastElementChild.replaceChildren(
      ...masks.map(({ name, outline }) => shape("polygon", { points: outline.join(" "), color: this.#colour(name) })),
      ...boxes.map((box) => this.#box(box, box === held ? corners : box.corners, pixel)),
      ...(corners && !held ? [this.#box({ role: "mark", name: "" }, corners, pixel)] : []),
    );
  }

  #colour(part) {
    return COLOURS[this.#scene.parts.indexOf(part) % COLOURS.length] ?? "#fff";
  }

  #box(box, [left, top, right, bottom], pixel) {
    const grippable = (node, anchor) => Object.assign(node, { grip: { box, anchor } });
    const [width, height, isPart] = [right - left, bottom - top, box.role === "mark"];
    const isSelected = box === this.#scene.selected;
    const cuts = (count, from, length) =>
      Array.from({ length: Math.min(count, 200) - 1 }, (_, index) => from + (length * (index + 1)) / count);
    const [rows, columns] = box.grid ?? [1, 1];
    const label = [isPart ? "" : box.role, box.name, box.kind].filter(Boolean).join(" ");
    const y = isPart ? Math.max(top - 5 * pixel, 14 * pixel) : bottom - 6 * pixel;
    const handles = [[left, top, right, bottom], [right, top, left, bottom], [left, bottom, right, top], [right, bottom, left, top]];
    return shape("g",
      { class: `${isPart ? "part" : "region"} ${isSelected ? "selected" : ""}`, color: isPart ? this.#colour(box.name) : "#fff" },
      grippable(shape("rect", { class: "frame", x: left, y: top, width, height })),
      ...cuts(columns, left, width).map((x) => shape("line", { x1: x, x2: x, y1: top, y2: bottom })),
      ...cuts(rows, top, height).map((y) => shape("line", { x1: left, x2: right, y1: y, y2: y })),
      grippable(shape("text", { x: left + (isPart ? 0 : 6 * pixel), y, "font-size": 13 * pixel }, label)),
      ...(isSelected ? handles : []).map(([cx, cy, ...opposite], index) =>
        grippable(shape("circle", { class: index % 3 ? "handle rising" : "handle", cx, cy, r: 6 * pixel }), opposite)),
    );
  }
}
