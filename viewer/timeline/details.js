// The panel of a selected event. For a GPU's work: its shape, roofline, launch, wait and stack.
import {barList} from "viewer/charts/bars.js";
import {cssColourOf} from "viewer/colours.js";
import {aside, button, facts, make, swatch} from "viewer/dom.js";
import {
  bytes,
  count,
  counted,
  duration,
  moment,
  percent,
  real,
  withShortPath,
} from "viewer/format.js";
import {holdsLess} from "viewer/page.js";
import {keepInHistory} from "viewer/state.js";
import {barsAt, reveal} from "viewer/timeline/moves.js";

/**
 * @import {Child} from "viewer/dom.js"
 * @import {Bar, Details, Row} from "viewer/sources/source.js"
 * @import {Model} from "viewer/timeline/model.js"
 */

/** @type {Record<string, string>} */
const CAUSES = {
  launch: "its launch; its stream was free",
  stream: "the work before it in its stream",
  event: "the work of another stream",
};

/** @param {string} title @param {...Child} parts */
const section = (title, ...parts) => make("section", {}, make("h3", {}, title), ...parts);

/** @param {string | null} text */
const code = text => text && make("code", {}, text);

/** @param {Model} model @param {Bar} bar @param {string | null} key */
const trackOf = (model, bar, key) =>
  model.page.tracks.find(
    track => track.key === key && track.run === model.page.tracks[bar.track].run,
  );

/**
 * A button that selects another event.
 * @param {Model} model
 * @param {Bar} bar
 * @param {string} name
 * @param {string | null} key
 * @param {number} start
 */
function wayTo(model, bar, name, key, start, words = name) {
  const track = trackOf(model, bar, key);
  return !track
    ? code(words)
    : button(
        words,
        () =>
          model.attempt(async () => {
            const bars = await barsAt(model, [track], start, start);
            const found =
              bars.findLast(each => each.start === start && each.label.whole === name) ??
              bars.at(-1);
            keepInHistory();
            if (found) reveal(model, found);
            /** @type {HTMLElement | null} */ (document.querySelector(".lanes canvas"))?.focus({
              preventScroll: true,
            });
          }),
        {className: "link", title: name},
      );
}

/**
 * Each input's shape with its type.
 * @param {Row} op
 */
function inputsOf({dims, types}) {
  const [shapes, names] = [dims, types].map(text => JSON.parse(text ?? "[]"));
  return [shapes]
    .flat()
    .flatMap((shape, at) =>
      !shape?.length
        ? []
        : `${shape.some?.(Array.isArray) ? JSON.stringify(shape) : [shape].flat().join(" × ")} ${String(names[at] ?? "").replace("c10::", "")}`.trim(),
    )
    .join("\n");
}

/** @param {Row} op */
function shapeView(op) {
  return section(
    "Shape",
    facts([
      ["Operator", op.operator !== op.range && code(op.operator)],
      ["Inputs", code(inputsOf(op))],
      ["Library call", !op.dims && code(op.library_call)],
      [
        "Collective",
        op.collective && `${op.collective}${op.group_size ? ` of ${op.group_size} ranks` : ""}`,
      ],
      [
        "Message",
        op.elements !== null && `${count(op.elements)} × ${op.element_type ?? "element"}`,
      ],
      ["Grid", op.grid && `${op.grid} work-items`],
      ["Workgroup", op.workgroup],
      ["Uses", op.resources],
      [
        "Size",
        op.bytes !== null &&
          `${bytes(op.bytes)}${op.duration ? `, at ${real(op.bytes / op.duration)} GB/s` : ""}`,
      ],
      ["Counters", op.counters],
    ]) || aside("It is not in the trace."),
  );
}

/** @param {Row} op */
function roofline({
  flops,
  moved,
  least,
  call_time: ns,
  duration: own,
  bound_by_compute: isByCompute,
}) {
  if (!ns)
    return section(
      "Roofline",
      aside("It needs an operator or library call that rtl has a model of, with its shapes."),
    );
  return section(
    "Roofline",
    least !== null &&
      barList([
        {name: "Took", value: ns, text: duration(ns), colour: cssColourOf("GEMM")},
        {name: "At best", value: least, text: duration(least), colour: cssColourOf("Other")},
      ]),
    facts([
      ["Reaches", least !== null && `${percent(least, ns)} of its roofline`],
      ["Bound by", least !== null && (isByCompute ? "arithmetic" : "memory")],
      ["Computes", flops > 0 && `${real(flops / ns / 1e3)} TFLOPS/s`],
      ["Moves", moved > 0 && `${bytes(moved)}, at ${real(moved / ns / 1e3)} TB/s`],
    ]),
    ns !== own && aside("These are of all the kernels of its operator's call."),
  );
}

/**
 * @param {Model} model
 * @param {Bar} bar
 * @param {Details} details
 * @returns {[string, Child][]}
 */
function waitOf(model, bar, {op, awaited}) {
  const isOp = op.awaited_start !== null;
  return [
    ["Waited for", CAUSES[op.cause]],
    [
      "Which was",
      isOp && wayTo(model, bar, op.awaited_name, op.awaited_track, op.awaited_start, awaited),
    ],
    ["And then", isOp && op.gap > 0 && `${duration(op.gap)} more`],
    [
      "Held up by",
      op.rank_wait > 0 && `rank ${op.last_rank}, for ${duration(op.rank_wait)} of its time`,
    ],
  ];
}

/** @param {Model} model @param {Bar} bar @param {Details} details */
function launch(model, bar, details) {
  const {op} = details;
  const thread = trackOf(model, bar, op.launch_track),
    isKnown = op.launch_start !== null;
  return section(
    "Launch and wait",
    facts([
      [
        "Launched by",
        op.launch_call && wayTo(model, bar, op.launch_call, op.launch_track, op.launch_start),
      ],
      [
        "Launched at",
        isKnown && `${moment(op.launch_start)}, ${duration(op.start - op.launch_start)} earlier`,
      ],
      ["On", thread?.name],
      ["In range", code(op.range)],
      ...waitOf(model, bar, details),
    ]),
    !isKnown && aside("Its launch is not in the trace."),
  );
}

/** @param {Row[]} stack */
function stackView(stack) {
  return section(
    "Stack",
    !stack.length
      ? aside(
          "Record it with ",
          code("rtl trace --stacks"),
          ", or PyTorch's ",
          code("with_stack=True"),
          ".",
        )
      : make(
          "ol",
          {className: "stack", tabIndex: 0, ariaLabel: "Stack, from the innermost frame"},
          ...stack.map(frame =>
            make(
              "li",
              {className: frame.own ? "own" : "", title: frame.text},
              withShortPath(frame.text),
            ),
          ),
        ),
  );
}

/** @param {Model} model @param {Bar} bar @param {Details} details */
function showCauses(model, bar, {op}) {
  if (model.selected !== bar) return;
  model.causes = [
    [op.launch_track, op.launch_start, false],
    [op.awaited_track, op.awaited_start, true],
  ].flatMap(([key, start, fromEnd]) => {
    const track = trackOf(model, bar, key);
    return track ? {track: track.index, start, fromEnd} : [];
  });
  model.announce("view");
}

/** @param {Model} model @param {Bar} bar */
export async function detailsView(model, bar) {
  const {page} = model,
    track = page.tracks[bar.track],
    {label} = bar;
  const details =
    track.kind === "stream" && bar.events === 1 ? await page.source.details(bar) : null;
  const known = details?.isOfWholeRun ? details.op : {};
  if (details) showCauses(model, bar, details);
  const isLeftOut =
    bar.events > 1 || (track.kind === "stream" && !details && page.book.heading("details"));
  return [
    make(
      "h2",
      {className: "name"},
      bar.events > 1 && `${counted(bar.events, "event")}. The longest: `,
      label.short,
    ),
    make(
      "p",
      {className: "keys"},
      swatch(cssColourOf(label.category), label.category),
      make("span", {}, make("b", {}, duration(bar.duration)), ` from ${moment(bar.start)}`),
      make("span", {}, `${model.groupOf(track)}, ${track.name}`),
      label.kernels > 1 && make("span", {}, `A batch of ${label.kernels} kernels`),
      typeof known.step === "number" && make("span", {}, `Step ${known.step}`),
      typeof known.critical === "number" &&
        make("span", {}, `${known.critical ? "On" : "Not on"} the critical path`),
    ),
    label.short !== label.whole &&
      make("details", {}, make("summary", {}, "Whole name"), code(label.whole)),
    isLeftOut && holdsLess(page, "This file has no details of events as short as this."),
    details &&
      make(
        "div",
        {className: "details"},
        shapeView(details.op),
        roofline(details.op),
        launch(model, bar, details),
        stackView(details.stack),
      ),
  ];
}
