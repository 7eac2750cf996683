// The source of a page that is one file. It answers as analyzer/analysis/overview/questions.c does.
import {matcherOf} from "viewer/matching.js";
import {countBefore, detailsOf, sceneOf, touching} from "viewer/sources/source.js";

/** @import {Area, Bar, Label, Search, Source, Total, Track} from "viewer/sources/source.js" */

/**
 * Bars that stand for several events know only the longest one's name.
 * @type {Label}
 */
const JOINED = {
  whole: "(events that this file joins)",
  short: "(events that this file joins)",
  category: "Other",
  kernels: 1,
  busy: 1,
};

/**
 * The length of the union of these bars within a time.
 * @param {Bar[]} bars
 * @param {Area} area
 */
function busyTime(bars, {from, to}) {
  let covered = from,
    length = 0;
  for (const bar of bars.sort((a, b) => a.start - b.start)) {
    const end = Math.min(bar.start + bar.duration, to);
    const share = bar.busy === null ? 1 : Math.min(bar.busy / bar.duration, 1) || 0;
    length += Math.max(end - Math.max(bar.start, covered), 0) * share;
    covered = Math.max(covered, end);
  }
  return length;
}

/** @param {Search | Bar} a @param {Search | Bar} b */
const order = (a, b) => a.start - b.start || a.track - b.track || a.row - b.row;

/** @implements {Source} */
export class FileSource {
  #book;
  #tracks;
  /** @type {ReturnType<typeof sceneOf> | undefined} */
  #scene;

  /** @param {import("viewer/book.js").Book} book @param {Track[]} tracks */
  constructor(book, tracks) {
    this.#book = book;
    this.#tracks = tracks;
  }

  async report() {
    return this.#book;
  }

  scene() {
    return (this.#scene ??= sceneOf(this.#book));
  }

  /** @param {Area} area */
  async totals(area) {
    const {rows} = await this.scene();
    const within = this.#tracks.slice(area.first, area.end);
    const streams = within.filter(track => track.kind === "stream");
    /** @type {Map<Label, Total>} */
    const byName = new Map();
    const busy = [];
    for (const tracks of Map.groupBy(
      streams.length ? streams : within,
      track => track.group,
    ).values()) {
      const bars = tracks
        .flatMap(track => rows.get(track.index) ?? [])
        .flatMap(row => touching(row, area.from, area.to))
        .filter(
          bar => bar.start < area.to && (bar.start + bar.duration > area.from || !bar.duration),
        );
      for (const bar of bars) {
        const label = bar.events > 1 ? JOINED : bar.label;
        const total = byName.get(label) ?? {label, events: 0, total: 0, longest: 0};
        total.events += bar.events;
        total.total += bar.busy ?? bar.duration;
        total.longest = Math.max(total.longest, bar.events > 1 ? 0 : bar.duration);
        byName.set(label, total);
      }
      busy.push({
        track: tracks[0].index,
        busy: busyTime(
          bars.filter(bar => bar.label.busy),
          area,
        ),
      });
    }
    return {
      byName: [...byName.values()],
      busy: busy.filter(each => each.busy),
      isRough: byName.has(JOINED),
    };
  }

  /** @param {Search} search */
  async find(search) {
    const {rows} = await this.scene();
    const matches = matcherOf(search.text ?? ""),
      direction = search.backwards ? -1 : 1;
    /** @type {Map<Label, boolean>} */
    const verdicts = new Map();
    let best,
      count = 0;
    for (const row of search.text
      ? [...rows.values()].flat()
      : [rows.get(search.track)?.[search.row] ?? []]) {
      for (const bar of row) {
        if (!verdicts.has(bar.label)) verdicts.set(bar.label, matches(bar.label.whole));
        if (!verdicts.get(bar.label)) continue;
        count++;
        if (direction * order(bar, search) > 0 && (!best || direction * order(bar, best) < 0))
          best = bar;
      }
    }
    return {bar: best, matches: count};
  }

  /** @param {Bar} bar */
  async details(bar) {
    const table = await this.#book.table("details");
    if (!table) return null;
    const at = table.heading.columns.findIndex(column => column.name === "start");
    const first = countBefore(table.rows, row => Number(row[at]) < bar.start);
    for (let index = first; table.rows[index]?.[at] === bar.start; index++) {
      const op = table.record(index);
      if (op.track === this.#tracks[bar.track].key && op.duration === bar.duration)
        return {...(await detailsOf(this.#book, table, index)), isOfWholeRun: true};
    }
    return null;
  }
}
