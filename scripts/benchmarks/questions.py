"""A group-by, whole reports, a summary from totals, and one second out of a long trace."""
import argparse
import shutil
from pathlib import Path

from .analyzer import BARE_SCAN, compare, make_database
from .frame import Bench, Word, existing_path, positive_number, print_table

GROUP_BY = "select name, count(*), sum({}) from {} group by name order by 3 desc"
# As the collector keeps them.
INDEX = """
INSERT INTO rtl_total SELECT description_id, opType_id, gpuId, count(*), sum(end - start),
  min(end - start), max(end - start), min(start), max(end) FROM rocpd_op GROUP BY 1, 2, 3;
INSERT INTO rtl_busy SELECT gpuId, max(end) - min(start) FROM rtl_total GROUP BY 1;
INSERT INTO rtl_span SELECT 1, id >> 13 << 13, id | 8191, min(start), max(end), count(*)
  FROM rocpd_op GROUP BY id >> 13;
INSERT INTO rtl_span SELECT 0, id >> 13 << 13, id | 8191, min(start), max(end), 0
  FROM rtl_api GROUP BY id >> 13;
""" + "".join(f"CREATE TRIGGER rtl_total_{event} AFTER {event} ON rocpd_op BEGIN "
              "DELETE FROM rtl_total; END;" for event in ("insert", "update", "delete"))
KERNELS_A_SECOND = 200_000


def database(bench: Bench, kernels: int, more_sql: str = "") -> Path:
    make_database(path := bench.scratch / f"questions{kernels}.db", kernels, more_sql)
    return path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--long-kernels", type=positive_number, default=30_000_000, metavar="N",
                        help="in the trace that a second is taken from (default: 30000000)")
    parser.add_argument("--perfetto", type=existing_path, metavar="PATH",
                        help="a folder with Perfetto's trace_processor.wasm, to measure too")


def run(bench: Bench) -> None:
    kernels, peer = bench.options.kernels, bench.options.perfetto
    trace, sqlite = database(bench, kernels), shutil.which("sqlite3")
    timeline = bench.scratch / "questions.pftrace"
    theirs: list[Word] = ["node", bench.shared / "tools/perfetto_check.js", peer, timeline,
                          GROUP_BY.format("dur", "slice")]
    bench.measure([bench.rtl, "convert", trace, "--no-launches", "-o", timeline])
    compare(bench, f"a group-by over {kernels:,} kernels", {
        "rtl query": [bench.rtl, "query", trace, GROUP_BY.format("duration_ns", "kernels")],
        "the same of a .pftrace": [bench.rtl, "query", timeline,
                                   GROUP_BY.format("duration_ns", "kernels")],
        "SQLite": [sqlite, trace, GROUP_BY.format("duration", "rtl_kernel")] if sqlite else None,
        "Perfetto, as WebAssembly": theirs if peer else None})
    compare(bench, f"the critical path of {kernels:,} kernels and launches, and of a tenth", {
        f"{count:,}": [bench.rtl, "report", "critical", database(bench, count // 2)]
        for count in (kernels // 10, kernels)})
    compare(bench, f"all that is worked out from {kernels:,} kernels", {
        "rtl report": [bench.rtl, "report", trace],
        "rtl explain": [bench.rtl, "explain", trace],
        "rtl compare, of two": [bench.rtl, "compare", trace, trace],
        "rtl diff, of two": [bench.rtl, "diff", trace, trace],
        "bare SQLite scan": [sqlite, trace, BARE_SCAN] if sqlite else None})
    summed, lite = database(bench, kernels + 3, INDEX), bench.options.rocm_trace_lite_command
    compare(bench, f"summary of {kernels:,} kernels, from the collector's totals", {
        "rtl": [bench.rtl, "summary", summed],
        "rocm-trace-lite": [lite, "summary", summed] if lite else None})

    longest = bench.options.long_kernels
    second = min(KERNELS_A_SECOND, longest // 3)
    alone, whole = database(bench, second + 1), database(bench, longest + 2, INDEX)
    window = ["--start", f"{longest // 3 * 5}us", "--end", f"{(longest // 3 + second) * 5}us"]
    for command in (["summary"], ["report", "kernels", "--json"]):
        compare(bench, f"{' '.join(command[:2])} of {second:,} kernels out of {longest:,}", {
            "those alone": [bench.rtl, *command, alone],
            "selected": [bench.rtl, *command, whole, *window]})
    usage = bench.measure([bench.rtl, "report", whole])
    print_table(f"report of {longest:,} kernels, run once", ["wall s", "peak MB"],
                [[f"{usage.wall_s:.1f}", f"{usage.peak_mb:,.0f}"]])
