"""Finding, selecting and splitting steps."""
import gzip
import json
import random

import pytest

from support.made_trace import MadeTrace
from support.sheets import assert_alike, expected_sheets, read_sheets


def steps_of(report_on, trace, *columns):
    return report_on(trace, command="report inference").columns("steps", *columns)


def events_in(path):
    with gzip.open(path) as file:
        return json.load(file)["traceEvents"]


def save_kernels(path, names, gap_before=lambda i: 0):
    made, time = MadeTrace(), 0
    for i, name in enumerate(names):
        time += 11_000 + gap_before(i)
        made.kernel(name, time, time + 10_000, launch=time - 500)
    return made.save(path)


@pytest.mark.parametrize("name, phase, batch", [
    ("execute_context_2(100)_generation_3(3)", "mixed", 103),
    ("execute_9_context_1(sq9sk9sqsq81sqsk81)_generation_0(sq0sk0sqsq0sqsk0)", "prefill", 9),
    ("step[DECODE bs=7]", "decode", 7),
    ("step[EXTEND bs=2 toks=64]", "prefill", 64),
    ("step[MIXED bs=3 toks=12 c=1 g=2 c_sq=10 c_sqsq=100 g_sq=2]", "mixed", 12),
    ("decode[bs=4 tok=4]", "decode", 4),
    ("ProfilerStep#3", None, None),
    ("train step 3", None, None)])
def test_markers_give_steps(report_on, profile, tmp_path, name, phase, batch):
    for _ in range(2):
        with profile.span("user_annotation", name), profile.span("user_annotation", "forward"):
            profile.launching("aten::mm", 2)
    assert steps_of(report_on, profile.save(tmp_path / "t.json"), "phase", "batch_size",
                    "host_us", "length_us", "busy_us")[0] == (phase, batch, 8, 2, 2)


LAYER = ["norm", "gemm", "softmax"]


@pytest.mark.parametrize("names, gap_before, sizes", [
    (["init"] + (["embed"] + LAYER * 4 + ["sample"]) * 6, lambda i: 0, [14] * 6),
    (LAYER * 4 * 9, lambda i: 90_000 * (i % 12 == 0), [12] * 9),
    (["only"] * 50, lambda i: 90_000 * (i % 5 == 0), [5] * 10),
    ((LAYER + ["sample"]) * 5, lambda i: 90_000 * (i % 4 == 2), [4] * 4),
    ((LAYER + ["sample"]) * 5, lambda i: [40_000, 0, 90_000, 0][i % 4], [4] * 5)])
def test_repetition_gives_steps(report_on, tmp_path, names, gap_before, sizes):
    trace = save_kernels(tmp_path / "t.db", names, gap_before)
    assert [size for size, in steps_of(report_on, trace, "gpu_events")] == sizes


@pytest.mark.parametrize("names", [
    [f"kernel{i}" for i in range(40)], ["only"] * 40, random.Random(1).choices("abcdefgh", k=500)])
def test_no_repetition_is_said(rtl, report_on, tmp_path, names):
    trace = save_kernels(tmp_path / "t.db", names)
    assert "do not repeat" in report_on(trace, command="report inference").remarks
    assert "do not repeat" in rtl("split", trace, "-o", "out", status=1).err
    assert "do not repeat" in rtl("summary", trace, "--steps=1", status=1).err
    assert "steps" not in json.loads(rtl("summary", trace, "--json").out)


@pytest.mark.parametrize("offsets, count", [([0, 40_000], 6), ([0, 3000, 50_000, 95_000], 6),
                                            ([0, 600_000], 12)])
def test_processes_that_share_a_gpu_have_steps_of_their_own(rtl, tmp_path, offsets, count):
    made = MadeTrace()
    for pid, offset in enumerate(offsets, 1):
        made.insert("rtl_process", pid=pid)
        for step in range(6):
            for index, name in enumerate(["gemm", "all_reduce"]):
                time = offset + step * 100_000 + index * 2000
                made.kernel(name, time, time + 1000, queue=pid, pid=pid, tid=pid)
    trace = made.save(tmp_path / "t.db")
    steps = json.loads(rtl("summary", trace, "--json").out)["steps"]
    assert (steps["count"], steps["median_ns"]) == (count, 100_000)
    assert json.loads(rtl("query", trace, "select count(*), median(duration_ns) from steps",
                          "--json").out)["rows"] == [[count, 100_000]]


def test_summary_and_selection(rtl, tmp_path):
    trace = save_kernels(tmp_path / "t.db", LAYER * 10, lambda i: 7000 * (i == 27))
    assert json.loads(rtl("summary", trace, "--json").out)["steps"] == {
        "count": 10, "found_by": "repeating kernels", "median_ns": 33_000, "p99_ns": 40_000,
        "partial": False, "median_host_ns": None}
    assert "median 33.0 us, 99th percentile 40.0 us" in rtl("summary", trace).out
    for steps, kernels in ("2:5", 9), ("9", 3), ("8:", 6), (":1", 3):
        assert json.loads(rtl("summary", trace, "--json", "--steps", steps).out)[
            "kernels"] == kernels
    assert "last step is 9" in rtl("summary", trace, "--steps=10", status=1).err
    assert "--steps" in rtl("summary", trace, "--steps=5:2", status=2).err


@pytest.mark.serial
def test_a_real_trace_splits_alike_without_markers(runtime, rtl, report_on, tmp_path):
    def kernels_by_piece(database, folder):
        pieces = json.loads(rtl("split", database, "-o", folder, "--json").out)
        return [[each["ts"] for each in events_in(tmp_path / piece["output_path"])
                 if each.get("cat") == "kernel"] for piece in pieces]

    run = runtime.traced(*runtime.model, "--steps=30", env={"SIMGPU_KERNEL_NS": 300_000})
    marked = kernels_by_piece(run.database, "marked")
    assert [len(each) for each in marked] == [12] * 30
    rtl(run.database, "DELETE FROM rocpd_api WHERE id IN (SELECT roctxId FROM rocpd_op)",
        program="sqlite3")
    assert steps_of(report_on, run.database, "found_by")[0] == ("repeating kernels",)
    assert kernels_by_piece(run.database, "bare") == marked


def test_a_piece_keeps_threads_names_and_flows(rtl, profile, perfetto, tmp_path):
    profile.events.append({"ph": "M", "name": "thread_name", "pid": 9, "tid": 10, "ts": 0,
                           "args": {"name": "autograd"}})
    for step in range(3):
        with profile.span("user_annotation", f"ProfilerStep#{step}"):
            with profile.backward("MmBackward", step):
                kernel = profile.kernel(f"kernel{step}", 5)
            call = profile.events[-2]
            profile.events += [
                {"ph": phase, "cat": "ac2g", "name": "ac2g", "id": step + 1, "bp": "e",
                 **{key: event[key] for key in ("pid", "tid", "ts")}}
                for phase, event in (("s", call), ("f", kernel))]
    rtl("split", profile.save(tmp_path / "t.pt.trace.json"), "-o", "out", "-i", "1")
    piece = tmp_path / "out/t_annotation_iteration_1.json.gz"
    assert perfetto.check(piece) == {"slices": 5, "flows": 1}
    assert "autograd" in rtl("report", "pytorch", piece, "-o", "-").out
    assert [each["name"] for each in events_in(piece) if each.get("cat") == "kernel"] == ["kernel1"]


def test_dummy_runs_and_other_formats(rtl, profile, tmp_path):
    for run in range(3):
        with profile.frame("vllm/v1/worker/gpu_model_runner.py(4000): _dummy_run"):
            profile.launching("aten::mm", 5, kernel=f"kernel{run}")
    rtl("split", profile.save(tmp_path / "t.json"), "-o", "out", "--dummy=1:", "-f", "rpd")
    assert sorted(path.name for path in tmp_path.glob("out/*.rpd")) == [
        "t_dummy_run_1.rpd", "t_dummy_run_2.rpd"]
    assert "kernel2" in rtl("summary", "out/t_dummy_run_2.rpd").out
    assert "only 3" in rtl("split", "t.json", "-o", "out", "-d", "3", status=1).err


@pytest.mark.parametrize("case, options", [
    ("synthetic_steps/expected", ["--find-steady-state", "--num-steps=16"]),
    ("synthetic_steps/expected_phases", ["--divide-phases"]),
    ("synthetic_steps/expected_single", ["--store-single-iteration", "-i", "7:12"]),
    ("sglang_prefill/expected_split", ["--store-single-iteration"])])
def test_the_corpus_splits_as_expected(rtl, build, corpus, tools, tmp_path, case, options):
    expected = corpus / "tracelens" / case
    rtl(expected.parent / "trace.json.gz", "-o", expected.name, *options,
        program=build.compat("split_inference_trace"))
    assert_alike(expected_sheets(expected), read_sheets(tmp_path / expected.name), tools, tmp_path)


def test_the_expected_share_of_prefill_widens_the_window(rtl, corpus):
    result = rtl("split", corpus / "tracelens/synthetic_steps/trace.json.gz", "-o", "out", "--json",
                 "--find-steady-state", "--num-steps=4", "--CONC=30", "--OSL=400", "--R=0.5")
    assert len(json.loads(result.out)[0]["steps"]) == 10 and "peak is 32" in result.err


def test_the_corpus_steps_are_found_without_markers(rtl, corpus, tmp_path):
    events = events_in(corpus / "tracelens/synthetic_steps/trace.json.gz")
    bare = [each for each in events if each["cat"] != "user_annotation"]
    (tmp_path / "t.json").write_text(json.dumps({"traceEvents": bare}))
    pieces = json.loads(rtl("split", "t.json", "-o", "out", "--json").out)
    assert [events_in(tmp_path / piece["output_path"]) for piece in pieces] == [
        bare[first:first + 15] for first in range(0, 80 * 15, 15)]
