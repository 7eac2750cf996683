"""Giving a replayed graph's kernels their operators."""
import json

import pytest

from support.profile import Profile

LAUNCHES = [("aten::mm", "Cijk"), ("aten::relu", "relu"), ("aten::add", "add")]


def save_capture(folder, batch, graphs=1):
    capture = Profile()
    with capture.frame("runner.py(1): capture"):
        for _ in range(graphs):
            capture.call("hipStreamBeginCapture")
            with capture.frame("nn.Module: Block_3"):
                for operator, kernel in LAUNCHES:
                    with capture.op(operator, [batch, 8], [8, 8]):
                        capture.call()
                        capture.events[-1]["args"]["kernel"] = kernel
            capture.call("hipStreamEndCapture")
    folder.mkdir(exist_ok=True)
    capture.save(folder / f"capture{batch}x{graphs}.json")


def replay(profile, batch, kernels, launches=1):
    with profile.span("user_annotation", f"step[DECODE bs={batch}]"):
        for _ in range(launches):
            call = profile.call("hipGraphLaunch")
            for name, stream in kernels:
                profile.kernel(name, 10, call=call, stream=stream)


@pytest.fixture
def restored(report, tmp_path):
    for batch, graphs in (16, 1), (16, 2), (64, 1):
        save_capture(tmp_path / "capture", batch, graphs)
    return lambda: report("--capture_folder=capture", "--group_by_parent_module",
                          command="report inference")


@pytest.mark.parametrize("kernels", [
    [("Cijk", 0), ("relu", 0), ("add", 0)], [("Cijk", 0), ("add", 0)],
    [("add", 0), ("Cijk", 0), ("relu", 0)], [("relu", 1), ("Cijk", 0), ("add", 0)]])
def test_kernels_find_their_calls(restored, profile, kernels):
    replay(profile, 10, kernels)
    sheets = restored()
    assert sorted(sheets.columns("ops_summary", "name", "parent_module")) == sorted(
        (operator, "nn.Module: Block") for operator, kernel in LAUNCHES if kernel in dict(kernels))
    assert sheets["unified_perf_summary"][0]["total_duration_us"] is None  # F22


def test_a_step_takes_the_next_size_up_and_misfits_are_counted(restored, profile, tmp_path):
    kernels = [(kernel, 0) for _, kernel in LAUNCHES]
    for batch, launches in (16, 2), (17, 1), (65, 1):
        replay(profile, batch, kernels, launches)
    replay(profile, 1, [("stranger", 0)])
    sheets = restored()
    assert sheets.columns("GEMM", "param: M", "name_count") == [(16, 2), (64, 1)]
    assert sheets.columns("serving_by_batch", "batch_size", "padding_percent")[1:3] == [
        (16, 0), (17, 100 * (1 - 17 / 64))]
    assert "2 of 5 graph launches fit no capture" in sheets.remarks
    assert not (tmp_path / "capture/execution_details.json").exists()
    (tmp_path / "capture/execution_details.json").write_text(json.dumps(
        [{"file": "capture64x1.json", "batch_size": 100, "mode": "FULL"}]))
    assert restored().columns("GEMM", "param: M", "name_count") == [(64, 4)]


def test_without_a_capture_it_says_what_one_adds(rtl, report, profile):
    replay(profile, 4, [("Cijk", 0), ("relu", 0)])
    profile.launching("aten::add", 1)
    sheets = report(command="report inference")
    assert "--capture-folder" in sheets.remarks and len(sheets["ops_summary"]) == 3
    assert "nowhere" in rtl("report", "inference", "profile.json", "--capture-folder=nowhere",
                            status=1).err
