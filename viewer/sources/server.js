// The source of a page that `rtl view` serves. analyzer/view/view.c lists the questions.
import {Book} from "viewer/book.js";
import {barsOf, detailsOf, labelsOf, sceneOf} from "viewer/sources/source.js";
import * as state from "viewer/state.js";

/** @import {Area, Bar, Search, Source, Total, Track} from "viewer/sources/source.js" */
/** @typedef {Record<string, string | number>} Parameters */

/** @param {string} question @param {Parameters} parameters */
async function ask(question, parameters) {
  const query = new URLSearchParams(
    Object.entries(parameters).map(([name, value]) => [name, String(value)]),
  );
  const reply = await fetch(`${question}?${query}`).catch(() => null);
  if (!reply)
    throw new Error("rtl view does not answer. Start it again, and open the URL that it prints.");
  if (!reply.ok)
    throw new Error((await reply.text()) || `rtl view answers with status ${reply.status}.`);
  if (reply.headers.get("Content-Type") !== "application/json") return reply.arrayBuffer();
  const answer = await reply.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

/** @param {string} question @param {Parameters} parameters */
async function askBook(question, parameters) {
  const {contents, data} = await ask(question, parameters);
  return new Book(contents, index => data[index]);
}

/**
 * The run and the time that reports, SQL and what-if are of.
 * @returns {Parameters}
 */
function scope() {
  const [from, to] = state.numbers("scope", 2) ?? ["", ""];
  return {run: state.text("run"), from, to};
}

/** @param {{from: number, to: number}} time */
const whole = ({from, to}) => ({
  from: Math.max(Math.floor(from), 0),
  to: Math.max(Math.ceil(to), 1),
});

/** @implements {Source} */
export class ServerSource {
  #tracks;
  /** @type {{key: string, book: Promise<Book>} | undefined} */
  #report;

  /**
   * @param {Track[]} tracks
   * @param {import("viewer/book.js").Row[]} runs
   * @param {string} perfettoUrl
   */
  constructor(tracks, runs, perfettoUrl) {
    this.#tracks = tracks;
    this.runs = runs;
    this.perfettoUrl = perfettoUrl;
  }

  report() {
    const wanted = scope(),
      key = JSON.stringify(wanted);
    if (this.#report?.key !== key) {
      this.#report = {
        key,
        book: ask("report", wanted).then(
          contents => new Book(contents, table => ask("rows", {...wanted, table})),
        ),
      };
    }
    return this.#report.book;
  }

  /** @param {Area} area @param {number} pixels */
  async scene(area, pixels) {
    return sceneOf(
      await askBook("bars", {...area, ...whole(area), pixels: Math.min(Math.ceil(pixels), 8192)}),
    );
  }

  /** @param {Area} area */
  async totals(area) {
    const book = await askBook("totals", {...area, ...whole(area)}),
      labels = await labelsOf(book);
    const totals = await book.records("totals"),
      busy = await book.records("busy");
    return {
      byName: totals.map(
        total => /** @type {Total} */ ({...total, label: labels.get(total.label)}),
      ),
      busy: busy.map(each => ({track: each.track, busy: each.busy})),
      isRough: false,
    };
  }

  /** @param {Search} search */
  async find({text = "", start, track, row, backwards}) {
    const book = await askBook("find", {
      text,
      start: Math.round(start),
      track,
      row,
      backwards: Number(backwards),
    });
    return {bar: (await barsOf(book)).at(0), matches: (await book.records("matches"))[0].events};
  }

  /** @param {Bar} bar */
  async details({track, start, duration}) {
    const {run, key} = this.#tracks[track];
    const book = await askBook("details", {run, track: key, start, duration});
    const table = await book.table("details");
    return table
      ? {...(await detailsOf(book, table, 0)), isOfWholeRun: Boolean(this.runs[run].whole)}
      : null;
  }

  /** @param {string} sql */
  query(sql) {
    return askBook("sql", {...scope(), sql});
  }

  schema() {
    return askBook("schema", {});
  }

  /** @param {Parameters} changes by the options of `rtl whatif` */
  predict(changes) {
    return askBook("whatif", {...changes, ...scope()});
  }

  /**
   * @param {number} run
   * @param {{from: number, to: number}} time
   * @returns {Promise<ArrayBuffer>}
   */
  perfettoTrace(run, time) {
    return ask("perfetto", {run, ...whole(time)});
  }
}
