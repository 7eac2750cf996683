"""However a process ends, it ends as it would untraced, and its finished kernels are kept."""
import re
import signal

import pytest

from support.standin import on
from support.truth import assert_all_exact, lost, printed, recorded_kernels, true_kernels

ABORTED, KILLED = 128 + signal.SIGABRT, 128 + signal.SIGKILL


def assert_finished_kept(run, finished, unfinished):
    assert len(run.kernels) == finished
    assert recorded_kernels(run) == true_kernels(run)
    assert lost(run) == {("unfinished", ""): unfinished}


@on("5.5", "10")
@pytest.mark.parametrize("ending, status", [
    ("return", 0), ("shut-down", 0), ("destructor", 0), ("destroy-queue", 0), ("_exit", 0),
    ("kill", KILLED)])
def test_kernels_in_flight_are_counted(standin, ending, status):
    assert_finished_kept(standin.trace("end-in-flight", ending, status=status), 50, 3)


def test_workers_that_end_in_three_ways_share_one_trace(standin):
    run = standin.trace("workers")
    assert printed(run, "child_status") == ["0", "0", "-9"]
    assert_finished_kept(run, 150, 9)


def test_forked_children_leave_the_parents_trace_alone(standin):
    run = standin.trace("fork-midway")
    assert printed(run, "child_status") == ["0", "-15", "0", "-15"]
    assert_all_exact(run, 400)


@on("5.5", "10")
def test_a_memory_fault_still_aborts_and_loses_nothing(standin):
    run = standin.trace("memory-fault", status=ABORTED)
    assert "Memory access fault" in run.err
    assert_finished_kept(run, 50, 1)


@pytest.mark.parametrize("how", ["plain", "described"])
def test_a_queue_error_reaches_the_programs_callback(standin, how):
    run = standin.trace("queue-error", "callback", how, status=ABORTED)
    assert printed(run, "callback") == ["status=0x1009 own_queue=1 data=kept"]
    assert_finished_kept(run, 50, 1)


@pytest.mark.parametrize("how", ["plain", "described"])
def test_a_queue_error_with_no_callback_stays_fatal(standin, how):
    run = standin.trace("queue-error", how, status=ABORTED)
    assert re.search(r"GPU queue error in process \d+.*, on GPU 0: \S", run.err)
    assert_finished_kept(run, 50, 1)
