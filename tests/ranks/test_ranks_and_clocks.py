"""Which file is which rank, which kernels are one collective, and whose clock is off."""
import json

import pytest

from support.made_job import make_job, on_another_clock, save_events, save_job

LATE_US, STEPS = 700, 10


def job_with_late(rank, ranks=3):
    return make_job(1, ranks, STEPS, jitter=0, late=(rank, LATE_US))


def is_collective(event):
    return "Seq" in event["args"]


@pytest.fixture
def delays(report_on):
    """Each rank's total delay of the others."""
    def of(folder):
        sheets = report_on(folder, command="report collectives")
        return {rank: round(us) for rank, us in
                sheets.columns("straggler_summary", "rank", "total_delay_us")}
    return of


def stragglers(report_on, folder):
    return [row["culprit"] for row in report_on(folder, command="explain")["findings"]
            if row["rule"] == "straggler"]


def test_a_file_with_no_rank_renumbers_nobody(report_on, delays, tmp_path):
    folder = save_job(tmp_path / "job", job_with_late(1), [8, 9, 10])
    save_events(folder / "api_server.json", [
        {"ph": "X", "cat": "cpu_op", "name": "tokenize", "pid": 1, "tid": 1, "ts": 5e6, "dur": 9}])
    assert delays(folder) == {8: 0, 9: STEPS * LATE_US, 10: 0}
    assert stragglers(report_on, folder) == ["rank 9"]


@pytest.mark.parametrize("name", ["rank{}.json", "host_rank-{}.pt.trace.json"])
def test_ranks_that_only_names_tell(report_on, delays, tmp_path, name):
    for rank, events in enumerate(job_with_late(2), 12):
        save_events(tmp_path / name.format(rank), events)
    assert delays(tmp_path) == {12: 0, 13: 0, 14: STEPS * LATE_US}
    assert stragglers(report_on, tmp_path) == ["rank 14"]


def test_cycles_of_a_rank_are_one_rank(rtl, report_on, delays, tmp_path):
    (tmp_path / "job").mkdir()
    for rank, events in enumerate(job_with_late(1, ranks=2)):
        for cycle in range(2):
            half = len(events) // 2
            save_events(tmp_path / f"job/w{rank}.{cycle}.json",
                        events[cycle * half:(cycle + 1) * half], rank)
    assert delays("job") == {0: 0, 1: STEPS * LATE_US}
    assert stragglers(report_on, "job") == ["rank 1"]
    rtl("merge", "job", "-o", "all.json")
    for trace in "job", "all.json":
        assert len(json.loads(rtl("summary", trace, "--json").out)["gpu_use"]) == 2


def test_seq_pairs_ranks_whose_windows_differ(report_on, delays, tmp_path):
    job = job_with_late(1, ranks=2)
    job[1] = job[1][2 * len(job[1]) // STEPS:]
    folder = save_job(tmp_path / "job", job)
    assert delays(folder) == {0: 0, 1: (STEPS - 2) * LATE_US}
    assert "clocks" not in report_on(folder, command="report collectives").remarks


def test_collectives_without_a_group_count(delays, tmp_path):
    job = job_with_late(0)
    for event in (event for events in job for event in events if is_collective(event)):
        if event["args"]["Seq"] % 2:
            event["args"] = {key: event["args"][key] for key in ("device", "stream", "correlation")}
    assert delays(save_job(tmp_path / "job", job))[0] == STEPS * LATE_US


@pytest.mark.parametrize("offset_us, drift", [(120, 0), (-90_000, 0), (0, 0.01), (4000, -0.003)])
def test_a_clock_that_is_off_makes_nobody_late(report_on, delays, tmp_path, offset_us, drift):
    job = make_job(1, 3, STEPS, jitter=0)
    job[2] = on_another_clock(job[2], offset_us, drift)
    folder = save_job(tmp_path / "job", job)
    assert max(delays(folder).values()) <= STEPS
    assert not stragglers(report_on, folder)
    offsets = report_on(folder, "-o", "all.db", command="merge")["offsets"]
    assert [row["drift_ppm"] for row in offsets] == pytest.approx([0, 0, -1e6 * drift], rel=0.02)


def test_ranks_that_name_no_host_have_a_gpu_each(rtl, tmp_path):
    summary = json.loads(rtl("summary", save_job(tmp_path / "job", job_with_late(0)), "--json").out)
    assert [row["kernels"] for row in summary["gpu_use"]] == [17 * STEPS] * 3
