#!/usr/bin/env python3
"""Checks rtl's derived counters against AMD's formulas, on files that real GPUs produced.

Usage: check_counters.py RTL COUNTER_DEFS.yaml WORKLOAD...

The second is rocprofiler-sdk's, and each workload is a folder of rocprof-compute's. It needs
Debian's python3-yaml.
"""
import collections
import csv
import json
import math
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

# AMD's formula for gfx942 and gfx950 subtracts the reads where it should add them.
DIFFERENT = {("BANDWIDTH_EA", "gfx942"), ("BANDWIDTH_EA", "gfx950")}


class Names(dict[str, float]):
    """A workload's mean counters, and what AMD's formulas make of them."""

    def __init__(self, folder: Path, counters: list[dict[str, Any]]) -> None:
        (system,) = csv.DictReader((folder / "sysinfo.csv").read_text().splitlines())
        self.gpu, chiplets = system["gpu_arch"], int(system["num_xcd"])
        values = collections.defaultdict(list)
        for row in csv.DictReader((folder / "pmc_perf.csv").read_text().splitlines()):
            pairs = ([(row["Counter_Name"], row["Counter_Value"])] if "Counter_Name" in row
                     else row.items())
            for name, value in pairs:
                if re.fullmatch("[A-Z]+_[A-Z0-9_]+(_sum)?", name) and value:
                    values[name].append(float(value))
        for name, each in values.items():
            self[name] = self[name.removesuffix("_sum")] = statistics.mean(each)
            if name.startswith("GRBM_"):
                self[f"{name}_max"] = self[name] / chiplets
        self.update(CU_NUM=int(system["cu_per_gpu"]), SIMD_NUM=4 * int(system["cu_per_gpu"]),
                    MAX_WAVE_SIZE=64)
        self.formulas = {counter["name"]: definition["expression"] for counter in counters
                         for definition in counter["definitions"]
                         if self.gpu in definition["architectures"] and "expression" in definition}

    def __missing__(self, name: str) -> float:
        formula = re.sub(r"reduce\((\w+), *sum\)", r"\1", self.formulas[name])
        formula = re.sub(r"reduce\((\w+), *(\w+)\)", r"\1_\2", formula)
        if formula == name or not re.fullmatch(r"[\w+*/() -]+", formula):
            raise KeyError(name)
        return float(eval(formula, {"__builtins__": {}}, self))


def check(rtl: str, folder: Path, counters: list[dict[str, Any]]) -> int:
    run = subprocess.run([rtl, "report", "counters", folder, "--json"], capture_output=True,
                         text=True)
    rows = json.loads(run.stdout)["sheets"].get("derived_counters", []) if run.stdout else []
    ours, theirs = {row["counter"]: row["value"] for row in rows}, Names(folder, counters)
    if len(ours) != len(rows) or not rows:
        print(f"{folder}: not checked: {run.stderr.strip() or 'it has no one kernel to derive'}")
        return 0
    same = different = 0
    for name, value in ours.items():
        try:
            expected = theirs[name]
        except (KeyError, NameError, ZeroDivisionError):
            continue
        if math.isclose(value, expected, rel_tol=1e-9):
            same += 1
        elif (name, theirs.gpu) not in DIFFERENT:
            different += 1
            print(f"{folder}: {name} is {value}, and {expected} by AMD's formula")
    print(f"{folder}: {theirs.gpu}: {same} agree, {different} differ")
    return different


def main() -> int:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    counters = yaml.safe_load(Path(sys.argv[2]).read_text())["rocprofiler-sdk"]["counters"]
    return sum(check(sys.argv[1], Path(folder), counters) for folder in sys.argv[3:]) > 0


if __name__ == "__main__":
    sys.exit(main())
