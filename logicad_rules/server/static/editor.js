// The text of the rules, and the list of its mistakes.
import { $, counted, element, fillWith, prose } from "./dom.js";
import { draft } from "./drafts.js";
import { warningsOf } from "./linting.js";
import { page } from "./page.js";
import { paint } from "./painting.js";

const text = $("#text");

export function goTo(line, column = 1) {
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

// Replaces only what differs, so that the caret keeps its place.
function showText(wanted) {
  const shown = text.value;
  if (shown === wanted) return;
  const most = Math.min(shown.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < most && shown[head] === wanted[head]) head += 1;
  while (head + tail < most && shown.at(-1 - tail) === wanted.at(-1 - tail)) tail += 1;
  text.setRangeText(wanted.slice(head, wanted.length - tail), head, shown.length - tail, "preserve");
}

const listed = ({ line, column, message, help, severity = "error" }) =>
  element("button", { className: `severity-${severity}`, onclick: () => line && goTo(line, column) },
    line && element("b", {}, `Line ${line}: `), prose(message), help && element("p", { className: "dim" }, prose(help)));

function offer({ names, rules }) {
  const words = `Remove \`${names.join("`, `")}\`${rules ? `, with ${counted(rules, "learned rule")}` : ""}`;
  return element("button", { className: "offer", onclick: () => draft().change({ forget: names }) }, prose(words));
}

page.on("change", () => {
  const own = draft();
  const { problems, written, leftovers, keywords } = own.outline;
  showText(own.text);
  $("#rules").ariaBusy = !own.isSettled;
  text.readOnly = own.isRewriting || Boolean(own.unreadable && !own.text);
  paint($("#painted"), own.text, own.outline.text === own.text ? problems : [], keywords);
  const all = own.unreadable ? [{ message: own.unreadable }] : problems;
  const summary = !own.isSettled ? "Checking…" : written ? `No mistakes · ${counted(written, "rule")}` : "No rules yet";
  const warnings = warningsOf(own);
  fillWith($("#problems"), [all, leftovers, all.length || summary, warnings], () => (all.length
    ? [leftovers && offer(leftovers), ...all.map(listed)]
    : [element("p", { className: "dim" }, summary), ...warnings.map(listed)]));
});

text.oninput = () => draft().type(text.value);
text.onblur = () => draft().endTyping();
