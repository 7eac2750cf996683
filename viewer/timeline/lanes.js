// The lanes on the page: their names, the canvas beside them, and the loading of what is in view.
import {picture} from "viewer/canvas.js";
import {button, fill, make} from "viewer/dom.js";
import {RULER_HEIGHT, TITLE_HEIGHT} from "viewer/timeline/model.js";
import {paintTimeline} from "viewer/timeline/paint.js";

/** @import {Lane, Model} from "viewer/timeline/model.js" */

const MARGIN = 0.25; // of the view, loaded on each side

/** @param {Model} model @param {Lane} lane */
function nameOf(model, {track, title, y, height, canFold, isFolded}) {
  const name = canFold
    ? button(
        track.name,
        () => {
          model.flip(track.index);
          /** @type {HTMLElement | null} */ (
            document.querySelector(`[data-track="${track.index}"] button`)
          )?.focus();
        },
        {ariaExpanded: String(!isFolded)},
      )
    : track.name;
  const element = make(
    "div",
    {className: "lane", title: track.name, style: `top: ${y}px; height: ${height}px`},
    name,
  );
  element.dataset.track = String(track.index);
  return [
    title && make("div", {className: "group", style: `top: ${y - TITLE_HEIGHT}px`}, title),
    element,
  ];
}

/**
 * Asks for one scene at a time, and then for the latest view.
 * @param {Model} model @param {HTMLCanvasElement} canvas @param {() => void} redraw @param
 *   {(error: unknown) => void} fail
 */
function loaderOf(model, canvas, redraw, fail) {
  let loaded = "",
    isLoading = false;
  function wanted() {
    const tracks = model
      .lanesBetween(-200, canvas.clientHeight + 200)
      .map(lane => lane.track.index)
      .filter(index => index >= 0);
    const margin = MARGIN * model.length;
    return {
      from: model.from - margin,
      to: model.to + margin,
      first: tracks[0] ?? 0,
      end: (tracks.at(-1) ?? -1) + 1,
      pixels: model.width * (1 + 2 * MARGIN),
    };
  }
  return async () => {
    if (isLoading) return;
    isLoading = true;
    while (loaded !== JSON.stringify(wanted())) {
      const {pixels, ...area} = wanted();
      loaded = JSON.stringify(wanted());
      canvas.ariaBusy = "true";
      // The scene is cut off at 0, and must not become finer for that.
      const share = (area.to - Math.max(area.from, 0)) / (area.to - area.from);
      const scene = await model.page.source.scene(area, pixels * share).catch(fail);
      if (!scene || scene === model.scene) continue;
      model.scene = scene;
      redraw();
    }
    canvas.ariaBusy = null;
    isLoading = false;
  };
}

/** @param {Model} model @param {(error: unknown) => void} fail @param {() => void} onDrawn */
export function lanesView(model, fail, onDrawn) {
  const {canvas, redraw} = picture(
    "Timeline. Its keys are listed below it.",
    (pen, width, height) => {
      Object.assign(model, {width, scroll: element.scrollTop});
      paintTimeline(pen, model, height);
      canvas.dataset.time = `${model.from} ${model.to}`;
      onDrawn();
      load();
    },
  );
  const load = loaderOf(model, canvas, redraw, fail),
    names = make("div", {className: "names"});
  const element = make("div", {className: "lanes", onscroll: redraw}, names, canvas);

  function showNames() {
    element.style.setProperty("--height", `${model.height}px`);
    fill(
      names,
      make("div", {className: "corner", style: `height: ${RULER_HEIGHT}px`}),
      ...model.lanes.flatMap(lane => nameOf(model, lane)),
    );
    redraw();
  }

  function scrollToSelected() {
    const {selected} = model,
      lane = selected && model.laneOf(selected.track);
    if (!lane) return;
    const y = lane.y + selected.row * lane.rowHeight;
    if (
      y < element.scrollTop + RULER_HEIGHT ||
      y + lane.rowHeight > element.scrollTop + element.clientHeight
    )
      element.scrollTop = y - element.clientHeight / 2;
  }

  model.addEventListener("lanes", showNames);
  model.addEventListener("view", redraw);
  model.addEventListener("selection", scrollToSelected);
  showNames();
  return {element, canvas};
}
