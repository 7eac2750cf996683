// A picture made of marks, each of which can be pointed at, or reached with the arrow keys.
import {outline, picture} from "viewer/canvas.js";
import {fill, make, showTip} from "viewer/dom.js";

/**
 * @typedef {object} Meaning
 * @property {number} id which stays as the picture is drawn again
 * @property {string} text
 * @property {() => import("viewer/dom.js").Child[]} links to its row and its place
 * @property {() => void} [open] what a click or Enter does, after which it is drawn again
 * @typedef {import("viewer/canvas.js").Box & Meaning} Mark
 */

export const LEFT = 62,
  TOP = 10,
  BOTTOM = 24; // around the axes

/** @param {Mark} mark @param {number} x @param {number} y */
const distance = (mark, x, y) =>
  Math.hypot(
    Math.max(mark.x - x, x - mark.x - mark.width, 0),
    Math.max(mark.y - y, y - mark.y - mark.height, 0),
  );

/**
 * @param {Mark[]} marks
 * @param {number} x
 * @param {number} y
 * @returns {Mark | undefined}
 */
const nearest = (marks, x, y) =>
  marks.reduce(
    (best, mark) => (distance(mark, x, y) <= distance(best, x, y) ? mark : best),
    marks[0],
  );

/** @param {Mark[]} marks @param {Mark | undefined} from @param {string} key */
function neighbour(marks, from, key) {
  if (key === "End") return marks.at(-1);
  if (!from || key === "Home") return marks[0];
  if (key === "ArrowLeft" || key === "ArrowRight")
    return marks[marks.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  const direction = key === "ArrowUp" ? -1 : 1;
  return nearest(
    marks.filter(mark => direction * (mark.y - from.y) > 0),
    from.x + Math.min(from.width / 2, 1),
    from.y + from.height / 2,
  );
}

/**
 * @param {object} chart
 * @param {string} chart.label
 * @param {(width: number) => number} chart.height
 * @param {(pen: import("viewer/canvas.js").Pen, width: number, height: number) => Mark[]}
 *   chart.paint
 */
export function plot({label, height, paint}) {
  /** @type {Mark[]} */
  let marks = [];
  let chosenId = -1;
  const chosen = () => marks.find(mark => mark.id === chosenId);
  const words = make("p", {className: "chosen", ariaLive: "polite"});
  const {canvas, redraw} = picture(
    `${label}. The arrow keys move through it.`,
    (pen, width, own) => {
      const wanted = Math.round(height(width));
      if (own !== wanted) {
        requestAnimationFrame(() => {
          canvas.style.height = `${wanted}px`;
        });
        return;
      }
      marks = paint(pen, width, own);
      const mark = chosen();
      if (mark) outline(pen, mark);
    },
  );
  canvas.style.height = `${Math.round(height(innerWidth))}px`;

  /** @param {Mark | undefined} mark */
  function choose(mark, opens = false) {
    if (!mark) return;
    chosenId = mark.id;
    fill(words, make("span", {}, mark.text.replace("\n", ": ")), ...mark.links());
    if (opens) mark.open?.();
    canvas.style.height = `${Math.round(height(canvas.clientWidth))}px`;
    redraw();
  }

  /** @param {MouseEvent} event */
  function markAt({offsetX: x, offsetY: y}) {
    const mark = nearest(marks, x, y);
    return mark && distance(mark, x, y) < 4 ? mark : undefined;
  }

  canvas.onpointermove = event => {
    const mark = markAt(event);
    canvas.style.cursor = mark ? "pointer" : "";
    showTip(mark?.text, event);
  };
  canvas.onclick = event => choose(markAt(event), true);
  canvas.onkeydown = event => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") choose(chosen(), true);
    else if (/^(Arrow|Home$|End$)/.test(event.key)) choose(neighbour(marks, chosen(), event.key));
    else return;
    event.preventDefault();
  };
  return {element: make("div", {className: "plot"}, canvas, words), canvas, words, redraw};
}
