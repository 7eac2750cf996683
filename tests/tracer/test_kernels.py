"""Every kernel of a real runtime is in the trace with the simulator's times, or is counted."""
import collections

import pytest

from support.truth import (assert_all_accounted_for, assert_all_exact, assert_is_the_log,
                           every_mode, recorded_kernels)


def trace(runtime, *command, mode="full", **settings):
    run = runtime.traced(*command, options=["--no-timeline", "-m", mode], **settings)
    assert run.status == 0, run.err
    return run


EXAMPLES = [
    "hip_workload", "hip_calls", "hip_operators", "hip_bench 1000", "hip_graph_bench 1000",
    *(f"hip_cases {case}" for case in ("events", "long-neighbour", "blocked-neighbour", "backlog",
                                       "threads", "fork-first", "fork-later")),
    "hsa_basic CODE", "hsa_bench CODE 1000"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_with_no_option_the_trace_of_an_example_is_the_log(rocm_7, example):
    name, *words = (rocm_7.code if word == "CODE" else word for word in example.split())
    assert_is_the_log(rocm_7.traced(rocm_7.program(name), *words))


def test_gfx942(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_workload"), env={"SIMGPU_ARCH": "gfx942"})
    assert_is_the_log(run)
    assert [row[1::4] for row in run.query("SELECT * FROM rtl_gpu")] == [("gfx942", 304)]


@every_mode
def test_a_hip_workload_on_two_gpus(runtime, mode):
    run = trace(runtime, runtime.program("hip_workload"), mode=mode, env={"SIMGPU_GPUS": 2})
    assert run.out.count("round trip ok") == 2
    assert_all_accounted_for(run, 222, mode)


@every_mode
def test_the_program_reads_true_times_from_its_own_signals(runtime, mode):
    run = trace(runtime, runtime.program("hsa_basic"), runtime.code, mode=mode,
                env={"SIMGPU_GPUS": 3})
    assert [line for line in run.out.splitlines() if line.startswith("kernel")] == [
        f"kernel {kernel.gpu} {kernel.start} {kernel.end}" for kernel in run.kernels]
    assert_all_exact(run, 12)


@every_mode
@pytest.mark.parametrize("case, count", [
    ("batch", 500), ("full-queue", 640), ("wrap", 24000), ("restart", 1000), ("fork", 1000)])
def test_hsa_cases(runtime, case, count, mode):
    run = trace(runtime, runtime.program("hsa_cases"), runtime.code, case, mode=mode)
    assert run.out == ("child_status 0\n" if case == "fork" else "")
    assert_all_accounted_for(run, count, mode)


@pytest.mark.parametrize("start, mode", [
    ("spawn", "full"), ("fork", "full"), ("fork", "standard"), ("fork", "lite")])
def test_python_workers_share_one_database(runtime, start, mode):
    run = trace(runtime, *runtime.model, "--workers", "4", "--start", start, mode=mode,
                env={"SIMGPU_GPUS": 4})
    assert_all_accounted_for(run, 240, mode)
    by_range = collections.Counter(run.query("SELECT gpuId, marker FROM rtl_kernel"))
    assert by_range == {(gpu, f"rank {gpu} step {step}"): 12
                        for gpu in range(4) for step in range(5)}


def test_a_kernel_is_described_in_full(runtime):
    run = trace(runtime, runtime.program("hip_workload"))
    name = "void model::gemm<float, 128>(float*)"
    kernels = run.query("SELECT * FROM rtl_kernel WHERE name = ? ORDER BY start", name)
    truth = [k for k in run.kernels if k.name == "_ZN5model4gemmIfLi128EEEvPT_"]
    assert len(kernels) == len(truth) == 15
    for kernel, true in zip(kernels, truth):
        assert (kernel.pid, kernel.tid, kernel.marker) == (true.pid, true.pid, "layer")
        assert (kernel.gridX, kernel.gridY, kernel.gridZ) == (8192, 8, 1)
        assert (kernel.workgroupX, kernel.workgroupY, kernel.workgroupZ) == (256, 1, 1)
        assert (kernel.lds, kernel.scratch) == (0, 0)
        assert kernel.vgpr + kernel.agpr == 8 and kernel.sgpr == 16  # the least that there are
        assert kernel.launch <= kernel.start
    queues = dict(run.query("SELECT start, queueId FROM rtl_kernel"))
    pairs = {(kernel.queue, queues[kernel.start]) for kernel in run.kernels
             if [k.start for k in run.kernels].count(kernel.start) == 1}
    assert len(pairs) == len(dict(pairs)) == len({ours for _, ours in pairs}) > 1


def test_kernels_know_their_threads(runtime):
    run = trace(runtime, runtime.program("hip_cases"), "threads")
    assert run.query("SELECT count(*) FROM rtl_kernel GROUP BY tid") == [(500,)] * 8


@pytest.mark.parametrize("variable", ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"])
def test_ranks_that_each_see_one_gpu_keep_the_machines_numbers(runtime, variable):
    script = f'for gpu in 0 1 2 3; do {variable}=$gpu "$@" & done; wait'
    run = trace(runtime, "sh", "-c", script, "sh", *runtime.model,
                env={"SIMGPU_CPUS": 2, "SIMGPU_GPUS": 4})
    assert_all_exact(run, 240)
    assert {kernel.gpu for kernel in run.kernels} == {0, 1, 2, 3}
    assert run.query("SELECT count(DISTINCT pci), count(DISTINCT uuid) FROM rtl_gpu") == [(4, 4)]


def test_workers_that_leave_by_exit_under_a_parent_without_a_gpu(runtime, scenario):
    run = trace(runtime, *scenario("workers", 100, 2), mode="lite")
    assert_all_exact(run, 200)
    assert len({kernel[2] for kernel in recorded_kernels(run)}) == 2


def test_queues_come_and_go_on_four_threads(runtime, scenario):
    run = trace(runtime, *scenario("churn"), env={"SIMGPU_KERNEL_NS": 100})
    assert_all_exact(run, 16000)
    assert run.query("SELECT count(DISTINCT queueId) FROM rocpd_op") == [(800,)]


def test_eight_processes_of_four_threads_lose_nothing(runtime, scenario):
    run = trace(runtime, *scenario("storm", 3000, 8), env={"SIMGPU_KERNEL_NS": 0})
    assert_all_exact(run, 96000)
    assert run.query("SELECT count(*), count(DISTINCT tid) FROM rtl_kernel GROUP BY queueId") == [
        (3000, 1)] * 32


REPLAY = """
import ctypes, runpy, sys
hsa = ctypes.CDLL(sys.argv[1])
del sys.argv[:2]
runpy.run_path(sys.argv[0])["main"]()
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libhsa-runtime64" in line})
"""


def test_a_wheels_own_runtime_replays_a_graph(runtime, tmp_path):
    wheel = tmp_path / "wheel"
    wheel.mkdir()
    bundled = wheel / "libhsa-runtime64.so"
    bundled.write_bytes(runtime.hsa_library.read_bytes())
    for library in runtime.hsa_library.parent.glob("*.so*"):
        if not library.name.startswith("libhsa-runtime64"):
            (wheel / library.name).symlink_to(library)
    run = trace(runtime, runtime.python, "-c", REPLAY, bundled, *runtime.model[1:], "--graph")
    assert run.out == f"{bundled}\n"
    assert_all_exact(run, 60)
    assert run.query("SELECT runtime FROM rtl_process") == [(str(bundled),)]


@pytest.mark.parametrize("level, packet_lines", [(1, False), (2, True)])
def test_debug_levels(runtime, scenario, level, packet_lines):
    run = trace(runtime, *scenario("run", 3), env={"RTL_DEBUG": level})
    assert run.err.count("1 packets, 1 kernels, 1 timed") == 3
    assert (run.err.count("type 2, header 0x0102, signal 0x0, kernel object") == 3) == packet_lines
