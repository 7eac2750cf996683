// What a search finds.

/**
 * Names are full of brackets, so a search finds its text as typed, and also as a pattern if it is
 * one. Case is ignored.
 * @param {string} wanted
 * @returns {(text: string) => boolean}
 */
export function matcherOf(wanted) {
  const lower = wanted.toLowerCase();
  const isIn = (/** @type {string} */ text) => text.toLowerCase().includes(lower);
  try {
    const pattern = new RegExp(wanted, "i");
    return text => isIn(text) || pattern.test(text);
  } catch {
    return isIn;
  }
}

/**
 * The search that finds this name and no longer one.
 * @param {string} name
 */
export const exactly = name => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
