// One answer, with what it was read from and a way to correct it.
import { bars } from "../pages/bars.js";
import { $$, counted, directionOf, el, percent, words } from "../pages/dom.js";
import { asText } from "./drafts.js";

const BARS_SHOWN = 8;
const CONTEXT_CHARACTERS = 60;

const titleView = (title) => el("h3.text", { dir: directionOf(title) }, title);

/** A question that has no answer, with the reason and any controls that put it right. */
export function problemView({ title, problem }, controls = []) {
  return el("article.problem", {}, titleView(title), el("p.note.warning.text", {}, problem), el("div.actions", {}, controls));
}

/**
 * `entry` has the question's name and title, and `taught` if this state is one of its examples.
 * `teach(label, text)` and `untaught` (a button that takes the example away) are given where the server can learn.
 */
export function answerView(entry, answer, { state, teach, untaught }) {
  const options = optionsOf(answer);
  const byPerson = entry.taught?.source === "person";
  const heading = el("div.heading", {}, titleView(entry.title), el("strong.verdict", {}, words(verdictOf(options))));
  const remarks = byPerson ? [el("span.badge.good", {}, "Taught, not predicted"), untaught] : remarksOn(answer, options);
  if (entry.taught?.source === "fallback") remarks.push(el("span.badge", {}, "Taught by the fallback"));
  const canTeach = teach && entry.question.type !== "rule";
  return el(
    "article.answer",
    {},
    heading,
    remarks.length > 0 && el("div.actions", {}, remarks),
    !byPerson && bars(options, answer.type === "score" ? Infinity : BARS_SHOWN),
    answer.evidence?.length > 0 && evidenceView(entry.name, answer.evidence, state),
    el("footer", {}, canTeach && teachView(entry.name, answer.type, options, teach), el("span.name", {}, words(entry.name))),
  );
}

/** The options in the order shown, each with the label that teaches it. */
function optionsOf(answer) {
  const top = Math.max(...Object.values(answer.probabilities));
  const options = Object.entries(answer.probabilities).map(([key, share]) => ({ share, text: key, label: key }));
  if (answer.type === "tags") {
    for (const option of options) option.best = answer.tags.map(asText).includes(option.text);
    return options.sort((a, b) => b.share - a.share);
  }
  options.find((option) => ("choice" in answer ? option.text === asText(answer.choice) : option.share === top)).best = true;
  if (answer.type === "choice") return options.sort((a, b) => b.share - a.share);
  if (answer.type === "score") return options.map((option) => levelOf(option, answer, options));
  return options.map((option) => ({ ...option, text: option.text === "true" ? "yes" : "no" })).reverse();
}

// A lone number could be a level's index or its text. A label shaped like the answer's own probabilities cannot be misread.
function levelOf(option, answer, options) {
  const label = Object.fromEntries(options.map((other) => [other.label, Number(other === option)]));
  return { ...option, text: answer.legend[option.label], label };
}

const verdictOf = (options) => options.filter(({ best }) => best).map(({ text }) => text).join(", ") || "no tags";

function remarksOn(answer, options) {
  const remarks = [];
  if (answer.source === "model" && !answer.abstained) remarks.push(el("span.badge", {}, "Answered locally"));
  if (answer.source === "fallback") remarks.push(el("span.badge", {}, "From the fallback"));
  if (answer.abstained) {
    const threshold = answer.abstention_threshold;
    const cause = threshold < 1 ? `under the ${percent(threshold)} that is needed` : "the gate is closed";
    remarks.push(el("span.badge.warning", {}, `Abstained: ${cause}`));
  }
  if (answer.fallback_error) remarks.push(el("span.fault.text", {}, `The fallback failed: ${answer.fallback_error}`));
  // The reply's `score` counts levels from 0, which would mislead beside a scale of other numbers.
  if (answer.type === "score" && options.every(({ text }) => Number.isFinite(Number(text)))) {
    const average = options.reduce((sum, { text, share }) => sum + Number(text) * share, 0);
    remarks.push(el("span.note", {}, `On average ${average.toFixed(1)}`));
  }
  return remarks;
}

function evidenceView(name, evidence, state) {
  const quotes = evidence.map(({ path, text }) => {
    const start = state.indexOf(text);
    const end = start + text.length;
    const inContext = !path && start >= 0;
    const before = inContext && start > 0 && `…${state.slice(Math.max(0, start - CONTEXT_CHARACTERS), start)}`;
    const after = inContext && end < state.length && `${state.slice(end, end + CONTEXT_CHARACTERS)}…`;
    return el("blockquote.note", {}, path && el("code", {}, words(path)), el("div.text", { dir: directionOf(text) }, before, el("mark", {}, text), after));
  });
  const summary = el("summary", {}, `Read from ${counted(evidence.length, "part")} of the state`);
  return el("details.evidence", { id: `evidence ${name}`, open: true }, summary, quotes);
}

function teachView(name, type, options, teach) {
  const buttons = el("div.actions");
  if (type === "tags") {
    const toggle = ({ currentTarget: tag }) => (tag.ariaPressed = String(tag.ariaPressed !== "true"));
    const save = () => {
      const chosen = $$("[aria-pressed=true]", buttons).map((tag) => tag.textContent);
      teach(chosen, chosen.join(", ") || "no tags");
    };
    for (const { text, best } of options) buttons.append(el("button", { ariaPressed: String(best), onclick: toggle }, words(text)));
    buttons.append(el("button.primary", { onclick: save }, "Teach these tags"));
  } else {
    for (const { text, label } of options) buttons.append(el("button", { onclick: () => teach(label, text) }, words(text)));
  }
  return el("details.teach", { id: `teach ${name}` }, el("summary", { id: `correct ${name}` }, "This should have been…"), buttons);
}
