"""The sheets, the flame graph, comparisons, SQL and what-if."""
import json

import pytest

from support.made_trace import MadeTrace
from support.viewing import HOSTILE, STEPS, TWINS, shown_time, training_run


def test_every_sheet_is_there_with_its_figures(page_of, sheets_of, trace, browser):
    sheets = sheets_of("report", trace)
    browser.open(page_of(trace) + "#tab=sheets")
    assert browser.texts(".sheets nav a") == list(sheets)
    for name in "kernel_summary", "steps", "findings", "GEMM":
        browser.click(".sheets nav a", name)
        assert browser.texts("th") == list(sheets[name][0])
        values = [value for row in sheets[name] for value in row.values()]
        for shown, value in zip(browser.texts("td"), values, strict=True):
            if isinstance(value, (int, float)):
                assert float(shown) == pytest.approx(value, abs=0.0051)
            else:
                assert value in TWINS or shown == (value or "")


def test_a_sheet_sorts_searches_and_keeps_its_first_column(page_of, trace, browser):
    browser.emulate(400)
    browser.open(page_of(trace) + "#tab=sheets")
    left = browser.box("td")["x"]
    browser.click("th button", "Max Kernel Time (µs)")
    assert browser.texts("td:first-child")[:2] == ["Cijk_gemm", "elementwise_beside"]
    assert browser.run("document.querySelector('.sheet').scrollLeft") > 100
    assert browser.run("document.querySelector('td').getBoundingClientRect().x") == left
    browser.press("Enter")
    browser.click("input")
    browser.type("^<(script|!)")
    browser.open(browser.url)
    assert browser.texts("td:first-child") == [HOSTILE[0], HOSTILE[3]]
    browser.click("td button", HOSTILE[3])
    browser.click("a", "Find on the timeline")
    assert browser.text("#selection > h2") == HOSTILE[3]


def test_a_date_in_nanoseconds_keeps_its_digits(page_of, browser, tmp_path):
    made, start = MadeTrace(), 1_700_000_000_123_456_789
    made.kernel("work", start, start + 1000)
    browser.open(page_of(made.save(tmp_path / "t.db")) + "#tab=sheets&sheet=kernel_details")
    assert str(start) in browser.texts("td")


@pytest.mark.parametrize("command",
                         [["report"], ["compare", "before.json"], ["diff", "before.json"]])
def test_every_column_has_a_meaning(rtl, trace, tmp_path, command):
    training_run(1000).save(tmp_path / "before.json")
    rtl(*command, trace, "-o", "page.html")
    contents = (tmp_path / "page.html").read_text().split('id="contents">')[1].split("</script>")[0]
    assert [(table["name"], column["name"]) for table in json.loads(contents)["tables"]
            for column in table["columns"] if not table["hidden"] and not column["about"]] == []


def test_the_flame_graph_adds_up_and_zooms(page_of, sheets_of, trace, browser, timeline):
    sheets = sheets_of("report", trace)
    whole = sum(row["Total Kernel Time (ms)"] for row in sheets["kernel_summary"])
    browser.open(page_of(trace) + "#tab=flame")
    box = browser.box("canvas")
    assert browser.point(box["x"] + 9, box["y"] + 10) == (
        f"All GPU work\n{shown_time(whole * 1e6)} (100.0%) in {9 * STEPS} calls")
    x = box["x"]
    for row in sheets["ops_summary"]:
        ms = row["total_direct_kernel_time_ms"]
        x += box["width"] * ms / whole
        assert browser.point(x - 9, box["y"] + 30).startswith(
            f"{row['name']}\n{shown_time(ms * 1e6)} ({row['Percentage (%)']:.1f}%)")
    browser.click_at(x - 9, box["y"] + 30)
    browser.open(browser.url)
    assert browser.point(box["x"] + 9, box["y"] + 50).startswith("elementwise_beside\n")
    browser.click_at(box["x"] + 9, box["y"] + 50)
    browser.click("a", "Show its longest kernel")
    assert timeline.selected == "elementwise_beside"


def test_numbered_ranges_share_a_box(page_of, browser, tmp_path):
    made = MadeTrace()
    for step in range(1, 13):
        marker = made.marker(f"batch {step}", step * 10**6, step * 10**6 + 9000)
        made.kernel("work", step * 10**6 + 10, step * 10**6 + 1010, marker=marker)
    browser.open(page_of(made.save(tmp_path / "t.db")) + "#tab=flame")
    browser.tab_to("canvas")
    browser.press("Home", "ArrowDown")
    assert browser.text(".chosen span") == "batch #: 12.0 µs (100.0%) in 12 calls"


@pytest.fixture(params=["file", "served"])
def comparison_of(request, rtl, serve, tmp_path):
    def make(*traces):
        if request.param == "served":
            return serve(*traces).url
        rtl("compare", *traces, "-o", "both.html")
        return (tmp_path / "both.html").as_uri()
    return make


def test_a_comparison_shows_what_got_slower_with_no_limit(comparison_of, browser, tmp_path):
    for name, scale in (("a.db", 1), ("b.db", 2)):
        made = MadeTrace()
        for start in range(10**6, 21 * 10**6, 10**6):
            made.kernel("faster", start, start + 600_000 // scale)
            made.kernel("<slower>", start + 600_000, start + 600_000 + 100_000 * scale)
        made.save(tmp_path / name)
    browser.open(comparison_of("a.db", "b.db"))
    assert (browser.texts("h2")[0], browser.texts(".bars .name")[0]) == ("Regressions", "<slower>")
    browser.click(".bars a", "<slower>")
    assert browser.texts(".sheets h2") == ["regressions"] and "<slower>" in browser.text(".opened")


def test_the_flame_graph_of_two_runs_shows_their_difference(comparison_of, sheets_of, trace,
                                                            browser, tmp_path):
    before = training_run(1000)
    for event in before.events:
        event["name"] = event["name"].replace("train.py(7)", "train.py(5)")
    before.save(tmp_path / "before.json")
    (change,) = sheets_of("compare", "before.json", trace)["changed"]
    browser.open(comparison_of("before.json", trace) + "#tab=flame&by=stack")
    assert browser.texts(".bars > span") == [
        "aten::mm in forward (train.py)", f"+{shown_time(change['difference'])}"]
    browser.click(".bars a")
    browser.press("End")
    assert browser.text(".chosen span") == "Cijk_gemm: 1.00 ms → 1.50 ms a step: +500 µs (+50.0%)"


def test_each_of_two_runs_has_its_lanes_and_its_report(serve, trace, browser, tmp_path):
    browser.open(serve(training_run(1000).save(tmp_path / "before.json"), trace).url)
    browser.tab_to("select")
    browser.press("ArrowDown")
    browser.click("a", "Show the worst case")
    assert browser.texts(".group")[:2] == ["before.json: GPU 0", "<b>.json: GPU 0"]
    assert "before.json: GPU 0" in browser.text("#selection .keys")


def test_what_if_gives_what_the_command_gives(serve, rtl, trace, browser):
    browser.open(serve(trace.name).url + "#tab=whatif")
    browser.click("input[name=what]")
    browser.type("aten::mm")
    browser.click("button", "Add another")
    browser.type("host")
    browser.click("label", "Launch each step as a graph")
    browser.open(browser.url)
    words = ["--faster", "aten::mm=2", "--faster", "host=2", "--graph"]
    expected = json.loads(rtl("whatif", trace, *words, "--json").out)
    assert browser.texts("#answer .number") == [
        shown_time(expected[f"{which}_step_ns"]) for which in ("measured", "replayed", "predicted")]
    assert browser.texts("#answer code") == [f"rtl whatif '<b>.json' {' '.join(words)}"]
    browser.click("input[name=on-gpu]")
    browser.type("MI1")
    browser.press("Enter")
    assert "--on-gpu" in browser.text("[role=alert]")


def test_sql_reads_events_and_sheets_and_says_what_is_wrong(serve, trace, browser):
    browser.open(serve(trace).url + "#tab=sql")
    browser.click("textarea")
    browser.type('select count(*), (select "param: M" from GEMM) from kernels')
    browser.press("Control+Enter")
    browser.open(browser.url)
    assert browser.texts("td") == [str(9 * STEPS), "4096"]
    browser.click("textarea")
    browser.type("select <b> from kernels")
    browser.press("Control+Enter")
    assert 'near "<": syntax error' in browser.text("[role=alert]")
