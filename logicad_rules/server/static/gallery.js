// Folders of photos on the server, as thumbnails.
import { photoAddress } from "./api.js";
import { $, counted, element, fileName, folderOf } from "./dom.js";
import { draft } from "./draft.js";

const inSight = new IntersectionObserver((entries) => {
  for (const { target: image } of entries.filter((entry) => entry.isIntersecting)) {
    inSight.unobserve(image);
    image.onload = () => URL.revokeObjectURL(image.src);
    photoAddress(image.dataset).then((address) => (image.src = address), (error) => (image.alt = error.message));
  }
});

export function thumbnail(name) {
  const image = element("img", { alt: "" });
  Object.assign(image.dataset, { product: draft.product, name, side: 300 });
  inSight.observe(image);
  return image;
}

export function folderOptions(folders) {
  return Object.entries(folders).map(([name, count]) =>
    new Option(`${name === "." ? "the top folder" : name} (${counted(count, "photo")})`, name));
}

// Fills `select` with the folders, starting at that of the first reference, and `gallery` with a tile a photo.
export async function browse(select, gallery, tile) {
  // Until the answer comes, the last tiles would still do what they were made for.
  gallery.replaceChildren();
  const folders = await draft.ask("GET", "folders");
  const usual = folderOf(draft.outline.references[0]?.photo ?? "");
  select.replaceChildren(...folderOptions(folders));
  if (usual in folders) select.value = usual;
  select.onchange = async () => {
    gallery.replaceChildren();
    const folder = select.value;
    const names = await draft.ask("GET", "photos", undefined, { folder });
    if (folder === select.value) gallery.replaceChildren(...names.map(tile));
  };
  await select.onchange();
}

export function pickPhoto(title, then) {
  const dialog = $("#picker");
  const pick = (name) => {
    dialog.close();
    return then(name);
  };
  $("#picker h2").textContent = title;
  $("#picker-close").onclick = () => dialog.close();
  dialog.showModal();
  return browse($("#picker select"), $("#picker .gallery"), (name) =>
    element("button", { onclick: () => pick(name) }, thumbnail(name), fileName(name)));
}
