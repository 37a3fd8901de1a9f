// The bar in which a box is named.
import { $ } from "./dom.js";
import { draft } from "./draft.js";

export const form = $("#box-form");
const fields = form.elements;

const distinct = (words) => [...new Set(words.filter(Boolean))];
const marks = () => draft.outline.boxes.filter((box) => box.role === "mark");
export const partNames = () => distinct(marks().map((box) => box.name));

function adapt() {
  for (const control of form.querySelectorAll("[data-roles]")) {
    control.hidden = !control.dataset.roles.includes(fields.role.value);
  }
  fields.name.placeholder = fields.role.value === "zone" ? "zone's name" : "name, such as screw";
  fields.name.required = !fields.name.hidden;
  const own = marks().filter((box) => box.name === fields.name.value);
  $("#parts").replaceChildren(...(fields.role.value === "mark" ? partNames() : []).map((name) => new Option(name)));
  $("#kinds").replaceChildren(...distinct(own.map((box) => box.kind)).map((kind) => new Option(kind)));
  return own;
}

fields.role.oninput = () => {
  // A zone cannot have a part's name.
  if (fields.role.value === "zone" && partNames().includes(fields.name.value.toLowerCase())) fields.name.value = "";
  adapt();
};
fields.name.oninput = () => {
  // What was filled in for the last part must not stick to another.
  const [known] = adapt();
  fields.bulk.checked = known?.bulk ?? false;
  fields.kind.value = known?.kind ?? "";
};

// Zones and clips are in the pixels of the first reference, so only that one offers them.
export function fill(box, isFirstReference) {
  for (const option of fields.role.options) option.disabled = option.value !== "mark" && !isFirstReference;
  fields.follows.replaceChildren(
    new Option("stays put", ""),
    ...distinct([...partNames(), box.follows]).map((name) => new Option(`follows ${name}`, name)),
  );
  for (const name of ["role", "name", "kind", "follows"]) fields[name].value = box[name] ?? "";
  fields.bulk.checked = box.bulk;
  [fields.rows.value, fields.columns.value] = box.grid ?? [1, 1];
  adapt();
}

export function filledIn(corners, photo) {
  const [role, name] = [fields.role.value, fields.name.value];
  if (role === "mark") return { role, corners, name, photo, kind: fields.kind.value, bulk: fields.bulk.checked };
  const grid = [fields.rows, fields.columns].map((field) => Number(field.value) || 1);
  return { role, corners, name, grid: grid[0] * grid[1] > 1 ? grid : null, follows: fields.follows.value };
}
