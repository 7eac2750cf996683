"""CPU time that tracing adds to a dispatch and to a call, on the simulated GPU."""
import argparse
import contextlib
import json
import os
import sqlite3
import sys
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Callable, Mapping, Sequence

from .frame import (Bench, Failed, Figures, Unavailable, Usage, Word, existing_path, need,
                    positive_number, print_table)

FLOOR = "floor (polled)"
UNTRACED = "untraced"
SLOW_KERNEL_NS = 50_000
BURST = 500  # as in tests/simgpu/examples/bench.h
# A driver without event ages. With them ROCr 7 spins on a core under the floor and the peer, and
# not under rtl, which would hide what is measured here.
OLDER_DRIVER = {"SIMGPU_KFD_MINOR": "13"}

COUNT_OPS = "SELECT count(*) FROM rocpd_op"
COUNT_KERNELS = ("SELECT sum(ifnull(kernels, 1)) FROM op"
                 " LEFT JOIN rtl_batch ON name = description")
COUNT_CALLS = "SELECT count(*) FROM rtl_api"


@dataclass
class Workload:
    bench: Bench
    command: Sequence[Word]  # without its last word, the count
    count: int
    kernel_ns: int = 0
    env: Mapping[str, str] = field(default_factory=dict)
    warm_up: int = 1  # events before those that are timed

    def untraced(self) -> Figures:
        return self._figures(self._measure([], {}))

    def floor(self, mode: str = "polled") -> Figures:
        return self._figures(self._measure([], {"HSA_TOOLS_LIB": self._simgpu("libfloor_tool.so"),
                                                "FLOOR_MODE": mode}))

    def ours_without_events(self, *options: str) -> Figures:
        return self._with_collector(self._trace(*options))

    def ours(self, *options: str, counter: str = COUNT_KERNELS) -> Figures:
        """A run that dropped events would look cheap, so it fails."""
        usage = self._trace(*options)
        size = (self.bench.scratch / "trace.db").stat().st_size
        recorded = self._take_recorded_share("trace.db", counter)
        if recorded < 1:
            raise Failed(f"rtl recorded only {recorded:.1%} of {self.count} events\n{usage.err}")
        return {**self._with_collector(usage), "recorded": recorded, "bytes": size / self.count}

    def peer(self, library: Path) -> Figures:
        usage = self._measure([], {"HSA_TOOLS_LIB": library, "RTL_OUTPUT": "peer.db",
                                   "LD_PRELOAD": f"{library} {self._simgpu('libsimgpu.so')}"})
        return {**self._figures(usage),
                "recorded": self._take_recorded_share("peer.db", COUNT_OPS)}

    def _with_collector(self, usage: Usage) -> Figures:
        return {**self._figures(usage), "collector_ns": usage.own_cpu_s * 1e9 / self.count}

    def _trace(self, *options: str) -> Usage:
        return self._measure([self.bench.rtl, "trace", "--no-timeline", *options, "--"], {})

    def _simgpu(self, name: str) -> Path:
        return self.bench.build / "tests/simgpu" / name

    def _measure(self, launcher: Sequence[Word], env: Mapping[str, Word]) -> Usage:
        return self.bench.measure([*launcher, *self.command, self.count], {
            "LD_PRELOAD": self._simgpu("libsimgpu.so"), "SIMGPU_KERNEL_NS": self.kernel_ns,
            "SIMGPU_LOG": "", **OLDER_DRIVER, **self.env, **env})

    @staticmethod
    def _figures(usage: Usage) -> Figures:
        pairs = (word.split("=") for word in usage.out.split() if "=" in word)
        return {name: float(value) for name, value in pairs}

    def _take_recorded_share(self, name: str, counter: str) -> float:
        path = self.bench.scratch / name
        if not path.exists():
            raise Failed(f"the traced run left no {name}")
        with contextlib.closing(sqlite3.connect(path)) as database:
            recorded: int = database.execute(counter).fetchone()[0]
        for leftover in self.bench.scratch.glob(f"{name}*"):
            leftover.unlink()
        return recorded / (self.warm_up + self.count)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tracer")
    group.add_argument("--rocm-trace-lite", type=existing_path, metavar="LIBRTL_SO",
                       help="also measure rocm-trace-lite, given the path of its librtl.so")
    group.add_argument("--runtime", metavar="RELEASE",
                       help="the ROCm release to run on, such as 5.2 (default: the build's newest)")
    group.add_argument("--dispatches", type=positive_number, default=200_000, metavar="N",
                       help="dispatches or calls in a run; a tenth as many slow kernels "
                            "(default: 200000)")


def choose_release(bench: Bench) -> str:
    path = need(bench.build / "tests/build.json", "run scripts/test.sh")
    facts = json.loads(path.read_text())
    if facts["sanitize"]:
        raise Unavailable(f"{bench.build} is a sanitizer build")
    releases: list[str] = [runtime["release"] for runtime in facts["runtimes"]]
    if not releases:
        raise Unavailable("the build has no ROCm runtime: run scripts/test.sh")
    release: str = bench.options.runtime or max(
        releases, key=lambda text: [int(number) for number in text.split(".")])
    if release not in releases:
        raise Unavailable(f"the build has no ROCm {release}, only {', '.join(releases)}")
    return release


def whole_bursts(count: int) -> int:
    return max(count // BURST, 1) * BURST


def optional(figures: Figures, key: str, form: str) -> str:
    return format(figures[key], form) if key in figures else ""


def against_floor(row: Figures, floor: Figures) -> list[str]:
    return [text for key in ("submit_ns", "total_ns")
            for text in (f"{row[key]:.0f}", f"{row[key] / floor[key]:.2f}")]


def compare_dispatches(title: str, workload: Workload) -> None:
    contenders: dict[str, Callable[[], Figures]] = {
        UNTRACED: workload.untraced, FLOOR: workload.floor, "rtl": workload.ours,
        "rtl -m lite": partial(workload.ours, "-m", "lite"),
        "rtl --keep-last 2M": partial(workload.ours_without_events, "--keep-last=2M")}
    if peer := workload.bench.options.rocm_trace_lite:
        contenders["rocm-trace-lite"] = partial(workload.peer, peer)
    medians = workload.bench.medians(contenders)
    floor = medians[FLOOR]
    print_table(
        f"{title}: {workload.count} dispatches, CPU ns each",
        ["", "submit", "x floor", "total", "x floor", "collector", "all x floor", "bytes",
         "recorded"],
        [[name, *against_floor(row, floor), optional(row, "collector_ns", ".0f"),
          f"{(row['total_ns'] + row.get('collector_ns', 0)) / floor['total_ns']:.2f}",
          optional(row, "bytes", ".0f"), optional(row, "recorded", ".1%")]
         for name, row in medians.items()])


def compare_paused(title: str, workload: Workload) -> None:
    medians = workload.bench.medians({
        "floor (forwards only)": partial(workload.floor, "pass"),
        "rtl --paused": partial(workload.ours_without_events, "--paused")})
    floor = medians["floor (forwards only)"]
    print_table(
        f"{title}, paused: {workload.count} dispatches, CPU ns each",
        ["", "submit", "x floor", "total", "x floor"],
        [[name, *against_floor(row, floor)] for name, row in medians.items()])


def compare_calls(workload: Workload, function: str, option: str) -> None:
    medians = workload.bench.medians({
        UNTRACED: workload.untraced,
        "rtl": workload.ours_without_events,
        f"rtl {option}": partial(workload.ours, option, counter=COUNT_CALLS)})
    base = medians[UNTRACED]
    print_table(
        f"{workload.count} calls of {function}, CPU ns each",
        ["", "call", "added", "total", "added", "collector", "recorded"],
        [[name, f"{row['submit_ns']:.0f}", f"{row['submit_ns'] - base['submit_ns']:+.0f}",
          f"{row['total_ns']:.0f}", f"{row['total_ns'] - base['total_ns']:+.0f}",
          optional(row, "collector_ns", ".0f"), optional(row, "recorded", ".1%")]
         for name, row in medians.items()])


def compare_sites(bench: Bench, release: str, count: int) -> None:
    """What stacks and shapes add to a trace that is otherwise the same."""
    simgpu = bench.build / "tests/simgpu"
    runtime = next(each for each in json.loads((bench.build / "tests/build.json").read_text())[
        "runtimes"] if each["release"] == release)
    python = Path(f"{runtime['root']}/usr/bin/python3" if runtime["root"] else sys.executable)
    script = Path(__file__).parents[2] / "tests/simgpu/examples/python_bench.py"
    cases: dict[str, tuple[Workload, dict[str, str], dict[str, str]]] = {
        "50 Python frames": (
            Workload(bench, [python, script, simgpu / "kernels.hsaco", runtime["hip"], 50], count,
                     warm_up=BURST),
            {}, {"RTL_TRACE": "python_stacks"}),
        "80 native frames": (Workload(bench, [simgpu / release / "hip_bench", 80], count),
                             {}, {"RTL_TRACE": "native_stacks"})}
    if (simgpu / release / "rocblas").exists():
        cases["the shape of a GEMM"] = (
            Workload(bench, [simgpu / release / "rocblas"], whole_bursts(count // 4)),
            {"RTL_MODE": "lite", "RTL_TRACE": "hip_work"},
            {"RTL_MODE": "lite", "RTL_TRACE": "hip_work,shapes"})
    rows = []
    for name, (workload, without, with_them) in cases.items():
        medians = bench.medians({"without": replace(workload, env=without).ours,
                                 "with": replace(workload, env=with_them).ours})
        before, after = medians["without"], medians["with"]
        rows.append([name, f"{before['submit_ns']:.0f}",
                     *(f"{after[key] - before[key]:+.{digits}f}" for key, digits in (
                         ("submit_ns", 0), ("collector_ns", 0), ("bytes", 1)))])
    print_table("Stacks and shapes: CPU ns and bytes for each launch",
                ["", "submit without", "added", "collector", "bytes"], rows)


def run(bench: Bench) -> None:
    release = choose_release(bench)
    programs = bench.build / "tests/simgpu" / release
    hsa_bench = [programs / "hsa_bench", bench.build / "tests/simgpu/kernels.hsaco"]
    count = whole_bursts(bench.options.dispatches)
    print(f"\nROCm {release} on the simulated GPU, {os.cpu_count()} cores, "
          f"medians of {bench.options.rounds} interleaved runs")
    compare_dispatches("hsa_bench", Workload(bench, hsa_bench, count))
    compare_paused("hsa_bench", Workload(bench, hsa_bench, 5 * count))
    compare_dispatches("hsa_bench with 50 µs kernels",
                       Workload(bench, hsa_bench, whole_bursts(count // 10), SLOW_KERNEL_NS))
    compare_dispatches("hip_bench", Workload(bench, [programs / "hip_bench"], count))
    compare_dispatches(f"hip_graph_bench, replays of {BURST} kernels",
                       Workload(bench, [programs / "hip_graph_bench"], count, warm_up=BURST))
    compare_sites(bench, release, count)
    compare_calls(Workload(bench, [programs / "hip_call_bench"], count), "hipGetDevice",
                  "--hip-trace")
    compare_calls(Workload(bench, [programs / "hsa_call_bench"], count), "hsa_agent_get_info",
                  "--hsa-trace")
