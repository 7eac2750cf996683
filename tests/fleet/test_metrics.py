"""--metrics-only, and what `rtl metrics` and `rtl top` make of a job's totals."""
import json
import os
import re
import shlex
import signal
import socket
import sys
import tempfile
import urllib.error
import urllib.request

import pytest

from support.collecting import QUICK, bytes_in, names_in, wait_for_group
from support.database import query
from support.metrics import busy_ns, new_job_id, scrape
from support.process import Process, wait_until
from support.stages import go_on, kernels_in, stage


def line_of(command):
    return shlex.join(map(str, command))


def fetch(port, path="/metrics", **request):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(f"http://127.0.0.1:{port}{path}", **request),
                     timeout=20) as reply:
        return reply.read().decode()


@pytest.mark.parametrize("options", ["--metrics-only", "--no-timeline"])
def test_totals_equal_the_gpus_log(runtime, start, rtl, options):
    job = start(options, shell=str(runtime.program("hip_workload")), on=runtime)
    kernels = [packet for packet in job.log if packet.type == "kernel"]
    samples = scrape(rtl, job.id, lambda samples: not samples.sum("processes"))
    rtl("ctl", job.pid, "dump", "-o", job.folder / "all.db")
    assert samples.sum("kernels_total") == len(kernels) == samples.sum("top_kernel_calls_total")
    assert round(samples.sum("category_seconds_total") * 1e9) == sum(
        kernel.end - kernel.start for kernel in kernels)
    work = [packet for packet in job.log if packet.type in ("kernel", "sdma_copy")]
    assert len(work) > len(kernels)
    assert round(samples.sum("gpu_busy_seconds_total") * 1e9) == busy_ns(work)
    assert (samples.sum("copies_total"), samples.sum("copy_bytes_total")) == query(
        job.folder / "all.db", "SELECT count(*), sum(size) FROM rocpd_copyapi")[0]
    assert samples.sum("lost_events_total") == 0


@pytest.mark.parametrize("mode", ["lite", "standard", "full"])
def test_a_graphs_kernels_count_in_every_mode(gpu, start, rtl, mode):
    job = start(f"--metrics-only -m {mode}", shell=f"{gpu.program('hip_graph')} 400 1 20 wait")
    samples = scrape(rtl, job.id, lambda samples: not samples.sum("processes"))
    assert samples.sum("kernels_total") == sum(packet.type == "kernel" for packet in job.log)
    assert bool(samples.of("copies_total")) == (mode != "lite")


def test_a_fast_job_is_counted_whole_by_top_too_in_a_fixed_space(start, rtl, tmp_path):
    job = start("--metrics-only --keep-last 2M", "repeat:10000", "push:request #", "gemm:50", "pop",
                "again", *stage("ready"), env={"SIMGPU_KERNEL_NS": 10, "SIMGPU_LOG": ""})
    samples = scrape(rtl, job.id, lambda samples: samples.sum("kernels_total") == 500_000)
    assert samples.by("kernel", "top_kernel_seconds_total") == {"gemm": 0.005}
    shown, = json.loads(rtl("top", job.pid, "--json", "-d", "50ms").out)["gpus"]
    assert (shown["kernels"], shown["busy_ns"]) == (500_000, 5_000_000)
    spools, = tmp_path.glob("*.spool/rtl-spool-*")
    spooled = sum(path.stat().st_size for path in spools.glob("*.spool"))
    assert bytes_in(spools) - spooled < 3 << 20
    go_on(job, "ready")
    run = job.wait()
    assert (run.status, run.err, names_in(job.folder)) == (0, "", ["go.ready", "ready"])
    assert not spools.exists()


def test_a_recorder_in_memory_that_has_gone_round_holds_the_latest(start, rtl, tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as spools:
        job = start("--metrics-only --keep-last 2M", "gemm:100000", "softmax:5000", *stage("ready"),
                    env={"SIMGPU_KERNEL_NS": 10, "RTL_SPOOL_DIR": spools})
        rtl("ctl", job.pid, "dump", "-o", "now.db")
        go_on(job, "ready")
        ran = [(kernel.start, kernel.end) for kernel in job.wait().kernels]
    kept = query(tmp_path / "now.db", "SELECT start, end FROM rtl_kernel ORDER BY start")
    assert 5000 < len(kept) < 30000 and kept == ran[-len(kept):]


def test_memory_flights_and_pauses(start, rtl):
    job = start("--metrics-only", "allocate:8", "allocate:4", "free:0", "record:0", "gemm:7",
                "record:1", "sim_hang", "gemm:2", "touch:ready")
    samples = scrape(rtl, job.id, lambda samples: samples.sum("oldest_kernel_age_seconds") > 0.3)
    assert samples.sum("memory_allocated_bytes") == 4 << 20
    assert samples.sum("kernels_in_flight") == 3
    assert samples.sum("lost_events_total", cause="paused") == 7
    assert samples.of("hangs_total") == []


def test_hangs_and_faults_count_and_leave_dumps(gpu, start, rtl):
    job = start("--metrics-only --hang-timeout 0.3",
                shell=f"{line_of(gpu.script('sim_fault'))}; {line_of(gpu.script('sim_hang'))} &")
    samples = scrape(rtl, job.id, lambda samples: samples.sum("dumps_total") == 2)
    assert (samples.sum("hangs_total"), samples.sum("faults_total")) == (1, 1)
    fault, hang = sorted(job.folder.glob("trace.*.db"))
    assert rtl("summary", fault).out.startswith("GPU memory fault")
    assert "sim_hang has been in flight" in rtl("summary", hang).out


@pytest.mark.parametrize("way", ["singly", "graph"])
def test_flops_of_the_real_rocblas(rocm_7, start, rtl, way):
    job = start("--metrics-only", shell=f"{rocm_7.program('rocblas')} {way}", on=rocm_7)
    samples = scrape(rtl, job.id, lambda samples: not samples.sum("processes"))
    rounds = sum(packet.name.startswith("Cijk_") for packet in job.log) / 4
    assert rounds and samples.sum("gemm_flops_total") == rounds * 2 * (
        96 * 40 * 72 + 96 * 40 * 88 + 4 * 128 * 48 * 64 + 24 * 56 * 80)


def test_steps_are_found_with_no_markers(start, rtl):
    job = start("--metrics-only", "touch:ready", "repeat:100000", "layer_norm", "gemm:3", "softmax",
                "gemm", "wait", "sleep:5", "again")
    samples = scrape(rtl, job.id, lambda samples: samples.sum("step_duration_seconds_count") > 50)
    assert samples.sum("step_duration_seconds_count") == pytest.approx(
        samples.sum("top_kernel_calls_total", kernel="softmax"), abs=2)
    assert samples.sum("step_duration_seconds_bucket", le="0.005") == 0


def test_counters_never_run_backwards_as_workers_come_and_go(gpu, start, rtl):
    worker = line_of(gpu.script("allocate:2", "gemm:500", "wait", "sleep:30"))
    job = start("--metrics-only", env={"WORLD_SIZE": 2}, shell=f"""touch ready
        for i in 1 2 3 4; do
            RANK=0 {worker} & RANK=1 {worker} touch:to-kill sleep:60000 &
            until [ -e to-kill ]; do sleep 0.01; done; rm to-kill; kill -9 $!; wait
        done""")
    seen = {}

    def has_all(samples):
        for sample in samples:
            if sample["name"].endswith(("_total", "_sum", "_count", "_bucket")):
                key = sample["name"], tuple(sample["labels"].items())
                assert sample["value"] >= seen.get(key, 0)
                seen[key] = sample["value"]
        return samples.sum("kernels_total") == 4000 and not samples.sum("processes")
    samples = scrape(rtl, job.id, has_all)
    assert samples.by("rank", "kernels_total") == {"0": 2000, "1": 2000}
    assert samples.sum("memory_allocated_bytes") == 0


def test_workers_that_have_left_the_recorder_are_forgotten(gpu, start, rtl, tmp_path):
    (tmp_path / "threads.py").write_text("""if True:
        import ctypes, threading
        for _ in range(12000):
            thread = threading.Thread(target=ctypes.CDLL(None).roctxMarkA, args=[b"x"])
            thread.start(), thread.join()""")
    worker = line_of(gpu.script("layer_norm"))
    stayer = gpu.script("softmax", "wait", "touch:old", "until:now", "gemm:30000", "sim_hang")
    job = start("--metrics-only --keep-last 2M --stacks=native", env=QUICK, shell=f"""
        {line_of(stayer)} &
        until [ -e old ]; do sleep 0.01; done
        for i in 1 2 3 4 5; do {worker}; done
        {sys.executable} {tmp_path}/threads.py; touch now""")
    names, = tmp_path.glob("*.spool/rtl-spool-*/names")
    dump = tmp_path / "now.db"

    def is_forgotten():
        rtl("ctl", job.pid, "dump", "-o", dump)
        return (query(dump, "SELECT name FROM rtl_process") == [("hsa_script",)] and
                query(dump, "SELECT name FROM rtl_symbol ORDER BY 1") == [
                    ("gemm",), ("sim_hang",), ("softmax",)] and
                names.read_bytes().count(b"\0") < 12000)
    wait_until(is_forgotten)
    assert list(kernels_in(dump)) == ["gemm"]
    assert re.search(r"sim_hang has been in flight.*\n.*\(hsa_script\)\n +from: ",
                     rtl("ctl", job.pid, "status").out)
    assert scrape(rtl, job.id).by("kernel", "top_kernel_calls_total")["layer_norm"] == 5


def test_by_variables_alone(gpu, rtl):
    job_id = new_job_id()
    job = gpu.preloaded(*gpu.script("allocate:2", "gemm:5", "push:boom", "pop", *stage("ready")),
                        wait=False, env={"RTL_METRICS_ONLY": 1, "RTL_DUMP_ON": "marker:boom",
                                         "RTL_LABELS": f"job_id={job_id}, note=a,b"})
    samples = scrape(rtl, job_id, lambda samples: samples.sum("dumps_total"))
    assert samples.sum("kernels_total", note="a,b") == 5
    assert samples.sum("memory_allocated_bytes") == 2 << 20
    go_on(job, "ready")
    assert job.wait().err == ""
    wait_until(lambda: len(names_in(job.folder)) == 4)
    dump, = job.folder.glob("trace.marker-*.db")
    assert kernels_in(dump) == {"gemm": 5} and dump.with_suffix(".txt").exists()


def test_preloaded_ranks_of_a_host_share_a_collector(gpu, rtl):
    job_id = new_job_id()
    rank = line_of(gpu.script("gemm", "wait", "until:go"))
    gpu.preloaded("sh", "-c", f"RANK=0 {rank} & RANK=1 {rank}", wait=False,
                  env={"RTL_METRICS_ONLY": 1, "RTL_LABELS": f"job_id={job_id}", "WORLD_SIZE": 2})
    samples = scrape(rtl, job_id, lambda samples: samples.sum("kernels_total") == 2)
    assert len(samples.of("job_info")) == 1


def test_jobs_in_one_folder_leave_each_other_and_an_old_trace_alone(gpu, start, rtl):
    folder = gpu.traced(*gpu.script("gemm:2"), options=["--no-timeline"]).folder
    jobs = [start("--metrics-only", "softmax", *stage(name), folder=folder, ready=name)
            for name in "ab"]
    rtl("ctl", jobs[0].pid, "dump")
    for job, name in zip(jobs, "ab"):
        go_on(job, name)
        assert job.wait().status == 0
    assert kernels_in(folder / "trace.db") == {"gemm": 2}
    assert kernels_in(folder / "trace.dump.db") == {"softmax": 1}


def test_the_recorder_of_a_killed_job_can_be_recovered(start, rtl, tmp_path):
    job = start("--metrics-only", "gemm:3000", *stage("ready"), env=QUICK)
    job.signal_group(signal.SIGKILL)
    wait_for_group(job)
    spools, = tmp_path.glob("*.spool/rtl-spool-*")
    rtl("recover", spools)
    assert kernels_in(job.database) == {"gemm": 3000}
    assert not spools.exists() and names_in(job.folder) == ["ready", "trace.db"]


@pytest.mark.parametrize("env, job_id", [
    ({"SLURM_JOB_ID": "S"}, "S"), ({"TORCHELASTIC_RUN_ID": "T"}, "T")])
def test_labels_come_from_the_cluster_and_go_into_traces(gpu, rtl, env, job_id):
    odd = 'a "b"\\\n<c>'
    run = gpu.traced(*gpu.script("gemm"), env=env, options=["--label", f"note={odd}"])
    facts = json.loads(rtl("info", "--json", run.database).out)["metadata"]
    assert (facts["label.job_id"], facts["label.note"]) == (job_id, odd)


def test_torchruns_id_is_taken_from_its_workers(gpu, rtl):
    job_id = new_job_id()
    gpu.traced("env", f"TORCHELASTIC_RUN_ID={job_id}", "RANK=3", "LOCAL_RANK=0",
               *gpu.script("gemm", "until:go"), options=["--metrics-only"], wait=False)
    assert scrape(rtl, job_id, lambda samples: samples.sum("kernels_total")).by(
        "rank", "kernels_total") == {"3": 1}


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to make namespaces")
def test_a_pod_is_seen_from_its_node(gpu, build, rtl, tmp_path):
    job_id = new_job_id()
    (tmp_path / "shm").mkdir()
    inside = line_of([build.rtl, "trace", "--metrics-only", *gpu.script("gemm:4", "until:go")])
    gpu.untraced("unshare", "--uts", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c",
                 f"hostname {job_id}-worker-12; mount -t tmpfs none {tmp_path}/shm; exec {inside}",
                 env={"KUBERNETES_SERVICE_HOST": "k", "NODE_NAME": "node7",
                      "RTL_SPOOL_DIR": tmp_path / "shm"}, wait=False)
    samples = scrape(rtl, job_id, lambda samples: samples.sum("kernels_total") == 4)
    assert samples.by("host", "kernels_total") == {"node7": 4}


def test_slow_and_silent_clients_hold_nothing_up(start, exporter):
    job = start("--metrics-only", *stage("ready"), "gemm:1000", *stage("done"))
    clients = [socket.create_connection(("127.0.0.1", exporter.port)) for _ in range(30)]
    for client in clients[:10]:
        client.sendall(b"GET /metrics HTTP/1.1\r\nHo")
    for client in clients[10:13]:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n" * 1000)
    go_on(job, "ready", "done")
    go_on(job, "done")
    assert job.wait().status == 0
    # The job has ended, and its last totals are still there to be scraped.
    lines = [line for line in fetch(exporter.port).splitlines() if job.id in line]
    assert [line.split()[-1] for line in lines if line.startswith("rtl_kernels_total")] == ["1000"]
    assert not any(line.startswith("rtl_job_info") for line in lines)
    for path, request, status in ("/stop", {}, 404), ("/metrics", {"method": "POST"}, 405):
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            fetch(exporter.port, path, **request)
    for client in clients:
        client.close()
    exporter.signal(signal.SIGTERM)
    assert exporter.wait().status == 0


def test_a_textfile_is_kept_current_and_goes_with_its_writer(start, build, rtl, tmp_path):
    path = tmp_path / "rtl.prom"
    writer = Process([build.rtl, "metrics", "--textfile", path, "--interval", "100ms"],
                     env=build.environment())
    job = start("--metrics-only", "gemm", *stage("ready"))
    wait_until(lambda: path.exists() and job.id in path.read_text())
    writer.signal(signal.SIGTERM)
    assert writer.wait().status == 0 and not path.exists()
    rtl("metrics", "--textfile", path, "--once")
    assert job.id in path.read_text()
    path.write_text("node_reboot_required 1\n")
    assert "give --force" in rtl("metrics", "--textfile", path, "--once", status=1).err
    assert path.read_text() == "node_reboot_required 1\n"


@pytest.mark.parametrize("words, message", [
    ("metrics --listen 99999", "is not a port"),
    ("metrics --listen --once", "do not go together"),
    ("metrics --textfile rtl.txt", "end in .prom"),
    ("trace --label team true", "is not NAME=VALUE"),
    ("trace --label my-team=a true", "cannot name a label"),
    ("trace --label rank=1 true", "sets the label 'rank' itself"),
    ("trace --metrics-only -f csv true", "writes no trace"),
    ("trace --metrics-only --monitor true", "do not go together"),
    ("trace --dump-on step:3x true", "needs a flight recorder"),
    ("trace --metrics-only --dump-on step:3 true", "write 3x for"),
    ("trace --metrics-only --dump-on step:0.5x true", "a factor above 1"),
    ("trace --metrics-only --dump-on slow true", "write step:3x,"),
    ("trace --metrics-only --dump-on marker:( true", "'marker:('"),
    ("trace --metrics-only --dump-on idle:1s --dump-limit 1M true", "raise --dump-limit"),
    ("trace --metrics-only --dump-pause 1s true", "without --dump-on"),
    ("ctl 1 status --steps 2", "go with capture")])
def test_wrong_usage_gets_one_line(rtl, words, message):
    line, = rtl(*words.split(), status=2).err.splitlines()
    assert message in line
