// Step 1: the references, and the boxes on them.
import { photoAddress } from "./api.js";
import { Board } from "./board.js";
import { fill, filledIn, form, partNames } from "./box_form.js";
import { $, busy, counted, element, fileName } from "./dom.js";
import { draft } from "./draft.js";
import { pickPhoto, thumbnail } from "./gallery.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let photo;
// A box of the outline, or one that is drawn but not yet named.
let selected;
// Until something is typed into the bar, it follows the text.
let typedInBar;
// A new box starts out as this one, since parts tend to come in rows.
let last = { role: "mark" };
let masks = { basis: null, outlines: [] };
let listed;

const isNew = (box) => Boolean(box?.isNew);
const isFirst = () => photo === draft.outline.references[0]?.photo;
const marksOn = (name) => draft.outline.boxes.filter((box) => box.photo === name);
const maskBasis = () => JSON.stringify([draft.product, photo, marksOn(photo)]);
const masksShown = () => masks.basis === maskBasis();

const board = new Board($("#board"), {
  drawn(corners) {
    finishNew();
    select({ ...last, corners, isNew: true });
    form.elements.name.select();
  },
  picked(box) {
    if (box === selected) return;
    finishNew();
    select(box);
  },
  moved: move,
});

function select(box) {
  selected = box;
  typedInBar = false;
  if (box) fill(box, isFirst());
  show();
}

// The board shows each change at once, so that a slow answer neither loses a box nor doubles it.
function putInPlace(old, box) {
  const { outline } = draft;
  outline.boxes = [...outline.boxes.filter((each) => each !== old), box].filter(Boolean);
  if (selected === old) select();
  return draft.change({ box, old: isNew(old) ? null : old });
}

function move(box, corners) {
  const old = { ...box };
  box.corners = corners;
  show();
  if (!isNew(box)) return draft.change({ box, old });
}

async function apply() {
  const old = selected;
  const box = filledIn(old.corners, photo);
  if (box.role === "mark") last = box;
  try {
    await putInPlace(old, box);
  } catch (error) {
    if (isNew(old)) select({ ...box, isNew: true });
    throw error;
  }
}

// Going on to the next box accepts the name that stands in the bar.
async function finishNew() {
  if (isNew(selected) && form.checkValidity()) await apply();
}

const remove = () => (isNew(selected) ? select() : putInPlace(selected, null));

function turnTo(name) {
  photo = name;
  selected = undefined;
  show();
  return board.setPhoto(name && photoAddress({ product: draft.product, name }));
}

function show() {
  const boxes = draft.outline.boxes.filter((box) => (box.role === "mark" ? box.photo === photo : isFirst()));
  if (isNew(selected)) boxes.push(selected);
  const outlines = masksShown() ? masks.outlines : [];
  board.show({ boxes, selected, masks: outlines, parts: [...new Set([...partNames(), ...outlines.map((each) => each.name)])] });
  form.hidden = !selected;
  $("#mark-hint").hidden = Boolean(selected);
  $("#masks").ariaPressed = masksShown();
  $("#remove-reference").hidden = draft.outline.references.length < 2;
  showReferences();
}

function showReferences() {
  const references = draft.outline.references.map((each) => ({ ...each, marks: marksOn(each.photo).length }));
  const key = JSON.stringify([draft.product, references.map((each) => each.photo)]);
  if (key !== listed) {
    listed = key;
    $("#references").replaceChildren(...references.map(({ photo: name }) =>
      element("button", { title: name, onclick: () => finishNew().then(() => turnTo(name)) },
        thumbnail(name), element("span", {}, fileName(name), element("small")))));
  }
  references.forEach((reference, index) => {
    const button = $("#references").children[index];
    button.ariaPressed = reference.photo === photo;
    button.querySelector("small").textContent =
      reference.marks_file ? `marks in ${fileName(reference.marks_file)}` : counted(reference.marks, "mark");
  });
}

draft.on("open", () => draft.editing && turnTo(draft.outline.references[0]?.photo));
draft.on("change", () => {
  const { boxes, references } = draft.outline;
  if (selected && !isNew(selected)) {
    if (!boxes.includes(selected)) selected = undefined;
    else if (!typedInBar && !form.contains(document.activeElement)) fill(selected, isFirst());
  }
  if (references.length && !references.some((each) => each.photo === photo)) turnTo(references[0].photo);
  else show();
});

form.onsubmit = (event) => {
  event.preventDefault();
  $("#board").focus();
  return apply();
};
form.oninput = () => {
  typedInBar = true;
  if (isNew(selected)) Object.assign(selected, filledIn(selected.corners, photo));
  show();
};
$("#delete").onclick = remove;
$("#mark").onkeydown = (event) => {
  if (event.key === "Escape") select();
  if (!selected || event.target !== $("#board")) return;
  if (event.key === "Delete" || event.key === "Backspace") remove();
  if (event.key in ARROWS) {
    event.preventDefault();
    move(selected, board.shifted(selected.corners, ...ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1))));
  }
};
$("#masks").onclick = async () => {
  const text = await draft.settled();
  const basis = masksShown() ? null : maskBasis();
  const trace = () => draft.ask("POST", "masks", { text, photos: [photo] });
  masks = { basis, outlines: basis ? await busy("Tracing the marks…", $("#masks"), trace) : [] };
  show();
};
$("#add-reference").onclick = () => pickPhoto("Choose a good photo to mark", async (name) => {
  await finishNew();
  await draft.change({ add_reference: name });
  await turnTo(name);
});
$("#remove-reference").onclick = () => draft.change({ remove_reference: photo });
// Nor is a named box lost by going on to the next step, or to the text.
for (const away of document.querySelectorAll("nav, #save, #editor")) away.addEventListener("pointerdown", finishNew);
