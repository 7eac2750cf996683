// An upright axis from 0, with its grid.
import {caption, rule, ticks, tickStep} from "viewer/canvas.js";
import {BOTTOM, LEFT, TOP} from "viewer/charts/plot.js";

/**
 * Returns the y of a value.
 * @param {import("viewer/canvas.js").Pen} pen
 * @param {{width: number, height: number, top: number, step?: number}} size
 * @param {(value: number) => string} format
 */
export function uprightAxis(pen, {width, height, top, step = tickStep(top, 4)}, format) {
  const yOf = (/** @type {number} */ value) =>
    TOP + (1 - value / (top || 1)) * (height - TOP - BOTTOM);
  for (const tick of ticks(0, top, step)) {
    rule(pen, LEFT, yOf(tick), width - LEFT, 1);
    caption(pen, tick ? format(tick) : "0", LEFT - 6, yOf(tick), "right");
  }
  return yOf;
}
