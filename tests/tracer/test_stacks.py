"""--stacks: each kernel under the function and line that launched it."""
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.build import REPOSITORY
from support.database import change, query
from support.process import wait_until
from support.runtime import Runtime
from support.stacks import folded, functions, has_in_order, stacks_by_workgroups
from support.truth import assert_is_the_log

PROGRAM = REPOSITORY / "tests/simgpu/examples/stacks.py"
MOST_FRAMES = 512
RELEASES = ["3.10", "3.11", "3.12", "3.13", "3.14"]
STACKS = ["--stacks"]


@pytest.fixture
def system_runtime(build, tmp_path):
    """The machine's own, which any of its programs can load."""
    if not build.runtimes:
        pytest.skip("built without ROCm")
    return Runtime(build, tmp_path, build.runtimes[0])


def conda_python(release):
    prefix = Path(os.environ.get("RTL_PYTHONS", "")) / f"python-{release}"
    if not (prefix / ".complete").exists():
        pytest.skip(f"Python {release} is not installed: run scripts/test.sh")
    return prefix / "bin/python"


def trace_python(runtime, python, case, option="--stacks"):
    run = runtime.traced(python, PROGRAM, runtime.code, runtime.hip_library, case, options=[option])
    assert_is_the_log(run)
    return run


def assert_pythons_own_view(run):
    stacks = stacks_by_workgroups(run)
    launches = [json.loads(line) for line in run.out.splitlines()]
    assert len(launches) == len(stacks) > 0
    for pid, groups, callers in launches:
        frames = [[name, line] for name, line, language in stacks[pid, groups]
                  if language == "python"]
        assert frames[0][0] == "launch"
        assert frames[1:] == callers[:MOST_FRAMES - 1]
        assert len(callers) < MOST_FRAMES or stacks[pid, groups][-1][0] == "(more frames)"


def assert_folded_totals_are_the_logs(rtl, run):
    totals = folded(rtl, run.database)
    assert all(len(stack) > 1 for stack in totals)
    assert sum(ns for stack, ns in totals.items() if not stack[-1].startswith("Copy")) == sum(
        kernel.end - kernel.start for kernel in run.kernels)


@pytest.mark.parametrize("case", ["threads", "with_gil", "short_lived_code", "recursion", "fork",
                                  "shutdown"])
@pytest.mark.parametrize("release", RELEASES)
def test_each_cpython(system_runtime, release, case):
    assert_pythons_own_view(trace_python(system_runtime, conda_python(release), case))


@pytest.mark.parametrize("case", ["threads", "spawn"])
def test_python(runtime, rtl, case):
    run = trace_python(runtime, runtime.python, case)
    assert_pythons_own_view(run)
    assert_folded_totals_are_the_logs(rtl, run)


def assert_native_frames_lie_between_pythons(rtl, run):
    stack, = folded(rtl, run.database)
    names = functions(stack)
    assert has_in_order(names, "__libc_start_main", "<module>", "callback", "ffi_call", "compare",
                        "launch", "ffi_call")
    assert not any("PyEval" in name for name in names)


@pytest.mark.parametrize("release", RELEASES)
def test_calling_order(system_runtime, rtl, release):
    assert_native_frames_lie_between_pythons(
        rtl, trace_python(system_runtime, conda_python(release), "callback"))


def test_calling_order_in_a_stripped_interpreter(runtime, rtl):
    assert_native_frames_lie_between_pythons(rtl, trace_python(runtime, runtime.python, "callback"))


@pytest.mark.parametrize("language", ["python", "native"])
def test_one_language(rocm_7, language):
    run = trace_python(rocm_7, rocm_7.python, "kinds", f"--stacks={language}")
    assert run.query("SELECT DISTINCT language FROM rtl_location") == [(language,)]


def test_an_unknown_interpreter_gets_native_stacks_and_a_note(newest_runtime, tmp_path):
    source = tmp_path / "future.c"
    source.write_text('const char *Py_GetVersion(void) { return "3.99.0 (main)"; }\n')
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "future.so"], check=True)
    run = newest_runtime.traced(newest_runtime.program("hip_stacks"), options=STACKS,
                                env={"LD_PRELOAD": tmp_path / "future.so"})
    assert_printed_lines(run)
    assert "Python 3.99.0 is not the usual build" in run.err
    assert run.query("SELECT DISTINCT language FROM rtl_location") == [("native",)]


def assert_printed_lines(run):
    stacks = {groups: stack for (_, groups), stack in stacks_by_workgroups(run).items()}
    launches = [line.split() for line in run.out.splitlines()]
    assert launches
    for groups, function, line in launches:
        own = [frame for frame in stacks[int(groups)] if "__device_stub__" not in frame[0]]
        assert own[0] == (function, int(line), "native")


def test_cpp_with_threads_inlining_alloca_and_exceptions(runtime, rtl):
    run = runtime.traced(runtime.program("hip_stacks"), options=STACKS)
    assert_is_the_log(run)
    assert_printed_lines(run)
    assert_folded_totals_are_the_logs(rtl, run)
    names = list(map(functions, folded(rtl, run.database)))
    assert {stack.count("descend") for stack in names} == {0, 1, 2, 3, 4, 5}
    assert any(has_in_order(stack, "step", "with_alloca", "model::Layer::forward", "inlined")
               for stack in names)
    groups = json.loads(rtl("summary", run.database, "--by", "function", "--json").out)["groups"]
    assert {group["name"].split()[0]: group["kernels"] for group in groups} == {
        "model::Layer::forward": 120, "inlined": 60, "descend": 60, "throws": 60, "step": 60,
        "move_data": 0}
    assert "hip_stacks.hip:" in run.err, "the plain summary ranks lines"


def test_copies_waits_and_allocations_are_in_rpds_table(newest_runtime, rtl):
    run = newest_runtime.traced(newest_runtime.program("hip_stacks"), options=STACKS)
    sql = ("SELECT DISTINCT apiName FROM rocpd_stackframe JOIN api ON api.id = api_ptr_id JOIN "
           "rocpd_string s ON s.id = name_id WHERE depth = 0 AND string LIKE 'move_data (%'")
    assert {"hipMemcpyAsync", "hipStreamSynchronize", "MEMORY_ALLOCATION_ALLOCATE"} <= {
        name for name, in run.query(sql)}
    copy, stacks = run.folder / "copy.db", folded(rtl, run.database)
    rtl("convert", run.database, "-f", "rpd", "-o", copy)
    assert set(query(copy, sql)) == set(run.query(sql)) and folded(rtl, copy) == stacks
    change(run.database, "UPDATE rocpd_api SET tid = tid")
    assert folded(rtl, run.database) == stacks


def test_a_graphs_kernels_have_their_captures_stack_under_the_replays(runtime, rtl):
    run = runtime.traced(runtime.program("hip_stacks"), "graph", options=STACKS)
    assert_is_the_log(run)
    assert_printed_lines(run)
    stacks = folded(rtl, run.database)
    assert len(stacks) == 3
    for names in map(functions, stacks):
        assert has_in_order(names, "main", "replay", "(graph replay)", "capture",
                            "model::Layer::forward")


def test_the_file_stands_alone_and_the_timeline_has_the_stack(rocm_7, rtl, tmp_path):
    program = shutil.copy(rocm_7.program("hip_stacks"), tmp_path / "program")
    run = rocm_7.traced(program, options=STACKS)
    program.unlink()
    assert "hip_stacks.hip:" in rtl("summary", run.database, "--by", "line").out
    events = json.load(gzip.open(run.folder / "trace.json.gz"))["traceEvents"]
    assert {functions(event["args"]["stack"].splitlines())[0] for event in events
            if event.get("cat") == "kernel"} == {"inlined", "model::Layer::forward", "descend",
                                                 "throws", "step"}


def test_a_hang_report_has_the_stack(newest_runtime):
    run = newest_runtime.traced(newest_runtime.program("hip_stacks"), "hang",
                                options=[*STACKS, "--hang-timeout", "0.3", "--on-hang", "kill"],
                                env={"SIMGPU_KERNELS": "work=hang"})
    report, = run.query("SELECT text FROM rtl_incident")[0]
    assert has_in_order(report.split(), "from:", "descend", "descend", "main")


@pytest.mark.parametrize("options", [["--keep-last", "64M"], ["-m", "lite"]])
def test_with_other_options(newest_runtime, options):
    assert_printed_lines(newest_runtime.traced(newest_runtime.program("hip_stacks"),
                                               options=[*STACKS, *options]))


def test_a_recovery_goes_on_from_the_stacks_that_were_stored(newest_runtime, rtl):
    program = newest_runtime.program("hip_stacks")
    job = newest_runtime.traced("sh", "-c", f"{program} > /dev/null; sleep 2; kill -STOP $PPID; "
                                f"{program}; touch done", options=STACKS, wait=False)
    wait_until((job.folder / "done").exists)
    os.kill(job.pid, signal.SIGKILL)
    job.wait()
    rtl("recover", cwd=job.folder)
    assert query(job.database, "SELECT count(*) FROM rtl_kernel") == [(720,)]
    assert all("step" in functions(stack) or "move_data" in functions(stack)
               for stack in folded(rtl, job.database))
    assert query(job.database, "SELECT count(*) FROM rtl_location WHERE function = 'throws'") == [
        (1,)]


def test_without_the_option_there_are_none(newest_runtime, rtl):
    run = newest_runtime.traced(newest_runtime.program("hip_stacks"))
    assert run.query("SELECT count(*) FROM rocpd_stackframe") == [(0,)]
    for words in (["summary", "--by", "line"], ["convert", "-f", "folded"]):
        assert "rtl trace --stacks" in rtl(*words, run.database, status=1).err


MODEL = """
import torch
layer = torch.nn.Linear(24, 40)
def train():
    for _ in range(3):
        loss = layer(torch.ones(8, 24, requires_grad=True)).sum()
        loss.backward()
train()
"""


def test_pytorchs_operators(system_runtime, rtl, report_on, tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "train.py").write_text(MODEL)
    (tmp_path / "site-packages").mkdir()
    tool = shutil.copy(system_runtime.tool("blas_tool"), tmp_path / "site-packages")
    run = system_runtime.traced(sys.executable, tmp_path / "train.py", options=STACKS, env={
        "LD_PRELOAD": tool, "BLAS_TOOL_CODE": system_runtime.code,
        "BLAS_TOOL_HIP": system_runtime.hip_library})
    assert_is_the_log(run)
    names = list(map(functions, folded(rtl, run.database)))
    assert any(has_in_order(stack, "train", "Linear.forward", "aten::linear", "aten::addmm")
               for stack in names)
    assert any(has_in_order(stack, "train", "backward", "AddmmBackward0", "aten::mm")
               for stack in names)
    assert sorted(report_on(run.database, command="report").columns(
        "ops_summary", "name", "Count")) == [("aten::addmm", 3), ("aten::mm", 6)]
    groups = json.loads(rtl("summary", run.database, "--by", "line", "--json").out)["groups"]
    assert [(Path(group["name"]).name, group["kernels"]) for group in groups] == [
        ("train.py:7 in train", 6), ("train.py:6 in train", 3)]
