"""Kills, full disks and limits: the program is unharmed, and what is lost is counted."""
import json
import os
import random
import resource
import signal
import time
from pathlib import Path

import pytest

from support.database import query
from support.process import Process, wait_until
from support.truth import assert_all_exact, lost, notes, recorded_kernels, true_kernels

QUICK = {"SIMGPU_KERNEL_NS": 0}
NO_TIMELINE = ["--no-timeline"]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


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
        for status in Path("/proc").glob("[0-9]*/stat"):
            try:
                state, _, group = status.read_text().rpartition(")")[2].split()[:3]
            except OSError:
                continue
            if int(group) == job.pid and state != "Z":
                yield status
    wait_until(lambda: not any(members()))


@pytest.mark.parametrize("operands", [[], ["trace.db"], ["trace.db.partial"], "spools"])
def test_recover_after_the_whole_group_was_killed(runtime, scenario, rtl, tmp_path, operands):
    spools = tmp_path / "spools"
    job = killed_at_half(runtime, scenario, 1500, env={"RTL_SPOOL_DIR": spools})
    assert [oct(folder.stat().st_mode & 0o777) for folder in spools.iterdir()] == ["0o700"]
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    assert "rtl recover" in rtl("summary", "trace.db", cwd=job.folder, status=1).err
    operands = list(spools.iterdir()) if operands == "spools" else operands
    (recovered,) = json.loads(rtl("recover", "--json", *operands, cwd=job.folder).out)["recovered"]
    assert job.folder / recovered == job.database
    assert_all_exact(job.wait(), 1500)
    assert (names_in(job.folder), names_in(spools)) == (["trace.db"], [])


def test_each_kernel_is_stored_once_however_often_the_collector_is_killed(runtime, scenario, build):
    job = runtime.traced(*scenario("storm", 10000, 4), env=QUICK, wait=False)
    wait_until(lambda: job.log)
    job.signal(signal.SIGKILL)
    pauses = random.Random(1)
    recover = [build.rtl, "recover", "--wait-all"]
    for _ in range(15):
        collector = Process(recover, cwd=job.folder, env=build.environment())
        time.sleep(pauses.uniform(0.01, 0.08))
        collector.signal(signal.SIGKILL)
        collector.wait()
    if not job.database.exists():
        assert Process(recover, cwd=job.folder, env=build.environment()).wait().status == 0
    assert_all_exact(job.wait(), 160000)


def test_with_the_collector_killed_the_program_runs_on(runtime, scenario, rtl):
    job = killed_at_half(runtime, scenario, 1000, 30000, env={"RTL_SPOOL_SIZE": "1M", **QUICK})
    job.signal(signal.SIGKILL)
    job.popen.wait()
    assert "still running" in rtl("recover", cwd=job.folder, status=1).err
    (job.folder / "go").touch()
    wait_for_group(job)
    assert job.out == "half\ndone\n"
    rtl("recover", cwd=job.folder)
    assert_counted(job.wait(), 31000, ("disk", "spool"))


def test_a_new_job_first_rescues_the_trace_of_a_killed_one(runtime, scenario):
    job = killed_at_half(runtime, scenario, 100)
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    run = runtime.traced(*scenario("run", 7), folder=job.folder)
    assert "trace.recovered.db" in run.err
    assert_all_exact(run, 7)
    assert query(job.folder / "trace.recovered.db", "SELECT count(*) FROM rtl_kernel") == [(100,)]


def test_recovery_without_the_spools_says_what_is_missing(runtime, scenario, rtl, tmp_path):
    spools = tmp_path / "spools"
    job = killed_at_half(runtime, scenario, 100, env={"RTL_SPOOL_DIR": spools})
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    spools.rename(tmp_path / "elsewhere")
    lock = job.folder / "trace.db.lock"
    lock.write_bytes(lock.read_bytes().replace(b"\n", b"\nanother-", 1))
    os.utime(lock, (0, 0))
    assert "--without-spools" in rtl("recover", cwd=job.folder, status=1).err
    (job.folder / "saved.db").write_text("mine")
    assert "--force" in rtl("recover", "--without-spools", "-o", "saved.db", cwd=job.folder,
                            status=1).err
    rtl("recover", "--without-spools", "-o", "saved.db", "--force", cwd=job.folder)
    assert "spools were gone" in query(job.folder / "saved.db", "SELECT text FROM rtl_note")[0].text


@pytest.mark.parametrize("operands", [[], ["model.bin"], ["uv.lock"], ["empty.lock"], ["none.db"]])
def test_recover_leaves_other_programs_files_alone(rtl, tmp_path, operands):
    files = {"model.bin": "weights", "model.bin.partial": "", "uv.lock": "pins", "empty.lock": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert "nothing to recover" in rtl("recover", *operands, status=1).err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize("name", ["trace.db.lock", "trace.db.partial"])
def test_a_job_leaves_another_programs_file_alone(runtime, tmp_path, name):
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / name).write_text("mine")
    run = runtime.traced("true", folder=folder)
    assert run.status == 1 and "is not rtl's" in run.err
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: "mine"}


def test_a_stray_backlog_does_not_enter_the_next_trace(runtime, scenario, tmp_path):
    job = killed_at_half(runtime, scenario, 800, env={"RTL_SPOOL_DIR": tmp_path / "spools"})
    (spool,) = (tmp_path / "spools").glob("*/*.spool")
    (tmp_path / "trace.db.rtl-backlog").write_bytes(spool.read_bytes()[1 << 16:])
    job.signal_group(signal.SIGKILL)
    assert_all_exact(runtime.traced(*scenario("run", 900), folder=tmp_path), 900)


def test_a_job_on_a_host_whose_locks_are_unseen_is_left_alone(runtime, tmp_path):
    lock = tmp_path / "trace.db.lock"
    lock.write_text("rtl lock\nanother-host\n/no/spools\n")
    job = runtime.traced("true", folder=tmp_path, wait=False)
    wait_until(lambda: lock.touch() or job.popen.poll() is not None)
    run = job.wait()
    assert run.status == 1 and "a running job is writing it" in run.err and lock.exists()


def test_a_job_that_deletes_its_spools_folder_is_still_traced(runtime, scenario):
    script = 'rm -r "$RTL_JOB"; until [ -e "$RTL_JOB/job" ]; do sleep 0.01; done; "$@"'
    run = runtime.traced("sh", "-c", script, "sh", *scenario("run", 5))
    assert_all_exact(run, 5)
    assert "was deleted" in notes(run)


@pytest.mark.parametrize("second", ["traced", "preloaded"])
def test_two_jobs_never_share_an_output(runtime, scenario, rtl, second):
    job = killed_at_half(runtime, scenario, 10, 10)
    other = getattr(runtime, second)(*scenario("run", 5), folder=job.folder)
    assert "a running job is writing it" in other.err and len(other.err.splitlines()) == 1
    assert (other.status, len(other.kernels)) == ((1, 0) if second == "traced" else (0, 5))
    assert "collector is running" in rtl("recover", cwd=job.folder, status=1).err
    (job.folder / "go").touch()
    assert_all_exact(job.wait(), 20)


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
    run = runtime.traced(*scenario("storm", 25000, 4), options=NO_TIMELINE,
                         env={"RTL_SPOOL_DIR": small_disk("64m"), "SIMGPU_LOG": None})
    assert lost(run) == {}
    assert run.query("SELECT count(*) FROM rocpd_op") == [(400000,)]


def test_a_process_with_no_room_for_a_spool_runs_untraced(runtime, scenario, small_disk):
    run = runtime.traced(*scenario("run", 10), env={"RTL_SPOOL_DIR": small_disk("256k")})
    assert (run.status, len(run.kernels)) == (0, 10)
    assert "RTL_SPOOL_DIR" in run.err and "1 process had no usable spool" in notes(run)


def test_a_damaged_spool_does_not_stop_recovery(runtime, scenario, rtl, tmp_path):
    spools = tmp_path / "spools"
    job = killed_at_half(runtime, scenario, 500, env={"RTL_SPOOL_DIR": spools})
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    (spool,) = spools.glob("*/*.spool")
    data, noise = bytearray(spool.read_bytes()), random.Random(2)
    for block in range(1 << 16, len(data), 1 << 16):
        for _ in range(40):
            data[block + noise.randrange(8, 600)] = noise.randrange(256)
    spool.write_bytes(data[:-1000])
    rtl("recover", cwd=job.folder)
    assert query(job.database, "PRAGMA integrity_check") == [("ok",)]


def test_monitor_samples_the_drivers_files(runtime, scenario, tmp_path):
    device = tmp_path / "sys/bus/pci/devices/0000:01:00.0"
    sensors = device / "hwmon/hwmon3"
    sensors.mkdir(parents=True)
    for name, value in {"freq1_input": 800e6, "freq2_input": 1600e6, "power1_input": 135.5e6,
                        "temp2_input": 41000, "../../gpu_busy_percent": 97,
                        "../../mem_info_vram_used": 3 << 20}.items():
        (sensors / name).write_text(f"{int(value)}\n")
    job = killed_at_half(runtime, scenario, 1, 1, options=["--monitor"],
                         env={"RTL_SYSFS_DIR": tmp_path / "sys", "SIMGPU_GPUS": 2})
    clock = sensors / "freq1_input"
    time.sleep(1)
    (sensors / "new").write_text("1700000000\n")
    (sensors / "new").rename(clock)
    (job.folder / "go").touch()
    run = job.wait()
    rows = run.query("SELECT * FROM rocpd_monitor ORDER BY monitorType, start")
    assert [(row.deviceType, row.deviceId, row.monitorType, row.value) for row in rows] == [
        ("gpu", 0, kind, value) for kind, value in [
            ("busy", "97"), ("mclk", "1600"), ("power", "135.5"), ("sclk", "800"), ("sclk", "1700"),
            ("temp", "41"), ("vram", "3")]]
    assert rows[3].start < rows[3].end == rows[4].start <= rows[4].end
    assert "no sensor of GPU 1" in notes(run)
