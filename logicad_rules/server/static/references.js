// The reference photos of the open product, and which one is on the board.
import { $, counted, element, fileName, fillWith } from "./dom.js";
import { draft } from "./drafts.js";
import { pickPhoto, thumbnail } from "./gallery.js";
import { page } from "./page.js";

const choice = page.perProduct(() => ({ photo: null }));

export function reference() {
  const { references } = draft().outline;
  return references.find(({ photo }) => photo === choice().photo) ?? references[0];
}

// Marks hold only for the photo that they were drawn on, so each change says which one was seen.
export const seen = () => ({ photo: reference().photo, sha256: reference().sha256 });

function choose(photo) {
  choice().photo = photo;
  page.tell();
}

page.on("change", () => {
  const { boxes, outline: { references } } = draft();
  fillWith($("#references"), [page.product, references.map(({ photo, sha256 }) => [photo, sha256])], () =>
    references.map(({ photo }) =>
      element("button", { title: photo, onclick: () => choose(photo) },
        thumbnail(photo), element("span", {}, fileName(photo), element("small")))));
  references.forEach((each, index) => {
    const button = $("#references").children[index];
    const marks = boxes.filter(({ role, photo }) => role === "mark" && photo === each.photo);
    button.ariaPressed = each === reference();
    button.querySelector("small").textContent = each.marks_file ? fileName(each.marks_file) : counted(marks.length, "mark");
  });
  $("#remove-reference").hidden = references.length < 2;
  $("#replaced").hidden = !reference()?.is_replaced;
});

$("#add-reference").onclick = () => pickPhoto("Choose a good photo to mark", (photo) => {
  choice().photo = photo;
  return draft().change({ add_reference: photo });
});
$("#remove-reference").onclick = () => draft().change({ remove_reference: reference().photo });
$("#replaced button").onclick = () => draft().change({ seen: seen() });
