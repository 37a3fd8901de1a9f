// A picture in an SVG, which can be zoomed and panned. All places are in the picture's pixels.
import { clamp } from "./dom.js";

const SMALLEST_SHARE = 0.04;

export class Viewport {
  size = [1, 1];
  #middle = [0.5, 0.5];
  #share = 1;
  #coming;

  constructor(svg, onChange) {
    this.svg = svg;
    this.onChange = onChange;
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), this.at(event));
    }, { passive: false });
    new ResizeObserver(() => this.#look(this.#middle, this.#share)).observe(svg);
  }

  // It is empty until the picture's address comes. Of several, the one asked for last is shown.
  async load(coming) {
    this.#coming = coming;
    this.#show("", [1, 1]);
    const address = await coming;
    if (!address) return;
    const picture = Object.assign(new Image(), { src: address });
    await picture.decode();
    if (coming === this.#coming) this.#show(address, [picture.width, picture.height]);
    else URL.revokeObjectURL(address);
  }

  get isLoaded() {
    return Boolean(this.svg.firstElementChild.getAttribute("href"));
  }

  // How many of the picture's pixels one of the screen's covers.
  get pixel() {
    return 1 / (this.svg.getScreenCTM()?.a || 1);
  }

  at({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [clamp(x, 0, this.size[0]), clamp(y, 0, this.size[1])];
  }

  // The place `fixed` stays where it is on the screen.
  zoom(factor, fixed = this.#middle) {
    const share = clamp(this.#share / factor, SMALLEST_SHARE, 1);
    this.#look(fixed.map((place, axis) => place + ((this.#middle[axis] - place) * share) / this.#share), share);
  }

  closeUp([left, top, right, bottom]) {
    const share = 1.3 * Math.max((right - left) / this.size[0], (bottom - top) / this.size[1]);
    this.#look([(left + right) / 2, (top + bottom) / 2], clamp(share, 0.2, 1));
  }

  // Follows the pointer from this press to its release.
  pan(press) {
    const [middle, pixel] = [this.#middle, this.pixel];
    press.preventDefault();
    this.svg.setPointerCapture(press.pointerId);
    this.svg.onpointermove = ({ clientX, clientY }) =>
      this.#look([middle[0] - (clientX - press.clientX) * pixel, middle[1] - (clientY - press.clientY) * pixel], this.#share);
    this.svg.onpointerup = this.svg.onpointercancel = () => (this.svg.onpointermove = null);
  }

  #show(address, size) {
    const image = this.svg.firstElementChild;
    URL.revokeObjectURL(image.getAttribute("href"));
    image.setAttribute("href", address);
    this.size = size;
    this.#look([0, 0], 1);
  }

  #look(middle, share) {
    const sides = this.size.map((side) => side * share);
    this.#middle = middle.map((place, axis) => clamp(place, sides[axis] / 2, this.size[axis] - sides[axis] / 2));
    this.#share = share;
    this.svg.setAttribute("viewBox", [...this.#middle.map((place, axis) => place - sides[axis] / 2), ...sides].join(" "));
    this.onChange();
  }
}
