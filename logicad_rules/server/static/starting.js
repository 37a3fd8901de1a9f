// A new product, from a folder of good photos, and the end of one.
import { ask } from "./api.js";
import { $, prose } from "./dom.js";
import { folderOptions } from "./gallery.js";
import { discover } from "./learning.js";
import { inform } from "./notices.js";
import { page } from "./page.js";
import { uploading } from "./upload.js";

const [dialog, form] = [$("#start"), $("#start form")];
const fields = form.elements;
let attempt = new AbortController();

const removeProduct = (product) => ask("DELETE", "edit/products", { query: { product } });

function create(signal) {
  const name = fields.name.value;
  const start = (photos) => ask("POST", "edit/products", { json: { name, ...photos } });
  if (!fields.upload.files.length) {
    if (!fields.folder.value) throw new Error("Choose a folder of good photos.");
    return start({ folder: fields.folder.value });
  }
  // Subfolders may well hold the bad ones.
  const files = [...fields.upload.files].filter((file) => file.name[0] !== "." && file.webkitRelativePath.split("/").length <= 2);
  const onProgress = (words) => ($("#start .bar p").textContent = words);
  return uploading(files, { signal, onProgress }, (upload) => start({ upload }));
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const { signal } = (attempt = new AbortController());
  fields.start.disabled = true;
  try {
    const { name, folder } = await create(signal);
    if (signal.aborted) return await removeProduct(name);
    dialog.close();
    await page.refresh();
    page.open(name);
    if (fields.discover.checked) discover(folder);
  } catch (error) {
    if (!signal.aborted) $("#start .mistake").replaceChildren(prose(error.message));
  } finally {
    fields.start.disabled = false;
  }
};
fields.upload.onchange = () => (fields.folder.disabled = fields.upload.files.length > 0);
dialog.onclose = () => attempt.abort();

export async function startProduct() {
  const folders = await ask("GET", "edit/folders");
  form.reset();
  fields.folder.replaceChildren(...folderOptions(folders));
  fields.folder.value = Object.keys(folders).find((name) => /(^|\/)(good|ok)$/i.test(name)) ?? fields.folder.value;
  fields.folder.disabled = !fields.folder.length;
  fields.start.disabled = false;
  $("#start .mistake").textContent = "";
  dialog.showModal();
}

$("#new").onclick = startProduct;
$("#remove").onclick = async () => {
  const { product } = page;
  if (!confirm(`Take ${product} off the line? Its photos stay, and its rule file is kept under another name.`)) return;
  const { kept_as: file } = await removeProduct(product);
  await page.refresh();
  if (page.product === product) {
    page.tell("removed");
    page.open(page.statuses[0]?.name);
  }
  inform(`\`${product}\` is removed. Its rules are kept in \`${file}\`.`);
};
