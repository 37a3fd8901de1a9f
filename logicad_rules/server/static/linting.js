// What `lint` finds in a draft. Proofs take time, so it is asked only after a pause, about a text with no mistake.
import { page } from "./page.js";

const PAUSE_MILLISECONDS = 1000;

let linted = {};

export function warningsOf(draft) {
  const { revision, problems, written } = draft.outline;
  if (!draft.isSettled || problems.length || !written) return [];
  if (linted.revision !== revision) {
    clearTimeout(linted.timer);
    const own = (linted = { revision, warnings: [] });
    own.timer = setTimeout(async () => {
      // Whatever keeps it from answering is shown elsewhere.
      own.warnings = await draft.ask("POST", "lint", { json: await draft.settled() }).catch(() => []);
      page.tell();
    }, PAUSE_MILLISECONDS);
  }
  return linted.warnings;
}
