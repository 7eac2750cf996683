"""The stand-in has the faults that it claims to have: they bring down a tool that is naive."""
import signal

import pytest

from support.standin import RELEASES, UNKNOWN_RELEASES, assert_ran_once_in_order, on
from support.truth import printed

VIOLATION = 70


def with_naive_tool(standin, *words, status=0):
    # A sanitizer must let the guard page's signal through, to be told from its own findings.
    env = {"HSA_TOOLS_LIB": standin.tool("listed_tool"),
           "ASAN_OPTIONS": "handle_segv=0", "TSAN_OPTIONS": "handle_segv=0"}
    return standin.plain(*words, env=env, status=status)


@on(*RELEASES, *UNKNOWN_RELEASES)
def test_a_client_runs_on_every_release(standin):
    run = standin.plain("basic", "shut-down")
    assert [kernel.gpu for kernel in run.kernels] == [0] * 10 + [1] * 10
    assert {kernel.end - kernel.start for kernel in run.kernels} == {2000}
    assert printed(run, "patched_slots") == ["0"]


@on(*RELEASES)
def test_a_tool_finds_its_slots_in_every_release(standin):
    assert printed(with_naive_tool(standin, "basic"), "tool_kernels") == ["20"]


@on("5.5")
def test_a_priority_loads_a_tool(standin):
    run = standin.plain("basic", env={"LD_PRELOAD": standin.tool("early_tool")})
    assert printed(run, "tool_kernels") == ["20"]


@pytest.mark.parametrize("standin, allowed, tools", [
    ("5.7", None, 1), ("7.0", None, 1), ("7.0", "off", 1), ("7.0", "1", 2)], indirect=["standin"])
def test_register_shuts_other_tools_out(standin, allowed, tools):
    run = standin.plain("basic", env={
        "LD_PRELOAD": standin.tool("sdk_tool"), "HSA_TOOLS_LIB": standin.tool("listed_tool"),
        "HSA_TOOLS_ROCPROFILER_V1_TOOLS": allowed})
    assert len(printed(run, "tool_kernels")) == tools


def test_described_queues_bypass_the_old_entry(standin):
    run = with_naive_tool(standin, "described-queues")
    assert (len(run.kernels), printed(run, "tool_kernels")) == (10, ["0"])


@pytest.mark.parametrize("standin, largest", [("7.0", "1"), ("7.13", "50")], indirect=["standin"])
def test_batches_come_whole_after_7_0(standin, largest):
    assert printed(with_naive_tool(standin, "wrap"), "tool_largest_batch") == [largest]


@on("7.1")
def test_a_wrapping_batch_hits_a_guard_page(standin):
    standin.plain("wrap")
    with_naive_tool(standin, "wrap", status=-signal.SIGSEGV)


@on("5.5", "5.7")
def test_outrunning_a_proxy_is_fatal_before_6_0(standin):
    standin.plain("backlog", "batches")
    assert "held back" in with_naive_tool(standin, "backlog", "batches", status=VIOLATION).err


@on("7.0", "7.13")
def test_a_backlog_moves_the_handler_to_the_event_thread(standin):
    run = with_naive_tool(standin, "backlog")
    assert int(printed(run, "tool_calls_on_other_threads")[0]) > 0
    assert len(run.kernels) == 3300
    assert_ran_once_in_order(run)


def test_a_proxy_deletes_the_cooperative_queue(standin):
    assert printed(standin.plain("cooperative"), "shared") == ["1"]
    assert "cooperative" in with_naive_tool(standin, "cooperative", status=VIOLATION).err


@pytest.mark.parametrize("case", ["overtake", "overtake-with-signal"])
def test_kernels_finish_out_of_order(standin, case):
    *quick, slow = standin.plain(case).kernels
    assert slow.name == "slow"
    assert all(slow.start <= kernel.start and kernel.end <= slow.end for kernel in quick)


def test_stamps_convert_to_the_logged_times(standin):
    run = standin.plain("own-signal", env={"STANDIN_SYSTEM_HZ": 25_000_000})
    assert printed(run, "kernel") == [f"{k.start // 40} {k.end // 40}" for k in run.kernels]


def test_copies_move_data_and_have_the_logged_times(standin):
    assert printed(standin.plain("copies"), "arrived") == ["20000"]
    assert printed(standin.plain("batch-copies"), "arrived") == ["2000"]
    run = standin.plain("timed-copies")
    assert printed(run, "copy") == [f"{copy.start} {copy.end}" for copy in run.log]


@pytest.mark.parametrize("words, kernels", [
    (["refused-queues"], 10), (["counted-queue"], 10), (["churn"], 4000), (["mixed"], 241),
    (["many-in-flight"], 6001), (["extended"], 4), (["threads"], 4000), (["cross-queue"], 3),
    (["bad-stamps"], 8), (["reload"], 300), (["names"], 5), (["restart"], 30), (["workers"], 150),
    (["fork-midway"], 400), (["chained"], 2), (["full-ring"], 320),
    (["ring-behind-gate", "signals"], 1724), (["late-producer"], 1500), (["backlog", "cas"], 3300),
    (["backlog", "store"], 3300),
    (["end-in-flight", "destructor"], 50)], ids=str)
def test_each_case_runs_untraced(standin, words, kernels):
    assert len(standin.plain(*words).kernels) == kernels


@pytest.mark.parametrize("case, message", [
    ("memory-fault", "Memory access fault"), ("queue-error", "async error")])
def test_a_failing_kernel_aborts_the_program(standin, case, message):
    assert message in standin.plain(case, status=-signal.SIGABRT).err
