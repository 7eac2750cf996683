"""Changes to a trace that mean nothing change no conclusion, and shares add up."""
import json
import random

import pytest

from support.made_job import make_job, on_another_clock, save_events, save_job

seeds = pytest.mark.parametrize("seed", range(6))


def random_job(seed, **settings):
    """Gives the job and its late rank, which is None for one seed in three."""
    choose = random.Random(seed)
    ranks = choose.randint(2, 5)
    late = (choose.randrange(ranks), choose.randint(400, 2000)) if seed % 3 else None
    return make_job(seed, ranks, layers=choose.randint(2, 5), late=late, **settings), late


@pytest.fixture
def conclusions(rtl, report_on):
    """What a user would act on, with times in microseconds. `name` gives a rank's first number."""
    def of(folder, name=lambda rank: rank):
        delays = report_on(folder, command="report collectives")["straggler_summary"]
        summary = json.loads(rtl("summary", folder, "--json").out)
        findings = report_on(folder, command="explain")["findings"]
        operators = report_on(folder)["ops_summary"]
        return {
            **{("delay", name(row["rank"])): row["mean_delay_us"] or 0 for row in delays},
            **{("operator", row["name"]): row["total_direct_kernel_time_sum"] / row["Count"]
               for row in operators},
            **{("straggler", name(int(row["culprit"].split()[1]))): 1 for row in findings
               if row["rule"] == "straggler"},
            "step": summary["steps"]["median_ns"] / 1000, "gpus": 1000 * len(summary["gpu_use"]),
            "incomplete": 1000 * summary["incomplete"]}
    return of


def stragglers(found):
    return [key[1] for key in found if key[0] == "straggler"]


@seeds
def test_a_ranks_clock_changes_nothing(conclusions, tmp_path, seed):
    job, late = random_job(seed)
    choose = random.Random(seed)
    before = conclusions(save_job(tmp_path / "before", job))
    assert stragglers(before) == ([late[0]] if late else [])
    moved = choose.randrange(len(job))
    job[moved] = on_another_clock(job[moved], choose.choice([-1, 1]) * choose.uniform(50, 3000),
                                  choose.choice([0, 0.001, -0.002]))
    assert conclusions(save_job(tmp_path / "after", job)) == pytest.approx(before, rel=0.005, abs=1)


@seeds
def test_the_ranks_numbers_change_nothing(conclusions, tmp_path, seed):
    job, _ = random_job(seed)
    numbers = random.Random(seed).sample(range(64), len(job))
    assert conclusions(save_job(tmp_path / "after", job, numbers), numbers.index) == pytest.approx(
        conclusions(save_job(tmp_path / "before", job)), rel=0.005)


@seeds
def test_correlations_and_the_order_of_events_change_nothing(conclusions, tmp_path, seed):
    job, _ = random_job(seed)
    choose = random.Random(seed)
    before = conclusions(save_job(tmp_path / "before", job))
    for events in job:
        numbers = choose.sample(range(1, 10**9), len(events))
        for args in (event["args"] for event in events if "correlation" in event["args"]):
            args["correlation"] = numbers[args["correlation"]]
        choose.shuffle(events)
    assert conclusions(save_job(tmp_path / "after", job)) == pytest.approx(before)


@seeds
def test_more_steps_change_nothing(rtl, conclusions, tmp_path, seed):
    short, long = (save_job(tmp_path / str(steps), random_job(seed, steps=steps, jitter=0)[0])
                   for steps in (8, 9 + 7 * seed))
    assert conclusions(long) == pytest.approx(conclusions(short), rel=0.001)
    for runs in (short, long), (long, short):
        rtl("compare", *runs, "--fail-over=2")


@seeds
def test_ranks_in_one_file_keep_their_own_kernels(report_on, tmp_path, seed):
    job = [make_job(seed + rank, layers=2 + rank)[0] for rank in range(3)]
    apart = report_on(save_job(tmp_path / "job", job))
    together = [{**event, "pid": event["pid"] + rank, "args": {**event["args"], "rank": rank}}
                for rank, events in enumerate(job) for event in events]
    columns = "name", "Count", "total_direct_kernel_time_sum"
    assert report_on(save_events(tmp_path / "all.json", together)).columns(
        "ops_summary", *columns) == apart.columns("ops_summary", *columns)


@seeds
def test_shares_add_up(report_on, tmp_path, seed):
    job, _ = random_job(seed, idle_us=500 * seed + 50)
    sheets = report_on(save_job(tmp_path / "job", job), command="report")
    shares = [(sheet, column) for sheet, rows in sheets.items() for column in (rows or [{}])[0]
              if "percent" in column.lower() or "(%)" in column or column.startswith("pct")]
    assert len(shares) > 10
    for sheet, column in shares:
        assert all(0 <= (row[column] or 0) <= 100 + 1e-6 for row in sheets[sheet]), (sheet, column)
    for sheet in "kernel_summary", "kernel_summary_by_category", "ops_summary":
        assert sum(row["Percentage (%)"] for row in sheets[sheet]) == pytest.approx(100)
    assert sum(row["percent"] for row in sheets["findings"]) <= 100
    for row in sheets["steps"]:
        assert row["busy_us"] + row["idle_us"] == pytest.approx(row["length_us"])


@seeds
def test_the_parts_of_a_change_add_up(report_on, tmp_path, seed):
    choose = random.Random(seed)
    runs = [save_job(tmp_path / name, make_job(
        seed, 2, steps=choose.randint(5, 12), layers=choose.randint(2, 4),
        scales={"Cijk_Ailk_Bljk": choose.uniform(0.5, 2)}, idle_us=choose.randint(50, 900),
        transfer_us=choose.randint(100, 900), extra=[("aten::add", name, 50)]))
        for name in ("old", "new")]
    sheets = report_on(*runs, command="compare")
    old, new = (row["time"] for row in sheets["runs"])
    assert sum(row["difference"] for row in sheets["time_parts"]) == pytest.approx(new - old, abs=9)
