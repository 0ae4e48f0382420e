// Building the page. Strings only ever become text nodes, so users' text cannot turn into markup.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** A new element, such as el("button.primary", { onclick: save }, "Save"). Children that are false or null are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

/** Replace an element's children, as el() would set them. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** The direction of most of a text's words. Browsers go by the first letter, which scrambles Arabic that opens with a brand. */
export function directionOf(text) {
  const all = String(text).slice(0, 2000).match(/[\p{L}\p{M}]+/gu) ?? [];
  const rightToLeft = all.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return rightToLeft > 0 && 2 * rightToLeft >= all.length ? "rtl" : "ltr";
}

/** Users' words inside a line of ours. They are isolated, so right-to-left words do not reorder their neighbours. */
export const words = (text) => el("bdi", { dir: directionOf(text) }, text);

export const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)}%`;

/** Such as "1 example" or "1,200 examples". */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Users' text as a block, each line in its own direction. */
function textView(text) {
  if (!RIGHT_TO_LEFT.test(text)) return el("div.text", {}, text);
  return el("div.text", {}, text.split(/(?<=\n)/).map((line) => el("div", { dir: directionOf(line) }, line)));
}

/** A whole state, to be read: text as it is, and JSON as its fields. */
export function stateView(state) {
  if (state === null || typeof state !== "object") return textView(String(state));
  const fields = Object.entries(state).flatMap(([name, value]) => [el("dt", {}, words(name)), el("dd", {}, stateView(value))]);
  return el("dl.fields", {}, fields);
}
