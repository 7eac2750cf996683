"""summary and convert on a big database, and the kernel report, beside a floor and the peers."""
import argparse
import contextlib
import shutil
import sqlite3
import sys
from functools import partial
from pathlib import Path
from typing import Mapping, Optional, Sequence

from .frame import REPOSITORY, Bench, Figures, Word, existing_path, positive_number, print_table

BEGINNING = """
INSERT INTO rocpd_metadata (tag, value) VALUES ('rtl::format_version', '2');
INSERT INTO rocpd_string VALUES (2, 'KernelExecution'), (3, 'KernelDispatch'), (4, 'submission'),
  (5, 'hsa'), (6, 'UserMarker'), (7, 'range');
"""

# Two GPUs of two queues each, 50 kernel names of about 80 characters, a range every 100 kernels.
FILL = """
INSERT INTO rocpd_string VALUES (8, 'step');
CREATE TEMP VIEW number AS
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {kernels}) SELECT i FROM n;
INSERT INTO rocpd_string SELECT 100 + i,
  'void model::layers::kernel_' || i || '<float, 128, model::Tile<64, 64> >(float const*, float*)'
  FROM number LIMIT 50;
INSERT INTO rtl_symbol SELECT id, string, '', 64, 0, 32, 0, 0 FROM rocpd_string WHERE id >= 100;
INSERT INTO rtl_process (id, pid, ppid, name, start, end, mode, runtime)
    VALUES (1, 1000, 1, 'model', 0, 0, 'lite', '');
INSERT INTO rtl_queue VALUES (0, 0, 1000, 'compute'), (0, 1, 1000, 'compute'),
  (1, 0, 1000, 'compute'), (1, 1, 1000, 'compute');
CREATE TEMP VIEW launch AS SELECT i, 2 + i + i / 100 AS id, 1 + i / 100 * 101 AS range,
  86400000000000 + i * 5000 + i * 7919 % 997 AS time, 100 + i % 50 AS name FROM number;
INSERT INTO rocpd_op SELECT id, i % 2, i / 2 % 2, i / 4, time + 9000,
  time + 11000 + i * 104729 % 16001, name, 2, '', range, id, id, name, time FROM launch;
INSERT INTO rtl_launch SELECT id, 1000, 1000, 3, 4, 5, '', 256 * id, 1, 1, 256, 1, 1, 0, 0, id, id,
  0 FROM rtl_symbol;
INSERT INTO rtl_api SELECT range, 1000, 1000, time - 1000, time + 497000, 6, 7, 6, 8, 0, 0
  FROM launch WHERE i % 100 = 0;
"""

ROCPROF_908 = "corpus/tracelens/rocprof_908/908_results.json.gz"
BARE_SCAN = "SELECT count(*), sum(end - start), sum(gpuId + description_id) FROM rocpd_op"


def fill_database(path: Path, sql: str) -> None:
    schema = "".join((REPOSITORY / f"analyzer/export/rpd/{name}.sql").read_text()
                     for name in ("schema", "compact"))
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                               f"BEGIN; {schema} {BEGINNING} {sql} COMMIT;")


def make_database(path: Path, kernels: int, more_sql: str = "") -> None:
    fill_database(path, FILL.format(kernels=kernels) + more_sql)


def compare(bench: Bench, title: str, commands: Mapping[str, Optional[Sequence[Word]]]) -> None:
    """Ratios are to the first command. One that is None is left out."""
    def measure(command: Sequence[Word]) -> Figures:
        return bench.measure(command).figures()

    results = bench.medians({name: partial(measure, command)
                             for name, command in commands.items() if command})
    base = next(iter(results.values()))
    print_table(title, ["", "wall s", "ratio", "CPU s", "ratio", "peak MB"], [
        [name, f"{each['wall_s']:.3f}", f"{each['wall_s'] / base['wall_s']:.2f}",
         f"{each['cpu_s']:.3f}", f"{each['cpu_s'] / base['cpu_s']:.2f}", f"{each['peak_mb']:.0f}"]
        for name, each in results.items()])


def tile_database(bench: Bench, kernels: int) -> Path:
    """Real kernels without their launches, in rocm-trace-lite's layout."""
    path = bench.scratch / "tiled.db"
    bench.measure([sys.executable, bench.shared / "tools/tile_trace.py", bench.shared / ROCPROF_908,
                   path, kernels])
    return path


def compare_database_commands(bench: Bench, path: Path, what: str) -> None:
    kernels, peer = bench.options.kernels, bench.options.rocm_trace_lite_command
    sqlite = shutil.which("sqlite3")
    compare(bench, f"summary of {kernels:,} {what}", {
        "rtl": [bench.rtl, "summary", path],
        "bare SQLite scan": [sqlite, path, BARE_SCAN] if sqlite else None,
        "rocm-trace-lite": [peer, "summary", path] if peer else None,
    })
    convert: list[Word] = ["convert", path, "-o", "trace.json.gz"]
    compare(bench, f"convert {kernels:,} {what} to .json.gz", {
        "rtl": [bench.rtl, *convert],
        "rocm-trace-lite": [peer, *convert] if peer else None,
    })


def compare_kernel_reports(bench: Bench) -> None:
    trace = bench.shared / ROCPROF_908
    peer = bench.options.tracelens_rocprof
    for form, output in ("CSV", "--output_csvs_dir=out"), ("xlsx", "--output_xlsx_path=out.xlsx"):
        options: list[Word] = ["--profile_json_path", trace, "--kernel_details",
                               "--short_kernel_study", output]
        compare(bench, f"kernel report on rocprof_908, as {form}", {
            "rtl": [bench.rtl, "report", "kernels", *options],
            "TraceLens": [peer, *options] if peer else None,
        })


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernels", type=positive_number, default=1_000_000,
                        help="size of the analyzer's database (default: 1000000)")
    parser.add_argument("--rocm-trace-lite-command", type=existing_path, metavar="PATH",
                        help="rocm-trace-lite's own rtl command, to measure beside ours")
    parser.add_argument("--tracelens-rocprof", type=existing_path, metavar="PATH",
                        help="TraceLens's TraceLens_generate_perf_report_rocprof, likewise")


def run(bench: Bench) -> None:
    make_database(bench.scratch / "trace.db", bench.options.kernels)
    compare_database_commands(bench, bench.scratch / "trace.db", "kernels with launches")
    compare_database_commands(bench, tile_database(bench, bench.options.kernels), "real kernels")
    compare_kernel_reports(bench)
