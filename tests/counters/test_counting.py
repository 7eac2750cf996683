"""--pmc on the real runtime and the real aqlprofile."""
import csv
import json
import shlex
import signal

import pytest

from counting import each_wave, kernels_in, uncounted, waves_of
from support.build import REPOSITORY
from support.files import files_in, rows_of
from support.process import wait_until

HITS = {"gfx90a": 17, "gfx942": 17, "gfx950": 21}
BOTH = ["--pmc", "SQ_WAVES", "TCC_HIT"]


def assert_follow_the_rule(run, gpu="gfx90a", status=0):
    """Every kernel of the log has both counters, and no other kernel's work is in them."""
    assert run.status == status, run.err
    kernels = kernels_in(run.database)
    assert sorted((each.start, each.waves) for each in kernels) == sorted(
        (each.start, waves_of(each.grid, each.workgroup)) for each in run.kernels)
    assert kernels and not uncounted(run)
    for each in kernels:
        assert each.counters == {"SQ_WAVES": each.waves,
                                 "TCC_HIT": each.waves * each_wave("TCC", HITS[gpu])}


def script(runtime, gpu, *words):
    code = runtime.code.with_name(f"kernels-{gpu}.hsaco") if gpu != "gfx90a" else runtime.code
    return [runtime.program("hsa_script"), code, *words]


@pytest.mark.parametrize("gpu, chiplets, engines, units, megahertz, busy", [
    ("gfx90a", 1, 8, 13, 1700, 15), ("gfx942", 8, 32, 10, 2100, 13),
    ("gfx950", 8, 32, 8, 2400, 13)])
def test_values_are_summed_over_instances_engines_and_chiplets(rocm_7, gpu, chiplets, engines,
                                                               units, megahertz, busy):
    run = rocm_7.traced(*script(rocm_7, gpu, "gemm:3"), env={"SIMGPU_ARCH": gpu}, options=[
        *BOTH, "GRBM_COUNT", "GRBM_COUNT_max", "TA_TA_BUSY_sum", "TA_BUSY_max", "SPI_CSN_WAVE",
        "CPC_CPC_STAT_BUSY", "CPF_CPF_STAT_BUSY", "TD_TD_BUSY", "TCP_GATE_EN1", "TCA_BUSY",
        "SQ_LEVEL_WAVES", "SQ_ACCUM_PREV_HIRES"])
    assert run.status == 0 and "passes" not in run.err
    addresses = 4 * each_wave("TA", busy)
    assert [each.counters for each in kernels_in(run.database)] == 3 * [{
        "SQ_WAVES": 4, "TCC_HIT": 4 * each_wave("TCC", HITS[gpu]),
        "GRBM_COUNT": chiplets * 10 * megahertz, "GRBM_COUNT_max": 10 * megahertz,
        "TA_TA_BUSY": addresses, "TA_TA_BUSY_sum": addresses,
        **dict.fromkeys(["TA_BUSY_max", "TA_TA_BUSY_max"], -(-addresses // (engines * units))),
        "SPI_CSN_WAVE": 4 * each_wave("SPI", 52), "CPC_CPC_STAT_BUSY": 4 * each_wave("CPC", 25),
        "CPF_CPF_STAT_BUSY": 4 * each_wave("CPF", 23), "TD_TD_BUSY": 4 * each_wave("TD", 1),
        "TCP_GATE_EN1": 4 * each_wave("TCP", 0), "TCA_BUSY": 4 * each_wave("TCA", 2),
        "SQ_LEVEL_WAVES": 4 * each_wave("SQ", 5),
        "SQ_ACCUM_PREV_HIRES": 8 * 4 * each_wave("SQ", 5)}]


@pytest.mark.parametrize("gpu, command", [
    ("gfx90a", ["hip_workload"]), ("gfx942", ["hip_workload"]),
    ("gfx90a", ["hip_cases", "threads"]), ("gfx90a", ["hip_cases", "fork-first"]),
    ("gfx90a", ["hip_graph", 400, 2, 2, "no-wait"]), ("gfx942", ["rocblas"])],
    ids=lambda each: "-".join(map(str, each)) if isinstance(each, list) else each)
def test_streams_threads_and_graphs(rocm_7, gpu, command):
    run = rocm_7.traced(rocm_7.program(command[0]), *command[1:], options=BOTH,
                        env={"SIMGPU_ARCH": gpu})
    assert_follow_the_rule(run, gpu)


def test_more_kernels_than_a_queue_holds(rocm_7):
    run = rocm_7.traced(*rocm_7.script("argument:200000000", "sim_sleep", "gemm:5000"),
                        options=BOTH)
    assert_follow_the_rule(run)


def test_processes_take_turns_on_one_gpu(rocm_7, tmp_path):
    one = shlex.join(map(str, rocm_7.script("touch:@", "until:1", "until:2", "until:3",
                                            "gemm:200")))
    run = rocm_7.traced("sh", "-c", " ".join(one.replace("@", rank) + " &" for rank in "123") +
                        " wait", options=BOTH,
                        env={"SIMGPU_DEVICE": tmp_path / "gpu", "SIMGPU_KERNEL_NS": 200_000})
    assert len({kernel.pid for kernel in run.kernels}) == 3
    assert_follow_the_rule(run)


def test_all_that_a_killed_program_saw_finish_is_counted(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_cases"), "sigkill", options=BOTH)
    assert_follow_the_rule(run, status=128 + signal.SIGKILL)


def test_recover_derives_counters_after_both_were_killed(rocm_7, rtl):
    job = rocm_7.traced(*rocm_7.script("gemm:50", "wait", "touch:done", "until:never"),
                        options=["--pmc", "L2CacheHit"], wait=False)
    wait_until((job.folder / "done").exists)
    job.signal_group(signal.SIGKILL)
    job.wait()
    rtl("recover", job.database)
    hits, misses = each_wave("TCC", 17), each_wave("TCC", 19)
    assert [each.counters["L2CacheHit"] for each in kernels_in(job.database)] == 50 * [
        pytest.approx(100 * hits / (hits + misses))]


def test_a_process_that_dies_with_the_gpu_does_not_keep_it(rocm_7):
    first = shlex.join(map(str, rocm_7.script("sim_hang", "sleep:300", "touch:in", "until:never")))
    second = shlex.join(map(str, rocm_7.script("gemm:5")))
    run = rocm_7.traced("sh", "-c", f"{first} & until [ -e in ]; do sleep 0.1; done; "
                        f"kill -9 $!; wait; {second}", options=BOTH)
    assert [each.counters.get("SQ_WAVES") for each in kernels_in(run.database)] == 5 * [4]


def test_events_still_time_their_kernel(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_cases"), "events", options=BOTH)
    assert_follow_the_rule(run)
    assert all(float(line.split()[1]) >= 5 for line in run.out.splitlines())


def test_a_kernel_that_waits_for_another_is_let_go(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_cases"), "blocked-neighbour", options=BOTH)
    assert run.status == 0 and uncounted(run) == {"waits overdue": 2}
    assert "2 kernels not counted: one ran for over a second" in run.err
    assert {each.name for each in kernels_in(run.database) if not each.counters} == {
        "sim_wait", "sim_sleep"}


def test_a_kernel_that_is_not_counted_is_neither_held_back_nor_added_in(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_cases"), "blocked-neighbour",
                        options=["--why", "sim_wait|work", "--pmc-turns", "--pmc", "SQ_WAVES"])
    assert run.status == 0 and not uncounted(run)
    kernels = {each.name: each for each in kernels_in(run.database)}
    assert not kernels["sim_sleep"].counters and kernels["sim_wait"].counters["SQ_WAVES"] == 1
    place, = (at for at, packet in enumerate(run.log) if packet.name == "sim_sleep")
    after = [packet.type for packet in run.log[place:] if packet.queue == run.log[place].queue]
    assert "pm4" not in after


@pytest.mark.serial
def test_rccl_finishes(rocm_7):
    run = rocm_7.traced(rocm_7.program("rccl"), "threads", 2, 1, options=BOTH, timeout=600, env={
        "SIMGPU_GPUS": 2, "NCCL_P2P_DISABLE": 1,
        "NCCL_TOPO_FILE": REPOSITORY / "tests/simgpu/examples/libraries/rccl_topology.xml"})
    assert run.status == 0, run.err
    kernels = kernels_in(run.database)
    collectives = [each for each in kernels if "nccl" in each.name]
    assert collectives and uncounted(run) == {"waits collective": len(collectives)}
    assert all(each.counters.get("SQ_WAVES") == (None if each in collectives else each.waves)
               for each in kernels)


def test_filters_apply(rocm_7):
    run = rocm_7.traced(*rocm_7.script("gemm:5", "softmax:5"), options=[
        "--kernel-include-regex", "soft", "--kernel-iteration-range", "[2-3]", *BOTH])
    assert [(each.name, each.counters["SQ_WAVES"]) for each in kernels_in(run.database)] == 2 * [
        ("softmax", 4)]
    ours = run.log[[packet.name for packet in run.log].index("gemm"):]
    assert [packet.type for packet in ours[:6]] == 6 * ["kernel"]


def test_what_does_not_fit_takes_more_runs(rocm_7):
    one = shlex.join(map(str, rocm_7.script("gemm:2", "softmax")))
    run = rocm_7.traced("sh", "-c", f"echo ran; {one}", env={"SIMGPU_ARCH": "gfx90a"}, options=[
        "--pmc", "TCC_REQ", "TCC_READ", "TCC_WRITE", "L2CacheHit", "vL1dCacheHitRate"])
    assert run.status == 0 and run.out == "ran\n" * 2 and "take 2 passes" in run.err
    assert files_in(run.folder) == ["trace.db", "trace.json.gz", "trace_summary.txt"]
    onward = sum(each_wave("TCP", event) for event in (69, 70, 71, 72))
    kernels = kernels_in(run.database)
    assert [each.start for each in kernels] == [each.start for each in run.kernels[:3]]
    for each in kernels:
        assert each.counters["TCC_WRITE"] == 4 * each_wave("TCC", 13)
        assert each.counters["TCC_MISS"] == 4 * each_wave("TCC", 19)
        assert each.counters["vL1dCacheHitRate"] == pytest.approx(
            100 - 100 * onward / each_wave("TCP", 60))
    assert "L2CacheHit" in run.err and "TCC_MISS" not in run.err


def test_a_later_pass_that_fails_leaves_the_first(rocm_7):
    one = shlex.join(map(str, rocm_7.script("gemm:2")))
    run = rocm_7.traced("sh", "-c", f"mkdir once && {one}",
                        options="--pmc SQ_WAVES --pmc TCC_HIT --pmc TCC_MISS".split())
    assert run.status == 1 and "pass 2 of 3 ended with status 1, so the rest" in run.err
    assert [each.counters for each in kernels_in(run.database)] == 2 * [{"SQ_WAVES": 4}]
    assert "pass 2 ran or counted other kernels than the first" in run.err


@pytest.mark.parametrize("options, expected", [
    ("--pmc SQ_WAVES --pmc TCC_HIT --pmc-turns", "SSTTSS"),
    ("--pmc-groups SQ_WAVES --pmc-groups TCC_HIT", "STSTST"),
    ("--pmc-groups SQ_WAVES --pmc-groups TCC_HIT --pmc-group-interval 4", "SSSSTT")])
def test_groups_take_turns_in_one_run(rocm_7, options, expected):
    run = rocm_7.traced(*rocm_7.script("repeat:3", "gemm", "softmax", "again"),
                        options=options.split())
    assert len(run.kernels) == 6
    assert [each.counters for each in kernels_in(run.database)] == [
        {"SQ_WAVES": 4} if turn == "S" else {"TCC_HIT": 4 * each_wave("TCC", 17)}
        for turn in expected]


@pytest.mark.parametrize("size, runs", [(1, 2), (2, 1)])
def test_one_rank_of_several_is_not_run_again(rocm_7, size, runs):
    program = shlex.join(map(str, rocm_7.script("gemm:2")))
    run = rocm_7.traced("sh", "-c", f"echo ran; {program}",
                        options="--pmc SQ_WAVES --pmc TCC_HIT".split(),
                        env={"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": size})
    assert run.out.count("ran") == runs
    assert {name for each in kernels_in(run.database) for name in each.counters} == {
        "SQ_WAVES", "TCC_HIT"}


@pytest.mark.parametrize("text", [
    "\ufeffrocprofiler-sdk:\r\n  counters:\r\n"
    "  - {name: RAW, definitions: [{architectures: [gfx90a], block: TCC, event: 3}]}\r\n"
    "  - name: MINE\r\n    definitions:\r\n"
    "    - {architectures: [gfx942], expression: '0'}\r\n"
    "    - architectures: [gfx908, gfx90a]\r\n"
    "      expression: reduce(RAW, sum) / reduce(SQ_WAVES,sum) + max(CU_NUM, 1e2)\r\n",
    "RAW: {architectures: {gfx90a: {block: TCC, event: 3}}}\n"
    "MINE: {architectures: {gfx908/gfx90a: {expression: RAW/SQ_WAVES+simd_count/4}}}\n"])
def test_extra_counters(rocm_7, tmp_path, text):
    (tmp_path / "more.yaml").write_text(text, newline="")
    run = rocm_7.traced(*rocm_7.script("gemm"),
                        options=["-E", tmp_path / "more.yaml", "--pmc=MINE"])
    assert kernels_in(run.database)[0].counters["MINE"] == each_wave("TCC", 3) + 104


@pytest.mark.parametrize("gpu", HITS)
def test_aqlprofile_takes_every_listed_counter(rocm_7, gpu):
    listing = rocm_7.untraced(rocm_7.build.rtl, "trace", "-L", env={"SIMGPU_ARCH": gpu}).out
    rows = [line.split(None, 2) for line in listing.split("\n\n")[2].splitlines() if line[0] != " "]
    assert len(rows) > 300 and all(len(row) == 3 for row in rows)
    basic = [name for name, block, _ in rows if block != "derived" and "ACCUM_PREV" not in name]
    names = [*basic, "VmemLatency", "MeanOccupancyPerCU", "MeanOccupancyPerActiveCU"]
    run = rocm_7.traced(*script(rocm_7, gpu, "gemm:32"), env={"SIMGPU_ARCH": gpu},
                        options=["--pmc-turns", "--pmc", *names])
    assert run.status == 0 and not uncounted(run), run.err
    found = {name: value for each in kernels_in(run.database)
             for name, value in each.counters.items()}
    assert set(basic) <= set(found) and all(found[name] > 0 for name in names)


def test_under_the_compat_name_the_files_are_rocprofv3s(rocm_7, build, corpus, rtl):
    run = rocm_7.untraced(
        build.path / "libexec/rtl/compat/rocprofv3", *"--pmc SQ_WAVES FETCH_SIZE --pmc GRBM_COUNT "
        "-f csv json rocpd -d out -o r --".split(), *rocm_7.script("gemm:2"))
    assert run.status == 0 and {name.split("/")[0] for name in files_in(run.folder / "out")} == {
        "pass_1", "pass_2"}
    real = (corpus / "field/counter-passes/100_counter_collection.csv").read_text().splitlines()
    ours = (run.folder / "out/pass_1/r_counter_collection.csv").read_text().splitlines()
    assert ours[0] == real[0]
    assert [cell[0] == '"' for cell in ours[1].split(",")] == [
        cell[0] == '"' for cell in real[1].replace("float*, int", "").split(",")]
    assert sorted((row["Dispatch_Id"], row["Counter_Name"], row["Counter_Value"])
                  for row in csv.DictReader(ours)) == [
        (id, *each) for id in "12"
        for each in (("FETCH_SIZE", "995.375000"), ("SQ_WAVES", "4.000000"))]
    second = rows_of(run.folder / "out/pass_2/r_counter_collection.csv")
    assert [row["Dispatch_Id"] for row in second] == ["1", "2"]
    for name in "r_results.json", "r_results.db":
        rows = json.loads(rtl("query", run.folder / "out/pass_1" / name, "--json", "select name, "
                              "count(*), sum(value) from counters group by 1").out)["rows"]
        assert rows == [["FETCH_SIZE", 2, 1990.75], ["SQ_WAVES", 2, 8]]


def test_why_reads_what_it_needs_of_the_kernels_that_match(rocm_7, report_on):
    run = rocm_7.traced(*script(rocm_7, "gfx942", "softmax", "gemm:2"), options=["--why", "^ge"],
                        env={"SIMGPU_ARCH": "gfx942"})
    assert run.status == 0 and len(run.kernels) == 9
    assert "\ngemm (2 x 10 us): " in run.err and "Times were taken under hardware" in run.err
    (row,) = report_on(run.database, command="report")["kernel_bounds"]
    assert [name for name, value in row.items() if value is None] == ["occupancy_limit"]
    assert row["written_bytes"] == 4 * 32 * (each_wave("TCC", 26) + each_wave("TCC", 27))
    assert [bool(each.counters) for each in kernels_in(run.database)] == [False, True, True]


def test_a_launch_that_shared_the_gpu_in_a_later_pass_is_marked(rocm_7):
    run = rocm_7.traced(rocm_7.program("hip_cases"), "blocked-neighbour",
                        options=["--why", "sim_sleep|work"])
    assert {each.name for each in kernels_in(run.database)
            if "OVERLAPPED_IN_PASS" in each.counters} == {"sim_sleep"}
    assert "Other kernels ran meanwhile, and are in its counts." in run.err


def test_why_with_no_match_runs_once(rocm_7):
    run = rocm_7.traced(*rocm_7.script("gemm"), options=["--why", "nothing"])
    assert run.status == 0 and len(run.kernels) == 1
    assert "no kernel was counted that --why matches, so the other passes are not run" in run.err
