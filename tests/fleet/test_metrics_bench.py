"""The benchmark still runs. What it measures is not judged here."""
import sys

import pytest

from support.build import REPOSITORY
from support.process import run


def test_it_counts_every_kernel_of_its_long_run(build, gpu):
    if build.sanitize:
        pytest.skip("benchmarks refuse a sanitizer build")
    result = run([sys.executable, REPOSITORY / "scripts/bench", "metrics", "--build", build.path,
                  "--rounds=1", "--dispatches=100", "--metered-kernels=20000"],
                 env=build.environment())
    assert result.status == 0, result.err
    assert result.out.splitlines()[-1].split()[:5] == ["up", "to", "100%", "20000", "0"]
