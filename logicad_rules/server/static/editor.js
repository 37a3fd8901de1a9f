// The text of the rules, in colour, with each mistake shown in its place.
import { $, counted, element, prose } from "./dom.js";
import { draft } from "./draft.js";

const KEYWORDS = `product include sort synonym predicate functional default closed ask focus rule property
  example passes violates part bulk where reference from zone grid by follows at scale inspect ignore allow
  forall exists exactly at_least at_most not and or in`.split(/\s+/);
const TOKEN = /(?<comment>#.*)|(?<string>"(?:\\"|[^"])*"?)|(?<number>\d+(?:\.\d+)?)|[\p{L}_][\p{L}\p{N}_]*|./gu;
const text = $("#text");

function paintLine(line, problems) {
  // The service counts characters, and JavaScript counts some of them twice.
  const offset = (characters) => [...line].slice(0, characters).join("").length;
  const wrong = problems.map(({ column, length }) => [offset(column - 1), offset(column - 1 + Math.max(1, length))]);
  const pieces = [...line.matchAll(TOKEN)].map(({ 0: word, index, groups }) => {
    const className = Object.keys(groups).find((name) => groups[name])
      ?? (KEYWORDS.includes(word.toLowerCase()) ? "keyword" : "");
    if (wrong.some(([start, end]) => index < end && start < index + word.length)) return element("mark", {}, word);
    return className ? element("span", { className }, word) : word;
  });
  const messages = problems.map(({ message }) => element("em", {}, prose(message)));
  return element("div", { className: problems.length ? "wrong" : "" }, ...pieces, ...messages);
}

function goTo(line, column = 1) {
  const lines = text.value.split("\n");
  const place = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, column - 1);
  text.focus({ preventScroll: true });
  text.setSelectionRange(place, place);
  $("#painted").children[line - 1]?.scrollIntoView({ block: "center", inline: "start" });
  $("#editor").scrollLeft = 0;
}

export function showFirstRule() {
  const line = text.value.split("\n").findIndex((each) => /^rule\s/.test(each));
  $("#editor").scrollTo(0, $("#painted").children[Math.max(0, line - 3)].offsetTop);
}

let painted = [];

function show() {
  if (text.value !== draft.text) text.value = draft.text;
  text.readOnly = !draft.editing;
  const { problems, written } = draft.outline;
  const inPlace = draft.outline.text === draft.text ? problems : [];
  // Only the lines that differ are painted again, which keeps typing quick in a long file.
  painted = draft.text.split("\n").map((line, index) => {
    const own = inPlace.filter((problem) => problem.line === index + 1);
    const key = JSON.stringify([line, own]);
    return painted[index]?.key === key ? painted[index] : { key, node: paintLine(line, own) };
  });
  $("#painted").replaceChildren(...painted.map(({ node }) => node));

  const listed = problems.map(({ line, column, message, help }) =>
    element("button", { onclick: () => line && goTo(line, column) },
      line && element("b", {}, `Line ${line}: `), prose(message), element("p", { className: "dim" }, prose(help))));
  const summary = draft.editing && `No mistakes · ${counted(written, "rule")}`;
  $("#problems").replaceChildren(...(listed.length ? listed : [element("p", { className: "dim" }, summary)]));
  $("#unsaved").textContent = !draft.editing ? "read only" : draft.unsaved ? "not saved" : "saved";
  $("#save").disabled = !draft.unsaved || inPlace.length > 0;
  $("#save").title = inPlace.length ? "Mend the mistakes first" : "Ctrl+S";
  $("#undo").disabled = !draft.undoable;
  $("#conflict").hidden = !draft.conflict;
}

draft.on("change", show);
text.oninput = () => draft.type(text.value);
$("#undo").onclick = () => draft.undo();
$("#save").onclick = () => draft.save();
$("#keep-mine").onclick = () => {
  const href = URL.createObjectURL(new Blob([draft.text]));
  element("a", { href, download: `${draft.product}.mine.logic` }).click();
  return draft.open(draft.product);
};
addEventListener("keydown", (event) => {
  if (!draft.editing || !(event.ctrlKey || event.metaKey)) return;
  const button = { s: $("#save"), z: !event.target.matches("input, textarea") && $("#undo") }[event.key];
  if (button) {
    event.preventDefault();
    button.click();
  }
});
addEventListener("beforeunload", (event) => draft.unsaved && event.preventDefault());
