// Folders of photos on the server, as thumbnails.
import { pictureAddress } from "./api.js";
import { $, counted, element, fileName } from "./dom.js";
import { draft } from "./drafts.js";
import { page } from "./page.js";

const inSight = new IntersectionObserver((entries) => {
  for (const { target: image } of entries.filter((entry) => entry.isIntersecting)) {
    inSight.unobserve(image);
    image.onload = () => URL.revokeObjectURL(image.src);
    pictureAddress("edit/photo", image.dataset).then((address) => (image.src = address), (error) => (image.alt = error.message));
  }
});

export function thumbnail(name) {
  const image = element("img", { alt: "" });
  Object.assign(image.dataset, { product: page.product, name, side: 300 });
  inSight.observe(image);
  return image;
}

export function folderOptions(folders) {
  return Object.entries(folders).map(([name, count]) =>
    new Option(`${name === "." ? "the top folder" : name} (${counted(count, "photo")})`, name));
}

// Fills `select` with the folders, starting at `first`, and `gallery` with a tile a photo.
export async function browse(select, gallery, tile, first) {
  const own = draft();
  const isWanted = () => select.onchange === showFolder;
  async function showFolder() {
    gallery.replaceChildren();
    const folder = select.value;
    const names = folder ? await own.ask("GET", "photos", { query: { folder } }) : [];
    if (isWanted() && folder === select.value) gallery.replaceChildren(...names.map(tile));
  }
  select.onchange = showFolder;
  // Until the answer comes, the last tiles would still do what they were made for.
  gallery.replaceChildren();
  const folders = await own.ask("GET", "folders");
  if (!isWanted()) return;
  select.replaceChildren(new Option("no folder", ""), ...folderOptions(folders));
  select.value = first in folders ? first : "";
  await showFolder();
}

export function pickPhoto(title, then) {
  const dialog = $("#picker");
  const pick = (name) => {
    dialog.close();
    return then(name);
  };
  $("#picker h2").textContent = title;
  dialog.showModal();
  const tile = (name) => element("button", { onclick: () => pick(name) }, thumbnail(name), fileName(name));
  return browse($("#picker select"), $("#picker .gallery"), tile, draft().outline.good_folder);
}
