"""Every way of making a queue is traced, and gives the program the queue that it asked for."""
import pytest

from support.standin import on
from support.truth import (assert_all_accounted_for, assert_all_exact, every_mode, notes, printed,
                           recorded_kernels, true_kernels)


def assert_traced_or_reported(run, count, word):
    assert len(run.kernels) == count
    assert recorded_kernels(run) == true_kernels(run) or word in notes(run)


@every_mode
def test_described_queues_are_traced_and_keep_their_settings(standin, mode):
    run = standin.trace("described-queues", mode=mode)
    assert_all_exact(run, 10)
    assert printed(run, "masked") == ["engine=0 priority=1 cu_mask=f0f packets=1024"]
    assert printed(run, "urgent") == ["engine=0 priority=2 cu_mask=ffffffff packets=256"]
    assert printed(run, "sdma") == ["engine=1 priority=1 cu_mask=ffffffff packets=512"]
    assert printed(run, "sdma_proxied") == ["0"]
    assert len(run.query("SELECT DISTINCT queueId FROM rtl_kernel")) == 2


def test_a_refused_descriptor_leaves_the_others_valid(standin):
    run = standin.trace("refused-queues")
    assert run.out == standin.plain("refused-queues").out
    assert_all_exact(run, 10)


def test_a_counted_queue_is_traced_or_reported(standin):
    assert_traced_or_reported(standin.trace("counted-queue"), 10, "counted")


@pytest.mark.parametrize("standin, how", [("5.5", "plain"), ("7.1", "plain"), ("10", "described")],
                         indirect=["standin"])
def test_the_cooperative_queue_stays_shared_and_alive(standin, how):
    run = standin.trace("cooperative", how)
    assert printed(run, "shared") == ["1"]
    assert_traced_or_reported(run, 15, "cooperative")


@on("5.5", "7.1")
def test_queues_come_and_go_on_four_threads(standin):
    run = standin.trace("churn")
    assert_all_exact(run, 4000)
    counts = run.query("SELECT count(*) FROM rtl_kernel GROUP BY gpuId, queueId")
    assert counts == [(20,)] * 200


@every_mode
def test_the_programs_signals_keep_the_drivers_events(standin, mode):
    run = standin.trace("many-in-flight", mode=mode)
    assert printed(run, "signal_has_event") == ["1"]
    assert_all_accounted_for(run, 6001, mode)
    assert len(recorded_kernels(run)) == 6001


def test_the_program_cannot_turn_timing_off(standin):
    assert_all_exact(standin.trace("profiling-off"), 10)
