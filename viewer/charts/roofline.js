// Each kind of call's speed against its arithmetic intensity, under the GPU's roof.
import {caption, least, most, rule} from "viewer/canvas.js";
import {BOTTOM, LEFT, plot, TOP} from "viewer/charts/plot.js";
import {colourOf, cssColourOf, themed} from "viewer/colours.js";
import {make, swatch} from "viewer/dom.js";
import {duration, real} from "viewer/format.js";
import {toEvent, toRow} from "viewer/links.js";

const POOR_PERCENT = 25,
  RIGHT = 20;
const LEAST_SHARE = 0.002; // of the largest; tiny calls would stretch the axes
const USUAL = "GEMM",
  POOR = "COMM",
  UNRATED = "Other"; // whose colours they take

/**
 * The powers of ten around some values.
 * @param {number[]} values
 */
const decades = values => [
  Math.floor(Math.log10(least(values))),
  Math.floor(Math.log10(most(values))) + 1,
];

/**
 * The largest first, so that none is hidden.
 * @param {import("viewer/book.js").Table} table
 */
function pointsOf(table) {
  const points = table
    .records()
    .map((row, id) => {
      const speed = row["TFLOPS/s_mean"],
        share = row["Pct Roofline_mean"] ?? null;
      return {
        id,
        speed,
        share,
        intensity: row["FLOPS/Byte"],
        isByCompute: row["Roofline Bound"] === "COMPUTE_BOUND",
        ns: 1e3 * row["Kernel Time (µs)_sum"],
        roof: share ? (speed * 100) / share : speed,
        name: `${row.name} ${row["Input Dims"] ?? ""}`.slice(0, 200),
      };
    })
    .filter(point => point.intensity > 0 && point.speed > 0)
    .sort((a, b) => b.ns - a.ns);
  return points.filter(point => point.ns >= LEAST_SHARE * points[0].ns);
}

/** @param {import("viewer/charts/charts.js").Subject} subject */
export async function rooflineChart({report, chart, table}) {
  const points = pointsOf(table),
    rated = points.filter(point => point.share);
  if (!points.length) return [];
  const places = await report.records("roofline_places");
  // Each part of the roof is known only from calls that lie under it.
  const bandwidth = rated.some(point => !point.isByCompute)
    ? most(rated.map(point => point.roof / point.intensity))
    : Infinity;
  const peak = rated.some(point => point.isByCompute)
    ? most(rated.map(point => point.roof))
    : Infinity;
  const [left, right] = decades(points.map(point => point.intensity));
  const [bottom, top] = decades(points.flatMap(point => [point.speed, point.roof]));
  const {element} = plot({
    label: chart.title,
    height: () => 280,
    paint(pen, width, height) {
      const floor = height - BOTTOM - 14;
      const xOf = (/** @type {number} */ value) =>
        LEFT + ((Math.log10(value) - left) / (right - left)) * (width - LEFT - RIGHT);
      const yOf = (/** @type {number} */ value) =>
        TOP + ((top - Math.log10(value)) / (top - bottom)) * (floor - TOP);
      for (let power = left; power <= right; power++) {
        rule(pen, xOf(10 ** power), TOP, 1, floor - TOP);
        caption(pen, String(Number(`1e${power}`)), xOf(10 ** power), floor + 12, "center");
      }
      for (let power = bottom; power <= top; power++) {
        rule(pen, LEFT, yOf(10 ** power), width - LEFT - RIGHT, 1);
        caption(pen, String(Number(`1e${power}`)), LEFT - 6, yOf(10 ** power), "right");
      }
      caption(pen, "FLOPs for each byte", (LEFT + width) / 2, height - 8, "center");
      caption(pen, "TFLOPS/s", LEFT + 6, TOP + 10, "left");
      pen.strokeStyle = themed("text");
      pen.beginPath();
      const ridge = Math.min(
        Math.max(Math.min(peak, 10 ** top) / bandwidth, 10 ** left),
        10 ** right,
      );
      for (const x of rated.length
        ? [10 ** left, ridge, peak < Infinity ? 10 ** right : ridge]
        : [])
        pen.lineTo(xOf(x), Math.min(yOf(Math.min(x * bandwidth, peak)), floor));
      pen.stroke();
      return points.map(({id, name, speed, share, intensity, ns}) => {
        const radius = 3 + 9 * Math.sqrt(ns / points[0].ns || 0),
          x = xOf(intensity),
          y = yOf(speed),
          place = places[id];
        Object.assign(pen, {
          globalAlpha: 0.75,
          fillStyle: colourOf(share === null ? UNRATED : share < POOR_PERCENT ? POOR : USUAL),
        });
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
        return {
          id,
          x: x - radius,
          y: y - radius,
          width: 2 * radius,
          height: 2 * radius,
          text: `${name}\n${real(speed)} TFLOPS/s${share === null ? "" : `, ${real(share)}% of its roofline`}, ${duration(ns)} in all`,
          links: () => [
            toRow(table.heading.name, id),
            typeof place?.start === "number" &&
              toEvent({start: place.start, duration: place.duration}),
          ],
        };
      });
    },
  });
  return [
    make(
      "p",
      {className: "keys"},
      "Area is time.",
      rated.length > 0 && swatch(cssColourOf(USUAL), "Calls alike"),
      rated.length > 0 && swatch(cssColourOf(POOR), `Under ${POOR_PERCENT}% of their roofline`),
      rated.length < points.length && swatch(cssColourOf(UNRATED), "Roofline not known"),
    ),
    element,
  ];
}
