// Step 2: the rules that good photos obey.
import { $, busy, counted, element, fileName, prose } from "./dom.js";
import { draft } from "./draft.js";
import { showFirstRule } from "./editor.js";
import { browse, thumbnail } from "./gallery.js";

let listedFor;

export async function showGoodPhotos() {
  if (listedFor === draft.product) return;
  listedFor = draft.product;
  $("#learned").hidden = true;
  await browse($("#good-folder"), $("#good"), (name) =>
    element("label", { title: name },
      thumbnail(name), element("input", { type: "checkbox", checked: true, value: name }), fileName(name)));
}

$("#run-learn").onclick = async () => {
  const photos = [...document.querySelectorAll("#good :checked")].map((box) => box.value);
  if (!photos.length) throw new Error("Tick some good photos to learn from.");
  const text = await draft.settled();
  const doing = `Teaching the parts and measuring ${counted(photos.length, "photo")}. This can take a few minutes…`;
  const learned = await busy(doing, $("#run-learn"), () => draft.ask("POST", "learn", { text, photos }));
  if (text !== draft.text) throw new Error("The text was changed meanwhile, and is kept. Learn again: it is quicker now.");
  await draft.replace(learned.text);
  showFirstRule();
  $("#learned").hidden = false;
  $("#learned").replaceChildren(
    element("b", {}, "Now read the rules, try some good and bad photos, and save."),
    element("ul", {}, ...learned.notes.map((note) => element("li", {}, prose(note)))),
  );
};
