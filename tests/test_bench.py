"""The benchmarks still run. What they measure is not judged here."""
import sys

import pytest

from support.build import REPOSITORY
from support.process import run


def test_the_tracer_benchmark_prints_every_contender(build, runtime):
    if build.sanitize:
        pytest.skip("benchmarks refuse a sanitizer build")
    result = run([sys.executable, REPOSITORY / "scripts/bench", "tracer", "--build", build.path,
                  "--runtime", runtime.release, "--rounds=1", "--dispatches=1000"],
                 env=build.environment())
    assert result.status == 0, result.err
    rows = [line.split()[0] for line in result.out.splitlines() if line.startswith("  ")]
    dispatches = ["submit", "untraced", "floor", "rtl", "rtl", "rtl"]
    assert rows == [*dispatches, "submit", "floor", "rtl", *dispatches * 3,
                    "submit", "50", "80", *["the"] * (runtime.release == "7.2"),
                    *["call", "untraced", "rtl", "rtl"] * 2]
