// GPU time by operator or by call stack, and of two runs its difference.
import {most, namedBox} from "viewer/canvas.js";
import {barList} from "viewer/charts/bars.js";
import {plot} from "viewer/charts/plot.js";
import {colourOf, cssColourOf, mixed} from "viewer/colours.js";
import {aside, fill, make, swatch} from "viewer/dom.js";
import {counted, duration, percent, signed, withShortPath} from "viewer/format.js";
import {toEvent} from "viewer/links.js";
import {matcherOf} from "viewer/matching.js";

import * as state from "viewer/state.js";

/**
 * @import {Row, Table} from "viewer/book.js"
 * @import {Page} from "viewer/page.js"
 * @typedef {{row: Row, name: string, short: string, size: number, parent?: FlameNode, children:
 *   FlameNode[]}} FlameNode
 */

const ROW_HEIGHT = 20,
  NARROWEST = 0.5,
  LARGEST_CHANGES = 8;
const SLOWER = "COMM",
  FASTER = "GEMM",
  SAME = "Library code"; // whose colours they take

/**
 * The width of two runs is their sum, so that what is new and what is gone both show.
 * @param {Table} table
 */
function treeOf(table) {
  /** @type {Map<number, FlameNode>} */
  const nodes = new Map();
  for (const row of table.records()) {
    const name = row.kernel ?? row.caller ?? (row.node ? "(no name)" : "All GPU work");
    const parent = row.node ? nodes.get(row.parent) : undefined;
    const node = {
      row,
      name,
      short: table.short(name),
      size: row.time + row.other_time,
      parent,
      children: [],
    };
    parent?.children.push(node);
    nodes.set(row.node, node);
  }
  for (const node of nodes.values()) node.children.sort((a, b) => b.size - a.size);
  return nodes;
}

/** @param {FlameNode} node */
const changeOf = ({row}) => row.other_time - row.time;

/**
 * The focus and its callers are as wide as the picture.
 * @param {FlameNode} focus
 * @param {number} width
 */
function layOut(focus, width) {
  /** @type {{node: FlameNode, x: number, width: number, depth: number}[]} */
  const boxes = [];
  for (let node = focus.parent; node; node = node.parent)
    boxes.unshift({node, x: 0, width, depth: 0});
  boxes.forEach((box, depth) => {
    box.depth = depth;
  });
  boxes.push({node: focus, x: 0, width, depth: boxes.length});
  for (let at = boxes.length - 1; at < boxes.length; at++) {
    let {x} = boxes[at];
    for (const node of boxes[at].node.children) {
      const own = (width * node.size) / focus.size;
      if (own >= NARROWEST) boxes.push({node, x, width: own, depth: boxes[at].depth + 1});
      x += own;
    }
  }
  return boxes.map(box => ({...box, y: box.depth * ROW_HEIGHT + 2, height: ROW_HEIGHT - 1}));
}

/** @param {FlameNode} node @param {FlameNode} root @param {Row[]} runs */
function describe(node, root, runs) {
  const {time, calls, other_time: after} = node.row,
    each = runs[0].steps ? " a step" : "";
  const change = changeOf(node);
  return runs.length < 2
    ? `${node.short}\n${duration(time)} (${percent(time, root.row.time)}) in ${counted(calls, "call")}`
    : `${node.short}\n${duration(time)} → ${duration(after)}${each}: ${signed(duration(change), change)}` +
        ` (${!time ? "new" : !after ? "gone" : signed(percent(change, time), change)})`;
}

/**
 * A change of a half is the full colour.
 * @param {FlameNode} node
 */
function colourOfChange(node) {
  const share = Math.abs(changeOf(node)) / Math.max(node.row.time, node.row.other_time);
  return mixed(
    colourOf(SAME),
    colourOf(changeOf(node) > 0 ? SLOWER : FASTER),
    Math.min(2 * share, 1),
  );
}

/**
 * The callers of kernels, below the focus, that changed most.
 * @param {FlameNode} focus
 * @param {FlameNode} root
 * @param {Row[]} runs
 */
function largestChanges(focus, root, runs) {
  const below = [focus];
  for (const node of below) below.push(...node.children);
  const callers = below.filter(
    node => changeOf(node) && node.children.some(child => child.row.kernel),
  );
  callers.sort((a, b) => Math.abs(changeOf(b)) - Math.abs(changeOf(a)));
  return (
    callers.length > 0 &&
    make(
      "section",
      {},
      make("h2", {}, "Where it changed most"),
      barList(
        callers
          .slice(0, LARGEST_CHANGES)
          .map(node => ({
            name: state.link(
              node.parent?.parent ? `${node.short} in ${node.parent.short}` : node.short,
              {focus: node.row.node},
              {title: describe(node, root, runs)},
            ),
            value: changeOf(node),
            text: signed(duration(changeOf(node)), changeOf(node)),
            colour: cssColourOf(changeOf(node) > 0 ? SLOWER : FASTER),
          })),
      ),
    )
  );
}

/**
 * @param {Page} page
 * @param {Map<number, FlameNode>} nodes
 * @param {Row[]} runs
 * @param {HTMLInputElement} search
 */
function graph(page, nodes, runs, search) {
  const root = /** @type {FlameNode} */ (nodes.get(0)),
    isDifference = runs.length > 1;
  const changes = make("div");
  let focus = root;
  /** @param {FlameNode} node */
  function zoomTo(node) {
    focus = node;
    fill(changes, isDifference && largestChanges(focus, root, runs));
  }
  zoomTo(nodes.get(state.number("focus") ?? 0) ?? root);
  const {element, canvas, words, redraw} = plot({
    label: "Flame graph",
    height: width => most(layOut(focus, width).map(box => box.y)) + ROW_HEIGHT + 2,
    paint(pen, width) {
      const matches = matcherOf(search.value);
      return layOut(focus, width).map(({node, ...box}) => {
        const isLit = matches(node.name),
          {longest_start: start, longest, longest_run: run} = node.row;
        const colour = isDifference ? colourOfChange(node) : colourOf(node.row.category ?? SAME);
        pen.globalAlpha = isLit ? 1 : 0.25;
        namedBox(pen, box, colour, withShortPath(node.short));
        return {
          ...box,
          id: node.row.node,
          text: describe(node, root, runs),
          links: () => [
            page.tracks.some(track => track.run === run) &&
              toEvent(
                {start, duration: longest, run: isDifference ? run : undefined},
                "Show its longest kernel",
              ),
          ],
          open() {
            zoomTo(node);
            state.remember({focus: node.row.node || null});
          },
        };
      });
    },
  });
  canvas.dataset.first = "";
  search.oninput = () => {
    state.remember({match: search.value});
    redraw();
  };
  element.classList.add("flame");
  fill(
    words,
    make(
      "span",
      {className: "dim"},
      isDifference ? "Width is the time of both runs together. " : "Width is summed GPU time. ",
      "Click a box, or press the arrow keys and Enter, to zoom in. The top one zooms out.",
    ),
  );
  return [element, changes];
}

/** @param {FlameNode[]} nodes @param {Row[]} runs */
function legend(nodes, runs) {
  const categories = new Set(nodes.flatMap(node => node.row.category ?? []));
  return make(
    "p",
    {className: "keys"},
    ...(runs.length < 2
      ? [...categories].map(category => swatch(cssColourOf(category), category))
      : [
          swatch(cssColourOf(SLOWER), `Slower in ${runs[1].run} than in ${runs[0].run}`),
          swatch(cssColourOf(SAME), "The same"),
          swatch(cssColourOf(FASTER), "Faster"),
        ]),
  );
}

/** @param {Page} page */
export async function flameView(page) {
  const report = await page.source.report(),
    runs = await report.records("flame_runs");
  const keys = ["operator", "stack"].filter(key => report.heading(`flame_by_${key}`));
  const key = keys.find(each => each === state.text("by")) ?? keys[0];
  const table = await report.table(`flame_by_${key}`);
  if (!table) return [aside("There is no GPU work to show.")];
  const nodes = treeOf(table),
    all = [...nodes.values()];
  const search = make("input", {
    type: "search",
    placeholder: "Text or pattern",
    ariaLabel: "Search the flame graph",
    value: state.text("match"),
  });
  const isPruned = all.some(
    ({row, size, children}) =>
      row.kernel === null &&
      children.reduce((sum, child) => sum + child.size, 0) < size * (1 - 1e-9),
  );
  return [
    make(
      "p",
      {className: "tools"},
      ...keys.map(each =>
        state.link(
          `By ${each}`,
          {by: each, focus: null},
          {className: "choice", ariaCurrent: each === key ? "true" : null},
        ),
      ),
      search,
    ),
    keys.length < 2 &&
      aside(
        "This trace has no call stacks. Record them with ",
        make("code", {}, "rtl trace --stacks"),
        ", or PyTorch's ",
        make("code", {}, "with_stack=True"),
        ".",
      ),
    isPruned && aside("The smallest boxes are left out, and leave gaps in their place."),
    legend(all, runs),
    ...graph(page, nodes, runs, search),
  ];
}
