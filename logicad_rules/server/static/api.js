// Requests to the service, which asks for its token when it has one.
import { $ } from "./dom.js";

let asking;

function askForToken() {
  asking ??= new Promise((resolve) => {
    $("#token").onclose = () => {
      sessionStorage.token = $("#token input").value.trim();
      asking = undefined;
      resolve();
    };
    $("#token").showModal();
  });
  return asking;
}

const unanswered = () => Promise.reject(new Error("The service does not answer."));

async function send(method, path, { query = {}, json, body, type } = {}) {
  const token = sessionStorage.token;
  const headers = { "Content-Type": type ?? (json ? "application/json" : "application/octet-stream") };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, {
    method, headers, body: json ? JSON.stringify(json) : body,
  }).catch(unanswered);
  if (response.status === 401) {
    if (token === sessionStorage.token) await askForToken();
    return send(...arguments);
  }
  // 422 is a result too, with the verdict `error`.
  if (response.ok || response.status === 422) return response;
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(refusal.error), { status: response.status });
}

export const ask = async (...request) => (await send(...request)).json().catch(unanswered);

// An <img> cannot send the token, so photos are fetched. The caller revokes the address.
export async function photoAddress(query) {
  return URL.createObjectURL(await (await send("GET", "edit/photo", { query })).blob().catch(unanswered));
}
