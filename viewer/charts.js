// One function for each kind of chart. It takes the chart's columns of each row, and gives an
// element, or null if there is nothing to draw.
const PALETTE = ["#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#b07aa1", "#76b7b2", "#edc948",
  "#9c755f", "#ff9da7", "#8a8f98", "#17becf", "#bcbd22", "#7f5ce0", "#e377c2", "#1b9e77",
  "#a0cbe8", "#c26a00"];
const LEFT = 58, BOTTOM = 20;
const tip = make("div", {id: "tip", hidden: true});
const colours = new Map();
let zoomTimeline = null;

function colourOf(label) {
  if (!colours.has(label)) colours.set(label, PALETTE[colours.size % PALETTE.length]);
  return colours.get(label);
}

const themed = name => getComputedStyle(document.documentElement).getPropertyValue(name);
const least = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const distinct = (rows, at) => [...new Set(rows.map(row => row[at]))];
const key = (colour, label) =>
  make("span", {className: "key"}, make("i", {style: `background: ${colour}`}), label);

// draw(pen, width) paints it at any size; describe(x, y, width) gives the text under the pointer.
function canvasOf(height, draw, describe) {
  const canvas = make("canvas", {style: `height: ${height}px`, onpointerleave: () => tip.hidden = true});
  canvas.redraw = () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    draw(pen, canvas.clientWidth);
  };
  canvas.addEventListener("pointermove", event => {
    const text = describe(event.offsetX, event.offsetY, canvas.clientWidth);
    tip.hidden = !text;
    tip.textContent = (text || "").slice(0, 600);
    tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20), 0)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  });
  new ResizeObserver(canvas.redraw).observe(canvas);
  return canvas;
}

function label(pen, text, x, y, align) {
  Object.assign(pen, {globalAlpha: 1, fillStyle: themed("--dim"), textAlign: align});
  pen.fillText(text, x, y);
}

function rule(pen, x, y, width, height) {
  Object.assign(pen, {globalAlpha: 1, fillStyle: themed("--line")});
  pen.fillRect(x, y, width, height);
}

function ticks(from, to, count) {
  const rough = (to - from) / count || 1, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough), first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1},
    (_, index) => Number(((first + index) * step).toPrecision(12)));
}

function cards(rows) {
  if (!rows.length) return make("p", {}, "No rule found 2% of the time to win.");
  return make("div", {}, ...rows.map(([title, ms, percent, evidence, culprit, advice, from, to]) =>
    make("div", {className: "card"},
      make("div", {}, make("div", {className: "share"}, `${percent.toFixed(1)}%`),
        make("div", {className: "dim"}, duration(ms * 1e6))),
      make("div", {}, make("b", {}, title),
        from === null ? null : make("button", {className: "link", onclick: () => zoomTimeline?.(from, to)},
          "show the worst case"),
        make("p", {className: "dim"}, evidence[0].toUpperCase() + evidence.slice(1)),
        culprit && make("span", {className: "name", title: culprit}, culprit), make("p", {}, advice)))));
}

// A lane for each stream. Work that overlaps within one, as a graph's branches do, gets a further lane.
function lanesOf(rows) {
  const lanes = [], MOST_OF_A_STREAM = 8;
  let first = 0;
  for (const row of [...rows].sort((a, b) => a[0] - b[0] || a[7] - b[7] || a[1] - b[1])) {
    const [gpu, start, end, , events, , , stream] = row;
    if (lanes[first]?.gpu !== gpu || lanes[first].stream !== stream) first = lanes.length;
    const own = lanes.slice(first), overlap = events > 1 ? Infinity : (end - start) / 4;
    const lane = own.find(lane => lane.end - overlap <= start || lane.rows.at(-1)[4] > 1) ??
      own[MOST_OF_A_STREAM - 1] ?? lanes[lanes.push({gpu, stream, end, rows: []}) - 1];
    lane.rows.push(row);
    lane.end = Math.max(lane.end, end);
  }
  return lanes;
}

function timeline(rows) {
  if (!rows.length) return null;
  const lanes = lanesOf(rows), LEFT = 118;
  const lane = Math.max(Math.min(320 / lanes.length, 44), 14), height = lanes.length * lane + BOTTOM;
  const whole = [least(rows.map(row => row[1])), most(rows.map(row => row[2])) + 1e-6];
  let [from, to] = whole, marked = null;
  const timeAt = (x, width) => from + (x - LEFT) / (width - LEFT) * (to - from);

  const canvas = canvasOf(height, (pen, width) => {
    const scale = (width - LEFT) / (to - from), xOf = time => LEFT + Math.max(time - from, 0) * scale;
    for (const tick of ticks(from, to, width / 130)) {
      rule(pen, xOf(tick), 0, 1, height - BOTTOM + 4);
      label(pen, `${tick} ms`, xOf(tick), height - 4, xOf(tick) > width - 30 ? "right" : "center");
    }
    lanes.forEach(({gpu, stream, rows}, at) => {
      for (const [, start, end, busy, , category] of rows) {
        if (end < from || start > to) continue;
        const size = xOf(Math.min(end, to)) - xOf(start);
        pen.fillStyle = colourOf(category);
        pen.globalAlpha = Math.max(busy * Math.min(size * 1.5, 1), 0.06);
        pen.fillRect(xOf(start), at * lane + 2, Math.max(size - (size > 4), 1), lane - 4);
      }
      label(pen, `GPU ${gpu ?? "?"}${stream === null ? "" : `, stream ${stream}`}`, 0,
        (at + 0.5) * lane + 4, "left");
    });
    if (marked && marked[1] > from) {
      Object.assign(pen, {globalAlpha: 1, strokeStyle: themed("--loss"), lineWidth: 2});
      pen.strokeRect(xOf(marked[0]), 1, xOf(marked[1]) - xOf(marked[0]), height - BOTTOM - 1);
    }
    canvas.dataset.range = `${from} ${to}`;
  }, (x, y, width) => {
    // What is drawn last lies on top, and something too thin to hit may be a pixel away.
    const within = pixels => lanes[Math.floor(y / lane)]?.rows.findLast(([, start, end]) =>
      start <= timeAt(x + pixels, width) && end >= timeAt(x - pixels, width));
    const row = x < LEFT ? null : within(0) ?? within(1);
    return row && `${duration((row[2] - row[1]) * 1e6)} at ${row[1].toFixed(3)} ms` +
      (row[4] > 1 ? `, ${row[4]} events, ${Math.round(row[3] * 100)}% busy; the longest:` : "") + `\n${row[6]}`;
  });

  function view(start, length) {
    length = Math.min(Math.max(length, 1e-4), whole[1] - whole[0]);
    from = Math.max(Math.min(start, whole[1] - length), whole[0]);
    to = from + length;
    canvas.redraw();
  }
  const zoom = (factor, at = (from + to) / 2) => view(at - (at - from) * factor, (to - from) * factor);
  canvas.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.7 : 1 / 0.7, timeAt(event.offsetX, canvas.clientWidth));
  }, {passive: false});
  canvas.addEventListener("pointermove", event => event.buttons &&
    view(from - event.movementX / (canvas.clientWidth - LEFT) * (to - from), to - from));
  Object.assign(canvas, {tabIndex: 0, role: "img", ariaLabel: "Timeline of the GPUs' work"});
  canvas.addEventListener("keydown", event => {
    const pan = share => view(from + share * (to - from), to - from);
    const actions = {KeyW: () => zoom(0.7), KeyS: () => zoom(1 / 0.7), KeyA: () => pan(-0.15),
      KeyD: () => pan(0.15)};
    if (!event.ctrlKey && !event.metaKey && !event.altKey) actions[event.code]?.();
  });
  zoomTimeline = (start, end) => {
    marked = [start, end];
    view(2 * start - end, 3 * (end - start));
    canvas.scrollIntoView({block: "center"});
  };
  return make("div", {}, canvas, make("p", {},
    make("button", {onclick: () => zoom(0.4)}, "Zoom in"),
    make("button", {onclick: () => zoom(2.5)}, "Zoom out"),
    make("button", {onclick: () => view(0, Infinity)}, "All"), " ",
    ...distinct(rows, 5).flatMap(category => [key(colourOf(category), category), " "])),
  make("p", {className: "dim"}, "Drag to move, and hold Ctrl to zoom by the wheel; or use W, A, S and D.",
    rows.every(row => row[4] === 1) ? null : ` Its ${rows.reduce((sum, row) => sum + row[4], 0)} events ` +
      "are too many to draw singly, so neighbours are joined; --start and --end make a page of a part."));
}

function bars(rows, columns) {
  const shown = rows.slice(0, 15), longest = most(shown.map(row => Math.abs(row[1]))) || 1;
  return !rows.length ? null : make("div", {className: "bars"}, ...shown.flatMap(([name, value]) => [
    make("span", {className: "name", title: name}, name),
    make("div", {className: "bar", style: `width: ${100 * Math.abs(value) / longest}%; background: ` +
      (colours.get(name) ?? (value < 0 ? PALETTE[2] : PALETTE[3]))}),
    make("span", {}, show(value, columns[1]))]));
}

// Each row is a number, a length in µs and a part of that length.
function columns(rows) {
  if (rows.length < 2) return null;
  const height = 210, top = most(rows.map(row => Math.max(row[1], row[2]))) || 1;
  const yOf = value => 8 + (1 - value / top) * (height - BOTTOM - 8);
  return make("div", {}, canvasOf(height, (pen, width) => {
    const each = (width - LEFT) / rows.length;
    for (const tick of ticks(0, top, 4)) {
      rule(pen, LEFT, yOf(tick), width, 1);
      label(pen, duration(tick * 1e3), LEFT - 6, yOf(tick) + 4, "right");
    }
    for (const at of [1, 2]) {
      pen.fillStyle = PALETTE[2 - at];
      rows.forEach((row, index) => pen.fillRect(LEFT + index * each, yOf(row[at]),
        Math.max(each - (each > 4), 1), yOf(0) - yOf(row[at])));
    }
    for (const tick of ticks(0, rows.length - 1, Math.min(rows.length - 1, 6)))
      label(pen, rows[tick][0], LEFT + (tick + 0.5) * each, height - 4, "center");
  }, (x, y, width) => {
    const row = rows[Math.floor((x - LEFT) / (width - LEFT) * rows.length)];
    return row && `Step ${row[0]}: ${duration(row[1] * 1e3)}, GPU busy for ${duration(row[2] * 1e3)}`;
  }), make("p", {}, key(PALETTE[0], "GPU busy"), key(PALETTE[1], "rest of the step")));
}

function roofline(all) {
  const rows = all.filter(row => row[1] > 0 && row[2] > 0), height = 260;
  if (!rows.length) return null;
  const roofOf = row => row[3] > 0 ? row[2] * 100 / row[3] : row[2], longest = most(rows.map(row => row[4]));
  const decades = values => [Math.floor(Math.log10(least(values))), Math.floor(Math.log10(most(values))) + 1];
  const [left, right] = decades(rows.map(row => row[1]));
  const [bottom, top] = decades(rows.flatMap(row => [row[2], roofOf(row)]));
  const xOf = (value, width) => LEFT + (Math.log10(value) - left) / (right - left) * (width - LEFT - 16);
  const yOf = value => 8 + (top - Math.log10(value)) / (top - bottom) * (height - BOTTOM - 8);
  const rated = rows.filter(row => row[3] > 0);
  const bandwidth = most(rated.map(row => roofOf(row) / row[1])), peak = most(rated.map(roofOf));
  return make("div", {}, canvasOf(height, (pen, width) => {
    for (let power = left; power <= right; power++) {
      rule(pen, xOf(10 ** power, width), 8, 1, height - BOTTOM - 8);
      label(pen, Number(`1e${power}`), xOf(10 ** power, width), height - 4, "center");
    }
    for (let power = bottom; power <= top; power++) {
      rule(pen, LEFT, yOf(10 ** power), width - LEFT - 16, 1);
      label(pen, Number(`1e${power}`), LEFT - 6, yOf(10 ** power) + 4, "right");
    }
    pen.strokeStyle = themed("--text");
    pen.beginPath();
    for (const x of rated.length ? [10 ** left, peak / bandwidth, 10 ** right] : [])
      pen.lineTo(xOf(x, width), yOf(Math.min(x * bandwidth, peak)));
    pen.stroke();
    for (const row of rows) {
      Object.assign(pen, {globalAlpha: 0.65, fillStyle: PALETTE[row[3] !== null && row[3] < 25 ? 3 : 0]});
      pen.beginPath();
      pen.arc(xOf(row[1], width), yOf(row[2]), 2.5 + 9 * Math.sqrt(row[4] / longest), 0, 7);
      pen.fill();
    }
  }, (x, y, width) => {
    const row = rows.find(row => Math.hypot(xOf(row[1], width) - x, yOf(row[2]) - y) < 7);
    return row && `${row[0]} ${row[5] ?? ""}\n${show(row[2], {})} TFLOPS/s` +
      (row[3] === null ? "" : `, ${show(row[3], {})}% of its roofline`) + `, ${duration(row[4] * 1e3)} in all`;
  }), make("p", {className: "dim"}, "TFLOPS/s over FLOPs a byte; area is time, and the line the highest roof. ",
    key(PALETTE[3], "under 25% of its own")));
}

function heat(rows, columns) {
  if (!rows.length) return null;
  const [ys, xs] = [0, 1].map(at => distinct(rows, at).sort((a, b) => a - b));
  const [yAt, xAt] = [ys, xs].map(values => new Map(values.map((value, at) => [value, at])));
  const each = Math.min(22, 420 / ys.length), top = most(rows.map(row => row[2])) || 1;
  const height = ys.length * each + BOTTOM;
  return make("div", {}, canvasOf(height, (pen, width) => {
    const size = (width - LEFT) / xs.length;
    pen.fillStyle = themed("--loss");
    for (const [y, x, value] of rows) {
      pen.globalAlpha = 0.05 + 0.95 * value / top;
      pen.fillRect(LEFT + xAt.get(x) * size, yAt.get(y) * each, size - (size > 6), each - (each > 6));
    }
    for (let at = 0; at < ys.length; at += Math.ceil(14 / each))
      label(pen, `${columns[0].name} ${ys[at]}`, 0, at * each + Math.max(each / 2 + 4, 9), "left");
    label(pen, `${columns[1].name} ${xs[0]}`, LEFT, height - 4, "left");
    label(pen, xs.at(-1), width, height - 4, "right");
  }, (x, y, width) => {
    const row = rows.find(row => row[0] === ys[Math.floor(y / each)] &&
      row[1] === xs[Math.floor((x - LEFT) / (width - LEFT) * xs.length)]);
    return row && row.map((value, at) => `${columns[at].name} ${show(value, columns[at])}`).join(", ");
  }), make("p", {}, key(themed("--loss"), show(top, columns[2]))));
}

function histograms(rows) {
  return !rows.length ? null : make("div", {className: "histograms"}, ...distinct(rows, 0).map(name => {
    const bins = rows.filter(row => row[0] === name), top = most(bins.map(bin => bin[2])), height = 76;
    return make("div", {}, make("span", {className: "name", title: name}, name),
      canvasOf(height, (pen, width) => {
        const each = width / bins.length, floor = height - 16;
        pen.fillStyle = PALETTE[0];
        bins.forEach(([, , calls], at) => calls &&
          pen.fillRect(at * each, floor, each - 1, -Math.max((floor - 4) * calls / top, 2)));
        rule(pen, 0, floor, width, 1);
        label(pen, duration(bins[0][1]), 0, height - 3, "left");
        label(pen, duration(bins.at(-1)[1]), width, height - 3, "right");
      }, (x, y, width) => {
        const bin = bins[Math.floor(x / width * bins.length)];
        return bin && `${bin[2]} calls from ${duration(bin[1])}`;
      }));
  }));
}

const charts = {cards, timeline, bars, columns, roofline, heat, histograms};  // in the page's order
