// What the page knows of the server, and the changes that it makes there.
import { call } from "../pages/api.js";
import { clearBanner, showError } from "../pages/banner.js";

const MOST_UNDOS = 200;

/** The file and its questions, as /api/open gives them. */
export const sitting = await call("api/open", {}).catch((error) => {
  showError("server", error, { text: "Reload", run: () => location.reload() });
  return new Promise(() => {}); // there is nothing to show
});

export const ask = (name, body = {}) => call(`api/${name}`, { ...body, sitting: sitting.sitting });

export const questionNamed = (name) => sitting.questions.find((question) => question.name === name);

/** A label, which is a list of options' keys or null for a skip, in words. */
export function labelText(question, label) {
  if (label === null) return "skipped";
  const names = question.options.filter(({ key }) => label.includes(key)).map(({ name }) => name);
  return names.join(", ") || "no tags";
}

// Each tab undoes its own changes. The list outlives a reload and a restart of the server.
const UNDO_ITEM = `yeanay undo ${sitting.sitting}`;
let undos = JSON.parse(sessionStorage.getItem(UNDO_ITEM) ?? "[]");
let saving = false;

export const canUndo = () => undos.length > 0;

/** Make a change that can be undone. It gives the reply once the change is on disk, or nothing if it was not made. */
export async function change(name, body) {
  const reply = await save(name, body);
  if (reply) keep([...undos, { question: body.question, key: body.key, earlier: reply.earlier }].slice(-MOST_UNDOS));
  return reply;
}

/** Take this tab's last change back. The reply has the next row of that change's question. */
export async function undo() {
  const last = undos.at(-1);
  const reply = last && (await save("restore", { ...last, only: last.question }));
  if (reply) keep(undos.slice(0, -1));
  return reply;
}

/** One change at a time: a key that is pressed meanwhile was not meant for the row that comes next. */
async function save(name, body) {
  if (saving) return undefined;
  saving = true;
  try {
    const reply = await ask(name, body);
    clearBanner("saving");
    return reply;
  } catch (error) {
    showError("saving", `Not saved. ${error.message}`);
    return undefined;
  } finally {
    saving = false;
  }
}

function keep(changes) {
  undos = changes;
  try {
    sessionStorage.setItem(UNDO_ITEM, JSON.stringify(undos));
  } catch {
    sessionStorage.removeItem(UNDO_ITEM); // it is full, and an outdated list would undo the wrong change
  }
}
