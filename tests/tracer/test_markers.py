"""roctx and rtl/tracer.h: marks, ranges, pauses and names."""
import subprocess
import sys

import pytest

from support.build import REPOSITORY
from support.truth import lost, recorded_kernels, true_kernels

PRELUDE = """
import ctypes, os, sys, threading
roctx = ctypes.CDLL(sys.argv[1] if sys.argv[1:] else None)
roctx.roctxRangeStartA.restype = ctypes.c_uint64
roctx.roctxRangeStop.argtypes = [ctypes.c_uint64]
def on_thread(body):
    thread = threading.Thread(target=body)
    thread.start()
    thread.join()
"""


def script(runtime, text, *arguments, **settings):
    run = runtime.traced(sys.executable, "-c", PRELUDE + text, *arguments, **settings)
    assert run.status == 0, run.err
    return run


def markers(run):
    return run.query("SELECT api.*, id IN (SELECT api_id FROM rtl_unclosed) AS unclosed FROM api"
                     " WHERE apiName = 'UserMarker' ORDER BY start")


def test_a_range_may_open_before_the_runtime_and_stay_open(runtime, scenario):
    run = runtime.traced(*scenario("early-range"))
    assert run.out == "push 0\npop 0\npop -1\npush 0\n"
    early, endless = markers(run)
    (kernel,) = run.query("SELECT * FROM rtl_kernel")
    (process,) = run.query("SELECT * FROM rtl_process")
    assert kernel.marker == "early" and early.start < kernel.start < kernel.end < early.end
    assert (early.unclosed, endless.unclosed, endless.end) == (0, 1, process.end)


def test_only_kernels_launched_between_resume_and_pause_are_recorded(runtime, scenario):
    run = runtime.traced(*scenario("regions"))
    assert recorded_kernels(run) == true_kernels(run, lambda kernel: kernel.name == "sim_wait")
    assert len(recorded_kernels(run)) == 5
    assert lost(run) == {("filter", "paused"): 1010}


def test_a_pause_may_hold_for_one_thread(runtime):
    run = script(runtime, """
tid = ctypes.c_uint64()
assert roctx.roctxGetThreadId(ctypes.byref(tid)) == 0 and tid.value == threading.get_native_id()
roctx.roctxProfilerPause(tid)
roctx.roctxMarkA(b"paused")
on_thread(lambda: roctx.roctxMarkA(b"other thread"))
roctx.roctxProfilerResume(ctypes.c_uint64(0))
roctx.roctxMarkA(b"resumed")
""")
    assert [mark.args for mark in markers(run)] == ["other thread", "resumed"]
    assert lost(run, "marker") == {("filter", "paused"): 1}


def test_ranges_end_on_other_threads_and_blocks_later(runtime):
    run = script(runtime, """
started = roctx.roctxRangeStartA(b"across")
roctx.roctxRangePushA(b"outer")
for i in range(10000):
    roctx.roctxMarkA(b"tick %d" % i)
roctx.roctxRangePop()
on_thread(lambda: roctx.roctxRangeStop(started))
roctx.roctxRangeStop(started)
roctx.roctxRangeStop(12345)
roctx.roctxMarkA(b"last")
""")
    across, outer, *ticks, last = markers(run)
    assert [tick.args for tick in ticks] == [f"tick {i}" for i in range(10000)]
    assert ticks[-1].start == ticks[-1].end <= outer.end <= across.end <= last.start
    assert [(one.category, one.unclosed) for one in (across, outer, last)] == [
        ("process_range", 0), ("range", 0), ("mark", 0)]


def test_a_range_keeps_its_end_in_a_full_database(runtime):
    run = script(runtime, """
roctx.roctxRangePushA(b"outer")
for i in range(20000):
    roctx.roctxMarkA(b"tick %d" % i)
roctx.roctxRangePop()
""", options=["--max-size", "300K"])
    outer, *ticks = markers(run)
    assert len(ticks) + lost(run, "marker")[("disk", "max_size")] == 20000
    assert not outer.unclosed and outer.end > ticks[-1].end


def test_texts_are_copied_at_once_and_kept_whole(runtime):
    run = script(runtime, """
text = ctypes.create_string_buffer(b"at the call")
roctx.roctxRangePushA(text)
text.value = b"overwritten"
roctx.roctxRangePop()
for mark in "'); DROP TABLE rocpd_op; --", "\\u00e9" * 100000 + "end", "":
    roctx.roctxMarkA(mark.encode())
roctx.roctxMarkA(None)
""")
    assert [mark.args for mark in markers(run)] == [
        "at the call", "'); DROP TABLE rocpd_op; --", "é" * 100000 + "end", "", ""]


def test_ranges_nest_to_any_depth(runtime):
    run = script(runtime, """
assert [roctx.roctxRangePushA(b"%d" % i) for i in range(3000)] == list(range(3000))
assert [roctx.roctxRangePop() for _ in range(3001)] == list(range(2999, -2, -1))
""")
    ranges = markers(run)
    assert len(ranges) == 3000
    assert all(outer.end >= inner.end >= inner.start for outer, inner in zip(ranges, ranges[1:]))


def test_things_can_be_named(runtime):
    run = script(runtime, """
assert roctx.roctxNameOsThread(b"the trainer's thread") == 0
assert roctx.roctxNameHipDevice(b"left", 1) == 0
""")
    assert run.query("SELECT name FROM rtl_thread") == [("the trainer's thread",)]
    assert [mark.args for mark in markers(run)] == ["HIP device 1 is named left"]


@pytest.mark.parametrize("how", ["preloaded", "opened"])
def test_calls_reach_a_real_roctx_library_too(runtime, how):
    library = runtime.tool("roctx_tool")
    arguments, env = ([library], {}) if how == "opened" else ([], {"LD_PRELOAD": library})
    command = [sys.executable, "-c", PRELUDE + """
roctx.roctxMarkA(b"m")
answers = roctx.roctxRangePushA(b"p"), roctx.roctxRangePop(), roctx.roctxRangeStartA(b"s")
roctx.roctxRangeStop(answers[2])
print(*answers)
""", *arguments]
    run = runtime.preloaded(*command, env=env)
    assert run.out == "real mark m\nreal push p\nreal pop \nreal start s\nreal stop 77\n40 41 77\n"
    assert [(one.args, one.unclosed) for one in markers(run)] == [("m", 0), ("p", 0), ("s", 0)]


def test_each_of_two_roctx_libraries_gets_its_own_calls(rocm_7):
    real = next(rocm_7.hip_library.parent.glob("libroctx64.so*"))
    run = rocm_7.traced(rocm_7.python, "-c", """
import ctypes, sys
first, second = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL), ctypes.CDLL(sys.argv[2])
for library, text in (first, b"one"), (second, b"two"), (ctypes.CDLL(None), b"three"):
    library.roctxRangePushA(text)
    library.roctxRangePop()
""", real, rocm_7.tool("roctx_tool"))
    assert run.out == "real push two\nreal pop \n"
    assert [(one.args, one.unclosed) for one in markers(run)] == [
        ("one", 0), ("two", 0), ("three", 0)]


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c99"], ["c++", "-xc++"]])
def test_the_public_header_works_traced_and_untraced(runtime, tmp_path, compiler):
    source = """
#include <rtl/tracer.h>
int main(void)
{
    rtl_range_push("outer");
    rtl_stop_recording();
    rtl_mark("unseen");
    rtl_start_recording();
    rtl_mark("seen");
    rtl_range_pop();
    return rtl_tracer() ? 0 : 7;
}
"""
    program = tmp_path / "program"
    subprocess.run([*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-I",
                    REPOSITORY / "include", "-o", program, "-"],
                   input=source, text=True, check=True)
    assert runtime.untraced(program).status == 7
    run = runtime.traced(program)
    assert run.status == 0
    assert [(one.args, one.unclosed) for one in markers(run)] == [("outer", 0), ("seen", 0)]
