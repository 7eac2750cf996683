// The ways in which the selection moves: by a search, by the arrow keys, and by links.
import {around} from "viewer/links.js";
import {touching} from "viewer/sources/source.js";
import * as state from "viewer/state.js";

/**
 * @import {Bar, Track} from "viewer/sources/source.js"
 * @import {Model} from "viewer/timeline/model.js"
 */

const LEAST_PIXELS = 3,
  ZOOMED_PIXELS = 60;

/**
 * Selects it, and moves or zooms no more than it takes to see it.
 * @param {Model} model
 * @param {Bar} bar
 */
export function reveal(model, bar) {
  const isTooThin = bar.duration && (bar.duration / model.length) * model.width < LEAST_PIXELS;
  const length = isTooThin ? (bar.duration * model.width) / ZOOMED_PIXELS : model.length;
  if (isTooThin || bar.start >= model.to || bar.start + bar.duration <= model.from)
    model.view(bar.start + Math.min(bar.duration, length) / 2 - length / 2, length);
  if (model.laneOf(bar.track)?.isFolded) model.flip(bar.track);
  model.select(bar);
}

/**
 * Fills the view with what is selected.
 * @param {Model} model
 */
export function focus(model) {
  const {selected, area} = model;
  const [from, to] = selected
    ? around(selected.start, selected.duration, selected.duration + 100)
    : area
      ? around(area.from, area.to - area.from, (area.to - area.from) / 20)
      : [model.from, model.to];
  model.view(from, to - from);
}

/**
 * To the next match, from the last one to the first again. Returns how many there are.
 * @param {Model} model @param {string} text @param {boolean} backwards
 */
export async function jump(model, text, backwards) {
  const {source} = model.page,
    edge = {start: backwards ? model.end + 1 : -1, track: 0, row: 0};
  const {start, track, row} = model.selected ?? {
    ...edge,
    start: backwards ? Math.ceil(model.to) : Math.floor(model.from) - 1,
  };
  let found = await source.find({text, start, track, row, backwards});
  if (!found.bar && found.matches) found = await source.find({text, ...edge, backwards});
  if (found.bar) reveal(model, found.bar);
  return found.matches;
}

/**
 * To the neighbour in its row; or to the first event in view.
 * @param {Model} model
 * @param {boolean} backwards
 */
export async function stepAlong(model, backwards) {
  const first = model.page.tracks.find(track => track.rows)?.index ?? 0;
  const {start, track, row} = model.selected ?? {
    start: Math.floor(model.from) - 1,
    track: first,
    row: 0,
  };
  const {bar} = await model.page.source.find({
    start,
    track,
    row,
    backwards: backwards && Boolean(model.selected),
  });
  if (bar) reveal(model, bar);
}

/**
 * To the nearest event of the row above or below.
 * @param {Model} model
 * @param {number} direction
 */
export async function stepAcross(model, direction) {
  const {selected, page} = model;
  if (!selected) return stepAlong(model, false);
  const rows = page.tracks.flatMap(({index, rows: count}) =>
    Array.from({length: count}, (_, row) => ({track: index, row})),
  );
  const next =
    rows[
      rows.findIndex(({track, row}) => track === selected.track && row === selected.row) + direction
    ];
  if (!next) return undefined;
  const found = await Promise.all([
    page.source.find({...next, start: selected.start + 1, backwards: true}),
    page.source.find({...next, start: selected.start, backwards: false}),
  ]);
  const away = (/** @type {Bar} */ bar) =>
    Math.max(bar.start - selected.start, selected.start - bar.start - bar.duration, 0);
  const [bar] = found.flatMap(each => each.bar ?? []).sort((a, b) => away(a) - away(b));
  return bar && reveal(model, bar);
}

/**
 * The bars of some tracks that touch a time.
 * @param {Model} model
 * @param {Track[]} tracks
 * @param {number} from
 * @param {number} to
 */
export async function barsAt(model, tracks, from, to) {
  if (!tracks.length) return [];
  const {rows} = await model.page.source.scene(
    {from, to: to + 1, first: tracks[0].index, end: tracks[tracks.length - 1].index + 1},
    model.width,
  );
  return tracks
    .flatMap(track => rows.get(track.index) ?? [])
    .flatMap(row => touching(row, from, to));
}

/**
 * The streams that a link means. A rank or GPU that no lane names means them all.
 * @param {Model} model
 */
function streamsNear(model) {
  const [name, value] = state.text("near").split(":");
  const streams = model.page.tracks.filter(
    track => track.kind === "stream" && (name === "run" || track.run === model.run),
  );
  const near = streams.filter(
    track => String(track[/** @type {"gpu" | "rank" | "run"} */ (name)]) === value,
  );
  return near.length ? near : streams;
}

/**
 * Of what starts in a time, that which fills most of it.
 * @param {Model} model
 * @param {Track[]} tracks
 * @param {number[]} time
 */
async function mostOfMark(model, tracks, [from, to]) {
  const inside = (/** @type {Bar} */ bar) => Math.min(bar.start + bar.duration, to) - bar.start;
  const bars = await barsAt(model, tracks, from, to);
  return bars
    .filter(bar => bar.start >= from)
    .sort((a, b) => inside(b) - inside(a))
    .at(0);
}

/**
 * Selects what the URL names.
 * @param {Model} model
 */
export async function restoreSelection(model) {
  const {tracks} = model.page,
    {mark} = model;
  const [event, area] = [state.numbers("event", 2), state.numbers("area", 2)];
  if (area) {
    const [first, end] = state.numbers("lane", 2) ?? [];
    model.selectTime(
      area[0],
      area[1],
      ...(tracks[first] && tracks[end - 1] && first < end ? [first, end] : []),
    );
  } else if (event) {
    const own = tracks[state.number("lane") ?? -1];
    const bars = await barsAt(model, own ? [own] : streamsNear(model), event[0], event[0]);
    const miss = (/** @type {Bar} */ bar) =>
      Math.abs(bar.start - event[0]) + Math.abs(bar.duration - event[1]);
    const [bar] = bars.sort((a, b) => miss(a) - miss(b));
    if (bar) model.select(bar);
  } else if (mark) {
    const threads = tracks.filter(track => track.kind === "thread" && track.run === model.run);
    const bar =
      (await mostOfMark(model, streamsNear(model), mark)) ??
      (await mostOfMark(model, threads, mark));
    if (bar) model.select(bar);
  }
}
