"""--metrics-only: CPU for a kernel against the floor, and memory and disk over a long run."""
import argparse
import json
import os
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any

from .endurance import descendants, private_mb, size_mb
from .frame import Bench, Failed, Figures, positive_number, print_table
from .tracer import FLOOR, Workload, choose_release, whole_bursts

KERNELS_IN_RANGE = 100
SAMPLE_INTERVAL_S = 0.2
JOB_ID = f"bench-{os.getpid()}"
TRIGGERS = "--dump-on=step:1000000x,idle:1h,kernel:1h,marker:never"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("metrics").add_argument(
        "--metered-kernels", type=positive_number, default=100_000_000, metavar="N",
        help=f"kernels in the long run, with a new marker text for each {KERNELS_IN_RANGE} "
             "(default: 100000000)")


def compare(title: str, workload: Workload) -> list[list[str]]:
    medians = workload.bench.medians({
        FLOOR: workload.floor,
        "--metrics-only": partial(workload.ours_without_events, "--metrics-only"),
        "with triggers": partial(workload.ours_without_events, "--metrics-only", TRIGGERS)})
    floor_ns = medians.pop(FLOOR)["total_ns"]
    return [[f"{title}, {name}", f"{floor_ns:.0f}", f"{row['total_ns']:.0f}",
             f"{row['collector_ns']:.0f}",
             f"{(row['total_ns'] + row['collector_ns']) / floor_ns:.2f}"]
            for name, row in medians.items()]


def totals_of(bench: Bench) -> list[Any]:
    return [sample for sample in json.loads(bench.measure([bench.rtl, "metrics", "--json"]).out)[
        "metrics"] if sample["labels"].get("job_id") == JOB_ID]


def look_at(bench: Bench, job: "subprocess.Popen[bytes]", spools: Path) -> Figures:
    samples = totals_of(bench)

    def total(name: str) -> float:
        return float(sum(each["value"] for each in samples if each["name"] == f"rtl_{name}_total"))
    in_spools = size_mb(spools, "*/*.spool")
    return {"kernels": total("kernels"), "lost": total("lost_events"), "series": len(samples),
            "process": max(map(private_mb, descendants(job.pid)), default=0),
            "collector": private_mb(job.pid), "spools": in_spools,
            "other files": size_mb(spools, "*/*") - in_spools + size_mb(bench.scratch, "trace*")}


def long_run(bench: Bench, release: str) -> None:
    simgpu, spools = bench.build / "tests/simgpu", bench.scratch / "spools"
    ranges = max(bench.options.metered_kernels // KERNELS_IN_RANGE, 1)
    kernels = ranges * KERNELS_IN_RANGE
    command = [bench.rtl, "trace", "--metrics-only", f"--label=job_id={JOB_ID}",
               simgpu / release / "hsa_script", simgpu / "kernels.hsaco", f"repeat:{ranges}",
               "push:step #", f"gemm:{KERNELS_IN_RANGE - 1}", "softmax", "pop", "again", "wait",
               "touch:done", "until:go"]
    job = subprocess.Popen([str(word) for word in command], cwd=bench.scratch, env={
        **os.environ, "LD_PRELOAD": str(simgpu / "libsimgpu.so"), "SIMGPU_LOG": "",
        "SIMGPU_KERNEL_NS": "10", "RTL_SPOOL_DIR": str(spools)})
    looks: list[Figures] = []
    is_done = False
    while job.poll() is None and not is_done:
        is_done = (bench.scratch / "done").exists()
        time.sleep(SAMPLE_INTERVAL_S * (1 + 5 * is_done))
        looks.append(look_at(bench, job, spools))
    (bench.scratch / "go").touch()
    if job.wait() or looks[-1]["kernels"] != kernels:
        raise Failed(f"the job ended with status {job.returncode}, and counted "
                     f"{looks[-1]['kernels']:.0f} of {kernels} kernels")
    rows = []
    for percent in 10, 50, 100:
        so_far = [look for look in looks if look["kernels"] <= kernels * percent / 100] or looks[:1]
        rows.append([f"up to {percent}%", *(
            f"{max(look[key] for look in so_far):.{0 if column < 3 else 1}f}"
            for column, key in enumerate(looks[0]))])
    print_table(f"{kernels:,} kernels in {ranges:,} ranges with a text each; peaks, in MB",
                ["", *looks[0]], rows)


def run(bench: Bench) -> None:
    release = choose_release(bench)
    programs = bench.build / "tests/simgpu" / release
    count = whole_bursts(20 * bench.options.dispatches)  # several laps of the flight recorder
    workloads = {"hsa_bench": [programs / "hsa_bench", programs.parent / "kernels.hsaco"],
                 "hip_bench": [programs / "hip_bench"],
                 "hip_graph_bench": [programs / "hip_graph_bench"]}
    print_table(f"ROCm {release}, {count} kernels, medians of {bench.options.rounds}; CPU ns each",
                ["", "floor", "process", "collector", "all x floor"],
                [row for name, command in workloads.items()
                 for row in compare(name, Workload(bench, command, count))])
    long_run(bench, release)
