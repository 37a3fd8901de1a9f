// Requests to the service.
import { askForToken } from "./token.js";

const RETRY_MILLISECONDS = 700;

const unanswered = () => Promise.reject(Object.assign(new Error("The service does not answer."), { passing: true }));

// With `patience`, a service that is silent for so many milliseconds counts as out of reach.
export async function send(method, path, { query = {}, json, body, patience, signal = patience && AbortSignal.timeout(patience) } = {}) {
  const token = sessionStorage.token;
  const headers = { ...(json && { "Content-Type": "application/json" }), ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, {
    method, headers, signal, body: json ? JSON.stringify(json) : body,
  }).catch(unanswered);
  const { ok, status, statusText } = response;
  if (status === 401) {
    if (token === sessionStorage.token) await askForToken();
    return send(...arguments);
  }
  // 422 is a result too, with the verdict `error`.
  if (ok || status === 422) return response;
  const { error } = await response.json().catch(() => ({}));
  // A proxy answers for a service that is down, and not in its JSON.
  if (!error && status > 500) return unanswered();
  throw Object.assign(new Error(error ?? statusText), { status, passing: response.headers.has("Retry-After") });
}

export const ask = async (...request) => (await send(...request)).json().catch(unanswered);

// Makes the request again for as long as the service is out of reach or too busy.
export async function patiently(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!error.passing) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

// An <img> cannot send the token, so pictures are fetched. The caller revokes the address.
export const pictureAddress = (path, query) =>
  patiently(async () => URL.createObjectURL(await (await send("GET", path, { query })).blob().catch(unanswered)));
