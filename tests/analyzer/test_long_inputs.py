"""What is read in parts, on several processors or without loading, is read as if whole."""
import gzip
import json
import os
import random

import pytest

KERNELS = 12_000
OPENING = '}, {"ph": "X", "cat": "kernel", "name": "false", "ts": 1, "dur": 1}'


def one_processor():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def kernel(number, **more):
    return {"ph": "X", "cat": "kernel", "name": f"kernel_{number % 997}", "pid": 0, "tid": 7,
            "ts": 10 * number, "dur": 1 + number % 7,
            "args": {"device": 0, "stream": 7, "correlation": number + 1, **more}}


def profile(more=lambda number: {}, **layout):
    events = [kernel(number, **more(number)) for number in range(KERNELS)]
    return json.dumps({"traceEvents": events, "after": [kernel(0)] * 3000}, **layout)


PROFILES = {
    "plain": profile,
    "indented": lambda: profile(indent=2),
    "items inside items": lambda: profile(lambda number: {"inner": [kernel(1), kernel(2)]}),
    "a few items inside items": lambda: profile(
        lambda number: {"inner": [kernel(1)] * 3000} if number % 5000 == 4000 else {}),
    "items inside text": lambda: profile(lambda number: {"text": OPENING * 3}),
    "a raw tab in a text": lambda: profile(
        lambda number: {"text": "a\tb" if number % 3000 == 2999 else ""}).replace("\\t", "\t"),
    "a line each": lambda: "".join(json.dumps(kernel(number)) + "\n" for number in range(KERNELS)),
    "no closing bracket": lambda: json.dumps([kernel(number) for number in range(KERNELS)])[:-1],
}


@pytest.mark.parametrize("layout", PROFILES)
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["text", "gzip"])
def test_every_event_of_a_long_profile_is_read_once(rtl, tmp_path, layout, pack):
    (tmp_path / "profile").write_bytes(pack(PROFILES[layout]().encode()))
    rows = json.loads(rtl("query", "profile", "--json",
                          "select name, duration_ns from kernels order by start_ns").out)["rows"]
    assert rows == [[each["name"], 1000 * each["dur"]] for each in map(kernel, range(KERNELS))]


@pytest.mark.parametrize("damage", ["", "\0\0\0", "]", "}{", '"', "{" * 2000])
@pytest.mark.parametrize("cuts_off", [False, True])
def test_damage_is_met_alike_on_one_processor(rtl, tmp_path, damage, cuts_off):
    text = profile()
    for place in random.Random(damage).sample(range(len(text) * 3 // 4), 3):
        (tmp_path / "p.json").write_text(text[:place] + damage + ("" if cuts_off else text[place:]))
        command = "convert", "p.json", "-o", "-"
        assert rtl(*command, status=None) == rtl(*command, status=None, preexec_fn=one_processor)


@pytest.fixture
def long_database(made, tmp_path):
    """make(count) gives overlapping kernels on three GPUs, with some copies and bad stamps."""
    def make(count):
        made.kernel("first", 1000, 1001)
        made.copy(1000, 9000, size=64, target=0)
        made.execute(f"""
            CREATE TEMP VIEW number AS WITH RECURSIVE n(i) AS
              (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {count}) SELECT i FROM n;
            INSERT INTO rocpd_string (id, string) SELECT 100 + i, 'k' || i FROM number LIMIT 41;
            INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
              SELECT 10 + i, i % 3, i % 2, 2000 + i * 900, 2001 + i * 900 + i * 7919 % 5003,
                100 + i % 41, (SELECT opType_id FROM rocpd_op WHERE id = 1 + (i % 1000 = 7))
              FROM number;
            UPDATE rocpd_op SET start = 0, end = 0 WHERE id % 9001 = 0;
            UPDATE rocpd_op SET end = start - 5 WHERE id % 9013 = 0;""")
        return made.save(tmp_path / "trace.db")
    return make


def test_sums_from_pages_equal_those_of_a_scan(rtl, long_database):
    def figures(*options):
        result = rtl("summary", path, "--json", "-n", "50", *options)
        summary = json.loads(result.out)
        return (summary["kernels"], summary["kernel_ns"], summary["gpu_use"], summary["warnings"],
                [[row[key] for key in ("name", "calls", "total_ns", "min_ns", "max_ns")]
                 for row in summary["top_kernels"]])

    path = long_database(300_000)
    summed = figures()
    assert summed == figures("--by", "stream")
    assert 299_000 < summed[0] < 300_000 and len(summed[4]) == 42


def test_a_long_timeline_is_one_gzip_stream_on_any_processors(rtl, long_database, tmp_path):
    path = long_database(40_000)
    rtl("convert", path, "-o", "all.json.gz")
    rtl("convert", path, "-o", "one.json.gz", preexec_fn=one_processor)
    text = rtl("convert", path, "-o", "-").out.encode()
    for name in "all.json.gz", "one.json.gz":
        assert gzip.decompress((tmp_path / name).read_bytes()) == text


def test_past_the_most_events_only_some_sheets_take_a_part(rtl, long_database):
    def report(*options):
        result = rtl("report", path, "--json", *options)
        return json.loads(result.out)["sheets"], result.err + result.out

    path = long_database(20_000)
    whole, _ = report()
    streamed, said = report("--most-events", "2000")
    assert [name.removeprefix("part_") for name in streamed] == list(whole)
    for name in "kernel_summary", "kernel_summary_by_category", "gpu_timeline", "kernel_details":
        assert streamed[name] == whole[name]

    window = said.split("or so (")[1].split(")")[0].split()
    assert streamed["part_verdict"] == report(*window)[0]["verdict"] != whole["verdict"]
    assert report("--most-events", "0")[0] == whole


def test_sheets_are_the_same_on_one_processor(rtl, long_database):
    command = "report", long_database(20_000), "--json", "--kernel-details"
    assert rtl(*command) == rtl(*command, preexec_fn=one_processor)
