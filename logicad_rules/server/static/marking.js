// The step in which boxes are drawn on the references. A box is in the text from the moment that it is drawn.
import { pictureAddress } from "./api.js";
import { Board } from "./board.js";
import { begin, entered, fill, form, freeName, partNames } from "./box_form.js";
import { find } from "./boxes.js";
import { $ } from "./dom.js";
import { draft } from "./drafts.js";
import { busy } from "./notices.js";
import { page } from "./page.js";
import { reference, seen } from "./references.js";
import { addStep } from "./steps.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The selected `box`. All that is `entered` for it is one step to undo, and so is a run of `nudges`.
let selection = {};
// A new box starts out as the last selected mark, since parts tend to come in rows.
let last;
let masks = { basis: null, outlines: [] };
let loaded;

const boxesShown = () => draft().boxes.filter(({ photo }) => photo === reference()?.photo);
const maskBasis = () => JSON.stringify([loaded, boxesShown().filter(({ role }) => role === "mark")]);
const masksAreShown = () => masks.basis === maskBasis();
const change = (wish, group) => draft().change({ ...wish, seen: seen() }, group);

function select(box, isNew = false) {
  selection = box ? { box, entered: Symbol("entered"), nudges: Symbol("nudges") } : {};
  if (box) begin(box, { isNew, isOnFirstReference: reference() === draft().outline.references[0] });
}

function replace(wish, group) {
  const old = selection.box;
  selection.box = wish.box;
  return change({ ...wish, old }, group);
}

function leave() {
  select();
  $("#board").focus();
  show();
}

const board = new Board($("#board"), {
  drawn(corners) {
    const { name, kind, bulk } = draft().boxes.find((box) => box.name === last?.name) ? last : { name: freeName("part") };
    select({ role: "mark", photo: reference().photo, corners, name, kind, bulk }, true);
    change({ box: selection.box }, selection.entered);
    form.elements.name.select();
  },
  picked(box) {
    if (!find([box].filter(Boolean), selection.box)) select(box);
    show();
  },
  moved(held, corners) {
    const box = find(boxesShown(), held) ?? held;
    if (!find([box], selection.box)) select(box);
    replace({ box: { ...box, corners } });
  },
});

function showPhoto() {
  const key = JSON.stringify([page.product, reference()?.photo, reference()?.sha256]);
  if (key === loaded) return;
  loaded = key;
  select();
  board.viewport.load(reference()?.sha256 && pictureAddress("edit/photo", { product: page.product, name: reference().photo }));
}

function show() {
  showPhoto();
  const boxes = boxesShown();
  const box = (selection.box = find(boxes, selection.box));
  if (box?.role === "mark") last = box;
  if (box && !form.contains(document.activeElement)) fill(box);
  const outlines = masksAreShown() ? masks.outlines : [];
  board.show({ boxes, selected: box, masks: outlines, parts: [...new Set([...partNames(), ...outlines.map(({ name }) => name)])] });
  $("#mark").inert = draft().isRewriting;
  form.hidden = !box;
  $("#mark-hint").hidden = Boolean(box);
  $("#masks").ariaPressed = masksAreShown();
}

addStep("mark", "Mark the parts", { when: () => page.editing });
page.on("change", show);

form.oninput = ({ target }) => replace(entered(selection.box, target), selection.entered);
form.onkeydown = (event) => {
  if (event.key === "Escape") draft().undo(selection.entered);
  if (event.key === "Escape" || (event.key === "Enter" && !event.isComposing && event.target.matches("input"))) leave();
};
form.onsubmit = (event) => event.preventDefault();
$("#delete").onclick = () => {
  $("#board").focus();
  return replace({});
};
$("#board").onkeydown = (event) => {
  const { box } = selection;
  if (!box) return;
  if (event.key === "Escape") leave();
  if (event.key === "Delete" || event.key === "Backspace") replace({});
  if (event.key in ARROWS) {
    event.preventDefault();
    const corners = board.shifted(box.corners, ...ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1)));
    replace({ box: { ...box, corners } }, selection.nudges);
  }
};
$("#masks").onclick = async () => {
  const [own, { photo }, wereShown] = [draft(), reference(), masksAreShown()];
  const json = { ...(await own.settled()), photo };
  const basis = wereShown ? null : maskBasis();
  masks = { basis, outlines: wereShown ? [] : await busy("Tracing the marks", () => own.ask("POST", "masks", { json })) };
  show();
};
