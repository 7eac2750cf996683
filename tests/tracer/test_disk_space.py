"""Full disks and limits on size: what fits is kept, and the rest is counted."""
import os
import resource
import signal
import time

import pytest

from support.collecting import NO_TIMELINE, QUICK, assert_counted, bytes_in, killed_at_half
from support.database import assert_totals_hold
from support.process import wait_until
from support.stages import go_on, stage
from support.truth import assert_all_exact, lost, notes

UNLOGGED = {**QUICK, "SIMGPU_LOG": None}


def storm(runtime):
    """1,280,000 kernels, from 8 processes of 4 threads."""
    return runtime.program("hsa_scenarios"), runtime.code, "storm", 40000, 8


def test_recording_goes_on_when_a_full_disk_has_room_again(runtime, small_disk):
    disk = small_disk("16m")
    words = *stage("begun"), "gemm:30000", *stage("full"), "gemm:30000"
    job = runtime.traced(*runtime.script(*words), options=NO_TIMELINE, env=QUICK, folder=disk,
                         wait=False)
    wait_until((disk / "begun").exists)
    with pytest.raises(OSError):
        (disk / "filler").write_bytes(bytes(16 << 20))
    go_on(job, "begun", "full")
    time.sleep(0.5)
    (disk / "filler").unlink()
    go_on(job, "full")
    assert_all_exact(job.wait(), 60000)


def test_a_long_full_disk_costs_only_its_own_time(runtime, small_disk):
    disk = small_disk("16m")
    words = *stage("begun"), *["gemm:3000", "sleep:20"] * 40, *stage("full"), "softmax:1000"
    job = runtime.traced(*runtime.script(*words), options=NO_TIMELINE, folder=disk, wait=False,
                         env={**QUICK, "RTL_SPOOL_SIZE": "4M"})
    wait_until((disk / "begun").exists)
    with pytest.raises(OSError):
        (disk / "filler").write_bytes(bytes(16 << 20))
    go_on(job, "begun", "full")
    (disk / "filler").unlink()
    time.sleep(0.5)
    go_on(job, "full")
    run = job.wait()
    assert_counted(run, 121000, ("disk", "database"), ("disk", "spool"))
    assert run.query("SELECT count(*) FROM rtl_kernel WHERE name = 'softmax'") == [(1000,)]
    assert_totals_hold(run.database)


@pytest.mark.serial
def test_the_backlog_leaves_the_database_its_room(newest_runtime, small_disk):
    disk = small_disk("40m")
    run = newest_runtime.traced(*storm(newest_runtime), options=NO_TIMELINE, env=UNLOGGED,
                                folder=disk)
    assert run.database.stat().st_size > 0.95 * (40 << 20)
    ((stored,),) = run.query("SELECT count(*) FROM rocpd_op")
    assert stored > 700_000 and stored + sum(lost(run).values()) == 1_280_000


@pytest.mark.serial
def test_max_size_bounds_all_the_files_together(newest_runtime):
    job = newest_runtime.traced(*storm(newest_runtime), options=["--max-size", "20M"], env=UNLOGGED,
                                wait=False)
    sizes = []
    wait_until(lambda: sizes.append(bytes_in(job.folder)) or job.popen.poll() is not None, 100)
    run = job.wait()
    assert 0.95 * (20 << 20) < run.database.stat().st_size
    assert max(*sizes, bytes_in(job.folder)) <= 20 << 20
    ((stored,),) = run.query("SELECT count(*) FROM rocpd_op")
    assert stored + sum(lost(run).values()) == 1_280_000 and "no timeline" in run.err


def test_max_size_caps_the_database(runtime, scenario):
    run = runtime.traced(*scenario("storm", 1500, 8), options=["--max-size", "1M"], env=QUICK)
    assert run.status == 0
    assert 0.8 * 2**20 < run.database.stat().st_size <= 2**20
    assert_counted(run, 48000, ("disk", "max_size"))


def test_a_limit_on_file_size_harms_nothing(runtime, scenario):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))
    run = runtime.traced(*scenario("run", 60000), options=NO_TIMELINE, preexec_fn=limit,
                         env={"SIMGPU_LOG": None, "SIMGPU_KERNEL_NS": 3000})
    assert run.status == 0, run.err
    ((stored,),) = run.query("SELECT count(*) FROM rtl_kernel")
    assert stored > 10000 and stored + sum(lost(run).values()) == 60000
    assert ("disk", "database") in lost(run)


def test_the_outputs_disk_fills_up(runtime, scenario, small_disk):
    run = runtime.traced(*scenario("storm", 5000, 2), options=NO_TIMELINE, env=QUICK,
                         folder=small_disk("2m"))
    assert run.status == 0, run.err
    assert_counted(run, 40000, ("disk", "database"))
    assert "could not grow" in notes(run)


def test_the_spools_disk_fills_up(runtime, scenario, small_disk):
    disk = small_disk("8m")
    job = killed_at_half(runtime, scenario, 10, 30000, env={"RTL_SPOOL_DIR": disk, **QUICK})
    job.signal(signal.SIGSTOP)
    with pytest.raises(OSError):
        (disk / "filler").write_bytes(bytes(8 << 20))
    (job.folder / "go").touch()
    wait_until(lambda: "done" in job.out)
    job.signal(signal.SIGCONT)
    run = job.wait()
    assert run.status == 0
    assert_counted(run, 30010, ("disk", "spool"))


def test_spools_take_at_most_a_quarter_of_their_disk(runtime, scenario, small_disk):
    disk = small_disk("16m")
    job = killed_at_half(runtime, scenario, 10, 80000, env={"RTL_SPOOL_DIR": disk, **QUICK})
    job.signal(signal.SIGSTOP)
    (job.folder / "go").touch()
    wait_until(lambda: "done" in job.out)
    space = os.statvfs(disk)
    assert 0.2 < 1 - space.f_bavail / space.f_blocks <= 0.251
    job.signal(signal.SIGCONT)
    assert_counted(job.wait(), 80010, ("disk", "spool"))


@pytest.mark.serial
def test_a_64_mb_spool_folder_is_enough(runtime, scenario, small_disk):
    # A sanitizer slows the collector many times over and the runtime hardly, so the program yields.
    nice = ["nice", "-n", "19"] if runtime.build.sanitize else []
    run = runtime.traced(*nice, *scenario("storm", 25000, 4), options=NO_TIMELINE,
                         env={"RTL_SPOOL_DIR": small_disk("64m"), "SIMGPU_LOG": None})
    assert lost(run) == {}
    assert run.query("SELECT count(*) FROM rocpd_op") == [(400000,)]


def test_a_process_with_no_room_for_a_spool_runs_untraced(runtime, scenario, small_disk):
    run = runtime.traced(*scenario("run", 10), env={"RTL_SPOOL_DIR": small_disk("256k")})
    assert (run.status, len(run.kernels)) == (0, 10)
    assert "RTL_SPOOL_DIR" in run.err and "1 process had no usable spool" in run.err
