"""The reports against TraceLens's own sheets. docs/tracelens.md explains each exception."""
import sys

import pytest

from support.made_trace import read_csv


@pytest.fixture
def compare(rtl, tools):
    return lambda expected, *options: rtl(tools / "compare_sheets.py", expected, "out", *options,
                                          program=sys.executable)


def test_rocprof_908(rtl, corpus, compare, tmp_path):
    case = corpus / "tracelens/rocprof_908"
    rtl("report", "kernels", case / "908_results.json.gz", "--kernel_details",
        "--short_kernel_study", "--output_csvs_dir", "out")
    compare(case / "expected_corrected", "--skip-columns", "kernel_summary:Category", "--sheets",
            "gpu_timeline,kernel_summary,kernel_details,short_kernels_summary,"
            "short_kernel_histogram")

    def categories(folder):
        return {row["name"]: row["Category"] for row in read_csv(folder / "kernel_summary.csv")}

    ours = categories(tmp_path / "out")
    assert ours["__amd_rocclr_fillBufferAligned.kd"] == "Memory"
    assert [name for name, category in categories(case / "expected_corrected").items()
            if category not in ("Other", ours[name])] == ["lpnorm_cleanup"]  # F5


def write_three_reports(rtl, trace):
    for report in "activity", "launches", "copies":
        rtl("report", report, trace, "--output_csvs_dir", "out")


ACTIVITY_SHEETS = "category_summary,xla_top,kernel_summary,hip_summary"


@pytest.mark.parametrize("trace", ["output_results.pftrace", "trace.json.gz"])
def test_pftrace_matmul(rtl, corpus, compare, tmp_path, trace):
    case = corpus / "tracelens/pftrace_matmul"
    write_three_reports(rtl, case / trace)
    compare(case / "expected", "--sheets", f"{ACTIVITY_SHEETS},memory_copy_by_copy_bytes")
    launch, = read_csv(tmp_path / "out/api_kernel_summary.csv")
    assert (launch["API Name"], launch["KMin_ns"]) == ("hipLaunchKernel", "4513902")


def test_synthetic_pftrace(rtl, corpus, compare, tmp_path):
    case = corpus / "tracelens/synthetic_pftrace"
    write_three_reports(rtl, case / "trace.json.gz")
    launches = tmp_path / "out/api_kernel_summary.csv"
    lines = launches.read_text().splitlines(keepends=True)
    graphs = [line for line in lines if "hipGraphLaunch" in line]
    assert len(graphs) == 2
    launches.write_text("".join(line for line in lines if line not in graphs))
    compare(case / "expected", "--sheets", f"{ACTIVITY_SHEETS},api_kernel_summary")
    copies = read_csv(tmp_path / "out/memory_copy_by_copy_bytes.csv")
    assert [(row["direction"], row["count"]) for row in copies] == [
        ("d2h (GPU 2)", "4"), ("d2h (GPU 3)", "4"), ("h2d (GPU 2)", "12"), ("h2d (GPU 3)", "12"),
        ("d2d (GPU 2 -> GPU 3)", "8"), ("d2d (GPU 3 -> GPU 2)", "8")]


def test_synthetic_pftrace_with_options(rtl, corpus, compare):
    case = corpus / "tracelens/synthetic_pftrace"
    common = case / "trace.json.gz", "--output_csvs_dir", "out"
    rtl("report", "activity", *common, "--merge_kernels", "--min_event_ns", "0",
        "--kernel_summary_include_rccl", "--kernel_summary_group", "name",
        "--kernel_summary_baseline", "compute")
    rtl("report", "launches", *common, "--allow_multi_kernel_per_api", "--include_nonlaunch_apis")
    compare(case / "expected_options")
