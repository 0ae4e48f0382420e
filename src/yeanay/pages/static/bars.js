// Probabilities as bars.
import { el, percent, words } from "./dom.js";

/** One bar for each of `options`, [{ text, share, best }], in the order given. Those past `limit` are folded away. */
export function bars(options, limit = Infinity) {
  const rows = options.map(bar);
  const folded = rows.splice(limit);
  return el("div.bars", {}, rows, folded.length > 0 && el("details", {}, el("summary.note", {}, `${folded.length} more`), folded));
}

function bar({ text, share, best }) {
  const fill = el("span.fill");
  fill.style.width = percent(share, 1);
  const track = el("span.track", { ariaHidden: "true" }, fill);
  return el(best ? "div.bar.best" : "div.bar", {}, el("span.label", {}, words(text)), track, el("span.share", {}, percent(share, 1)));
}
