"""Nobody waits for the collector in silence, and nothing stays on because its asker died."""
import json
import signal

import pytest

from support.collecting import QUICK
from support.database import query
from support.process import Process, wait_until
from support.stages import go_on, stage


@pytest.fixture
def runtime(newest_runtime):
    return newest_runtime


def state_of(rtl, job):
    return json.loads(rtl("ctl", job.pid, "status", "--json").out)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_stops_the_storing_and_recover_finishes(start, rtl, build, number):
    kernels = 200_000 if build.sanitize else 2_500_000
    job = start("", *stage("ready"), f"gemm:{kernels}", "wait", "touch:done",
                env={**QUICK, "SIMGPU_LOG": None})
    job.signal(signal.SIGSTOP)
    go_on(job, "ready", "done")
    job.signal(signal.SIGCONT)
    wait_until(lambda: job.signal(number) or "a second signal stops" in job.err)
    job.signal(number)
    run = job.wait()
    assert run.status != 0 and "`rtl recover" in run.err.splitlines()[-1]
    assert not run.database.exists()
    rtl("recover", cwd=job.folder)
    assert query(job.database, "SELECT count(*) FROM rocpd_op") == [(kernels,)]


def test_a_dump_says_that_the_collector_is_stopped(start, build):
    job = start("", "gemm", *stage("ready"))
    job.signal(signal.SIGSTOP)
    asker = Process([build.rtl, "ctl", job.pid, "dump"], env=build.environment())
    wait_until(lambda: f"kill -CONT {job.pid}" in asker.err)
    job.signal(signal.SIGCONT)
    assert asker.wait().status == 0


def test_a_program_does_not_wait_for_a_stopped_collector(start, runtime):
    job = start(None, "gemm:7", *stage("ready"), launch=runtime.preloaded)
    collector = "-f", f"collect {job.folder}/trace.db"
    assert Process(["pkill", "-STOP", *collector]).wait().status == 0
    try:
        go_on(job, "ready")
        run = job.wait()
    finally:
        Process(["pkill", "-CONT", *collector]).wait()
    assert run.status == 0 and "is stopped" in run.err
    wait_until(job.database.exists)
    assert run.query("SELECT count(*) FROM rtl_kernel") == [(7,)]


def test_a_job_pauses_again_when_its_last_attacher_is_killed(start, build, rtl, tmp_path):
    job = start("--paused", "gemm", *stage("ready"))
    first, second = (Process([build.rtl, "trace", "-p", job.pid, "--duration", "60s", "-o", name],
                             cwd=tmp_path, env=build.environment()) for name in ("a.db", "b.db"))
    wait_until(lambda: "recording" in first.err and "recording" in second.err)
    first.signal(signal.SIGINT)
    first.wait()
    assert state_of(rtl, job)["state"] == "recording"
    second.signal(signal.SIGKILL)
    wait_until(lambda: state_of(rtl, job)["state"] == "paused")
