"""The tracer's own PC samples, against the simulator's rule."""
import os
import signal
from collections import Counter

import pytest

from support.database import query
from support.files import rows_of
from support.process import wait_until

HOST_TRAP = "--pc-sampling-method host_trap --pc-sampling-interval 100"
PERIOD = 100_000
HITS = ("FROM rtl_pc_hit h JOIN rtl_pc_sample s ON s.id = sample_id "
        "LEFT JOIN rocpd_op o ON o.id = op_id ORDER BY 1, 2")
SAMPLES = f"SELECT time, kernel, o.start, address, instruction, source {HITS}"


def samples_in(run):
    return run.query(SAMPLES)


def whole(samples):
    return [(each.time, each.kernel, each.start, *each.instruction) for each in samples]


def assert_tied(sampling, run, kernels, period=PERIOD):
    expected = sorted((each.time, each.start) for each in sampling.by_the_rule(kernels, period))
    assert expected and run.query(f"SELECT time, o.start {HITS}") == expected, run.err


def lost(run):
    return dict(run.query("SELECT cause || ' ' || detail, sum(count) FROM rtl_lost "
                          "WHERE kind = 'sample' GROUP BY 1"))


def test_each_sample_has_its_kernel_instruction_and_line(sampling):
    code = sampling.code()
    run = sampling.trace(HOST_TRAP, sampling.script(code, "gemm:3 softmax gemm"))
    expected = sampling.by_the_rule(run.kernels, PERIOD, sampling.listing(code))
    assert samples_in(run) == whole(expected) and not lost(run)
    assert {each.instruction.source.rpartition(":")[2] for each in expected} >= {"5", "8"}
    assert run.query(f"SELECT time, h.gpuId, execMask {HITS}") == [
        (each.time, 0, 2 ** (64 - each.number) - 1 if each.number else -1) for each in expected]
    assert "s_load_dword" in run.err and "`rtl report counters trace.db" in run.err


@pytest.mark.parametrize("gpu", ["gfx942", "gfx950"])
def test_stochastic_samples_tell_why_waves_stall(sampling, report_on, gpu):
    code = sampling.code(gpu)
    run = sampling.trace("--pc-sampling-method stochastic --pc-sampling-interval 16384",
                         sampling.script(code, "gemm:2 softmax"), gpu)
    taken = sampling.by_the_rule(run.kernels, sampling.period(gpu, 16384), sampling.listing(code))
    valid = [each for each in taken if each.number % 100 != 99]
    assert samples_in(run) == whole(valid)
    assert lost(run) == {"bad_stamps ": len(taken) - len(valid)} and "as invalid" in run.err
    assert run.query(f"SELECT time, waves {HITS}") == [
        (each.time, 1 + each.number % 32) for each in valid]
    counts, of_kernels = Counter((each.kernel, each.instruction) for each in valid), Counter(
        each.kernel for each in valid)
    rows = report_on(run.database, command="report kernels")["hot_instructions"]
    assert [row["samples"] for row in rows] == sorted(counts.values(), reverse=True)
    rows = {row["address"]: list(row.values()) for row in rows}
    for (kernel, (address, text, source)), count in counts.items():
        waits = text.startswith("s_waitcnt")
        assert rows[hex(address)][:8] == [
            kernel, text, source or None, count, pytest.approx(100 * count / len(valid)),
            count * waits, "WAITCNT" if waits else None,
            pytest.approx(100 * count / of_kernels[kernel])]


@pytest.mark.parametrize("option, period", [
    ("--pc-sampling-method host_trap", 1_000_000), ("--pc-sampling-unit time", 1_000_000),
    ("--pc-sampling-method stochastic", 499_330)])
def test_one_option_is_enough(sampling, option, period):
    run = sampling.trace(option, sampling.script(sampling.code("gfx942"), "gemm:2"), "gfx942")
    assert_tied(sampling, run, run.kernels, period)


def test_hip_with_streams_graphs_and_code_that_is_only_in_memory(sampling, rocm_7):
    run = sampling.trace(HOST_TRAP, [rocm_7.program("hip_workload")],
                         env={"SIMGPU_KERNEL_NS": 350_000})
    assert len({kernel.queue for kernel in run.kernels}) > 1
    assert_tied(sampling, run, run.kernels)
    assert not run.query("SELECT * FROM rtl_pc_sample WHERE instruction NOT GLOB '*[a-z]_[a-z]*' "
                         "OR instruction GLOB '*+0x*'")


def test_a_batch_keeps_the_names_of_its_kernels(sampling, rocm_7):
    run = sampling.trace(f"{HOST_TRAP} -m standard -M", [rocm_7.program("hip_workload")],
                         env={"SIMGPU_KERNEL_NS": 350_000})
    assert run.query("SELECT * FROM rtl_batch")
    assert run.query(f"SELECT time, kernel, time BETWEEN o.start AND o.end {HITS}") == [
        (each.time, each.kernel, 1) for each in sampling.by_the_rule(run.kernels, PERIOD)]


def test_processes_and_gpus(sampling):
    command = " ".join(map(str, sampling.script(sampling.code(), "gemm:3 softmax:2")))
    run = sampling.trace(HOST_TRAP, ["sh", "-c", f"{command} & ROCR_VISIBLE_DEVICES=1 {command}; "
                                     "wait"], env={"SIMGPU_GPUS": 2})
    assert_tied(sampling, run, run.kernels)
    assert run.query("SELECT gpuId, count(*) FROM rtl_pc_hit GROUP BY 1") == [(0, 95), (1, 95)]


def test_code_and_queues_that_are_replaced(sampling):
    first = sampling.code()
    second = sampling.code(source="kernel void gemm(global int *a) {\n*a = a[4] * a[9];\n}",
                           name="second")
    listings = sampling.listing(first), sampling.listing(second)
    run = sampling.trace(HOST_TRAP, sampling.script(
        first, f"gemm code:{second} gemm queue gemm visit gemm queue gemm"))
    assert samples_in(run) == whole(sampling.by_the_rule(run.kernels[:1], PERIOD, listings[0]) +
                                    sampling.by_the_rule(run.kernels[1:], PERIOD, listings[1]))


@pytest.mark.parametrize("program, case", [("hsa_cases", "restart"), ("hsa_cases", "fork"),
                                           ("hip_cases", "_exit"), ("hip_cases", "fork-first")])
def test_the_ways_in_which_a_runtime_ends(sampling, rocm_7, program, case):
    code = [rocm_7.code] if program == "hsa_cases" else []
    run = sampling.trace(HOST_TRAP, [rocm_7.program(program), *code, case],
                         env={"SIMGPU_KERNEL_NS": 150_000})
    assert run.status == 0
    assert_tied(sampling, run, run.kernels)


@pytest.mark.parametrize("victim", ["program", "all"])
def test_a_kill_leaves_the_samples_and_shows_where_a_kernel_hangs(sampling, rtl, victim):
    code = sampling.code()
    job = sampling.trace(f"{HOST_TRAP} --kernel-exclude-regex softmax", sampling.script(
        code, "gemm softmax gemm sim_hang sleep:600 touch:hung"), wait=False)
    wait_until((job.folder / "hung").exists)
    os.kill(job.log[-1].pid if victim == "program" else -job.pid, signal.SIGKILL)
    run = job.wait()
    if victim == "all":
        wait_until(lambda: rtl("recover", run.database, status=None).status == 0)
    listing = sampling.listing(code)
    expected = whole(sampling.by_the_rule(run.kernels[::2], PERIOD, listing))
    found, hung = samples_in(run), next(each for each in run.log if each.type == "hang")
    assert found[:len(expected)] == expected and len(found) > len(expected) + 100
    assert found[len(expected):] == [
        (hung.start + (number + 1) * PERIOD, "sim_hang", None,
         *listing["sim_hang"][number % len(listing["sim_hang"])])
        for number in range(len(found) - len(expected))]


@pytest.mark.parametrize("options, words, kept, cause", [
    ("--kernel-include-regex gemm", "gemm softmax:30 gemm", [0, 31], "filter kernel"),
    ("--kernel-iteration-range 2", "gemm:3", [1], "filter kernel"),
    ("--selected-regions", "gemm:30 record:1 gemm record:0 gemm", [30], "filter paused")])
def test_filters_and_pauses(sampling, options, words, kept, cause):
    run = sampling.trace(f"{HOST_TRAP} {options}", sampling.script(sampling.code(), words))
    assert_tied(sampling, run, [run.kernels[i] for i in kept])
    assert lost(run) == {cause: 19 * (len(run.kernels) - len(kept))}


def test_samples_that_overflow_the_gpus_buffer_are_counted(sampling):
    run = sampling.trace("--pc-sampling-method host_trap --pc-sampling-interval 1",
                         sampling.script(sampling.code(), "gemm"),
                         env={"HSA_PCS_MAX_DEVICE_BUFFER_SIZE": 64 * 64})
    (stored,), = run.query("SELECT count(*) FROM rtl_pc_hit")
    assert 0 < lost(run)["pool "] <= 1999 - stored and "raise --pc-sampling-interval" in run.err


def test_a_size_limit_holds(sampling):
    run = sampling.trace("--pc-sampling-method host_trap --pc-sampling-interval 2 --max-size 1M",
                         sampling.script(sampling.code(), "gemm:30"))
    (stored,), = run.query("SELECT count(*) FROM rtl_pc_hit")
    assert stored and stored + lost(run)["disk max_size"] == 30 * 999
    assert run.database.stat().st_size <= 1 << 20


def test_a_flight_recorders_dump_has_them(sampling, rtl, tmp_path):
    code = sampling.code()
    job = sampling.trace(f"{HOST_TRAP} --keep-last 60s", sampling.script(
        code, "gemm softmax wait sleep:300 touch:ran until:go"), wait=False)
    wait_until((job.folder / "ran").exists)
    rtl("ctl", job.pid, "dump", "-o", tmp_path / "dump.db",
        env={"RTL_SPOOL_DIR": next(tmp_path.glob("*.spool"))})
    (job.folder / "go").touch()
    run = job.wait()
    expected = whole(sampling.by_the_rule(run.kernels, PERIOD, sampling.listing(code)))
    assert query(tmp_path / "dump.db", SAMPLES) == samples_in(run) == expected


def test_a_run_too_short_for_a_sample_says_so(sampling):
    run = sampling.trace("--pc-sampling-method host_trap", sampling.script(sampling.code(), "gemm"),
                         env={"SIMGPU_KERNEL_NS": 1000})
    assert "no PC sample; short kernels need a --pc-sampling-interval below 1000" in run.err


def test_the_comgr_beside_the_runtime_is_enough(sampling, rocm_7, build, tmp_path):
    code = sampling.code("gfx942")
    run = rocm_7.untraced(rocm_7.able_to_load_hip(build.rtl), "trace", *HOST_TRAP.split(), "--",
                          *sampling.script(code, "gemm"),
                          env=sampling.environment("gfx942", PATH=tmp_path))
    listing = sampling.listing(code)
    assert samples_in(run) == whole(sampling.by_the_rule(run.kernels, PERIOD, listing))


def test_without_a_disassembler_an_instruction_is_its_offset(sampling, tmp_path):
    code = sampling.code("gfx942")
    run = sampling.trace(HOST_TRAP, sampling.script(code, "gemm"), "gfx942", {"PATH": tmp_path})
    if "libamd_comgr" not in run.err and run.query("SELECT * FROM rtl_pc_sample WHERE "
                                                   "instruction = 's_endpgm'"):
        pytest.skip("this machine's own comgr knows gfx942")
    listing = sampling.listing(code)["gemm"]
    assert run.query("SELECT instruction, source FROM rtl_pc_sample ORDER BY address") == [
        (f"gemm+{each.address - listing[0].address:#x}", each.source) for each in listing]
    assert run.err.count("no libamd_comgr or llvm-objdump here knows gfx942") == 1


@pytest.mark.parametrize("method, unit, interval", [("host_trap", "time", 100),
                                                    ("stochastic", "cycles", 65536)])
def test_rocprofv3s_files(sampling, rocm_7, build, report_on, method, unit, interval):
    code = sampling.code("gfx942")
    run = rocm_7.untraced(
        build.path / "libexec/rtl/compat/rocprofv3", "--pc-sampling-beta-enabled",
        "--pc-sampling-method", method, "--pc-sampling-unit", unit, "--pc-sampling-interval",
        str(interval), *"-f csv json rocpd -o run --".split(),
        *sampling.script(code, "gemm softmax"), env=sampling.environment("gfx942"))
    period = PERIOD if unit == "time" else sampling.period("gfx942", interval)
    kernels = {int(row["Start_Timestamp"]): row
               for row in rows_of(run.folder / "run_kernel_trace.csv")}
    expected = []
    for each in sampling.by_the_rule(run.kernels, period, sampling.listing(code)):
        kernel, text = kernels[each.start], each.instruction.text
        row = {"Sample_Timestamp": str(each.time), "Exec_Mask": str(2 ** (64 - each.number) - 1),
               "Dispatch_Id": kernel["Dispatch_Id"], "Instruction": text,
               "Instruction_Comment": each.instruction.source,
               "Correlation_Id": kernel["Correlation_Id"]}
        waits, prefix = text.startswith("s_waitcnt"), "ROCPROFILER_PC_SAMPLING_INSTRUCTION_"
        kind = "NO_INST" if waits else "SCALAR" if text.startswith("s_") else "VALU"
        reason = "WAITCNT" if waits else "OTHER_WAIT"
        if method == "stochastic":
            row.update(Wave_Issued_Instruction=str(int(not waits)),
                       Instruction_Type=f"{prefix}TYPE_{kind}",
                       Stall_Reason=f"{prefix}NOT_ISSUED_REASON_{reason}",
                       Wave_Count=str(1 + each.number % 32))
        expected.append(list(row.items()))
    path, = run.folder.glob("run_pc_sampling_*")
    assert path.name == f"run_pc_sampling_{method}.csv"
    assert [list(row.items()) for row in rows_of(path)] == expected
    from_json, from_rocpd = (report_on(run.folder / name, command="report kernels")[
        "hot_instructions"] for name in ("run_results.json", "run_results.db"))
    assert from_json == from_rocpd and sum(row["samples"] for row in from_json) == len(expected)


@pytest.mark.parametrize("options, env, reason", [
    (HOST_TRAP, {"SIMGPU_KFD_MINOR": 14}, "the driver's interface is 1.14, and sampling came with"),
    (HOST_TRAP, {"SIMGPU_SAMPLING_VERSION": 0}, "the driver cannot sample GPU 0 (gfx942)"),
    (HOST_TRAP, {"SIMGPU_SAMPLING_VERSION": 2}, "needs release 0.3 of the driver's sampling"),
    (HOST_TRAP, {"SIMGPU_ARCH": "gfx908"}, "and not GPU 0 (gfx908)"),
    (HOST_TRAP, {"SIMGPU_OTHER_SAMPLER_US": 7}, "another process samples GPU 0 (gfx942) by "
     "host_trap every 7 microseconds"),
    ("--pc-sampling-method stochastic", {"SIMGPU_ARCH": "gfx90a"}, "has no stochastic sampling"),
    ("--pc-sampling-method stochastic --pc-sampling-interval 1000", {},
     "interval in cycles from 256 to 2147483648, a power of 2"),
    ("--pc-sampling-method host_trap --pc-sampling-unit cycles", {}, "host_trap with unit time")])
def test_what_cannot_be_sampled_is_said_before_the_program_starts(sampling, options, env, reason):
    run = sampling.trace(f"{options} --counters-by rtl", ["echo", "ran"], "gfx942", env)
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1) and reason in run.err


def test_a_gpu_is_shared_with_a_process_that_samples_in_the_same_way(sampling):
    run = sampling.trace(HOST_TRAP, sampling.script(sampling.code(), "gemm"),
                         env={"SIMGPU_OTHER_SAMPLER_US": 100})
    assert_tied(sampling, run, run.kernels)


def test_a_gpu_that_has_become_busy_costs_only_the_samples(sampling):
    run = sampling.trace(HOST_TRAP, ["env", "SIMGPU_OTHER_SAMPLER_US=7",
                                     *sampling.script(sampling.code(), "gemm:2")])
    assert run.status == 0 and "GPU 0 is not sampled: the driver refused" in run.err
    assert run.query("SELECT count(*) FROM rtl_kernel") == [(2,)]


def test_every_runtime_samples_or_says_that_it_cannot(runtime, sampling):
    run = runtime.traced(*runtime.script("gemm:2"), options=HOST_TRAP.split(),
                         env=sampling.environment())
    assert run.status == 0 and run.query("SELECT count(*) FROM rtl_kernel") == [(2,)]
    if runtime.version < (7, 0):
        assert "rtl samples from ROCm 7.0 on" in run.err
    else:
        assert_tied(sampling, run, run.kernels)


def test_the_kinds_of_sampling_are_listed(sampling, rocm_7, build):
    run = rocm_7.untraced(build.rtl, "trace", "-L", env=sampling.environment("gfx942"))
    assert [line for line in run.out.splitlines() if "PC sampling" in line] == [
        "PC sampling of GPU 0 (gfx942): method host_trap, unit time, interval in microseconds "
        "from 1 up",
        "PC sampling of GPU 0 (gfx942): method stochastic, unit cycles, interval in cycles from "
        "256 to 2147483648, a power of 2"]
