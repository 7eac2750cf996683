"""The placeholders of -o and -d."""
import os
import shutil
import time

import pytest

from support.database import query

NO_RANK = {name: None for name in os.environ if "RANK" in name or name.startswith("SLURM_")}
TELL_PID = ["sh", "-c", "echo $$"]


def databases_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*.db"))


def traced(standin, *options, command=TELL_PID, env=None):
    run = standin.traced(*command, options=["--no-timeline", *options],
                         env={**NO_RANK, **(env or {})})
    assert run.status == 0, run.err
    return run


def test_facts_of_the_process_and_the_machine(standin):
    run = traced(standin, "-d", "%cwd%/%hostname%/{pid}",
                 "-o", "%h,%p,%nid%,%ppid%,%pgid%,%psid%,%rank%,%size%,%job%,%psize%.db")
    host, pid = os.uname().nodename, run.out.strip()
    name, siblings = databases_in(run.folder)[0].removesuffix(".db").rsplit(",", 1)
    assert name == f"{host}/{pid}/{host},{pid},{pid},{os.getpid()},{run.pid},{run.pid},0,1,0"
    assert int(siblings) >= 1


def test_facts_of_the_job(standin):
    run = traced(standin, "-o", "%j/%job%/%r,{rank},%nid%,%s,%size%.db",
                 env={"SLURM_JOB_ID": 77, "SLURM_PROCID": 3, "SLURM_NTASKS": 8})
    assert databases_in(run.folder) == ["77/77/3,3,3,8,8.db"]


def test_the_commands_words_stay_one_part_of_the_path(standin):
    run = traced(standin, "-o", "%tag%/%argt%/%argv%/%args%/%arg2%,%arg9%.db", "--store-command",
                 command=["/bin/true", "../a b", "n"])
    assert databases_in(run.folder) == ["true/true_a_b_n/bin_true_a_b_n/a_b_n/n,.db"]


def test_variables_dates_and_what_is_no_placeholder(standin):
    before = time.strftime("%F/%F_%H.%M")
    run = traced(standin, "-d", "%launch_date%/%launch_time%",
                 "-o", "%env{A}%,$env{A},$ENV{B},%q{B},%%p,{other},5%.db", env={"A": "x/y z"})
    assert databases_in(run.folder) in [[f"{when}/x_y_z,x_y_z,,,%p,{{other}},5%.db"]
                                        for when in (before, time.strftime("%F/%F_%H.%M"))]


def test_an_absolute_name_needs_no_folder(standin, tmp_path):
    run = traced(standin, "-d", "unused", "-o", tmp_path / "a/b/t.db")
    assert (tmp_path / "a/b/t.db").exists() and not list(run.folder.iterdir())


def test_a_command_that_cannot_run_leaves_no_folders(standin):
    run = standin.traced("no-such-program", options=["-d", "a/b", "-o", "c/t.db"])
    assert (run.status, list(run.folder.iterdir())) == (127, [])


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")
def test_each_rank_under_mpirun_has_a_trace_of_its_own(standin, build):
    if build.sanitize:
        pytest.skip("mpirun does not run under a preloaded sanitizer")
    run = standin.untraced("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 4,
                           build.rtl, "trace", "-o", "run/%rank%of%size%.db", "true")
    assert databases_in(run.folder) == [f"run/{rank}of4.db" for rank in range(4)], run.err
    assert query(run.folder / "run/3of4.db", "SELECT count(*) FROM rocpd_op") == [(0,)]
