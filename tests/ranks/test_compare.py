"""Comparing runs, the gate, and the diff of two call trees."""
import json
import random
import shutil

import openpyxl
import pytest

from support.profile import Profile
from support.sheets import assert_alike, expected_sheets, read_sheets

KERNELS = {"gemm": (400, 96), "attention": (250, 48), "norm": (12, 192), "tiny": (3, 5)}


def save_run(path, scales=None, seed=None):
    """With a seed, calls vary by 8%, one in 100 stalls, and the run drifts by 0.5%."""
    noise, profile = random.Random(seed), Profile()
    drift = 1 if seed is None else noise.gauss(1, 0.005)
    for name, (us, calls) in KERNELS.items():
        for _ in range(calls if (scales or {}).get(name) != 0 else 0):
            jitter = 1 if seed is None else (
                noise.lognormvariate(0, 0.08) * (1.5 if noise.random() < 0.01 else 1))
            duration = round(us * drift * jitter * (scales or {}).get(name, 1), 3)
            profile.launching(f"aten::{name}", duration, [4, 4], kernel=name)
    return profile.save(path)


def test_it_prints_what_changed_is_new_and_is_gone(rtl, tmp_path):
    save_run(tmp_path / "old.json", {"tiny": 0})
    save_run(tmp_path / "new.json", {"gemm": 1.5, "norm": 0})
    sheets = json.loads(rtl("compare", "old.json", "new.json", "--json").out)["sheets"]
    assert [sheets[name][0]["name"] for name in ("changed", "new", "gone")] == [
        "gemm", "tiny", "norm"]
    failed = rtl("compare", "old.json", "new.json", "--fail-over=5", "--markdown", status=3)
    assert "FAIL" in failed.out and "gemm" in failed.out and "|--" in failed.out
    rtl("compare", "old.json", "new.json", "--fail-over=60")


def test_the_gate_on_noisy_runs(rtl, build, tmp_path):
    pairs = 10 if build.sanitize else 100

    def failures(scales):
        statuses = []
        for seed in range(pairs):
            save_run(tmp_path / "a.json", seed=2 * seed)
            save_run(tmp_path / "b.json", scales, seed=2 * seed + 1)
            statuses.append(rtl("compare", "a.json", "b.json", "--fail-over=5", status=None).status)
        assert set(statuses) <= {0, 3}
        return statuses.count(3)

    assert failures({}) <= 0.01 * pairs
    assert failures({"gemm": 1.1}) >= 0.95 * pairs


def saved_by_openpyxl(rtl, path):
    openpyxl.load_workbook(path).save(path)


def saved_by_libreoffice(rtl, path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    rtl("--headless", f"-env:UserInstallation=file://{path.parent}/profile", "--convert-to",
        "xlsx:Calc MS Excel 2007 XML", "--outdir", "saved", path, program="soffice")
    (path.parent / "saved" / path.name).replace(path)


@pytest.mark.parametrize("save_again", [saved_by_openpyxl, saved_by_libreoffice])
def test_workbooks_and_folders_compare_as_traces_do(rtl, tmp_path, save_again):
    for name, scales in ("old", {}), ("new", {"gemm": 1.25}):
        rtl("report", "pytorch", save_run(tmp_path / f"{name}.json", scales), "-o", f"{name}.xlsx",
            "--enable-kernel-summary", "--output-csvs-dir", name)
    save_again(rtl, tmp_path / "new.xlsx")
    for runs in ("old.xlsx", "new.xlsx"), ("old", "new.xlsx"), ("old.json", "new"):
        rtl("compare", *runs, "--names", "a", "b", "--output-csvs-dir=out")
        row = next(row for row in read_sheets(tmp_path / "out")["ops_summary"]
                   if row["name"] == "aten::gemm")
        assert float(row["total_direct_kernel_time_ms__b_pct"]) == pytest.approx(25)


def test_added_rows_of_units_and_totals_are_no_kernels(report_on, tmp_path):
    header, kernels = "name,Count,Total Kernel Time (ms)\n", "gemm,3,1.5\nsum,2,0.5\n"
    for name, rows in ("plain", kernels), ("edited", f",calls,ms\n{kernels}Total,5,2\n"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel_summary.csv").write_text(header + rows)
    report = report_on("plain", "edited", command="compare")
    assert report.columns("runs", "calls", "GPU time") == [(5, 2_000_000)] * 2


def test_a_sheet_whose_decimal_mark_is_in_doubt_is_refused(rtl, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/kernel_summary.csv").write_text(
        "name\tCount\tTotal Kernel Time (ms)\ngemm\t3\t1,500\n")
    assert "line 2, column 3: 1,500" in rtl("compare", "run", "run", status=1).err


def test_a_pattern_that_would_take_for_ever_is_refused(rtl, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps([
        {"ph": "X", "cat": "kernel", "name": "a" * 60 + "!b", "ts": 0, "dur": 1, "pid": 0}]))
    result = rtl("compare", "run.json", "run.json", "--kernel", "^(a|aa)+b", status=1)
    assert "too costly" in result.err


def test_a_file_that_is_no_run_gets_one_line(rtl, tmp_path):
    save_run(tmp_path / "old.json")
    (tmp_path / "new.xlsx").write_bytes(b"PK\3\4 cut short")
    (line,) = rtl("compare", "old.json", "new.xlsx", status=1).err.splitlines()
    assert "new.xlsx" in line


def test_the_corpus_comparison_matches(rtl, build, corpus, tools, tmp_path):
    folder = corpus / "tracelens/bert_mi300_vs_h100"
    rtl(folder / "expected/exact", folder / "expected_h100/exact", "--names", "mi300", "h100",
        "--output_csvs_dir=out", program=build.compat("compare_perf_reports_pytorch"))
    theirs, ours = expected_sheets(folder / "expected_compare"), read_sheets(tmp_path / "out")
    names = [[row["Kernel name"] for row in book.pop("kernel_summary")] for book in (theirs, ours)]
    assert sorted(set(names[0])) == sorted(names[1])  # F18: one row for each name
    assert_alike(theirs, ours, tools, tmp_path)


def test_diff_pairs_operators_across_renamed_kernels_and_an_insertion(report_on, tmp_path):
    for name, kernel, us in ("a", "Cijk", 100), ("b", "cutlass", 60):
        profile = Profile()
        with profile.frame(f"model.py({us}): forward"):
            profile.launching("aten::mm", us, [4, 4], [4, 4], kernel=kernel)
            if name == "b":
                profile.launching("aten::relu", 5, [4, 4])
            profile.launching("aten::add", 10, [4, 4], [4, 4])
        profile.save(tmp_path / f"{name}.json")
    sheets = report_on("a.json", "b.json", command="diff")
    assert sheets.columns("diff_by_operator", "name", "delta_us", "in") == [
        ("aten::mm", -40, "both"), ("aten::relu", 5, "trace2"), ("aten::add", 0, "both")]
    assert len(sheets["diff_stats"]) == 5
    unified = report_on("a.json", "--comparison_json_path=b.json", "--include-call-stack")
    assert unified.columns("unified_perf_summary", "name", "speedup (trace2/trace1)")[0] == (
        "aten::mm", 0.6)
