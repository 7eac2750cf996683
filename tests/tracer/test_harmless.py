"""A traced program behaves as it does untraced, and however it ends its kernels are kept."""
import ctypes
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.process import wait_until
from support.truth import (assert_all_accounted_for, assert_all_exact, every_mode, lost,
                           recorded_kernels, true_kernels)


def hip_case(runtime, name, mode, **settings):
    return runtime.traced(runtime.program("hip_cases"), name,
                          options=["--no-timeline", "-m", mode], **settings)


@every_mode
def test_events_give_the_kernels_time(runtime, mode):
    run = hip_case(runtime, "events", mode)
    untraced = runtime.untraced(runtime.program("hip_cases"), "events")
    times, plain = ({name: float(value) for name, value in map(str.split, one.out.splitlines())}
                    for one in (run, untraced))
    assert times["recorded_ms"] >= 5 and times["attached_ms"] >= 5
    if plain["attached_ms"] == 5:  # where HIP reads the kernel's own signal
        assert times["attached_ms"] == 5
    assert_all_accounted_for(run, 3, mode)


@every_mode
def test_a_queue_does_not_wait_for_a_long_kernel_on_another(runtime, mode):
    run = hip_case(runtime, "long-neighbour", mode)
    assert float(run.out.split()[1]) < 400  # the other kernel takes 500 ms
    assert_all_accounted_for(run, 4, mode)


@every_mode
@pytest.mark.parametrize("case, count, out", [
    ("blocked-neighbour", 4, "waited_ms"), ("backlog", 20001, ""), ("threads", 4000, ""),
    ("fork-first", 200, "child_status 0\n"), ("fork-later", 200, "child_status 0\n"),
    ("return", 1500, "")])
def test_hip_cases_run_to_their_end(runtime, case, count, out, mode):
    run = hip_case(runtime, case, mode)
    assert run.status == 0, run.err
    assert run.out.startswith(out)
    assert_all_accounted_for(run, count, mode)


@every_mode
@pytest.mark.parametrize("case", ["_exit", "abort", "sigterm", "sigkill", "fault"])
def test_a_sudden_end_is_the_same_and_keeps_every_finished_kernel(runtime, case, mode):
    run = hip_case(runtime, case, mode)
    untraced = runtime.untraced(runtime.program("hip_cases"), case)
    assert run.status == (untraced.status if untraced.status >= 0 else 128 - untraced.status)
    for words in "Memory access fault", "hipErrorIllegalAddress":
        assert (words in run.err) == (words in untraced.err)
    assert len(run.kernels) == 1500
    assert recorded_kernels(run) == true_kernels(run)


@every_mode
def test_a_hung_job_that_is_terminated_keeps_its_kernels(runtime, mode):
    job = hip_case(runtime, "hang", mode, wait=False)
    wait_until(lambda: any(packet.type == "hang" for packet in job.log))
    job.signal(signal.SIGTERM)
    run = job.wait()
    assert run.status == 128 + signal.SIGTERM
    assert recorded_kernels(run) == true_kernels(run) and len(run.kernels) == 1500
    assert lost(run)[("unfinished", "")] >= 1


def test_no_thread_spins_in_an_idle_program(runtime):
    script = ("import runpy, sys, time; del sys.argv[0]; runpy.run_path(sys.argv[0])['main']();"
              " before = time.process_time(); time.sleep(1); print(time.process_time() - before)")
    run = runtime.traced(runtime.python, "-c", script, *runtime.model[1:])
    assert float(run.out) < 0.5


def test_a_kill_right_after_a_wait_loses_nothing(runtime, scenario):
    run = runtime.traced(*scenario("killed-after-wait", 700))
    assert run.status == 128 + signal.SIGKILL
    assert_all_exact(run, 700)


def test_a_kill_right_after_a_query_loses_nothing(runtime, scenario):
    assert_all_exact(runtime.traced(*scenario("killed-after-query", 100)), 100)


def test_a_signal_handler_may_exit_during_a_wait(runtime, scenario):
    if "thread" in runtime.build.sanitize:
        pytest.skip("ThreadSanitizer reports the program's own exit() in a handler")
    for _ in range(8):
        assert runtime.traced(*scenario("exit-in-handler"), timeout=30).status == 0


def test_a_sanitized_program_runs(runtime, tmp_path):
    if runtime.build.sanitize:
        pytest.skip("needs a plain build of the tracer")
    subprocess.run(["cc", "-fsanitize=address", "-xc", "-o", tmp_path / "program", "-"],
                   input="int main(void) { return 5; }", text=True, check=True)
    assert runtime.traced(tmp_path / "program").status == 5


@pytest.mark.parametrize("shuts_down", [0, 1])
def test_kernels_still_running_at_exit_are_counted(runtime, scenario, shuts_down):
    run = runtime.traced(*scenario("unfinished", shuts_down))
    assert run.status == 0, run.err
    assert recorded_kernels(run) == true_kernels(run) and len(run.kernels) == 100
    assert lost(run) == {("unfinished", ""): 3}


@pytest.mark.parametrize("way", ["traced", "preloaded"])
def test_forked_loaders_leave_the_parents_trace_alone(runtime, scenario, way):
    run = getattr(runtime, way)(*scenario("loaders"))
    assert run.out.split()[1::2] == ["0", "15", "0", "15"]
    assert_all_exact(run, 400)
    assert run.query("SELECT args, count(*), count(DISTINCT pid) FROM api"
                     " WHERE apiName = 'UserMarker' GROUP BY 1") == [
        ("epoch", 1, 1), ("load", 4, 4)]
    assert run.query("SELECT DISTINCT marker FROM rtl_kernel") == [("epoch",)]


@pytest.mark.parametrize("way", ["traced", "preloaded"])
def test_errno_is_kept_and_no_child_appears(runtime, scenario, way):
    run = getattr(runtime, way)(*scenario("errno"), env={"SIMGPU_KERNEL_NS": 0})
    assert run.out == "changed 0\nchildren 0\n"
    assert_all_exact(run, 10000)


def test_a_child_forked_after_a_shut_down_is_traced_afresh(runtime, scenario):
    if "thread" in runtime.build.sanitize:
        pytest.skip("ThreadSanitizer cannot start threads in the child of a threaded process")
    run = runtime.traced(*scenario("fork-after-shut-down"))
    assert run.status == 0, run.err
    assert_all_exact(run, 20)
    parent, child = run.query("SELECT count(*) FROM copy GROUP BY pid")
    assert parent == child >= (2,)


def harvester_under(pid):
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        for name in Path(f"/proc/{child}/task").glob("*/comm"):
            if name.read_text() == "rtl-harvester\n":
                return int(name.parent.name)


def test_gpus_that_wait_for_each_other_need_no_thread_of_ours(runtime, scenario):
    seize, interrupt, detach, any_thread = 0x4206, 0x4207, 17, 0x40000000
    ptrace = ctypes.CDLL(None).ptrace
    job = runtime.traced(*scenario("two-gpus"), env={"SIMGPU_GPUS": 2}, wait=False)
    wait_until(lambda: "ready" in job.out)
    thread = harvester_under(job.pid)
    if ptrace(seize, thread, None, None) != 0:
        pytest.skip("may not stop a thread with ptrace")
    try:
        ptrace(interrupt, thread, None, None)
        os.waitpid(thread, any_thread)
        (job.folder / "go").touch()
        wait_until(lambda: "done" in job.out)
    finally:
        ptrace(detach, thread, None, None)
    (job.folder / "leave").touch()
    assert_all_exact(job.wait(), 2)


def test_the_library_needs_libc_alone(build):
    if build.sanitize or not build.tracer.exists():
        pytest.skip("needs a plain build of the tracer")
    dynamic = subprocess.run(["readelf", "-d", build.tracer], capture_output=True, text=True).stdout
    needed = [line.split()[-1] for line in dynamic.splitlines() if "NEEDED" in line]
    assert needed == ["[libc.so.6]"]


@pytest.mark.parametrize("way", ["traced", "preloaded"])
def test_a_pipeline_without_a_gpu_is_unchanged(runtime, way):
    run = getattr(runtime, way)("bash", "-c", "sort | tr a-z A-Z", input="b\na\n")
    assert (run.status, run.out) == (0, "A\nB\n")
    assert run.database.exists() == (way == "traced")
