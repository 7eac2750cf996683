"""rtl ctl, --paused and --attach."""
import json
import os
import signal
import sys

import pytest

from support import process
from support.database import assert_totals_hold
from support.stages import go_on, kernels_in, stage

THREE_STAGES = ("gemm:5", *stage("ready"), "push:a", "softmax:7", "pop", *stage("second"),
                "layer_norm:9", *stage("third"))


def test_start_dump_and_stop(start, rtl, tmp_path):
    job = start("--paused", *THREE_STAGES)
    assert f"rtl ctl {job.pid} start" in job.err
    state = json.loads(rtl("ctl", job.pid, "status", "--json").out)
    assert (state["state"], state["output"]) == ("paused", str(job.database))
    rtl("ctl", state["processes"][0]["pid"], "start")
    go_on(job, "ready", "second")
    assert "The job is recording" in rtl("ctl", job.pid, "status").out
    rtl("ctl", job.pid, "stop")
    go_on(job, "second", "third")
    rtl("ctl", job.pid, "dump")
    (tmp_path / "mine.db").write_text("mine")
    assert "--force" in rtl("ctl", job.pid, "dump", "-o", "mine.db", status=1).err
    rtl("ctl", job.pid, "dump", "-o", "mine.db", "--force")
    assert "cannot" in rtl("ctl", job.pid, "dump", "-o", "none/a.db", status=1).err
    go_on(job, "third")
    run = job.wait()
    for database in run.database, run.folder / "trace.dump.db", tmp_path / "mine.db":
        assert kernels_in(database) == {"softmax": 7}
        assert_totals_hold(database)
    assert [kernel.signal for kernel in run.kernels] == [False] * 5 + [True] * 7 + [False] * 9
    assert json.loads(rtl("info", "--json", run.database).out)["lost"] == {"filter": 14}


def test_every_process_of_the_job_is_steered(runtime, rtl):
    script = " ".join(map(str, runtime.script("gemm", *stage("ready$i"), "softmax")))
    job = runtime.traced("sh", "-c", f"for i in 1 2 3; do {script} & done; wait",
                         options=["--paused"], wait=False)
    process.wait_until(lambda: len(list(job.folder.glob("ready?"))) == 3)
    rtl("ctl", job.pid, "start")
    for number in "123":
        go_on(job, f"ready{number}")
    assert kernels_in(job.wait().database) == {"softmax": 3}


@pytest.mark.parametrize("how", ["paused", "preloaded"])
def test_attaching_twice(runtime, start, build, tmp_path, how):
    job = (start("--paused", *THREE_STAGES) if how == "paused" else
           start(None, *THREE_STAGES, launch=runtime.preloaded))

    def attach(*options):
        tool = process.Process([build.rtl, "trace", "-p", job.pid, *options], cwd=tmp_path,
                               env=build.environment())
        process.wait_until(lambda: "recording" in tool.err or tool.popen.poll() is not None)
        return tool

    first = attach()
    go_on(job, "ready", "second")
    first.signal(signal.SIGINT)
    assert first.wait().status == 0 and "softmax" in first.err
    assert kernels_in(tmp_path / f"trace_{job.pid}.db") == {"softmax": 7}

    assert attach("--duration", "50ms", "-o", "idle.db").wait().status == 0
    assert attach("--attach-duration-msec", "50", "-o", "idle.db").wait().status == 0
    assert kernels_in(tmp_path / "idle.db") == {}

    until_the_end = attach("-o", "last.db")
    go_on(job, "second", "third")
    go_on(job, "third")
    assert job.wait().status == 0 and until_the_end.wait().status == 0, until_the_end.err
    assert kernels_in(tmp_path / "last.db") == {"layer_norm": 9}


def test_what_a_running_job_cannot_give(start, rtl):
    job = start("--paused", *stage("ready"))
    assert "started without hip;" in rtl("trace", "-p", job.pid, "--hip-trace", status=1).err
    assert "the job's own trace" in rtl("trace", "--pid", job.pid, "-o", job.database, status=1).err
    assert "--mangled-kernels cannot change a job" in rtl("trace", "-Mp", job.pid, status=2).err
    assert "--attach takes no command" in rtl("trace", "-p", job.pid, "true", status=2).err


def test_any_other_process(rtl):
    for words in ["trace", "--attach", os.getpid()], ["ctl", os.getpid(), "dump"]:
        assert "next time, start it with `rtl trace --paused" in rtl(*words, status=1).err
    assert "there is no process" in rtl("top", 2**22 + 1, status=1).err
    assert "is not a process's id" in rtl("ctl", "me", "stop", status=2).err
    assert "choose start, stop, dump, status or capture" in rtl("ctl", 1, "halt", status=2).err


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become another user")
def test_only_the_owner_reads_or_steers(start, build):
    job = start("", *stage("ready"))
    as_nobody = ("import os, sys; program = os.open(sys.argv[1], os.O_RDONLY); os.setuid(65534); "
                 "os.execve(program, sys.argv[1:], {})")
    for words in ["ctl", job.pid, "stop"], ["top", job.pid]:
        result = process.run([sys.executable, "-c", as_nobody, build.rtl, *words])
        assert result.status == 1 and "is another user's" in result.err
