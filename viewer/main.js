// The page's frame: its title, its tabs, and the view that the URL names.
import {aside, fill, make, showLatest, showTip, tip} from "viewer/dom.js";

import {openPage} from "viewer/page.js";
import * as state from "viewer/state.js";
import {timelineView} from "viewer/timeline/view.js";
import {flameView} from "viewer/views/flame.js";
import {scopeNotice} from "viewer/views/scope.js";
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
  showScope(async () => [tab.name !== "timeline" && (await scopeNotice(page, false))]);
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
