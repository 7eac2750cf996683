"""The common questions, which need no SQL."""
import json

import pytest

from support.made_trace import MadeTrace


@pytest.fixture
def summary(rtl):
    return lambda *words: json.loads(rtl("summary", *words, "--json").out)


@pytest.mark.parametrize("pattern, names", [
    ("^attention", {"Cijk_gemm": 4}), ("forward", {"Cijk_gemm": 4, "elementwise_relu": 4}),
    ("Step#[12]", {"Cijk_gemm": 2, "elementwise_relu": 2, "ncclAllReduce": 2})])
def test_the_work_under_a_range(rtl, summary, ask, trace, pattern, names):
    found = summary(trace, "--range", pattern)
    assert {row["name"]: row["calls"] for row in found["top_kernels"]} == names
    assert not found["incomplete"]
    rtl("convert", trace, "--range", pattern, "-o", "part.db")
    assert dict(ask("part.db", "select name, count(*) from kernels group by name")) == names


def test_which_threads_a_range_covers(ask, rtl, profile, tmp_path):
    with profile.span("user_annotation", "step"):
        with profile.backward("MmBackward0", 1):
            profile.kernel("of_autograd", 5)
        profile.tid = 11
        with profile.span("user_annotation", "request"):
            profile.kernel("of_another_thread", 5)
    profile.kernel("later", 5)
    path = profile.save(tmp_path / "p.json")
    assert ask(path, "--range", "step", "select name from kernels") == [["of_autograd"]]
    assert "no marker range matches" in rtl("summary", path, "--range", "x", status=1).err


@pytest.mark.parametrize("by, groups", [
    ("step", [(0, 155), (1, 155), (2, 355), (3, 155)]), ("stream", [(0, 620), (1, 200)]),
    ("rank", [(3, 820)]), ("category", [("GEMM", 600), ("COMM", 200), ("Elementwise", 20),
                                        ("Copies and fills", 0)])])
@pytest.mark.parametrize("name", ["t.json", "t.db"])
def test_a_summary_by(rtl, summary, trace, name, by, groups):
    rtl("convert", trace, "-o", "t.db")
    assert [(group.get(by, group["name"]), group["kernel_ns"] / 1000)
            for group in summary(name, "--by", by)["groups"]] == groups


def test_percentiles_and_start_times(rtl, summary, report_on, trace):
    top = summary(trace)["top_kernels"][0]
    assert (top["median_ns"], top["p99_ns"]) == (100_000, pytest.approx(294_000))
    assert "100 us   294 us  Cijk_gemm" in rtl("summary", trace).out
    report = report_on(trace, "--kernel-details", command="report kernels")
    assert report["kernel_summary"][0]["P99 Kernel Time (µs)"] == pytest.approx(294)
    assert report.columns("kernel_details", "start_ms", "start_ns")[0] == (10.329, 10_330_000)


def test_a_long_database_has_percentiles_on_request(summary, tmp_path):
    made = MadeTrace()
    made.kernel("gemm", 5, 10)
    made.execute("""WITH RECURSIVE i(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM i LIMIT 140000)
        INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
        SELECT i, 0, 0, 200 * i, 200 * i + i % 101, description_id, opType_id FROM i, rocpd_op""")
    path = made.save(tmp_path / "t.db")
    assert summary(path)["top_kernels"][0]["median_ns"] is None
    assert summary(path, "--percentiles")["top_kernels"][0]["median_ns"] == 50
