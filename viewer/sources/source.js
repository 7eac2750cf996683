// Where the page's data comes from: the file itself, or the `rtl view` that serves it.

/**
 * Times are nanoseconds since the first event of their run.
 *
 * @typedef {object} Track
 * @property {number} index
 * @property {number} run
 * @property {string} key by which details and the path name it
 * @property {"stream" | "marks" | "ranges" | "thread" | "python" | "counter" | "steps" | "path"}
 *   kind
 * @property {string} group
 * @property {string} name
 * @property {number} rows
 * @property {number} events
 * @property {number | null} [rank]
 * @property {number | null} [gpu]
 * @property {string | null} [unit] of a counter
 * @property {number | null} [most] likewise
 *
 * @typedef {{whole: string, short: string, category: string, kernels: number, busy: number}} Label
 *
 * @typedef {object} Bar one event, or several that are too close to tell apart
 * @property {number} track
 * @property {number} row
 * @property {number} start
 * @property {number} duration
 * @property {Label} label of the longest
 * @property {number} events
 * @property {number | null} busy their summed time, if they are several
 * @property {number} [reach] the latest end in its row so far
 *
 * @typedef {{start: number, most: number, last: number}} Level
 * @typedef {{rows: Map<number, Bar[][]>, levels: Map<number, Level[]>}} Scene by track
 * @typedef {{from: number, to: number, first: number, end: number}} Area on tracks [first, end)
 * @typedef {{label: Label, events: number, total: number, longest: number}} Total
 * @typedef {{byName: Total[], busy: {track: number, busy: number}[], isRough: boolean}} Totals
 * @typedef {{text?: string, start: number, track: number, row: number, backwards: boolean}} Search
 * @typedef {import("viewer/book.js").Row} Row
 * @typedef {{op: Row, stack: Row[], awaited: string, isOfWholeRun: boolean}} Details
 *
 * @typedef {object} Source
 * @property {(area: Area, pixels: number) => Promise<Scene>} scene which has at least that area
 * @property {(area: Area) => Promise<Totals>} totals
 * @property {(search: Search) => Promise<{bar: Bar | undefined, matches: number}>} find
 *   with no text, in that row alone
 * @property {(bar: Bar) => Promise<Details | null>} details
 * @property {() => Promise<import("viewer/book.js").Book>} report
 */

/** @param {import("viewer/book.js").Book} book @returns {Promise<Map<number, Label>>} */
export async function labelsOf(book) {
  const labels = await book.records("labels");
  return new Map(labels.map(label => [label.label, /** @type {Label} */ (label)]));
}

/** @param {import("viewer/book.js").Book} book */
export async function barsOf(book) {
  const labels = await labelsOf(book);
  return (await book.records("bars")).map(
    bar => /** @type {Bar} */ (Object.assign(bar, {label: labels.get(bar.label)})),
  );
}

/**
 * Puts a row in order, so that it can be searched by halving.
 * @param {Bar[]} bars
 */
export function ordered(bars) {
  let reach = -Infinity;
  for (const bar of bars.sort((a, b) => a.start - b.start))
    bar.reach = reach = Math.max(reach, bar.start + bar.duration);
  return bars;
}

/** @param {import("viewer/book.js").Book} book @returns {Promise<Scene>} */
export async function sceneOf(book) {
  /** @type {Scene} */
  const scene = {rows: new Map(), levels: new Map()};
  for (const bar of await barsOf(book)) {
    const rows = scene.rows.get(bar.track) ?? [];
    scene.rows.set(bar.track, rows);
    while (rows.length <= bar.row) rows.push([]);
    rows[bar.row].push(bar);
  }
  for (const rows of scene.rows.values()) rows.forEach(ordered);
  for (const level of await book.records("levels")) {
    const levels = scene.levels.get(level.track) ?? [];
    scene.levels.set(level.track, levels);
    levels.push(/** @type {Level} */ (level));
  }
  return scene;
}

/**
 * How many items at the list's head pass the test.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isBefore
 */
export function countBefore(items, isBefore) {
  let low = 0,
    high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Those of an ordered row that touch a time.
 * @param {Bar[]} bars
 * @param {number} from
 * @param {number} to
 */
export const touching = (bars, from, to) =>
  bars
    .slice(
      countBefore(bars, bar => Number(bar.reach) < from),
      countBefore(bars, bar => bar.start <= to),
    )
    .filter(bar => bar.start + bar.duration >= from);

/**
 * Its stack is from the innermost frame.
 * @param {import("viewer/book.js").Book} book
 * @param {import("viewer/book.js").Table} table
 * @param {number} index
 */
export async function detailsOf(book, table, index) {
  const op = table.record(index);
  const frames = new Map((await book.records("frames")).map(frame => [frame.frame, frame]));
  const stack = [];
  for (let frame = frames.get(op.frame); frame?.frame; frame = frames.get(frame.caller))
    stack.push(frame);
  return {op, stack, awaited: table.short(op.awaited_name ?? "(no name)")};
}
