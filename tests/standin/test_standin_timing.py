"""Times are exact in any order of completion, on any clock; and the program's own stay true."""
import subprocess

import pytest

from support.standin import on
from support.truth import (assert_all_accounted_for, assert_all_exact, every_mode, lost, printed,
                           recorded_kernels, true_kernels)


@every_mode
def test_kernels_that_finish_out_of_order(standin, mode):
    assert_all_exact(standin.trace("overtake", mode=mode), 21)


def test_an_endless_kernel_does_not_hide_those_that_overtook_it(standin):
    run = standin.trace("overtake", "_exit")
    assert len(run.kernels) == 20
    assert recorded_kernels(run) == true_kernels(run)
    assert lost(run) == {("unfinished", ""): 1}


@every_mode
def test_the_programs_signal_does_not_wait_for_an_earlier_kernel(standin, mode):
    assert_all_accounted_for(standin.trace("overtake-with-signal", mode=mode), 2, mode)


@every_mode
@pytest.mark.parametrize("how", ["steadily", "pause"])
def test_a_kernel_may_wait_for_another_queues(standin, mode, how):
    assert_all_accounted_for(standin.trace("cross-queue", how, mode=mode), 3, mode)


@on("5.5", "10")
@every_mode
@pytest.mark.parametrize("then", ["re-arm", "destroy"])
def test_the_program_reads_true_times_from_its_own_signal(standin, mode, then):
    run = standin.trace("own-signal", then, mode=mode)
    assert printed(run, "kernel") == [f"{kernel.start} {kernel.end}" for kernel in run.kernels]
    barriers = {f"{packet.start} {packet.end}" for packet in run.log if packet.type != "kernel"}
    assert len(barriers.intersection(printed(run, "barrier"))) == 20
    assert_all_accounted_for(run, 180, mode)


@pytest.mark.parametrize("hz", [25_000_000, 100_000_000, 4_000_000_000])
def test_system_ticks_become_nanoseconds(standin, hz):
    assert_all_exact(standin.trace("basic", env={"STANDIN_SYSTEM_HZ": hz}), 20)


def test_a_tick_that_is_no_whole_number_of_nanoseconds(standin):
    run = standin.trace("basic", env={"STANDIN_SYSTEM_HZ": 19_200_000})
    recorded, true = recorded_kernels(run), true_kernels(run)
    assert [kernel[2:] for kernel in recorded] == [kernel[2:] for kernel in true]
    errors = [abs(ours[i] - truth[i]) for ours, truth in zip(recorded, true) for i in (0, 1)]
    assert max(errors) <= 53  # one tick


def test_host_and_gpu_share_a_clock_after_a_suspend(standin):
    suspended = ["unshare", "--user", "--map-root-user", "--time", "--boottime", "100000", "--fork"]
    if subprocess.run([*suspended, "true"], capture_output=True).returncode:
        pytest.skip("time namespaces are not allowed here")
    # unshare needs to be single-threaded, so a sanitizer's runtime comes in after it.
    run = standin.untraced(
        "env", "-u", "LD_PRELOAD", *suspended, "env",
        f"LD_PRELOAD={standin.build.sanitizer_runtime}", standin.build.rtl, "trace", "-m", "full",
        *standin.case("basic"))
    assert run.status == 0, run.err
    assert_all_exact(run, 20)
    delays = [delay for delay, in run.query("SELECT start - launch FROM rtl_kernel")]
    assert 0 <= min(delays) and max(delays) < 60e9


@on("5.7", "10")
def test_bad_stamps_are_counted_and_good_ones_kept(standin):
    run = standin.trace("bad-stamps")
    by_name = {kernel.name: kernel for kernel in run.kernels}
    assert by_name["touching"].start == by_name["touched"].end
    recorded = recorded_kernels(run)

    # A kernel that ends on the tick of its start may be taken either way.
    bad = {"zero", "reversed"} | ({"tied"} - {kernel[4] for kernel in recorded})
    assert recorded == true_kernels(run, lambda kernel: kernel.name not in bad)
    assert lost(run) == {("bad_stamps", ""): len(bad)}
