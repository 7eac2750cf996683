"""rtl summary and rtl info, with figures worked out by hand."""
import json

import pytest


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


@pytest.fixture
def two_gpus(made):
    """Busy on GPU 0: 1000..1150 and 1200..1230, then the copy. The first event is at 900."""
    step = made.marker("step", 900, 1300)
    layer = made.marker("layer", 950, 1100)
    made.kernel("gemm", 1000, 1100, marker=layer)
    made.kernel("gemm", 1060, 1150, queue=1, marker=layer)
    made.kernel("relu", 1200, 1230, marker=step)
    made.copy(1230, 1250, size=64, target=0, queue=2)
    made.kernel("gemm", 1000, 1400, gpu=3, pid=200, tid=201)
    made.call("hipMalloc", 910, 920)
    return made


def test_kernels_are_ranked_by_total_time(two_gpus, json_of):
    summary = json_of("summary")
    assert (summary["kernels"], summary["kernel_ns"]) == (4, 620)
    assert pick(summary["top_kernels"], "name", "calls", "total_ns", "min_ns", "max_ns") == [
        ("gemm", 3, 590, 90, 400), ("relu", 1, 30, 30, 30)]


def test_overlapping_work_counts_once_on_each_gpu(two_gpus, json_of):
    assert pick(json_of("summary")["gpu_use"], "gpu", "kernel_ns", "busy_ns", "span_ns") == [
        (0, 220, 200, 250), (3, 400, 400, 400)]


def test_the_text_has_the_same_figures(two_gpus, on_made):
    rows = [line.split() for line in on_made("summary", "-n", "1").out.splitlines()]
    assert "3 590 ns 95.2% 197 ns 90 ns 400 ns 100 ns 394 ns gemm".split() in rows
    assert "0 3 1 250 ns 200 ns 50 ns 80.0%".split() in rows
    assert "... and 1 more; -n shows them".split() in rows


@pytest.mark.parametrize("by, key, expected", [
    ("gpu", "gpu", [(0, 3, 220), (3, 1, 400)]),
    ("process", "pid", [(100, 3, 220), (200, 1, 400)]),
    ("range", "name", [("", 1, 400), ("layer", 2, 190), ("step", 1, 30)]),
])
def test_totals_can_be_split(two_gpus, json_of, on_made, by, key, expected):
    assert pick(json_of("summary", "--by", by)["groups"], key, "kernels", "kernel_ns") == expected
    assert on_made("summary", "--by", by).out.count("Calls") == len(expected) + 1


@pytest.mark.parametrize("options, kernels, kernel_ns", [
    (["--gpu", "3"], 1, 400),
    (["--gpu=0,2-3"], 4, 620),
    (["--kernel", "^re"], 1, 30),
    (["--start", "250ns"], 2, 430),
    (["--end", "160ns"], 2, 500),
    (["--start", "0.2us", "--end", "300ns", "--gpu", "0"], 1, 90),
    (["--start", "1"], 0, 0),
])
def test_a_selection_keeps_whole_events(two_gpus, json_of, options, kernels, kernel_ns):
    summary = json_of("summary", *options)
    assert (summary["kernels"], summary["kernel_ns"]) == (kernels, kernel_ns)


def test_info_counts_everything(two_gpus, json_of, on_made):
    info = json_of("info")
    expected = {"format": "rtl", "kernels": 4, "kernel_ns": 620, "api_calls": 1, "copies": 1,
                "markers": 2, "gpus": 2, "duration_ns": 500, "lost": {}, "distinct_kernels": 2}
    assert {key: info[key] for key in expected} == expected
    assert info["tables"]["rocpd_op"] == 5
    assert "rocpd_op: 5 rows" in on_made("info").out


def test_times_beyond_a_double_stay_exact(made, json_of):
    made.kernel("k", 2**60 + 1, 2**60 + 4)
    info = json_of("info")
    assert (info["start_ns"], info["kernel_ns"]) == (2**60 + 1, 3)


def test_an_incomplete_trace_says_so_first(two_gpus, on_made, json_of):
    two_gpus.lose(9, "mode", "own_signal")
    two_gpus.lose(3, "mode", "batch")
    two_gpus.lose(2, "disk", "spool", kind="copy")
    for options in [], ["--gpu", "3"]:
        text = on_made("summary", *options).out
        assert "75.0% of kernels (12 of 16)" in text.splitlines()[0]
        assert "-m full" in text.splitlines()[0]
        assert "Idle" not in text
        assert "2 copies not recorded: the spool was full" in text
    assert json_of("info")["lost"] == {"mode": 12}


@pytest.mark.parametrize("untimed, incomplete", [(1, False), (2, True)])
def test_one_percent_untimed_is_not_yet_incomplete(made, json_of, untimed, incomplete):
    for i in range(99):
        made.kernel("k", 10 + i, 11 + i)
    made.lose(untimed, "unfinished")
    assert json_of("summary")["incomplete"] == incomplete


def test_a_pause_is_no_fault_but_hides_work(two_gpus, on_made):
    two_gpus.lose(50, "filter", "paused")
    text = on_made("summary").out
    assert "Incomplete" not in text and "Idle" not in text and "50 kernels not timed" in text


def test_the_tracers_notes_are_shown(made, on_made):
    made.insert("rtl_note", pid=7, text="unknown table version")
    assert "process 7: unknown table version" in on_made("summary").out


def test_impossible_stamps_are_counted_once_and_touching_kernels_stay(made, json_of):
    hour = 3600 * 10**9
    for start, end in (0, 0), (0, hour), (hour + 9, hour), (hour, hour + 5), (hour + 5, hour + 7):
        made.kernel("k", start, end, launch=hour)
    summary = json_of("summary", "--start", "0")
    assert (summary["kernels"], summary["kernel_ns"]) == (2, 7)
    assert (summary["dropped"], summary["lost"]) == ({"impossible_times": 1}, {"bad_stamps": 2})


def test_without_gpu_work_host_slices_are_listed(made, json_of, on_made):
    made.marker("load", 10, 110)
    made.call("hipMalloc", 20, 30)
    made.call("hipMalloc", 40, 45)
    assert pick(json_of("summary")["top_host_slices"], "name", "calls", "total_ns") == [
        ("load", 1, 100), ("hipMalloc", 2, 15)]
    assert "no GPU work" in on_made("summary").out


def test_spellings_of_one_kernel_are_one_row(made, json_of):
    for name in "_Z4gemmPf.kd", "gemm(float*) [clone .kd]", "gemm(float*)":
        made.kernel(name, 10, 20)
    assert pick(json_of("summary")["top_kernels"], "name", "calls") == [("gemm(float*)", 3)]


def test_long_names_fit_and_stay_distinct(made, on_made):
    for i in range(12):
        made.kernel(f"void at::native::apply<{'at::Tile<8, 8>, ' * 20}Op{i}>(float*)", 10, 20 + i)
    rows = [line for line in on_made("summary", env={"COLUMNS": 100}).out.splitlines()
            if "apply" in line]
    assert max(map(len, rows)) <= 100
    assert len({row[row.index("apply"):] for row in rows}) == 12
    assert "Op11>(float*)" in on_made("summary", "--width=0").out


def test_a_name_cannot_drive_the_terminal_or_break_json(made, on_made):
    made.kernel(b"a\x1b[2J\n\xff\"b", 10, 20)
    assert r'a\x1b[2J\n\xff"b' in on_made("summary").out
    assert json.loads(on_made("summary", "--json").out)["top_kernels"][0]["name"] == \
        'a\x1b[2J\n\\xff"b'
