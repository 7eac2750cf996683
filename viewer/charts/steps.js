// Each step's time, and how much of it the GPU was busy.
import {caption, most, ticks, tickStep} from "viewer/canvas.js";
import {uprightAxis} from "viewer/charts/axes.js";
import {LEFT, plot, TOP} from "viewer/charts/plot.js";
import {colourOf, cssColourOf} from "viewer/colours.js";
import {make, swatch} from "viewer/dom.js";
import {duration} from "viewer/format.js";
import {toArea, toRow} from "viewer/links.js";

const BUSY = "GEMM",
  REST = "Normalization"; // whose colours they take

/** @param {import("viewer/charts/charts.js").Subject} subject */
export function stepsChart({report, chart, table}) {
  const steps = table.records(),
    top = most(steps.map(step => step.duration));
  if (steps.length < 2) return [];
  const {element} = plot({
    label: chart.title,
    height: () => 220,
    paint(pen, width, height) {
      const yOf = uprightAxis(pen, {width, height, top}, duration),
        each = (width - LEFT) / steps.length;
      for (const tick of ticks(
        0,
        steps.length - 1,
        Math.max(tickStep(steps.length, width / 70), 1),
      ))
        caption(pen, String(tick), LEFT + (tick + 0.5) * each, height - 10, "center");
      const size = Math.max(each > 4 ? each * 0.85 : each, 1);
      for (const [part, like] of [
        ["duration", REST],
        ["busy", BUSY],
      ]) {
        pen.fillStyle = colourOf(like);
        steps.forEach((step, index) => {
          const y = yOf(Math.min(step[part], step.duration));
          pen.fillRect(LEFT + index * each, y, size, yOf(0) - y);
        });
      }
      return steps.map((step, id) => ({
        id,
        x: LEFT + id * each,
        y: TOP,
        width: Math.min(size, each),
        height: yOf(0) - TOP,
        text: `Step ${id}${step.phase ? ` (${step.phase})` : ""}\n${duration(step.duration)}, GPU busy for ${duration(step.busy)}`,
        links: () => [
          report.heading("steps") && toRow("steps", id),
          toArea(step.start, step.duration),
        ],
      }));
    },
  });
  return [
    make(
      "p",
      {className: "keys"},
      swatch(cssColourOf(BUSY), "GPU busy"),
      swatch(cssColourOf(REST), "Rest of the step"),
    ),
    element,
  ];
}
