"""Each domain, from the program to the database, the exports and the summaries."""
import json
import subprocess
from pathlib import Path

import pytest

from support.database import query
from support.files import files_in, rows_of

MIB = 1 << 20
CALLS = "SELECT apiName AS name, args, start, end FROM api WHERE domain = ? ORDER BY start"
EVENTS = {
    "kfd-page-migration": ("5 @10(4) 0->5100 0:0 1;6 @10(4) 0->5100 1 0", [
        ("KFD_PAGE_MIGRATE",
         "gpu=0 address=0x10000 bytes=16384 from=host to=gpu0 trigger=gpu_fault", 1000)]),
    "kfd-page-mapping": ("7 @20(5100) W;8 @20(5100) M;b @30(1) 5100 2", [
        ("KFD_PAGE_FAULT", "gpu=0 address=0x20000 access=write", 1000),
        ("KFD_UNMAP_FROM_GPU", "gpu=0 address=0x30000 bytes=4096 trigger=cpu_unmap", 0)]),
    "kfd-queue": ("9 5100 1;a 5100", [("KFD_QUEUE_EVICTION", "gpu=0 trigger=userptr", 1000)]),
    "kfd-dropped-events": ("e 12", [("KFD_DROPPED_EVENTS", "gpu=0 count=12", 0)]),
}
ALL_EVENTS = {"SIMGPU_EVENTS": ";".join(lines for lines, _ in EVENTS.values())}


def traced(runtime, options, *words, **settings):
    run = runtime.traced(*runtime.script(*words), options=options.split(), **settings)
    assert run.status == 0, run.err
    return run


def call_names(run):
    return {row.apiName for row in run.query("SELECT apiName FROM api")}


@pytest.mark.parametrize("option, wanted", [
    ("hsa-core", {"hsa_queue_create"}), ("hsa-amd", {"hsa_amd_memory_pool_allocate"}),
    ("hsa-image", {"hsa_ext_image_get_capability"}), ("hsa-finalizer", {"hsa_ext_program_destroy"}),
    ("hsa", None)])
def test_hsa_calls(runtime, option, wanted):
    samples = {"hsa_queue_create", "hsa_amd_memory_pool_allocate", "hsa_ext_image_get_capability",
               "hsa_ext_program_destroy"}
    tool = runtime.tool("rarities_tool")
    run = traced(runtime, f"--{option}-trace", "gemm:3", f"load:{tool}", "extensions",
                 env={"LD_PRELOAD": tool})
    assert call_names(run) & samples == (wanted or samples)
    assert run.query("SELECT count(*) FROM rtl_kernel") == [(3,)]


def test_a_runtime_without_the_finalizer_is_reported(runtime):
    assert "lacks the extension" in traced(runtime, "--hsa-finalizer-trace", "gemm").err


def test_a_part_overrules_its_whole_and_an_option_the_variable(runtime):
    run = traced(runtime, "--hsa-core-trace off --hsa-trace --memory-allocation-trace=no",
                 "allocate:1", env={"RTL_TRACE": "hsa_core,memory_allocation"})
    assert {name[:8] for name in call_names(run)} == {"hsa_amd_"}


def test_kernels_and_markers_can_be_off(runtime):
    run = traced(runtime, "--kernel-trace false", "push:a", "gemm", "pop")
    assert call_names(run) == {"UserMarker"} and not run.kernels[0].signal
    assert call_names(traced(runtime, "--marker-trace 0", "push:a", "gemm", "pop")) == {
        "KernelDispatch"}


@pytest.mark.parametrize("option, more", [
    ("-r", []), ("--sys-trace", ["hsa_api"])])
def test_unions_of_domains(runtime, rocprofv3, option, more):
    run = rocprofv3(f"{option} -f csv -o out", runtime.program("hip_workload"))
    domains = ["hip_api", "kernel", "marker_api", "memory_allocation", "memory_copy", *more]
    assert files_in(run.folder) == sorted(
        ["out_agent_info.csv", *(f"out_{name}_trace.csv" for name in domains)])
    assert len(rows_of(run.folder / "out_kernel_trace.csv")) == len(run.kernels)
    kinds = {row["Domain"] for row in rows_of(run.folder / "out_hip_api_trace.csv")}
    assert ("HIP_COMPILER_API" in kinds) == bool(more)


def test_allocations_and_their_peak_in_every_format(runtime, rtl, report_on):
    run = traced(runtime, "--memory-allocation-trace -f csv json rocpd pftrace",
                 "allocate:8", "allocate:16", "free:0", "gemm", "allocate:4", "free:1")
    first = run.out.split()[0]
    ours = [row for row in run.query(CALLS, "MEMORY_ALLOCATION") if "gpu=0" in row.args]
    assert [row.name.split("_")[-1] for row in ours] == [
        "ALLOCATE", "ALLOCATE", "FREE", "ALLOCATE", "FREE"]
    assert ours[0].args == ours[2].args == f"bytes={8 * MIB} address={first} gpu=0"
    assert [float(row.value) / MIB for row in run.query(
        "SELECT value FROM rocpd_monitor WHERE monitorType = 'allocated' ORDER BY start")] == [
        8, 24, 16, 20, 4, 0]
    assert "GPU 0: at most 24.0 MiB allocated" in run.err
    assert report_on(run.database, command="report")["memory_peak"][0]["peak_bytes"] == 24 * MIB

    rtl("convert", run.folder / "trace_results.db", "-o", run.folder / "again.db")
    for name in ("trace_memory_allocation_trace.csv", "trace_results.json", "trace_results.db",
                 "again.db", "trace_results.pftrace", "trace.json.gz"):
        summary = json.loads(rtl("summary", "--json", run.folder / name).out)
        assert summary["memory_peaks"] == [{"gpu": 0, "bytes": 24 * MIB}], name
    assert query(run.folder / "trace_results.db", "SELECT type, level, size, address FROM "
                 "memory_allocations WHERE agent_type = 'GPU' ORDER BY start")[0] == (
        "ALLOC", "REAL", 8 * MIB, int(first, 16))


def test_scratch_memory(runtime):
    tool = runtime.tool("rarities_tool")
    run = traced(runtime, "--scratch-memory-trace -f csv rocpd", f"load:{tool}", "scratch:4096",
                 env={"LD_PRELOAD": tool})
    if runtime.version < (6, 1):
        assert "scratch memory is not traced" in run.err
        return
    rows = rows_of(run.folder / "trace_scratch_memory_trace.csv")
    assert [(row["Operation"], row["Agent_Id"], row["Allocation_Size"]) for row in rows] == [
        ("SCRATCH_MEMORY_ALLOC", "Agent 1", "4096"), ("SCRATCH_MEMORY_FREE", "Agent 1", "0"),
        ("SCRATCH_MEMORY_ASYNC_RECLAIM", "Agent 1", "0")]
    assert query(run.folder / "trace_results.db", "SELECT count(*) FROM scratch_memory") == [(3,)]


@pytest.mark.parametrize("option", [*EVENTS, "kfd"])
def test_the_drivers_events(runtime, option):
    run = traced(runtime, f"--{option}-trace -f csv -S", "gemm", "sleep:50", env=ALL_EVENTS)
    wanted = [row for name, (_, rows) in EVENTS.items() if option in (name, "kfd") for row in rows]
    assert [(row.name, row.args, row.end - row.start) for row in run.query(CALLS, "KFD")] == wanted
    assert [(row["Function"], row["Details"]) for row in rows_of(
        run.folder / "trace_kfd_trace.csv")] == [row[:2] for row in wanted]
    assert wanted[0][0] in run.err


def test_a_driver_without_events_is_reported(runtime):
    run = traced(runtime, "--kfd-trace", "gemm", env={"SIMGPU_KFD_MINOR": 11})
    assert "the driver gives no events for GPU 0" in run.err


@pytest.mark.parametrize("library, function", [("rocdecode", "rocDecDecodeFrame"),
                                               ("rocjpeg", "rocJpegStreamDestroy")])
def test_decoders(runtime, library, function):
    words = f"load:{runtime.tool('decoders_tool')}", "decode"
    run = traced(runtime, f"--{library}-trace -f csv", *words)
    assert run.out == "decoded 5 6\n"
    assert [(row["Domain"], row["Function"]) for row in rows_of(
        run.folder / f"trace_{library}_api_trace.csv")] == [(f"{library.upper()}_API", function)]
    assert not call_names(traced(runtime, "", *words))


@pytest.fixture(scope="session")
def kokkos_program(tmp_path_factory):
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("needs Debian's Kokkos")
    program = tmp_path_factory.mktemp("kokkos") / "regions"
    subprocess.run(["g++", "-I/usr/include/trilinos", Path(__file__).with_name("kokkos.cpp"),
                    "-ltrilinos_kokkoscore", "-o", program], check=True)
    return program


def test_kokkos(runtime, kokkos_program, build):
    if build.sanitize:
        pytest.skip("Kokkos opens its tool in a way that sanitizers refuse")
    own_cxx = next(runtime.hip_library.parent.glob("libstdc++.so.6"), None)
    run = runtime.traced(runtime.able_to_load_hip(kokkos_program), runtime.hip_library,
                         runtime.code, options=["--kokkos-trace"],
                         env={"LD_PRELOAD": None if runtime.root else own_cxx})
    assert run.status == 0, run.err
    assert {"solver", "axpy", "dot", "setup", "converged"} <= {
        row.args for row in run.query(CALLS, "UserMarker")}
    assert run.query("SELECT name FROM rtl_kernel WHERE mangled = 'gemm' ORDER BY start") == [
        ("axpy",), ("dot",), ("solver",), ("gemm",)]
