"""`rtl trace` passes everything through, refuses bad input early, and explains an empty trace."""
import gzip
import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

from support.database import query
from support.made_trace import MadeTrace
from support.process import wait_until
from support.truth import assert_all_exact


@pytest.fixture(autouse=True)
def needs_tracer(runtime):
    """Also runs each test once for each runtime, and marks it as the tracer's."""


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_it_leaves_a_database_a_summary_and_a_timeline(runtime, scenario):
    run = runtime.traced(*scenario("run", 12), options=["-o", "my run.v2.db"])
    assert (run.status, run.out) == (0, "")
    assert names_in(run.folder) == ["my run.v2.db", "my run.v2.json.gz", "my run.v2_summary.txt"]
    assert "gemm" in (run.folder / "my run.v2_summary.txt").read_text() and "gemm" in run.err
    events = json.loads(gzip.decompress((run.folder / "my run.v2.json.gz").read_bytes()))
    assert sum(event["name"] == "gemm" for event in events["traceEvents"]) == 12
    metadata = dict(query(run.folder / "my run.v2.db", "SELECT tag, value FROM rocpd_metadata"))
    assert metadata["rtl::command"] == "hsa_scenarios"
    assert (metadata["schema_version"], metadata["rtl::format_version"]) == ("3", "2")


def test_no_timeline_skips_it(runtime, scenario):
    run = runtime.traced(*scenario("run", 1), options=["--no-timeline"])
    assert names_in(run.folder) == ["trace.db", "trace_summary.txt"]


def test_an_older_timeline_is_pointed_out(runtime):
    first = runtime.traced("true")
    second = runtime.traced("true", options=["--no-timeline"], folder=first.folder)
    assert "trace.json.gz is from an earlier run" in second.err


def test_the_output_may_come_from_the_environment_and_name_the_pid(runtime, scenario):
    run = runtime.traced(*scenario("run", 1), env={"RTL_OUTPUT": "%h-%p.db"})
    assert (run.folder / f"{os.uname().nodename}-{run.kernels[0].pid}.db").exists()


def test_an_option_overrides_the_mode_of_the_environment(runtime):
    command = [runtime.program("hsa_basic"), runtime.code]
    assert_all_exact(runtime.traced(*command, env={"RTL_MODE": "standard"}), 4)
    assert_all_exact(runtime.traced(*command, options=["-m", "full"], env={"RTL_MODE": "lite"}), 4)


def test_arguments_and_streams_are_untouched(runtime):
    words = ["-o", "two words", "", "$HOME", "it's", "--help"]
    script = "import sys; print(sys.argv[1:], sys.stdin.read()); sys.stderr.write('to stderr')"
    run = runtime.traced(sys.executable, "-c", script, *words, input="fed")
    assert run.out == f"{words} fed\n"
    assert run.err.startswith("to stderr")


def test_the_command_inherits_what_it_would_untraced(runtime):
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    for command in (["grep", "-E", "^Sig(Blk|Ign)|open files", "-h", "/proc/self/status",
                     "/proc/self/limits"], ["ls", "/proc/self/fd"]):
        plain = runtime.untraced(*command, preexec_fn=prepare)
        traced = runtime.traced(*command, preexec_fn=prepare)
        assert (traced.status, traced.out) == (0, plain.out)


@pytest.mark.parametrize("script, status", [
    ("exit 3", 3), ("kill -ABRT $$", 128 + signal.SIGABRT), ("kill $$", 128 + signal.SIGTERM)])
def test_each_outcome_is_passed_on_and_the_trace_still_written(runtime, scenario, script, status):
    run = runtime.traced("sh", "-c", f'"$@"; {script}', "sh", *scenario("run", 5))
    assert run.status == status
    assert_all_exact(run, 5)


COUNT_SIGNALS = """
import os, signal, sys
number = int(sys.argv[1])
signal.pthread_sigmask(signal.SIG_BLOCK, [number])
print("ready", os.isatty(0), flush=True)
signal.sigwait([number])
print("again" if signal.sigtimedwait([number], 0.4) else "once", flush=True)
"""


@pytest.mark.serial
@pytest.mark.parametrize("number, to_group", [
    (signal.SIGTERM, False), (signal.SIGTERM, True), (signal.SIGINT, False), (signal.SIGINT, True),
    (signal.SIGUSR1, False)])
def test_a_signal_reaches_the_command_once(runtime, number, to_group):
    job = runtime.traced(sys.executable, "-c", COUNT_SIGNALS, int(number), wait=False)
    wait_until(lambda: "ready" in job.out)
    (job.signal_group if to_group else job.signal)(number)
    run = job.wait()
    assert (run.status, run.out) == (0, "ready False\nonce\n")
    assert run.database.exists()


@pytest.mark.serial
def test_a_signal_to_all_that_match_the_commands_words_reaches_it_once(runtime, tmp_path):
    job = runtime.traced(sys.executable, "-c", COUNT_SIGNALS, int(signal.SIGTERM), tmp_path,
                         wait=False)
    wait_until(lambda: "ready" in job.out)
    subprocess.run(["pkill", "--pgroup", str(job.pid), "-f", tmp_path.name], check=True)
    assert job.wait().out == "ready False\nonce\n"


def test_the_terminal_is_the_commands_and_ctrl_c_keeps_the_trace(runtime):
    ours, theirs = pty.openpty()
    job = runtime.traced(sys.executable, "-c", COUNT_SIGNALS, int(signal.SIGINT), wait=False,
                         stdin=theirs,
                         preexec_fn=lambda: os.close(os.open(os.ttyname(0), os.O_RDWR)))
    wait_until(lambda: "ready" in job.out)
    os.write(ours, b"\x03")
    run = job.wait()
    os.close(ours), os.close(theirs)
    assert (run.status, run.out) == (0, "ready True\nonce\n")
    assert run.database.exists()


DAEMON = 'setsid "$@" >daemon.out & until grep -q half daemon.out 2>/dev/null; do sleep 0.01; done'


def test_a_daemon_is_named_and_does_not_hold_the_command_up(runtime, scenario, tmp_path):
    try:
        run = runtime.traced("sh", "-c", DAEMON, "sh", *scenario("two-halves", 10, 2000),
                             folder=tmp_path)
    finally:
        (tmp_path / "go").touch()
    assert f"process {run.kernels[0].pid} (hsa_scenarios) outlives the command" in run.err
    assert_all_exact(run, 10)
    assert "Incomplete trace: a process outlived the command" in run.err
    wait_until(lambda: "done" in (tmp_path / "daemon.out").read_text())


def test_wait_all_waits_even_for_a_process_that_has_yet_to_record(runtime, scenario):
    run = runtime.traced("sh", "-c", '(sleep 0.5; "$@") &', "sh", *scenario("run", 10),
                         options=["--wait-all"])
    assert_all_exact(run, 10)


@pytest.mark.parametrize("command, reason", [
    (["true"], "no process started the HSA runtime"),
    (["sh", "-c", "sleep 5 &"], "--wait-all"),
    (None, "launched nothing")])
def test_an_empty_trace_is_explained(runtime, scenario, command, reason):
    run = runtime.traced(*(command or scenario("run", 0)))
    assert run.status == 0
    assert "no kernel was seen" in run.err and reason in run.err


@pytest.mark.parametrize("options, env, status, cause", [
    (["-m", "fast"], {}, 2, "unknown mode 'fast'"),
    ([], {"RTL_MODE": "fast"}, 2, "RTL_MODE: unknown mode 'fast'"),
    ([], {"RTL_TRACE": "hip,cuda"}, 2, "RTL_TRACE"),
    ([], {"RTL_SPOOL_SIZE": "lots"}, 2, "RTL_SPOOL_SIZE"),
    (["--max-size", "1K"], {}, 2, "max-size"),
    (["-o", "/dev/null/a/trace.db"], {}, 1, "/dev/null/a: "),
    (["-o", "."], {}, 1, "is a folder"),
    (["-o", "/dev/null"], {}, 1, "not an ordinary file"),
    ([], {"RTL_SPOOL_DIR": "/proc/none"}, 1, "RTL_SPOOL_DIR")])
def test_bad_input_is_refused_before_the_command_starts(runtime, options, env, status, cause):
    run = runtime.traced("touch", "started", options=options, env=env)
    assert (run.status, names_in(run.folder)) == (status, [])
    assert len(run.err.splitlines()) == 1 and cause in run.err


@pytest.mark.parametrize("command, status, cause", [
    ([], 2, "COMMAND"), (["no-such-program"], 127, "no-such-program: command not found"),
    (["./trace.db"], 126, "./trace.db: cannot run it")])
def test_a_command_that_cannot_run_leaves_the_old_trace(runtime, tmp_path, command, status, cause):
    folder = tmp_path / "work"
    folder.mkdir()
    old = MadeTrace().save(folder / "trace.db").read_bytes()
    run = runtime.traced(*command, folder=folder)
    assert (run.status, names_in(folder), run.database.read_bytes()) == (status, ["trace.db"], old)
    assert len(run.err.splitlines()) == 1 and cause in run.err


def test_the_tree_works_wherever_it_is_moved(runtime, scenario, tmp_path):
    home = tmp_path / "my tools: rtl"
    for part in runtime.build.rtl, runtime.build.tracer:
        (home / part.parent.name).mkdir(parents=True)
        shutil.copy(part, home / part.parent.name)
    (tmp_path / "link").symlink_to(home / "bin/rtl")
    run = runtime.untraced(tmp_path / "link", "trace", *scenario("early-range"))
    assert run.query("SELECT marker FROM rtl_kernel") == [("early",)]
