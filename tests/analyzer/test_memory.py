"""rtl report memory, on snapshots, profiles and our own traces."""
import gzip
import os
import pickle

import pytest

from support.made_snapshot import MIB, MadeSnapshot, frames, training


@pytest.fixture
def memory_of(report_on):
    return lambda path: report_on(path, command="report memory")


def held(report, sheet, at):
    return {row["name"]: row["held_bytes"] / MIB for row in report[sheet] if row["at"] == at}


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_a_snapshot(memory_of, tmp_path, protocol):
    report = memory_of(training().save(tmp_path / "s.pickle", protocol))
    assert report.columns("memory", "peak_allocated_bytes", "allocated_bytes", "reserved_bytes",
                          "unused_at_peak_bytes", "largest_free_block_bytes", "growth_bytes") == [
        tuple(size * MIB for size in (150, 110, 310, 160, 40, 2))]
    assert report.columns("memory", "segments", "events") == [(11, 30)]
    assert held(report, "memory_by_operator", "peak") == {
        "aten::empty": 100, "aten::mm": 40, "aten::mul": 10}
    assert held(report, "memory_by_line", "growth") == {"/src/model.py:30 in forward": 6}
    assert report["memory_by_stack"][0]["name"].splitlines() == [
        "aten::empty", "linear (/env/site-packages/torch/nn.py:1)", "forward (/src/model.py:10)"]
    assert [row["allocated_bytes"] / MIB for row in report["memory_steps"]] == [
        102, 104, 106, 108, 110]
    assert max(row["most_allocated_bytes"] for row in report["memory_over_time"]) == 150 * MIB


def test_a_block_from_before_the_history_that_is_freed_in_it(memory_of, tmp_path):
    made = MadeSnapshot()
    made.is_recording = False
    block = made.allocate(8 * MIB, 1)
    made.is_recording = True
    made.allocate(MIB, 2)
    made.free(block)
    assert held(memory_of(made.save(tmp_path / "s.pickle")), "memory_by_line", "peak") == {
        "(before the trace)": 8, "/src/model.py:2 in forward": 1}


def test_other_forms_of_a_snapshot(memory_of, tmp_path):
    made = training()
    for event in made.history:
        del event["time_us"]
    forms = {"untimed": pickle.dumps(made.data()), "segments": pickle.dumps(made.segments),
             "packed": gzip.compress(pickle.dumps(training().data()))}
    for name, data in forms.items():
        (tmp_path / name).write_bytes(data)
        assert memory_of(tmp_path / name)["memory"][0]["allocated_bytes"] == 110 * MIB


def test_what_led_up_to_running_out(rtl, memory_of, tmp_path):
    made = training()
    made.event("oom", size=50 * MIB, device_free=MIB, frames=frames(40))
    report = memory_of(made.save(tmp_path / "s.pickle"))
    assert report.columns("out_of_memory", "outcome", "asked_bytes", "name")[-2:] == [
        ("held", 2 * MIB, "/src/model.py:30 in forward"),
        ("failed", 50 * MIB, "/src/model.py:40 in forward")]
    assert sum(held(report, "memory_by_line", "out of memory").values()) == 110
    assert rtl("report", "memory", "s.pickle").out.startswith(
        "GPU 0 ran out of memory when it was asked for 50.0 MiB, with 110 MiB in use; 100 MiB is "
        "from /src/model.py:10 in forward.\nAnother 200 MiB was reserved, but in pieces too small")


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("data, words", [
    (pickle.dumps({"segments": [MakesAFolder()]}), "names Python code"),
    (pickle.dumps({"segments": [MakesAFolder()]}, 2), "names Python code"),
    (pickle.dumps({"weights": [1.0]}), "no memory snapshot"),
    (pickle.dumps(training().data())[:900], "cut off after 900 bytes"),
    (b"\x80\x04h\x07.", "damaged at byte 4"), (b"\x80\x04X\xff\xff\xff\xff", "over 256 MB")],
    ids=["code", "old code", "other", "cut", "damaged", "huge"])
def test_a_pickle_that_is_refused(rtl, tmp_path, data, words):
    (tmp_path / "s.pickle").write_bytes(data)
    assert words in rtl("report", "memory", "s.pickle", status=1).err
    assert os.listdir(tmp_path) == ["s.pickle"]


def test_shared_records_count_once(memory_of, tmp_path):
    made = training()
    made.segments[0]["blocks"] *= 30_000
    made.segments *= 30_000
    assert memory_of(made.save(tmp_path / "s.pickle"))["memory"][0]["segments"] == 11


def test_a_profile(rtl, report, profile):
    def change(size, address, total):
        args = {"Device Id": 0, "Total Allocated": total * MIB, "Total Reserved": 64 * MIB,
                "Bytes": size * MIB, "Addr": address}
        with profile.span("cpu_instant_event", "[memory]", **args) as event:
            event["ph"] = "i"

    with profile.frame("model.py(7): forward"), profile.op("aten::linear"):
        with profile.op("aten::empty"):
            change(8, 4096, 28)
        change(4, 8192, 32)
    change(-8, 4096, 24)
    found = report(command="report memory")
    assert held(found, "memory_by_operator", "peak") == {"(before the trace)": 20,
                                                         "aten::linear": 12}
    assert held(found, "memory_by_line", "peak")["model.py:7 in forward"] == 12
    assert found["memory"][0]["unused_at_peak_bytes"] == 32 * MIB


def test_a_trace_with_no_allocations_says_how_to_record_them(rtl, profile, tmp_path):
    profile.launching("aten::mm", 5)
    assert "--memory-allocation-trace" in rtl("report", "memory", profile.save(tmp_path / "p.json"),
                                              status=1).err


def test_qwen(memory_of, corpus):
    report = memory_of(corpus / "tracelens/mi300_qwen/trace.json.gz")
    assert report.columns("memory", "peak_allocated_bytes", "peak_reserved_bytes") == [
        (2_219_047_936, 2_533_359_616)]
    assert sum(row["held_bytes"] for row in report["memory_by_operator"]) == 2_219_047_936


def test_our_own_allocations_and_one_that_fails(newest_runtime, memory_of):
    run = newest_runtime.traced(
        *newest_runtime.script("allocate:8", "allocate:16", "free:0", "gemm", "allocate:9000000"),
        options=["--memory-allocation-trace", "--stacks"])
    report = memory_of(run.database)
    assert report.columns("memory", "gpu", "peak_allocated_bytes") == [(0, 24 * MIB)]
    assert report.columns("out_of_memory", "outcome", "asked_bytes") == [
        ("held", 16 * MIB), ("failed", 9_000_000 * MIB)]
    assert "allocate" in report["out_of_memory"][-1]["name"]
    assert run.query("SELECT max(value + 0) AS most FROM rocpd_monitor")[0].most == 24 * MIB
