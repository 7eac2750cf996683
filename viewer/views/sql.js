// A box for SQL, as `rtl query` takes it.
import {aside, facts, make, showLatest} from "viewer/dom.js";
import * as state from "viewer/state.js";
import {tableView} from "viewer/views/table.js";

const EXAMPLE = `select name, count(*) as calls, sum(duration_ns) as total_ns, median(duration_ns) as median_ns
from kernels group by name order by total_ns desc limit 20`;

/** @param {import("viewer/book.js").Row[]} rows of the schema */
function schemaView(rows) {
  return [...Map.groupBy(rows, row => row.table)].map(([name, [table, ...columns]]) =>
    make(
      "details",
      {},
      make("summary", {}, make("code", {}, name), ` ${table.meaning}`),
      facts(columns.map(column => [column.column, column.meaning])),
    ),
  );
}

/** @param {import("viewer/page.js").Page} page */
export async function sqlView({server}) {
  if (!server) return [];
  const answer = make("div", {id: "answer"}),
    show = showLatest(answer);
  const box = make("textarea", {
    ariaLabel: "SQL",
    rows: 5,
    spellcheck: false,
    value: state.text("sql") || EXAMPLE,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    },
  });
  box.dataset.first = "";
  const run = () =>
    show(async () => {
      const book = await server.query(box.value),
        table = await book.table("result");
      return [
        ...book.contents.remarks.map(remark => make("p", {className: "notice"}, remark)),
        table && tableView(table, {}),
      ];
    });
  const form = make(
    "form",
    {
      onsubmit(/** @type {Event} */ event) {
        event.preventDefault();
        state.remember({sql: box.value});
        run();
      },
    },
    box,
    make(
      "p",
      {className: "tools"},
      make("button", {className: "main"}, "Run"),
      make("span", {className: "dim"}, "or Ctrl+Enter"),
    ),
  );
  if (state.text("sql")) run();
  return [
    form,
    answer,
    make("h2", {}, "Tables"),
    ...schemaView(await (await server.schema()).records("schema")),
    aside("Each sheet is a table too, by its name."),
  ];
}
