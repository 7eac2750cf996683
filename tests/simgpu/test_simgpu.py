"""Runs the examples on the real runtimes over the simulator, and checks them against its log."""
import collections
import signal

import pytest

from support.process import wait_until


def own_kernels(run):
    return [kernel for kernel in run.kernels if not kernel.name.startswith("__amd_rocclr")]


def hsa_basic(runtime, **env):
    return runtime.untraced(runtime.program("hsa_basic"), runtime.code, env=env)


def hip_case(runtime, name, **settings):
    return runtime.untraced(runtime.program("hip_cases"), name, **settings)


def test_runtime_reports_the_logged_times_on_every_gpu(runtime):
    run = hsa_basic(runtime, SIMGPU_GPUS=8)
    assert run.status == 0, run.err
    assert [k.end - k.start for k in run.kernels] == [10**3, 10**4, 10**5, 10**6] * 8
    logged = [f"kernel {p.gpu} {p.start} {p.end}" if p.type == "kernel" else
              f"copy 1048576 {p.start} {p.end}"
              for p in run.log if p.type in ("kernel", "sdma_copy")]
    assert run.out.splitlines() == logged


def test_copies_work_without_sdma(runtime):
    assert hsa_basic(runtime, HSA_ENABLE_SDMA=0).status == 0


def test_hip_workload_runs_on_two_gpus(runtime):
    run = runtime.untraced(runtime.program("hip_workload"), env={"SIMGPU_GPUS": 2})
    assert run.out.count("round trip ok") == 2, run.err
    assert collections.Counter(k.gpu for k in own_kernels(run)) == {0: 110, 1: 110}


def test_durations_follow_name_and_grid(runtime):
    run = runtime.untraced(runtime.program("hip_workload"), env={
        "SIMGPU_KERNELS": "gemmIf=70000,gemm=30000", "SIMGPU_KERNEL_NS": 1000,
        "SIMGPU_GROUP_NS": 10})
    assert {(k.name, k.end - k.start) for k in run.kernels} >= {
        ("_ZN5model4gemmIfLi128EEEvPT_", 72560), ("_Z7softmaxPf", 1080),
        ("_ZN5model4gemmIdLi64EEEvPT_", 30640), ("graph_step", 1100)}


@pytest.mark.parametrize("start", ["spawn", "fork"])
def test_python_workers_share_one_log(runtime, start):
    run = runtime.untraced(*runtime.model, "--workers=2", "--start", start, env={"SIMGPU_GPUS": 2})
    assert run.status == 0, run.err
    counts = collections.Counter((k.pid, k.gpu) for k in own_kernels(run))
    assert sorted((gpu, count) for (_, gpu), count in counts.items()) == [(0, 60), (1, 60)]


def test_events_time_a_kernel(runtime):
    times = dict(map(str.split, hip_case(runtime, "events").out.splitlines()))
    assert float(times["attached_ms"]) >= 5
    assert float(times["recorded_ms"]) >= 5


@pytest.mark.parametrize("name, count", [
    ("backlog", 20001), ("threads", 4000), ("blocked-neighbour", 4), ("fork-first", 200),
    ("fork-later", 200), ("sigkill", 1500)])
def test_every_launch_is_logged(runtime, name, count):
    assert len(own_kernels(hip_case(runtime, name))) == count


@pytest.mark.parametrize("name, count", [
    ("batch", 500), ("full-queue", 640), ("wrap", 24000), ("restart", 1000), ("fork", 1000)])
def test_every_hsa_dispatch_is_logged(runtime, name, count):
    run = runtime.untraced(runtime.program("hsa_cases"), runtime.code, name)
    assert (run.status, len(run.kernels)) == (0, count), run.err


def test_a_kernel_can_hang(runtime):
    job = hip_case(runtime, "hang", wait=False)
    wait_until(lambda: any(packet.type == "hang" for packet in job.log))
    job.signal(signal.SIGKILL)
    run = job.wait()
    assert (run.status, run.log[-1].type) == (-signal.SIGKILL, "hang")


def test_a_fault_ends_the_program(runtime):
    run = hip_case(runtime, "fault")
    status, words = ((1, "hipErrorIllegalAddress") if runtime.hip_survives_faults else
                     (-signal.SIGABRT, "Memory access fault"))
    assert (run.status, run.log[-1].type) == (status, "fault") and words in run.err


@pytest.mark.parametrize("case", ["full-queue", "wrap"])
def test_the_proxy_of_7_2_crashes_under_a_tool_that_only_forwards(rocm_7, case):
    """These cases are only worth running under rtl if they bring another tool down."""
    env = {"HSA_TOOLS_LIB": rocm_7.tool("floor_tool"), "FLOOR_MODE": "pass"}
    assert any(rocm_7.untraced(rocm_7.program("hsa_cases"), rocm_7.code, case, env=env).status < 0
               for _ in range(5))


def test_a_tool_intercepts_every_kernel(runtime):
    run = runtime.untraced(*runtime.model, env={"HSA_TOOLS_LIB": runtime.tool("floor_tool"),
                                                "FLOOR_MODE": "polled"})
    assert "timed 60 kernels" in run.err


def test_a_bad_rule_is_refused(runtime):
    assert hsa_basic(runtime, SIMGPU_KERNELS="sleep=soon").status == 70


def test_cpu_nodes_come_before_the_gpus(runtime):
    run = hsa_basic(runtime, SIMGPU_CPUS=2, SIMGPU_GPUS=4)
    assert run.status == 0, run.err
    assert collections.Counter(k.gpu for k in run.kernels) == {0: 4, 1: 4, 2: 4, 3: 4}


@pytest.mark.parametrize("variable", ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"])
def test_a_process_can_be_given_one_gpu(runtime, variable):
    run = runtime.untraced(*runtime.model, env={"SIMGPU_CPUS": 2, "SIMGPU_GPUS": 4, variable: 2})
    assert run.status == 0, run.err
    assert collections.Counter(k.gpu for k in own_kernels(run)) == {2: 60}
