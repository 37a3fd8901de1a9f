// A new product, from a folder of good photos.
import { ask } from "./api.js";
import { $, busy, prose } from "./dom.js";
import { folderOptions } from "./gallery.js";

const PHOTO = /^[^.].*\.(png|jpe?g|jpe|jfif|tiff?|bmp|webp)$/i;
const [dialog, form] = [$("#start"), $("#start form")];
const fields = form.elements;

async function upload(product, chosen) {
  // Subfolders may well hold the bad ones.
  const photos = chosen.filter((file) => PHOTO.test(file.name) && file.webkitRelativePath.split("/").length <= 2);
  if (!photos.length) throw new Error("That folder itself holds no PNG, JPEG, TIFF, BMP or WebP photos.");
  let folder;
  for (const [index, body] of photos.entries()) {
    $("#start .bar p").textContent = `Copying ${index + 1} of ${photos.length}`;
    ({ folder } = await ask("PUT", "edit/photo", { query: { product, name: body.name }, body }));
  }
  return folder;
}

async function create() {
  const name = fields.name.value;
  const folder = fields.upload.files.length ? await upload(name, [...fields.upload.files]) : fields.folder.value;
  if (!folder) throw new Error("Choose a folder of good photos.");
  return (await ask("POST", "edit/products", { json: { name, folder } })).name;
}

export async function startProduct(then) {
  const folders = await ask("GET", "edit/folders");
  form.reset();
  fields.folder.replaceChildren(...folderOptions(folders));
  fields.folder.value = Object.keys(folders).find((name) => /(^|\/)(good|ok)$/i.test(name)) ?? fields.folder.value;
  fields.folder.disabled = !fields.folder.length;
  fields.upload.onchange = () => (fields.folder.disabled = fields.upload.files.length > 0);
  fields.cancel.onclick = () => dialog.close();
  $("#start .mistake").textContent = $("#start .bar p").textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await then(await busy("Starting…", $("#start .primary"), create));
      dialog.close();
    } catch (error) {
      $("#start .mistake").replaceChildren(prose(error.message));
    }
  };
  dialog.showModal();
}
