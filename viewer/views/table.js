// A table that can be sorted and searched, and whose rows open.
import {aside, button, facts, fill, make} from "viewer/dom.js";
import {cell, count, counted} from "viewer/format.js";
import {matcherOf} from "viewer/matching.js";

/** @import {Cell, Table} from "viewer/book.js" */
/** @import {Child} from "viewer/dom.js" */

/**
 * @typedef {object} Settings
 * @property {string} [filter]
 * @property {number | null} [sort] 1 + the column, negative for descending
 * @property {number | null} [row] which is open
 * @property {(changes: import("viewer/state.js").Changes) => void} [onChange]
 * @property {(row: number) => Child[]} [linksOf]
 */

const ROWS_AT_ONCE = 200;
const collator = new Intl.Collator("en", {numeric: true});

/**
 * Numbers come before texts, and empty cells last in either direction.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return direction * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
}

/**
 * The rows to show, in their order.
 * @param {Table} table
 * @param {Settings} settings
 */
function chosenRows({rows, heading: {columns}}, {filter, sort}) {
  const matches = matcherOf(filter ?? ""),
    at = Math.abs(sort ?? 0) - 1;
  const chosen = [...rows.keys()].filter(
    index => !filter || rows[index].some((value, column) => matches(cell(value, columns[column]))),
  );
  return columns[at]
    ? chosen.sort((a, b) => compare(rows[a][at], rows[b][at], Math.sign(sort ?? 0)))
    : chosen;
}

/**
 * Every cell in full, with its meaning.
 * @param {Table} table
 * @param {number} index
 * @param {Child[]} links
 */
function opened({rows, heading: {columns}}, index, links) {
  return make(
    "tr",
    {className: "opened"},
    make(
      "td",
      {colSpan: columns.length},
      make(
        "div",
        {},
        make("p", {className: "links"}, ...links),
        facts(
          columns.map((column, at) => [
            column.name,
            rows[index][at] !== null && [
              cell(rows[index][at], column),
              column.about && make("span", {className: "dim"}, ` — ${column.about}`),
            ],
          ]),
        ),
      ),
    ),
  );
}

/** @param {Table} table @param {Settings} settings */
export function tableView(table, settings) {
  const {columns, name} = table.heading;
  const body = make("tbody"),
    status = make("span", {className: "dim", role: "status"});
  const search = make("input", {
    type: "search",
    placeholder: "Text or pattern",
    value: settings.filter ?? "",
    ariaLabel: `Search ${name}`,
    oninput: () => change({filter: search.value}),
  });
  let limit = ROWS_AT_ONCE + Math.max(chosenRows(table, settings).indexOf(settings.row ?? -1), 0);
  const more = button("Show more", () => {
    limit *= 4;
    show();
  });

  /** @param {Pick<Settings, "filter" | "sort" | "row">} changes */
  function change(changes) {
    Object.assign(settings, changes);
    settings.onChange?.(changes);
    show();
  }

  /** @param {number} index */
  function rowOf(index) {
    const isOpen = index === settings.row;
    const texts = table.rows[index].map((value, at) => table.short(cell(value, columns[at])));
    const opener = make("button", {type: "button", ariaExpanded: String(isOpen)}, texts[0] || "–");
    const row = make(
      "tr",
      {
        className: isOpen ? "chosen" : "",
        onclick() {
          if (String(getSelection())) return;
          change({row: isOpen ? null : index});
          /** @type {HTMLElement | null} */ (body.querySelector(`[data-row="${index}"]`))?.focus();
        },
      },
      ...texts.map((text, at) =>
        make(
          "td",
          {className: typeof table.rows[index][at] === "number" ? "number" : ""},
          at ? text : opener,
        ),
      ),
    );
    opener.dataset.row = String(index);
    if (isOpen) opener.dataset.first = "";
    return isOpen ? [row, opened(table, index, settings.linksOf?.(index) ?? [])] : [row];
  }

  const headings = columns.map((column, at) =>
    make(
      "th",
      {
        scope: "col",
        className: table.rows.some(row => typeof row[at] === "number") ? "number" : "",
      },
      button(
        column.name || "–",
        () => change({sort: settings.sort === -at - 1 ? at + 1 : -at - 1}),
        {title: column.about},
      ),
    ),
  );

  function show() {
    const chosen = chosenRows(table, settings);
    body.replaceChildren();
    for (const index of chosen.slice(0, limit)) body.append(...rowOf(index));
    headings.forEach((heading, at) => {
      heading.ariaSort =
        settings.sort === at + 1 ? "ascending" : settings.sort === -at - 1 ? "descending" : null;
    });
    fill(
      status,
      settings.filter ? `${count(chosen.length)} of ` : "",
      counted(table.rows.length, "row"),
      chosen.length > limit && `; the first ${count(limit)} are shown`,
    );
    more.hidden = chosen.length <= limit;
  }

  show();
  const meanings = facts(columns.map(column => [column.name, column.about]));
  return make(
    "div",
    {className: "table"},
    make("p", {className: "tools"}, search, status),
    make(
      "div",
      {className: "sheet"},
      make("table", {}, make("thead", {}, make("tr", {}, ...headings)), body),
    ),
    more,
    table.rows.length > 0 && aside("Choose a row to see all of it."),
    meanings && make("details", {}, make("summary", {}, "What the columns mean"), meanings),
  );
}
