"""rtl view on a long trace: its first picture, zooms and pans, and its memory."""
import argparse
import json
import re
import sqlite3
import statistics
import subprocess
import time
import urllib.parse
import urllib.request
from contextlib import closing
from pathlib import Path
from typing import Any

from .analyzer import BARE_SCAN
from .frame import Bench, Failed, Figures, existing_path, print_table
from .questions import INDEX, database

PIXELS = 2100  # what the page asks for in a window of 1,400
ZOOM, PANS, RANGES = 0.5, 3, 3
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--view-trace", type=existing_path, metavar="PATH",
                        help="a database to view, in place of one with --long-kernels")


def scan(trace: Path) -> Figures:
    started = time.perf_counter()
    with closing(sqlite3.connect(f"{trace.as_uri()}?mode=ro", uri=True)) as connection:
        connection.execute(BARE_SCAN).fetchall()
    return {"wall_s": time.perf_counter() - started}


def ask(url: str, question: str, parameters: dict[str, int]) -> Any:
    with OPENER.open(f"{url}{question}?{urllib.parse.urlencode(parameters)}") as reply:
        answer = json.load(reply)
    if "error" in answer:
        raise Failed(f"rtl view answers {question} with: {answer['error']}")
    return answer


def move_about(url: str, end_ns: int) -> list[float]:
    """From the whole trace down to a microsecond, with pans at each zoom."""
    times, length = [], float(end_ns)
    while (length := length * ZOOM) > 1000:
        for pan in range(PANS):
            start = int((end_ns - length) * (pan + 1) / (PANS + 1))
            started = time.perf_counter()
            ask(url, "bars", {"from": start, "to": start + int(length), "pixels": PIXELS})
            times.append(time.perf_counter() - started)
    return times


def use(url: str, pid: int, started: float) -> Figures:
    OPENER.open(url).read()
    bars = ask(url, "bars", {"pixels": PIXELS})["data"][0]["rows"]
    timeline_s = time.perf_counter() - started
    ask(url, "report", {})
    findings_s = time.perf_counter() - started
    end_ns = max(start + length for _, _, start, length, *_ in bars)
    moves = move_about(url, end_ns)
    for part in range(RANGES):
        ask(url, "report", {"from": end_ns * part // RANGES, "to": end_ns * (part + 1) // RANGES})
    ask(url, "totals", {})
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return {"timeline_s": timeline_s, "findings_s": findings_s, "slowest_s": max(moves),
            "usual_s": statistics.median(moves), "peak_mb": int(peak_kb) / 1024}


def view(rtl: Path, trace: Path) -> Figures:
    started = time.perf_counter()
    with subprocess.Popen([rtl, "view", trace], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as server:
        assert server.stdout and server.stderr
        try:
            if not (url := server.stdout.readline().strip()):
                raise Failed(f"rtl view did not start\n{server.stderr.read()}")
            return use(url, server.pid, started)
        finally:
            server.terminate()


def run(bench: Bench) -> None:
    kernels, trace = bench.options.long_kernels, bench.options.view_trace
    title = trace.name if trace else f"{kernels:,} kernels"
    trace = trace or database(bench, kernels, INDEX)
    results = bench.medians({"scan": lambda: scan(trace), "view": lambda: view(bench.rtl, trace)})
    floor, ours = results["scan"]["wall_s"], results["view"]
    times = {"SQLite's bare scan": floor, "until the timeline": ours["timeline_s"],
             "until the findings too": ours["findings_s"], "median zoom or pan": ours["usual_s"],
             "slowest zoom or pan": ours["slowest_s"]}
    print_table(f"rtl view of {title}, with a peak of {ours['peak_mb']:.0f} MB",
                ["", "wall s", "ratio"],
                [[name, f"{each:.3f}", f"{each / floor:.3f}"] for name, each in times.items()])
