// Before rules are saved: which past products they would judge otherwise, new passes first.
import { counted, element, prose } from "./dom.js";
import { busy } from "./notices.js";
import { page } from "./page.js";
import { beforeSave } from "./saving.js";
import { StoredView, timeOf } from "./stored.js";

// It asks whether to go on after this long, as photos may have to be judged again.
const SPELL_MILLISECONDS = 5000;
const MOST_LISTED = 300;

const view = new StoredView();
const [heading, words, list] = [element("h2"), element("p", { className: "dim" }), element("div", { id: "changes" })];
const [further, cancel, save] = ["Replay more", "Cancel", "Save anyway"].map((label) => element("button", {}, label));
const dialog = element("dialog", { id: "replay", className: "wide" },
  element("div", { className: "bar" }, heading, element("p"), further, cancel, save), words,
  element("div", { className: "found" }, list, view.element));

const isNewPass = ({ verdict }) => verdict === "normal";

async function advance(run) {
  const until = Date.now() + SPELL_MILLISECONDS;
  do {
    const { count, skipped, changes, next } = await run.draft.ask("POST", "replay", { json: run.texts, query: run.next ? { after: run.next } : {} });
    Object.assign(run, { count: run.count + count, skipped: run.skipped + skipped, changes: [...run.changes, ...changes], next });
  } while (run.next && Date.now() < until);
}

function show({ count, skipped, changes, next }) {
  const passes = changes.filter(isNewPass);
  const listed = [...passes, ...changes.filter((each) => !isNewPass(each))].slice(0, MOST_LISTED);
  heading.textContent = passes.length ? `${counted(passes.length, "past reject")} would now pass` : "No replayed reject would now pass";
  heading.className = passes.length ? "mistake" : "";
  words.textContent = [
    `${changes.length} of ${counted(count, "replayed product")} would change verdict.`,
    changes.length > MOST_LISTED && `The first ${MOST_LISTED} are listed.`,
    skipped && `${skipped} more cannot be replayed, as the new rules need their photos, which are no longer kept.`,
    next && "Not all are replayed yet; rejects come first."].filter(Boolean).join(" ");
  further.hidden = !next;
  list.replaceChildren(...listed.map((change) => element("button", { className: isNewPass(change) ? "anomalous" : "unknown", onclick: () => view.show(change.id) },
    element("b", {}, change.input), element("span", { className: "verdict" }, `${change.was} → ${change.verdict}`),
    element("span", { className: "dim" }, timeOf(change), change.label && ` · was ${change.label}`), change.summary && prose(change.summary))));
  return view.show(listed[0]?.id);
}

document.body.append(dialog);
cancel.onclick = () => dialog.close();
save.onclick = () => dialog.close("save");

beforeSave(async (draft) => {
  if (!page.line) return true;
  const run = { draft, texts: await draft.settled(), count: 0, skipped: 0, changes: [] };
  await busy("Replaying the archive", () => advance(run));
  if (run.changes.length || run.skipped || run.next) {
    further.onclick = async () => {
      further.disabled = true;
      await advance(run).finally(() => (further.disabled = false));
      if (dialog.run === run) await show(run);
    };
    Object.assign(dialog, { run, returnValue: "" }).showModal();
    show(run);
    cancel.focus();
    await new Promise((resolve) => (dialog.onclose = resolve));
    if (dialog.returnValue !== "save") return false;
  }
  if (JSON.stringify(run.texts) === JSON.stringify(await draft.settled())) return true;
  throw new Error("the rules were edited during the replay; save again.");
});
