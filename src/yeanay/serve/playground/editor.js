// The cards in which questions are written. Each edits its draft in place.
import { $, $$, directionOf, fill } from "../pages/dom.js";
import { describesSides, doubtAbout, readDrafts } from "./drafts.js";

const OPTION_HINTS = {
  choice: "One option a line, or option: description",
  tags: "One tag a line, or tag: description",
  score: "One level a line, lowest first",
};

/** Draw a card for each draft. `onEdit()` follows every change, and `onRemove(index)` is asked to take a draft away. */
export function drawEditor(drafts, { onEdit, onRemove }) {
  const cards = drafts.map((draft, index) => {
    const card = $("#question-template").content.firstElementChild.cloneNode(true);
    for (const field of $$("[name]", card)) field.value = draft[field.name];
    card.oninput = ({ target }) => {
      draft[target.name] = target.value;
      annotate(cards, drafts);
      onEdit();
    };
    $("button", card).onclick = () => onRemove(index);
    return card;
  });
  fill($("#questions"), cards);
  annotate(cards, drafts);
}

/** Show the fields that each type needs, the name that an unnamed question goes by, and what is wrong. */
function annotate(cards, drafts) {
  readDrafts(drafts).forEach(({ name, problem }, index) => {
    const [card, draft] = [cards[index], drafts[index]];
    const field = (fieldName) => $(`[name=${fieldName}]`, card);
    const isRule = draft.type === "rule";
    const editingOptions = document.activeElement === field("options");
    card.classList.toggle("rule", isRule);
    field("instructions").dir = isRule ? "ltr" : directionOf(draft.instructions);
    field("name").placeholder = name;
    field("instructions").placeholder = isRule ? "state.amount > 200 && answers.wants_refund" : "What do you want to know?";
    field("options").placeholder = OPTION_HINTS[draft.type] ?? "";
    field("options").hidden = isRule || (draft.type === "noul" && !describesSides(draft) && !editingOptions);
    field("about").parentElement.hidden = isRule;
    const warning = $(".warning", card);
    warning.textContent = problem ?? doubtAbout(draft);
    warning.hidden = !warning.textContent;
  });
}
