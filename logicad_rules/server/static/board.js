// A photo with boxes on it, which the pointer draws, moves and resizes. All places are in the photo's pixels.
import { area, find, holds, middle } from "./boxes.js";
import { clamp, shape } from "./dom.js";
import { Viewport } from "./viewport.js";

const COLOURS = ["#40c8ff", "#96f082", "#ffb84d", "#d2a8ff", "#46ebcd", "#ff8fc7", "#f2ef72", "#8fa8ff"];
// Screen pixels that the pointer must travel before a click becomes a drag.
const DRAG = 4;

export class Board {
  #scene = { boxes: [], masks: [], parts: [], selected: null };
  // During a drag, where the `box` is now. Without a `box`, the `corners` are those of a new one.
  #drag = {};

  // `drawn` gets corners, `moved` a box and its new corners, and `picked` a box or nothing.
  constructor(svg, handlers) {
    this.svg = svg;
    this.handlers = handlers;
    this.viewport = new Viewport(svg, () => this.#paint());
    svg.onpointerdown = (press) => {
      if (press.button === 1) this.viewport.pan(press);
      if (press.button === 0 && this.viewport.isLoaded) this.#press(press);
    };
  }

  show(scene) {
    if (JSON.stringify(scene) === JSON.stringify(this.#scene)) return;
    this.#scene = scene;
    this.#paint();
  }

  shifted([left, top, right, bottom], dx, dy) {
    const [width, height] = this.viewport.size;
    const across = Math.round(clamp(dx, -left, width - right));
    const down = Math.round(clamp(dy, -top, height - bottom));
    return [left + across, top + down, right + across, bottom + down];
  }

  #press(press) {
    const start = this.viewport.at(press);
    const { box, anchor = box ? undefined : start } = (!press.shiftKey && press.target.grip) || {};
    const clicked = press.target.matches(".edge, text") ? box : this.#smallestAt(start);
    let corners;
    this.svg.setPointerCapture(press.pointerId);
    this.svg.onpointermove = (move) => {
      if (!corners && Math.hypot(move.clientX - press.clientX, move.clientY - press.clientY) < DRAG) return;
      const [x, y] = this.viewport.at(move);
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
      else if (!corners) this.handlers.picked(clicked);
      else if (box) this.handlers.moved(box, corners);
      else this.handlers.drawn(corners);
    };
  }

  #smallestAt(place) {
    return this.#scene.boxes.filter((box) => holds(box, place)).sort((one, other) => area(one) - area(other))[0];
  }

  #paint() {
    const { boxes, masks } = this.viewport.isLoaded ? this.#scene : { boxes: [], masks: [] };
    const [held, corners] = [find(boxes, this.#drag.box), this.#drag.corners];
    // Smaller boxes lie on top, where the pointer reaches them.
    const stacked = boxes.toSorted((one, other) => area(other) - area(one));
    this.svg.lastElementChild.replaceChildren(
      ...masks.map(({ name, outline }) => shape("polygon", { points: outline.join(" "), color: this.#colour(name) })),
      ...stacked.map((box) => this.#box(box, box === held ? corners : box.corners)),
      ...(corners && !held ? [this.#box({ role: "mark", name: "", corners }, corners)] : []),
    );
  }

  #colour(part) {
    return COLOURS[this.#scene.parts.indexOf(part) % COLOURS.length] ?? "#fff";
  }

  // Within a region, or a part that holds others, a drag draws. Those are grabbed by their edge or their label.
  #isSolid(box) {
    const isInside = (other) => other.role === "mark" && area(other) < area(box) && holds(box, middle(other));
    return box === this.#scene.selected || (box.role === "mark" && !this.#scene.boxes.some(isInside));
  }

  #box(box, [left, top, right, bottom]) {
    const grippable = (node, anchor) => Object.assign(node, { grip: { box, anchor } });
    const [width, height, isPart, pixel] = [right - left, bottom - top, box.role === "mark", this.viewport.pixel];
    const isSelected = box === this.#scene.selected;
    const cuts = (count, from, length) =>
      Array.from({ length: Math.min(count, 200) - 1 }, (_, index) => from + (length * (index + 1)) / count);
    const [rows, columns] = box.grid ?? [1, 1];
    const label = [isPart ? "" : box.role, box.name, box.kind].filter(Boolean).join(" ");
    const y = isPart ? Math.max(top - 5 * pixel, 14 * pixel) : bottom - 6 * pixel;
    const handles = [[left, top, right, bottom], [right, top, left, bottom], [left, bottom, right, top], [right, bottom, left, top]];
    const classes = [isPart ? "part" : "region", isSelected && "selected", this.#isSolid(box) && "solid"];
    return shape("g", { class: classes.filter(Boolean).join(" "), color: isPart ? this.#colour(box.name) : "#fff" },
      ...["frame", "edge"].map((name) => grippable(shape("rect", { class: name, x: left, y: top, width, height }))),
      ...cuts(columns, left, width).map((x) => shape("line", { x1: x, x2: x, y1: top, y2: bottom })),
      ...cuts(rows, top, height).map((y) => shape("line", { x1: left, x2: right, y1: y, y2: y })),
      grippable(shape("text", { x: left + (isPart ? 0 : 6 * pixel), y, "font-size": 13 * pixel }, label)),
      ...(isSelected ? handles : []).map(([cx, cy, ...opposite], index) =>
        grippable(shape("circle", { class: index % 3 ? "handle rising" : "handle", cx, cy, r: 6 * pixel }), opposite)),
    );
  }
}
