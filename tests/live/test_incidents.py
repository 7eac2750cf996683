"""The reports of hangs and faults."""
import json
import re
import signal

import pytest

from support.process import wait_until
from support.stages import kernels_in

KILL = ["--hang-timeout", "0.3", "--on-hang", "kill"]
HANGING = {"SIMGPU_KERNELS": "nccl=hang"}


def test_a_hang_names_its_kernel_and_leads_the_summary(runtime, rtl):
    run = runtime.traced(runtime.program("hip_cases"), "hang", options=KILL)
    assert run.status == 128 + signal.SIGKILL
    summary = rtl("summary", run.database).out
    assert summary.startswith("GPU hang: a queue has finished no kernel for 300 ms\n")
    assert re.search(r"GPU 0, queue \d+: sim_hang has been in flight for", summary)
    incident, = json.loads(rtl("summary", "--json", run.database).out)["incidents"]
    assert incident["kind"] == "hang" and run.err.count("GPU hang") == 1


@pytest.mark.parametrize("options", ["", "--keep-last 4M"])
def test_a_hung_job_is_left_running(start, rtl, options):
    job = start(f"--hang-timeout 0.3 --hsa-core-trace {options}", "push:step <7>", "softmax",
                "layer_norm", "sim_hang", "gemm:2000", "touch:ready")
    wait_until(lambda: "and 1997 more" in job.err)
    assert re.search(r"sim_hang has been in flight for .*\n"
                     r" +launched by thread \d+ \(hsa_script\), in range step <7>\n"
                     r" +finished: layer_norm, .* earlier\n +softmax, .* earlier\n"
                     r" +behind: +gemm\n", job.err)
    if options:
        wait_until((job.folder / "trace.hang.db").exists)
        assert kernels_in(job.folder / "trace.hang.db") == {"softmax": 1, "layer_norm": 1}
    assert "sim_hang has been" in rtl("ctl", job.pid, "status").out
    assert job.popen.poll() is None and job.err.count("GPU hang") == 1


def test_a_report_on_demand(start, rtl, tmp_path):
    job = start("", "sim_hang", "touch:ready")
    rtl("ctl", job.pid, "dump", "-o", "now.db")
    assert "sim_hang has been in flight" in rtl("summary", "now.db").out.split("\n\n")[0]
    stuck, = json.loads(rtl("ctl", job.pid, "status", "--json").out)["in_flight"]
    assert (stuck["oldest"], stuck["kernels"]) == ("sim_hang", 1)


def test_a_long_queue_and_an_idle_gpu_are_no_hang(runtime):
    run = runtime.traced(*runtime.script("argument:20000000", "sim_sleep:60", "wait", "sleep:700"),
                         options=["--hang-timeout", "0.5", "--on-hang", "kill"])
    assert run.status == 0 and "hang" not in run.err


@pytest.mark.parametrize("words, verdict", [
    ("sleep:60000", "it has launched nothing since gemm"),
    ("sim_hang ncclDevKernel_AllReduce", "it is in sim_hang")])
def test_the_rank_that_the_others_wait_for(runtime, rtl, words, verdict):
    script = " ".join(map(str, runtime.script("gemm", "wait", "touch:$RANK", "until:0", "until:1",
                                              "until:2", "until:3")))
    ranks = [f"export RANK={rank}; {script} {words if rank == 2 else 'ncclDevKernel_AllReduce'} &"
             for rank in range(4)]
    run = runtime.traced("sh", "-c", " ".join(ranks) + " wait", env={**HANGING, "WORLD_SIZE": 4},
                         options=["--hang-timeout", "1", "--on-hang", "kill"])
    summary = rtl("summary", run.database).out
    assert "3 ranks wait in a collective, ncclDevKernel_AllReduce\n" in summary
    assert re.findall(r"rank (\d), process \d+ has not reached it: ([^,\n]*)", summary) == [
        ("2", verdict)]


def test_ranks_with_an_rtl_each_see_each_other(start, rtl):
    last = ["ncclDevKernel_AllReduce", "sleep:60000"]
    jobs = [start("", "gemm", "wait", *last[rank:1], "touch:ready", last[1],
                  env={**HANGING, "RANK": rank, "WORLD_SIZE": 3}) for rank in range(2)]
    wait_until(lambda: "1 rank waits" in rtl("ctl", jobs[0].pid, "status").out)
    status = rtl("ctl", jobs[0].pid, "status").out
    assert re.search(r"rank 1, process \d+ has not reached it", status)
    assert "not seen: rank 2 (" in status


def test_a_fault_names_its_kernel(runtime, rtl):
    run = runtime.traced(runtime.program("hip_cases"), "fault")
    report = rtl("summary", run.database).out.split("\n\n")[0]
    assert re.match(r"GPU memory fault in process \d+, on GPU 0, at address 0xbad000: page not",
                    report)
    assert "sim_fault has been in flight" in report and "finished: " in report
    rtl("convert", run.database, "-o", "again.db")
    assert rtl("summary", "again.db").out.startswith(report)


@pytest.mark.parametrize("words, verdict", [
    (["point:4096", "free:0"], "4096 bytes into the 2097152 allocated at {}, which had been freed"),
    (["point:2097152"], "which were in use")])
def test_a_fault_names_the_nearest_allocation(runtime, words, verdict):
    run = runtime.traced(*runtime.script("allocate:2", *words, "push:attention", "gemm"),
                         options=["--memory-allocation-trace"],
                         env={"SIMGPU_KERNELS": "gemm=stray"})
    assert verdict.format(run.out.split()[0]) in run.err and "in range attention" in run.err
