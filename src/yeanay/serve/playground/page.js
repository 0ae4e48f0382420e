// The playground: its controls, and starting up.
import { call, hasKey } from "../pages/api.js";
import { showError, showStatus } from "../pages/banner.js";
import { $, $$, directionOf, fill } from "../pages/dom.js";
import { profileChanged, questionsIn, refresh, refreshSoon, server } from "./asking.js";
import { draftOf, readDrafts } from "./drafts.js";
import { drawEditor } from "./editor.js";
import { drawFallback, watchFallback } from "./fallback.js";
import { SAMPLES } from "./samples.js";
import { form, saveForm } from "./saved.js";
import { asCurl, asPython, isJson } from "./snippets.js";
import { hooks } from "./taught.js";

let presets = {};

const drafts = () => form.sets[form.preset];
const draftsOfPreset = (name) => Object.entries(presets[name]).map((pair) => draftOf(...pair));
const isAsItCame = (name) => name in presets && JSON.stringify(form.sets[name]) === JSON.stringify(draftsOfPreset(name));

function formEdited() {
  $("#state").dir = isJson(form.state) ? "ltr" : directionOf(form.state);
  $("#state-kind").textContent = stateKind(form.state);
  $("#reset").hidden = !(form.preset in presets) || isAsItCame(form.preset);
  saveForm((name) => !isAsItCame(name)); // an unedited preset should follow the server's
  refreshSoon();
}

function stateKind(state) {
  if (isJson(state)) return "read as JSON";
  return /^\s*[[{]\s*["{]/.test(state) ? "not valid JSON, so read as text" : "read as text";
}

/** Show a preset's questions, or with "" your own. Each set keeps its edits, so a look at one loses nothing of another. */
function useSet(preset, replacement) {
  form.preset = preset;
  form.sets[preset] = replacement ?? form.sets[preset] ?? draftsOfPreset(preset);
  $("#preset").value = preset;
  drawEditor(drafts(), { onEdit: formEdited, onRemove: removeDraft });
  formEdited();
}

/** Change the set in a way that loses something typed, and so offer the way back. */
function replaceDrafts(replacement, message) {
  const [preset, before] = [form.preset, drafts()];
  useSet(preset, replacement);
  showStatus("questions", message, { text: "Undo", run: () => useSet(preset, before) });
}

function removeDraft(index) {
  replaceDrafts(drafts().toSpliced(index, 1), "Removed a question.");
  $("#add").focus();
}

function addDraft() {
  useSet(form.preset, [...drafts(), { name: "", type: "noul", instructions: "", options: "", about: "" }]);
  $$("#questions [name=instructions]").at(-1).focus();
}

function choosePreset(preset) {
  const isSample = !form.state.trim() || Object.values(SAMPLES).includes(form.state);
  if (isSample) $("#state").value = form.state = SAMPLES[preset] ?? form.state;
  useSet(preset);
}

const indexOfName = (name) => readDrafts(drafts()).findIndex((entry) => entry.name === name);

hooks.changed = profileChanged;

hooks.ask = ({ name, question }) => {
  const [index, draft] = [indexOfName(name), draftOf(name, question)];
  if (index < 0) useSet(form.preset, [...drafts(), draft]);
  else replaceDrafts(drafts().with(index, draft), "The question has its taught wording.");
};

// Examples are stored under the name, so from now on it must not follow the wording.
hooks.keepName = ({ name }) => useSet(form.preset, drafts().with(indexOfName(name), { ...drafts()[indexOfName(name)], name }));

async function copy(write) {
  const request = { model: form.model, state: form.state, questions: questionsIn(readDrafts(drafts())) };
  const code = write(request, new URL("v1/systemone", location).href, hasKey());
  Object.assign($("#snippet"), { value: code, hidden: false });
  try {
    await navigator.clipboard.writeText(code);
    showStatus("copying", "Copied.");
  } catch {
    $("#snippet").select(); // browsers offer no clipboard to plain HTTP beyond localhost
    showStatus("copying", "The code is selected: copy it from there.");
  }
}

async function start() {
  const { models } = await call("v1/models"); // first, because this is what asks for the key
  const names = models.map(({ name }) => name).filter((name) => !name.startsWith("jev"));
  presets = await call("v1/presets");
  Object.assign(server, await call("health"));

  if (!names.includes(form.model)) form.model = "auto";
  fill($("#model"), names.map((name) => new Option(name, name, false, name === form.model)));
  const sets = new Set(["", ...Object.keys(presets), ...Object.keys(form.sets)]);
  fill($("#preset"), [...sets].map((name) => new Option(name || "Your own", name)));
  $("#taught-panel").hidden = !server.learns;
  if (server.has_fallback) watchFallback();
  $("main").inert = false;
  choosePreset(sets.has(form.preset) ? form.preset : "");
}

const startOrRetry = () => start().catch((error) => showError("starting", error, { text: "Try again", run: startOrRetry }));

$("main").inert = true;
$("#state").value = form.state;
for (const field of ["state", "model"]) {
  $(`#${field}`).oninput = ({ target }) => {
    form[field] = target.value;
    formEdited();
  };
}
$("#preset").onchange = ({ target }) => choosePreset(target.value);
$("#add").onclick = addDraft;
$("#reset").onclick = () => replaceDrafts(draftsOfPreset(form.preset), "The preset is as it came.");
$("#ask-fallback").onclick = () => refresh({ fallback: true }).then(drawFallback);
$("#copy-curl").onclick = () => copy(asCurl);
$("#copy-python").onclick = () => copy(asPython);
startOrRetry();
