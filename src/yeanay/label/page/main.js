// The labelling page: its views, its keys, and keeping up with the server.
import { clearBanner, showError, showStatus } from "../pages/banner.js";
import { $, $$, counted, el, fill, words } from "../pages/dom.js";
import { showExamples } from "./examples.js";
import { showFallback, showFinishing } from "./finishing.js";
import { ask, canUndo, change, labelText, questionNamed, sitting, undo } from "./sitting.js";
import { showStanding } from "./standing.js";
import { focusTask, pressOnTask, showTask } from "./task.js";

const POLL_MS = 500;
const QUESTION_ITEM = `yeanay question ${sitting.sitting}`;
let view = "label";
let task = null;
let progress = null;
let shownProgress = "";

const only = () => $("#question").value; // empty where the questions take turns
const currentQuestion = () => questionNamed(only() || task?.question) ?? sitting.questions[0];
const report = (error) => showError("server", error);

function takeTask(reply) {
  task = reply.task;
  showTask(task, label);
  showProgress();
}

async function label(keys) {
  const { question, key, number } = task;
  const reply = await change("label", { question, key, label: keys, only: only() });
  if (!reply) return;
  fill($("#saved"), `Row ${number.toLocaleString("en")}: `, keys && "saved as ", words(labelText(questionNamed(question), keys)), ".");
  takeTask(reply);
}

async function changeExample(name, body, message) {
  if (!(await change(name, body))) return;
  showStatus("change", el("span", {}, message), { text: "Undo", run: undoLast });
  await showView(view);
}

async function undoLast() {
  const reply = await undo();
  if (!reply) return;
  fill($("#saved"), "The last change was undone.");
  if (view === "label") return takeTask(reply);
  showStatus("change", "The last change was undone.");
  await showView(view);
}

async function showView(name) {
  view = name;
  for (const button of $$("[data-view]")) button.ariaPressed = button.dataset.view === view;
  $("#labelling").hidden = view !== "label";
  $("#examples").hidden = view === "label";
  showProgress();
  if (view === "label") await ask("next", { only: only() }).then(takeTask, report);
  else await showExamples(currentQuestion(), view === "slips", changeExample);
}

/** Draw the latest figures, if they or the question that they are about have changed. */
function showProgress(latest = progress) {
  progress = latest;
  $("#undo").disabled = !canUndo();
  const index = sitting.questions.indexOf(currentQuestion());
  const drawn = JSON.stringify([index, progress]);
  if (!progress || drawn === shownProgress) return;
  shownProgress = drawn;
  showStanding(progress, index);
  showFinishing(progress, run);
  showFallback(progress, run);
  const { slips } = progress.questions[index];
  Object.assign($("#slip-count"), { hidden: !slips, textContent: slips });
  if (progress.failure) showError("learning", `The labels are safe, but the figures are behind: ${progress.failure}`);
  else clearBanner("learning");
}

const run = (name, body) => ask(name, body).then(showProgress, (error) => showError(name, error));

async function poll() {
  try {
    if (!document.hidden) showProgress(await ask("progress"));
    clearBanner("server");
  } catch (error) {
    report(error);
  }
  setTimeout(poll, POLL_MS);
}

/** Another tab may have moved on. If none has, the row keeps its ticks and its search. */
async function catchUp() {
  if (document.hidden || view !== "label") return;
  const shown = task;
  const reply = await ask("next", { only: only() }).catch(report);
  const isSame = reply?.task?.key === shown?.key && reply?.task?.question === shown?.question;
  if (reply && task === shown && !isSame) takeTask(reply);
}

function onKey(event) {
  const { key, target } = event;
  const isOptionSearch = target.matches("#task input") && !target.value; // its arrow keys have nothing else to do
  const isTyping = target.matches("input, select") && !(isOptionSearch && ["ArrowLeft", "ArrowRight"].includes(key));
  const isClick = key === "Enter" && target.matches("button");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isClick || event.repeat || target.closest("dialog")) return;
  const isUndo = isChord ? key === "z" : ["u", "U"].includes(key) || (key === "ArrowLeft" && view === "label");
  if (isUndo) undoLast();
  if (isUndo || (!isChord && view === "label" && pressOnTask(key))) event.preventDefault();
}

document.title = `${sitting.file} · Yeanay`;
fill($("#file"), "Labelling ", words(sitting.file), ` · ${counted(sitting.rows, "row")}`);
fill($("#question"), el("option", { value: "" }, "All in turn"), sitting.questions.map(({ name }) => el("option", { value: name }, name)));
$("#question-field").hidden = sitting.questions.length === 1;
$("#question").value = questionNamed(sessionStorage.getItem(QUESTION_ITEM))?.name ?? "";
$("#question").onchange = () => {
  sessionStorage.setItem(QUESTION_ITEM, only());
  showView(view);
};
$("#undo").onclick = undoLast;
$("#target").onchange = async ({ target }) => {
  if (!target.reportValidity()) return;
  await run("target", { question: currentQuestion().name, target: Number((target.value / 100).toFixed(6)) });
};
$("#target").onkeydown = ({ key }) => key === "Enter" && focusTask();
for (const button of $$("[data-view]")) button.onclick = () => showView(button.dataset.view);
document.onkeydown = onKey;
document.onvisibilitychange = catchUp;
$("main").hidden = false;
poll();
showView("label");
