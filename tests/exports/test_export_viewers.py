"""Perfetto and libotf2's own reader take what is written for them."""
import json
import re
import shutil
from collections import defaultdict

import pytest

from random_trace import Database, random_trace, small_trace
from support.process import run


def intervals(trace):
    return sorted((event.start, event.end)
                  for event in trace.kernels + trace.copies + trace.calls + trace.markers)


def test_perfetto_takes_every_slice_of_a_random_trace(rtl, perfetto, tmp_path):
    trace = random_trace(tmp_path / "trace.db", seed=2, count=1500)
    rtl("convert", "trace.db", "-f", "pftrace")
    path = tmp_path / "trace.pftrace"
    assert perfetto.check(path) == {"slices": len(intervals(trace)) + trace.submissions,
                                    "flows": len(trace.kernels) + len(trace.copies)}
    rows = perfetto.query(path, "select ts || '', (ts + dur) || '' from slice "
                                "where name != 'launch'")
    assert sorted((int(start), int(end)) for start, end in rows) == intervals(trace)


def test_perfettos_axis_is_as_wide_as_the_events(rtl, perfetto, profile, tmp_path):
    profile.launching("aten::mm", 2)
    rtl("convert", profile.save(tmp_path / "t.json"), "-o", "t.pftrace")
    (bounds, events) = perfetto.query(tmp_path / "t.pftrace", """
        select start_ts, end_ts from trace_bounds
        union all select min(ts), max(ts + dur) from slice""")
    assert bounds == events and int(bounds[0]) > 0


def test_perfetto_shows_lanes_arrows_details_and_counters(rtl, perfetto, tmp_path):
    small_trace(tmp_path / "trace.db")
    rtl("convert", "trace.db", "-f", "pftrace")
    rows = perfetto.query(tmp_path / "trace.pftrace", """
        select 'place', p.name || '/' || t.name || '/' || s.name from slice s
          join process_track t on t.id = s.track_id join process p using (upid)
        union all select 'thread', h.name || '/' || s.name || '/' || s.depth from slice s
          join thread_track t on t.id = s.track_id join thread h using (utid)
        union all select 'arrow', a.name || '>' || b.name from flow
          join slice a on a.id = slice_out join slice b on b.id = slice_in
        union all select 'detail', key || '=' || display_value from slice
          join args using (arg_set_id) where name = 'gemm'
        union all select 'sample', t.name || '@' || ts || '=' || value from counter
          join counter_track t on t.id = track_id""")
    shown = defaultdict(list)
    for kind, text in sorted(rows):
        shown[kind].append(text)
    assert shown["place"] == [
        "GPU 0/Queue 1/add", "GPU 1/Queue 0 copies/CopyDeviceToHost",
        "GPU 1/Queue 1 (overlap 1)/relu", "GPU 1/Queue 1/gemm", "GPU 1/Queue 1/relu"]
    assert shown["thread"] == ["main/done/0", "main/hipGraphLaunch/0", "main/hipLaunchKernel/1",
                               "main/launch/0", "main/launch/0", "main/step/0"]
    assert shown["arrow"] == ["hipGraphLaunch>relu", "hipGraphLaunch>relu", "hipLaunchKernel>gemm",
                              "launch>CopyDeviceToHost", "launch>add"]
    assert {"debug.grid_size=[128,2,1]", "debug.lds=512", "debug.range=step", "debug.device=1",
            "debug.vgpr=8"} <= set(shown["detail"])
    assert shown["sample"] == ["power@1000=210.5", "power@6000=350.0"]


@pytest.mark.parametrize("options, counts", [
    (["--no-launches"], {"slices": 9, "flows": 0}),
    (["--start", "2500ns"], {"slices": 8, "flows": 2}),
])
def test_perfetto_takes_a_timeline_without_its_calls(rtl, perfetto, tmp_path, options, counts):
    small_trace(tmp_path / "trace.db")
    rtl("convert", "trace.db", "-f", "pftrace", *options)
    assert perfetto.check(tmp_path / "trace.pftrace") == counts


def test_an_arrow_between_host_slices_is_kept(rtl, perfetto, tmp_path):
    def event(phase, name, tid, time, **rest):
        return {"ph": phase, "cat": "op", "name": name, "pid": 5, "tid": tid, "ts": time, **rest}

    (tmp_path / "in.json").write_text(json.dumps([
        event("X", "forward", 5, 10, dur=5, args={"dims": [[2, 3]], "scale": 0.5}),
        event("s", "fwdbwd", 5, 10, id=1), event("X", "backward", 6, 30, dur=5),
        event("f", "fwdbwd", 6, 31, id=1, bp="e")]))
    rtl("convert", "in.json", "-f", "pftrace")
    assert perfetto.query(tmp_path / "in.pftrace", """
        select a.name, b.name, extract_arg(a.arg_set_id, 'debug.dims[0][1]') from flow
        join slice a on a.id = slice_out join slice b on b.id = slice_in""") == [
        ["forward", "backward", "3"]]


def test_a_pftrace_of_many_batches_is_small_and_whole(rtl, perfetto, tmp_path):
    count = 20_000
    with Database(tmp_path / "trace.db") as trace:
        for i in range(count):
            start = 10**15 + 9000 * i + i * i % 1999
            trace.kernel(start, start + 2000 + i**3 % 4001, f"kernel_{i % 37}",
                         launch=start - 50_000 - i * i % 997)
    rtl("convert", "trace.db", "-f", "pftrace")
    assert (tmp_path / "trace.pftrace").stat().st_size <= 30 * count
    assert perfetto.check(tmp_path / "trace.pftrace") == {"slices": 2 * count, "flows": count}


@pytest.fixture
def otf2_print(tmp_path):
    if not shutil.which("otf2-print"):
        pytest.skip("needs otf2-print, from otf2-tools")

    def print_archive(*options):
        result = run(["otf2-print", "-Werror", *options, tmp_path / "trace_results.otf2"])
        assert (result.status, result.err) == (0, "")
        return result.out
    return print_archive


def visits(listing):
    stacks, found = defaultdict(list), []
    pattern = r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*?)" <\d+>$'
    for kind, location, time, name in re.findall(pattern, listing, re.M | re.S):
        if kind == "ENTER":
            stacks[location].append((int(time), name))
        else:
            start, entered = stacks[location].pop()
            assert entered == name
            found.append((start, int(time)))
    assert not any(stacks.values())
    return sorted(found)


@pytest.mark.parametrize("seed", range(3))
def test_otf2_print_reads_every_event_of_a_random_trace(rtl, otf2_print, tmp_path, seed):
    trace = random_trace(tmp_path / "trace.db", seed)
    rtl("convert", "trace.db", "-f", "otf2")
    assert visits(otf2_print()) == intervals(trace)


def test_an_archive_has_gpus_threads_and_counters(rtl, otf2_print, tmp_path):
    small_trace(tmp_path / "trace.db")
    rtl("convert", "trace.db", "-f", "otf2", "--gpu", "1")
    definitions = otf2_print("--show-global-defs")
    assert re.findall(r'^LOCATION .*Name: "(.*?)".*Type: (\w+), # Events: (\d+), Group: "(.*?)"',
                      definitions, re.M) == [
        ("main", "CPU_THREAD", "8", "train 7"),
        ("Queue 1", "ACCELERATOR_STREAM", "4", "GPU 1"),
        ("Queue 1 (overlap 1)", "ACCELERATOR_STREAM", "2", "GPU 1"),
        ("Queue 0 copies", "ACCELERATOR_STREAM", "2", "GPU 1"),
        ("power", "METRIC", "2", "GPU 1")]
    assert re.search(r'Name: "CopyDeviceToHost".*Role: DATA_TRANSFER', definitions)
    assert re.findall(r'^METRIC .*DOUBLE; ([\d.]+)', otf2_print(), re.M) == ["210.5", "350"]


@pytest.mark.parametrize("count", [0, 12_000])
def test_an_archive_of_no_chunk_or_several_is_read(rtl, otf2_print, tmp_path, count):
    with Database(tmp_path / "trace.db") as trace:
        for i in range(count):
            trace.kernel(100 * i + 10, 100 * i + 60)
    rtl("convert", "trace.db", "-f", "otf2")
    assert visits(otf2_print()) == intervals(trace)
