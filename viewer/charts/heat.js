// How late each rank comes to the collectives, in the order of time.
import {caption, most} from "viewer/canvas.js";
import {BOTTOM, LEFT, plot} from "viewer/charts/plot.js";
import {mixed, themed} from "viewer/colours.js";
import {make, swatch} from "viewer/dom.js";
import {duration} from "viewer/format.js";
import {toEvent, toRow} from "viewer/links.js";

const SHEET = "straggler_summary",
  LABEL_HEIGHT = 14;

/**
 * Each distinct value's place among them.
 * @param {number[]} values
 */
const placesOf = values =>
  new Map([...new Set(values)].sort((a, b) => a - b).map((value, at) => [value, at]));

/** @param {import("viewer/charts/charts.js").Subject} subject */
export async function heatChart({report, chart, table}) {
  const cells = table.records(),
    summary = await report.records(SHEET);
  if (!cells.length) return [];
  const ys = placesOf(cells.map(cell => cell.rank)),
    xs = placesOf(cells.map(cell => cell.collective));
  const each = Math.min(26, 420 / ys.size),
    top = most(cells.map(cell => cell.delay));
  const {element} = plot({
    label: chart.title,
    height: () => ys.size * each + BOTTOM,
    paint(pen, width, height) {
      const size = (width - LEFT) / xs.size,
        [none, full] = [themed("panel"), themed("loss")];
      for (const [rank, at] of ys)
        if (at % Math.ceil(LABEL_HEIGHT / each) === 0)
          caption(pen, `Rank ${rank}`, 0, at * each + Math.max(each / 2, 6), "left");
      caption(pen, "First collective", LEFT, height - 10, "left");
      caption(pen, "Last", width, height - 10, "right");
      return cells.map(({rank, collective, count, delay, start, duration: length}, id) => {
        const box = {
          x: LEFT + Number(xs.get(collective)) * size,
          y: Number(ys.get(rank)) * each,
          width: size > 6 ? size - 1 : size,
          height: each > 6 ? each - 1 : each,
        };
        const row = () => summary.findIndex(other => other.rank === rank);
        pen.fillStyle = mixed(none, full, delay / top || 0);
        pen.fillRect(box.x, box.y, box.width, box.height);
        return {
          ...box,
          id,
          text:
            `Rank ${rank}, ${count > 1 ? `${count} collectives from` : "collective"} ${collective}\n` +
            `${duration(delay)} after the first${count > 1 ? ", on average" : ""}`,
          links: () => [
            row() >= 0 && toRow(SHEET, row()),
            toEvent({start, duration: length, rank}),
          ],
        };
      });
    },
  });
  return [
    make(
      "p",
      {className: "keys"},
      swatch("var(--panel)", "First"),
      swatch("var(--loss)", `${duration(top)} late`),
    ),
    element,
  ];
}
