// How long the calls of each of the top kernels take.
import {caption, most, rule} from "viewer/canvas.js";
import {plot} from "viewer/charts/plot.js";
import {colourOf} from "viewer/colours.js";
import {make} from "viewer/dom.js";
import {counted, duration} from "viewer/format.js";
import {toMatches} from "viewer/links.js";

/** @param {import("viewer/charts/charts.js").Subject} subject */
export function histogramsChart({table}) {
  const kernels = [...Map.groupBy(table.records(), bin => bin.kernel)];
  return !kernels.length
    ? []
    : [
        make(
          "div",
          {className: "histograms"},
          ...kernels.map(([name, bins]) => {
            const top = most(bins.map(bin => bin.calls));
            const {element} = plot({
              label: `Durations of ${table.short(name)}`,
              height: () => 80,
              paint(pen, width, height) {
                const each = width / bins.length,
                  floor = height - 18;
                rule(pen, 0, floor, width, 1);
                caption(pen, duration(bins[0].from), 0, height - 7, "left");
                caption(pen, duration(bins[bins.length - 1].from), width, height - 7, "right");
                pen.fillStyle = colourOf("GEMM");
                return bins.flatMap(({from, calls}, id) => {
                  if (!calls) return [];
                  pen.fillRect(
                    id * each,
                    floor,
                    each - 1,
                    -Math.max(((floor - 4) * calls) / top, 2),
                  );
                  return {
                    id,
                    x: id * each,
                    y: 3,
                    width: each - 1,
                    height: floor - 3,
                    text: `${counted(calls, "call")} from ${duration(from)}`,
                    links: () => [toMatches(name)],
                  };
                });
              },
            });
            return make(
              "div",
              {},
              make("span", {className: "name", title: name}, table.short(name)),
              element,
            );
          }),
        ),
      ];
}
