"""Fixtures for jobs that are always traced."""
import re
import shlex

import pytest

from support.metrics import new_job_id
from support.process import Process, wait_until


@pytest.fixture
def gpu(newest_runtime):
    return newest_runtime


@pytest.fixture
def start(gpu):
    """start(options, *words) gives a job of hsa_script, or of `shell`, once it has touched `ready`.

    A job of the shell then waits for the file `go`. Its `.id` is its label job_id.
    """
    def start_job(options, *words, shell=None, on=gpu, ready="ready", **settings):
        job_id = new_job_id()
        command = (["sh", "-c", f"{shell}\ntouch ready; until [ -e go ]; do sleep 0.02; done"]
                   if shell else on.script(*words))
        job = on.traced(*command, options=[f"--label=job_id={job_id}", *shlex.split(options)],
                        wait=False, **settings)
        job.id = job_id
        wait_until(lambda: (job.folder / ready).exists() or job.popen.poll() is not None, 120)
        assert job.popen.poll() is None, job.err
        return job
    return start_job


@pytest.fixture
def exporter(build):
    """`rtl metrics --listen` on a free port, which is its `.port`."""
    process = Process([build.rtl, "metrics", "--listen", "0"], env=build.environment())
    wait_until(lambda: "/metrics\n" in process.err)
    process.port = int(re.search(r"http://127\.0\.0\.1:(\d+)/metrics", process.err)[1])
    return process
