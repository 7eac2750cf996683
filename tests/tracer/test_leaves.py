"""Rows that the collector writes as pages are those that SQLite would have inserted."""
import json
import os
import shutil
import signal

import pytest

from support.collecting import NO_TIMELINE, QUICK, names_in, wait_for_group
from support.database import assert_totals_hold, query
from support.process import wait_until
from support.stages import go_on, stage
from support.truth import assert_all_exact

SOUND = [("ok",)]


def skip_without_leaves(job):
    if not (job.folder / "trace.db.rtl-leaves").exists():
        job.signal_group(signal.SIGKILL)
        wait_for_group(job)
        pytest.skip("this disk is small, or cannot reserve space")


def stopped_at_half(runtime, first=20000, second=20000, **settings):
    words = "push:step", f"gemm:{first}", *stage("half"), f"softmax:{second}", "pop"
    job = runtime.traced(*runtime.script(*words), options=NO_TIMELINE, env=QUICK, wait=False,
                         **settings)
    wait_until((job.folder / "half").exists)
    skip_without_leaves(job)
    wait_until(lambda: (job.folder / "trace.db.rtl-leaves").stat().st_size > 40 * first)
    return job


def assert_sound(run, kernels):
    assert_all_exact(run, kernels)
    assert run.query("PRAGMA integrity_check") == SOUND
    assert run.query("SELECT DISTINCT marker FROM rtl_kernel") == [("step",)]
    assert_totals_hold(run.database)
    assert not [name for name in names_in(run.folder) if name.startswith("trace.db.")]


# A lone leaf, two of them, a full root, and a level under the root.
@pytest.mark.parametrize("kernels", [1, 120, 17000, 45000])
def test_tables_of_every_depth(newest_runtime, kernels):
    words = "push:step", f"gemm:{kernels}", "pop"
    run = newest_runtime.traced(*newest_runtime.script(*words), options=NO_TIMELINE, env=QUICK)
    assert_sound(run, kernels)
    found = "SELECT count(*) FROM rocpd_op a JOIN rocpd_op b ON b.id = a.id + 0"
    assert run.query(found) == [(kernels,)]


def test_copies_calls_and_kernels_are_as_when_they_are_inserted(newest_runtime):
    rows = """SELECT op.description, op.opType, op.gpuId, apiName, domain, category, o.roctxId > 0,
        o.completionSignal, typeof(rtl_submitted) FROM op JOIN rocpd_op o USING (id)
        JOIN rocpd_api_ops ON op_id = op.id JOIN api ON api.id = api_id
        ORDER BY 1, 2, 3, 4, 5, 6, 7"""
    grafted, inserted = (newest_runtime.traced(newest_runtime.program("hip_workload"),
                                               options=options)
                         for options in ([], ["--max-size", "1G"]))
    assert grafted.query("PRAGMA integrity_check") == SOUND
    assert len(grafted.query(rows)) == 113 and grafted.query(rows) == inserted.query(rows)


def test_a_disk_that_gets_low_goes_on_with_inserts(newest_runtime, small_disk):
    disk = small_disk("1100m")
    job = stopped_at_half(newest_runtime, second=400_000, folder=disk)
    with open(disk / "filler", "wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, 100 << 20)
    go_on(job, "half")
    assert_sound(job.wait(), 420_000)


def test_a_disk_that_fills_at_once_keeps_them(newest_runtime, small_disk):
    disk = small_disk("1100m")
    job = stopped_at_half(newest_runtime, folder=disk)
    with open(disk / "filler", "wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, os.statvfs(disk).f_bavail * 4096 - (1 << 20))
    go_on(job, "half")
    assert_sound(job.wait(), 40000)


def test_they_may_be_deleted_while_the_job_runs(newest_runtime):
    job = stopped_at_half(newest_runtime)
    (job.folder / "trace.db.rtl-leaves").unlink()
    go_on(job, "half")
    assert_sound(job.wait(), 40000)


@pytest.mark.parametrize("kernels", [0, 5])
def test_the_finished_file_holds_no_reserved_space(newest_runtime, kernels):
    status = newest_runtime.traced(*newest_runtime.script(f"gemm:{kernels}")).database.stat()
    assert status.st_blocks * 512 < 2 * status.st_size


def killed(runtime):
    job = stopped_at_half(runtime)
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    return job


def test_a_database_without_them_is_not_taken_for_the_trace(newest_runtime, rtl):
    job = killed(newest_runtime)
    copy = shutil.copy(job.folder / "trace.db.partial", job.folder / "copy.db")
    assert "`rtl recover" in rtl("summary", copy, status=1).err


@pytest.mark.parametrize("left", [None, b"", bytes(1 << 20)], ids=["deleted", "empty", "zeros"])
def test_recover_says_when_they_are_lost(newest_runtime, rtl, left):
    job = killed(newest_runtime)
    leaves = job.folder / "trace.db.rtl-leaves"
    leaves.unlink() if left is None else leaves.write_bytes(left)
    assert "only a part" in rtl("recover", job.database, status=1).err
    assert query(job.database, "PRAGMA integrity_check") == SOUND
    facts = json.loads(rtl("summary", "--json", job.database).out)
    assert facts["incomplete"]
    assert query(job.database, "SELECT count(*) FROM rtl_total") == [(0,)]


def test_a_kill_at_each_write_of_the_graft(newest_runtime, rtl, build):
    if build.sanitize:
        pytest.skip("a sanitizer has an allocator of its own")
    job = killed(newest_runtime)
    for write in range(1, 16):
        faults = {"LD_PRELOAD": build.path / "tests/faults/libfaults.so", "SIGNAL_AT_WRITE": write,
                  "SIGNAL": int(signal.SIGKILL)}
        assert rtl("recover", job.database, env=faults, status=None).status != 0
    rtl("recover", job.database)
    assert query(job.database, "PRAGMA integrity_check") == SOUND
    assert query(job.database, "SELECT count(*) FROM rtl_kernel") == [(20000,)]
    assert_totals_hold(job.database)
