// The rows that have labels: searching, changing and removing them, and the second look at likely slips.
import { showError } from "../pages/banner.js";
import { $, counted, el, fill, stateView, words } from "../pages/dom.js";
import { Picker } from "./picker.js";
import { ask, labelText } from "./sitting.js";

let showing = null; // { question, slips, onChange }
let start = 0;
let requests = 0;

$("#search").oninput = () => turnTo(0);

/** List a question's examples, or only its likely `slips`. `onChange(call, body, message)` makes a change. */
export function showExamples(question, slips, onChange) {
  const isSameList = showing?.question === question && showing.slips === slips;
  showing = { question, slips, onChange };
  $("#search").hidden = slips;
  return turnTo(isSameList ? start : 0);
}

async function turnTo(first) {
  const { question, slips } = showing;
  const search = slips ? "" : $("#search").value;
  const request = ++requests;
  const page = await ask("examples", { question: question.name, search, slips, start: first }).catch((error) => showError("server", error));
  if (!page || request !== requests) return;
  if (first && !page.rows.length) return turnTo(Math.max(0, first - page.page_size));
  start = first;
  fill($("#examples-note"), noteFor(page.total, search));
  fill($("#entries"), page.rows.map(entryView));
  const turn = (text, to) => el("button", { disabled: to < 0 || to >= page.total, onclick: () => turnTo(to).then(() => scrollTo(0, 0)) }, text);
  const place = el("span.note", {}, `${first + 1} to ${first + page.rows.length} of ${page.total.toLocaleString("en")}`);
  fill($("#paging"), page.total > page.page_size && [turn("Previous", first - page.page_size), place, turn("Next", first + page.page_size)]);
}

function noteFor(total, search) {
  if (showing.slips && total) return `The other examples speak against ${counted(total, "label")}. Change one only if it is wrong: the model makes mistakes too.`;
  if (showing.slips) return "No label looks like a slip.";
  if (search.trim()) return `${counted(total, "row")} found.`;
  return total ? `${counted(total, "row")}, the newest first.` : "Nothing has a label yet.";
}

function entryView(row) {
  const { question, slips, onChange } = showing;
  const about = { question: question.name, key: row.key };
  const relabel = (label) => onChange("label", { ...about, label, second_look: true }, ["Saved as ", words(labelText(question, label)), "."]);
  const again = row.random && row.number ? " It will be asked again, as a fair sample needs it." : "";
  const remove = () => onChange("restore", { ...about, earlier: null }, [`Removed.${again}`]);

  function edit() {
    const picker = new Picker(question, relabel, { label: row.label, suggestion: row.suggestion });
    const cancel = el("button.quiet", { onclick: () => editor.replaceWith(actions) }, "Cancel");
    const editor = el("div.stack", {}, picker.element, el("div.actions", {}, cancel));
    actions.replaceWith(editor);
    $("input, button", editor).focus();
  }

  const doubt = row.suggestion && el("span.note", {}, "The model says ", words(labelText(question, row.suggestion.label)));
  const actions = el(
    "div.actions",
    {},
    el(row.label ? "span.label" : "span.label.warning", {}, words(labelText(question, row.label))),
    doubt,
    slips && el("button", { onclick: () => relabel(row.label) }, "Keep"),
    el("button", { onclick: edit }, "Change"),
    !slips && el("button.quiet", { onclick: remove }, "Remove"),
  );
  const facts = [row.random ? "Random row" : "Picked to teach", row.source === "fallback" && "by the fallback"].filter(Boolean);
  const place = el("span.note", {}, row.number ? `Row ${row.number.toLocaleString("en")}` : "Taught elsewhere");
  const heading = el("div.heading", {}, el(row.random ? "span.badge" : "span.badge.good", {}, facts.join(", ")), place);
  return el("article.card.stack.entry", {}, heading, el("div.state", {}, stateView(row.state)), actions);
}
