"""The PyTorch report on what users bring: old profiles, partial ones, and our own traces."""
import json

import pytest
from pytest import approx

from support.made_trace import MadeTrace

TIME = "total_direct_kernel_time_sum"

# What each lacks, and a sheet that it must still give.
KINETO = {
    "alexnet_2023": ("no shapes", "ops_unique_args"),
    "epoch_ns_2024": ("no shapes", "ops_unique_args"),
    "mi250_rocm62": ("", "GEMM"),
    "resnet50_2020": ("no types", "GEMM"),
    "resnet50_2021": ("", "GEMM"),
    "triton_2024": ("", "unified_perf_summary"),
    "cpu_only_2024": ("no GPU events", None),
    "cupti_ranges_2023": ("no GPU events", None),
}


def test_every_profile_of_the_corpus_is_listed(corpus):
    paths = (corpus / "formats/kineto").iterdir()
    assert {path.name.split(".")[0] for path in paths} == set(KINETO)


@pytest.mark.parametrize("name", KINETO)
def test_a_profile_gives_a_report_or_says_what_it_lacks(rtl, report_on, corpus, name):
    lack, sheet = KINETO[name]
    path = corpus / f"formats/kineto/{name}.json.gz"
    if not sheet:
        (line,) = rtl("report", "pytorch", path, status=1).err.splitlines()
        assert lack in line and "ProfilerActivity.CUDA" in line
        return
    sheets = report_on(path, "--enable-kernel-summary")
    assert sheets[sheet] and lack in sheets.remarks
    kernel_ns = json.loads(rtl("info", path, "--json").out)["kernel_ns"]
    assert sum(row["Kernel duration (µs)_sum"] for row in sheets["kernel_summary"]) == approx(
        kernel_ns / 1000)
    assert sum(row["Kernel Time (µs)_sum"] for row in sheets["unified_perf_summary"]) == approx(
        sum(row[TIME] for row in sheets["ops_summary"]), rel=1e-3)


def test_without_operators_there_are_the_timeline_and_the_kernels(profile, report):
    with profile.span("user_annotation", "ProfilerStep#1"):
        profile.kernel("k", 5)
    sheets = report()
    assert list(sheets) == ["gpu_timeline", "kernel_summary"]
    assert "no operators" in sheets.remarks and "ProfilerActivity.CPU" in sheets.remarks


def test_a_launch_outside_any_operator_is_charged_to_its_call(profile, report):
    profile.launching("step", 1)
    profile.kernel("bare", 3)
    sheets = report()
    assert sheets.columns("ops_summary", "name", TIME) == [("hipLaunchKernel", 3), ("step", 1)]
    assert sheets.columns("unified_perf_summary", "name", "ex_UID")[0] == (
        "hipLaunchKernel->bare (Synthetic Op)", len(profile.events))
    assert "(75.0%, in 1 event) has no operator around its launch" in sheets.remarks


def test_work_links_by_external_id_where_there_are_no_correlations(profile, report):
    profile.launching("step", 6)
    for event in profile.events[1:]:
        event["args"]["External id"] = event["args"].pop("correlation")
    assert report().columns("ops_summary", "name", TIME) == [("step", 6)]


@pytest.mark.parametrize("dims", [[], [[]], [[2], [3, 4]], [[-1, 3], [3, 4]], "text",
                                  [[2, "x"], {}], [[2 ** 62, 2 ** 62]] * 2])
def test_odd_shapes_cost_no_kernel_time(profile, report, dims):
    with profile.op("aten::mm") as op:
        op["args"]["Input Dims"] = dims
        profile.kernel("k", 6)
    assert report().columns("unified_perf_summary", "name", "Kernel Time (µs)_sum") == [
        ("aten::mm", 6)]


def test_a_very_deep_tree(profile, report):
    depth = 20_000
    for level in range(depth):
        profile.add("cpu_op", "aten::sum", 3 * level, 6 * (depth - level))
        profile.add("cuda_runtime", "hipLaunchKernel", 3 * level + 1, 1, correlation=level + 1)
        profile.kernel("k", 1, call=level + 1)
    sheets = report()
    assert sheets.columns("ops_summary", "Count", TIME, "total_subtree_kernel_time_sum") == [
        (depth, depth, depth)]
    assert sheets.columns("Reduce_fwd", "Unnested Kernel Time (µs)_sum") == [(depth,)]


def test_a_selection_keeps_work_whose_launch_it_cut_off(profile, report):
    profile.launching("early", 10)
    profile.add("cpu_op", "late", 9000, 3)
    profile.add("cuda_runtime", "hipLaunchKernel", 9001, 1, correlation=50)
    profile.kernel("k", 5, call=50)
    sheets = report("--start=5ms")
    assert sheets.columns("ops_summary", "name") == [("late",)]
    assert sheets.timeline_us()["busy_time"] == 15 and "0.010 ms of GPU time" in sheets.remarks


def test_ranges_of_each_process_are_tied_apart(report_on, tmp_path):
    made = MadeTrace()
    for pid, size in (100, 10), (200, 20):
        made.marker(f"aten::sum, seq = 1, op_id = 1, sizes = [[{size}]]", pid, 2000,
                    pid=pid, tid=pid)
        made.marker("autograd::engine::evaluate_function: SumBackward0, seq = 1, op_id = 2",
                    3000, 4000, pid=pid, tid=pid + 1)
        made.kernel("backward", 5000, 5000 + 1000 * size, launch=3500, pid=pid, tid=pid + 1,
                    queue=pid)
    assert report_on(made.save(tmp_path / "trace.db")).columns(
        "Reduce_bwd", "param: num_input_elems", "Kernel Time (µs)_sum") == [(20, 20), (10, 10)]


@pytest.mark.parametrize("options", [[], ["--hip-trace"]], ids=["submissions", "calls"])
def test_a_program_with_emit_nvtx_ranges(runtime, rtl, report_on, options):
    run = runtime.traced(runtime.program("hip_operators"), options=["-m", "full", *options],
                         env={"SIMGPU_KERNELS": "gemm=50000,elementwise=4000,reduce=7000"})
    assert run.status == 0, run.err
    sheets = report_on(run.database)
    assert sheets.columns("ops_summary", "name", "Count", "Categories", TIME)[:4] == [
        ("aten::addmm", 3, "['GEMM']", approx(150, abs=0.1)),
        ("aten::mm", 1, "['GEMM']", approx(50, abs=0.1)),
        ("aten::mul", 3, "['elementwise']", approx(12, abs=0.1)),
        ("aten::sum", 1, "['reduce']", approx(7, abs=0.1))]
    flops = [2 * 512 * 256 * 1024 + 512 * 256, 2 * 256 * 1024 * 512]
    assert sheets.columns("GEMM", "GFLOPS_first", "Data Moved (MB)_first") == [
        (approx(each / 1e9), None) for each in flops]
    assert sheets.columns("Reduce_bwd", "Kernel Time (µs)_sum") == [(approx(4, abs=0.1),)]
    assert "--dtype" in sheets.remarks

    typed = report_on(run.database, "--dtype", "bf16", "--gpu-arch-platform", "MI300X")["GEMM"][1]
    assert typed["Data Moved (MB)_first"] == 2 * (256 * 512 + 512 * 1024 + 256 * 1024) / 2 ** 20
    assert typed["Pct Roofline_mean"] == approx(100 * 1835008 / 5300e3 / 50, rel=0.01)

    rtl("convert", run.database, "-o", "timeline.json")
    assert report_on("timeline.json").columns("ops_summary", "name", TIME) == sheets.columns(
        "ops_summary", "name", TIME)
