// Keeping the answers in step with the form.
import { call, exchange } from "../pages/api.js";
import { clearBanner, showError } from "../pages/banner.js";
import { $, $$, el, fill } from "../pages/dom.js";
import { answerView, problemView } from "./answers.js";
import { readDrafts } from "./drafts.js";
import { form } from "./saved.js";
import { withState } from "./snippets.js";
import { carryOverControls, drawTaught, hooks, removeExample, teach } from "./taught.js";

const TYPING_PAUSE_MS = 80;
const REWORDED = 409;
let pending, timer, drawnProfile;

/** What /health says of the server, set by the page. */
export const server = {};

export const questionsIn = (entries) => Object.fromEntries(entries.filter(({ problem }) => !problem).map(({ name, question }) => [name, question]));

/** The form has changed. From this moment the answers are marked as old, and cannot be corrected. */
export function refreshSoon() {
  markOld();
  timer = setTimeout(refresh, TYPING_PAUSE_MS);
}

function markOld() {
  clearTimeout(timer);
  pending?.abort();
  $("#answers").ariaBusy = "true";
  for (const button of $$("#answers button")) button.disabled = true;
  $("#timing").textContent = "Reading…";
  $("#snippet").hidden = true;
}

/** Ask now. Only with `fallback` may the request be sent on: it would be paid for, and learned, at every key. */
export async function refresh({ fallback = false } = {}) {
  markOld();
  pending = new AbortController();
  const { signal } = pending;
  const { state, model } = form;
  const entries = readDrafts(form.sets[form.preset]);
  try {
    if (server.learns) await consultProfile(entries, state, signal);
    if (!entries.length) return show(el("p.empty", {}, "Add a question, and its answer appears here."));
    if (!state.trim()) return show(el("p.empty", {}, "Answers appear here as you type."));
    const start = performance.now();
    const { reply, headers } = await exchange("v1/systemone", withState(state, { model, questions: questionsIn(entries), fallback }), signal);
    const times = `${Number(headers.get("X-Inference-Time-Ms")).toFixed(0)} ms · ${(performance.now() - start).toFixed(0)} ms round trip`;
    show(entries.map((entry) => viewOf(entry, reply.answers[entry.name], state)), [reply.model, times].filter(Boolean).join(" · "));
  } catch (error) {
    if (signal.aborted) return;
    show(el("p.empty.fault.text", {}, error.message));
    const isRefusal = error.status >= 400 && error.status < 500;
    showError("answers", error, !isRefusal && { text: "Try again", run: () => refresh({ fallback }) });
  }
}

/** Draw the profile, and note on each entry whether this state was taught, or the question was taught in other words. */
async function consultProfile(entries, state, signal) {
  const { lessons } = await call("v1/profile", undefined, signal);
  if (drawnProfile !== JSON.stringify(lessons)) keepingPlace($("#taught"), () => drawTaught(lessons));
  drawnProfile = JSON.stringify(lessons);

  async function consult(entry) {
    entry.lesson = lessons.find(({ name }) => name === entry.name);
    if (!entry.lesson || entry.problem || !state.trim()) return;
    try {
      const reply = await call("v1/examples", withState(state, { name: entry.name, question: entry.question }), signal);
      entry.taught = reply.examples[0];
    } catch (error) {
      if (error.status !== REWORDED) throw error;
      entry.reworded = true;
      entry.problem = `“${entry.name}” was taught with other wording or options. Carry its examples over, go back, or give this question another name.`;
    }
  }
  await Promise.all(entries.map(consult));
}

/** The profile has changed, perhaps only in a label, which the list of lessons would not show. */
export function profileChanged() {
  drawnProfile = undefined;
  return refresh();
}

function viewOf(entry, answer, state) {
  if (entry.reworded) return problemView(entry, carryOverControls(entry));
  if (entry.problem) return problemView(entry);
  if (!server.learns) return answerView(entry, answer, { state });

  async function correct(label, text) {
    hooks.keepName(entry);
    markOld();
    document.getElementById(`teach ${entry.name}`).open = false;
    document.getElementById(`correct ${entry.name}`).focus();
    await teach(entry, state, label, text);
  }
  const untaught = el("button.quiet", { onclick: () => removeExample(entry, entry.taught.id) }, "Remove the example");
  return answerView(entry, answer, { state, teach: correct, untaught });
}

function show(views, timing = "") {
  keepingPlace($("#answers"), () => fill($("#answers"), views));
  $("#answers").ariaBusy = "false";
  $("#timing").textContent = timing;
  clearBanner("answers");
}

/** Redraw a panel, but leave open what was open, and the keyboard's focus where it was. */
function keepingPlace(panel, redraw) {
  const folds = $$("details[id]", panel).map(({ id, open }) => ({ id, open }));
  const focused = panel.contains(document.activeElement) && document.activeElement.id;
  redraw();
  for (const { id, open } of folds) document.getElementById(id)?.toggleAttribute("open", open);
  if (focused) document.getElementById(focused)?.focus();
}
