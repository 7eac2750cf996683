"""Reports on a trace whose ranges each have a text of their own, and on one with a single text."""
import argparse
from functools import partial
from pathlib import Path

from .analyzer import fill_database
from .frame import Bench, Figures, positive_number, print_table

# {} stands for the input.
COMMANDS = ["compare {} {}", "report {} -o page.html", "report {} -o sheets.xlsx", "explain {}",
            "report pytorch {} -o sheets.json", "diff {} {}"]

# Each request is a range with one kernel. Its text is string 100 + i * distinct.
FILL = """
INSERT INTO rocpd_string VALUES (8, 'gemm');
CREATE TEMP VIEW request AS
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count}) SELECT i FROM n;
INSERT OR IGNORE INTO rocpd_string
  SELECT 100 + i * {distinct}, printf('request %08x', i * 2654435761 % 4294967296) FROM request;
INSERT INTO rtl_symbol VALUES (8, 'gemm', '', 64, 0, 32, 0, 0);
INSERT INTO rtl_launch VALUES (8, 1, 1, 3, 4, 5, '', 256, 1, 1, 256, 1, 1, 0, 0, 8, 8, 0);
INSERT INTO rtl_queue VALUES (0, 0, 1, 'compute');
INSERT INTO rocpd_op SELECT 2 * i + 1, 0, 0, i, 1000 * i + 100, 1000 * i + 600, 8, 2, '', 2 * i,
  2 * i + 1, 2 * i + 1, 8, 1000 * i + 50 FROM request;
INSERT INTO rtl_api
  SELECT 2 * i, 1, 1, 1000 * i, 1000 * i + 400, 6, 7, 6, 100 + i * {distinct}, 0, 0 FROM request;
"""


def make_requests(path: Path, count: int, distinct: bool) -> Path:
    fill_database(path, FILL.format(count=count, distinct=int(distinct)))
    return path


def measure(bench: Bench, command: str, path: Path) -> Figures:
    return bench.measure([bench.rtl, *(word.format(path) for word in command.split())]).figures()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--marker-texts", type=positive_number, default=1_000_000, metavar="N",
                        help="ranges in each trace (default: 1000000)")


def run(bench: Bench) -> None:
    count, rows = bench.options.marker_texts, []
    inputs = {name: make_requests(bench.scratch / f"{name}.db", count, name == "many")
              for name in ("one", "many")}
    for command in COMMANDS:
        one, many = bench.medians({name: partial(measure, bench, command, path)
                                   for name, path in inputs.items()}).values()
        rows.append([command.replace(" {}", ""), f"{one['cpu_s']:.2f}", f"{many['cpu_s']:.2f}",
                     f"{many['cpu_s'] / one['cpu_s']:.2f}",
                     f"{many['peak_mb'] / one['peak_mb']:.2f}"])
    print_table(f"{count:,} ranges with one text, and with a text each",
                ["", "CPU s", "CPU s", "ratio", "ratio of memory"], rows)
