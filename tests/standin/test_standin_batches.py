"""Backlogs, batches that wrap, and packets of every kind."""
import collections

import pytest

from support.standin import BATCHING_RELEASES, assert_ran_once_in_order, on
from support.truth import (assert_all_accounted_for, assert_all_exact, every_mode, lost, printed,
                           recorded_kernels, true_kernels)

WARM_UP, BACKLOG = 699, 2601
ONE_OF_EACH_PROXY = ["5.5", "7.0", "7.1", "10"]


@on(*ONE_OF_EACH_PROXY)
@every_mode
@pytest.mark.parametrize("how", ["singly", "signals", "batches"])
def test_a_backlog_of_over_two_rings_runs_once_and_in_order(standin, mode, how):
    run = standin.trace("backlog", how, mode=mode)
    assert_ran_once_in_order(run)
    assert_all_accounted_for(run, WARM_UP + BACKLOG, mode)


@on("5.5", "7.1")
@pytest.mark.parametrize("claim", ["cas", "store"])
def test_a_backlog_is_safe_however_slots_are_claimed(standin, claim):
    run = standin.trace("backlog", "batches", claim)
    assert_ran_once_in_order(run)
    assert_all_exact(run, WARM_UP + BACKLOG)


@on(*ONE_OF_EACH_PROXY)
@pytest.mark.parametrize("mode, how", [("lite", "signals"), ("full", "bare"), ("full", "signals")])
def test_a_program_that_fits_its_ring_is_never_held_back(standin, mode, how):
    run = standin.trace("ring-behind-gate", how, mode=mode)
    assert_ran_once_in_order(run)
    if (mode, how) == ("full", "signals") and standin.release in BATCHING_RELEASES:
        # Half a ring comes at once; with all its barriers that write would be as long as the ring.
        assert lost(run) in ({("pool", ""): 1}, {("pool", ""): 2})
        assert set(recorded_kernels(run)) < set(true_kernels(run))
    else:
        assert_all_accounted_for(run, WARM_UP + 1025, mode)


@on(*ONE_OF_EACH_PROXY)
def test_kernels_piled_up_behind_a_slow_producer(standin):
    run = standin.trace("late-producer")
    assert_ran_once_in_order(run)
    assert_all_exact(run, 1500)


@on(*ONE_OF_EACH_PROXY[1:])
def test_a_producer_that_waits_for_room_may_be_lapped(standin):
    run = standin.trace("late-producer", "lapped")
    assert len({kernel.grid for kernel in run.kernels}) == len(run.kernels)
    assert_all_exact(run, 1500 + 3 * 1024)


@on("5.5")
def test_a_backlog_in_the_rings_first_lap_does_not_spin(standin):
    run = standin.trace("backlog", "first-lap", "signals")
    assert_ran_once_in_order(run)
    assert_all_exact(run, 1 + BACKLOG)


@on(*ONE_OF_EACH_PROXY)
def test_a_backlog_is_safe_while_paused(standin):
    run = standin.trace("backlog", "paused")
    assert_ran_once_in_order(run)
    assert recorded_kernels(run) == true_kernels(run, lambda kernel: kernel.name == "warm_up")
    assert lost(run) == {("filter", "paused"): BACKLOG}


@on("7.0", "10")
def test_kernels_handled_on_the_event_thread_keep_their_thread_and_range(standin):
    run = standin.trace("backlog")
    assert run.query("SELECT tid = pid, marker, count(*) FROM rtl_kernel WHERE name = 'backlog'"
                     " GROUP BY 1, 2") == [(1, "stalled", BACKLOG)]


@on(*BATCHING_RELEASES)
@every_mode
@pytest.mark.parametrize("length, count", [("short", 50), ("longest", 256)])
def test_a_batch_that_wraps_keeps_its_names(standin, mode, length, count):
    run = standin.trace("wrap", length, mode=mode)
    assert [kernel.name for kernel in run.kernels[1003:]] == [f"node_{i}" for i in range(count)]
    assert_all_accounted_for(run, 1003 + count, mode)


@on("7.1", "10")
def test_a_batch_that_wraps_is_safe_while_paused(standin):
    run = standin.trace("wrap", "paused")
    assert [kernel.name for kernel in run.kernels[1003:]] == [f"node_{i}" for i in range(50)]
    assert lost(run) == {("filter", "paused"): 50}


def packets_read_by_the_gpu(run):
    """Without the bytes of a kernel's address, which differs by run, and of its signal."""
    data = (run.folder / "packets").read_bytes()
    packets = [data[at:at + 64] for at in range(0, len(data), 64)]
    closing_barrier = packets.pop()
    assert closing_barrier[0] == 3
    return [p[:32] + p[40:56] if p[0] == 2 else p for p in packets]


@on("7.0", *BATCHING_RELEASES)
@every_mode
def test_only_the_signals_of_kernels_change_in_a_mixed_batch(standin, mode):
    env = {"STANDIN_PACKETS": "packets"}
    run = standin.trace("mixed", mode=mode, env=env)
    expected = packets_read_by_the_gpu(standin.plain("mixed", env=env))
    assert len(expected) == 335
    assert packets_read_by_the_gpu(run) == expected
    assert_all_accounted_for(run, 241, mode)


@on(*ONE_OF_EACH_PROXY)
@every_mode
def test_a_batch_as_long_as_the_ring_with_one_signal(standin, mode):
    run = standin.trace("full-ring", mode=mode)
    assert_ran_once_in_order(run)
    assert_all_accounted_for(run, 320, mode)


@every_mode
def test_extended_dispatches_are_kernels(standin, mode):
    run = standin.trace("extended", mode=mode)
    assert [kernel.grid for kernel in run.kernels] == [(64 * n, 48, 10) for n in (1, 2, 3, 4)]
    assert_all_accounted_for(run, 4, mode)
    assert run.query("SELECT workgroupX, workgroupY, workgroupZ, lds, scratch FROM rtl_kernel") == [
        (32, 4, 2, 2048, 48)] * 4


@on(*ONE_OF_EACH_PROXY)
def test_threads_that_share_a_queue_each_keep_their_kernels(standin):
    run = standin.trace("threads")
    assert_all_exact(run, 4000)
    names = [f"thread_{i}" for i in range(4)]
    assert collections.Counter(run.query("SELECT name, marker, tid FROM rtl_kernel")) == {
        (name, name, int(printed(run, name)[0])): 1000 for name in names}
