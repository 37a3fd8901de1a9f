// Elements are built from nodes and text, never from markup, so that users' text stays text.
export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The service puts users' words in backticks.
export const prose = (message) =>
  element("span", {}, ...message.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece)));

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const fileName = (path) => path.split("/").pop();
export const folderOf = (path) => path.split("/").slice(0, -1).join("/") || ".";

export function fail(error) {
  $("#failure p").replaceChildren(prose(error.message));
  $("#failure").hidden = false;
}

// Says what is going on until `work` ends, and keeps its button from being pressed twice.
export async function busy(doing, button, work) {
  $("#failure").hidden = true;
  $("#busy").textContent = doing;
  button.disabled = true;
  try {
    return await work();
  } finally {
    $("#busy").textContent = "";
    button.disabled = false;
  }
}
