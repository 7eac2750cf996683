// The first screen: what bounds the step, what it is made of, what to do, and what is missing.
import {chartsOf} from "viewer/charts/charts.js";
import {cssColourOf, pathClassTitle} from "viewer/colours.js";
import {aside, make, swatch} from "viewer/dom.js";
import {
  capitalised,
  count,
  counted,
  duration,
  percent,
  withMicro,
  withShortPath,
} from "viewer/format.js";
import {toMark} from "viewer/links.js";
import {holdsLess} from "viewer/page.js";

/** @import {Book, Row, Table} from "viewer/book.js" */
/** @import {Page} from "viewer/page.js" */

const FIRST_FINDINGS = 3,
  FIRST_NOTES = 3;
const GRAVE =
  /^Incomplete trace|cut off|size limit|disk was full|GPU (hang|memory fault|queue error)/;
const VERDICT = /^(A step|The step|The work) takes /,
  TALLY = /^\d+ findings? in /;

/** @param {Book} book */
export function hasSummary({contents: {headlines, remarks, charts}}) {
  return headlines.length + remarks.length + charts.length > 0;
}

/** @param {string[]} lines */
const list = lines => make("ul", {}, ...lines.map(line => make("li", {}, capitalised(line))));

/** @param {string} title @param {HTMLElement} content */
const folded = (title, content) => make("details", {}, make("summary", {}, title), content);

/** @param {string[]} notes */
function lacks(notes) {
  const isGrave = notes.some(note => GRAVE.test(note));
  return (
    notes.length > 0 &&
    make(
      "section",
      {id: "lacks", className: `notice ${isGrave ? "bad" : ""}`},
      make("h2", {}, isGrave ? "What the trace lacks" : "About the trace"),
      list(notes.slice(0, FIRST_NOTES)),
      notes.length > FIRST_NOTES &&
        folded(`${notes.length - FIRST_NOTES} more`, list(notes.slice(FIRST_NOTES))),
    )
  );
}

/** @param {Row[]} classes @param {Row} verdict */
function makeUp(classes, verdict) {
  const parts = classes.filter(part => part.time > 0).sort((a, b) => b.time - a.time);
  const whole = parts.reduce((sum, part) => sum + part.time, 0);
  return (
    whole > 0 &&
    make(
      "section",
      {id: "make-up"},
      make(
        "h2",
        {},
        `What ${verdict.steps ? "a step" : "the time"} is made of, along its critical path`,
      ),
      !verdict.bound_by && aside("Kernels that the trace lacks pass for the host's time here."),
      make(
        "div",
        {className: "stacked", ariaHidden: "true"},
        ...parts.map(part =>
          make("div", {
            style: `flex: ${part.time / whole}; background: ${cssColourOf(part.class)}`,
          }),
        ),
      ),
      make(
        "p",
        {className: "keys"},
        ...parts.map(part =>
          swatch(
            cssColourOf(part.class),
            make("b", {}, pathClassTitle(part.class)),
            ` ${duration(part.time / (verdict.steps || 1))} (${percent(part.time, whole)})`,
          ),
        ),
      ),
    )
  );
}

/**
 * Advice has commands in backticks.
 * @param {string} text
 */
const withCode = text =>
  text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

/** @param {Row} verdict @param {number} ms */
const gainOf = (verdict, ms) =>
  `${duration((1e6 * ms) / (verdict.steps || 1))}${verdict.steps ? " a step" : ""}`;

/**
 * @param {Page} page
 * @param {Table} table
 * @param {Row} finding
 * @param {Row} verdict
 */
function card(page, table, finding, verdict) {
  const {culprit, start_ms: start, end_ms: end} = finding;
  return make(
    "li",
    {className: "card"},
    make(
      "p",
      {className: "gain"},
      make("b", {}, `${finding.percent.toFixed(1)}%`),
      ` up to ${gainOf(verdict, finding.could_win_ms)}`,
    ),
    make("h3", {}, finding.finding),
    aside(
      `${capitalised(finding.evidence)} `,
      culprit &&
        make("code", {className: "name", title: culprit}, withShortPath(table.short(culprit))),
    ),
    make("p", {}, ...withCode(finding.advice)),
    start !== null &&
      page.tracks.length > 0 &&
      make(
        "p",
        {className: "last"},
        toMark("Show the worst case", Math.round(start * 1e6), Math.round(end * 1e6), finding.gpu),
      ),
  );
}

/** @param {Page} page @param {Table} table @param {Row} verdict */
function findings(page, table, verdict) {
  const cards = table.records().map(finding => card(page, table, finding, verdict));
  const rest = cards.splice(FIRST_FINDINGS);
  return make(
    "section",
    {id: "findings"},
    make(
      "h2",
      {},
      "What to do",
      cards.length > 0 &&
        make(
          "span",
          {className: "dim"},
          ` All together would win up to ${gainOf(verdict, verdict.together_ms)}`,
          ` (${percent(verdict.together_ms, verdict.judged_ms)}).`,
        ),
    ),
    cards.length
      ? make("ol", {className: "cards"}, ...cards)
      : make("p", {}, "No rule found 2% of the time to win."),
    rest.length > 0 &&
      folded(counted(rest.length, "smaller finding"), make("ol", {className: "cards"}, ...rest)),
  );
}

/** @param {Page} page */
export async function summaryView(page) {
  const report = await page.source.report();
  const [[verdict], classes, noted] = await Promise.all(
    ["verdict", "path_classes", "notes"].map(name => report.records(name)),
  );
  const table = await report.table("findings"),
    notes = noted.map(row => row.note);
  const {headlines} = report.contents,
    remarks = report.contents.remarks.filter(line => !notes.includes(line));
  const [first, ...others] = headlines
    .map(withMicro)
    .sort((a, b) => Number(VERDICT.test(b)) - Number(VERDICT.test(a)));
  return [
    first && make("p", {id: "verdict"}, first),
    ...others.map(line =>
      TALLY.test(line) ? aside(line) : make("p", {className: "headline"}, line),
    ),
    lacks(notes),
    verdict && makeUp(classes, verdict),
    verdict && table && findings(page, table, verdict),
    remarks.length > 0 &&
      (first
        ? folded(`${counted(remarks.length, "note")} on this report`, list(remarks))
        : list(remarks)),
    make("div", {className: "charts"}, ...(await chartsOf(page, report))),
    page.joined &&
      holdsLess(
        page,
        `This file's timeline joins the trace's ${count(page.joined.events)} events into ${count(page.joined.bars)} bars.`,
      ),
  ];
}
