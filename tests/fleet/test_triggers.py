"""--dump-on. The slow steps are far slower than any stall of a loaded machine."""
import shlex

import pytest

from support.database import query
from support.metrics import scrape
from support.stages import go_on, kernels_in, stage

STEP = ["push:step #", "gemm:3", "softmax", "wait", "pop"]


def steps(count, *words):
    return [f"repeat:{count}", *(words or STEP), "again"]


def dumps_of(run):
    return sorted(run.folder.glob("trace.*.db"), key=lambda path: path.stat().st_mtime_ns)


def traced(gpu, options, *words, **settings):
    run = gpu.traced(*gpu.script(*words), options=["--metrics-only", *shlex.split(options)],
                     **settings)
    assert run.status == 0, run.err
    return run


def test_one_slow_step_of_2000_leaves_one_dump_that_names_its_cause(gpu, rtl):
    step = ["push:step #", "gemm:3", "sim_sleep", "softmax", "wait", "pop"]
    run = traced(gpu, "--dump-on step:1000x --dump-pause 0",
                 "argument:1000000", *steps(1234, *step), "argument:4000000000", *steps(1, *step),
                 "argument:1000000", *steps(765, *step))
    dump, = dumps_of(run)
    headline, cause = rtl("summary", dump).out.splitlines()[:2]
    assert headline.startswith("Slow step: step 1234 took 4.") and " times the usual " in headline
    assert cause.startswith("Cause: slower kernels, 4.00 s of the ")
    assert cause.endswith("sim_sleep took 4.00 s in 1 call, against 1.00 ms in 1.")
    assert query(dump, "SELECT end - start FROM rtl_kernel WHERE marker = 'step 1234' "
                       "AND name = 'sim_sleep'") == [(4_000_000_000,)]
    report = dump.with_suffix(".txt").read_text()
    assert report.startswith(f"{headline}\n{cause}\n") and "time_parts" in report
    assert headline in run.err and cause in run.err and f"wrote {dump}" in run.err


def test_a_stall_of_the_host_is_told_from_slow_kernels(gpu, rtl):
    run = traced(gpu, "--dump-on step:2s", *steps(30), "push:step #", "gemm:3", "wait",
                 "push:next batch", "sleep:2500", "softmax", "pop", "pop", "again", *steps(30))
    cause = rtl("summary", *dumps_of(run)).out.splitlines()[1]
    assert cause.startswith("Cause: idle time, 2.")
    assert cause.endswith("ends with softmax in range next batch, which the host launched late.")


def test_a_slow_step_is_found_with_no_markers(start, rtl):
    step = ["layer_norm", "gemm:3", "sim_sleep", "wait", "sleep:2"]
    job = start("--metrics-only --dump-on step:3s", "touch:ready", "argument:100000",
                *steps(1500, *step), "argument:3000000000", *steps(1, *step), "argument:100000",
                *steps(20, *step))
    assert "sim_sleep took 3.00 s" in job.wait().err and len(dumps_of(job)) == 1


@pytest.mark.parametrize("condition, words, headline", [
    ("idle:2s", ["sleep:2200"], "Idle GPU: GPU 0 had no work for 2."),
    ("kernel:50ms", ["ncclDevKernel_AllReduce", "layer_norm"],
     "Slow kernel: layer_norm took 60.0 ms on GPU 0, in step 20 "),
    ("kernel:50ms:^nc{1,2}l", ["layer_norm", "ncclDevKernel_AllReduce"], "Slow kernel: ncclDev"),
    ("idle:1h,collective:50ms", ["layer_norm", "ncclDevKernel_AllReduce"],
     "Slow collective: ncclDevKernel_AllReduce took 70.0 ms on GPU 0, in step 20 "),
    ("marker:loss.*nan", ["push:loss is nan", "pop"], "Marker: loss is nan, in step 20 ")])
def test_each_condition(gpu, rtl, condition, words, headline):
    run = traced(gpu, f"--dump-on '{condition}'", *steps(20), *steps(1, *STEP[:-1], *words, "pop"),
                 *steps(5), env={"SIMGPU_KERNELS": "layer_norm=60000000,nccl=70000000"})
    dump, = dumps_of(run)
    assert rtl("summary", dump).out.startswith(headline)
    assert "than the usual step" in dump.with_suffix(".txt").read_text() or "marker" in condition


def test_a_pause_in_recording_is_no_slow_step_and_no_idle_gpu(gpu):
    run = traced(gpu, "--dump-on step:2s,idle:2s", *steps(20), "record:0",
                 *steps(220, *STEP, "sleep:10"), "record:1", *steps(20))
    assert dumps_of(run) == []


def test_dumps_keep_their_pause(start, rtl):
    job = start("--metrics-only --dump-on marker:boom", "gemm", "push:boom", "pop", *stage("ready"),
                *steps(3, "push:boom", "pop"), *stage("done"))
    scrape(rtl, job.id, lambda samples: samples.sum("dumps_total"))
    go_on(job, "ready", "done")
    scrape(rtl, job.id, lambda samples: samples.sum("triggers_total", trigger="marker") == 4)
    go_on(job, "done")
    assert job.wait().status == 0 and len(dumps_of(job)) == 1


def test_the_oldest_dumps_make_room_and_the_command_gets_each_path(gpu, tmp_path):
    folder = tmp_path / "a 'b' $(touch c)"
    folder.mkdir()
    (folder / "trace.marker-mine.db").write_text("mine")
    rounds = [word for count in range(1, 5)
              for word in ("gemm:9000", "wait", "push:boom", "pop", f"until:told{count}")]
    command = 'f() { test -s "$1" && echo "$1" >>log; touch told$(wc -l <log); }; f'
    run = traced(gpu, "--keep-last 2M --dump-on marker:boom --dump-pause 0 --dump-limit 3M "
                 f"--on-dump '{command}'", *rounds, folder=folder, env={"SIMGPU_KERNEL_NS": 10})
    told = (folder / "log").read_text().splitlines()
    mine, *kept = dumps_of(run)
    assert mine.read_text() == "mine" and not (folder / "c").exists()
    assert len(set(told)) == 4 and 1 <= len(kept) < 4
    assert list(map(str, kept)) == told[-len(kept):]
    assert sum(path.stat().st_size for path in kept) <= 3 << 20
    assert len(list(folder.glob("*.txt"))) == len(kept)


def test_a_command_that_fails_is_told_of(gpu):
    assert "--on-dump: it ended with status 1" in traced(
        gpu, "--dump-on marker:boom --on-dump false", "gemm", "push:boom").err


@pytest.mark.parametrize("options, count", [("", 0), ("--dump-on crash", 1)])
def test_a_crash_is_dumped_only_if_that_is_asked_for(start, options, count):
    job = start(f"--metrics-only {options}", "gemm:3", *stage("ready"))
    job.popen.terminate()
    assert job.wait().status == 143
    assert [kernels_in(dump) for dump in dumps_of(job)] == [{"gemm": 3}] * count


def test_with_keep_last_the_trace_is_written_too(gpu):
    run = gpu.traced(*gpu.script("gemm", "push:boom", "pop", "softmax"),
                     options=["--keep-last", "10s", "--dump-on", "marker:boom", "--no-timeline"])
    assert kernels_in(run.database) == {"gemm": 1, "softmax": 1} and len(dumps_of(run)) == 1
