"""Replayed graphs: each kernel by default, and each replay as one piece in the cheaper modes."""
import json

import pytest

from support.truth import assert_all_accounted_for, assert_is_the_log, batches, lost

REPLAYS = 60
every_graph = pytest.mark.parametrize("nodes, branches, waits", [
    (400, 1, "wait"), (400, 1, "no-wait"), (1500, 1, "wait"), (1500, 1, "no-wait"),
    (400, 3, "wait"), (400, 3, "no-wait")])


def replay(runtime, nodes, branches, waits, *options, replays=REPLAYS):
    return runtime.traced(runtime.program("hip_graph"), nodes, branches, replays, waits,
                          options=options, env={"SIMGPU_KERNEL_NS": 1000})


def union_ns(intervals):
    total = covered = 0
    for start, end in sorted(intervals):
        total += max(end - max(start, covered), 0)
        covered = max(covered, end)
    return total


def true_replays(run):
    """From the start of each replay's first node to the end of its last."""
    spans, start, end = [], None, None
    for kernel in sorted(run.kernels, key=lambda kernel: kernel.start):
        if kernel.name == "sample":
            spans.append((start, end))
            start = None
        else:
            start, end = start or kernel.start, kernel.end
    return spans


@every_graph
def test_with_no_option_every_node_is_timed(rocm_7, nodes, branches, waits):
    run = replay(rocm_7, nodes, branches, waits)
    assert_is_the_log(run)
    assert len(run.kernels) == REPLAYS * (nodes + 1)


@every_graph
def test_lite_has_the_true_busy_time(rocm_7, rtl, nodes, branches, waits):
    run = replay(rocm_7, nodes, branches, waits, "-m", "lite")
    assert lost(run) == {}
    assert_all_accounted_for(run, REPLAYS * (nodes + 1), "lite")
    summary = json.loads(rtl("summary", "--json", run.database).out)
    (gpu,) = summary["gpu_use"]
    true = [(kernel.start, kernel.end) for kernel in run.kernels]
    assert union_ns(true) <= gpu["busy_ns"] <= union_ns(true + true_replays(run))
    assert gpu["kernels"] == len(run.kernels)


@pytest.mark.parametrize("mode", ["lite", "standard"])
def test_a_replay_is_one_piece_with_few_signals(rocm_7, rtl, mode):
    run = replay(rocm_7, 400, 1, "wait", "-m", mode)
    assert batches(run) == [(start, end, 0, 400) for start, end in true_replays(run)]
    # HIP hands a graph over in ten parts, and any of them could be the last.
    assert sum(kernel.signal for kernel in run.kernels if kernel.name == "node") <= 11 * REPLAYS
    summary = rtl("summary", run.database).out
    assert "24060 kernels (24000 of them in 60 batches)" in summary
    assert "Graph replay of 400 kernels" in summary and "60 steps" in summary
    rtl("convert", run.database, "-o", "again.db")
    assert "24060 kernels (24000 of them in 60 batches)" in rtl("summary", "again.db").out


@pytest.mark.parametrize("mode", ["lite", "full"])
def test_replays_that_do_not_wait_are_steps_all_the_same(rocm_7, rtl, mode):
    run = replay(rocm_7, 400, 1, "no-wait", "-m", mode)
    # A step may as well be taken to begin with the kernel between two replays.
    assert json.loads(rtl("summary", "--json", run.database).out)["steps"]["count"] in (59, 60)


@pytest.mark.parametrize("mode", ["lite", "full"])
def test_every_release_accounts_for_a_graph(runtime, mode):
    run = replay(runtime, 300, 1, "no-wait", "-m", mode, replays=8)
    assert lost(run) == {}
    assert_all_accounted_for(run, 8 * 301, mode)


def test_a_filter_sees_each_node(rocm_7):
    run = replay(rocm_7, 400, 1, "wait", "-m", "lite", "--kernel-include-regex", "node", replays=3)
    assert run.query("SELECT name, count(*) FROM rtl_kernel GROUP BY 1") == [("node", 1200)]
