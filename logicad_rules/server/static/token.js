// The dialog that asks for the service's token.
import { $ } from "./dom.js";

const [dialog, field, mistake] = [$("#token"), $("#token input"), $("#token .mistake")];
let asking;

export function askForToken() {
  asking ??= new Promise((resolve) => {
    mistake.textContent = sessionStorage.token ? "That is not the token of this service." : "";
    $("#token form").onsubmit = (event) => {
      event.preventDefault();
      // A header cannot carry other characters.
      if (!/^[ -~]+$/.test(field.value.trim())) {
        mistake.textContent = "A token has only Latin letters, digits and signs. Is the keyboard set to another language?";
        return;
      }
      sessionStorage.token = field.value.trim();
      dialog.close();
    };
    dialog.onclose = () => {
      asking = undefined;
      resolve();
    };
    dialog.showModal();
    field.select();
  });
  return asking;
}
