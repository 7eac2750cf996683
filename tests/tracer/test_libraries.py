"""AMD's real libraries, and llama.cpp, with no option."""
import collections
import re
import subprocess

import pytest

from support.build import REPOSITORY
from support.truth import assert_is_the_log, lost, recorded_kernels, true_kernels

# The simulated GPUs cannot map each other's memory, so RCCL goes through the host's.
# On gfx942 with firmware that it does not know, it refuses to run if scratch memory is reclaimed.
RCCL = {"NCCL_P2P_DISABLE": 1, "NCCL_DEBUG": "VERSION", "NCCL_SOCKET_IFNAME": "lo",
        "NCCL_TOPO_FILE": REPOSITORY / "tests/simgpu/examples/libraries/rccl_topology.xml",
        "HSA_NO_SCRATCH_RECLAIM": 1}
STEPS, DELAY_US = 6, 100_000  # as in rccl.hip


def gemms(run):
    return sum(kernel.name.startswith("Cijk_") for kernel in run.kernels)


# Debian's hipBLASLt has no kernels for gfx942.
@pytest.mark.parametrize("library, gpu, count", [
    ("rocblas", "gfx90a", 30), ("rocblas", "gfx942", 30), ("hipblaslt", "gfx90a", 10)])
def test_gemms(rocm_7, library, gpu, count):
    run = rocm_7.traced(rocm_7.program(library), env={"SIMGPU_ARCH": gpu})
    assert_is_the_log(run)
    assert gemms(run) == count
    assert run.query("SELECT DISTINCT stream FROM rtl_kernel WHERE name LIKE 'Cijk%'") == [("1",)]


def test_llama_bench(rocm_7, tmp_path):
    model = tmp_path / "tiny.gguf"
    subprocess.run([rocm_7.python, REPOSITORY / "tests/simgpu/examples/tiny_llama.py", model],
                   check=True)
    command = [rocm_7.root / "usr/bin/llama-bench", "-m", model, "-p", 64, "-n", 16, "-r", 2]
    run = rocm_7.traced(*command)
    assert_is_the_log(run)
    assert "tg16" in run.out and gemms(run) > 0
    assert collections.Counter(kernel.name for kernel in run.kernels) == collections.Counter(
        kernel.name for kernel in rocm_7.untraced(*command).kernels)


def run_rccl(runtime, kind, ranks, late, gpu="gfx90a", **settings):
    env = {**RCCL, "SIMGPU_GPUS": ranks, "SIMGPU_ARCH": gpu}
    return runtime.traced(runtime.program("rccl"), kind, ranks, late, env=env, timeout=600,
                          **settings)


@pytest.mark.serial
@pytest.mark.parametrize("ranks, late, gpu, halves", [
    (2, 0, "gfx90a", ["[0, 1]"]), (4, 2, "gfx942", ["[0, 2]", "[1, 3]"])])
def test_collectives_have_their_sizes_groups_and_late_rank(rocm_7, report_on, ranks, late, gpu,
                                                           halves):
    run = run_rccl(rocm_7, "processes", ranks, late, gpu)
    assert_is_the_log(run)
    assert f"Librccl path : {rocm_7.hip_library.parent}/librccl" in run.out
    report = report_on(run.database, command="report collectives")
    assert report.remarks == ""
    world = str(list(range(ranks)))
    assert collections.Counter(report.columns(
        "nccl_long", "Collective name", "Process Group Ranks", "dtype", "In msg nelems")) == {
            ("allreduce", world, "Float", 1 << 18): STEPS * ranks,
            **{("allgather", half, "BFloat16", 1 << 16): STEPS * 2 for half in halves},
            ("allreduce", world, "Float", 3 << 17): ranks,
            ("broadcast", world, "Half", 1 << 17): ranks}
    slowest = report["straggler_summary"][0]
    assert slowest["rank"] == late and slowest["times_arrived_last"] >= 2 * STEPS
    assert slowest["mean_delay_us"] == pytest.approx(DELAY_US, rel=0.3)


@pytest.mark.serial
def test_lite_times_the_collectives_of_ranks_that_are_threads(rocm_7):
    run = run_rccl(rocm_7, "threads", 2, 1, options=["-m", "lite"])
    assert run.status == 0, run.err
    assert lost(run) == {} and recorded_kernels(run) == true_kernels(run)
    assert sum("ncclDevKernel" in kernel.name for kernel in run.kernels) == 2 * (2 * STEPS + 2)


def test_the_table_has_each_of_rccls_collectives_and_ways_to_make_a_communicator(rocm_7):
    header = (rocm_7.root / "usr/include/rccl/rccl.h").read_text()
    declared = re.findall(r"^ncclResult_t +(nccl\w+)\(([^;]*)\);", header, re.MULTILINE)
    wanted = {name for name, arguments in declared
              if re.search(r"Stream_t|ncclComm_t ?\*", arguments)}
    table = (REPOSITORY / "include/spool/library_functions.def").read_text()
    assert {"ncclAllReduce", "ncclCommSplit"} < wanted
    assert wanted - set(re.findall(r"^CALL_\w+\((\w+),", table, re.MULTILINE)) == set()
