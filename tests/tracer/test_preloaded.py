"""LD_PRELOAD=librtl.so with no `rtl trace`: the library starts a collector of its own."""
import shutil
import signal
import subprocess
import sys

from support.database import assert_totals_hold, query
from support.process import wait_until
from support.truth import assert_all_exact


def test_the_database_is_there_when_the_program_ends(runtime):
    run = runtime.preloaded(runtime.program("hip_workload"), env={"RTL_MODE": "full"})
    assert run.status == 0 and "rtl" not in run.err
    assert_all_exact(run, 111)


def test_workers_share_one_database(runtime):
    run = runtime.preloaded(*runtime.model, "--workers", "4", "--start", "fork",
                            env={"SIMGPU_GPUS": 4})
    assert_all_exact(run, 240)


def test_processes_that_follow_each_other_add_to_it(runtime, scenario):
    run = runtime.preloaded("bash", "-c", 'mkdir sub; "$@" 10; cd sub; "$@" 20; "$@" 30', "bash",
                            *scenario("run"))
    assert_all_exact(run, 60)
    assert_totals_hold(run.database)
    assert run.query("SELECT count(*) FROM rtl_kernel GROUP BY queueId") == [(10,), (20,), (30,)]
    assert run.query("SELECT count(*) = count(DISTINCT string) FROM rocpd_string") == [(1,)]


def test_a_process_that_becomes_another_program_still_waits(runtime, scenario):
    script = ("import ctypes, os, sys; ctypes.CDLL(None).roctxMarkA(b'first');"
              " os.execv(sys.argv[1], sys.argv[1:])")
    run = runtime.preloaded(sys.executable, "-c", script, *scenario("run", 5))
    assert_all_exact(run, 5)
    assert run.query("SELECT count(*) FROM rtl_process") == [(2,)]


def test_a_librarys_destructor_may_still_record(runtime, tmp_path):
    source = """
void roctxMarkA(const char *);
__attribute__((destructor)) static void at_end(void) { roctxMarkA("late"); }
"""
    library = tmp_path / "liblate.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=source, text=True,
                   check=True)
    run = runtime.preloaded(runtime.program("hsa_scenarios"), runtime.code, "run", "1",
                            env={"LD_PRELOAD": library})
    assert run.query("SELECT args FROM api WHERE apiName = 'UserMarker'") == [("late",)]


def test_the_next_run_replaces_it(runtime, scenario):
    first = runtime.preloaded(*scenario("run", 10))
    assert_all_exact(runtime.preloaded(*scenario("run", 3), folder=first.folder), 3)


def test_each_process_may_have_its_own(runtime, scenario):
    run = runtime.preloaded(*scenario("workers", 10, 3), env={"RTL_OUTPUT": "100%%-%p.db"})
    pids = {kernel.pid for kernel in run.kernels}
    assert {path.name for path in run.folder.glob("*.db")} == {f"100%-{pid}.db" for pid in pids}
    for pid in pids:
        assert query(run.folder / f"100%-{pid}.db", "SELECT pid FROM rtl_kernel") == [(pid,)] * 10


def test_the_collector_outlives_a_killed_group(runtime, scenario):
    job = runtime.preloaded(*scenario("two-halves", 1500), wait=False)
    wait_until(lambda: "half" in job.out)
    job.signal_group(signal.SIGKILL)
    wait_until(job.database.exists)
    assert_all_exact(job.wait(), 1500)


def test_a_process_does_not_wait_for_others_that_still_record(runtime, scenario):
    job = runtime.preloaded(*scenario("two-halves", 10, 10), wait=False)
    wait_until(lambda: "half" in job.out)
    assert runtime.preloaded(*scenario("run", 5), folder=job.folder).status == 0
    (job.folder / "go").touch()
    assert job.wait().query("SELECT count(*) FROM rtl_kernel GROUP BY pid ORDER BY 1") == [
        (5,), (20,)]


def test_the_runtimes_own_variable_is_enough(runtime, scenario):
    run = runtime.untraced(*scenario("run", 10), env={"HSA_TOOLS_LIB": runtime.build.tracer})
    assert_all_exact(run, 10)


def test_a_bad_setting_is_named_and_the_program_runs(runtime, scenario):
    run = runtime.preloaded(*scenario("run", 10), env={"RTL_MODE": "fast"})
    assert len(run.err.splitlines()) == 1 and "RTL_MODE is 'fast'" in run.err
    assert_all_exact(run, 10)


def test_an_unwritable_output_is_named_and_the_program_runs(runtime, scenario):
    run = runtime.preloaded(*scenario("run", 10), env={"RTL_OUTPUT": "no/such/trace.db"})
    assert (run.status, len(run.kernels), len(run.err.splitlines())) == (0, 10, 1)
    assert "no/such/trace.db: cannot write it" in run.err


def test_a_library_without_its_command_says_so(runtime, scenario, tmp_path):
    lone = shutil.copy(runtime.build.tracer, tmp_path)
    run = runtime.untraced(*scenario("run", 10), env={"LD_PRELOAD": lone})
    assert (run.status, len(run.kernels)) == (0, 10)
    assert "cannot start the collector" in run.err
