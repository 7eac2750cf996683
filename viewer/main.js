// The page's frame: its title, its tabs, and the view that the URL names.
import {aside, fill, make, showLatest, showTip, tip} from "viewer/dom.js";
import {counted, moment} from "viewer/format.js";
import {openPage} from "viewer/page.js";
import * as state from "viewer/state.js";
import {timelineView} from "viewer/timeline/view.js";
import {flameView} from "viewer/views/flame.js";
import {sheetsView} from "viewer/views/sheets.js";
import {sqlView} from "viewer/views/sql.js";
import {hasSummary, summaryView} from "viewer/views/summary.js";
import {whatIfView} from "viewer/views/whatif.js";

const page = await openPage();
const {server, book} = page;

/** Each view gives its elements. What it adds to the window must end with the signal. */
const tabs = [
  {name: "summary", title: "Summary", view: summaryView, isThere: server || hasSummary(book)},
  {name: "timeline", title: "Timeline", view: timelineView, isThere: page.tracks.length},
  {
    name: "flame",
    title: "Flame graph",
    view: flameView,
    isThere: server || book.heading("flame_runs"),
  },
  {name: "sheets", title: "Sheets", view: sheetsView, isThere: true},
  {name: "sql", title: "SQL", view: sqlView, isThere: server},
  {name: "whatif", title: "What if", view: whatIfView, isThere: server},
].filter(tab => tab.isThere);

const navigation = make("nav", {ariaLabel: "Views"});
const scope = make("div");
const content = make("div", {id: "view"});
const main = make("main", {tabIndex: -1}, scope, content, tip);
const showContent = showLatest(content),
  showScope = showLatest(scope);
let leaving = new AbortController();

/**
 * Of two runs, SQL and what-if are of one.
 * @param {string} tab
 */
function runChooser(tab) {
  if (!server || server.runs.length < 2) return null;
  const canCompare = tab !== "sql" && tab !== "whatif";
  const chooser = make(
    "select",
    {onchange: () => state.go({run: chooser.value, sheet: null, focus: null})},
    canCompare && make("option", {value: ""}, "Both runs, compared"),
    ...server.runs.map(({run}, value) => make("option", {value}, run)),
  );
  chooser.value = state.text("run") || (canCompare ? "" : "1");
  return make("label", {}, "Report of ", chooser);
}

/** @param {string} tab */
async function scopeNotice(tab) {
  const windows = await page.source.report().then(
    report => report.records("analysed"),
    () => [],
  );
  const isChosen = Boolean(state.text("scope"));
  if (!server || tab === "timeline" || !(windows.length || isChosen)) return [];
  const times = windows.map(
    ({from, to}) => `${moment(from, (to - from) / 100, to)} to ${moment(to, (to - from) / 100)}`,
  );
  const events = server.runs.reduce((sum, run) => sum + run.events, 0);
  return [
    make(
      "p",
      {className: "notice part"},
      `This is of ${[...new Set(times)].join(" and ") || "a range"} alone`,
      isChosen ? ". " : `, since ${counted(events, "event")} are too many to analyse at once. `,
      state.link("Choose another range on the timeline", {tab: "timeline"}),
      ". ",
      isChosen && state.link("Undo the choice", {scope: null, focus: null, row: null}),
    ),
  ];
}

async function show() {
  const tab = tabs.find(each => each.name === state.text("tab")) ?? tabs[0];
  leaving.abort();
  leaving = new AbortController();
  const {signal} = leaving;
  showTip();
  fill(
    navigation,
    ...tabs.map(each =>
      state.link(each.title, {tab: each.name}, {ariaCurrent: each === tab ? "page" : null}),
    ),
    runChooser(tab.name),
  );
  fill(scope);
  fill(content, aside("Analysing…"));
  if (server) showScope(() => scopeNotice(tab.name));
  await showContent(() => tab.view(page, signal));
}

document.title = book.contents.title;
document.body.append(make("header", {}, make("h1", {}, book.contents.title), navigation), main);
state.onNavigation(async () => {
  await show();
  scrollTo(0, 0);
  /** @type {HTMLElement} */ (content.querySelector("[data-first]") ?? main).focus();
});
await show();
