"""Files as profilers really write them: invalid, very wide, or with holes."""
import csv
import json

import pytest

from reading import Reading, info
from support.made_job import make_job, save_events

KERNEL = '{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 0, "ts": 50, "dur": 7}'


@pytest.mark.parametrize("members, name", [
    ('"name": "call(x={"a": 1, "b": "c"})", "args": {}', 'call(x={"a": 1, "b": "c"})'),
    ('"name": "print("a", "b")",\n"args": {}', 'print("a", "b")'),
    ('"name": "f", "args": {"Description": , "size": 2}', "f"),
    ('"name": "f", "args": {"size": 2, "Description": }', "f"),
    ('"name": "f", "args": {"bandwidth": N/A, "size": 2}', "f")])
def test_invalid_json_is_read_and_counted(rtl, tmp_path, members, name):
    (tmp_path / "t.json").write_text(
        f'{{"traceEvents": [\n{KERNEL},\n{{"ph": "X", "cat": "cpu_op", {members}, "pid": 5, '
        f'"tid": 5, "ts": 1, "dur": 2}},\n{KERNEL}]}}')
    reading = Reading(rtl, "t.json")
    assert (reading.info["kernels"], reading.info["repaired"]) == (2, {"invalid_json": 1})
    assert reading.slices[0] == (name, 1000, 3000)


def save_csv(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("counters", [600, 16_380])
def test_a_csv_file_as_wide_as_the_limit(report_on, tmp_path, counters):
    trace = save_csv(tmp_path / "pmc_perf.csv", [
        ["Kernel_Name", "GPU_ID", *(f"TCC_EA0_RDREQ[{i}]" for i in range(counters)),
         "Start_Timestamp", "End_Timestamp"],
        ["scale", 0, *range(counters), 10**12, 10**12 + 9000]])
    sheets = report_on(trace, command="report kernels")
    assert sheets.timeline_us()["kernel"] == 9
    assert sorted(row["mean"] for row in sheets["kernel_counters"]) == list(range(counters))


def test_a_counter_of_several_passes_counts_once(report_on, tmp_path):
    rows = [[1, "Agent 2", "scale", counter, value, 10**12 + run * 10**5, 10**12 + run * 10**5 + 50]
            for run, other in enumerate(["TCC_HIT", "TCC_MISS"])
            for counter, value in (("SQ_WAVES", 100), ("SQ_WAVES", 28), (other, 9))]
    trace = save_csv(tmp_path / "counter_collection.csv", [
        ["Dispatch_Id", "Agent_Id", "Kernel_Name", "Counter_Name", "Counter_Value",
         "Start_Timestamp", "End_Timestamp"], *rows])
    sheets = report_on(trace, command="report")
    assert dict(sheets.columns("kernel_counters", "counter", "mean")) == {
        "SQ_WAVES": 128, "TCC_HIT": 9, "TCC_MISS": 9}


def test_pytorchs_allocator_gives_the_peak(report, profile):
    profile.launching("aten::mm", 5)
    profile.events += [
        {"ph": "i", "name": "[memory]", "pid": 9, "tid": 9, "ts": ts, "s": "t",
         "args": {"Device Id": device, "Total Allocated": total}}
        for ts, (device, total) in enumerate([(0, 100), (0, 700), (-1, 9000), (0, 200)])]
    assert report(command="report").columns("memory_peak", "gpu", "peak_bytes") == [(0, 700)]


@pytest.mark.parametrize("call, grid_x", [("hipExtModuleLaunchKernel", 512),
                                          ("hipModuleLaunchKernel", 512 * 64)])
def test_one_launch_counts_its_grid_in_work_items(report, profile, call, grid_x):
    profile.kernel("gemm", 5, call=profile.call(call), grid=[512, 1, 1], block=[64, 1, 1])
    assert report(command="report")["kernel_details"][0]["grid_x"] == grid_x


def kernels_of(events):
    return [event for event in events if event["cat"] == "kernel"]


def test_kernels_with_zero_stamps_were_not_timed(rtl, tmp_path):
    (events,) = make_job(1)
    whole = info(rtl, save_events(tmp_path / "whole.json", events))
    for event in kernels_of(events)[20:30]:
        event.update(ts=0, dur=0)
    found = info(rtl, save_events(tmp_path / "t.json", events))
    assert (found["kernels"], found["lost"], found["incomplete"], found["duration_ns"]) == (
        150, {"bad_stamps": 10}, True, whole["duration_ns"])


def test_the_host_is_not_blamed_for_missing_kernels(rtl, report_on, tmp_path):
    (events,) = make_job(1, idle_us=10)
    lost = kernels_of(events)[32:96]
    trace = save_events(tmp_path / "t.json", [event for event in events if event not in lost])
    summary = json.loads(rtl("summary", trace, "--json").out)
    assert (summary["incomplete"], summary["lost"]) == (True, {"missing": 64})
    assert report_on(trace, command="explain")["findings"] == []
    assert "incomplete trace" in rtl("explain", trace).out


def test_launches_that_run_nothing_yet_are_no_loss(rtl, profile, tmp_path):
    profile.call("hipStreamBeginCapture")
    profile.call()
    profile.call("hipStreamEndCapture")
    profile.kernel("gemm", 5)
    profile.call()
    assert info(rtl, profile.save(tmp_path / "t.json"))["lost"] == {}
