// The line as it runs: the last result, the yield, and the top reasons for rejects.
import { ask } from "./api.js";
import { $, counted, element, fillWith, prose } from "./dom.js";
import { page } from "./page.js";
import { addStep, currentStep } from "./steps.js";
import { StoredView, timeOf } from "./stored.js";

const STRIP_LENGTH = 60;

// The results that are listed, and the one that the user has `held` in place of the newest.
const own = page.perProduct(() => ({ results: [], verdicts: {}, reasons: {}, held: null }));
const view = new StoredView();
const [trouble, figures, strip] = ["line-trouble", "figures", "strip"].map((id) => element("div", { id }));
const nothing = element("p", { className: "nothing dim" }, "No product has come by yet");
let isAsking = false;

function hold(id) {
  own().held = id;
  page.tell();
  return view.show(id ?? own().results[0]?.id);
}

async function refresh() {
  if (currentStep() !== "live" || !page.status || isAsking) return;
  const [{ product }, mine] = [page, own()];
  isAsking = true;
  try {
    const [{ results }, counts] = await Promise.all([
      ask("GET", "results", { query: { product, limit: STRIP_LENGTH } }),
      ask("GET", `products/${encodeURIComponent(product)}/yield`)]);
    Object.assign(mine, counts, { results });
    if (mine === own()) await hold(mine.held);
  } catch (error) {
    // The header tells of a lost connection.
    if (!error.passing) throw error;
  } finally {
    isAsking = false;
  }
}

function cards([verdicts, reasons]) {
  const total = Object.values(verdicts).reduce((sum, count) => sum + count, 0);
  const [most] = reasons.map(([, count]) => count);
  // One reject in a thousand must not be rounded away.
  const share = Math.floor((1000 * (verdicts.normal ?? 0)) / total) / 10;
  return total ? [
    element("div", { className: "card yield" },
      element("b", {}, `${share}%`),
      element("p", { className: "dim" }, `yield of the last ${counted(total, "product")}`),
      element("p", {}, ...Object.entries(verdicts).sort().map(([name, count]) => element("span", { className: `verdict ${name}` }, `${count} ${name}`)))),
    element("div", { className: "card top" }, ...(most ? [] : [element("p", { className: "dim" }, "No rejects")]),
      ...reasons.flatMap(([reason, count]) => [
        element("code", { title: page.status?.rules[reason] ?? "" }, reason), element("progress", { max: most, value: count }), element("b", {}, `${count}`)])),
  ] : [];
}

function showTrouble({ problem, broker_problem: broker, product }) {
  const banner = (heading, text) => element("div", { className: "banner" }, element("p", {}, element("b", {}, heading), prose(text)));
  fillWith(trouble, [problem, broker, product, page.product], () => [
    problem && banner("Not ready: ", problem),
    broker && banner("Results wait for the MQTT broker: ", broker),
    product && product !== page.product && banner("The line runs another product: ", product)]);
}

$("#steps").append(element("section", { id: "live", hidden: true }, trouble, figures, strip, nothing, view.element));
addStep("live", "Live", { when: () => Boolean(page.line) });
page.on("poll", refresh);
page.on("open", () => view.show(null));

let stepBefore;
page.on("change", () => {
  const { results, verdicts, reasons, held } = own();
  if (currentStep() !== stepBefore) {
    stepBefore = currentStep();
    refresh();
  }
  if (!page.line) return;
  showTrouble(page.line);
  nothing.hidden = results.length > 0;
  $("#live").classList.toggle("stopped", !page.connected || !page.line.ready);
  fillWith(figures, [verdicts, Object.entries(reasons)], cards);
  fillWith(strip, [results[0]?.id, held], () => [
    held && element("button", { className: "primary", onclick: () => hold(null) }, "Follow the line"),
    ...results.map((result) => {
      const title = `${result.input}: ${result.verdict}, ${timeOf(result)}`;
      return element("button", { className: `part ${result.verdict}`, title, ariaLabel: title, ariaPressed: result.id === held, onpointerdown: () => hold(result.id), onclick: () => hold(result.id) });
    })]);
});
// A result must not change under the hand that is about to review it.
view.element.onpointerdown = () => hold(view.shown);
