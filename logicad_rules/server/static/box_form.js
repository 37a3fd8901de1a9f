// The bar that shows the selected box. Whatever is entered holds at once: there is nothing to confirm.
import { $, clamp, fillWith } from "./dom.js";
import { draft } from "./drafts.js";

export const form = $("#box-form");
const fields = form.elements;
// The `box` as it was when it was selected, whether it `isNew`, and the `others` that were marked then.
let start;

const distinct = (words) => [...new Set(words.filter(Boolean))];
const marks = () => draft().boxes.filter((box) => box.role === "mark");
const options = (names) => names.map((name) => new Option(name));
export const partNames = () => distinct(marks().map((box) => box.name));

export function freeName(stem) {
  let number = 1;
  while (draft().boxes.some(({ name }) => name === `${stem}${number}`)) number += 1;
  return `${stem}${number}`;
}

function adapt(box) {
  for (const control of form.querySelectorAll("[data-roles]")) control.hidden = !control.dataset.roles.includes(box.role);
}

// For a box that has just been selected. An emptied name falls back on the one that it has now.
export function begin(box, { isNew, isOnFirstReference }) {
  const others = marks().filter((each) => String(each.corners) !== String(box.corners) || each.photo !== box.photo);
  const isShared = others.some(({ name, kind }) => name === box.name || (kind && kind === box.kind));
  // Zones and clips are in the pixels of the first reference, so only that one offers them.
  for (const option of fields.role.options) option.disabled = option.value !== "mark" && !isOnFirstReference;
  fields.name.placeholder = box.name;
  // A new name for one box alone would leave the rules behind.
  fields.everywhere.checked = !isNew && draft().outline.written > 0;
  fields.everywhere.disabled = isNew || !isShared;
  start = { box, isNew, others };
  $("#parts").replaceChildren(...options(distinct(others.map(({ name }) => name))));
  fill(box);
}

export function fill(box) {
  fillWith(fields.follows, distinct([...partNames(), box.follows]), (names) =>
    [new Option("stays put", ""), ...names.map((name) => new Option(`follows ${name}`, name))]);
  fillWith($("#kinds"), distinct(start.others.filter(({ name }) => name === box.name).map(({ kind }) => kind)), options);
  for (const name of ["role", "name", "kind", "follows"]) fields[name].value = box[name] ?? "";
  fields.bulk.checked = box.bulk;
  [fields.rows.value, fields.columns.value] = box.grid ?? [1, 1];
  adapt(box);
}

// The kind that a box had under one name must not stick when it becomes another part.
function suitKind(name) {
  const known = start.others.find((each) => each.name === name);
  const model = name === start.box.name ? start.box : known ?? (start.isNew ? {} : start.box);
  [fields.kind.value, fields.bulk.checked] = [model.kind ?? "", model.bulk];
}

// The box after an entry in the field `changed`, and whether a new name goes through the whole file.
export function entered({ corners, photo }, changed) {
  const role = fields.role.value;
  if (changed === fields.role) {
    // A zone and a part cannot share a name.
    fields.name.placeholder = freeName(role === "zone" ? "zone" : "part");
    if (!fields.name.value || start.others.some(({ name }) => name === fields.name.value)) fields.name.value = fields.name.placeholder;
  }
  const name = /[\p{L}\p{N}]/u.test(fields.name.value) ? fields.name.value : fields.name.placeholder;
  if (changed === fields.name) suitKind(name);
  const grid = [fields.rows, fields.columns].map((field) => clamp(Math.round(field.value) || 1, 1, 100));
  const box = { role, corners, photo, ...{
    mark: { name, kind: fields.kind.value, bulk: fields.bulk.checked },
    zone: { name, grid: grid[0] * grid[1] > 1 ? grid : null, follows: fields.follows.value },
  }[role] };
  adapt(box);
  return { box, everywhere: fields.everywhere.checked };
}
