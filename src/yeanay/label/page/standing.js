// Where things stand, in figures and in words.
import { $, counted, el, fill, percent, words } from "../pages/dom.js";
import { chart } from "./chart.js";
import { sitting } from "./sitting.js";

/** A target as it was given, such as "90" or "99.5". */
const inPercent = (target) => Number((100 * target).toFixed(2));
const moreLabels = ({ forecast }) => 10 * Math.round(forecast.at(-1).more_labels / 10);

/** Show the progress of the question at `index`, with a line for each of the others. */
export function showStanding(progress, index) {
  const own = progress.questions[index];
  const isKnown = own.accuracy !== null;
  const isAgreement = own.from_fallback > 0;
  const figure = (value, meaning) => el("div", {}, el("strong", {}, isKnown ? value() : "–"), meaning);
  const isSeveral = sitting.questions.length > 1;
  if (document.activeElement !== $("#target")) $("#target").value = inPercent(own.target);
  const glance = isKnown && ` · ${percent(own.share)} automated · ${own.enough ? "enough" : `about ${moreLabels(own)} to go`}`;
  fill($("#glance"), counted(own.labels, "label"), glance);
  fill(
    $("#figures"),
    isSeveral && el("h3", {}, words(sitting.questions[index].name)),
    el(
      "div.stats",
      {},
      figure(() => percent(own.accuracy), isAgreement ? "agree with the fallback" : "right so far"),
      figure(() => percent(own.share), "of the file automated"),
      figure(() => (own.enough ? "0" : `~${moreLabels(own)}`), "more labels would help"),
    ),
    el("p", { id: "verdict" }, isKnown ? `${present(own, isAgreement)} ${future(own)}` : beginning(own)),
    chart(own),
    el("p.note", { id: "counts" }, counts(own)),
    isAgreement && el("p.note", {}, "These figures measure agreement with the fallback, which can itself be wrong."),
    progress.refused && el("p.note", {}, `Left out: ${counted(progress.refused.rows, "row")} that the model cannot read (`, words(progress.refused.cause), ")."),
    isSeveral && overview(progress.questions),
  );
}

function beginning({ sampled, fewest_sampled: fewest }) {
  return sampled < fewest ? `The first figures come after ${counted(fewest - sampled, "more random row")}.` : "Reading the examples…";
}

function present({ share, target }, isAgreement) {
  const promise = isAgreement ? `${inPercent(target)}% agreement` : `${inPercent(target)}% accuracy`;
  return share ? `The model can take over ${percent(share)} of the file at ${promise} or better.` : `The labels do not show ${promise} for any part of the file yet.`;
}

function future(own) {
  const reach = own.forecast.at(-1).share;
  if (own.enough && own.sample_complete) return "The file has no more random rows to measure it on.";
  if (own.enough && !own.share) return "More labels are unlikely to change that soon: lower the target, or describe the options more clearly.";
  if (own.enough) return "You can stop: more labels would add little.";
  const more = `About ${moreLabels(own)} more labels should`;
  return reach > own.share + 0.01 ? `${more} bring that to about ${percent(reach)}.` : `${more} make these figures firm.`;
}

function counts({ labels, sampled, skipped, from_fallback: delegated }) {
  const parts = [`${sampled} random`, `${labels - sampled} picked`];
  const rest = [delegated > 0 && ` The fallback gave ${delegated}.`, skipped > 0 && ` ${skipped} skipped.`];
  return [`${counted(labels, "label")}: ${parts.join(" and ")}.`, ...rest];
}

function overview(questions) {
  const cells = (tag, name, ...numbers) => el("tr", {}, el(tag, {}, name), numbers.map((text) => el(`${tag}.number`, {}, text)));
  const rows = questions.map((own, index) => {
    const toGo = own.accuracy === null ? "–" : own.enough ? "done" : `~${moreLabels(own)}`;
    return cells("td", words(sitting.questions[index].name), own.labels, percent(own.share), toGo);
  });
  return el("table", {}, cells("th", "Question", "Labels", "Automated", "To go"), rows);
}
