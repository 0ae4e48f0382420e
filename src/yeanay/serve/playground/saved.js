// What was typed, kept in this browser. Each tab keeps its own through a reload, and a new tab starts from the latest.
import { clearBanner, showError } from "../pages/banner.js";

const ITEM = `yeanay playground at ${location.pathname}`;

/** `sets` has the drafts of "Your own" under "", and of each preset that has been opened under its name. */
export const form = {
  state: "",
  model: "auto",
  preset: "triage",
  sets: { "": [] },
  ...JSON.parse(sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM)),
};

/** Keep the form, with those of its sets for which `isWorthKeeping(name)`. */
export function saveForm(isWorthKeeping) {
  const sets = Object.fromEntries(Object.entries(form.sets).filter(([name]) => isWorthKeeping(name)));
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(ITEM, JSON.stringify({ ...form, sets }));
    clearBanner("saving");
  } catch {
    showError("saving", "This is too large for the browser to keep, so a reload will lose it.");
  }
}
