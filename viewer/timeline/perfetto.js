// Hands a range over to Perfetto, which has every last event.
import {aside, make} from "viewer/dom.js";
import {bytes, commandLine} from "viewer/format.js";

const PING_MS = 100,
  PATIENCE_MS = 60000;

/**
 * Perfetto answers a ping once it has loaded. The trace goes from tab to tab, and to no server.
 * @param {Window} tab @param {string} origin @param {{buffer: ArrayBuffer, title: string}} perfetto
 */
function handOver(tab, origin, perfetto) {
  const done = new AbortController(),
    pings = setInterval(() => tab.postMessage("PING", "*"), PING_MS);
  done.signal.onabort = () => clearInterval(pings);
  setTimeout(() => done.abort(), PATIENCE_MS);
  addEventListener(
    "message",
    event => {
      if (event.source !== tab || event.origin !== origin || event.data !== "PONG") return;
      done.abort();
      tab.postMessage({perfetto}, origin);
    },
    {signal: done.signal},
  );
}

/**
 * Call it within the click, or the browser will open no tab. It gives what to tell the user.
 * @param {import("viewer/page.js").Page} page @param {number} run @param {{from: number, to:
 *   number}} time
 */
export async function openInPerfetto({server, inputs, book}, run, {from, to}) {
  [from, to] = [Math.floor(from), Math.ceil(to)];
  if (!server) {
    const command =
      inputs.length > 1 && !book.heading("flame_runs")
        ? ["merge", ...inputs]
        : ["convert", inputs[0], "--start", `${from}ns`, "--end", `${to}ns`];
    return [
      aside(
        "This file does not hold the trace. Make a file for Perfetto with ",
        make("code", {}, commandLine(["rtl", ...command, "-o", "range.pftrace"])),
      ),
    ];
  }
  // Long events reach out of the range, so Perfetto is told where to look.
  const [start, end] = [from, to].map(ns => BigInt(server.runs[run].origin) + BigInt(ns));
  const tab = open(new URL(`#!/?visStart=${start}&visEnd=${end}`, server.perfettoUrl));
  const buffer = await server.perfettoTrace(run, {from, to}).catch(error => {
    tab?.close();
    throw error;
  });
  if (tab) handOver(tab, new URL(server.perfettoUrl).origin, {buffer, title: server.runs[run].run});
  return [
    aside(
      tab ? "If Perfetto does not open it, " : "The browser opened no tab, so ",
      make(
        "a",
        {href: URL.createObjectURL(new Blob([buffer])), download: "range.pftrace"},
        `save this range of ${server.runs[run].run} (${bytes(buffer.byteLength)})`,
      ),
      " and open that there.",
    ),
  ];
}
