#!/usr/bin/python3
"""Stands for AMD's rocprofv3. It logs its words, runs the command and writes made-up CSV files.

It takes the options of the release that ROCPROFV3_RELEASE names, and refuses any other."""
import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

KERNELS = ["gemm", "softmax", "gemm"]
RELEASES = ["6.2", "6.3", "7.0", "newest"]
RELEASE = RELEASES.index(os.environ.get("ROCPROFV3_RELEASE", "newest"))
UNLISTED = ["suppress-marker-preload", "readlink", "realpath", "benchmark-mode"]

# What each release added: switches, options with a value, and those with a list.
ADDED = [
    ("sys-trace hip-trace hip-runtime-trace hip-compiler-trace marker-trace kernel-trace "
     "memory-copy-trace scratch-memory-trace hsa-trace hsa-core-trace hsa-amd-trace "
     "hsa-image-trace hsa-finalizer-trace stats mangled-kernels truncate-kernels",
     "input output-file output-directory log-level", "output-format preload"),
    ("runtime-trace rccl-trace kokkos-trace summary summary-per-domain kernel-rename "
     "suppress-marker-preload",
     "summary-output-file summary-units kernel-include-regex kernel-exclude-regex perfetto-backend "
     "perfetto-buffer-size perfetto-buffer-fill-policy perfetto-shmem-size-hint",
     "pmc summary-groups kernel-iteration-range"),
    ("memory-allocation-trace rocdecode-trace rocjpeg-trace pc-sampling-beta-enabled output-config "
     "selected-regions group-by-queue disable-signal-handlers advanced-thread-trace "
     "att-serialize-all readlink realpath",
     "extra-counters pc-sampling-unit pc-sampling-method pc-sampling-interval rocm-root "
     "sdk-version sdk-soversion agent-index minimum-output-data collection-period-unit "
     "benchmark-mode att-target-cu att-simd-select att-buffer-size att-shader-engine-mask "
     "att-perfcounters att-perfcounter-ctrl att-activity",
     "collection-period att-library-path"),
    ("kfd-trace rocshmem-trace hipfile-trace hip-graph-trace hip-event-trace spm-beta-enabled "
     "kernel-replay-beta-enabled selected-regions-ref-count process-sync att-no-intercept "
     "att-no-detail att-perfcounter-target-only",
     "replay-mode spm-sample-interval spm-sample-interval-unit att-consecutive-kernels "
     "att-gpu-index att-resource-mode mpi-world-rank-variable mpi-world-size-variable",
     "spm ompt-trace"),
]
CHOICES = {"output-format": ["csv", "json", "pftrace", "otf2", "rocpd"][:3 + RELEASE],
           "log-level": ["fatal", "error", "warning", "info", "trace", "env",
                         "config"][:5 + RELEASE]}


def parse(words):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    switch = ({"nargs": "?", "const": "1", "metavar": "BOOL"} if RELEASE else
              {"action": "store_true"})
    parser.add_argument("-L", "--list-avail" if RELEASE > 1 else "--list-metrics", dest="lists",
                        **switch)
    for added in ADDED[:RELEASE + 1]:
        for names, kind in zip(added, (switch, {}, {"nargs": "+"})):
            for name in names.split():
                choices = {"choices": CHOICES[name]} if name in CHOICES else {}
                parser.add_argument(f"--{name}", **kind, **choices,
                                    help=argparse.SUPPRESS if name in UNLISTED else "see --pmc")
    return parser.parse_args(words)


def write(folder, name, header, rows):
    with open(folder / f"1_{name}.csv", "w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows([header.split(), *rows])


def write_as_6_2(folder, counters):
    """Kernels have no dispatch id, and counters no times. The last two are one graph's."""
    launches = list(zip((1, 2, 3), (11, 12, 12), KERNELS))
    write(folder, "kernel_trace",
          "Agent_Id Correlation_Id Kernel_Name Start_Timestamp End_Timestamp",
          [[1, call, kernel, 1000 * number, 1000 * number + 500]
           for number, call, kernel in launches])
    write(folder, "counter_collection",
          "Correlation_Id Dispatch_Id Agent_Id Kernel_Name Counter_Name Counter_Value",
          [[call, number, 1, kernel, name, number * len(name)]
           for number, call, kernel in launches for name in counters])


def write_files(folder, counters, options):
    folder.mkdir(parents=True, exist_ok=True)
    if not RELEASE:
        return write_as_6_2(folder, counters)
    dispatches = [["Agent 1", number, name, 1000 * number, 1000 * number + 500]
                  for number, name in enumerate(KERNELS, 1)]
    columns = "Agent_Id Dispatch_Id Kernel_Name Start_Timestamp End_Timestamp"
    write(folder, "kernel_trace", columns, dispatches)
    if counters:
        write(folder, "counter_collection", columns + " Counter_Name Counter_Value",
              [[*row, name, row[1] * len(name)] for row in dispatches for name in counters])
    if getattr(options, "advanced_thread_trace", None):
        write(folder, "stats_ui_output_agent_1_dispatch_1",
              "CodeObj Vaddr Instruction Hitcount Latency Stall Idle Source",
              [[1, 4096, "s_waitcnt", 4, 80, 64, 0, ""]])
    if getattr(options, "pc_sampling_method", None):
        write(folder, "pc_sampling_stochastic",
              "Sample_Timestamp Exec_Mask Dispatch_Id Instruction Instruction_Comment "
              "Correlation_Id Wave_Issued_Instruction Instruction_Type Stall_Reason Wave_Count",
              [[1, 255, 1, "v_mfma v0, v1", "gemm.cpp:7", 1, 1, "MATRIX", "NONE", 1]] * 2 +
              [[2, 255, 3, "s_waitcnt", "gemm.cpp:9", 3, 0, "NO_INST", "WAITCNT", 1]] * 4 +
              [[3, 255, 1, "s_waitcnt", "gemm.cpp:9", 1, 0, "NO_INST", "ARBITER", 1],
               [4, 255, 2, "s_waitcnt", "", 2, 1, "SCALAR", "NONE", 1]])


def main():
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options = parse(words[:end])
    text = Path(options.input).read_text() if options.input else ""
    with open(os.environ["ROCPROFV3_LOG"], "a") as log:
        print(json.dumps([sys.argv[0], *(text if word == options.input else word
                                         for word in words)]), file=log)
    if options.lists:
        return print("SQ_WAVES")
    passes = ({f"pmc_{number}": line.split()[1:]
               for number, line in enumerate(text.splitlines(), 1)}
              if text.startswith("pmc:") else {"": getattr(options, "pmc", None) or []})
    for name, counters in passes.items():
        if "TOO_MANY" in counters:
            return 6
        status = subprocess.run(words[end + 1:]).returncode
        write_files(Path(options.output_directory or ".", name), counters, options)
    return status


if __name__ == "__main__":
    sys.exit(main())
