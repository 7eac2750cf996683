"""Bytes a kernel in a .pftrace of a million kernels, and the time to write it."""
import argparse
import json
import sys
from pathlib import Path
from typing import Callable, Sequence

from .frame import Bench, Failed, Figures, Word, need, positive_number, print_table

SOURCE = "corpus/tracelens/rocprof_908/908_results.json.gz"

# The floor reads every column that a kernel's slice shows, and writes nothing.
PEER_SCAN = ("SELECT sum(gpuId + queueId + description_id + opType_id + roctxId + end - start "
             "+ length(completionSignal)) FROM rocpd_op")
OWN_SCAN = ("SELECT sum(gpuId + queueId + description_id + roctxId + o.correlation_id + pid + tid "
            "+ o.end - o.start + o.start - a.start + gridX + gridY + gridZ + workgroupX "
            "+ workgroupY + workgroupZ + groupSegmentSize + privateSegmentSize + symbol_id) "
            "FROM rocpd_op o JOIN rocpd_api_ops link ON link.id = o.id "
            "JOIN rocpd_api a ON a.id = api_id JOIN rocpd_kernelapi ON api_ptr_id = api_id")
# The source has no launches. Each is put a random while before its kernel, which compresses badly.
ADD_LAUNCHES = ("UPDATE rocpd_api SET start = start - 5000 - abs(random() % 50000), "
                "apiName_id = domain_id; UPDATE rocpd_api SET end = start")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pftrace-kernels", type=positive_number, default=1_000_000, metavar="N",
                        help="kernels in the trace that pftrace converts (default: 1000000)")


def compare(bench: Bench, title: str, database: Path, scan: str) -> None:
    count = bench.options.pftrace_kernels

    def contender(command: Sequence[Word], output: str = "") -> Callable[[], Figures]:
        def measure() -> Figures:
            figures = bench.measure(command).figures()
            return {**figures, "bytes": (bench.scratch / output).stat().st_size if output else 0}
        return measure

    outputs = {".pftrace": "out.pftrace", "Chrome JSON, gzipped": "out.json.gz"}
    results = bench.medians({
        "floor: SQLite scans the rows": contender(["sqlite3", "-readonly", database, scan]),
        **{name: contender([bench.rtl, "convert", database, "-o", output], output)
           for name, output in outputs.items()}})
    found = json.loads(bench.measure([bench.rtl, "info", "--json", "out.pftrace"]).out)["kernels"]
    if found != count:
        raise Failed(f"the .pftrace holds {found} kernels, not {count}")
    floor = next(iter(results.values()))
    print_table(f"{count:,} kernels {title}",
                ["", "bytes a kernel", "wall s", "CPU s", "CPU to floor", "peak MB"],
                [[name, f"{each['bytes'] / count:.1f}" if each["bytes"] else "",
                  f"{each['wall_s']:.2f}", f"{each['cpu_s']:.2f}",
                  f"{each['cpu_s'] / floor['cpu_s']:.1f}x", f"{each['peak_mb']:.0f}"]
                 for name, each in results.items()])


def run(bench: Bench) -> None:
    tiler = need(bench.shared / "tools/tile_trace.py", "set RTL_SHARED")
    source = need(bench.shared / SOURCE, "set RTL_SHARED")
    tiled, launched = bench.scratch / "tiled.db", bench.scratch / "launched.db"
    bench.measure([sys.executable, tiler, source, tiled, bench.options.pftrace_kernels, 4])
    compare(bench, "of a real trace, repeated on 4 GPUs", tiled, PEER_SCAN)
    bench.measure([bench.rtl, "convert", tiled, "-o", launched])
    bench.measure(["sqlite3", launched, ADD_LAUNCHES])
    compare(bench, "each with a launch and an arrow", launched, OWN_SCAN)
