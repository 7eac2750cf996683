"""The critical path and the replay, on traces whose answers are known."""
import gzip
import json

import pytest

from support.made_job import make_job, save_job
from support.made_trace import MadeTrace

US = 1000
CLASSES = ["host", "launch", "compute", "communication", "copy", "waiting", "untraced"]


def loop(path, has_calls=True):
    """A step of 2 ms: 1000 us of gemm beside 300 of norm, a wait for both, and the host's work."""
    trace = MadeTrace()
    for step in range(6):
        now = step * 2000 * US
        trace.marker(f"step {step}", now, now + 1999 * US)
        for at, name, us, stream in ((0, "gemm", 1000, 1), (10, "norm", 300, 2)):
            start = now + at * US
            call = has_calls and trace.call("hipLaunchKernel", start, start + 5 * US)
            trace.kernel(name, start + 10 * US, start + (10 + us) * US, queue=stream, call=call,
                         launch=start, stream=str(stream))
        if has_calls:
            trace.call("hipDeviceSynchronize", now + 20 * US, now + 1012 * US)
    return trace.save(path)


@pytest.fixture
def whatif(rtl):
    return lambda *words: json.loads(rtl("whatif", *words, "--json").out)


@pytest.mark.parametrize("has_calls", [True, False])
def test_what_a_step_is_made_of(report_on, tmp_path, has_calls):
    report = report_on(loop(tmp_path / "t.db", has_calls), command="report critical")
    assert [report["critical_steps"][2][f"{name}_ns"] // US for name in CLASSES] == [
        990, 10, 1000, 0, 0, 0, 0]
    assert {row["name"] for row in report["critical_by_kernel"]} == {"gemm", None}
    assert report["slack"][0]["name"] == "norm"
    if has_calls:
        assert report["slack"][0]["least_slack_ns"] == 690 * US


@pytest.mark.parametrize("changes, us", [
    ("", 2000), ("--faster gemm=2", 1500), ("--faster GEMM=2x", 1500), ("--faster norm=9", 2000),
    ("--faster gemm=100", 1310), ("--faster compute=100", 1013), ("--faster norm=0.2", 2510),
    ("--no-wait Synchronize", 1010), ("--faster gemm=2 --faster host=2", 1006)])
def test_a_change(whatif, tmp_path, changes, us):
    found = whatif(loop(tmp_path / "t.db"), *changes.split())
    assert found["measured_step_ns"] == found["replayed_step_ns"] == 2000 * US
    assert found["predicted_step_ns"] == pytest.approx(us * US, rel=0.01)


@pytest.mark.parametrize("changes, status, words", [
    ("--faster nothing=2", 1, "matches no class, kernel, operator or range"),
    ("--faster gemm", 2, "lacks a factor"), ("--faster gemm=0", 2, "lacks a factor"),
    ("--faster (=2", 2, "--faster"), ("--overlap", 1, "has no collectives"),
    ("--no-wait sync", 1, "has no HIP calls; record with"), ("--on-gpu Z80", 2, "--on-gpu"),
    ("--on-gpu MI355X", 1, "--gpu-arch-platform"), ("--bandwidth 0", 2, "above 0")])
def test_a_change_that_cannot_be_tried(rtl, tmp_path, changes, status, words):
    trace = loop(tmp_path / "t.db", has_calls=False)
    assert words in rtl("whatif", trace, *changes.split(), status=status).err


def test_waiting_for_a_rank_is_told_from_the_transfer(report_on, whatif, tmp_path):
    job = save_job(tmp_path / "job", make_job(1, ranks=2, late=(1, 900), transfer_us=400))
    step = report_on(job, "--gpu", "0", "--gpu", "1",
                     command="report critical")["critical_steps"][2]
    assert step["communication_ns"] == pytest.approx(400 * US, rel=0.1)
    found = whatif(job, "--no-straggler")
    assert found["measured_step_ns"] - found["predicted_step_ns"] == pytest.approx(900 * US,
                                                                                   rel=0.1)


def test_another_bandwidth(whatif, profile, tmp_path):
    profile.kernel("ncclAllReduce", 1000, **{
        "Collective name": "allreduce", "In msg nelems": 10**7, "Out msg nelems": 10**7,
        "dtype": "Float", "Group size": 2, "Process Group Ranks": "[0, 1]"})
    found = whatif(profile.save(tmp_path / "p.json"), "--bandwidth", "100")
    assert found["predicted_step_ns"] == pytest.approx(400 * US)


def test_another_gpu_goes_by_rooflines(whatif, profile, tmp_path):
    profile.header["deviceProperties"] = [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}]
    profile.launching("aten::add", 1000, [1 << 26], [1 << 26])
    found = whatif(profile.save(tmp_path / "p.json"), "--on-gpu", "MI355X")
    assert found["predicted_step_ns"] == pytest.approx(1000 * US * 5.3 / 8, rel=0.01)


def test_the_timeline_marks_the_path(rtl, tmp_path):
    trace = loop(tmp_path / "t.db")
    rtl("convert", trace, "--critical-path", "-o", "t.json.gz")
    events = json.loads(gzip.decompress((tmp_path / "t.json.gz").read_bytes()))["traceEvents"]
    assert {event["name"] for event in events if event.get("args", {}).get("critical")} == {"gemm"}
    parts = [event for event in events if event.get("cat") == "critical_path"]
    assert sum(part["dur"] for part in parts if part["name"] == "compute: gemm") == 6000
    assert "no tracks" in rtl("convert", trace, "--critical-path", "-f", "csv", status=2).err


def test_every_corpus_trace_replays_and_adds_up(rtl, corpus):
    traces = [path for path in sorted(corpus.glob("*/*/*")) if path.is_file()]
    with_steps = 0
    for path in traces:
        run = rtl("whatif", path, "--json", status=None)
        if run.status:
            continue
        found = json.loads(run.out)
        assert found["replayed_step_ns"] == pytest.approx(found["measured_step_ns"], rel=0.01), path
        sheets = json.loads(rtl("report", "critical", path, "--json").out)["sheets"]
        for step in sheets["critical_steps"]:
            assert sum(step[f"{name}_ns"] for name in CLASSES) == step["length_ns"], path
        whole = sum(step["length_ns"] for step in sheets["critical_steps"])
        for name, rows in sheets.items():
            assert "_by_" not in name or sum(row["total_ns"] for row in rows) == whole, path
        with_steps += found["steps"] > 1
    assert with_steps > 10


def test_alexnet_has_the_kernels_of_htas_path(report_on, corpus):
    report = report_on(corpus / "formats/kineto/alexnet_2023.json.gz", "--list-path",
                       "--step-marker", r"measure\|forward", command="report critical")
    work = [part["duration_ns"] for part in report["critical_path"]
            if part["class"] in ("compute", "copy")]
    assert (len(work), sum(work)) == (34, 3712 * US)


@pytest.mark.parametrize("name, bound, first, culprit", [
    ("a100_ddp", "host", "host_gaps", "aten::unflatten_dense_tensors"),
    ("mi300_resnet_train", "communication", "exposed_communication", "nccl"),
    ("sglang_prefill", "compute", None, None),
    ("vllm_decode_moe", "compute", "below_roofline", "moe_triton_unfused_down")])
def test_explain_on_real_profiles(report_on, corpus, name, bound, first, culprit):
    folder = corpus / "tracelens" / name
    capture = ["--capture-folder", folder / "capture"] if (folder / "capture").exists() else []
    report = report_on(folder / "trace.json.gz", *capture, command="explain")
    findings = {row["rule"]: row for row in report["findings"]}
    assert report["verdict"][0]["bound_by"] == bound
    assert ("bounding_kernels" in report) == (bound == "compute")
    assert ("exposed_communication" in findings) == (name == "mi300_resnet_train")
    assert not first or any(culprit in row["name"] for row in report["culprits"]
                            if row["rule"] == first)
    assert not any("loader" in row["advice"] for row in findings.values())
