// Choosing a label: one key for each of a few options, and a search box for many.
import { el, fill, percent, words } from "../pages/dom.js";

const DIGITS = [..."1234567890"];

/** Each option's key on the keyboard. Levels such as "0" to "4" or "P1" to "P3" go by their own digits. */
function hotkeysOf({ type, options }) {
  if (type === "noul") return options.map(({ name }) => name[0]);
  const own = options.map(({ name }) => name.match(/^\D*(\d)\D*$/)?.[1]);
  return own.every(Boolean) && new Set(own).size === own.length ? own : DIGITS;
}

export class Picker {
  /**
   * `onLabel` is given a list of options' keys. `label` is the one that the row has, if any, and `suggestion` the model's.
   * The options in `shortlist` come first among many. Only the row in the main view has `hotkeys`.
   */
  constructor(question, onLabel, { label, suggestion, shortlist = [], hotkeys = false }) {
    Object.assign(this, { question, onLabel, suggestion, shortlist });
    this.isTags = question.type === "tags";
    this.ticked = new Set(label ?? (this.isTags ? suggestion?.label : []));
    const isMany = question.options.length > DIGITS.length;
    this.hotkeys = hotkeys && !isMany ? hotkeysOf(question) : [];
    this.list = el(isMany ? "div.options.searched" : "div.options", { role: "group", ariaLabel: "Options" });
    this.search = isMany ? this.searchBox() : null;
    const save = this.isTags && el("button.primary", { onclick: () => this.saveTags() }, "Save these tags ", hotkeys && el("kbd", {}, "Enter"));
    this.element = el("div.stack", {}, this.search, this.list, save && el("div.actions", {}, save));
    this.filter();
  }

  /** Act on a key, and say whether it was one of ours. */
  press(key) {
    const option = this.question.options[this.hotkeys.indexOf(key.toLowerCase())];
    if (option) this.choose(option);
    else if (key === "Enter" && this.current) this.choose(this.current);
    else if (key === "Enter" && this.isTags && !this.search?.value) this.saveTags();
    else return false;
    return true;
  }

  searchBox() {
    const onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.moveBy(step);
      else if (event.key !== "Enter" || event.isComposing || event.repeat || !this.press("Enter")) return;
      event.preventDefault();
    };
    const placeholder = `Search ${this.question.options.length} options`;
    return el("input", { type: "search", placeholder, ariaLabel: placeholder, autocomplete: "off", onkeydown, oninput: () => this.filter() });
  }

  /** Show the options that match the search. Enter takes the current one, so there is none unless something points to it. */
  filter() {
    const terms = this.search?.value.toLowerCase().split(/[\s_]+/).filter(Boolean) ?? [];
    const has = (text) => terms.every((term) => text.toLowerCase().includes(term));
    this.shown = this.question.options.filter(({ name, description }) => has(`${name} ${description}`));
    if (terms.length) this.shown.sort((a, b) => has(b.name) - has(a.name) || a.name.length - b.name.length);
    else if (this.search) this.shown.sort((a, b) => this.rankOf(b) - this.rankOf(a));
    const suggested = this.shown.find(({ key }) => !this.isTags && this.suggestion?.label.includes(key));
    this.current = terms.length ? this.shown[0] : suggested;
    this.buttons = new Map(this.shown.map((option) => [option, this.button(option)]));
    fill(this.list, [...this.buttons.values()], !this.shown.length && el("p.note", {}, "No option matches."));
    this.mark();
  }

  chanceOf({ key }) {
    return this.suggestion?.probabilities[key] ?? 0;
  }

  rankOf(option) {
    return 2 * this.ticked.has(option.key) + this.shortlist.includes(option.key) + this.chanceOf(option);
  }

  button(option) {
    const hotkey = this.hotkeys[this.question.options.indexOf(option)];
    const isSuggested = this.suggestion?.label.includes(option.key);
    const onclick = (event) => {
      if (event.detail > 1 && !this.isTags) return; // the second half of a double click would label the next row
      if (event.detail) event.currentTarget.blur(); // after a mouse click, Enter is not meant for this button
      this.choose(option);
    };
    return el(
      "button.option",
      { onclick },
      hotkey && el("kbd", {}, hotkey.toUpperCase()),
      el("span.meaning", {}, words(option.name), option.description && el("span.note", {}, words(option.description))),
      this.shortlist.includes(option.key) && el("span.note", {}, "maybe"),
      this.suggestion && el(isSuggested ? "span.badge.good" : "span.note", {}, percent(this.chanceOf(option))),
    );
  }

  mark() {
    for (const [option, button] of this.buttons) {
      button.classList.toggle("current", option === this.current);
      if (this.isTags || this.ticked.size) button.ariaPressed = this.ticked.has(option.key);
    }
  }

  moveBy(step) {
    this.current = this.shown[Math.max(0, this.shown.indexOf(this.current) + step)] ?? this.current;
    this.mark();
    this.buttons.get(this.current)?.scrollIntoView({ block: "nearest" });
  }

  choose({ key }) {
    if (!this.isTags) return this.onLabel([key]);
    if (!this.ticked.delete(key)) this.ticked.add(key);
    this.current = undefined;
    if (!this.search?.value) return this.mark();
    this.search.value = "";
    return this.filter();
  }

  saveTags() {
    this.onLabel([...this.ticked]);
  }
}
