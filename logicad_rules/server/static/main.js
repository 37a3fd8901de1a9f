// Puts the page together, and keeps it in step with the service. The steps come in the order of these imports.
import "./header.js";
import "./marking.js";
import "./learning.js";
import "./trying.js";
import "./live.js";
import "./archive.js";
import "./replay.js";
import "./editor.js";
import "./assist.js";
import "./saving.js";
import { $$ } from "./dom.js";
import { draft } from "./drafts.js";
import { page } from "./page.js";
import { startProduct } from "./starting.js";
import { currentStep, turnTo } from "./steps.js";

const POLL_MILLISECONDS = 1000;

const wanted = () => new URLSearchParams(location.hash.slice(1)).get("product");

function chooseFirstStep() {
  if (!page.status || currentStep()) return;
  if (page.line?.source && page.status.rules_sha256) turnTo("live");
  else if (!page.editing) turnTo("try");
  else if (draft().isRead) turnTo(draft().outline.written || !draft().outline.references.length ? "try" : "mark");
}

async function poll() {
  await page.refresh();
  setTimeout(poll, POLL_MILLISECONDS);
}

page.on("change", chooseFirstStep);
page.addEventListener("poll", () => {
  page.open(wanted() ?? page.statuses[0]?.name);
  if (!page.statuses.length) startProduct();
}, { once: true });
addEventListener("hashchange", () => page.open(wanted() ?? page.product));
for (const button of $$("dialog [data-close]")) button.onclick = () => button.closest("dialog").close();
poll();
