"""A step's time is its period on the GPU."""
import json

import pytest

from support.made_trace import MadeTrace

US = 1000


def steps_in(rtl, trace, *options):
    return json.loads(rtl("summary", trace, "--json", *options).out).get("steps")


def save_running_ahead(path, name="step {}"):
    """The host queues a step in 50 µs, and the GPU finishes one every 2 ms."""
    made = MadeTrace()
    for step in range(12):
        host = 50 * US * (step + 1)
        made.marker(name.format(step), host, host + 40 * US)
        for i, kernel in enumerate(["embed", "gemm", "gemm", "head"]):
            start = (1000 + 2000 * step + 500 * i) * US
            made.kernel(kernel, start, start + 490 * US, launch=host + (i + 1) * US)
    return made.save(path)


def test_a_host_that_runs_ahead(rtl, report_on, tmp_path):
    trace = save_running_ahead(tmp_path / "t.db")
    steps = steps_in(rtl, trace)
    assert (steps["median_ns"], steps["median_host_ns"]) == (2000 * US, 50 * US)
    assert "the host queues one in 50.0 us" in rtl("summary", trace).out
    assert report_on(trace, command="report inference").columns(
        "steps", "length_us", "host_us", "busy_us", "idle_us")[3] == (2000, 50, 1960, 40)


@pytest.mark.parametrize("marker", ["^tick$", "embed"])
def test_the_user_names_the_step(rtl, report_on, tmp_path, marker):
    trace = save_running_ahead(tmp_path / "t.db", "tick")
    option = f"--step-marker={marker}"
    steps = steps_in(rtl, trace, option)
    assert (steps["count"], steps["found_by"], steps["median_ns"]) == (
        12, "--step-marker", 2000 * US)
    assert json.loads(rtl("summary", trace, "--json", option, "--steps=2:5").out)["kernels"] == 12
    assert len(json.loads(rtl("split", trace, "-o", "out", "--json", option).out)) == 12
    assert len(report_on(trace, option, command="report")["steps"]) == 12
    assert report_on(trace, trace, option, command="compare")["runs"][0]["steps"] == 12


def test_steps_that_overlap_by_a_rounding_all_count(rtl, tmp_path):
    made = MadeTrace()
    for step in range(1, 10):
        made.marker(f"ProfilerStep#{step}", step * 100 * US, (step + 1) * 100 * US + 1)
        made.kernel("gemm", (step * 100 + 20) * US, (step * 100 + 90) * US)
    assert steps_in(rtl, made.save(tmp_path / "t.db"))["count"] == 9


def test_a_marker_that_matches_nothing_is_an_error(rtl, tmp_path):
    trace = save_running_ahead(tmp_path / "t.db")
    assert "matches 'tock'" in rtl("summary", trace, "--step-marker=tock", status=1).err
    assert "--step-marker" in rtl("summary", trace, "--step-marker=(", status=2).err


@pytest.mark.parametrize("passes, count", [(1, None), (2, 2), (3, 3), (7, 7)])
def test_layers_are_not_steps(rtl, tmp_path, passes, count):
    made, time = MadeTrace(), 0
    layer = ["rms_norm", "qkv_gemm", "paged_attention", "out_gemm", "silu", "down_gemm"]
    for name in (["embedding"] + layer * 16 + ["lm_head", "argmax"]) * passes:
        time += 52 * US + 2000 * US * (name == "embedding")
        made.kernel(name, time, time + 50 * US)
    assert (steps_in(rtl, made.save(tmp_path / "t.db")) or {}).get("count") == count


@pytest.mark.parametrize("has_markers", [False, True])
def test_a_long_database_is_judged_by_all_of_it(rtl, tmp_path, has_markers):
    """Its steps take 100 µs for the first 140,000 kernels, and 300 µs for 260,000 more."""
    made = MadeTrace()
    for i in range(10):
        made.kernel(f"kernel{i}", (1000 + 9 * i) * US, (1008 + 9 * i) * US)
    if has_markers:
        made.marker("ProfilerStep#1", 1000 * US, 1095 * US)
    later = f"(100 * n + 200 * max(n - 14000, 0)) * {US}"
    numbers = "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 39999) "
    made.execute(f"""
        DELETE FROM rocpd_api_ops;
        {numbers} INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
        SELECT 11 * n + id, gpuId, queueId, start + {later}, end + {later}, description_id,
            opType_id FROM s, rocpd_op WHERE id <= 10;
        {numbers} INSERT INTO rocpd_api (id, pid, tid, start, end, apiName_id, category_id,
            domain_id, args_id)
        SELECT 11 * n + id, pid, tid, start + {later}, end + {later}, apiName_id, category_id,
            domain_id, args_id FROM s, rocpd_api WHERE id = 11""")
    steps = steps_in(rtl, made.save(tmp_path / "t.db"))
    assert (steps["median_ns"], steps["partial"]) == (300 * US, True)
    assert steps["count"] == pytest.approx(40_000, rel=0.001)
