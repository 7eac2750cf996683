"""For tests of the collector: jobs that stop halfway, and checks of what they leave."""
import contextlib
import glob
import os
from pathlib import Path

from .process import wait_until
from .truth import lost, recorded_kernels, true_kernels

QUICK = {"SIMGPU_KERNEL_NS": 0}
NO_TIMELINE = ["--no-timeline"]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def bytes_in(folder):
    total = 0
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):
            total += entry.stat().st_size
    return total


def assert_counted(run, count, *causes):
    """Some kernels are there, exactly, and all the others are counted under `causes`."""
    recorded = recorded_kernels(run)
    assert len(run.kernels) == count
    assert recorded and set(recorded) <= set(true_kernels(run))
    assert lost(run) and set(lost(run)) <= set(causes)
    assert len(recorded) + sum(lost(run).values()) == count
    assert run.query("PRAGMA integrity_check") == [("ok",)]


def killed_at_half(runtime, scenario, first, second=0, **settings):
    job = runtime.traced(*scenario("two-halves", first, second), wait=False, **settings)
    wait_until(lambda: "half" in job.out)
    return job


def wait_for_group(job):
    def members():
        # A killed process's first thread may be gone while another still holds its files.
        for status in glob.glob("/proc/[0-9]*/task/*/stat"):
            try:
                state, _, group = Path(status).read_text().rpartition(")")[2].split()[:3]
            except OSError:
                continue
            if int(group) == job.pid and state != "Z":
                yield status
    wait_until(lambda: not any(members()))
