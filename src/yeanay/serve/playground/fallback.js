// How the work is shared with the fallback, question by question.
import { call } from "../pages/api.js";
import { $, counted, el, fill, percent, words } from "../pages/dom.js";

const POLL_MS = 5000;

/** Keep the panel up to date with the server's traffic, for as long as the page is open. */
export function watchFallback() {
  $("#fallback-panel").hidden = $("#ask-fallback").hidden = $("#fallback-note").hidden = false;
  drawFallback();
  setInterval(() => document.hidden || drawFallback(), POLL_MS);
}

export async function drawFallback() {
  try {
    const { name, target_accuracy: target, questions } = await call("v1/fallback");
    const busiest = Object.entries(questions).sort(([, a], [, b]) => b.answers - a.answers);
    $("#fallback-name").textContent = target ? `${name} · target ${percent(target)}` : name;
    fill($("#fallback"), busiest.length ? busiest.map(statisticsView) : el("p.empty", {}, "Nothing has been asked with the fallback yet."));
  } catch (error) {
    fill($("#fallback"), el("p.empty.fault.text", {}, error.message));
  }
}

function statisticsView([name, { answers, share_local: local, agreement, checks, calls_saved: saved, failures, drifts }]) {
  const figure = (value, meaning) => el("div", {}, el("strong", {}, value), meaning);
  const notes = [counted(answers, "answer"), failures > 0 && counted(failures, "failure"), drifts > 0 && counted(drifts, "drift")];
  return el(
    "div",
    {},
    el("div.heading", {}, el("h3", {}, words(name)), el("span.note", {}, notes.filter(Boolean).join(" · "))),
    el(
      "div.stats",
      {},
      figure(percent(local), "answered locally"),
      figure(agreement === null ? "–" : percent(agreement), `agreement with the fallback, in ${counted(checks, "check")}`),
      figure(saved.toLocaleString("en"), "calls saved"),
    ),
  );
}
