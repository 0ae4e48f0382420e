// Calling the server. Every failure becomes an Error whose message can be shown as it is.
import { el } from "./dom.js";

const KEY_ITEM = "yeanay key"; // kept for this tab only
let key = sessionStorage.getItem(KEY_ITEM) ?? "";
let keyPrompt = null;

/** Whether this server has been given a key. */
export const hasKey = () => Boolean(key);

/** GET a path, or POST a body (an object, or JSON text), and give the parsed reply. */
export async function call(path, body, signal) {
  return (await exchange(path, body, signal)).reply;
}

/** As call(), with the reply's headers too. If the server wants a key, this asks for it and sends the request again. */
export async function exchange(path, body, signal) {
  const sentKey = key;
  const response = await send(path, body, signal);
  if (response.status === 401) {
    if (sentKey === key) await askForKey(); // otherwise the refusal is about a key that has since been replaced
    return exchange(path, body, signal);
  }
  const reply = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (response.ok && reply !== undefined) return { reply, headers: response.headers };
  throw Object.assign(new Error(causeIn(reply) ?? foreignReply(response)), { status: response.status });
}

async function send(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`; // headers hold bytes
  const json = typeof body === "object" ? JSON.stringify(body) : body;
  try {
    return await fetch(path, { method: json ? "POST" : "GET", headers, body: json, signal });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is it still running?");
  }
}

/** The message in one of Yeanay's error bodies, in either dialect. */
function causeIn(reply) {
  const cause = reply?.detail?.message ?? reply?.detail?.[0]?.msg ?? reply?.detail;
  return typeof cause === "string" ? cause : undefined;
}

const foreignReply = ({ status }) =>
  `The reply (HTTP ${status}) did not come from Yeanay. Check the proxy in front of it, and that the server is still running.`;

/** Wait until a key is entered. Requests that are refused meanwhile share the one prompt. */
function askForKey() {
  keyPrompt ??= new Promise((resolve) => {
    const input = el("input", { type: "password", required: true, autocomplete: "off", ariaLabel: "API key" });
    const message = key ? el("p.fault", { role: "alert" }, "That API key is wrong.") : el("p", {}, "This server needs its API key.");
    const form = el("form.stack", { onsubmit: accept }, el("h2", {}, "API key"), message, input, el("button.primary", {}, "Continue"));
    const dialog = el("dialog.card", { ariaLabel: "API key needed", onclose: () => dialog.showModal() }, form);

    function accept(event) {
      event.preventDefault();
      key = input.value.trim();
      sessionStorage.setItem(KEY_ITEM, key);
      dialog.onclose = null;
      dialog.close();
      dialog.remove();
      keyPrompt = null;
      resolve();
    }

    document.body.append(dialog);
    dialog.showModal();
  });
  return keyPrompt;
}
