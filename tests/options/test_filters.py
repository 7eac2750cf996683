"""Which kernels are recorded, and under which names."""
import pytest

NAMES = "SELECT name FROM rtl_kernel ORDER BY start"


def recorded(runtime, options, *words):
    """The places, among all that ran, of the kernels in the trace. No other may get a signal."""
    run = runtime.traced(*runtime.script(*words), options=options)
    assert run.status == 0, run.err
    starts = {row.start for row in run.query("SELECT start FROM rtl_kernel")}
    places = [place for place, kernel in enumerate(run.kernels) if kernel.start in starts]
    assert places == [place for place, kernel in enumerate(run.kernels) if kernel.signal]
    assert "incomplete" not in run.err.lower()
    return places


@pytest.mark.parametrize("options, places", [
    (["--kernel-include-regex", "m$"], [0, 2]),
    (["--kernel-exclude-regex", r"(?i)GEM\w"], [1, 2]),
    (["--kernel-include-regex", r"\A(?!gemm)[\D]+$"], [1, 2]),
    (["--kernel-include-regex", "m$", "--kernel-exclude-regex", "norm"], [0])])
def test_names(runtime, options, places):
    assert recorded(runtime, options, "gemm", "softmax", "layer_norm") == places


def test_each_kernels_launches_are_counted_from_one(runtime):
    assert recorded(runtime, ["--kernel-iteration-range", "2", "4-5"],
                    "gemm:3", "softmax:2", "gemm:3") == [1, 4, 5, 6]


def test_a_yaml_job_with_ranges_and_texts_that_are_overwritten(runtime, tmp_path):
    (tmp_path / "job.yaml").write_text(
        "jobs:\n  - kernel_iteration_range: [1, [3-4]]\n    hsa_trace: true\n")
    words = [word for launch in range(1, 7) for word in (f"push:launch {launch}", "gemm", "pop")]
    run = runtime.traced(*runtime.script(*words), options=["-i", tmp_path / "job.yaml"])
    assert run.query("SELECT marker FROM rtl_kernel ORDER BY start") == [
        ("launch 1",), ("launch 3",), ("launch 4",)]


@pytest.mark.parametrize("more, places", [
    ([], range(1000, 1005)), (["--kernel-iteration-range", "1-2"], [1000, 1001])])
def test_selected_regions_do_not_count_the_warm_up(runtime, more, places):
    assert recorded(runtime, ["--selected-regions", "--marker-trace=off", *more], "gemm:1000",
                    "record:1", "gemm:5", "record:0", "gemm:7") == list(places)


def test_periods(runtime):
    words = [word for _ in range(60) for word in ("gemm", "sleep:20")]
    options = ["-P", "100:200:2", "50.5:100:0", "--collection-period-unit", "msec"]
    run = runtime.traced(*runtime.script(*words), options=options)
    launches = [row.launch / 1e6 for row in run.query("SELECT launch FROM rtl_kernel")]

    def is_open(ms):
        return ms % 300 >= 100 if ms < 600 else (ms - 600) % 150.5 >= 50.5

    began = run.query("SELECT start / 1e6 FROM rtl_process")[0][0]
    assert 15 < len(launches) < 55
    assert any(all(is_open(ms - began + lead) or is_open(ms - began + lead - 2) for ms in launches)
               for lead in range(5000)), "the launches fit the periods from no start"
    assert recorded(runtime, ["-P", "1:1:1", "--collection-period-unit=hour"], "gemm") == []


@pytest.mark.parametrize("options, name", [
    (["-M"], "_ZN5model4gemmIfLi128EEEvPT_"), (["--truncate-kernels"], "gemm"),
    (["-T", "--kernel-include-regex", "^gemm$"], "gemm")])
def test_spelling_of_names(runtime, rtl, options, name):
    run = runtime.traced(runtime.program("hip_workload"), options=options)
    assert (name,) in run.query(NAMES)
    assert f" {name}\n" in rtl("summary", run.database).out


def test_kernels_take_their_ranges_names(runtime):
    run = runtime.traced(*runtime.script("push:outer", "gemm", "push:inner", "gemm", "pop", "pop",
                                         "softmax"), options=["--kernel-rename"])
    assert run.query(NAMES) == [("outer",), ("inner",), ("softmax",)]
