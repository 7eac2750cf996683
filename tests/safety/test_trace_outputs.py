"""What a traced job may write over, and what it stores of its command."""
import gzip
import json
import shlex
import sys

import pytest

from support.database import query
from support.files import contents_of, files_in

EVERYTHING = ["-f", "csv,json,pftrace,rocpd", "--stats", "--output-config", "-S",
              "--summary-output-file", "tables"]
SECRET = "sk-0123secret"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def trace(standin, folder):
    """Of 20 kernels, unless a command is given."""
    def run(*options, command=None, status=0, compat=False):
        program = ([standin.build.path / "libexec/rtl/compat/rocprofv3", "--kernel-trace"]
                   if compat else [standin.build.rtl, "trace"])
        result = standin.untraced(*program, *options, "--", *(command or standin.case("basic")),
                                  folder=folder)
        assert result.status == status, result.err
        return result
    return run


def kernels_in(path):
    return len(query(path, "SELECT start FROM rtl_kernel"))


@pytest.mark.parametrize("options, name, compat", [
    (["-o", "train.py"], "train.py", False), (["-o", "run"], "run_results.db", True),
    (["-S", "--summary-output-file", "./notes.txt"], "notes.txt", False)])
def test_a_given_name_is_refused_before_the_job(trace, folder, options, name, compat):
    (folder / name).write_text("mine")
    run = trace(*options, status=1, compat=compat)
    assert run.err.count("\n") == 1 and name in run.err and "--force" in run.err
    assert (run.log, contents_of(folder)) == ([], {name: b"mine"})
    trace(*options, "--force", compat=compat)
    assert (folder / name).read_bytes() != b"mine"
    trace(*options, compat=compat)


def test_chosen_names_step_aside_and_keep_their_modes(trace, folder):
    trace(*EVERYTHING)
    for name in files_in(folder):
        (folder / name).write_text("mine")
    for database in "trace.rtl.db", "trace.db":
        mine = contents_of(folder)
        trace(*EVERYTHING)
        ours = set(files_in(folder)) - set(mine)
        for name in ours:
            (folder / name).chmod(0o600)
        trace(*EVERYTHING)
        assert mine.items() < contents_of(folder).items()
        assert {*mine, *ours} == {*files_in(folder)} and kernels_in(folder / database) == 20
        assert {(folder / name).stat().st_mode & 0o777 for name in ours} == {0o600}
        for name in {*ours, "trace.db"}:
            (folder / name).unlink()


def test_statistics_alone_can_be_written_twice(trace, folder):
    trace("--stats")
    assert "is taken" not in trace("--stats").err


def test_files_that_the_program_writes_are_kept(trace, standin, folder, profile):
    profile.launching("aten::mm", 10)
    theirs = gzip.compress(profile.save(folder / "made").read_bytes())
    (folder / "made").write_bytes(theirs)
    client = shlex.join(map(str, standin.case("basic")))
    trace(command=["sh", "-c", f"cp made trace.json.gz; mv made trace.db; {client}"])
    assert (folder / "trace.db").read_bytes() == (folder / "trace.json.gz").read_bytes() == theirs
    assert kernels_in(folder / "trace.rtl.db") == 20 and (folder / "trace.rtl.json.gz").exists()


@pytest.mark.parametrize("name, aside", [(None, "trace.rtl.db"), ("train.py", "train.rtl.py")])
def test_a_preloaded_tracer_steps_aside(standin, folder, name, aside):
    mine = folder / (name or "trace.db")
    mine.write_text("mine")
    for _ in range(2):
        run = standin.preloaded(*standin.case("basic"), folder=folder, env={"RTL_OUTPUT": name})
        assert aside in run.err and {*files_in(folder)} == {mine.name, aside}
        assert (mine.read_text(), kernels_in(folder / aside)) == ("mine", 20)


@pytest.mark.parametrize("compat", [False, True])
def test_a_run_that_recorded_nothing_leaves_the_old_trace(trace, folder, compat):
    trace("-o", "run", *EVERYTHING, compat=compat)
    before = contents_of(folder)
    run = trace("-o", "run", *EVERYTHING, command=[sys.executable, "typo.py"], status=2,
                compat=compat)
    assert contents_of(folder) == before
    assert "nothing was recorded" in run.err and "no kernel was seen" in run.err


def test_so_does_a_preloaded_one(standin, folder):
    standin.preloaded(*standin.case("basic"), folder=folder)
    standin.preloaded(*standin.case("basic"), folder=folder, env={"RTL_PAUSED": 1})
    assert files_in(folder) == ["trace.db"] and kernels_in(folder / "trace.db") == 20


def test_different_outputs_share_no_file(trace, folder):
    names = ["run.1", "run.2", "run.db", "run.rpd", "run"]
    for name in names * 2:
        trace("-o", name)
    titles = [path.read_text().split(":")[0] for path in folder.glob("*_summary.txt")]
    assert sorted(titles) == sorted(names) and len(files_in(folder)) == 3 * len(names)
    assert (folder / "run.1.json.gz").exists() and (folder / "run.json.gz").exists()


def holders_of_the_secret(folder):
    return {name for name, data in contents_of(folder).items()
            if SECRET.encode() in (gzip.decompress(data) if name.endswith(".gz") else data)}


def test_arguments_are_stored_only_when_asked(trace, standin, folder, tmp_path):
    script = tmp_path / "serve.sh"
    script.write_text(shlex.join(map(str, standin.case("basic"))))
    command = ["/bin/sh", script, "--api-key", SECRET]
    assert SECRET not in trace(*EVERYTHING, command=command).err
    assert not holders_of_the_secret(folder)
    config = json.loads((folder / "trace_config.json").read_text())
    assert config["resolved"]["command"] == ["sh", "serve.sh"]
    assert "--store-command" in trace("-o", "%argv%.db", command=command, status=2).err
    trace(*EVERYTHING, "--store-command", command=command)
    assert holders_of_the_secret(folder) >= {"trace.db", "trace_results.json", "trace_config.json"}


@pytest.mark.parametrize("command, stored", [
    (["env", f"KEY={SECRET}", "true", "--config", "none.py"], "env"),
    (["sh", "-c", f"KEY={SECRET} true"], "sh"),
    (["true", "-m", SECRET], "true"),
    ([sys.executable, "-u", "-m", "this", "-m", SECRET],
     f"{sys.executable.split('/')[-1]} -m this")])
def test_what_counts_as_a_name(trace, command, stored):
    run = trace(command=command)
    assert run.query("SELECT value FROM rocpd_metadata WHERE tag = 'rtl::command'") == [(stored,)]
