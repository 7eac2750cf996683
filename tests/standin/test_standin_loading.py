"""The tracer gets loaded by every release, and lives with other tools and runtimes."""
import shutil

import pytest

from support.standin import RELEASES, UNKNOWN_RELEASES, on
from support.truth import (assert_all_exact, every_mode, notes, printed, recorded_kernels,
                           true_kernels)


@on(*RELEASES)
@every_mode
def test_every_release_is_traced(standin, mode):
    run = standin.trace("basic", mode=mode)
    assert_all_exact(run, 20)
    assert notes(run) == ""


@on(*RELEASES)
def test_preloading_alone_is_enough(standin):
    run = standin.preloaded(*standin.case("basic", "shut-down"))
    assert run.status == 0, run.err
    assert_all_exact(run, 20)


def test_the_runtime_and_its_gpus_are_described(standin):
    run = standin.trace("basic")
    assert run.query("SELECT runtime FROM rtl_process") == [(str(standin.library),)]
    assert run.query("SELECT * FROM rtl_gpu ORDER BY gpuId") == [
        (0, "gfx942", "Stand-in GPU", "0001:1b:00.0", "GPU-57a0d10000000000", 304),
        (1, "gfx942", "Stand-in GPU", "0001:3b:00.0", "GPU-57a0d10000000001", 304)]


@on(*UNKNOWN_RELEASES)
def test_an_unknown_table_is_left_alone_and_reported(standin):
    run = standin.trace("basic", "shut-down", options=["--memory-copy-trace"])
    assert printed(run, "patched_slots") == ["0"]
    assert (len(run.kernels), recorded_kernels(run)) == (20, [])
    assert "version" in notes(run)
    assert notes(run) in run.err


@on("7.0", "10")
@pytest.mark.parametrize("way", ["traced", "preloaded"])
def test_the_sdk_shuts_out_neither_parent_nor_spawned_child(standin, way):
    command = standin.case("spawn-after-sdk", standin.tool("sdk_tool"))
    run = getattr(standin, way)(*command)
    assert (run.status, printed(run, "child_status")) == (0, ["0"]), run.err
    assert_all_exact(run, 30)
    assert printed(run, "tool_kernels") == ["20", "10"]


def test_a_variable_that_an_sdk_turned_off_earlier_is_turned_on(standin):
    run = standin.trace("basic", env={"ROCPROFILER_REGISTER_LIBRARY": standin.tool("sdk_tool"),
                                      "HSA_TOOLS_ROCPROFILER_V1_TOOLS": 0})
    assert_all_exact(run, 20)
    assert printed(run, "tool_kernels") == ["20"]


@on("5.5", "5.7", "7.1")
@pytest.mark.parametrize("way", ["traced", "preloaded"])
def test_a_tool_that_the_user_listed_still_works(standin, way):
    run = getattr(standin, way)(*standin.case("basic", "shut-down"), env={
        "HSA_TOOLS_LIB": standin.tool("listed_tool")})
    assert run.status == 0, run.err
    assert_all_exact(run, 20)
    assert printed(run, "tool_kernels") == ["20"]


@on("5.7", "7.1")
@pytest.mark.parametrize("tool", ["early_tool", "late_tool"])
def test_a_tool_with_a_priority_still_works(standin, tool):
    run = standin.trace("basic", "shut-down", env={"LD_PRELOAD": standin.tool(tool)})
    assert_all_exact(run, 20)
    assert printed(run, "tool_kernels") == ["20"]


@on("5.7", "7.1")
def test_a_program_may_overwrite_the_list_of_tools(standin):
    run = standin.trace("overwrite-tools", standin.tool("listed_tool"))
    assert_all_exact(run, 10)
    assert printed(run, "tool_kernels") == ["10"]


@on("5.5", "10")
def test_each_life_of_a_restarted_runtime_is_traced(standin):
    assert_all_exact(standin.trace("restart"), 30)


def test_of_two_runtimes_the_first_is_traced_and_the_second_reported(standin, tmp_path):
    second = shutil.copy(standin.library, tmp_path)
    run = standin.trace("two-runtimes", second)
    assert len(run.kernels) == 30
    assert recorded_kernels(run) == true_kernels(run, lambda k: k.name == "first_runtime")
    assert "runtime" in notes(run)
