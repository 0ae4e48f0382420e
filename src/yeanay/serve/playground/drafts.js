// A draft is a question as the form holds it: { name, type, instructions, options, about }, all text.
// One that came from a preset or the profile also keeps that `original` question.

const SEPARATORS = /[,;|\t，、；،؛]/;
const BULLET = /^[-*•]\s+/;
const DESCRIBED = /^(.+?):\s+(.+)$/;
const SIDES = { yes: "true", no: "false", true: "true", false: "false" };
const WORDS_IN_A_NAME = 6;

export const asText = (content) => (typeof content === "string" ? content : JSON.stringify(content));

export function draftOf(name, question) {
  const { type, instructions, expression, criteria, about } = question;
  const described = Object.entries(criteria ?? {}).filter(([, text]) => text || type !== "noul");
  const lines = Array.isArray(criteria) ? criteria.map(asText) : described.map(([label, text]) => (text ? `${label}: ${asText(text)}` : label));
  return {
    name,
    type,
    instructions: asText(expression ?? instructions ?? ""),
    options: lines.join("\n"),
    about: [about ?? []].flat().join(", "),
    original: question,
  };
}

/** Each draft's { name, title, question }, or in place of the question the `problem` that keeps it from being asked. */
export function readDrafts(drafts) {
  const taken = new Set(drafts.map(({ name }) => name.trim()));
  const seen = new Set();
  return drafts.map((draft) => {
    const name = draft.name.trim() || nameFor(draft, taken);
    const entry = { name, title: draft.instructions.trim() || name };
    try {
      if (seen.has(name)) throw new Error(`The name “${name}” is used twice.`);
      seen.add(name);
      return { ...entry, question: questionOf(draft) };
    } catch (error) {
      return { ...entry, problem: error.message };
    }
  });
}

/** A warning about a line that is read as one option but looks like several. */
export function doubtAbout({ type, options }) {
  if (type === "noul" || type === "rule") return "";
  const doubtful = optionLines(options).map((line) => labelled(line)[0]).find((label) => SEPARATORS.test(label));
  return doubtful ? `“${doubtful}” is read as one option. If it is several, give each its own line.` : "";
}

function nameFor({ type, instructions }, taken) {
  const words = instructions.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [type];
  const stem = words.slice(0, WORDS_IN_A_NAME).join("_").slice(0, 60).toWellFormed();
  let name = stem;
  for (let number = 2; taken.has(name); number += 1) name = `${stem}_${number}`;
  taken.add(name);
  return name;
}

function questionOf(draft) {
  if (isUnedited(draft)) return draft.original; // the form cannot show all that a question may hold
  const { type, options } = draft;
  const instructions = draft.instructions.trim();
  if (!instructions && type === "rule") throw new Error("Write the condition.");
  if (!instructions && type === "noul") throw new Error("Write the question.");
  if (type === "rule") return { type, expression: instructions };

  const question = { type, instructions };
  const criteria = type === "noul" ? sidesIn(draft) : criteriaIn(type, options);
  const about = draft.about.split(/,\s+/).map((path) => path.trim()).filter(Boolean);
  if (criteria) question.criteria = criteria;
  if (about.length) question.about = about;
  return question;
}

function isUnedited(draft) {
  const unedited = draft.original && draftOf(draft.name, draft.original);
  return unedited && ["type", "instructions", "options", "about"].every((field) => draft[field] === unedited[field]);
}

/** Whether a yes-or-no draft describes its two sides. Other options are left over from another type, and are not read. */
export function describesSides({ options }) {
  const labels = optionLines(options).map((line) => labelled(line)[0].toLowerCase());
  return labels.length > 0 && labels.every((label) => Object.hasOwn(SIDES, label));
}

function sidesIn(draft) {
  if (!describesSides(draft)) return null;
  return Object.fromEntries(optionLines(draft.options).map(labelled).map(([label, text]) => [SIDES[label.toLowerCase()], text]));
}

function criteriaIn(type, options) {
  const lines = optionLines(options);
  const pairs = lines.map(labelled);
  const labels = type === "score" ? lines : pairs.map(([label]) => label);
  const repeated = labels.find((label, index) => labels.indexOf(label) < index);
  if (repeated) throw new Error(`The option “${repeated}” appears twice.`);
  if (type === "tags" && !lines.length) throw new Error("Add the tags, one a line.");
  if (type === "score" && lines.length < 2) throw new Error("Add at least two levels, one a line, lowest first.");
  if (type === "choice" && lines.length < 2) throw new Error("Add at least two options, one a line.");
  return type === "score" ? lines : Object.fromEntries(pairs);
}

/** One option a line. A lone line is a list, such as "billing, shipping, sales", unless its commas are in a description. */
function optionLines(options) {
  const tidy = (texts) => texts.map((text) => text.trim().replace(BULLET, "")).filter(Boolean);
  const lines = tidy(options.split("\n"));
  if (lines.length !== 1) return lines;
  const items = tidy(lines[0].split(SEPARATORS));
  return DESCRIBED.test(lines[0]) && !items.every((item) => DESCRIBED.test(item)) ? lines : items;
}

const labelled = (line) => line.match(DESCRIBED)?.slice(1) ?? [line, null];
