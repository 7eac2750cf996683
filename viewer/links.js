// The ways from one view into another.
import {exactly} from "viewer/matching.js";
import {link} from "viewer/state.js";

const AFRESH = {
  tab: "timeline",
  time: null,
  event: null,
  lane: null,
  area: null,
  mark: null,
  near: null,
  find: null,
};

/**
 * With as much before and after it.
 * @param {number} start
 * @param {number} duration
 */
export function around(start, duration, margin = Math.max(duration, 2000)) {
  return [Math.max(Math.round(start - margin), 0), Math.round(start + duration + margin)];
}

/**
 * To a GPU's event, which is then selected.
 * @param {{start: number, duration: number, rank?: number, run?: number}} event
 */
export const toEvent = ({start, duration, rank, run}, words = "Show on the timeline") =>
  link(words, {
    ...AFRESH,
    time: String(around(start, duration)),
    event: `${start},${duration}`,
    near: rank !== undefined ? `rank:${rank}` : run !== undefined ? `run:${run}` : null,
  });

/**
 * To a time, which is then totalled.
 * @param {number} start
 * @param {number} duration
 */
export const toArea = (start, duration) =>
  link("Show on the timeline", {
    ...AFRESH,
    time: String(around(start, duration, duration / 10)),
    area: `${start},${start + duration}`,
  });

/**
 * To a time, which is marked, and whose work on that GPU is selected.
 * @param {string} words @param {number} start @param {number} end @param {number | null} gpu
 */
export const toMark = (words, start, end, gpu) =>
  link(words, {
    ...AFRESH,
    time: String(around(start, end - start)),
    mark: `${start},${end}`,
    near: gpu === null ? null : `gpu:${gpu}`,
  });

/** @param {string} name */
export const toMatches = name => link("Find on the timeline", {...AFRESH, find: exactly(name)});

/** @param {string} sheet @param {number | null} row */
export const toRow = (sheet, row, words = "Show its row") =>
  link(words, {tab: "sheets", sheet, row, sort: null, filter: null});
