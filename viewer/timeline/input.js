// The timeline's mouse and keys, which are Perfetto's where it has them.
import {showTip} from "viewer/dom.js";
import {counted, duration, moment, percent} from "viewer/format.js";
import {countBefore} from "viewer/sources/source.js";
import {RULER_HEIGHT} from "viewer/timeline/model.js";
import {focus, stepAcross, stepAlong} from "viewer/timeline/moves.js";
import {levelText} from "viewer/timeline/paint.js";

/** @import {Model} from "viewer/timeline/model.js" */

const LEAST_DRAG = 4,
  ZOOM = 0.75,
  PAN = 0.12,
  LONGEST_TIP = 400;

/** @param {Model} model @param {number} x @param {number} y */
function describe(model, x, y) {
  const bar = model.barAt(x, y),
    track = model.lanesBetween(y, y).at(0)?.track;
  if (bar && bar.events > 1) {
    return (
      `${counted(bar.events, "event")} in ${duration(bar.duration)}, ` +
      `${percent(Math.min(Number(bar.busy), bar.duration), bar.duration)} busy. The longest:\n${bar.label.short.slice(0, LONGEST_TIP)}`
    );
  }
  if (bar)
    return `${bar.label.short.slice(0, LONGEST_TIP)}\n${duration(bar.duration)} at ${moment(bar.start)}`;
  const levels = (track && y >= RULER_HEIGHT && model.scene.levels.get(track.index)) || [];
  const level = levels[countBefore(levels, each => each.start <= model.timeAt(x)) - 1];
  return track && level && `${track.name}: ${levelText(level.last, track)}`;
}

/** @param {Model} model @param {number} x @param {number} y */
function click(model, x, y) {
  const bar = model.barAt(x, y);
  if (bar && bar.track < 0) model.selectTime(bar.start, bar.start + bar.duration);
  else if (bar && bar.events > 1 && model.page.server)
    model.view(bar.start - bar.duration, 3 * bar.duration);
  else model.select(bar ?? null);
}

/**
 * One that begins above the trace's own lanes takes them all.
 * @param {Model} model
 * @param {PointerEvent} from
 * @param {number} x
 * @param {number} y
 */
function dragArea(model, from, x, y) {
  const times = [from.offsetX, Math.max(Math.min(x, model.width), 0)].map(each =>
    model.timeAt(each),
  );
  const tracks = model
    .lanesBetween(Math.min(from.offsetY, y), Math.max(from.offsetY, y))
    .map(lane => lane.track.index);
  const takesAll = from.offsetY < RULER_HEIGHT || !tracks.length || tracks[0] < 0;
  model.area = {
    from: Math.min(...times),
    to: Math.max(...times),
    first: takesAll ? 0 : tracks[0],
    end: takesAll ? model.page.tracks.length : tracks[tracks.length - 1] + 1,
  };
  model.announce("view");
}

/**
 * Returns a function that gives the time under the pointer.
 * @param {Model} model
 * @param {HTMLCanvasElement} canvas
 */
function listenToPointer(model, canvas) {
  /** @type {{from: PointerEvent, time: number, pans: boolean, hasMoved: boolean} | null} */
  let drag = null;
  /** @type {number | undefined} */
  let pointerX;
  canvas.onpointerdown = event => {
    if (event.button > 1) return;
    // The event's offsets are fixed when they are first read.
    drag = {
      from: event,
      time: model.timeAt(event.offsetX),
      hasMoved: false,
      pans: event.shiftKey || event.button === 1 || event.pointerType === "touch",
    };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    const {offsetX: x, offsetY: y} = event;
    pointerX = x;
    if (drag) drag.hasMoved ||= Math.abs(x - drag.from.offsetX) >= LEAST_DRAG;
    showTip(drag?.hasMoved ? "" : describe(model, x, y), event);
    if (drag?.hasMoved && drag.pans)
      model.view(model.from + drag.time - model.timeAt(x), model.length);
    else if (drag?.hasMoved) dragArea(model, drag.from, x, y);
  };
  canvas.onpointerup = event => {
    const {area} = model;
    if (drag && !drag.hasMoved) click(model, event.offsetX, event.offsetY);
    else if (drag && !drag.pans && area) model.selectTime(area.from, area.to, area.first, area.end);
    drag = null;
  };
  canvas.onpointercancel = () => {
    drag = null;
  };
  canvas.addEventListener("pointerleave", () => {
    pointerX = undefined;
  });
  // A plain wheel is left to scroll.
  canvas.addEventListener(
    "wheel",
    event => {
      const sideways = event.shiftKey
        ? event.deltaX || event.deltaY
        : Math.abs(event.deltaX) > Math.abs(event.deltaY)
          ? event.deltaX
          : 0;
      if (event.ctrlKey || event.metaKey)
        model.zoom(
          2 ** (Math.max(Math.min(event.deltaY, 60), -60) / 120),
          model.timeAt(event.offsetX),
        );
      else if (sideways) model.pan(sideways / model.width);
      else return;
      event.preventDefault();
    },
    {passive: false},
  );
  return () => (pointerX === undefined ? undefined : model.timeAt(pointerX));
}

/**
 * Of the selected event, or else of the view.
 * @param {Model} model
 */
export function totalHere(model) {
  const {start, duration: length} = model.selected ?? {start: model.from, duration: model.length};
  model.selectTime(start, start + length);
}

/**
 * Letters work anywhere but in a field, and go by their place on the keyboard. Arrows need the
 * focus.
 * @param {Model} model @param {HTMLCanvasElement} canvas
 * @param {{signal: AbortSignal, search: () => void}}
 *   context
 */
export function listen(model, canvas, {signal, search}) {
  const pointedTime = listenToPointer(model, canvas);
  function pivot() {
    const {selected} = model,
      middle = selected ? selected.start + selected.duration / 2 : NaN;
    return pointedTime() ?? (middle > model.from && middle < model.to ? middle : undefined);
  }
  /** @type {Record<string, () => unknown>} */
  const anywhere = {
    KeyW: () => model.zoom(ZOOM, pivot()),
    KeyS: () => model.zoom(1 / ZOOM, pivot()),
    KeyA: () => model.pan(-PAN),
    KeyD: () => model.pan(PAN),
    KeyF: () => focus(model),
    KeyM: () => totalHere(model),
    Digit0: () => model.view(0, Infinity),
    Escape: () => model.select(null),
    "/": search,
  };
  /** @type {Record<string, () => unknown>} */
  const onCanvas = {
    ArrowLeft: () => stepAlong(model, true),
    ArrowRight: () => stepAlong(model, false),
    ArrowUp: () => stepAcross(model, -1),
    ArrowDown: () => stepAcross(model, 1),
  };
  addEventListener(
    "keydown",
    event => {
      const isTyping =
        event.target instanceof Element && event.target.matches("input[type=search], select");
      const action =
        anywhere[event.key] ??
        anywhere[event.code] ??
        (event.target === canvas && onCanvas[event.key]);
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      showTip();
      model.attempt(action);
    },
    {signal},
  );
}
