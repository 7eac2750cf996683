// What all pictures share: a sharp canvas that keeps itself drawn, labels and ticks.
import {darkScheme, inkOn, themed} from "viewer/colours.js";
import {make, showTip} from "viewer/dom.js";

/** @typedef {CanvasRenderingContext2D} Pen */

const LETTER_WIDTH = 6.7; // of the names' font

/**
 * @param {string} label
 * @param {(pen: Pen, width: number, height: number) => void} paint
 */
export function picture(label, paint) {
  const canvas = make("canvas", {
    tabIndex: 0,
    role: "application",
    ariaLabel: label,
    onpointerleave: () => showTip(),
  });
  function redraw() {
    const {clientWidth: width, clientHeight: height} = canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !width) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    paint(pen, width, height);
  }
  new ResizeObserver(redraw).observe(canvas);
  canvas.addEventListener("scheme", redraw);
  return {canvas, redraw};
}

darkScheme.addEventListener("change", () => {
  for (const canvas of document.querySelectorAll("canvas"))
    canvas.dispatchEvent(new Event("scheme"));
});

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 */
export function caption(pen, text, x, y, align) {
  Object.assign(pen, {
    globalAlpha: 1,
    fillStyle: themed("dim"),
    textAlign: align,
    font: "11px system-ui, sans-serif",
  });
  pen.fillText(text, x, y);
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 */
export function rule(pen, x, y, width, height) {
  Object.assign(pen, {globalAlpha: 1, fillStyle: themed("line")});
  pen.fillRect(Math.round(x), Math.round(y), width, height);
}

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * A filled box, with as much of its name as fits.
 * @param {Pen} pen
 * @param {Box} box
 * @param {string} colour
 * @param {string} name
 */
export function namedBox(pen, {x, y, width, height}, colour, name) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width > 3 ? width - 1 : width, height);
  const letters = Math.floor((width - 7) / LETTER_WIDTH);
  if (letters < 4 || height < 12) return;
  Object.assign(pen, {
    fillStyle: inkOn(colour),
    textAlign: "left",
    font: "11px ui-monospace, monospace",
  });
  pen.fillText(
    name.length > letters ? `${name.slice(0, letters - 1)}…` : name,
    Math.max(x, 0) + 3,
    y + height / 2 + 1,
    width - 6,
  );
}

/**
 * In two colours, so that it shows on any.
 * @param {Pen} pen
 * @param {Box} box
 */
export function outline(pen, {x, y, width, height}) {
  pen.globalAlpha = 1;
  for (const [colour, lineWidth] of /** @type {const} */ ([
    ["back", 4],
    ["text", 2],
  ])) {
    Object.assign(pen, {strokeStyle: themed(colour), lineWidth});
    pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
  }
}

/**
 * A round step for about so many ticks.
 * @param {number} span
 * @param {number} count
 */
export function tickStep(span, count) {
  const rough = span / Math.max(count, 1) || 1,
    power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
}

/** @param {number} from @param {number} to @param {number} step */
export function ticks(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1}, (_, at) => (first + at) * step);
}

/**
 * Math.max, for lists of any length.
 * @param {number[]} values
 */
export const most = values => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** @param {number[]} values */
export const least = values => values.reduce((a, b) => Math.min(a, b), Infinity);
