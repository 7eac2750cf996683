// The panel of a selected range: each GPU's busy time, and the time of each name.
import {Table} from "viewer/book.js";
import {button, facts, make} from "viewer/dom.js";
import {counted, duration, moment, percent} from "viewer/format.js";
import {toMatches} from "viewer/links.js";
import {holdsLess} from "viewer/page.js";
import {tableView} from "viewer/views/table.js";

/** @import {Area, Total} from "viewer/sources/source.js" */

const COLUMNS = [
  {name: "name", unit: "", about: "the kernel, copy or event of the host"},
  {name: "category", unit: "", about: "which gives it its colour"},
  {name: "calls", unit: "", about: "that lie in the range, if only in part"},
  {name: "total", unit: "ns", about: "their whole durations; those that overlap each count"},
  {name: "percent", unit: "", about: "of all the totals"},
  {name: "mean", unit: "ns", about: "for each call"},
  {name: "longest", unit: "ns", about: "of one event"},
];

/** @param {Total} total */
const callsOf = total => total.events * total.label.kernels;

/** @param {Total[]} totals @param {number} whole */
function tableOf(totals, whole) {
  const table = new Table(
    {name: "the totals", count: totals.length, hidden: 0, columns: COLUMNS},
    {rows: [], texts: [], shorts: {}},
  );
  table.rows = totals.map(each => [
    each.label.whole,
    each.label.category,
    callsOf(each),
    each.total,
    (100 * each.total) / whole || 0,
    each.total / callsOf(each),
    each.longest || null,
  ]);
  table.shorts = new Map(totals.map(({label}) => [label.whole, label.short]));
  return table;
}

/** @param {import("viewer/timeline/model.js").Model} model @param {Area} area */
export async function totalsView(model, area) {
  const {page} = model,
    {byName, busy, isRough} = await page.source.totals(area);
  const tracks = page.tracks.slice(area.first, area.end),
    length = area.to - area.from;
  const isOfGpus = tracks.some(track => track.kind === "stream"),
    isAll = tracks.length === page.tracks.length;
  const totals = byName
    .filter(each => each.label.busy || !isOfGpus)
    .sort((a, b) => b.total - a.total);
  const whole = totals.reduce((sum, each) => sum + each.total, 0),
    calls = totals.reduce((sum, each) => sum + callsOf(each), 0);
  return [
    make("h2", {}, `${duration(length)} from ${moment(area.from)}`),
    make(
      "p",
      {className: "keys"},
      make(
        "span",
        {id: "total"},
        isOfGpus
          ? `${counted(calls, "kernel")} and copies take ${duration(whole)}`
          : `${counted(calls, "event")} of the host`,
      ),
      make(
        "span",
        {},
        isAll
          ? "on all lanes"
          : tracks.length > 1
            ? `on ${tracks.length} lanes`
            : `on ${model.groupOf(tracks[0])}, ${tracks[0].name}`,
      ),
      tracks.some(track => track.run !== tracks[0].run) && make("b", {}, "of both runs together"),
      !isAll &&
        button("Total all lanes", () => model.selectTime(area.from, area.to), {className: "link"}),
    ),
    isRough &&
      holdsLess(
        page,
        "This file joins short events, so their names are not known, and busy time is an estimate.",
      ),
    facts(
      busy.map(each => [
        model.groupOf(page.tracks[each.track]),
        `busy for ${duration(each.busy)} (${percent(each.busy, length)}), idle for ${duration(length - each.busy)}`,
      ]),
    ),
    totals.length > 0 &&
      tableView(tableOf(totals, whole), {linksOf: row => [toMatches(totals[row].label.whole)]}),
  ];
}
