// The page's frame and its sheets. Text goes in only as text nodes, never as markup.
"use strict";
const contents = JSON.parse(document.getElementById("contents").textContent);
const ROWS_AT_ONCE = 200;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(child => child !== null));
  return element;
}

// A sheet is parsed when it is first wanted, so that big ones do not delay the page.
function rowsOf(index) {
  const table = contents.tables[index];
  if (!table.rows) {
    const {rows, texts} = JSON.parse(document.getElementsByClassName("rows")[index].textContent);
    table.rows = rows.map(row => row.map(cell => Array.isArray(cell) ? texts[cell[0]] : cell));
  }
  return table.rows;
}

function duration(ns) {
  const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(
    ([scale]) => Math.abs(ns) >= scale) || [1, "ns"];
  return `${Number((ns / scale).toPrecision(3))} ${unit}`;
}

function show(value, column) {
  if (typeof value !== "number") return value ?? "";
  if (column.isDuration) return duration(value);
  return Number.isInteger(value) ? String(value) :
    Math.abs(value) < 1 ? String(Number(value.toPrecision(3))) : value.toFixed(2);
}

// Numbers come before texts, and empty cells last in either direction.
function compare(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}
const collator = new Intl.Collator("en", {numeric: true});

// Names are full of brackets, so a search finds its text as typed, and also as a pattern if it is one.
function matcherOf(wanted) {
  const isIn = text => text.toLowerCase().includes(wanted.toLowerCase());
  try {
    const pattern = new RegExp(wanted, "i");
    return text => isIn(text) || pattern.test(text);
  } catch {
    return isIn;
  }
}

function sheetView(index) {
  const {columns, count} = contents.tables[index];
  let rows = rowsOf(index), limit = ROWS_AT_ONCE;
  const body = make("tbody", {onclick: event => event.target.classList.toggle("open")});
  const status = make("span", {className: "dim"});
  const search = make("input", {type: "search", placeholder: "Text or pattern",
    ariaLabel: "Search this sheet", oninput: fill});
  const more = make("button", {onclick() { limit *= 4; fill(); }}, "Show more");

  function fill() {
    const matches = matcherOf(search.value);
    const found = rows.filter(row => !search.value || row.some(
      (cell, at) => matches(show(cell, columns[at]))));
    body.replaceChildren(...found.slice(0, limit).map(row => make("tr", {}, ...row.map((cell, at) =>
      make("td", {className: typeof cell === "number" ? "number" : ""}, show(cell, columns[at]))))));
    status.textContent = ` ${found.length} of ${rows.length} rows` +
      (count > rows.length ? `, the first of ${count}; a workbook or CSV has them all` : "");
    more.hidden = found.length <= limit;
  }

  const headings = columns.map((column, at) => make("th", {title: column.about, tabIndex: 0, onkeydown(event) {
    if (event.key === "Enter") this.click();
  }, onclick() {
    const direction = this.getAttribute("aria-sort") === "descending" ? 1 : -1;
    headings.forEach(heading => heading.removeAttribute("aria-sort"));
    this.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    rows = [...rows].sort((a, b) => compare(a[at], b[at], direction));
    fill();
  }}, column.name));
  fill();
  return make("div", {}, search, status, make("div", {className: "sheet", tabIndex: 0},
    make("table", {}, make("thead", {}, make("tr", {}, ...headings)), body)), more);
}

function sheetsView() {
  const place = make("div");
  const tabs = contents.tables.flatMap((table, index) => table.hidden ? [] : make("button", {
    onclick() {
      tabs.forEach(tab => tab.setAttribute("aria-pressed", tab === this));
      place.replaceChildren(sheetView(index));
    }}, table.name));
  tabs[0]?.click();
  return make("section", {id: "sheets"}, make("h2", {}, "Sheets"), make("nav", {}, ...tabs), place);
}

function chartView(chart) {
  const table = contents.tables[chart.table];
  const places = chart.columns.map(name => table.columns.findIndex(column => column.name === name));
  const rows = rowsOf(chart.table).map(row => places.map(place => row[place] ?? null));
  const picture = charts[chart.kind](rows, places.map(place => table.columns[place] ?? {}));
  const isWide = ["cards", "timeline", "histograms"].includes(chart.kind);
  return picture && make("section", {className: `chart-${chart.kind} ${isWide ? "wide" : ""}`},
    make("h2", {}, chart.title), picture);
}

function showPage() {
  const order = Object.keys(charts), lines = texts => texts.map(text => make("p", {}, text));
  const sorted = [...contents.charts].sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  document.title = contents.title;
  document.body.append(make("main", {},
    make("h1", {}, contents.title), ...lines(contents.headlines),
    make("div", {className: "dim"}, ...lines(contents.remarks.slice(0, 1))),
    contents.remarks.length < 2 ? null : make("details", {className: "dim"},
      make("summary", {}, `More notes (${contents.remarks.length - 1})`),
      ...lines(contents.remarks.slice(1))),
    make("div", {className: "charts"}, ...sorted.map(chartView)), sheetsView()), tip);
}
