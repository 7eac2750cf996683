// What each category of work looks like, on a light and on a dark page.

/** @type {Record<string, [light: string, dark: string]>} */
const PALETTE = {
  GEMM: ["#2f6fdb", "#5b9bff"],
  Attention: ["#8e44c9", "#c084fc"],
  COMM: ["#d62f2f", "#ff5c5c"],
  Convolution: ["#0f9bab", "#3fdbe8"],
  MoE: ["#e0559f", "#ff9ed0"],
  StateSpace: ["#5b2a6e", "#a358b8"],
  Elementwise: ["#2e9e44", "#4fd06a"],
  Reduction: ["#b08c00", "#f2dc4b"],
  Normalization: ["#e8700a", "#ff9838"],
  Softmax: ["#a3195b", "#e8479b"],
  Pooling: ["#17553a", "#b5f5c0"],
  Quantization: ["#232f9c", "#6a66f0"],
  Optimizer: ["#7a4516", "#b5763a"],
  Sampling: ["#8f82ee", "#d6d2ff"],
  Memory: ["#5f7010", "#8fa32a"],
  "Copies and fills": ["#255f78", "#2f8f96"],
  Other: ["#8a8f98", "#9aa0a9"],

  // The host's events are paler, so that the GPU's work stands out.
  Range: ["#f0cf85", "#7d6226"],
  Operator: ["#b3c9ea", "#3d5a86"],
  "Runtime call": ["#eab3c6", "#864259"],
  Python: ["#bddbb8", "#3c6340"],
  "Your code": ["#9fd396", "#35703b"],
  "Library code": ["#d5d9df", "#474e59"],
  "Host event": ["#d5d9df", "#474e59"],
  "Marks of the GPU": ["#d5d9df", "#474e59"],
  Step: ["#cfc8ec", "#554b8a"],
};

/**
 * The classes of the critical path, with their words.
 * @type {Record<string, [string, string]>}
 */
const PATH_CLASSES = {
  compute: ["GEMM", "Kernels"],
  communication: ["COMM", "Communication"],
  copy: ["Convolution", "Copies"],
  host: ["Normalization", "The host"],
  launch: ["Elementwise", "Launches"],
  "waiting for a rank": ["Attention", "Waiting for a rank"],
  untraced: ["Other", "Not in the trace"],
};

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} category or class of the path */
const pairOf = category => PALETTE[PATH_CLASSES[category]?.[0] ?? category] ?? PALETTE.Other;

/**
 * For a canvas.
 * @param {string} category
 */
export const colourOf = category => pairOf(category)[Number(darkScheme.matches)];

/**
 * For an element, which then follows the scheme by itself.
 * @param {string} category
 */
export const cssColourOf = category => `light-dark(${pairOf(category).join(", ")})`;

/** @param {string} name */
export const pathClassTitle = name => PATH_CLASSES[name]?.[1] ?? name;

/**
 * One of page.css's.
 * @param {"back" | "panel" | "text" | "dim" | "line" | "accent" | "loss"} name
 */
export const themed = name =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {string} colour "#rrggbb" */
const channelsOf = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));

/**
 * Black or white, whichever can be read on it.
 * @param {string} colour
 */
export function inkOn(colour) {
  const [red, green, blue] = channelsOf(colour).map(value => (value / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000000" : "#ffffff";
}

/** @param {string} from @param {string} to @param {number} share of `to` */
export function mixed(from, to, share) {
  const ends = channelsOf(to);
  return (
    "#" +
    channelsOf(from)
      .map((value, at) =>
        Math.round(value + (ends[at] - value) * share)
          .toString(16)
          .padStart(2, "0"),
      )
      .join("")
  );
}

/**
 * A program's own kernels share a category, so each name has its own grey.
 * @param {{category: string, short: string}} event
 */
export function shadeOf({category, short}) {
  if (category !== "Other") return colourOf(category);
  let hash = 0;
  for (let at = 0; at < short.length; at++) hash = (31 * hash + short.charCodeAt(at)) % 7;
  return mixed(colourOf(category), darkScheme.matches ? "#ffffff" : "#000000", hash / 10);
}
