"""Every kind of asynchronous copy is recorded, and goes as it would untraced."""
import collections

import pytest

from support.standin import on
from support.truth import assert_all_exact, lost, printed

HOST = -1
COPIES = """
    SELECT c.size, kind.string AS kind, c.srcDevice, c.dstDevice, o.start, o.end
    FROM rocpd_api_ops link JOIN rocpd_op o ON o.id = link.op_id
    JOIN rocpd_copyapi c ON c.api_ptr_id = link.api_id
    JOIN rocpd_string kind ON kind.id = o.opType_id ORDER BY o.start"""


def logged_copies(run):
    return [packet for packet in run.log if packet.type == "sdma_copy"]


def assert_copies_exact(run):
    assert [(copy.size, copy.start, copy.end) for copy in run.query(COPIES)] == [
        (copy.grid[0], copy.start, copy.end) for copy in logged_copies(run)]
    assert lost(run, "copy") == {}


def bytes_by_route(run):
    totals = collections.Counter()
    for copy in run.query(COPIES):
        totals[copy.srcDevice, copy.dstDevice] += copy.size
    return totals


def assert_within_the_batch(run):
    """Copies that share a signal overwrite each other's stamps, so only their span is known."""
    logged = logged_copies(run)
    first, last = min(copy.start for copy in logged), max(copy.end for copy in logged)
    assert all(first <= copy.start <= copy.end <= last for copy in run.query(COPIES))


@on("5.5", "5.7", "7.1", "10")
def test_each_copy_has_its_bytes_direction_devices_and_times(standin):
    run = standin.trace("copies")
    on_engine = [] if standin.release == "5.5" else [(5000, "CopyDeviceToHost", 0, HOST)]
    assert printed(run, "arrived") == ["20000"]
    assert [copy[:4] for copy in run.query(COPIES)] == [
        (40000, "CopyHostToDevice", HOST, 0),
        (30000, "CopyDeviceToDevice", 0, 1),
        (20000, "CopyDeviceToHost", 1, HOST),
        (10000, "CopyHostToDevice", HOST, 1),
        (2100, "CopyHostToDevice", HOST, 1),
        *on_engine,
        (1000, "CopyHostToDevice", HOST, 0)]
    assert_copies_exact(run)


@pytest.mark.parametrize("mode, options, recorded", [
    ("lite", [], 0), ("lite", ["--memory-copy-trace"], 7), ("standard", [], 7),
    ("full", ["--memory-copy-trace", "off"], 0)])
def test_the_mode_decides_unless_an_option_does(standin, mode, options, recorded):
    run = standin.trace("copies", mode=mode, options=options)
    assert (len(logged_copies(run)), len(run.query(COPIES))) == (7, recorded)


@on("5.5", "10")
@pytest.mark.parametrize("then", ["re-arm", "destroy"])
def test_the_program_reads_true_copy_times_from_its_own_signal(standin, then):
    run = standin.trace("timed-copies", then)
    assert printed(run, "copy") == [f"{copy.start} {copy.end}" for copy in logged_copies(run)]
    assert len(run.query(COPIES)) == 100
    assert_copies_exact(run)


def test_a_copy_between_two_kernels_keeps_its_dependencies(standin):
    run = standin.trace("chained")
    (producer, consumer), (copy,) = run.kernels, logged_copies(run)
    assert producer.end <= copy.start and copy.end <= consumer.start
    assert_all_exact(run, 2)
    assert_copies_exact(run)


@on("7.13", "10")
def test_a_batch_of_copies_has_all_its_bytes(standin):
    run = standin.trace("batch-copies")
    assert printed(run, "arrived") == ["2000"]
    assert bytes_by_route(run) == {(HOST, 0): 7000, (0, HOST): 2000}
    assert_within_the_batch(run)


def test_lists_and_broadcasts_in_a_batch_have_all_their_bytes(standin):
    run = standin.trace("batch-copies", "lists")
    assert bytes_by_route(run) == {(HOST, 0): 11000, (0, 1): 1400}
    assert_within_the_batch(run)
