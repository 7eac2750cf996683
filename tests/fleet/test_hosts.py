"""Captures and hang reports across hosts."""
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from support.build import REPOSITORY
from support.database import query
from support.metrics import scrape
from support.process import wait_until

RCCL = {"NCCL_P2P_DISABLE": 1, "NCCL_SOCKET_IFNAME": "eth0", "HSA_NO_SCRATCH_RECLAIM": 1,
        "NCCL_TOPO_FILE": REPOSITORY / "tests/simgpu/examples/libraries/rccl_topology.xml"}
STEPS = ["touch:ready", "repeat:1000000", "push:step #", "gemm:2", "wait", "pop", "sleep:10",
         "again"]
HANGING = {"SIMGPU_KERNELS": "nccl=hang"}


@pytest.fixture
def shared(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def start_rank(start, shared):
    """A rank with a collector and a host's name of its own."""
    def start_one(rank, size, options, *words, env=None, **settings):
        return start(f"--shared-dir {shared} --label host=node{rank} {options}", *words,
                     env={"RANK": rank, "WORLD_SIZE": size, **(env or {})}, **settings)
    return start_one


def ranges_in(folder):
    return [query(path, "SELECT marker, count(*) FROM rtl_kernel GROUP BY 1 ORDER BY min(start)")
            for path in sorted(folder.iterdir())]


def await_steps(rtl, *jobs):
    for job in jobs:
        scrape(rtl, job.id, lambda samples: samples.sum("step_duration_seconds_count") > 10)


def test_all_ranks_capture_the_same_steps(start_rank, rtl, shared):
    jobs = [start_rank(rank, 3, options, *STEPS)
            for rank, options in enumerate(["--metrics-only", "--keep-last 2s", ""])]
    await_steps(rtl, *jobs)
    assert re.fullmatch(r"(node\d, job \d+, rank \d: recording, at step \d+\n){3}",
                        rtl("ctl", shared, "status").out)
    capture = json.loads(rtl("ctl", shared, "capture", "--steps", 2, "--json").out)
    first = capture["step"]
    assert Path(capture["folder"]) == shared / f"capture-step{first}"
    assert ranges_in(Path(capture["folder"])) == [
        [(f"step {first}", 2), (f"step {first + 1}", 2)]] * 3
    assert json.loads(rtl("info", "--json", Path(capture["folder"], capture["files"][0])).out)[
        "metadata"]["label.host"].startswith("node")
    assert "12 kernels" in rtl("summary", capture["folder"]).out
    refusal = rtl("ctl", jobs[0].pid, "capture", "--step", 1, status=1).err
    assert re.search(r"node0: process \d+ is already at step \d+", refusal)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give files to other users")
@pytest.mark.parametrize("writer, is_heeded", [(1000, True), (1001, False)])
def test_root_heeds_only_the_folders_owner(start_rank, rtl, shared, writer, is_heeded):
    job = start_rank(0, 1, "--metrics-only", *STEPS)
    await_steps(rtl, job)
    os.chown(shared, 1000, -1)
    (shared / "draft").write_text(json.dumps({"id": 1, "folder": "asked"}))
    os.chown(shared / "draft", writer, -1)
    (shared / "draft").rename(shared / "capture.json")
    rtl("ctl", shared, "status")  # whose answer shows that the folder has been looked into
    assert (shared / "asked").exists() == is_heeded


def test_paused_ranks_capture_the_same_time(start_rank, rtl, shared, tmp_path):
    jobs = [start_rank(rank, 2, "--metrics-only --paused", *STEPS) for rank in range(2)]
    at = time.time() + 5
    rtl("ctl", shared, "capture", "--at", f"{at:.6f}", "--duration", "2s", "-o", "both")
    start_ns = at * 1e9 - time.time_ns() + time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    for job, path in zip(jobs, sorted((tmp_path / "both").iterdir()), strict=True):
        got = {start for start, in query(path, "SELECT start FROM rtl_kernel")}
        ran = [packet.start for packet in job.log if packet.type == "kernel"]
        assert got >= {each for each in ran if 0.5e9 < each - start_ns < 1.5e9} != set()
        assert start_ns - 2e7 < min(got) and max(got) < start_ns + 2.5e9
        assert json.loads(rtl("ctl", job.pid, "status", "--json").out)["state"] == "paused"


def test_a_capture_that_the_jobs_end_cuts_short(start, rtl, tmp_path):
    job = start("--metrics-only", "touch:ready", "until:../last", "repeat:12", *STEPS[2:])
    rtl("ctl", job.pid, "capture", "--step", 10, "--steps", 5, "-o", "last")
    assert ranges_in(tmp_path / "last") == [[("step 10", 2), ("step 11", 2)]]


def test_a_dead_host_is_named_and_an_earlier_run_is_not(start_rank, rtl, shared):
    def stuck_rank(rank):
        return start_rank(rank, 3, "--metrics-only --hang-timeout 0.5 --on-hang kill", "gemm",
                          "wait", "touch:ready", f"until:{shared}/go", "ncclDevKernel_AllReduce",
                          env=HANGING)
    earlier = start_rank(0, 3, "--metrics-only --label host=earlier", *STEPS)
    earlier.signal_group(signal.SIGKILL)
    jobs = [stuck_rank(rank) for rank in range(3)]
    wait_until(lambda: any('"rank":1' in path.read_text() for path in shared.glob("host-*.json")))
    jobs[1].signal_group(signal.SIGKILL)
    (shared / "go").touch()
    for job in jobs[0], jobs[2]:
        report = job.wait().err
        assert re.search(r"\nHost node1, with rank 1, is dead or cut off: it does not answer, and "
                         r"was last heard [\d.]+ s ago\n2 ranks wait in a collective", report)
        assert "earlier:" not in report and "Host earlier" not in report


@pytest.mark.serial  # it asks all jobs of the host
def test_hosts_are_joined_through_the_launcher(start, rtl):
    words = ["gemm", "wait", "touch:ready"]
    jobs = [start(f"--metrics-only --label host=node{rank}", *words, last,
                  env={**HANGING, "RANK": rank, "WORLD_SIZE": 4})
            for rank, last in enumerate(["ncclDevKernel_AllReduce", "sleep:600000"])]
    scrape(rtl, jobs[0].id, lambda samples: samples.sum("kernels_in_flight"))
    everyone = json.loads(rtl("ctl", "all", "status", "--json").out)["hosts"]
    lines = [f"{number}: " + json.dumps({"hosts": [{**host, "job_id": "7"}]}, separators=",:")
             for number, host in enumerate(everyone) if host["pid"] in [job.pid for job in jobs]]
    report = rtl("ctl", "-", "status", input="\r\n".join(["srun: error: node2", *lines])).out
    assert re.search(r"rank 1, process \d+ on node1 has not reached it: it has launched nothing "
                     r"since gemm.*\n +stack of thread \d+:\n(.*\n)+ +main \(hsa_script\)", report)
    assert "not seen: ranks 2-3 (on a host that gave no word" in report
    assert rtl("ctl", "-", "status", input="\n".join(lines * 8)).out == report  # from 8 tasks each


def test_a_rank_that_has_crashed_is_named(gpu):
    script = shlex.join(map(str, gpu.script("gemm", "wait")))
    run = gpu.traced("sh", "-c",
                     f"RANK=1 {script} sim_fault; RANK=0 {script} ncclDevKernel_AllReduce",
                     options=["--metrics-only", "--hang-timeout", "0.3", "--on-hang", "kill"],
                     env={**HANGING, "WORLD_SIZE": 2})
    assert "\n  rank 1 has crashed or been killed\n" in run.err


LOADER = """\
import ctypes, sys, time
def next_batch():
    open("ready", "w").close()
    {}
def train():
    ctypes.CDLL(None).roctxMarkA(b"start")

    next_batch()
train()
"""


@pytest.mark.parametrize("stall", ["time.sleep(600)", "while True: pass"])
@pytest.mark.parametrize("release", ["3.10", "3.11", "3.12", "3.13", "3.14"])
def test_a_stack_has_pythons_frames_and_does_no_harm(gpu, start, rtl, tmp_path, release, stall):
    python = Path(os.environ.get("RTL_PYTHONS", "")) / f"python-{release}/bin/python"
    if not python.exists():
        pytest.skip(f"Python {release} is not installed: run scripts/test.sh")
    (tmp_path / "train.py").write_text(LOADER.format(stall))
    waiter = shlex.join(map(str, gpu.script("ncclDevKernel_AllReduce")))
    job = start("--metrics-only", env={**HANGING, "WORLD_SIZE": 2},
                shell=f"RANK=0 {waiter} & RANK=1 {python} {tmp_path}/train.py; touch ended")
    frames = "".join(f"      {name} ({tmp_path}/train.py:{line})\n"
                     for name, line in [("next_batch", 4), ("train", 8), ("<module>", 9)])
    wait_until(lambda: frames in rtl("ctl", job.pid, "status").out)
    assert frames in rtl("ctl", job.pid, "status").out and not (job.folder / "ended").exists()


@pytest.fixture
def hosts():
    """Three network namespaces on one switch, which is in a fourth."""
    if os.geteuid() != 0 or not shutil.which("ip"):
        pytest.skip("needs root and iproute2, to make namespaces")
    switch, *names = [f"rtl-{uuid.uuid4().hex[:8]}" for _ in range(4)]

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)
    try:
        for name in switch, *names:
            ip(f"netns add {name}")
        ip(f"-n {switch} link add name switch up type bridge")
        for number, name in enumerate(names):
            ip(f"-n {switch} link add p{number} master switch up type veth peer eth0 netns {name}")
            ip(f"-n {name} address add 10.0.0.{number + 1}/24 dev eth0")
            ip(f"-n {name} link set eth0 up")
            ip(f"-n {name} link set lo up")
        yield names
    finally:
        for name in switch, *names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


# Simulated collectives do not wait for their peers, so the rule makes the third all-reduce hang.
@pytest.mark.serial
@pytest.mark.parametrize("skipper, verdict", [
    ("stalls", r"has not reached it: it has launched nothing since gemm, .*\n"
               r" +in a group of 3 ranks, it has made 4 calls, and others 6; its next would be "
               r"ncclAllReduce of 1048576 bytes\n +stack of (.*\n)+ +wait_for_a_batch \(rccl\)"),
    ("goes-on", r"has made another call in its place: it is in ncclDevKernel.*\n"
                r" +in a group of 3 ranks, its call 5 was ncclBroadcast of 262144 bytes, and the "
                r"others' ncclAllReduce of 1048576 bytes\n +stack of ")], ids=["stalls", "goes-on"])
def test_the_real_rccl_names_the_rank_that_skipped(rocm_7, build, rtl, hosts, tmp_path, skipper,
                                                   verdict):
    command = shlex.join(map(str, [
        build.rtl, "trace", "--metrics-only", "--shared-dir", "shared", "--hang-timeout", 5,
        rocm_7.program("rccl"), skipper, 1, 2]))
    jobs = [rocm_7.untraced("ip", "netns", "exec", name, "unshare", "--uts", "--ipc", "--pid",
                            "--fork", "--mount-proc", "sh", "-c",
                            f"hostname node{rank}; mount -t tmpfs none /dev/shm; exec {command}",
                            env={**RCCL, "RANK": rank, "WORLD_SIZE": 3,
                                 "SIMGPU_KERNELS": "ncclDevKernel=hang@5"},
                            folder=tmp_path / "job", wait=False) for rank, name in enumerate(hosts)]
    for job in jobs:
        wait_until(lambda: "has been in flight" in jobs[0].err and re.search(verdict, job.err)
                   or job.popen.poll() is not None, 300)
        assert re.search(r"\n  rank 1, process \d+ on node1 " + verdict, job.err)
    status = rtl("ctl", tmp_path / "job/shared", "status").out
    assert re.search(verdict, status) and re.findall(r"\n  rank (\d)", status) == ["1"]
    wait_until(lambda: any((tmp_path / "job").glob("trace.hang-*-node1-rank1-*.db")))
