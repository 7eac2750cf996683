"""rtl convert to Chrome JSON."""
import collections
import gzip
import json
import random
import resource
import sys
from decimal import Decimal

import pytest

from support import process


@pytest.fixture
def timeline(on_made):
    def convert(*options):
        text = on_made("convert", "-o", "-", *options).out
        return Timeline(json.loads(text, parse_float=Decimal)["traceEvents"])
    return convert


class Timeline:
    def __init__(self, events):
        self.events = events
        self.tracks = {(event["pid"], event["tid"]): event["args"]["name"]
                       for event in self.having(name="thread_name")}

    def having(self, **fields):
        return [event for event in self.events if fields.items() <= event.items()]

    def track_of(self, name):
        event, = self.having(name=name)
        return self.tracks.get((event["pid"], event["tid"]), event["tid"])

    def crossings(self):
        count, stacks = 0, collections.defaultdict(list)
        for event in sorted(self.having(ph="X"), key=lambda each: (each["ts"], -each["dur"])):
            stack = stacks[event["pid"], event["tid"]]
            while stack and stack[-1] <= event["ts"]:
                stack.pop()
            end = event["ts"] + event["dur"]
            count += bool(stack) and (end > stack[-1] or event["cat"] == "kernel")
            stack.append(end)
        return count


@pytest.fixture
def job(made):
    step = made.marker("step", 1000, 9000)
    made.marker("checkpoint", 1500, 1500, category="mark")
    made.marker("request", 500, 2000, category="process_range")
    launch = made.call("hipLaunchKernel", 2000, 2500, args="stream=1")
    made.kernel("first", 3000, 6800, call=launch, stream="1", marker=step, grid=(512, 2, 1))
    made.kernel("second", 5000, 7000, stream="1", launch=2600)
    graph = made.call("hipGraphLaunch", 4000, 4400)
    for i in range(3):
        made.kernel(f"node{i}", 7000 + 100 * i, 7050 + 100 * i, graph=graph, queue=1, tid=101,
                    launch=4500)
    made.copy(8000, 8100, size=4096, target=0, queue=2, call=made.call("hipMemcpy", 7900, 8200))
    made.insert("rocpd_monitor", deviceType="gpu", deviceId=0, monitorType="power", start=1000,
                end=9000, value="212.5")
    return made


def test_perfetto_loads_every_slice_and_arrow(job, on_made, perfetto, tmp_path):
    on_made("convert", "-o", "trace.json.gz")
    path = tmp_path / "trace.json.gz"
    assert perfetto.check(path) == {"slices": 13, "flows": 6}
    assert perfetto.query(path, """
        SELECT call.name || '>' || work.name || ':' || work.dur FROM flow
        JOIN slice call ON call.id = slice_out JOIN slice work ON work.id = slice_in
        UNION ALL SELECT name || '=' || value FROM counter JOIN counter_track t ON t.id = track_id
        ORDER BY 1""")[-7:] == [[row] for row in [
            "hipGraphLaunch>node0:50", "hipGraphLaunch>node1:50", "hipGraphLaunch>node2:50",
            "hipLaunchKernel>first:3800", "hipMemcpy>CopyHostToDevice:100", "launch>second:2000",
            "power W=212.5"]]


def test_events_are_on_their_streams_queues_and_threads(job, timeline):
    view = timeline()
    assert [view.track_of(name) for name in ("first", "second", "node0", "CopyHostToDevice")] == [
        "Stream 1", "Stream 1 (overlap 1)", "Queue 1", "Queue 2 copies"]
    assert [view.track_of(name) for name in ("step", "checkpoint", "hipMemcpy", "request")] == [
        100, 100, 100, "Thread 100 (async 1)"]


def test_a_click_shows_the_details(job, timeline):
    view = timeline()
    args = view.having(name="first")[0]["args"]
    assert (args["grid_size"], args["workgroup_size"], args["range"], args["device"]) == (
        [512, 2, 1], [64, 1, 1], "step", 0)
    assert view.having(name="CopyHostToDevice")[0]["args"]["bytes"] == 4096
    assert view.having(name="hipLaunchKernel")[0]["args"]["args"] == "stream=1"


def test_arrows_can_be_left_out(job, timeline):
    view = timeline("--no-launches")
    assert not view.having(cat="ac2g") and not view.having(name="launch")
    assert len(view.having(cat="kernel")) == 5


def test_a_selection_leaves_no_arrow_without_its_start(job, timeline):
    view = timeline("--start", "5us", "--kernel", "node[01]")
    assert [event["name"] for event in view.having(cat="kernel")] == ["node0", "node1"]
    assert not view.having(cat="ac2g")


def test_times_and_names_come_through_exactly(made, timeline):
    name = 'a"b\\c\n\x01é<script>'
    made.kernel(name, 2**60 + 1, 2**60 + 1004)
    event, = timeline().having(name=name)
    assert (event["ts"] * 1000, event["dur"]) == (2**60 + 1, Decimal("1.003"))


def test_rows_in_any_order_never_cross(made, timeline):
    dice = random.Random(1)
    for _ in range(500):
        start = dice.randrange(1, 100_000)
        made.kernel("k", start, start + dice.randrange(3000), queue=dice.randrange(2))
        made.marker("m", start, start + dice.randrange(1, 3000))
    view = timeline()
    assert (len(view.having(name="k")), len(view.having(name="m"))) == (500, 500)
    assert view.crossings() == 0


def test_a_database_longer_than_the_sorting_window_is_converted_whole(made, timeline):
    """Neighbours are swapped, which needs no lane; the last row is far too late, and does."""
    made.kernel("k", 10, 12)
    made.execute("""
        WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 70000)
        INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
        SELECT i, 0, 0, 10 * (i + 1 - i % 2 * 2), 10 * (i + 1 - i % 2 * 2) + 5, description_id,
               opType_id FROM n, rocpd_op;
        INSERT INTO rocpd_op (gpuId, queueId, start, end, description_id, opType_id)
        SELECT 0, 0, 21, 33, description_id, opType_id FROM rocpd_op LIMIT 1""")
    view = timeline("--no-launches")
    lanes = collections.Counter(event["tid"] for event in view.having(name="k"))
    assert sorted(lanes.values()) == [1, 70001]
    assert view.crossings() == 0


def test_the_output_goes_beside_the_input_and_never_over_it(job, on_made, rtl, tmp_path):
    on_made("convert")
    plain = (tmp_path / "trace.json").read_bytes()
    rtl("convert", "trace.db", "-o", "packed.json.gz")
    assert gzip.decompress((tmp_path / "packed.json.gz").read_bytes()) == plain
    assert json.loads(rtl("convert", "trace.json", "--json").out)["output"] == "trace.perfetto.json"
    (tmp_path / "link.json").symlink_to("trace.json")
    assert "is the input" in rtl("convert", "trace.json", "-o", "link.json", status=1).err
    assert (tmp_path / "trace.json").read_bytes() == plain


@pytest.mark.parametrize("output", ["old.json", "old.json.gz"])
def test_a_write_that_fails_leaves_the_old_output(job, build, tmp_path, output):
    job.save(tmp_path / "trace.db")
    (tmp_path / output).write_text("old")
    limited = (f"import os, resource, sys; resource.setrlimit({resource.RLIMIT_FSIZE}, (200, 200));"
               "os.execv(sys.argv[1], sys.argv[1:])")  # Python leaves SIGXFSZ ignored
    result = process.run(["sh", "-c", '{ "$@"; echo "status $?"; } 2>&1 | cat', "sh",
                          sys.executable, "-c", limited, build.rtl, "convert", "trace.db", "-o",
                          output, "--force"], cwd=tmp_path, env=build.environment())
    assert result.out.endswith(f"{output}: cannot write: File too large\nstatus 1\n")
    assert {file.name for file in tmp_path.iterdir()} == {"trace.db", output}
    assert (tmp_path / output).read_text() == "old"
