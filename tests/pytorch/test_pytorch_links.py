"""Numbers are unique only within a rank, process or thread, and a backward pass has an owner."""
import json

import pytest


def times(sheets):
    return dict(sheets.columns("ops_summary", "name", "total_direct_kernel_time_sum"))


def test_a_stray_kernel_goes_back_to_the_launch_that_names_it(report, profile):
    calls = []
    for profile.tid, operator in (9, "aten::mm"), (10, "aten::tanh"):
        with profile.op(operator, [4, 4]):
            calls.append(profile.call())
            profile.events[-1]["args"]["kernel"] = f"{operator}_kernel"
    profile.kernel("aten::mm_kernel", 70, call=calls[0])
    profile.kernel("aten::tanh_kernel", 11, call=calls[0], stream=1)
    assert times(report()) == {"aten::mm": 70, "aten::tanh": 11}


def test_processes_that_count_alike_keep_their_own_kernels(report, profile):
    for pid, operator, us in (20, "aten::mm", 70), (21, "aten::tanh", 11):
        first = len(profile.events)
        profile.launching(operator, us, [4, 4])
        for event in profile.events[first:]:
            event["args"].update(correlation=1, rank=pid)
            event["pid"] = pid - 20 if event["cat"] == "kernel" else pid
    assert times(report()) == {"aten::mm": 70, "aten::tanh": 11}


@pytest.mark.parametrize("told_by", ["arrow", "number"])
def test_threads_count_sequence_numbers_apart(report, profile, told_by):
    forwards = []
    for profile.tid, size in (7, 100), (8, 300):
        profile.launching("aten::sum", 1, [size, size], sequence=5)
        forwards.append(profile.events[-3])
    for number in 1, 0:
        with profile.backward("SumBackward0", 5):
            wrapper, backward = profile.events[-2:]
            profile.kernel("expand", 10 + 30 * number)
        if told_by == "number":
            wrapper["args"]["Fwd thread id"] = backward["args"]["Fwd thread id"] = number + 1
        else:
            profile.events += [
                {"ph": phase, "cat": "fwdbwd", "name": "fwdbwd", "id": number + 1, "bp": "e",
                 **{key: event[key] for key in ("pid", "tid", "ts")}}
                for phase, event in (("s", forwards[number]), ("f", backward))]
    assert sorted(report().columns("Reduce_bwd", "Kernel Time (µs)_sum", "Input Dims_first")) == [
        (10, "[[100, 100]]"), (40, "[[300, 300]]")]


def test_a_range_and_a_module_have_their_backward_pass(rtl, report, profile, tmp_path):
    with profile.span("user_annotation", "step"):
        for sequence, name in enumerate(["Encoder", "Decoder"], 1):
            with profile.span("user_annotation", name), profile.frame(f"nn.Module: {name}_0"):
                profile.launching("aten::mm", sequence, [4, 4], [4, 4], sequence=sequence)
        for sequence in 2, 1:
            with profile.backward("MmBackward0", sequence):
                profile.launching("aten::mm", 10 * sequence, [4, 4], [4, 4])
        profile.tid = 10
        profile.launching("aten::add_", 100, [4, 4])
    groups = json.loads(rtl("summary", profile.save(tmp_path / "t.json"), "--by=range",
                            "--json").out)["groups"]
    assert {each["name"]: each["kernel_ns"] for each in groups} == {
        "Encoder": 11_000, "Decoder": 22_000, "step": 100_000}
    rows = report("--group_by_parent_module", command="report inference")["ops_summary"]
    assert {row["parent_module"]: row["total_direct_kernel_time_sum"] for row in rows
            if row["name"] == "aten::mm"} == {"nn.Module: Encoder": 11, "nn.Module: Decoder": 22}


def test_a_call_inside_another_of_its_name_counts_once(report, profile):
    with profile.op("aten::copy_", [4]):
        profile.kernel("outer", 10)
        profile.launching("aten::copy_", 30, [4])
    assert report().columns("ops_summary", "total_subtree_kernel_time_sum") == [(40,)]


def test_a_kernels_share_is_of_all_gpus(report, profile):
    for gpu in range(3):
        with profile.op("aten::mm", [4, 4]):
            profile.kernel("gemm", 80, at=10 * gpu, gpu=gpu)
    assert report("--enable-kernel-summary").columns(
        "kernel_summary", "Percent of total time (%)") == [(80,)]
