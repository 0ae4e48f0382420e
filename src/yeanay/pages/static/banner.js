// Messages that stay on screen however far the page is scrolled. Each topic shows its latest one,
// so that good news about one thing never hides an error about another.
import { el } from "./dom.js";

const STATUS_MS = 6000;
const banner = document.body.appendChild(el("div.banner", { ariaLive: "polite" }));
const notices = new Map();

/** Show an Error or a message until its topic is cleared. `action`, such as { text: "Try again", run }, adds a button. */
export function showError(topic, error, action) {
  show(topic, "fault", error.message ?? error, action).role = "alert";
}

/** Show good news for a few seconds. */
export function showStatus(topic, message, action) {
  const notice = show(topic, "good", message, action);
  setTimeout(() => notice.remove(), STATUS_MS);
}

export function clearBanner(topic) {
  notices.get(topic)?.remove();
}

function show(topic, tone, message, action) {
  clearBanner(topic);
  const button = (selector, text, properties, run) =>
    el(selector, { ...properties, onclick: () => { notice.remove(); run?.(); } }, text);
  const notice = el(
    `div.notice.${tone}`,
    {},
    el("span.text", {}, message),
    action && button("button", action.text, {}, action.run),
    button("button.quiet", "✕", { ariaLabel: "Dismiss" }),
  );
  notices.set(topic, notice);
  return banner.appendChild(notice);
}
