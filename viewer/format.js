// Numbers as people read them.

/** @param {number} value @param {number} base @param {string[]} units */
function inUnits(value, base, units) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= base - 0.5; unit++) value /= base;
  const size = Math.abs(value);
  return `${value.toFixed(!unit || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

/**
 * Rounded as the terminal rounds it.
 * @param {number} ns
 */
export const duration = ns => inUnits(ns, 1000, ["ns", "µs", "ms", "s"]);

/** @param {number} value */
export const bytes = value => inUnits(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

/** @param {number} value */
export const count = value => value.toLocaleString("en", {maximumFractionDigits: 1});

/**
 * "1 kernel", "2 kernels"
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/** @param {string} text of `value` @param {number} value */
export const signed = (text, value) => (value > 0 ? `+${text}` : text);

/** @param {number} value */
export const real = value =>
  Number.isInteger(value)
    ? String(value)
    : Math.abs(value) < 1
      ? String(Number(value.toPrecision(3)))
      : value.toFixed(2);

/**
 * A time since the first event, to within `stepNs`.
 * @param {number} ns
 */
export function moment(ns, stepNs = 1000, largestNs = ns) {
  const [power, unit] = largestNs >= 1e9 ? [9, "s"] : largestNs >= 1e6 ? [6, "ms"] : [3, "µs"];
  const decimals = Math.max(power - Math.floor(Math.log10(Math.max(stepNs, 1))), 0);
  return `${(ns / 10 ** power).toFixed(decimals)} ${unit}`;
}

/**
 * A line for the terminal spells µs as "us".
 * @param {string} line
 */
export const withMicro = line => line.replace(/(?<=\d )us\b/g, "µs");

/**
 * A place in the code, with its file's own folder alone.
 * @param {string} place
 */
export const withShortPath = place => place.replace(/[^\s(]*\/([^\s/]+\/[^\s/]+\.\w+[:(]\d)/, "$1");

/** @param {string} text */
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string | number | null} value @param {{unit?: string}} column */
export function cell(value, {unit}) {
  if (typeof value !== "number") return value ?? "";
  return unit === "ns" ? duration(value) : unit === "B" ? bytes(value) : real(value);
}

/**
 * As a shell takes it.
 * @param {string[]} words
 */
export const commandLine = words =>
  words
    .map(word => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
