// What the profile has been taught: the list, and the changes to it, which can be undone.
import { call } from "../pages/api.js";
import { showError, showStatus } from "../pages/banner.js";
import { $, counted, el, fill, percent, stateView, words } from "../pages/dom.js";
import { asText } from "./drafts.js";
import { withState } from "./snippets.js";

const UNDO_ITEM = "yeanay undo";
const DISCARD = "\n"; // no option that is typed on a line can be this
const PAGE_SIZE = 20;
const undoable = JSON.parse(sessionStorage.getItem(UNDO_ITEM)) ?? []; // [{ token, description }], the latest last

/** Set by the page: `changed()` follows every change to the profile, and `ask(lesson)` puts a question in the form. */
export const hooks = {};

export function teach({ name, question }, state, label, text) {
  const body = `{"examples": [${withState(state, { label })}], ${JSON.stringify({ name, question }).slice(1)}`;
  return change("v1/learn", body, `Taught “${text}”`);
}

export const removeExample = ({ name, question }, id) => change("v1/examples/remove", { name, question, ids: [id] }, "Removed an example");

/** The ways out for a question that has been reworded since `lesson` was taught. An option that it lost needs an heir. */
export function carryOverControls({ name, question, lesson }) {
  const kept = optionNames(question);
  const lost = lesson.option_names.filter((option) => !kept.includes(option));
  const added = kept.find((option) => !lesson.option_names.includes(option));
  const heirs = lost.map(() => {
    const choices = kept.map((option) => new Option(option, option, false, lost.length === 1 && option === added));
    return el("select", { required: true }, new Option("choose…", ""), choices, new Option("nothing: discard its examples", DISCARD));
  });

  function carry() {
    if (!heirs.every((heir) => heir.reportValidity())) return;
    const pairs = lost.map((option, index) => [option, heirs[index].value]);
    const rename = Object.fromEntries(pairs.filter(([, heir]) => heir !== DISCARD));
    const drop = lost.filter((option) => !Object.hasOwn(rename, option));
    change("v1/carry-over", { name, question, rename, drop }, "Carried the examples over");
  }

  return [
    ...lost.map((option, index) => el("label.heir", {}, "“", words(option), "” became ", heirs[index])),
    el("button.primary", { onclick: carry }, "Carry the examples over"),
    el("button", { onclick: () => hooks.ask(lesson) }, "Go back to the taught wording"),
  ];
}

function optionNames({ type, criteria }) {
  if (type === "noul") return ["no", "yes"];
  return Array.isArray(criteria) ? criteria.map(asText) : Object.keys(criteria ?? {});
}

async function undo() {
  const last = undoable.pop();
  if (!last) return;
  const keepUnlessRefused = ({ status = 500 }) => status >= 500 && undoable.push(last);
  await change("v1/undo", { undo: last.token }, `Undone: ${last.description}`, keepUnlessRefused);
}

/** Send a change. Only once the server has it on disk is it shown as made. */
async function change(path, body, description, onFailure) {
  try {
    const reply = await call(path, body);
    if (reply.undo) undoable.push({ token: reply.undo, description });
    showStatus("teaching", `${description}.`, reply.undo && { text: "Undo", run: undo });
  } catch (error) {
    onFailure?.(error);
    showError("teaching", `That was not saved. ${error.message}`);
  }
  sessionStorage.setItem(UNDO_ITEM, JSON.stringify(undoable));
  await hooks.changed();
}

/** List the profile's questions. Their examples are fetched when one is opened. */
export function drawTaught(lessons) {
  const nothing = el("p.empty", {}, "Correct an answer, and it is kept here as an example.");
  fill($("#taught"), lessons.length ? lessons.map(lessonView) : nothing);
  Object.assign($("#undo"), { hidden: !undoable.length, onclick: undo, textContent: `Undo: ${undoable.at(-1)?.description}` });
}

function lessonView(lesson) {
  const examples = el("div");
  const more = el("button", { hidden: true, onclick: showMore }, "Show more");
  const title = asText(lesson.question.instructions || lesson.name);
  const gate = lesson.target_accuracy && ` · gate at ${percent(lesson.target_accuracy)}`;
  const summary = el("summary", {}, words(title), el("span.note", {}, ` · ${counted(lesson.examples, "example")}`, gate));
  const ask = el("button", { onclick: () => hooks.ask(lesson) }, "Ask this question");
  const list = el("details", { id: `lesson ${lesson.name}` }, summary, el("div.actions", {}, ask), examples, el("div.actions", {}, more));
  list.addEventListener("toggle", showMore, { once: true });

  async function showMore() {
    more.hidden = true;
    try {
      const wanted = { name: lesson.name, question: lesson.question, offset: examples.children.length, limit: PAGE_SIZE };
      const reply = await call("v1/examples", wanted);
      examples.append(...reply.examples.map((example) => exampleView(lesson, example)));
      more.hidden = examples.children.length >= reply.count;
    } catch (error) {
      more.hidden = false;
      showError("teaching", error);
    }
  }

  return el("div.lesson", {}, list);
}

function exampleView(lesson, example) {
  const labelText = typeof example.label_text === "boolean" ? (example.label_text ? "yes" : "no") : example.label_text;
  const remove = async () => {
    await removeExample(lesson, example.id);
    $("#undo").focus();
  };
  return el(
    "div.example",
    {},
    stateView(example.state),
    el("span", {}, el("span.badge.good", {}, words(labelText)), example.source === "fallback" && el("div.note", {}, "by the fallback")),
    el("button.quiet", { onclick: remove, ariaLabel: "Remove this example" }, "✕"),
  );
}
