"""`rtl doctor` finds what would stop tracing, and tests and measures it where there is a GPU."""
import json
import os
import signal

import pytest

from support.process import wait_until


def doctor(runtime, *options, status=0, **settings):
    run = runtime.untraced(runtime.able_to_load_hip(runtime.build.rtl), "doctor", "--hip",
                           runtime.hip_library, *options, **settings)
    assert run.status == status, run.out + run.err
    return run


def findings(run, status):
    return {f"{check['subject']}: {check['text']}" for check in json.loads(run.out)["checks"]
            if check["status"] == status}


def test_a_healthy_machine_passes_the_self_test(runtime, tmp_path):
    (tmp_path / "tmp").mkdir()
    run = doctor(runtime, env={"SIMGPU_GPUS": 2, "TMPDIR": tmp_path / "tmp"})
    lines = run.out.splitlines()
    assert lines[0] == lines[-1] == "```" and all(line.startswith("ok ") for line in lines[1:-2])
    if runtime.release == "7.2":
        assert lines[-2].startswith("ok       counters    71 kernels launched, 71 counted, 0 with")
    else:
        assert lines[-2].startswith("skipped  counters")
    assert "2 usable, gfx90a" in run.out and f"HIP {runtime.release}." in run.out
    assert str(runtime.hsa_library.resolve()) in run.out
    assert "220 kernels launched, 220 timed, 0 counted as untimed" in run.out
    assert list((tmp_path / "tmp").iterdir()) == list(run.folder.iterdir()) == []


def test_without_a_driver_it_says_so_and_fails(rtl):
    if os.path.exists("/dev/kfd"):
        pytest.skip("this machine has a GPU driver")
    run = rtl("doctor", "--json", "--overhead", status=1)
    assert any("there is no /dev/kfd" in text for text in findings(run, "failure"))
    assert any("not measured" in text for text in findings(run, "failure"))
    assert findings(run, "skipped") == {"self-test: it needs a GPU, HIP and the tracer"}


@pytest.mark.parametrize("env, status, finding", [
    ({"AMD_DIRECT_DISPATCH": 0}, "warning", "variables: AMD_DIRECT_DISPATCH=0: "),
    ({"HSA_TOOLS_ROCPROFILER_V1_TOOLS": 0}, "warning", "variables: HSA_TOOLS_ROCPROFILER_V1"),
    ({"RTL_SPOOL_SIZE": "big"}, "failure", "variables: RTL_SPOOL_SIZE: 'big'"),
    ({"RTL_SPOOL_DIR": "/proc/none"}, "failure", "spool: /proc/none: cannot keep spools"),
    ({"SIMGPU_KERNELS": "fill=fault"}, "failure", "runtime: ")])
def test_each_obstacle_is_named(runtime, env, status, finding):
    run = doctor(runtime, "--json", env=env, status=int(status == "failure"))
    assert any(text.startswith(finding) for text in findings(run, status)), run.out


def test_a_library_that_cannot_be_loaded_is_a_failure(runtime):
    run = doctor(runtime, "--json", "--hip", "/no/libamdhip64.so", status=1)
    assert any("/no/libamdhip64.so" in text for text in findings(run, "failure"))


def test_spools_that_a_killed_job_left_are_pointed_out(runtime, scenario, tmp_path):
    env = {"RTL_SPOOL_DIR": tmp_path / "spools"}
    job = runtime.traced(*scenario("two-halves", 1), env=env, wait=False)
    wait_until(lambda: "half" in job.out)
    assert findings(doctor(runtime, "--json", env=env), "warning") == set()
    job.signal_group(signal.SIGKILL)
    job.wait()
    (warning,) = findings(doctor(runtime, "--json", env=env), "warning")
    assert "rtl recover" in warning and str(job.database) in warning


def test_overhead_is_measured_for_every_mode(runtime):
    if runtime.build.sanitize:
        pytest.skip("runs the self-test's probe 15 times, which takes minutes under a sanitizer")
    run = doctor(runtime, "--json", "--overhead", "--kernels", "50", timeout=300)
    times = json.loads(run.out)["ns_per_kernel"]
    assert list(times) == ["untraced", "lite", "standard", "full", "hip"]
    # A simulated kernel takes 10 µs, whatever else is running.
    assert all(row[pattern] >= 10000 for row in times.values()
               for pattern in ("queued", "awaited", "graph"))


def test_a_counter_that_is_wrong_fails(rocm_7):
    run = doctor(rocm_7, "--json", status=1, env={"SIMGPU_DEAD_ENGINES": 1})
    (failure,) = findings(run, "failure")
    assert "71 counted, 71 with an SQ_WAVES that is not their grid's" in failure
