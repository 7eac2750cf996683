"""--keep-last."""
import json
import os
import signal

import pytest

from support.collecting import bytes_in, wait_for_group
from support.database import query
from support.process import wait_until
from support.stages import go_on, kernels_in, stage

MIB, SPOOL_RECORD_BYTES = 1 << 20, 88
FAST = {"SIMGPU_KERNEL_NS": 0, "SIMGPU_LOG": ""}
PACKETS = "SELECT min(sequenceId), max(sequenceId), count(*) FROM rocpd_op"


def assert_latest(rtl, database, launches, limit):
    first, last, count = query(database, PACKETS)[0]
    assert (last, count) == (launches - 1, last - first + 1)
    assert database.stat().st_size < limit < 2 * count * SPOOL_RECORD_BYTES
    facts = json.loads(rtl("info", "--json", database).out)
    assert facts["lost"] == {"filter": launches - count} and not facts["incomplete"]


@pytest.mark.serial
def test_ten_million_launches_stay_in_their_space_through_a_kill(runtime, rtl, build):
    launches = 300_000 if build.sanitize or runtime.version < (6, 0) else 10_000_000
    job = runtime.traced(*runtime.script(f"gemm:{launches}", *stage("done")), env=FAST,
                         options=["--keep-last", "16M"], wait=False)
    sizes = []
    wait_until(lambda: sizes.append(bytes_in(job.folder)) or (job.folder / "done").exists(), 100)
    assert max(sizes) < 16 * MIB
    job.signal_group(signal.SIGKILL)
    job.wait()
    wait_until(lambda: rtl("recover", job.database, status=None).status == 0)
    assert_latest(rtl, job.database, launches, 16 * MIB)


@pytest.mark.parametrize("write", range(400, 406))
def test_a_kill_between_any_two_writes_counts_each_kernel_once(newest_runtime, rtl, build, write):
    if build.sanitize:
        pytest.skip("a sanitizer has an allocator of its own")
    faults = {"LD_PRELOAD": build.path / "tests/faults/libfaults.so", "SIGNAL_AT_WRITE": write,
              "SIGNAL": int(signal.SIGKILL)}
    job = newest_runtime.traced("env", "-u", "SIGNAL", *newest_runtime.script("gemm:150000"),
                                options=["--keep-last", "2M"], env={**FAST, **faults}, wait=False)
    wait_for_group(job)
    assert not job.database.exists()
    rtl("recover", job.database)
    facts = json.loads(rtl("info", "--json", job.database).out)
    assert facts["kernels"] + facts["lost"]["filter"] == 150000


def test_a_dump_and_the_end(start, rtl):
    job = start("--keep-last 3M", "gemm:50000", *stage("ready"), "softmax:30000", env=FAST)
    rtl("ctl", job.pid, "dump")
    assert_latest(rtl, job.folder / "trace.dump.db", 50000, 3 * MIB)
    causes = json.loads(rtl("explain", job.folder / "trace.dump.db", "--json").out)["sheets"]
    assert sum(row["idle_ms"] for row in causes["idle_causes"]) > 0
    go_on(job, "ready")
    run = job.wait()
    assert list(kernels_in(run.database)) == ["softmax"] and "Idle" in run.err
    assert sorted(os.listdir(run.folder)) == [
        "go.ready", "ready", "trace.db", "trace.dump.db", "trace_summary.txt"]


@pytest.mark.parametrize("how", ["option", "variable"])
def test_a_time_counts_back_from_the_last_event(runtime, how):
    command = runtime.script("push:old", "gemm:2000", "pop", "push:long", "sleep:900", "softmax:3",
                             "pop", "sleep:600")
    run = (runtime.traced(*command, options=["--keep-last", "0.5s"]) if how == "option" else
           runtime.preloaded(*command, env={"RTL_KEEP_LAST": "500ms"}))
    assert run.query("SELECT name, marker FROM rtl_kernel") == [("softmax", "long")] * 3
    assert run.query("SELECT args FROM api WHERE apiName = 'UserMarker'") == [("long",)]


def test_a_crash_is_dumped_while_the_job_goes_on(runtime, rtl):
    victim = " ".join(map(str, runtime.script("softmax:4", *stage("ready"))))
    other = " ".join(map(str, runtime.script(*stage("other"), "gemm:50000")))
    job = runtime.traced("sh", "-c", f"{victim} & echo $!; {other}", env=FAST, wait=False,
                         options=["--keep-last", "2M", "--no-timeline"])
    wait_until(lambda: (job.folder / "ready").exists() and (job.folder / "other").exists())
    os.kill(int(job.out), signal.SIGKILL)
    wait_until((job.folder / "trace.crash.db").exists)
    go_on(job, "other")
    assert list(kernels_in(job.wait().database)) == ["gemm"]
    assert kernels_in(job.folder / "trace.crash.db") == {"softmax": 4}


@pytest.mark.parametrize("options, cause", [
    ("--keep-last 30", "neither a time such as 30s nor a size"), ("--keep-last 1M", "at least 2M"),
    ("--keep-last 0s", "keeps nothing"), ("--keep-last 1m --max-size 9M", "do not go together"),
    ("--on-hang kill", "without --hang-timeout"), ("--hang-timeout 0", "a time above 0"),
    ("--duration 1", "without --attach")])
def test_bad_options(rtl, options, cause):
    assert cause in rtl("trace", *options.split(), "true", status=2).err
