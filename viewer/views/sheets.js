// Every sheet of the report.
import {aside, make} from "viewer/dom.js";
import {count} from "viewer/format.js";
import {toArea, toEvent, toMatches} from "viewer/links.js";
import {holdsLess} from "viewer/page.js";
import * as state from "viewer/state.js";
import {tableView} from "viewer/views/table.js";

/** @import {Book, Table} from "viewer/book.js" */

/** Where a sheet names an event, the most exact first. */
const NAME_COLUMNS = ["Kernel name", "kernel", "name", "Name", "Kernel Name", "culprit"];

/**
 * @param {Book} report
 * @param {Table} table
 * @returns {Promise<(row: number) => import("viewer/dom.js").Child[]>}
 */
async function waysToTimeline(report, table) {
  const {name} = table.heading;
  const steps = ["steps", "critical_steps", "memory_steps"].includes(name)
    ? await report.records("step_places")
    : [];
  const calls = name === "unified_perf_summary" ? await report.records("roofline_places") : [];
  return index => {
    const row = table.record(index),
      step = steps[row.step],
      call = calls[index];
    const named = NAME_COLUMNS.map(column => row[column]).find(value => typeof value === "string");
    return [
      step && toArea(step.start, step.duration),
      typeof call?.start === "number" && toEvent({start: call.start, duration: call.duration}),
      named && toMatches(named),
    ];
  };
}

/** @param {import("viewer/page.js").Page} page */
export async function sheetsView(page) {
  const report = await page.source.report(),
    {sheets} = report;
  const heading =
    sheets.find(sheet => sheet.name === state.text("sheet")) ??
    sheets.find(sheet => sheet.name === "kernel_summary" && page.tracks.length) ??
    sheets.at(0);
  if (!heading) return [aside("This report has no sheets.")];
  const table = await report.load(heading);
  const choose = (/** @type {string} */ sheet) => ({sheet, row: null, sort: null, filter: null});
  const chooser = make(
    "select",
    {ariaLabel: "Sheet", onchange: () => state.go(choose(chooser.value))},
    ...sheets.map(({name}) => make("option", {selected: name === heading.name}, name)),
  );
  return [
    make(
      "div",
      {className: "sheets"},
      make(
        "nav",
        {ariaLabel: "Sheets"},
        chooser,
        ...sheets.map(({name}) =>
          state.link(name, choose(name), {ariaCurrent: name === heading.name ? "true" : null}),
        ),
      ),
      make(
        "section",
        {},
        make("h2", {}, heading.name),
        heading.count > table.rows.length &&
          holdsLess(
            page,
            `This file holds the first ${count(table.rows.length)} of this sheet's ${count(heading.count)} rows.`,
          ),
        tableView(table, {
          filter: state.text("filter"),
          sort: state.number("sort"),
          row: state.number("row"),
          onChange: state.remember,
          linksOf: page.tracks.length ? await waysToTimeline(report, table) : undefined,
        }),
      ),
    ),
  ];
}
