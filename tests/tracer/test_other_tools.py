"""rocprofiler-sdk, as torch.profiler uses it, and rtl in one process: both get the true times."""
import pytest

from support.build import REPOSITORY
from support.truth import assert_all_exact, every_mode, notes, printed

WAYS = {"proxy": {}, "inline": {"ROCPROFILER_QUEUE_INTERPOSITION": 1}}
either_way = pytest.mark.parametrize("way", WAYS)


def assert_both_are_right(run, way, count):
    assert run.status == 0, run.err
    assert printed(run, "sdk_way") == [way] and notes(run) == ""
    assert_all_exact(run, count)
    assert sorted(printed(run, "sdk")) == sorted(f"{k.start} {k.end}" for k in run.kernels)


@either_way
@pytest.mark.parametrize("order", ["before", "after"])
@pytest.mark.parametrize("how", ["traced", "preloaded"])
def test_a_profiler_in_the_list_of_tools(runtime, way, order, how):
    tools = [runtime.tool("profiler_tool"), runtime.build.tracer][::1 if order == "before" else -1]
    run = getattr(runtime, how)(runtime.program("hip_workload"), env={
        **WAYS[way], "HSA_TOOLS_LIB": " ".join(map(str, tools))})
    assert_both_are_right(run, way, 111)
    assert run.query("SELECT count(*) FROM rtl_kernel WHERE marker = 'layer'") == [(60,)]


def with_register(runtime, way):
    return {**WAYS[way], "LD_PRELOAD": runtime.tool("register_tool")}


@either_way
@every_mode
@pytest.mark.parametrize("case, count", [("events", 3), ("backlog", 20001), ("threads", 4000)])
def test_a_profiler_that_the_real_register_starts(rocm_7, way, mode, case, count):
    run = rocm_7.traced(rocm_7.program("hip_cases"), case, options=["-m", mode], env={
        **with_register(rocm_7, way), "ROCPROFILER_REGISTER_LIBRARY": rocm_7.tool("profiler_tool")})
    assert printed(run, "register_status") == ["0"]
    assert_both_are_right(run, way, count)


@either_way
def test_graphs_under_a_profiler(rocm_7, way):
    run = rocm_7.traced(rocm_7.program("hip_graph"), 400, 3, 60, "no-wait", env={
        **with_register(rocm_7, way), "ROCPROFILER_REGISTER_LIBRARY": rocm_7.tool("profiler_tool")})
    assert_both_are_right(run, way, 24060)


LATE = """
import argparse, ctypes, sys
sys.path.insert(0, sys.argv[1])
import model
options = argparse.Namespace(code=sys.argv[2], hip=sys.argv[3], steps=5, graph=False)
model.run(options, 0)
ctypes.CDLL(sys.argv[4], ctypes.RTLD_GLOBAL)
assert ctypes.CDLL(None).rocprofiler_register_invoke_all_registrations() == 0
model.run(options, 0)
"""


@either_way
def test_a_profiler_that_starts_when_the_gpu_is_in_use(rocm_7, way):
    run = rocm_7.traced(rocm_7.python, "-Bc", LATE, REPOSITORY / "tests/simgpu/examples",
                        rocm_7.code, rocm_7.hip_library, rocm_7.tool("profiler_tool"),
                        env=with_register(rocm_7, way))
    assert run.status == 0, run.err
    assert_all_exact(run, 120)
    assert printed(run, "sdk") == [f"{k.start} {k.end}" for k in run.kernels[60:]]


@either_way
def test_a_program_that_names_its_own_tools(runtime, way):
    script = ("import os, runpy, sys; os.environ['HSA_TOOLS_LIB'] = sys.argv[1];"
              " del sys.argv[:2]; runpy.run_path(sys.argv[0], run_name='__main__')")
    run = runtime.traced(runtime.python, "-c", script, runtime.tool("profiler_tool"),
                         *runtime.model[1:], env=WAYS[way])
    assert_both_are_right(run, way, 60)
