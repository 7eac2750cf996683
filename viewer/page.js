// What every view is given.
import {Book} from "viewer/book.js";
import {make} from "viewer/dom.js";
import {commandLine} from "viewer/format.js";
import {FileSource} from "viewer/sources/file.js";
import {ServerSource} from "viewer/sources/server.js";

/**
 * @typedef {object} Page
 * @property {Book} book that the page came with
 * @property {import("viewer/sources/source.js").Track[]} tracks
 * @property {number} end of the last event
 * @property {number[]} work from the first of the GPUs' to the end of the last
 * @property {{events: number, bars: number} | null} joined if the file draws fewer than there are
 * @property {string[]} inputs the traces' paths
 * @property {import("viewer/sources/source.js").Source} source
 * @property {ServerSource | null} server the same, if it is one
 */

/** @returns {Promise<Page>} */
export async function openPage() {
  const book = Book.embedded();
  const [tracks, extent, inputs, runs, settings] = await Promise.all(
    ["tracks", "extent", "inputs", "served_runs", "settings"].map(name => book.records(name)),
  );
  const numbered = /** @type {Page["tracks"]} */ (
    tracks.map((track, index) => ({...track, index}))
  );
  const server = runs.length ? new ServerSource(numbered, runs, settings[0].perfetto_url) : null;
  const events = tracks.reduce(
    (sum, track) => sum + (track.kind === "counter" ? 0 : track.events),
    0,
  );
  const bars = book.heading("bars")?.count ?? events;
  return {
    book,
    joined: bars < events ? {events, bars} : null,
    tracks: numbered,
    end: extent[0]?.end ?? 0,
    work: [extent[0]?.work_start, extent[0]?.work_end],
    inputs: inputs.map(input => input.path),
    source: server ?? new FileSource(book, numbered),
    server,
  };
}

/**
 * Says what this file lacks, and what has it.
 * @param {Page} page
 * @param {string} lack
 */
export function holdsLess(page, lack) {
  const words = page.inputs.map(path => (path.startsWith("-") ? `./${path}` : path));
  return make(
    "p",
    {className: "notice less"},
    `${lack} `,
    ...(words.length
      ? ["To see it all: ", make("code", {}, commandLine(["rtl", "view", ...words]))]
      : ["A workbook or CSV file has it all."]),
  );
}
