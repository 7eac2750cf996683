"""Which work waited for which is stored, drawn as arrows, and kept by a conversion."""
import gzip
import json

import pytest

from support.database import query

WAITS = """
SELECT waiter.description AS waiter, awaited.description AS awaited, barrier, call.apiName,
       waiter.start, awaited.end
FROM rtl_wait JOIN op waiter ON waiter.id = op_id JOIN op awaited ON awaited.id = awaited_op_id
LEFT JOIN api call ON call.id = api_id ORDER BY waiter.start, awaited.start
"""
COPY = "CopyHostToDevice"


def trace(runtime, case, *options):
    run = runtime.traced(runtime.program("hip_waits"), case, options=options,
                         env={"SIMGPU_KERNELS": "slow_a=200000000,slow_b=300000000"})
    assert run.status == 0, run.err
    return run


def pairs(database):
    waits = query(database, WAITS)
    assert all(wait.end <= wait.start for wait in waits)
    return without_implied([(wait.waiter, wait.awaited) for wait in waits])


def without_implied(edges):
    """A wait that two others imply may be stored too."""
    return [(waiter, awaited) for waiter, awaited in edges
            if not any(first == waiter and (middle, awaited) in edges for first, middle in edges)]


@pytest.mark.parametrize("case, expected", [
    ("pending", [("first", "slow_a")]), ("already-met", [("first", "slow_a")]),
    ("two-streams", [("first", "slow_a"), ("first", "slow_b")]),
    ("stop-event", [("first", "slow_a")]), ("copied", [(COPY, "slow_a"), ("first", COPY)]),
    ("captured", [])])
def test_each_wait_of_a_stream(runtime, case, expected):
    assert pairs(trace(runtime, case).database) == expected


@pytest.mark.parametrize("case, barrier", [("pending", 1), ("already-met", 0)])
def test_a_wait_has_its_call_and_says_whether_the_gpu_had_to_wait(runtime, case, barrier):
    (wait,) = trace(runtime, case).query(WAITS)
    assert (wait.apiName, wait.barrier) == ("hipStreamWaitEvent", barrier)


def test_a_wait_is_passed_on_by_a_stream_that_launches_nothing(runtime):
    run = trace(runtime, "relayed")
    waits = run.query("""
        SELECT waiter.name, awaited.name, waiter.gridX / 64 AS step, max(awaited.gridX) / 64
        FROM rtl_wait JOIN rtl_kernel waiter ON waiter.id = op_id
        JOIN rtl_kernel awaited ON awaited.id = awaited_op_id GROUP BY 1, 2, 3 ORDER BY step""")
    assert waits == [("second", "first", step, step) for step in range(1, 101)]


def test_barrier_packets_alone_show_a_wait(runtime):
    (wait,) = trace(runtime, "pending", "-m", "lite").query(WAITS)
    assert wait[:4] == ("first", "slow_a", 1, None)


def test_the_branches_of_a_graph_wait_for_its_first_node_and_its_last_for_them(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_graph"), 5, 3, 1, "wait",
                        env={"SIMGPU_KERNEL_NS": 100_000_000})
    queue = dict(run.query("SELECT gridX / 64, queueId FROM rtl_kernel WHERE name = 'node'"))
    aside = [node for node in (2, 3, 4) if queue[node] != queue[1]]
    waits = run.query("""
        SELECT waiter.gridX / 64, awaited.gridX / 64 FROM rtl_wait
        JOIN rtl_kernel waiter ON waiter.id = op_id AND waiter.name = 'node'
        JOIN rtl_kernel awaited ON awaited.id = awaited_op_id""")
    # HIP runs two of the three branches on one queue, whose own order needs no wait.
    assert {(aside[0], 1), (5, aside[-1])} == set(waits)


def test_waits_survive_a_conversion_and_a_merge(newest_runtime, rtl, tmp_path):
    run = trace(newest_runtime, "two-streams")
    rtl("convert", run.database, "-o", "again.db")
    assert query(tmp_path / "again.db", WAITS) == run.query(WAITS)
    other = trace(newest_runtime, "copied")
    rtl("merge", run.database, other.database, "-o", "both.db")
    assert query(tmp_path / "both.db", WAITS) == run.query(WAITS) + other.query(WAITS)


def test_the_timeline_has_an_arrow_for_each_wait(newest_runtime):
    run = trace(newest_runtime, "two-streams")
    events = json.loads(gzip.decompress((run.folder / "trace.json.gz").read_bytes()))["traceEvents"]
    assert sorted(event["ph"] for event in events if event.get("cat") == "wait") == list("ffss")


@pytest.mark.parametrize("name", ["out.json.gz", "out.pftrace"])
def test_perfetto_draws_them_from_the_awaited_work(newest_runtime, rtl, perfetto, tmp_path, name):
    rtl("convert", trace(newest_runtime, "copied").database, "-o", name)
    perfetto.check(tmp_path / name)
    arrows = perfetto.query(tmp_path / name, """
        SELECT b.name, a.name FROM flow JOIN slice a ON a.id = slice_out
        JOIN slice b ON b.id = slice_in WHERE a.name NOT LIKE 'hip%' ORDER BY b.ts""")
    assert without_implied([tuple(arrow) for arrow in arrows]) == [
        (COPY, "slow_a"), ("first", COPY)]
