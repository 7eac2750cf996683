"""The collector beside a bare insert, and the wait for the outputs after the program's exit."""
import argparse
import contextlib
import sqlite3
import time
from functools import partial
from pathlib import Path

from .analyzer import make_database
from .frame import Bench, Failed, Figures, Word, print_table
from .tracer import COUNT_OPS, OLDER_DRIVER, Workload, choose_release, whole_bursts


def insert_alone(bench: Bench, kernels: int) -> Figures:
    path = bench.scratch / "floor.db"
    make_database(path, 0)
    usage = bench.measure([bench.build / "tests/bench/insert_floor", path, kernels])
    path.unlink()
    return {"collector_ns": usage.cpu_s * 1e9 / kernels}


def wait_after_exit(bench: Bench, command: Path, program: list[Word]) -> Figures:
    ended = bench.scratch / "ended"
    bench.measure([command, "trace", "-o", "run.db", "sh", "-c", '"$@" && : >ended', "-", *program],
                  {"LD_PRELOAD": bench.build / "tests/simgpu/libsimgpu.so", "SIMGPU_KERNEL_NS": 0,
                   **OLDER_DRIVER})
    waited = time.time() - ended.stat().st_mtime
    with contextlib.closing(sqlite3.connect(bench.scratch / "run.db")) as database:
        if not database.execute(COUNT_OPS).fetchone()[0]:
            raise Failed(f"{command} recorded nothing; was it built for this release of ROCm?")
    for output in "run.db", "run.json.gz", "run_summary.txt":
        (bench.scratch / output).unlink()
    return {"wait_s": waited}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes those of the tracer's and the analyzer's benchmarks."""


def run(bench: Bench) -> None:
    simgpu, count = bench.build / "tests/simgpu", whole_bursts(bench.options.dispatches)
    program: list[Word] = [simgpu / choose_release(bench) / "hsa_bench", simgpu / "kernels.hsaco"]
    costs = bench.medians({"bare insert": partial(insert_alone, bench, count),
                           "rtl": Workload(bench, program, count).ours})
    floor = costs["bare insert"]["collector_ns"]
    print_table(f"Storing {count:,} kernels", ["", "CPU ns each", "x floor"],
                [[name, f"{row['collector_ns']:.0f}", f"{row['collector_ns'] / floor:.2f}"]
                 for name, row in costs.items()])

    commands = {"rtl": bench.rtl, "rocm-trace-lite": bench.options.rocm_trace_lite_command}
    waits = bench.medians({name: partial(wait_after_exit, bench, command, [*program, count])
                           for name, command in commands.items() if command})
    print_table(f"From the exit after {count:,} kernels to all three outputs",
                ["", "wall s", "ratio"],
                [[name, f"{row['wait_s']:.2f}", f"{row['wait_s'] / waits['rtl']['wait_s']:.1f}"]
                 for name, row in waits.items()])
