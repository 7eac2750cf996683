// Says so where the report is of a part of the trace.
import {make} from "viewer/dom.js";
import {counted, moment} from "viewer/format.js";
import * as state from "viewer/state.js";

/** @param {import("viewer/page.js").Page} page @param {boolean} isOnTimeline */
export async function scopeNotice({server}, isOnTimeline) {
  if (!server) return null;
  const windows = await server.report().then(
    report => report.records("analysed"),
    () => [],
  );
  const isChosen = Boolean(state.text("scope"));
  const times = windows.map(
    ({from, to}) => `${moment(from, (to - from) / 100, to)} to ${moment(to, (to - from) / 100)}`,
  );
  const events = server.runs.reduce((sum, run) => sum + run.events, 0);
  return (
    (windows.length > 0 || isChosen) &&
    make(
      "p",
      {className: "notice part"},
      isOnTimeline ? "Steps, with their numbers, and the critical path are" : "This is",
      ` of ${[...new Set(times)].join(" and ") || "a range"} alone`,
      isChosen ? ". " : `, since ${counted(events, "event")} are too many to analyse at once. `,
      !isOnTimeline && state.link("Choose another range", {tab: "timeline"}),
      " ",
      isChosen && state.link("Undo the choice", {scope: null, focus: null, row: null}),
    )
  );
}
