// What the page is busy with, and what went wrong.
import { $, prose } from "./dom.js";
import { page } from "./page.js";

const underWay = [];

export const inform = (message) => notify(message, "normal");

export function notify(message, tone = "anomalous") {
  $("#failure").className = tone;
  $("#failure p").replaceChildren(prose(message));
  $("#failure").hidden = false;
}

export async function busy(doing, work) {
  $("#failure").hidden = true;
  underWay.push(doing);
  show();
  try {
    return await work();
  } finally {
    underWay.splice(underWay.indexOf(doing), 1);
    show();
  }
}

function show() {
  $("#busy").textContent = [underWay.at(-1), page.activity].filter(Boolean).join(" · ");
}

page.on("change", show);
addEventListener("unhandledrejection", ({ reason }) => notify(reason.message));
$("#failure button").onclick = () => ($("#failure").hidden = true);
