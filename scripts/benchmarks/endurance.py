"""Memory and spool space of a long run of 8 processes with 4 threads, against a short one."""
import argparse
import contextlib
import os
import sqlite3
import subprocess
import time
from pathlib import Path

from .frame import Bench, Failed, Figures, positive_number, print_table
from .tracer import choose_release

PROCESSES, THREADS = 8, 4
SAMPLE_INTERVAL_S = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("endurance").add_argument(
        "--long-run", type=positive_number, default=10_000_000, metavar="N",
        help="kernels in the long run; the short one has a tenth (default: 10000000)")


def descendants(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        listing = Path(f"/proc/{pid}/task/{pid}/children").read_text()
        children = [int(word) for word in listing.split()]
        return children + [each for child in children for each in descendants(child)]
    return []


def private_mb(pid: int) -> float:
    """Without the spools, which are shared and counted apart."""
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                return int(line.split()[1]) / 1024
    return 0


def size_mb(folder: Path, pattern: str) -> float:
    total = 0
    for path in folder.glob(pattern):
        with contextlib.suppress(OSError):
            total += path.stat().st_blocks * 512
    return total / 2**20


def storm(bench: Bench, release: str, kernels: int) -> Figures:
    simgpu = bench.build / "tests/simgpu"
    each = max(kernels // (PROCESSES * THREADS), 1)
    command = [bench.rtl, "trace", "--no-timeline", simgpu / release / "hsa_scenarios",
               simgpu / "kernels.hsaco", "storm", each, PROCESSES]
    peaks = dict.fromkeys(["process", "collector", "spools", "backlog"], 0.0)
    started = time.perf_counter()
    job = subprocess.Popen([str(word) for word in command], cwd=bench.scratch,
                           stderr=subprocess.DEVNULL,
                           env={**os.environ, "LD_PRELOAD": str(simgpu / "libsimgpu.so"),
                                "SIMGPU_LOG": ""})
    lock = bench.scratch / "trace.db.lock"
    while job.poll() is None:
        with contextlib.suppress(OSError, IndexError):
            spools = Path(lock.read_bytes().split(b"\n")[2].decode())
            now = {"process": max(map(private_mb, descendants(job.pid)), default=0),
                   "collector": private_mb(job.pid), "spools": size_mb(spools, "*.spool"),
                   "backlog": size_mb(bench.scratch, "*.rtl-backlog")}
            peaks = {name: max(peak, now[name]) for name, peak in peaks.items()}
        time.sleep(SAMPLE_INTERVAL_S)
    if job.returncode:
        raise Failed(f"the job ended with status {job.returncode}")
    wall_s = time.perf_counter() - started
    with contextlib.closing(sqlite3.connect(bench.scratch / "trace.db")) as database:
        (recorded,) = database.execute("SELECT count(*) FROM rocpd_op").fetchone()
        (verdict,) = database.execute("PRAGMA quick_check").fetchone()
    if verdict != "ok":
        raise Failed(f"the database is damaged: {verdict}")
    launched = each * PROCESSES * THREADS
    return {"launched": launched, "missing": launched - recorded, **peaks,
            "database": size_mb(bench.scratch, "trace.db"), "seconds": wall_s}


def run(bench: Bench) -> None:
    release = choose_release(bench)
    short, long = (storm(bench, release, bench.options.long_run // part) for part in (10, 1))
    print_table(
        f"{PROCESSES} processes of {THREADS} threads on ROCm {release}, one run each; peaks in MB",
        ["", *short],
        [["short", *(f"{value:.0f}" for value in short.values())],
         ["long", *(f"{value:.0f}" for value in long.values())],
         ["ratio", *(f"{long[key] / short[key]:.2f}" if short[key] else "" for key in short)]])
