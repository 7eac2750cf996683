"""The gate of `compare`: whether a step is slower, and where the time went."""
import json

import pytest

from support.made_job import make_job, save_events, save_job


@pytest.fixture
def gate(rtl, tmp_path):
    """gate(old, new) takes settings of two jobs, and gives the status and the parts in µs."""
    def run(old, new, keep=lambda event: True):
        for name, settings in ("old", old), ("new", new):
            job = make_job(1, **{"jitter": 0, **settings})
            save_job(tmp_path / name, [list(filter(keep, events)) for events in job])
        result = rtl("compare", "old", "new", "--fail-over=5", "--json", status=None)
        parts = json.loads(result.out)["sheets"]["time_parts"]
        return result.status, {row["part"]: round(row["difference"] / 1000) for row in parts
                               if abs(row["difference"]) > 20_000}
    return run


@pytest.mark.parametrize("new, part, us", [
    ({"idle_us": 700}, "idle time", 600),
    ({"scales": {"Cijk_Ailk_Bljk": 1.25}}, "slower kernels", 400),
    ({"layers": 5}, "more frequent kernels", 720),
    ({"extra": [("aten::copy_", "cast", 450)]}, "new kernels", 450),
    ({"transfer_us": 800}, "exposed communication", 500)])
def test_a_slower_step_fails_and_the_part_is_named(gate, new, part, us):
    status, parts = gate({"ranks": 2, "steps": 30}, {"ranks": 2, "steps": 30, **new})
    assert status == 3
    assert parts == {part: pytest.approx(us, abs=21)}


@pytest.mark.parametrize("new", [{"steps": 25}, {"steps": 4}, {"idle_us": 10}])
def test_more_steps_fewer_or_faster_ones_pass(gate, new):
    assert gate({}, new)[0] == 0


def test_steps_need_no_markers(gate):
    assert gate({"idle_us": 500}, {"idle_us": 500, "steps": 20},
                lambda event: event["cat"] == "kernel")[0] == 0


def test_without_steps_the_whole_is_judged(rtl, tmp_path):
    for name, gap in ("old", 1), ("new", 200):
        save_events(tmp_path / f"{name}.json", [
            {"ph": "X", "cat": "kernel", "name": f"kernel{i}", "pid": 0, "tid": 0,
             "ts": i * (100 + gap), "dur": 100} for i in range(30)])
    assert "elapsed time" in rtl("compare", "old.json", "new.json", "--fail-over=5", status=3).out
    rtl("compare", "new.json", "old.json", "--fail-over=5")


def test_false_alarms_and_misses_under_drift(rtl, build, tmp_path):
    pairs = 10 if build.sanitize else 60

    def failures(**change):
        statuses = []
        for seed in range(pairs):
            for side, settings in enumerate([{}, change]):
                (events,) = make_job(2 * seed + side, steps=20, jitter=0.08, stalls=0.01,
                                     drift=0.005, **settings)
                save_events(tmp_path / f"{side}.json", events)
            statuses.append(rtl("compare", "0.json", "1.json", "--fail-over=5", status=None).status)
        assert set(statuses) <= {0, 3}
        return statuses.count(3)

    assert failures() <= 0.02 * pairs
    assert failures(idle_us=400) >= 0.95 * pairs
