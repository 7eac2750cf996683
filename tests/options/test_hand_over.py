"""What the installed rocprofv3 does for us. A stand-in plays it."""
import gzip
import json

import pytest

from support.database import query
from support.files import files_in, rows_of

SAMPLING = ("--pc-sampling-beta-enabled --pc-sampling-unit cycles --pc-sampling-method stochastic "
            "--pc-sampling-interval 1024")


@pytest.mark.parametrize("release", ["6.2", "6.3", "7.0", "newest"])
def test_passes_of_counters_join_their_kernels(machine, report_on, tmp_path, release):
    result = machine.of_release(release).trace("--pmc A,BB CCC --pmc DDDD -T -f csv")
    assert result.out == "ran\n" * 2 and "rocm6/bin/rocprofv3 runs the program" in result.err
    for run, counters in zip(machine.runs, ("A BB CCC", "DDDD"), strict=True):
        assert "--truncate-kernels --kernel-trace" in run
        assert (f"--input pmc: {counters}\n --" if release == "6.2" else
                f"--pmc {counters} --") in run
    database = tmp_path / "trace.db"
    assert query(database, "SELECT count(*) FROM rocpd_op") == [(3,)]
    rows = report_on(database, command="report kernels")["kernel_counters"]
    assert {(row["kernel"], row["counter"]): (row["dispatches"], row["sum"], row["max"])
            for row in rows if row["counter"] in ("A", "DDDD")} == {
        ("gemm", "A"): (2, 4, 3), ("gemm", "DDDD"): (2, 16, 12),
        ("softmax", "A"): (1, 2, 2), ("softmax", "DDDD"): (1, 8, 8)}
    events = json.loads(gzip.decompress((tmp_path / "trace.json.gz").read_bytes()))["traceEvents"]
    assert [event["args"]["DDDD"] for event in events if event.get("name") == "softmax"] == [8]
    assert len(rows_of(tmp_path / "trace_counter_collection.csv")) == 12


def test_a_text_file_of_passes_under_the_compat_name(machine, rtl, tmp_path):
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbf# two\r\npmc: A B # first\r\n\r\npmc : C\r\n")
    rtl(*"-i in.txt -d out -o %pid% -f csv --stats=no -- true".split(), program=machine.compat,
        env=machine.env)
    assert [run.split(" ", 1)[1] for run in machine.runs] == [
        f"--output-file %pid% --output-format csv --stats no --pmc {counters} "
        f"--output-directory out/pmc_{number} -- true"
        for number, counters in ((1, "A B"), (2, "C"))]


def test_extra_counters(machine, tmp_path):
    (tmp_path / "more.yaml").touch()
    machine.trace("--pmc A -E more.yaml")
    assert "--extra-counters more.yaml" in machine.runs[0]


@pytest.mark.parametrize("key", ["pmc_groups", "pmc"])
def test_groups_take_turns_in_one_run(machine, rtl, tmp_path, key):
    (tmp_path / "jobs.yaml").write_text(
        f"jobs:\n  - {key}: [[A, B], [C]]\n    pmc_group_interval: 4\n")
    (tmp_path / "tmp").mkdir()
    machine.env["TMPDIR"] = tmp_path / "tmp"
    assert machine.trace("-i jobs.yaml --output-config").out == "ran\n"
    machine.as_rocprofv3("-i trace_config.json")
    assert len(machine.runs) == 2 and not files_in(tmp_path / "tmp")
    for run in machine.runs:
        assert '--input {"jobs":[{"pmc_groups":[["A","B"],["C"]],"pmc_group_interval":4}]} ' in run


def test_kernel_replay_takes_every_group_at_once(machine):
    options = "--replay-mode kernel --kernel-replay-beta-enabled --pmc A B --pmc C"
    assert machine.as_rocprofv3(options).out == "ran\n"
    assert machine.runs[0].endswith(f"rocprofv3 {options} -- echo ran")


def test_thread_traces_are_kept_beside_the_database(machine, tmp_path):
    family = ("--att-library-path one two --att-gpu-index 0,1 --att-shader-engine-mask 0x3 "
              "--att-target-cu 2 --att-simd-select 0xF --att-consecutive-kernels 5 "
              "--att-buffer-size 0x6000000 --att-resource-mode hsa --att-perfcounters SQ_WAVES "
              "--att-perfcounter-ctrl 3 --att-perfcounter-target-only --att-activity 8 "
              "--att-serialize-all --att-no-detail")
    result = machine.trace(f"--att {family}")
    assert f"--advanced-thread-trace {family} " in machine.runs[0]
    kept, = tmp_path.glob("trace_rocprofv3_*/pass_1/*stats_ui_output*")
    assert f"own files are in {kept.parent.parent.name}" in result.err
    assert query(tmp_path / "trace.db", "SELECT count(*) FROM rocpd_op") == [(3,)]


@pytest.mark.parametrize("options", [
    "--spm A B --spm-beta-enabled --spm-sample-interval 500 --spm-sample-interval-unit sclk_cycles",
    "--ompt-trace parallel task", "--rocshmem-trace", "--hipfile-trace", "--hip-graph-trace",
    "--hip-event-trace"])
def test_what_has_no_csv_is_asked_for_in_rocpd(machine, options):
    machine.trace(options)
    assert f"rocprofv3 {options} --kernel-trace" in machine.runs[0]
    assert "--output-format csv rocpd" in machine.runs[0]


@pytest.mark.parametrize("options, words", [
    ("--ompt-trace", "--ompt-trace all"), ("--att-no-intercept", None),
    ("--selected-regions --selected-regions-ref-count", None),
    ("--benchmark-mode execution-profile", None),
    ("-A absolute --suppress-marker-preload --process-sync --readlink --pmc A",
     "--agent-index absolute --suppress-marker-preload --process-sync --readlink --pmc A"),
    ("--kernel-include-regex=-x --pmc A", None)])
def test_other_options_reach_it(machine, options, words):
    machine.as_rocprofv3(options)
    assert machine.runs[0].endswith(f"rocprofv3 {words or options} -- echo ran")


def test_what_is_off_needs_no_rocprofv3(machine):
    result = machine.as_rocprofv3("--att off --ompt-trace off --hipfile-trace no --att-target-cu 1")
    assert result.out == "ran\n" and not machine.runs
    assert "--att-target-cu has no effect without --att" in result.err


@pytest.mark.parametrize("options, cause", [
    ("--att-activity 8", "no effect without --att"), ("--spm A", "needs --spm-beta-enabled"),
    ("--pmc A --pmc-groups B", "cannot share a run"),
    ("--pmc-group-interval 2", "no effect without --pmc-groups"),
    ("--pmc A --replay-mode kernel", "needs --kernel-replay-beta-enabled"),
    (SAMPLING + " --hipfile-trace", "cannot share a trace")])
def test_options_that_do_not_go_together(machine, options, cause):
    result = machine.trace(options, status=2)
    assert cause in result.err and not result.out


def test_samples_give_the_hot_instructions(machine, report_on, tmp_path):
    machine.trace(SAMPLING)
    assert SAMPLING in machine.runs[0]
    raw, = tmp_path.glob("trace_rocprofv3_*/pass_1")
    for trace in tmp_path / "trace.db", raw:
        assert [list(row.values())[:7] for row in report_on(trace, command="report")[
            "hot_instructions"]] == [
            ["gemm", "s_waitcnt", "gemm.cpp:9", 5, 62.5, 5, "WAITCNT"],
            ["gemm", "v_mfma v0, v1", "gemm.cpp:7", 2, 25, 0, None],
            ["softmax", "s_waitcnt", None, 1, 12.5, 0, None]]
    alone = report_on(raw / "1_pc_sampling_stochastic.csv", command="report")
    assert sum(row["samples"] for row in alone["hot_instructions"]) == 8


def test_an_older_rocm_is_asked_to_sample_by_itself(machine):
    result = machine.of_release("6.3").trace(SAMPLING, status=1)
    assert "the installed one is older" in result.err and "is too old for" in result.err


def test_rocprofv3_is_given_the_defaults_of_sampling(machine):
    result = machine.trace("--pc-sampling-method stochastic")
    assert "--pc-sampling-method: cannot open /dev/kfd" in result.err
    assert ("--pc-sampling-method stochastic --pc-sampling-beta-enabled --pc-sampling-unit cycles "
            "--pc-sampling-interval 1048576") in machine.runs[0]


@pytest.mark.parametrize("options, cause", [
    ("--pc-sampling-unit time", "give all three"),
    (SAMPLING.split(" ", 1)[1], "needs --pc-sampling-beta-enabled")])
def test_sampling_under_the_compat_name_has_no_defaults(machine, options, cause):
    assert cause in machine.as_rocprofv3(options, status=2).err


def test_perfettos_daemon(machine):
    machine.trace("--perfetto-backend system --perfetto-shmem-size-hint 128")
    assert "--perfetto-backend system --perfetto-shmem-size-hint 128" in machine.runs[0]
    assert "--output-format csv pftrace" in machine.runs[0]


@pytest.mark.parametrize("option", ["--sdk-version 1.0.0", "--sdk-soversion 1", "--rocm-root {}"])
def test_which_rocprofv3_is_taken(machine, option):
    machine.trace("--pmc A " + option.format(machine.roots[1]))
    assert machine.runs[0].startswith(f"{machine.roots[1]}/bin/rocprofv3 ")


def test_without_rocprofv3_the_program_does_not_start(machine, tmp_path):
    result = machine.trace("--pmc A --sdk-version 99.0.0", status=1)
    assert "install ROCm's package rocprofiler-sdk" in result.err
    assert not result.out and not files_in(tmp_path)


def test_a_wrapper_that_leads_back_to_us(machine):
    (machine.roots[0] / "bin/rocprofv3").write_text(f'#!/bin/sh\nexec {machine.compat} "$@"\n')
    assert "leads back to rtl" in machine.trace("--pmc A", status=1).err


def test_a_pass_that_fails_keeps_the_earlier_ones(machine, tmp_path):
    result = machine.trace("--pmc A --pmc TOO_MANY --pmc B", status=6)
    assert "status 6 in pass 2 of 3" in result.err and len(machine.runs) == 2
    assert query(tmp_path / "trace.db", "SELECT count(*) FROM rocpd_counter") == [(3,)]


def test_devices_are_listed_natively(runtime, machine, build):
    alone = runtime.untraced(build.rtl, "trace", "-L", "--rocm-root=none", env={"SIMGPU_GPUS": 2})
    assert (alone.status, alone.err) == (0, "") and "\nSQ_WAVES " in alone.out
    assert [line.split(",")[0] for line in alone.out.splitlines() if "(Agent" in line] == [
        "GPU 0 (Agent 1): gfx90a", "GPU 1 (Agent 2): gfx90a"]
    for words, env in (["--counters-by=rocprofv3"], {}), ([], {"SIMGPU_ARCH": "gfx908"}):
        assert runtime.untraced(machine.compat, "--list-avail", *words,
                                env={**machine.env, **env}).out.endswith("\nSQ_WAVES\n")
