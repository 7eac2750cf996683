// Draws the timeline.
import {caption, namedBox, outline, rule, ticks, tickStep} from "viewer/canvas.js";
import {shadeOf, themed} from "viewer/colours.js";
import {bytes, duration, moment, real} from "viewer/format.js";
import {countBefore, touching} from "viewer/sources/source.js";
import {PATH, RULER_HEIGHT, TITLE_HEIGHT} from "viewer/timeline/model.js";

/**
 * @import {Pen} from "viewer/canvas.js"
 * @import {Bar, Track} from "viewer/sources/source.js"
 * @import {Lane, Model} from "viewer/timeline/model.js"
 */

const DIMMED = 0.22;

/** @param {number} share of the time that is busy */
const strengthOf = share => 0.5 + 0.5 * Math.min(share, 1);

/** @param {number} value @param {Track} counter */
export const levelText = (value, {unit}) =>
  unit === "B" ? bytes(value) : `${real(value)} ${unit ?? ""}`.trim();

/** @param {Model} model @param {Lane} lane @param {Bar} bar */
function boxOf(model, lane, {start, duration: length, row}) {
  const x = Math.max(model.xOf(start), -4),
    right = Math.min(model.xOf(start + length), model.width + 4);
  return {
    x,
    y: lane.y + 2 + row * lane.rowHeight - model.scroll,
    width: Math.max(right - x, 1),
    height: lane.rowHeight > 4 ? lane.rowHeight - 1 : lane.rowHeight,
  };
}

/**
 * Before and after the path, nothing is known to be off it.
 * @param {Model} model
 * @param {Lane} lane
 * @param {Bar} bar
 */
function isLit(model, {track}, bar) {
  if (track.index < 0) return true;
  if (model.matches) return model.matches(bar);
  if (!model.critical || track.kind !== "stream" || track.run !== model.run) return true;
  const [path] = model.rowsOf(PATH);
  if (bar.start + bar.duration <= path[0]?.start || bar.start >= Number(path.at(-1)?.reach))
    return true;
  const starts = model.critical.get(track.index) ?? [];
  const next = starts[countBefore(starts, start => start < bar.start)];
  return next === bar.start || (bar.events > 1 && next < bar.start + bar.duration);
}

/**
 * Bars under a pixel wide share it. It takes the colour of the longest, and is as strong as it is
 * busy, so that idle time shows at any zoom.
 * @param {Pen} pen @param {Model} model @param {Lane} lane @param {Bar[]} row
 */
function paintRow(pen, model, lane, row) {
  const pixelNs = model.length / model.width;
  let pixel = {x: NaN, busy: 0, joinedNs: 0, weight: 0, bar: row[0], isLit: false};
  function paintPixel() {
    if (Number.isNaN(pixel.x)) return;
    const {y, height} = boxOf(model, lane, pixel.bar);
    const strength = strengthOf(
      pixel.busy / (pixel.joinedNs > pixelNs / 2 ? pixel.joinedNs : pixelNs),
    );
    pen.globalAlpha = !pixel.isLit ? DIMMED : model.matches ? 1 : strength;
    pen.fillStyle = shadeOf(pixel.bar.label);
    pen.fillRect(pixel.x, y, 1, height);
  }
  for (const bar of touching(row, model.from, model.to)) {
    const lit = isLit(model, lane, bar),
      busy = bar.busy ?? bar.duration;
    if (bar.duration > 1.5 * pixelNs) {
      pen.globalAlpha = (lit ? 1 : DIMMED) * strengthOf(busy / bar.duration);
      namedBox(
        pen,
        boxOf(model, lane, bar),
        shadeOf(bar.label),
        bar.events > 1 ? "" : bar.label.short,
      );
      continue;
    }
    const x = Math.floor(model.xOf(bar.start + bar.duration / 2)),
      weight = lit ? busy : 0;
    if (x !== pixel.x) {
      paintPixel();
      pixel = {x, busy: 0, joinedNs: 0, weight, bar, isLit: lit};
    }
    if (weight > pixel.weight) Object.assign(pixel, {weight, bar});
    pixel.busy += busy;
    // Joined bars are about a pixel wide, and one more or less in a pixel would make stripes.
    pixel.joinedNs += bar.events > 1 ? bar.duration : 0;
    pixel.isLit ||= lit;
  }
  paintPixel();
}

/** @param {Pen} pen @param {Model} model @param {Lane} lane */
function paintCounter(pen, model, {track, y, height}) {
  const levels = model.scene.levels.get(track.index) ?? [],
    floor = y + height - 2 - model.scroll;
  const yOf = (/** @type {number} */ value) =>
    floor - (height - 5) * Math.max(value / (track.most || 1), 0);
  const shown = levels.slice(
    Math.max(countBefore(levels, level => level.start <= model.from) - 1, 0),
    countBefore(levels, level => level.start <= model.to),
  );
  let before = floor;
  pen.beginPath();
  for (const {start, most, last} of shown) {
    const x = Math.max(model.xOf(start), -2);
    pen.lineTo(x, before);
    pen.lineTo(x, yOf(most));
    pen.lineTo(x, (before = yOf(last)));
  }
  pen.lineTo(model.width, before);
  Object.assign(pen, {
    globalAlpha: 1,
    strokeStyle: themed("accent"),
    fillStyle: themed("accent"),
    lineWidth: 1,
  });
  pen.stroke();
  pen.lineTo(model.width, floor);
  pen.globalAlpha = 0.25;
  pen.fill();
  caption(pen, `up to ${levelText(track.most ?? 0, track)}`, 4, y + 10 - model.scroll, "left");
}

/**
 * From what led to the selected op, to its start.
 * @param {Pen} pen
 * @param {Model} model
 * @param {import("viewer/canvas.js").Box} to
 */
function paintCauses(pen, model, to) {
  const clamped = (/** @type {number} */ x) => Math.max(Math.min(x, model.width + 50), -50);
  for (const {track, start, fromEnd} of model.causes) {
    const lane = model.laneOf(track);
    if (!lane) continue;
    const bar = model
      .rowsOf(track)
      .flatMap(row => touching(row, start, start))
      .findLast(each => each.start === start);
    const x = clamped(model.xOf(start + (fromEnd && bar ? bar.duration : 0))),
      toY = to.y + to.height / 2;
    const y = lane.y + 2 + ((bar?.row ?? 0) + 0.5) * lane.rowHeight - model.scroll;
    Object.assign(pen, {
      globalAlpha: 1,
      strokeStyle: themed("text"),
      fillStyle: themed("text"),
      lineWidth: 1.5,
    });
    pen.beginPath();
    pen.moveTo(x, y);
    pen.bezierCurveTo(x + 20, y, to.x - 30, toY, to.x - 6, toY);
    pen.stroke();
    pen.beginPath();
    pen.arc(x, y, 2.5, 0, 2 * Math.PI);
    pen.moveTo(to.x - 1, toY);
    pen.lineTo(to.x - 9, toY - 4);
    pen.lineTo(to.x - 9, toY + 4);
    pen.fill();
  }
}

/**
 * @param {Pen} pen
 * @param {Model} model
 * @param {number[]} time
 * @param {number[]} heights
 * @param {"accent" | "loss"} colour
 */
function paintBand(pen, model, [from, to], [top, bottom], colour) {
  const x = Math.max(model.xOf(from), -2),
    width = Math.max(Math.min(model.xOf(to), model.width + 2) - x, 1);
  if (to < model.from) return;
  Object.assign(pen, {
    globalAlpha: 0.14,
    fillStyle: themed(colour),
    strokeStyle: themed(colour),
    lineWidth: 1.5,
  });
  pen.fillRect(x, top, width, bottom - top);
  pen.globalAlpha = 1;
  pen.strokeRect(x, top, width, bottom - top);
}

/** @param {Pen} pen @param {Model} model @param {number} height */
function paintSelection(pen, model, height) {
  const {selected, area, mark} = model,
    lane = selected && model.laneOf(selected.track);
  if (mark) paintBand(pen, model, mark, [0, height + 2], "loss");
  if (area) {
    const first = model.laneOf(area.first),
      last = model.laneOf(area.end - 1);
    paintBand(
      pen,
      model,
      [area.from, area.to],
      [(first?.y ?? 0) - model.scroll, (last ? last.y + last.height : 0) - model.scroll],
      "accent",
    );
  }
  if (!selected || !lane) return;
  if (selected.start + selected.duration >= model.from) outline(pen, boxOf(model, lane, selected));
  paintCauses(pen, model, {
    ...boxOf(model, lane, selected),
    x: Math.max(Math.min(model.xOf(selected.start), model.width + 50), -50),
  });
}

/**
 * Its top edge shows where the view lies in the whole trace.
 * @param {Pen} pen
 * @param {Model} model
 * @param {number} step
 */
function paintRuler(pen, model, step) {
  const {width, end, area} = model;
  Object.assign(pen, {globalAlpha: 1, fillStyle: themed("back")});
  pen.fillRect(0, 0, width, RULER_HEIGHT);
  rule(pen, 0, 0, width, 3);
  rule(pen, 0, RULER_HEIGHT - 1, width, 1);
  pen.fillStyle = themed("accent");
  pen.fillRect(
    Math.min((width * model.from) / end, width - 3),
    0,
    Math.max((width * model.length) / end, 3),
    3,
  );
  for (const tick of ticks(model.from, model.to, step)) {
    rule(pen, model.xOf(tick), 8, 1, RULER_HEIGHT - 8);
    const text = moment(tick, step, model.to);
    if (model.xOf(tick) + 7 * text.length < width)
      caption(pen, text, model.xOf(tick) + 4, 15, "left");
  }
  if (area) {
    const middle = model.xOf((area.from + area.to) / 2);
    namedBox(
      pen,
      {x: middle - 32, y: 6, width: 64, height: 17},
      themed("accent"),
      duration(area.to - area.from),
    );
  }
}

/** @param {Pen} pen @param {Model} model @param {number} height */
export function paintTimeline(pen, model, height) {
  const step = Math.max(tickStep(model.length, model.width / 110), 1);
  const lanes = model.lanesBetween(0, height + TITLE_HEIGHT);
  for (const tick of ticks(model.from, model.to, step)) rule(pen, model.xOf(tick), 0, 1, height);
  for (const lane of lanes) {
    rule(pen, 0, lane.y + lane.height - 1 - model.scroll, model.width, 1);
    if (lane.track.kind === "counter") paintCounter(pen, model, lane);
    for (const row of model.rowsOf(lane.track.index)) paintRow(pen, model, lane, row);
    if (!lane.title) continue;
    Object.assign(pen, {globalAlpha: 1, fillStyle: themed("panel")});
    pen.fillRect(0, lane.y - TITLE_HEIGHT - model.scroll, model.width, TITLE_HEIGHT);
  }
  paintSelection(pen, model, height);
  paintRuler(pen, model, step);
}
