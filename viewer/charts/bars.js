// A list of names, each with a bar.
import {most} from "viewer/canvas.js";
import {cssColourOf} from "viewer/colours.js";
import {aside, make} from "viewer/dom.js";
import {cell, percent, signed} from "viewer/format.js";
import {toRow} from "viewer/links.js";

const MOST_BARS = 10;

/**
 * Bars below 0 go to the left.
 * @param {{name: string | HTMLElement, value: number, text: string, colour: string}[]} bars
 */
export function barList(bars) {
  const left = most([0, ...bars.map(bar => -bar.value)]),
    span = left + most([0, ...bars.map(bar => bar.value)]) || 1;
  return make(
    "div",
    {className: "bars"},
    ...bars.flatMap(({name, value, text, colour}) => [
      make("span", {className: "name"}, name),
      make(
        "div",
        {},
        make("div", {
          className: "bar",
          style:
            `width: ${(100 * Math.abs(value)) / span}%; ` +
            `margin-left: ${(100 * (left + Math.min(value, 0))) / span}%; background: ${colour}`,
        }),
      ),
      make("span", {className: "number"}, text),
    ]),
  );
}

/**
 * The chart's columns are the name and the value.
 * @param {import("viewer/charts/charts.js").Subject} subject
 */
export function barsChart({
  chart: {
    columns: [nameColumn, valueColumn],
  },
  table,
}) {
  const {name: sheet, hidden, columns} = table.heading,
    rows = table.records();
  const column = columns.find(each => each.name === valueColumn) ?? {unit: ""};
  const isChange = valueColumn === "difference",
    isShare = nameColumn === "category";
  const whole = rows.reduce((sum, row) => sum + row[valueColumn], 0);
  if (!rows.length)
    return sheet === "regressions"
      ? [make("p", {}, "No large kernel got slower by more than its noise.")]
      : [];
  const shown = hidden ? rows : rows.slice(0, MOST_BARS);
  return [
    barList(
      shown.map((row, index) => {
        const name = row[nameColumn],
          value = row[valueColumn],
          text = cell(value, column);
        return {
          name: hidden
            ? name
            : Object.assign(toRow(sheet, index, table.short(name)), {title: name}),
          value,
          text: isChange
            ? signed(text, value)
            : isShare
              ? `${text} (${percent(value, whole)})`
              : text,
          colour: cssColourOf(
            isShare ? name : (isChange && value > 0) || sheet === "new" ? "COMM" : "GEMM",
          ),
        };
      }),
    ),
    shown.length < rows.length && aside(toRow(sheet, null, `All ${rows.length} rows`)),
  ];
}
