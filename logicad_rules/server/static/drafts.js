// Each product's draft. Unsaved work outlives a switch of product, and a reload of the page.
import { Draft } from "./draft.js";
import { page } from "./page.js";

const keyOf = (product) => `draft ${product}`;

function remember(own) {
  const { product, saved, includesOnDisk, history: { now: { text, includes } } } = own;
  if (!own.isUnsaved) sessionStorage.removeItem(keyOf(product));
  else sessionStorage.setItem(keyOf(product), JSON.stringify({ saved, text, includes, includesOnDisk }));
}

export const draft = page.perProduct((product) => {
  const own = new Draft(product, () => {});
  const kept = JSON.parse(sessionStorage.getItem(keyOf(product)));
  if (kept) own.begin(kept.saved, kept);
  own.onChange = () => {
    page.tell();
    if (page.statusOf(product)) remember(own);
  };
  return own;
});

const refreshing = new Set();

async function refresh() {
  const own = draft();
  if (!page.editing || !page.status || refreshing.has(own)) return;
  refreshing.add(own);
  // The header tells of a lost connection, and of a product that is gone.
  await own.refresh().catch((error) => error.passing || error.status === 404 || Promise.reject(error))
    .finally(() => refreshing.delete(own));
}

page.on("open", refresh);
page.on("poll", refresh);
page.on("removed", () => sessionStorage.removeItem(keyOf(page.product)));
addEventListener("beforeunload", (event) => {
  if (page.statuses.some(({ name }) => keyOf(name) in sessionStorage)) event.preventDefault();
});
