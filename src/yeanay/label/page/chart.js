// The one chart: accuracy and the share that can be automated, as the labels grow, and where that share is heading.
import { el, percent } from "../pages/dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [330, 150, 36, 318, 8, 130];

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A question's progress, as /api/progress gives it. */
export function chart({ labels, accuracy, share, history, forecast }) {
  const past = accuracy === null ? [] : [...history.filter(([count]) => count < labels), [labels, accuracy, share]];
  const expected = forecast.slice(1).map((point) => [labels + point.more_labels, point.share]);
  const most = 100 * Math.ceil(Math.max(1, labels, ...expected.map(([count]) => count)) / 100);
  const x = (count) => LEFT + ((RIGHT - LEFT) * count) / most;
  const y = (height) => BOTTOM - (BOTTOM - TOP) * height;
  const line = (name, points) => shape("polyline", { class: name, points: points.map(([count, height]) => `${x(count)},${y(height)}`).join(" ") });

  const grid = [0, 0.5, 1].flatMap((height) => [
    shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(height), y2: y(height) }),
    shape("text", { x: LEFT - 6, y: y(height) + 4, "text-anchor": "end" }, percent(height)),
  ]);
  const ticks = [[0, "start", ""], [most / 2, "middle", ""], [most, "end", " labels"]].map(([count, anchor, unit]) =>
    shape("text", { x: x(count), y: HEIGHT - 4, "text-anchor": anchor }, `${count}${unit}`),
  );
  const lines = past.length ? [
    line("accuracy", past),
    line("share", past.map(([count, , kept]) => [count, kept])),
    line("expected", [[labels, share], ...expected]),
    shape("circle", { class: "accuracy", cx: x(labels), cy: y(accuracy), r: 3 }),
    shape("circle", { cx: x(labels), cy: y(share), r: 3.5 }),
  ] : [];
  const description = "Accuracy and the share that can be automated, by the number of labels";
  const legend = el("div.actions.note.legend", {}, el("span.accuracy", {}, "right"), el("span", {}, "automated"), el("span.expected", {}, "expected"));
  return el("div", {}, shape("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description }, ...grid, ...ticks, ...lines), legend);
}
