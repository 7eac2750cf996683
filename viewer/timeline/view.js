// The timeline with its tools, its legend and the panel of what is selected.
import {cssColourOf, pathClassTitle} from "viewer/colours.js";
import {aside, button, facts, fill, make, problem, showLatest, swatch} from "viewer/dom.js";
import {count} from "viewer/format.js";
import {matcherOf} from "viewer/matching.js";
import {holdsLess} from "viewer/page.js";
import * as state from "viewer/state.js";
import {detailsView} from "viewer/timeline/details.js";
import {listen, totalHere} from "viewer/timeline/input.js";
import {lanesView} from "viewer/timeline/lanes.js";
import {Model, PATH} from "viewer/timeline/model.js";
import {jump, restoreSelection} from "viewer/timeline/moves.js";
import {openInPerfetto} from "viewer/timeline/perfetto.js";
import {totalsView} from "viewer/timeline/totals.js";
import {scopeNotice} from "viewer/views/scope.js";

/** @type {[string, string][]} */
const KEYS = [
  ["Click", "Select an event, or total a step"],
  ["Drag", "Total a range of those lanes; from the ruler, of all"],
  ["Shift + drag", "Move"],
  ["Ctrl + wheel", "Zoom"],
  ["W, S", "Zoom in and out"],
  ["A, D", "Move left and right"],
  ["Arrows", "Select the neighbour"],
  ["F", "Zoom to the selection"],
  ["M", "Total the selected event's time, or the view"],
  ["0", "Show all"],
  ["/", "Search; Enter and Shift + Enter jump"],
  ["Escape", "Select nothing"],
];

/** @type {Record<string, string>} */
const KIND_WORDS = {
  stream: "GPU events",
  marks: "marks of the GPU",
  ranges: "ranges",
  thread: "host events",
  python: "Python frames",
};

/**
 * @param {HTMLElement} element which is busy meanwhile
 * @param {(error: unknown) => void} fail
 * @param {AbortSignal} signal
 * @returns {Model["attempt"]}
 */
function queueOf(element, fail, signal) {
  let queue = Promise.resolve(),
    waiting = 0;
  return action => {
    waiting++;
    element.ariaBusy = "true";
    queue = queue
      .then(() => !signal.aborted && action())
      .catch(fail)
      .then(() => {
        if (!--waiting) element.ariaBusy = null;
      });
  };
}

/** @param {Model} model */
function searchTools(model) {
  const status = make("span", {className: "dim", role: "status", id: "matches"});
  function light() {
    const matches = matcherOf(field.value),
      verdicts = new WeakMap();
    model.matches = !field.value
      ? null
      : ({label}) => {
          if (!verdicts.has(label)) verdicts.set(label, matches(label.whole));
          return verdicts.get(label);
        };
    state.remember({find: field.value});
    fill(status);
    model.announce("view");
  }
  const next = (backwards = false) =>
    model.attempt(async () => {
      const matches = field.value && (await jump(model, field.value, backwards));
      fill(
        status,
        matches !== "" &&
          `${matches ? count(matches) : "No"} ${matches === 1 ? "match" : "matches"}${model.page.joined ? " among this file's bars" : ""}`,
      );
    });
  const field = make("input", {
    type: "search",
    placeholder: "Find a text or pattern",
    ariaLabel: "Search the timeline",
    value: state.text("find"),
    oninput: light,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter") next(event.shiftKey);
    },
  });
  light();
  return {
    field,
    next,
    element: make(
      "span",
      {className: "tools"},
      field,
      button("‹", () => next(true), {ariaLabel: "Previous match"}),
      button("›", () => next(), {ariaLabel: "Next match"}),
      status,
    ),
  };
}

/**
 * It is hidden until the report is known to have a path.
 * @param {Model} model
 */
function pathSwitch(model) {
  const box = make("input", {
    type: "checkbox",
    checked: Boolean(state.text("path")),
    onchange: () => model.attempt(light),
  });
  async function light() {
    state.remember({path: box.checked ? 1 : null});
    model.lightPath(
      box.checked ? await (await model.page.source.report()).table("path") : undefined,
    );
  }
  return {light, element: make("label", {hidden: true}, box, "Critical path")};
}

/** @param {Model} model @param {HTMLElement} messages */
function rangeTools(model, messages) {
  const {page} = model,
    show = showLatest(messages);
  const time = () => model.area ?? {from: Math.floor(model.from), to: Math.ceil(model.to)};
  const run = () =>
    page.tracks[model.selected?.track ?? (model.area?.first || -1)]?.run ?? model.run;
  return make(
    "span",
    {className: "tools"},
    button("Total", () => totalHere(model)),
    page.server &&
      button("Analyse this range", () =>
        state.go({tab: "summary", scope: `${time().from},${time().to}`, focus: null, row: null}),
      ),
    page.inputs.length > 0 &&
      button("Open this range in Perfetto", () => {
        const opening = openInPerfetto(page, run(), time());
        show(() => opening);
      }),
  );
}

/**
 * Of what has been loaded.
 * @param {Model} model
 * @param {HTMLElement} legend
 */
function legendKeeper(model, legend) {
  let scene = model.scene,
    path = model.rowsOf(PATH);
  /** @param {import("viewer/sources/source.js").Bar[][]} rows */
  const categoriesOf = rows => [
    ...new Set(rows.flatMap(row => [...new Set(row.map(bar => bar.label.category))])),
  ];
  return () => {
    if (scene === model.scene && path[0] === model.rowsOf(PATH)[0]) return;
    [scene, path] = [model.scene, model.rowsOf(PATH)];
    fill(
      legend,
      ...categoriesOf([...scene.rows.values()].flat()).map(each => swatch(cssColourOf(each), each)),
      path.length > 0 && make("span", {className: "break"}),
      path.length > 0 && make("b", {}, "Critical path of the busiest GPU:"),
      ...categoriesOf(path).map(each => swatch(cssColourOf(each), pathClassTitle(each))),
    );
  };
}

/** @param {Model} model */
async function whatIsJoined({page}) {
  if (!page.joined) return null;
  const {rows} = await page.source.scene(
    {from: 0, to: page.end, first: 0, end: page.tracks.length},
    1,
  );
  const joined = [...Map.groupBy(page.tracks, track => track.kind)].flatMap(([kind, tracks]) => {
    const events = tracks.reduce((sum, track) => sum + track.events, 0);
    const bars = tracks
      .flatMap(track => rows.get(track.index) ?? [])
      .reduce((sum, row) => sum + row.length, 0);
    return KIND_WORDS[kind] && bars < events
      ? `${count(events)} ${KIND_WORDS[kind]} into ${count(bars)} bars`
      : [];
  });
  return joined.length > 0 && holdsLess(page, `This file joins ${joined.join(", and ")}.`);
}

/** @param {Model} model */
function panelOf(model) {
  const panel = make("section", {id: "selection", ariaLabel: "Selection"}),
    show = showLatest(panel);
  const spoken = make("p", {className: "unseen", role: "status"});
  function update() {
    const {selected, area} = model;
    fill(spoken, selected?.label.short);
    show(() =>
      selected
        ? detailsView(model, selected)
        : area
          ? totalsView(model, area)
          : [aside("Select an event to see where it came from, or drag over a range to total it.")],
    );
  }
  model.addEventListener("selection", update);
  update();
  return [panel, spoken];
}

/** @param {import("viewer/page.js").Page} page @param {AbortSignal} signal */
export async function timelineView(page, signal) {
  const model = new Model(page),
    messages = make("div"),
    legend = make("p", {className: "keys"});
  const fail = (/** @type {unknown} */ error) => {
    fill(messages, problem(error));
  };
  const {element, canvas} = lanesView(model, fail, legendKeeper(model, legend));
  model.attempt = queueOf(element, fail, signal);

  const search = searchTools(model),
    path = pathSwitch(model);
  listen(model, canvas, {signal, search: () => search.field.select()});
  canvas.dataset.first = "";

  const scope = make("div");
  showLatest(scope)(async () => [await scopeNotice(page, true)]);
  const children = [
    make(
      "div",
      {className: "tools spread"},
      search.element,
      make(
        "span",
        {className: "tools"},
        path.element,
        button("+", () => model.zoom(0.5), {ariaLabel: "Zoom in"}),
        button("−", () => model.zoom(2), {ariaLabel: "Zoom out"}),
        button("All", () => model.view(0, Infinity)),
      ),
      rangeTools(model, messages),
    ),
    messages,
    element,
    legend,
    ...panelOf(model),
    await whatIsJoined(model),
    page.tracks[0].name === "Collectives" &&
      holdsLess(page, "This timeline has the collectives alone."),
    scope,
    make("details", {}, make("summary", {}, "Mouse and keys"), facts(KEYS)),
  ];

  // Once it is on the page and has a width. The lanes do not wait for the report.
  model.attempt(
    () =>
      new Promise(drawn => {
        requestAnimationFrame(() => setTimeout(drawn));
      }),
  );
  model.attempt(() => restoreSelection(model));
  if (state.text("find") && !state.text("event") && !state.text("time")) search.next();
  path.element.ariaBusy = "true";
  page.source
    .report()
    .then(async report => {
      await model.addSteps(report);
      path.element.hidden = !report.heading("path");
      if (state.text("path") && !signal.aborted) await path.light();
    })
    .catch(() => {
      /* the summary says why there is none */
    })
    .then(() => {
      path.element.ariaBusy = null;
    });
  return children;
}
