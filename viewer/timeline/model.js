// What the timeline shows: its lanes, the time in view and what is selected.
import {pathClassTitle} from "viewer/colours.js";
import {ordered, touching} from "viewer/sources/source.js";
import * as state from "viewer/state.js";

/**
 * @import {Area, Bar, Scene, Track} from "viewer/sources/source.js"
 * @typedef {{track: Track, title: string, y: number, height: number, rowHeight: number, canFold:
 *   boolean, isFolded: boolean}} Lane
 *   one with a title begins a group, and has that above it
 */

export const RULER_HEIGHT = 26,
  TITLE_HEIGHT = 22;
export const STEPS = -1,
  PATH = -2; // the lanes that come from the report
const COUNTER_HEIGHT = 36,
  LEAST_LANE_HEIGHT = 22,
  FOLDED_HEIGHT = 40,
  MOST_OPEN_ROWS = 10,
  SHORTEST_NS = 50;

/**
 * @param {number} track
 * @param {import("viewer/book.js").Row} row
 * @param {string} name
 * @param {string} category
 * @returns {Bar}
 */
const reportBar = (track, {start, duration}, name, category) => ({
  track,
  row: 0,
  start,
  duration,
  events: 1,
  busy: null,
  label: {whole: name, short: name, category, kernels: 1, busy: 0},
});

/**
 * @param {number} index
 * @param {Track["kind"]} kind
 * @param {string} name
 * @returns {Track}
 */
const reportTrack = (index, kind, name) => ({
  index,
  kind,
  name,
  run: 0,
  key: "",
  group: "",
  rows: 1,
  events: 0,
});

/** It sends "view" when it must be drawn again, "lanes" when they change, and "selection". */
export class Model extends EventTarget {
  /** @type {Lane[]} */ lanes = [];
  /** @type {Scene} */ scene = {rows: new Map(), levels: new Map()};
  /** @type {Map<number, Bar[][]>} */ reportRows = new Map();
  /**
   * By track, the starts of the ops on the path, if it is lit.
   * @type {Map<number, number[]> | null}
   */
  critical = null;
  /** @type {Bar | null} */ selected = null;
  /** @type {Area | null} */ area = null;
  /**
   * What led to the selected op.
   * @type {{track: number, start: number, fromEnd: boolean}[]}
   */
  causes = [];
  /** @type {((bar: Bar) => boolean) | null} */ matches = null;
  mark = state.numbers("mark", 2);
  /** The lanes that are not folded as they would be by themselves. */
  flipped = new Set(state.text("flip").split(",").filter(Boolean).map(Number));
  /**
   * Does an action after those before it, and shows why if it fails.
   * @type {(action: () => unknown) => void}
   */
  attempt = action => void action();
  from = 0;
  to = 1;
  width = 1;
  height = 0; // of all lanes
  scroll = 0;

  /** @param {import("viewer/page.js").Page} page */
  constructor(page) {
    super();
    this.page = page;
    this.end = Math.max(page.end, SHORTEST_NS);
    // At first it leaves out a long start-up, or what --start has left out.
    const [start, end] = page.work;
    const [from, to] = state.numbers("time", 2) ?? [
      Math.max(start - (end - start) / 10, 0),
      end + (end - start) / 10,
    ];
    this.#setTime(from, to - from);
    this.layOut();
  }

  /** @param {"view" | "lanes" | "selection"} change */
  announce(change) {
    this.dispatchEvent(new Event(change));
  }

  /** Of the report: the one that the user chose, or else the last. */
  get run() {
    return state.number("run") ?? (this.page.server?.runs.length ?? 1) - 1;
  }

  /** @param {Track} track */
  groupOf({group, run}) {
    const runs = this.page.server?.runs ?? [];
    return group && runs.length > 1 ? `${runs[run].run}: ${group}` : group;
  }

  layOut() {
    const own = [reportTrack(STEPS, "steps", "Steps"), reportTrack(PATH, "path", "Critical path")];
    let y = RULER_HEIGHT,
      group = "";
    this.lanes = [
      ...own.filter(track => this.reportRows.has(track.index)),
      ...this.page.tracks,
    ].map(track => {
      const title = this.groupOf(track) === group ? "" : (group = this.groupOf(track));
      const canFold = track.rows > 3,
        isFolded = canFold && track.rows > MOST_OPEN_ROWS !== this.flipped.has(track.index);
      const rowHeight =
        track.kind === "counter"
          ? COUNTER_HEIGHT
          : isFolded
            ? Math.min(FOLDED_HEIGHT / track.rows, 5)
            : track.kind === "stream"
              ? 24
              : 18;
      const height = Math.max(
        Math.ceil(rowHeight * Math.max(track.rows, 1)) + 4,
        LEAST_LANE_HEIGHT,
      );
      y += (title ? TITLE_HEIGHT : 0) + height;
      return {track, title, y: y - height, height, rowHeight, canFold, isFolded};
    });
    this.height = y;
    this.announce("lanes");
  }

  /** @param {number} track */
  flip(track) {
    if (!this.flipped.delete(track)) this.flipped.add(track);
    state.remember({flip: [...this.flipped].join()});
    this.layOut();
  }

  /** @param {import("viewer/book.js").Book} report */
  async addSteps(report) {
    const steps = await report.records("step_places");
    if (!steps.length) return;
    this.reportRows.set(STEPS, [
      ordered(
        steps.map((step, number) =>
          reportBar(STEPS, step, `Step ${number}${step.phase ? `, ${step.phase}` : ""}`, "Step"),
        ),
      ),
    ]);
    this.layOut();
  }

  /** @param {import("viewer/book.js").Table | undefined} table none puts the light out */
  lightPath(table) {
    const parts = table?.records() ?? [];
    const tracks = new Map(
      this.page.tracks
        .filter(track => track.run === this.run)
        .map(track => [track.key, track.index]),
    );
    const byTrack = Map.groupBy(
      parts.filter(part => tracks.has(part.track)),
      part => Number(tracks.get(part.track)),
    );
    // Where parts are joined, their ops are not known, and none is dimmed.
    this.critical =
      table && parts.every(part => part.parts === 1)
        ? new Map(
            [...byTrack].map(([track, own]) => [
              track,
              own.map(part => part.op_start).sort((a, b) => a - b),
            ]),
          )
        : null;
    this.reportRows.delete(PATH);
    if (table) {
      this.reportRows.set(PATH, [
        ordered(
          parts.map(part =>
            reportBar(
              PATH,
              part,
              `${part.parts > 1 ? "Mostly: " : ""}${pathClassTitle(part.class)}${part.name ? `: ${table.short(part.name)}` : ""}`,
              part.class,
            ),
          ),
        ),
      ]);
    }
    this.layOut();
  }

  /** @param {number} from @param {number} length */
  #setTime(from, length) {
    length = Math.min(Math.max(length, SHORTEST_NS), this.end);
    this.from = Math.max(Math.min(from, this.end - length), 0);
    this.to = this.from + length;
  }

  /** @param {number} from @param {number} length */
  view(from, length) {
    this.#setTime(from, length);
    state.remember({time: `${Math.round(this.from)},${Math.round(this.to)}`});
    this.announce("view");
  }

  get length() {
    return this.to - this.from;
  }

  /** @param {number} factor @param {number} at the time that stays in its place */
  zoom(factor, at = this.from + this.length / 2) {
    const length = Math.max(this.length * factor, SHORTEST_NS);
    this.view(at - ((at - this.from) * length) / this.length, length);
  }

  /** @param {number} share of the width */
  pan(share) {
    this.view(this.from + share * this.length, this.length);
  }

  /** @param {number} time */
  xOf(time) {
    return ((time - this.from) / this.length) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x / this.width) * this.length;
  }

  /** @param {number} track */
  laneOf(track) {
    return this.lanes.find(lane => lane.track.index === track);
  }

  /** @param {number} track */
  rowsOf(track) {
    return (track < 0 ? this.reportRows : this.scene.rows).get(track) ?? [];
  }

  /**
   * Those that touch a part of the canvas's height.
   * @param {number} top
   * @param {number} bottom
   */
  lanesBetween(top, bottom) {
    return this.lanes.filter(
      lane => lane.y + lane.height > top + this.scroll && lane.y <= bottom + this.scroll,
    );
  }

  /**
   * What is under the pointer. What is too thin to hit may be a little away.
   * @param {number} x
   * @param {number} y
   */
  barAt(x, y) {
    const lane = y < RULER_HEIGHT ? undefined : this.lanesBetween(y, y).at(0);
    if (!lane) return undefined;
    const row = Math.min(
      Math.max(Math.floor((y + this.scroll - lane.y - 2) / lane.rowHeight), 0),
      lane.track.rows - 1,
    );
    const time = this.timeAt(x),
      slack = (3 * this.length) / this.width;
    const away = (/** @type {Bar} */ bar) =>
      Math.max(bar.start - time, time - bar.start - bar.duration, 0);
    const near = touching(this.rowsOf(lane.track.index)[row] ?? [], time - slack, time + slack);
    return near.length
      ? near.reduce((best, bar) => (away(bar) <= away(best) ? bar : best))
      : undefined;
  }

  /** @param {Bar | null} bar @param {Area | null} area */
  select(bar, area = null) {
    Object.assign(this, {selected: bar, area, causes: []});
    const isAll = area?.first === 0 && area.end === this.page.tracks.length;
    state.remember({
      event: bar && `${bar.start},${bar.duration}`,
      near: null,
      lane: bar ? bar.track : area && !isAll ? `${area.first},${area.end}` : null,
      area: area && `${area.from},${area.to}`,
    });
    this.announce("selection");
    this.announce("view");
  }

  /**
   * A time on these tracks, or on all.
   * @param {number} from
   * @param {number} to
   */
  selectTime(from, to, first = 0, end = this.page.tracks.length) {
    from = Math.max(Math.round(from), 0);
    this.select(null, {from, to: Math.max(Math.round(to), from + 1), first, end});
  }
}
