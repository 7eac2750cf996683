"""Reports on a trace whose ranges each have a text of their own, and on one with a single text."""
import argparse
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from .frame import REPOSITORY, Bench, Figures, positive_number, print_table

# {} stands for the input.
COMMANDS = ["compare {} {}", "report {} -o page.html", "report {} -o sheets.xlsx", "explain {}",
            "report pytorch {} -o sheets.json", "diff {} {}"]

# Each request is a range with one kernel. Its text is string 100 + i * :distinct.
FILL = [
    "INSERT INTO rocpd_metadata (tag, value) VALUES ('rtl::format_version', '1')",
    "INSERT OR REPLACE INTO rocpd_string VALUES (1, ''), (2, 'UserMarker'), (3, 'range'), "
    "(4, 'KernelDispatch'), (5, 'submission'), (6, 'hsa'), (7, 'KernelExecution'), (8, 'gemm')",
    "CREATE TEMP TABLE request AS WITH RECURSIVE each(i) AS "
    "(SELECT 1 UNION ALL SELECT i + 1 FROM each WHERE i < :count) SELECT i FROM each",
    "INSERT OR IGNORE INTO rocpd_string SELECT 100 + i * :distinct, "
    "printf('request %08x', i * 2654435761 % 4294967296) FROM request",
    "INSERT INTO rocpd_api (id, pid, tid, start, end, apiName_id, category_id, domain_id, args_id, "
    "correlation_id) SELECT 2 * i, 1, 1, 1000 * i, 1000 * i + 900, 2, 3, 2, 100 + i * :distinct, 0 "
    "FROM request UNION ALL SELECT 2 * i + 1, 1, 1, 1000 * i + 50, 1000 * i + 50, 4, 5, 6, 1, "
    "2 * i + 1 FROM request ORDER BY 1",
    "INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id, roctxId, "
    "correlation_id) SELECT 2 * i + 1, 0, 0, 1000 * i + 100, 1000 * i + 600, 8, 7, 2 * i, "
    "2 * i + 1 FROM request",
    "INSERT INTO rocpd_api_ops (id, api_id, op_id) SELECT id, id, id FROM rocpd_op"]


def make_requests(path: Path, count: int, distinct: bool) -> Path:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript((REPOSITORY / "analyzer/export/rpd/schema.sql").read_text())
        for statement in FILL:
            database.execute(statement, {"count": count, "distinct": distinct})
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
