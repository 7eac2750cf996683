// The charts that a report asks for, by their kind.
import {barsChart} from "viewer/charts/bars.js";
import {heatChart} from "viewer/charts/heat.js";
import {histogramsChart} from "viewer/charts/histograms.js";
import {memoryChart} from "viewer/charts/memory.js";
import {rooflineChart} from "viewer/charts/roofline.js";
import {stepsChart} from "viewer/charts/steps.js";
import {make} from "viewer/dom.js";

/**
 * @typedef {object} Subject
 * @property {import("viewer/page.js").Page} page
 * @property {import("viewer/book.js").Book} report
 * @property {import("viewer/book.js").Chart} chart
 * @property {import("viewer/book.js").Table} table
 * @typedef {import("viewer/dom.js").Child[]} Drawn empty if there is nothing to draw
 */

/**
 * In the page's order.
 * @type {Record<string, (subject: Subject) => Drawn | Promise<Drawn>>}
 */
const KINDS = {
  heat: heatChart,
  bars: barsChart,
  steps: stepsChart,
  roofline: rooflineChart,
  memory: memoryChart,
  histograms: histogramsChart,
};

/** @param {Subject["page"]} page @param {Subject["report"]} report */
export function chartsOf(page, report) {
  const {charts, tables} = report.contents;
  return Promise.all(
    Object.entries(KINDS).flatMap(([kind, draw]) =>
      charts
        .filter(chart => chart.kind === kind)
        .map(async chart => {
          const parts = await draw({
            page,
            report,
            chart,
            table: await report.load(tables[chart.table]),
          });
          return (
            parts.length > 0 &&
            make("section", {className: `chart-${kind}`}, make("h2", {}, chart.title), ...parts)
          );
        }),
    ),
  );
}
