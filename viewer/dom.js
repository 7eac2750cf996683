// Builds elements. Text goes in only as text nodes, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} text @param {() => unknown} onclick @param {Record<string, unknown>} [more] */
export const button = (text, onclick, more) =>
  make("button", {type: "button", onclick, ...more}, text);

/** @param {...Child} children */
export const aside = (...children) => make("p", {className: "dim"}, ...children);

/** @param {unknown} error */
export const problem = error =>
  make(
    "p",
    {className: "notice bad", role: "alert"},
    error instanceof Error ? error.message : String(error),
  );

/**
 * A colour and what it means.
 * @param {string} colour as CSS
 * @param {...Child} meaning
 */
export const swatch = (colour, ...meaning) =>
  make("span", {className: "key"}, make("i", {style: `background: ${colour}`}), ...meaning);

/**
 * Pairs with no value are left out.
 * @param {[string, Child | Child[]][]} pairs
 */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return (
    known.length > 0 &&
    make(
      "dl",
      {},
      ...known.flatMap(([term, value]) => [
        make("dt", {}, term),
        make("dd", {}, ...[value].flat()),
      ]),
    )
  );
}

/**
 * Shows what the latest call gives, or why it failed. The place is busy meanwhile.
 * @param {HTMLElement} place
 * @returns {(content: () => Promise<Child[]> | Child[]) => Promise<void>}
 */
export function showLatest(place) {
  let latest = 0;
  return async content => {
    const turn = ++latest;
    place.ariaBusy = "true";
    const children = await Promise.resolve()
      .then(content)
      .catch(error => [problem(error)]);
    if (turn !== latest) return;
    fill(place, ...children);
    place.ariaBusy = null;
  };
}

export const tip = make("div", {id: "tip", hidden: true});

/**
 * Beside the pointer; no text hides it.
 * @param {string} [text]
 * @param {MouseEvent} [at]
 */
export function showTip(text, at) {
  tip.hidden = !text;
  if (!text || !at) return;
  tip.textContent = text;
  tip.style.left = "0";
  const isBelow = at.clientY + tip.offsetHeight + 24 < innerHeight;
  tip.style.left = `${Math.max(Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 20), 0)}px`;
  tip.style.top = `${isBelow ? at.clientY + 18 : at.clientY - tip.offsetHeight - 10}px`;
}
