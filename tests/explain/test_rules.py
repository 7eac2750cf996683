"""Each rule on a workload with its problem planted. The size is what it adds to the wall time."""
import json

import pytest

from support.made_trace import MadeTrace

US = 1000
UNITS = 104
STEPS = 20


class Rank:
    """A host thread and its stream. Work starts once it is launched and the stream is free."""

    def __init__(self, trace, number=0):
        self.trace, self.gpu, self.ids = trace, number, {"pid": 100 + number, "tid": 100 + number}
        self.host = self.free = 1000 * US
        trace.insert("rtl_gpu", gpuId=number, computeUnits=UNITS)

    def call(self, name, until=0, us=4):
        start, self.host = self.host, max(self.host + us * US, until)
        return self.trace.call(name, start, self.host, **self.ids)

    def next_start(self):
        return max(self.host + 10 * US, self.free + US)

    def kernel(self, name, us, groups=8 * UNITS, scratch=0, until=0):
        start = self.next_start()
        self.free = max(start, until) + us * US
        call = self.call("hipLaunchKernel")
        self.trace.kernel(name, start, self.free, grid=(256 * groups, 1, 1), workgroup=(256, 1, 1),
                          gpu=self.gpu, call=call, **self.ids)
        if scratch:
            self.trace.execute(f"UPDATE rocpd_kernelapi SET privateSegmentSize = {scratch} "
                               f"WHERE api_ptr_id = {call}")

    def copy(self, size, us):
        start = self.next_start()
        self.free = start + us * US
        self.trace.copy(start, self.free, size, target=0,
                        call=self.call("hipMemcpy", self.free + 5 * US), **self.ids)

    def work(self, us):
        self.host += us * US


def train(change=None, ranks=1):
    """Steps of 12 kernels of 400 µs. `change(rank, step)` adds to each step."""
    trace = MadeTrace()
    members = [Rank(trace, number) for number in range(ranks)]
    for step in range(STEPS):
        starts = [rank.host for rank in members]
        for rank in members:
            for layer in range(12):
                rank.kernel(f"gemm{layer % 3}", 400)
        if change:
            change(members[0] if ranks == 1 else members, step)
        for rank, start in zip(members, starts):
            trace.marker(f"ProfilerStep#{step}", start, rank.host, **rank.ids)
    return trace, max(rank.free for rank in members)


def late(us):
    """The host has fallen behind by that much when the stream runs empty."""
    def change(rank, _):
        rank.host = rank.free + us * US
        rank.kernel("loss", 100)
    return change


def slow_launches(host_us):
    def change(rank, _):
        rank.host = rank.free - 200 * US
        for _ in range(100):
            rank.work(host_us)
            rank.kernel("add", 20)
    return change


def waiting(waits):
    def change(rank, _):
        if waits:
            rank.call("hipStreamSynchronize", rank.free + 8 * US)
        rank.work(1500)
        rank.kernel("update", 100)
    return change


def copying(count, size, us):
    def change(rank, _):
        for _ in range(count):
            rank.copy(size, us)
        rank.kernel("embed", 100)
    return change


def allocating(us):
    def change(rank, _):
        rank.call("hipFree", rank.free + us * US if us else 0)
        rank.kernel("update", 100)
    return change


def launching(count, us, **shape):
    return lambda rank, _: [rank.kernel("planted", us, **shape) for _ in range(count)]


def reducing(us, late_us=0):
    def change(ranks, _):
        for rank in ranks:
            rank.kernel("backward", 100 + (late_us if rank.gpu == 2 else 0))
        last = max(rank.next_start() for rank in ranks)
        for rank in ranks:
            rank.kernel("ncclDevKernel_AllReduce", us, until=last)
    return change


def stalling(us):
    def change(rank, _):
        rank.free += us * US
        rank.kernel("stalled", 100)
    return change


def stumbling(us):
    return lambda rank, step: rank.kernel("sort", us if step in (7, 15) else 50)


# 2 KiB for each of 851,968 work-items, there and back at an MI210's 1.6 TB/s, takes 2,130 µs.
PLANTED = {
    "launch_bound": (slow_launches(60), slow_launches(0), 1, "add"),
    "synchronisation": (waiting(True), waiting(False), 1, "hipStreamSynchronize"),
    "host_gaps": (late(2000), late(-200), 1, "ProfilerStep"),
    "stalled_launches": (stalling(2000), stalling(0), 1, "stalled"),
    "blocking_copies": (copying(1, 32 << 20, 1500), copying(0, 0, 0), 1, "CopyHostToDevice"),
    "tiny_copies": (copying(60, 256, 6), copying(0, 0, 0), 1, "hipMemcpy"),
    "allocation_in_loop": (allocating(900), allocating(0), 1, "hipFree"),
    "exposed_communication": (reducing(1200), reducing(5), 4, "ncclDevKernel_AllReduce"),
    "straggler": (reducing(50, 1500), reducing(50), 4, "rank 2"),
    "short_kernels": (launching(200, 4), launching(1, 5), 1, "planted"),
    "small_grids": (launching(1, 1600, groups=13), launching(1, 200), 1, "planted"),
    "scratch_spills": (launching(1, 4000 + 2130, groups=32 * UNITS, scratch=2048),
                       launching(1, 4000), 1, "planted"),
    "outlier_steps": (stumbling(9000), stumbling(50), 1, "step "),
}


@pytest.mark.parametrize("rule", PLANTED)
def test_a_planted_problem_ranks_first_at_its_size(report_on, tmp_path, rule):
    planted, cured, ranks, culprit = PLANTED[rule]
    (sick, sick_end), (well, well_end) = train(planted, ranks), train(cured, ranks)
    report = report_on(sick.save(tmp_path / "sick.db"), command="explain")
    first = report["findings"][0]
    assert first["rule"] == rule and first["culprit"].startswith(culprit)
    assert first["could_win_ms"] == pytest.approx((sick_end - well_end) / 1e6, rel=0.1)
    assert 0 <= first["start_ms"] < first["end_ms"] <= sick_end / 1e6
    assert report_on(well.save(tmp_path / "well.db"), command="explain")["findings"] == []


def test_an_operator_below_its_roofline(report_on, profile, tmp_path):
    """An MI300X needs 105 µs for this product, and 60% of its peak is taken as within reach."""
    def findings(us):
        profile.__init__()
        for _ in range(10):
            profile.launching("aten::mm", us, [4096, 4096], [4096, 4096], dtype="c10::BFloat16")
        return report_on(profile.save(tmp_path / f"{us}.json"), "--gpu-arch-platform", "MI300X",
                         command="explain")["findings"]

    first, = findings(1175)
    assert (first["rule"], first["culprit"]) == ("below_roofline", "aten::mm")
    assert first["could_win_ms"] == pytest.approx(10, rel=0.1) and findings(175) == []


def test_the_worst_case_is_one_of_the_culprit(report_on, profile, tmp_path):
    """Another operator has the largest single loss, and less in all."""
    shapes = [[4096, 4096], [4096, 4096]]
    for us in 1000, 1200, 1000:
        profile.launching("aten::mm", us, *shapes, dtype="c10::BFloat16")
    profile.launching("aten::addmm", 2000, [4096], *shapes, dtype="c10::BFloat16")
    first, = report_on(profile.save(tmp_path / "t.json"), "--gpu-arch-platform", "MI300X",
                       command="explain")["findings"]
    assert first["culprit"] == "aten::mm"
    assert first["end_ms"] - first["start_ms"] == pytest.approx(1.2, abs=0.01)


def test_the_place_selects_the_worst_case(rtl, tmp_path):
    path = train(stumbling(9000))[0].save(tmp_path / "trace.db")
    text = rtl("explain", path, "--steps", "2:").out
    assert "1. Some steps are far slower than the rest: up to " in text
    place = text.split("Worst at ")[1].split("\n")[0].split()
    top = json.loads(rtl("summary", "--json", path, *place).out)["top_kernels"][0]
    assert (top["name"], top["max_ns"]) == ("sort", 9000 * US)


def test_warm_up_is_no_finding(report_on, tmp_path):
    trace = train(lambda rank, step: rank.work(50_000 if step < 2 else 0))[0]
    report = report_on(trace.save(tmp_path / "trace.db"), command="explain")
    assert report["findings"] == [] and report["idle_causes"][-1]["cause"] == "outside the steps"


def test_the_gaps_of_an_incomplete_trace_are_not_judged(report_on, tmp_path):
    trace = train(late(2000))[0]
    trace.lose(500, "mode", "batch")
    report = report_on(trace.save(tmp_path / "trace.db"), command="explain")
    assert report["findings"] == [] and "idle time is not judged" in report.remarks
    assert [row["cause"] for row in report["idle_causes"]] == ["untimed kernels or idle"]


@pytest.mark.parametrize("name", [
    "mi300_owlv2/trace.json.gz", "a100_ddp/trace.json.gz", "rocprof_908/908_results.json.gz",
    "jax_conv/trace.xplane.pb.gz", "pftrace_matmul/output_results.pftrace"])
def test_causes_add_up_to_each_gpus_idle_time(corpus, rtl, report_on, name):
    path = corpus / "tracelens" / name
    causes = report_on(path, command="explain")["idle_causes"]
    for use in json.loads(rtl("summary", "--json", path).out)["gpu_use"]:
        assert sum(round(row["idle_ms"] * 1e6) for row in causes if row["gpu"] == use["gpu"]) == (
            use["span_ns"] - use["busy_ns"])
