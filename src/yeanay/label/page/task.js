// The row to label.
import { $, el, fill, stateView, words } from "../pages/dom.js";
import { Picker } from "./picker.js";
import { labelText, questionNamed, sitting } from "./sitting.js";

const KINDS = {
  random: ["Random row", "This row tests the model, so its suggestion is hidden. A skip counts against the model."],
  picked: ["Picked to teach", "The model is unsure of this row. It learns from your label, but is not tested on it."],
};
const card = $("#task");
let picker = null;
let skip = null;

/** Show a task, or that there is none. `onLabel` is given a list of options' keys, or null for a skip. */
export function showTask(task, onLabel) {
  if (!task) {
    picker = skip = null;
    fill(card, el("h2", {}, "There is nothing left to label"), el("p.note", {}, "Every row that could be drawn has a label or was skipped."));
    return;
  }
  const question = questionNamed(task.question);
  const [kind, why] = KINDS[task.random ? "random" : "picked"];
  picker = new Picker(question, onLabel, { suggestion: task.suggestion, shortlist: task.shortlist, hotkeys: true });
  skip = () => onLabel(null);
  const about = question.about.length > 0 && el("span.note", {}, "About ", words(question.about.join(", ")));
  fill(
    card,
    el("div.heading", {}, el(task.random ? "span.badge" : "span.badge.good", {}, kind), el("span.note", {}, `Row ${task.number.toLocaleString("en")}`)),
    el("div.state", {}, stateView(task.state)),
    el(
      "div.heading.asked",
      {},
      el("h2", {}, words(question.instructions)),
      about || (sitting.questions.length > 1 && el("span.note", {}, words(question.name))),
    ),
    picker.element,
    task.suggestion && el("p", { id: "suggestion" }, "The model suggests ", el("strong", {}, words(labelText(question, task.suggestion.label))), ". ", el("kbd", {}, "Enter")),
    el("div.actions", {}, el("p.note.why", {}, why), el("button", { onclick: (event) => event.detail > 1 || skip() }, "Skip ", el("kbd", {}, picker.search ? "→" : "S"))),
  );
  $("#undo kbd").textContent = picker.search ? "←" : "U";
  focusTask();
}

/** Make the next key reach the row. A phone's keyboard would hide the row, so there the search box waits for a tap. */
export function focusTask() {
  const search = matchMedia("(pointer: coarse)").matches ? null : picker?.search;
  (search ?? card).focus({ preventScroll: true });
  if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

/** Act on a key, and say whether it was one of ours. */
export function pressOnTask(key) {
  if (!["s", "S", "ArrowRight"].includes(key)) return Boolean(picker?.press(key));
  skip?.();
  return true;
}
