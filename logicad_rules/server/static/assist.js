// Help with the word at the caret: completion, its meaning, its definition, and renaming it.
import { $, element } from "./dom.js";
import { draft } from "./drafts.js";
import { goTo } from "./editor.js";
import { page } from "./page.js";

const PAUSE_MILLISECONDS = 120;
const [text, list] = [$("#text"), $("#completions")];

// The service's last answer, with the `offset` and the text that were `asked` about.
let help = {};
let offered = [];
let chosen = 0;
let timer;

// The service counts characters, and JavaScript counts some of them twice.
const caret = () => [...text.value.slice(0, text.selectionEnd)].length;

// `offering` is "typed" for the completions of a word that has been begun, or "all".
async function ask(offering) {
  const [own, offset, asked] = [draft(), caret(), text.value];
  const answer = await own.ask("POST", "assist", { json: { ...(await own.settled()), offset } }).catch(() => ({ completions: [] }));
  if (own !== draft() || offset !== caret() || asked !== text.value) return;
  const { completions } = answer;
  const isBegun = completions[0]?.typed && !completions.some(({ label, typed }) => label === typed);
  show({ ...answer, offset, asked });
  if (document.activeElement === text && (offering === "all" || (offering && isBegun))) offer(completions);
}

function askSoon(offering) {
  clearTimeout(timer);
  show({});
  timer = setTimeout(() => ask(offering), PAUSE_MILLISECONDS);
}

function show(answer) {
  help = answer;
  const { code = "", text: meaning = "" } = help.about ?? {};
  $("#about p").replaceChildren(element("code", {}, code), " ", meaning);
  $("#about p").title = `${code}\n${meaning}`.trim();
  $("#to-definition").hidden = !help.definition?.line;
  $("#rename").hidden = !help.definition;
  offer([]);
}

function offer(completions, index = 0) {
  [offered, chosen] = [completions, index];
  list.hidden = !offered.length;
  list.replaceChildren(...offered.map((each, place) =>
    element("div", { role: "option", ariaSelected: place === chosen, onpointerdown: (event) => accept(event, each) },
      each.label, element("small", {}, each.detail))));
  if (list.hidden) return;
  const lines = text.value.slice(0, text.selectionEnd - offered[0].typed.length).split("\n");
  const line = $("#painted").children[lines.length - 1];
  Object.assign(list.style, { top: `${line.offsetTop + line.offsetHeight}px`, left: `calc(${line.offsetLeft - 9}px + ${lines.at(-1).length}ch)` });
  list.children[chosen].scrollIntoView({ block: "nearest" });
}

function accept(event, { label, typed }) {
  event.preventDefault();
  text.setRangeText(label, text.selectionEnd - typed.length, text.selectionEnd, "end");
  draft().type(text.value);
  askSoon();
}

function toDefinition() {
  if (help.definition?.line) goTo(help.definition.line, help.definition.column);
}

function rename() {
  const { definition, offset } = help;
  const name = definition && prompt(`Rename ${definition.name} everywhere, to:`, definition.name);
  show({});
  if (name) return draft().change({ rename: { offset, name } });
}

text.addEventListener("input", ({ inputType }) => askSoon(inputType === "insertText" && "typed"));
text.addEventListener("blur", () => offer([]));
text.onclick = (event) => (event.ctrlKey || event.metaKey ? ask().then(toDefinition) : askSoon());
text.onkeydown = (event) => {
  const { key } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (offered.length && step) {
    event.preventDefault();
    offer(offered, (chosen + step + offered.length) % offered.length);
  } else if (offered.length && (key === "Tab" || key === "Enter")) accept(event, offered[chosen]);
  else if (key === "Escape") offer([]);
  else if (key === " " && event.ctrlKey) ask("all");
  else if (key === "F2") ask().then(rename);
  else if (/^(Arrow|Home|End|Page)/.test(key)) askSoon();
};
$("#to-definition").onclick = toDefinition;
$("#rename").onclick = rename;
page.on("change", () => help.asked !== undefined && help.asked !== draft().text && show({}));
