// What runs by itself on the server: answering the whole file, and a fallback that labels.
import { $, counted, el, fill, percent, words } from "../pages/dom.js";
import { sitting } from "./sitting.js";

const path = (text) => el("code", {}, words(text));

/** Show the last step, and say when it is time for it. `run(call, body)` asks the server to start or stop something. */
export function showFinishing({ finishing, questions }, run) {
  const isRunning = finishing.stage === "running";
  const isEnough = questions.every((own) => own.enough);
  const start = () => run("finish", { run: true }).then(() => $("#finish").scrollIntoView({ block: "nearest" }));
  fill($("#finish-status"), STAGES[finishing.stage](finishing));
  Object.assign($("#finish"), {
    textContent: isRunning ? "Stop" : finishing.stage === "done" ? "Answer again, into a new file" : `Answer all ${counted(sitting.rows, "row")}`,
    className: isEnough && finishing.stage === "waiting" ? "primary" : "",
    onclick: isRunning ? () => run("finish", { run: false }) : start,
  });

  const isOpen = questions.some((own) => own.share > 0);
  const advice = isOpen ? "You can stop here. More labels would add little." : "You can stop here, but no part of the file reaches the target.";
  $("#enough").hidden = !isEnough || finishing.stage !== "waiting";
  $("#enough").className = `notice actions ${isOpen ? "good" : "warning"}`;
  showNotice($("#enough"), advice, "Answer the file", start);
}

const STAGES = {
  waiting: (run) => el("p.note", {}, "Every row gets its answers, with the unsure ones marked, in a new file: ", path(run.path)),
  running: (run) => [
    el("progress", { ariaLabel: "Rows answered", max: sitting.rows, value: run.done }),
    el("p.note", {}, `${run.done.toLocaleString("en")} of ${counted(sitting.rows, "row")}`),
  ],
  failed: (run) => el("p.notice.fault", { role: "alert" }, words(run.cause)),
  done: (run) => [
    el("p.notice.good", { role: "status" }, `Wrote ${counted(run.rows, "row")} to `, path(run.path)),
    ...Object.entries(run.abstained).map(([name, rows]) =>
      el("p", {}, words(name), `: ${counted(rows, "row")} (${percent(rows / run.rows)}) marked as unsure.`),
    ),
    el("p.note", {}, "A row is unsure where its column that ends in ", path("_abstained"), " is true."),
    run.failed > 0 && el("p.note.warning", {}, `No answer for ${counted(run.failed, "row")}; the first is `, words(run.first_failure)),
    el("p.note", {}, "For new rows, give ", path(`--profile ${sitting.profile}`), " to ", path("yeanay run"), " or ", path("yeanay serve"), "."),
  ],
};

/** Show what the fallback is doing, if there is one. */
export function showFallback({ fallback, questions }, run) {
  const isDone = !fallback?.running && questions.every((own) => own.enough);
  $("#fallback").hidden = !fallback || isDone;
  if (!fallback) return;
  const { name, running, failure } = fallback;
  const message = failure ? `${name} has stopped labelling: ${failure}` : running ? `${name} is labelling. Your own labels outrank its.` : `${name} is paused.`;
  $("#fallback").classList.toggle("fault", Boolean(failure));
  showNotice($("#fallback"), message, running ? "Pause" : "Go on", () => run("fallback", { run: !running }));
}

/** Fill a notice only when it changes, so that its button keeps the focus and no click is lost. */
function showNotice(notice, message, action, onclick) {
  if (notice.textContent !== message + action) fill(notice, el("p", {}, message), el("button", { onclick }, action));
}
