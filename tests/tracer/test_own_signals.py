"""Kernels that carry the program's signal keep it wherever that loses nothing."""
from support.truth import assert_all_exact, every_mode, lost, recorded_kernels, true_kernels


def kinds(run):
    return sorted(packet.type for packet in run.log)


@every_mode
def test_a_signal_that_is_used_again_at_once_needs_no_barrier(standin, mode):
    run = standin.trace("own-signal", "re-arm", mode=mode)
    assert_all_exact(run, 180)
    assert kinds(run) == kinds(standin.plain("own-signal", "re-arm"))


@every_mode
def test_hips_own_signals_need_no_barrier(rocm_7, mode):
    command = rocm_7.program("hip_cases"), "events"
    run = rocm_7.traced(*command, options=["-m", mode])
    assert_all_exact(run, 3)
    assert kinds(run) == kinds(rocm_7.untraced(*command))


def test_kernels_that_share_a_signal_each_get_a_barrier(runtime):
    run = runtime.traced(runtime.program("hsa_cases"), runtime.code, "batch")
    assert_all_exact(run, 500)
    assert kinds(run).count("barrier_and") >= 500


def test_lite_moves_no_signal_and_counts_what_that_costs(rocm_7):
    command = rocm_7.program("hsa_cases"), rocm_7.code, "batch"
    run = rocm_7.traced(*command, options=["-m", "lite"])
    assert kinds(run) == kinds(rocm_7.untraced(*command))
    assert set(recorded_kernels(run)) <= set(true_kernels(run))
    assert sum(lost(run).values()) == 500 - len(recorded_kernels(run)) > 0
    assert "Incomplete trace" in run.err and "-m standard" in run.err
