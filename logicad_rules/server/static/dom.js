// Elements are built from nodes and text, never from markup, so that users' text stays text.
export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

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
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// Builds the children again only when what they show has changed, so that focus and a press under way survive.
export function fillWith(parent, content, build) {
  const key = JSON.stringify(content);
  if (parent.shownKey === key) return;
  parent.shownKey = key;
  parent.replaceChildren(...build(content).filter(Boolean));
}
