// All that a view shows is in the URL's fragment, so that a link restores it.
import {make} from "viewer/dom.js";

/** @typedef {Record<string, string | number | null | undefined>} Changes no value removes one */

const WRITE_DELAY_MS = 150; // browsers limit how often the URL may change

let current = new URLSearchParams(location.hash.slice(1));
let writing = 0;

/**
 * "" if it is not set.
 * @param {string} name
 */
export const text = name => current.get(name) ?? "";

/**
 * None unless it has `count` of them.
 * @param {string} name
 * @param {number} count
 */
export function numbers(name, count) {
  const values = text(name)
    .split(",")
    .map(part => (part ? Number(part) : NaN));
  return values.length === count && values.every(Number.isFinite) ? values : null;
}

/** @param {string} name */
export const number = name => numbers(name, 1)?.[0] ?? null;

/** @param {Changes} changes */
function changed(changes) {
  const state = new URLSearchParams(current);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === "") state.delete(name);
    else state.set(name, String(value));
  }
  return state;
}

/** @param {URLSearchParams} state */
const fragmentOf = state => `#${String(state).replaceAll("%2C", ",")}`;

function write() {
  clearTimeout(writing);
  history.replaceState(null, "", fragmentOf(current));
}

/**
 * For what a view has done by itself. It adds nothing to the history.
 * @param {Changes} changes
 */
export function remember(changes) {
  current = changed(changes);
  clearTimeout(writing);
  writing = setTimeout(write, WRITE_DELAY_MS);
}

/**
 * Shows another view, from which the browser can go back.
 * @param {Changes} changes
 */
export function go(changes) {
  write();
  history.pushState(null, "", fragmentOf(changed(changes)));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Lets the browser go back to what is shown now. */
export function keepInHistory() {
  write();
  history.pushState(null, "", fragmentOf(current));
}

/** @param {() => void} show */
export function onNavigation(show) {
  addEventListener("popstate", () => {
    clearTimeout(writing);
    current = new URLSearchParams(location.hash.slice(1));
    show();
  });
}

/** @param {string} words @param {Changes} changes @param {Record<string, unknown>} [more] */
export function link(words, changes, more) {
  return make(
    "a",
    {
      href: fragmentOf(changed(changes)),
      ...more,
      onclick(/** @type {MouseEvent} */ event) {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(changes);
      },
    },
    words,
  );
}
