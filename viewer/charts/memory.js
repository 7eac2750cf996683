// Each GPU's memory over time.
import {caption, most, tickStep} from "viewer/canvas.js";
import {uprightAxis} from "viewer/charts/axes.js";
import {LEFT, plot, TOP} from "viewer/charts/plot.js";
import {colourOf, cssColourOf} from "viewer/colours.js";
import {make, swatch} from "viewer/dom.js";
import {bytes, moment} from "viewer/format.js";
import {toArea, toRow} from "viewer/links.js";

/** From the back to the front, with the category whose colour each takes. */
const LAYERS = [
  ["most_reserved_bytes", "Library code", "Reserved"],
  ["most_allocated_bytes", "Sampling", "Most in use"],
  ["least_allocated_bytes", "GEMM", "Least in use"],
];
const MOST_GPUS = 4;

/**
 * @param {import("viewer/charts/charts.js").Subject} subject
 * @param {import("viewer/book.js").Row[]} slots of one GPU
 */
function gpuPlot({page, table}, slots) {
  const top = most(slots.flatMap(slot => LAYERS.map(([column]) => slot[column] ?? 0)));
  const startOf = (/** @type {number} */ at) => Math.round(slots[at].start_ms * 1e6);
  const length = slots.length > 1 ? startOf(1) - startOf(0) : 1e6;
  const unit = 1024 ** Math.floor(Math.log(Math.max(top, 1)) / Math.log(1024));
  return plot({
    label: `Memory of GPU ${slots[0].gpu}`,
    height: () => 220,
    paint(pen, width, height) {
      const yOf = uprightAxis(
        pen,
        {width, height, top, step: unit * tickStep(top / unit, 4)},
        bytes,
      );
      const each = (width - LEFT) / slots.length;
      caption(pen, moment(startOf(0), length), LEFT, height - 10, "left");
      caption(pen, `GPU ${slots[0].gpu}`, (LEFT + width) / 2, height - 10, "center");
      caption(pen, moment(startOf(slots.length - 1) + length, length), width, height - 10, "right");
      return slots.map((slot, at) => {
        const known = LAYERS.filter(([column]) => slot[column] !== null),
          x = LEFT + at * each;
        for (const [column, like] of known) {
          pen.fillStyle = colourOf(like);
          pen.fillRect(x, yOf(slot[column]), each - 1, yOf(0) - yOf(slot[column]));
        }
        return {
          id: slot.id,
          x,
          y: TOP,
          width: each - 1,
          height: yOf(0) - TOP,
          text:
            `From ${moment(startOf(at), length / 10)}\n` +
            known
              .map(([column, , words]) => `${words.toLowerCase()} ${bytes(slot[column])}`)
              .reverse()
              .join(", "),
          links: () => [
            toRow(table.heading.name, slot.id),
            page.tracks.length > 0 && toArea(startOf(at), length),
          ],
        };
      });
    },
  }).element;
}

/** @param {import("viewer/charts/charts.js").Subject} subject */
export function memoryChart(subject) {
  /** @type {import("viewer/book.js").Row[]} */
  const rows = subject.table.records().map((row, id) => ({...row, id}));
  const gpus = [
    ...Map.groupBy(
      rows.filter(row => row.start_ms !== null),
      row => row.gpu,
    ).values(),
  ];
  return !gpus.length
    ? []
    : [
        make(
          "p",
          {className: "keys"},
          ...LAYERS.map(([, like, words]) => swatch(cssColourOf(like), words)).reverse(),
        ),
        ...gpus.slice(0, MOST_GPUS).map(slots => gpuPlot(subject, slots)),
        gpus.length > MOST_GPUS &&
          toRow(subject.table.heading.name, null, `All ${gpus.length} GPUs`),
      ];
}
