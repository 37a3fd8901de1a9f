// The page's navigation. Each step is a section that is shown alone.
import { $, $$, element } from "./dom.js";
import { page } from "./page.js";

const steps = [];
const place = page.perProduct(() => ({ step: null }));

export const currentStep = () => place().step;

// `id` is that of the section. The step is offered only `when` that holds.
export function addStep(id, label, { when = () => true } = {}) {
  const button = element("button", { onclick: () => turnTo(id) }, label);
  steps.push({ id, when, button });
  $("nav").append(button);
}

export function turnTo(step) {
  place().step = step;
  page.tell();
}

page.on("change", () => {
  const step = page.status && currentStep();
  $("main").hidden = !step;
  $("main").dataset.step = step;
  for (const { id, when, button } of steps) {
    Object.assign(button, { ariaPressed: id === step, hidden: !when() });
    $(`#${id}`).hidden = id !== step;
  }
  $("nav").hidden = !step || $$("nav button:not([hidden])").length < 2;
});
