"""Files, summaries and messages, under both names."""
import gzip
import json
import os
import re

import pytest

from support.database import query
from support.files import files_in, rows_of

WORK = "push:step", "gemm:3", "softmax", "pop"
TIMES = {"SIMGPU_KERNELS": "gemm=50000,softmax=8000"}


def tables_in(text):
    """Each summary by its title, as rows of cells."""
    return {title.strip(): [[cell.strip() for cell in line.split("|")[1:-1]]
                            for line in body.splitlines() if "|" in line and "--" not in line]
            for title, body in re.findall(r"ROCPROFV3 (.*?)SUMMARY:\n\n((?: +\|.*\n)+)", text)}


def test_the_defaults_are_rocprofv3s(runtime, rocprofv3):
    run = rocprofv3("--kernel-trace", runtime.program("hip_workload"))
    name, = files_in(run.folder)
    assert name == f"{os.uname().nodename}/{run.kernels[0].pid}_results.db"
    assert query(run.folder / name, "SELECT count(*) FROM kernels") == [(len(run.kernels),)]
    assert query(run.folder / name, "SELECT count(*) FROM regions") == [(0,)]


def test_several_formats_under_a_prefix(runtime, rocprofv3, rtl):
    run = rocprofv3("--kernel-trace --marker-trace -d out --output-file a.b --output-format csv "
                    "json,pftrace otf2 rocpd", *runtime.script(*WORK))
    for name in "kernel_trace.csv", "results.json", "results.pftrace", "results.db":
        facts = json.loads(rtl("info", "--json", run.folder / f"out/a.b_{name}").out)
        assert facts["kernels"] == 4, name
    assert {"out/a.b_results.otf2", "out/a.b_marker_api_trace.csv"} <= set(files_in(run.folder))
    assert not [name for name in files_in(run.folder) if "stats" in name or "rpd" in name]


def test_nothing_is_recorded_unasked_and_the_status_is_the_programs(rocprofv3):
    assert "no option asks for anything" in rocprofv3("", "sh", "-c", "exit 7", status=7).err


def test_stats(runtime, rocprofv3):
    run = rocprofv3("--stats --kernel-trace -o t", *runtime.script(*WORK), env=TIMES)
    assert files_in(run.folder) == ["t_domain_stats.csv", "t_kernel_stats.csv", "t_results.db"]
    assert [list(row.values())[:5] for row in rows_of(run.folder / "t_kernel_stats.csv")] == [
        ["gemm", "3", "150000", "50000.000000", "94.94"],
        ["softmax", "1", "8000", "8000.000000", "5.06"]]


def test_summaries(runtime, rocprofv3):
    run = rocprofv3(["--kernel-trace", "--marker-trace", "--hsa-amd-trace", "-S", "-D", "-u",
                     "usec", "--summary-groups", "*._API", "NOTHING"],
                    *runtime.script(*WORK), env=TIMES)
    tables = tables_in(run.err)
    assert list(tables) == ["KERNEL_DISPATCH", "HSA_API", "MARKER_API", "HSA_API + MARKER_API", ""]
    assert tables["KERNEL_DISPATCH"][:2] == [
        ["NAME", "DOMAIN", "CALLS", "DURATION (usec)", "AVERAGE (usec)", "PERCENT (INC)",
         "MIN (usec)", "MAX (usec)", "STDDEV"],
        ["gemm", "KERNEL_DISPATCH", "3", "150.000000", "50.000000", "94.936709", "50.000000",
         "50.000000", "0.000000"]]
    assert {"gemm", "step", "hsa_amd_memory_pool_allocate"} <= {row[0] for row in tables[""]}
    assert "No recorded domain matches NOTHING" in run.err


@pytest.mark.parametrize("target, path", [
    ("stdout", None), ("mine", "t_mine.txt"), ("a/%tag%.log", "a/hsa_script.log")])
def test_where_the_summary_goes(runtime, rocprofv3, target, path):
    run = rocprofv3(f"--kernel-trace --summary -o t --summary-output-file {target}",
                    *runtime.script("gemm"))
    assert tables_in((run.folder / path).read_text() if path else run.out)[""][1][0] == "gemm"
    assert not tables_in(run.err)


def test_too_little_data_leaves_an_older_trace(runtime):
    first = runtime.traced(*runtime.script("gemm:100"), options=["--minimum-output-data", "10"])
    before = files_in(first.folder)
    run = runtime.traced(*runtime.script("gemm"), options=["--minimum-output-data", "10"],
                         folder=first.folder)
    assert "nothing was written" in run.err and files_in(run.folder) == before
    assert run.query("SELECT count(*) FROM rtl_kernel") == [(100,)]


def test_log_levels(runtime):
    said = {level: runtime.traced(*runtime.script("gemm"), options=["--log-level", level]).err
            for level in ("fatal", "error", "warning", "info", "config", "trace", "env")}
    assert said["fatal"] == said["error"] == ""
    assert "wrote" in said["warning"] and "recording into" not in said["warning"]
    assert "recording into trace.db, in full mode" in said["info"]
    assert "rtl: --log-level = config\n" in said["config"] and " = " not in said["info"]
    assert said["trace"].count("\n") > said["info"].count("\n")
    assert "rtl: HSA_TOOLS_LIB=" in said["env"] and "HSA_TOOLS_LIB=" not in said["trace"]


@pytest.mark.parametrize("option", ["--suppress-marker-preload", "--process-sync", "--readlink",
                                    "--realpath"])
def test_options_that_change_nothing_say_why(rtl, option):
    result = rtl("trace", option, "--", "echo", "ran")
    assert result.out == "ran\n" and option in result.err and " nothing: " in result.err


def test_echo_runs_nothing(rtl, tmp_path):
    assert rtl("trace", "--echo", "--", "touch", "a b").out == "command: touch 'a b'\n"
    assert not files_in(tmp_path)


def test_doctor(rtl, build):
    ours = rtl("doctor", status=None)
    result = rtl("--doctor", program=build.path / "libexec/rtl/compat/rocprofv3",
                 status=ours.status)
    assert result.out == ours.out and "driver" in result.out


def test_preloads_come_first(runtime):
    first, second = runtime.tool("decoders_tool"), runtime.tool("roctx_tool")
    run = runtime.traced("printenv", "LD_PRELOAD", options=["--preload", first, second])
    assert run.out.startswith(f"{first}:{second}:") and run.out.endswith("librtl.so\n")


def test_the_programs_signal_handlers_always_come_first(rocprofv3):
    run = rocprofv3("--disable-signal-handlers --kernel-trace", "sh", "-c",
                    "trap 'exit 9' TERM; kill $$", status=9)
    assert "the tracer handles no signal" in run.err


def test_version(rtl, build):
    for word in "-v", "--version":
        out = rtl(word, program=build.path / "libexec/rtl/compat/rocprofv3").out
        assert f"system_version: {os.uname().release}\n" in out and "\nversion: " in out


def test_the_timelines_options(runtime, rtl):
    def timeline(*options):
        run = runtime.traced(runtime.program("hip_workload"), options=["--hip-trace", *options])
        return run, gzip.decompress((run.folder / "trace.json.gz").read_bytes()).decode().lower()

    assert '"name":"stream' in timeline("--perfetto-backend", "inprocess")[1]
    assert '"name":"stream' not in timeline("--group-by-queue")[1]
    kept = {}
    for policy in "discard", "ring_buffer":
        run = runtime.traced(*runtime.script("gemm", "layer_norm:2000", "softmax"), options=[
            "-f", "pftrace", "--perfetto-buffer-size", "8", "--perfetto-buffer-fill-policy",
            policy])
        path = run.folder / "trace_results.pftrace"
        assert path.stat().st_size <= 8192 and f"{path.name}: left out" in run.err
        kept[policy] = tuple(name in rtl("summary", path).out for name in ("gemm", "softmax"))
    assert kept == {"discard": (True, False), "ring_buffer": (False, True)}


def test_jobs_run_one_after_another(runtime, rocprofv3, tmp_path):
    (tmp_path / "jobs.yml").write_text(
        "common: &common {output_format: [csv], output_file: t}\njobs:\n"
        "  - {<<: *common, kernel_trace: yes, kernel_include_regex: soft}\n"
        "  - {<<: *common, marker_trace: true, stats: null}\n")
    run = rocprofv3(f"-i {tmp_path}/jobs.yml -d out", *runtime.script(*WORK))
    assert files_in(run.folder) == [
        "out/pass_1/t_agent_info.csv", "out/pass_1/t_kernel_trace.csv",
        "out/pass_2/t_agent_info.csv", "out/pass_2/t_marker_api_trace.csv"]
    assert len(rows_of(run.folder / "out/pass_1/t_kernel_trace.csv")) == 1
    failed = rocprofv3(f"-i {tmp_path}/jobs.yml", "sh", "-c", "echo ran; exit 3", status=3)
    assert failed.out == "ran\n" and "the rest are not run" in failed.err


def test_the_written_config_repeats_the_run(runtime, rocprofv3):
    first = rocprofv3("--kernel-trace -o t -f csv json --kernel-iteration-range 1 3 "
                      "--output-config", *runtime.script(*WORK))
    config = first.folder / "t_config.json"
    assert json.loads(config.read_text())["resolved"]["mode"] == "full"
    again = rocprofv3(f"-i {config} --kernel-trace=ON", *runtime.script(*WORK))
    assert files_in(again.folder) == files_in(first.folder)
    assert len(rows_of(again.folder / "t_kernel_trace.csv")) == 3


@pytest.mark.parametrize("options, cause", [
    ("--kernel-include-regex (", "--kernel-include-regex: '(' is not a regular expression"),
    ("--kernel-exclude-regex [", "--kernel-exclude-regex: '[' is not"),
    ("--summary-groups (", "--summary-groups: '(' is not"),
    ("--kernel-iteration-range 0", "--kernel-iteration-range: '0' is not a list of launches"),
    ("--kernel-iteration-range [4-2]", "'[4-2]' is not a list"),
    ("-P 1:2", "--collection-period: '1:2' is not DELAY:TIME:REPEAT"),
    ("-P 1:0:1", "a time above 0"), ("-P 1:1:1.5", "is not DELAY"),
    ("-P 1:1:0 2:2:1", "follows a period that has no end"),
    ("-f xml", "--output-format: 'xml' is unknown"),
    ("-M -T", "--truncate-kernels has no effect with --mangled-kernels"),
    ("-u sec", "--summary-units has no effect without"),
    ("--collection-period-unit min", "without --collection-period"),
    ("--no-timeline --group-by-queue", "--group-by-queue has no effect"),
    ("--kernel-rename --marker-trace off", "--kernel-rename needs markers"),
    ("--perfetto-shmem-size-hint 64", "without --perfetto-backend system"),
    ("--pc-sampling-interval 5", "needs --pc-sampling-method"),
    ("--pc-sampling-unit time --pmc A", "--pmc and PC sampling cannot share a run"),
    ("--pc-sampling-unit time --kernel-trace off", "PC sampling needs kernels"),
    ("--pc-sampling-unit time --pc-sampling-beta-enabled off", "is off, and other options ask"),
    ("--att -m full", "--mode is for rtl's own tracer"),
    ("--pmc A -E none.yaml", "--extra-counters: none.yaml: No such file"),
    ("--preload ./none.so", "--preload: ./none.so: No such file"),
    ("-i none.json", "none.json: "), ("-i jobs.ini", "must end in .txt, .json")])
def test_bad_options_are_refused_before_the_program_starts(rtl, tmp_path, options, cause):
    result = rtl("trace", *options.split(), "--", "touch", "ran", status=2)
    assert cause in result.err and result.err.count("\n") == 1 and not files_in(tmp_path)


@pytest.mark.parametrize("name, text, cause", [
    ("j.yaml", "jobs:\n  - a: [1\n", "j.yaml: line 3, column 1: not valid YAML"),
    ("j.yaml", "jobs:\n  - stats: 1\n    stats: 0\n", "line 3: stats is given twice"),
    ("j.yaml", "jobs: &a [*a]", "line 1: nested too deep"),
    ("j.yaml", "", "no list called jobs"), ("j.yaml", "jobs: [3]", "job 1 is not a map"),
    ("j.yaml", "jobs: [{}, {kernel_trac: 1}]", "job 2: kernel_trac: a job has no such option"),
    ("j.yaml", "jobs: [{stats: perhaps}]", "job 1: stats: 'perhaps' is neither true nor false"),
    ("j.yaml", "jobs: [{output_file: [a, b]}]", "it takes one value"),
    ("j.yaml", "jobs: [{hip_trace: false}]", "the command line gives --hip-trace another value"),
    ("j.json", '{"jobs": [{},\n{"kernel_include_regex": "("}]}', "job 2: --kernel-include-regex"),
    ("j.json", '{"jobs": [{},]}', "j.json: line 1, column"),
    ("j.txt", "pmc: A\r\n\r\nrange: 1\r\n", "j.txt: line 3: 'range: 1' does not begin with pmc:"),
    ("j.txt", "# none\n", "it has no line such as")])
def test_bad_job_files_are_refused_likewise(rtl, tmp_path, name, text, cause):
    (tmp_path / name).write_bytes(text.encode())
    result = rtl("trace", "--hip-trace", "-i", name, "touch", "ran", status=2)
    assert cause in result.err and result.err.count("\n") == 1 and files_in(tmp_path) == [name]


def test_rocprofv3s_scripts_get_a_word_for_an_idle_option(rocprofv3):
    assert "has no effect without -f pftrace" in rocprofv3(
        "--kernel-trace --perfetto-buffer-size 9", "true").err
    assert "--stats needs something to count" in rocprofv3("--stats", "true", status=2).err
