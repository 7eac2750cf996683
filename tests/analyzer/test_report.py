"""The reports' sheets, with figures worked out by hand, and the forms that they are written in."""
import json

import openpyxl
import pytest

from support.made_trace import read_csv

US = 1000
MS = 1_000_000


@pytest.fixture
def sheets(json_of):
    return lambda report, *options: json_of(f"report {report}", *options)["sheets"]


def rows(sheet):
    return [tuple(row.values()) for row in sheet]


def pick(sheet, *columns):
    return [tuple(row[column] for column in columns) for row in sheet]


def test_each_gpu_has_its_own_timeline(made, sheets):
    made.insert("rtl_process", pid=100, start=1 * MS, end=11 * MS)
    made.kernel("k", 2 * MS, 3 * MS)
    made.copy(2500 * US, 4 * MS, size=1, target=0)
    made.kernel("k", 5 * MS, 6 * MS)
    made.kernel("k", 2 * MS, 3 * MS, gpu=1)
    report = sheets("kernels")
    assert rows(report["gpu_timeline"]) == [
        ("total_time", 10, 100), ("kernel", 2, 20), ("memory", 1.5, 15), ("busy_time", 3, 30),
        ("idle", 7, 70)]
    by_gpu = {(gpu, kind): ms for gpu, kind, ms, _ in rows(report["gpu_timeline_by_gpu"])}
    assert [by_gpu[0, "busy_time"], by_gpu[0, "work_span"], by_gpu[0, "idle_in_work_span"],
            by_gpu[1, "busy_time"], by_gpu[1, "idle"]] == [3, 4, 1, 1, 9]
    assert rows(sheets("kernels", "--start=0.5ms", "--end=2.5ms")["gpu_timeline"])[::3] == [
        ("total_time", 2, 100), ("busy_time", 1.5, 75)]


@pytest.fixture
def five_kernels(made):
    for name, us in ("relu", 2), ("gemm", 30), ("relu", 4), ("relu", 10), ("relu", 4):
        made.kernel(name, US, US + us * US, grid=(us, 2, 3), gpu=1, stream="4", tid=7)


def test_the_kernel_summary_is_in_its_stated_units_and_sums_after_sorting(five_kernels, sheets):
    assert rows(sheets("kernels")["kernel_summary"]) == [
        ("gemm", 1, 30, 30, None, 30, 30, 60, 60, 0.03, "GEMM", 30),
        ("relu", 4, 5, 4, pytest.approx(12 ** 0.5), 2, 10, 40, 100, 0.02, "Elementwise",
         pytest.approx(9.82))]


def test_kernels_add_up_by_category(five_kernels, made, sheets):
    made.kernel("Cijk_Ailk", US, 51 * US)
    assert rows(sheets("kernels")["kernel_summary_by_category"]) == [
        ("GEMM", 2, 0.08, 80, 80), ("Elementwise", 4, 0.02, 20, 100)]


def test_a_file_of_totals_gives_the_kernel_summary_alone(rtl, tmp_path):
    (tmp_path / "kernel_stats.csv").write_text(
        "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"
        "gemm,4,8000,2000,100,1000,3000,500\n")
    report = json.loads(rtl("report", "kernels", "kernel_stats.csv", "--json").out)["sheets"]
    assert list(report) == ["kernel_summary", "kernel_summary_by_category"]
    assert rows(report["kernel_summary"]) == [
        ("gemm", 4, 2, None, 0.5, 1, 3, 100, 100, 0.008, "GEMM", None)]


def test_options_add_and_remove_sheets(five_kernels, sheets):
    report = sheets("kernels", "--disable_kernel_summary", "--kernel-details", "--topk_kernels=2",
                    "--short_kernel_study", "--short_kernel_histogram_bins=2")
    assert "kernel_summary" not in report and "kernel_summary_by_category" not in report
    assert rows(report["kernel_details"])[0][-2:] == (0, US)
    assert [row[:-2] for row in rows(report["kernel_details"])] == [
        ("gemm", 30, 4, 2, 30, 2, 3, 64, 1, 1, 1, 7), ("relu", 10, 4, 4, 10, 2, 3, 64, 1, 1, 1, 7)]
    assert rows(report["short_kernels_summary"]) == [("relu", 3, 10, pytest.approx(10 / 3), 20)]
    assert rows(report["short_kernel_histogram"]) == [(2, 3, 1), (3, 4, 2)]


def test_equal_short_kernels_get_a_histogram_one_microsecond_wide(five_kernels, sheets):
    report = sheets("kernels", "--short_kernel_study", "--short_kernel_threshold_us=2.5",
                    "--short_kernel_histogram_bins=2")
    assert rows(report["short_kernel_histogram"]) == [(1.5, 2, 0), (2, 2.5, 1)]


def test_categories_are_not_misled_by_parts_of_words(made, sheets):
    expected = {"ncclDevKernel_AllReduce_Sum": "COMM", "cross_device_reduce": "COMM",
                "convert_fp8": "Quantization", "miopen_conv_fwd": "Convolution",
                "prefill_step": "Other",
                "paged_attention_reduce": "Attention", "lpnorm_cleanup": "Reduction",
                "__amd_rocclr_fillBufferAligned": "Memory", "layer_norm<SumOp>": "Normalization",
                "apply<GemmOp>": "GEMM"}
    for name in expected:
        made.kernel(name, 10, 20)
    assert dict(pick(sheets("kernels")["kernel_summary"], "name", "Category")) == expected


def test_a_collective_is_overlapped_once_however_many_kernels_run_beside_it(made, sheets):
    made.kernel("ncclDevKernel", 1 * MS, 11 * MS)
    for queue in 1, 2, 3:
        made.kernel("gemm", 2 * MS, 8 * MS, queue=queue)
    made.kernel("gemm", 1 * MS, 3 * MS, gpu=5)
    made.kernel("tiny", 1 * MS, 1 * MS + 4999)
    report = sheets("activity")
    ms = {(gpu, kind): time for gpu, kind, time, *_ in rows(report["category_summary"])}
    assert [ms[0, "overlapped_comm"], ms[0, "non_overlapped_comm"], ms[0, "compute_total"],
            ms[0, "xla"], ms[5, "gemm"], ms["Avg", "gemm"]] == [6, 4, 18, 0, 2, 10]
    assert rows(report["xla_top"]) == [("tiny", 0.004999, 1, 1)]


def test_calls_are_grouped_and_filtered(made, sheets):
    for tid, stream, us in (1, 0, 10), (1, 2, 20), (1, 2, 30), (9, 2, 40), (1, 2, 4):
        made.call("hipStreamSynchronize", US, US + us * US, args=f"stream={stream}", tid=tid)
    summary = sheets("activity", "--hip_summary_group=name+stream", "--max_tid=8")["hip_summary"]
    assert pick(summary, "Stream", "Instances", "Avg", "StdDev (ns)", "Time") == [
        (2, 2, "25.000 μs", 5000, "83.3%"), (0, 1, "10.000 μs", 0, "16.7%")]


LAUNCH_COLUMNS = "API Name", "Kernel Name", "Count", "TAvg_ns", "AAvg_ns", "QAvg_ns", "KAvg_ns"


def test_launches_split_into_call_queue_and_kernel(made, sheets):
    made.kernel("a", 150, 200, call=made.call("hipLaunchKernel", 100, 120))
    made.kernel("a", 310, 340, call=made.call("hipLaunchKernel", 300, 330))
    graph = made.call("hipGraphLaunch", 400, 410)
    made.kernel("late", 450, 460, graph=graph)
    made.kernel("early", 420, 425, graph=graph)
    made.kernel("bare", 530, 550, launch=500)
    made.kernel("redzone_checker_kernel", 610, 620, call=made.call("hipLaunchKernel", 600, 601))
    made.call("hipFree", 700, 707)
    usual = [("(submission)", "bare", 1, 50, 0, 30, 20),
             ("hipGraphLaunch", "early", 1, 25, 10, 10, 5),
             ("hipLaunchKernel", "a", 2, 80, 25, 15, 40)]
    assert pick(sheets("launches")["api_kernel_summary"], *LAUNCH_COLUMNS) == usual
    everything = sheets("launches", "--allow_multi_kernel_per_api", "--include_nonlaunch_apis",
                        "--exclude_kernel_regex=")["api_kernel_summary"]
    assert set(pick(everything, *LAUNCH_COLUMNS)) == {
        *usual, ("hipFree", "", 1, 0, 7, 0, 0), ("hipGraphLaunch", "late", 1, 60, 10, 40, 10),
        ("hipLaunchKernel", "redzone_checker_kernel", 1, 20, 1, 9, 10)}


def test_agent_0_counts_and_a_nested_hsa_call_leads_to_its_launch(rtl, tmp_path):
    def event(category, name, start, end, correlation, **args):
        return {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 2, "ts": start,
                "dur": end - start, "args": {"corr_id": correlation, **args}}

    (tmp_path / "trace.json").write_text(json.dumps({"traceEvents": [
        event("hip_api", "hipLaunchKernel", 10, 30, 1),
        event("hsa_api", "hsa_signal_store_screlease", 20, 25, 2),
        event("kernel_dispatch", "gemm", 35, 75, 2, agent=0),
        event("memory_copy", "MEMORY_COPY_HOST_TO_DEVICE", 1, 2, 3, copy_bytes=8,
              src_agent="Agent-1", dst_agent="Agent-0")]}))
    report = json.loads(rtl("report", "trace.json", "--json").out)["sheets"]
    assert pick(report["api_kernel_summary"], *LAUNCH_COLUMNS) == [
        ("hipLaunchKernel", "gemm", 1, 65 * US, 20 * US, 5 * US, 40 * US)]
    assert (0, "gemm", 0.04, 1, 1, 1) in rows(report["category_summary"])
    assert rows(report["memory_copy_by_copy_bytes"]) == [(8, "h2d (GPU 0)", 1)]


def test_copies_are_counted_by_size_and_direction(made, sheets):
    for size, source, target in (64, -1, 0), (64, -1, 0), (64, 1, -1), (0, 0, 1), (64, -1, -1):
        made.copy(10, 20, size, source, target)
    assert rows(sheets("copies")["memory_copy_by_copy_bytes"]) == [
        (0, "d2d (GPU 0 -> GPU 1)", 1), (64, "d2h (GPU 1)", 1), (64, "h2d (GPU 0)", 2),
        (64, "other", 1)]


def test_what_a_trace_lacks_is_named_with_how_to_record_it(five_kernels, on_made, tmp_path):
    assert "--memory-copy-trace" in on_made("report copies", status=1).err
    assert "hip_summary is left out" in on_made("report").err
    assert openpyxl.load_workbook(tmp_path / "trace_report.xlsx").sheetnames == [
        "summary", "gpu_timeline", "gpu_timeline_by_gpu", "kernel_summary",
        "kernel_summary_by_category", "kernel_details", "short_kernels_summary",
        "short_kernel_histogram", "category_summary", "kernel_summary_by_config",
        "api_kernel_summary", "critical_by_class", "critical_by_kernel", "critical_steps", "slack",
        "verdict", "findings", "culprits", "bounding_kernels", "idle_causes"]


def test_an_incomplete_trace_opens_the_report_and_has_no_idle_time(five_kernels, made, sheets):
    made.lose(5, "mode", "own_signal")
    report = sheets("kernels")
    assert list(report)[0] == "notes"
    assert "50.0%" in report["notes"][0]["note"] and "-m standard" in report["notes"][0]["note"]
    assert report["gpu_timeline"][-1]["type"] == "unaccounted"


def test_the_workbook_is_typed_frozen_filtered_and_fitted(five_kernels, on_made, tmp_path):
    on_made("report kernels", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["kernel_summary"]
    assert [cell.value for cell in sheet[2]] == [
        "gemm", 1, 30, 30, None, 30, 30, 60, 60, 0.03, "GEMM", 30]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:L3")
    assert sheet.column_dimensions["C"].width > len(sheet["C1"].value)


def test_names_stay_text_in_every_form(made, on_made, tmp_path):
    names = ["=1+1", "-x", 'a,"b"\nc', "<r>x</r>", "a|*b*<i>", "n" * 40000]
    for place, name in enumerate(names):
        made.kernel(name, 10, 100 - place)
    on_made("report kernels", "-o", "out.xlsx", "--output_csvs_dir", "new/csv", "--write_md")
    assert [row["name"] for row in read_csv(tmp_path / "new/csv/kernel_summary.csv")] == [
        "'=1+1", "'-x", *names[2:]]
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx")["kernel_summary"]["A"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells] == [*names[:-1], "n" * 32764 + "..."]
    markdown = (tmp_path / "trace_report.md").read_text()
    assert r"| a\|\*b\*\<i\> | 1 |" in markdown and r'| a,"b"\\nc | 1 |' in markdown


def test_markdown_can_be_cut_short(five_kernels, on_made, tmp_path):
    on_made("report activity", "-o", "out.md", "--kernel_summary_top=1")
    assert "The first 1 of 2 rows." in (tmp_path / "out.md").read_text()


@pytest.mark.parametrize("tool, flag, workbook, names", [
    ("rocprof", "--profile_json_path", "run_perf_report.xlsx",
     ["gpu_timeline", "kernel_summary", "kernel_summary_by_category"]),
    ("pftrace_hip_activity", "--trace_path", "run_results_pftrace_activity_report.xlsx",
     ["category_summary", "xla_top", "kernel_summary", "hip_summary"]),
    ("pftrace_hip_api", "--trace_path", "run_results_pftrace_hip_api_report.xlsx",
     ["api_kernel_summary"]),
    ("pftrace_memory_copy", "--trace_path", "run_results_pftrace_memory_copy_report.xlsx",
     ["memory_copy_by_copy_bytes"]),
])
def test_under_tracelenss_names_files_and_sheets_are_its_own(
        five_kernels, made, rtl, build, tmp_path, tool, flag, workbook, names):
    made.save(tmp_path / "run_results.json")
    rtl(flag, "run_results.json", "--traceconv", "unused",
        program=build.path / f"libexec/rtl/compat/TraceLens_generate_perf_report_{tool}")
    assert openpyxl.load_workbook(tmp_path / workbook).sheetnames == names
