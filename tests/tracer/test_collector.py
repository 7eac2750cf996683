"""Kills and deleted files: the program is unharmed, and what is lost is counted."""
import json
import os
import random
import shutil
import signal
import time

import pytest

from support.collecting import (NO_TIMELINE, QUICK, assert_counted, killed_at_half, names_in,
                                wait_for_group)
from support.database import assert_totals_hold, query
from support.process import Process, wait_until
from support.truth import assert_all_exact, lost, notes, recorded_kernels, true_kernels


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
    assert "Incomplete trace: the spools were gone" in rtl("summary", job.folder / "saved.db").out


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


@pytest.mark.parametrize("clearing", [
    "rm -rf out; mkdir out", "rm -rf out", "rm out/*", "mv out old; mkdir out",
    "rm -rf out; sleep 1.5; mkdir out; sleep 1.5"])
def test_a_job_that_clears_its_output_folder_gets_its_whole_trace(newest_runtime, clearing):
    run = newest_runtime.traced("sh", "-ec", f'"$@"; {clearing}; "$@"', "sh",
                                *newest_runtime.script("gemm:3000"), options=["-o", "out/t.db"])
    assert run.status == 0, run.err
    assert names_in(run.folder / "out") == ["t.db", "t.json.gz", "t_summary.txt"]
    assert not list(run.folder.glob("old/*"))
    (run.folder / "out/t.db").rename(run.database)
    assert_all_exact(run, 6000)


def test_deleted_files_are_put_back_for_a_recovery(runtime, scenario, rtl):
    job = killed_at_half(runtime, scenario, 5000)
    for path in list(job.folder.iterdir()):
        path.unlink()
    wait_until((job.folder / "trace.db.partial").exists)
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    rtl("recover", cwd=job.folder)
    assert_all_exact(job.wait(), 5000)


def test_recover_does_not_call_a_loss_a_success(newest_runtime, rtl, tmp_path):
    spools = tmp_path / "spools"
    job = newest_runtime.traced(*newest_runtime.script("gemm:5000", "wait", "sleep:300",
                                                       "touch:done", "sleep:60000"),
                                env={"RTL_SPOOL_DIR": spools}, wait=False)
    wait_until((job.folder / "done").exists)
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    (job.folder / "trace.db.partial").unlink()
    assert "only a part" in rtl("recover", "trace.db", cwd=job.folder, status=1).err
    assert_counted(job.wait(), 5000, ("disk", "deleted"))
    assert json.loads(rtl("info", "--json", job.database).out)["incomplete"]


def test_a_collector_killed_after_its_rename_costs_nothing(runtime, scenario, rtl, tmp_path):
    spools, kept = tmp_path / "spools", tmp_path / "kept"
    job = killed_at_half(runtime, scenario, 100, 100, env={"RTL_SPOOL_DIR": spools})
    (folder,) = spools.iterdir()
    shutil.copytree(folder, kept, copy_function=os.link, ignore=shutil.ignore_patterns("*.spool"))
    lock = (job.folder / "trace.db.lock").read_bytes()
    (job.folder / "go").touch()
    run = job.wait()
    kept.rename(folder)
    (job.folder / "trace.db.lock").write_bytes(lock)
    assert "nothing to recover" in rtl("recover", "trace.db", cwd=job.folder, status=1).err
    assert_all_exact(run, 200)
    assert "killed job" not in runtime.traced("true", env={"RTL_SPOOL_DIR": spools}).err
    assert names_in(spools) == []


def test_a_dead_jobs_spools_are_named_and_go_a_day_after_its_files(runtime, scenario, tmp_path):
    env = {"RTL_SPOOL_DIR": tmp_path / "spools"}
    job = killed_at_half(runtime, scenario, 100, env=env)
    assert "killed job" not in runtime.traced("true", env=env).err
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    (folder,) = env["RTL_SPOOL_DIR"].iterdir()
    assert f"`rtl recover {folder}`" in runtime.traced("true", env=env).err
    shutil.rmtree(job.folder)
    assert f"`rtl recover {folder}`" in runtime.traced("true", env=env).err
    os.utime(folder / "orphaned", (0, time.time() - 25 * 3600))
    assert "killed job" not in runtime.traced("true", env=env).err and not folder.exists()


def test_kills_at_random_moments_leave_every_kernel_kept_or_counted(newest_runtime, build, rtl):
    dice = random.Random(3)
    for _ in range(int(os.environ.get("RTL_KILLS", 30))):
        job = newest_runtime.traced(*newest_runtime.script(*["gemm:700", "wait"] * 30), wait=False,
                                    options=NO_TIMELINE, env={"SIMGPU_KERNEL_NS": 2000})
        wait_until((job.folder / "trace.db.partial").exists)
        time.sleep(dice.uniform(0, 0.25))
        victims = dice.choice([["program"], ["collector"], ["program", "collector"]])
        if victims == ["collector"]:
            job.signal(signal.SIGKILL)
        elif victims == ["program"]:
            Process(["pkill", "-KILL", "-g", job.pid, "-x", "hsa_script"]).wait()
        else:
            job.signal_group(signal.SIGKILL)
        wait_for_group(job)
        if not job.database.exists():
            rtl("recover", "trace.db", cwd=job.folder)
        run = job.wait()
        kept, counted = recorded_kernels(run), lost(run)
        assert len(set(kept)) == len(kept) and set(kept) <= set(true_kernels(run)), victims
        assert set(counted) <= ({("unfinished", "")} if "program" in victims else set()), victims
        # What was launched and had not yet run is counted too, and is not in the log.
        assert 0 <= len(kept) + sum(counted.values()) - len(run.kernels) <= 700, victims
        assert_totals_hold(run.database)
        shutil.rmtree(job.folder)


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
