"""The summary and its charts, beside what --json gives."""
import itertools
import json
import math
import re

import pytest

from support.made_job import make_job, save_job
from support.made_trace import MadeTrace
from support.profile import Profile
from support.viewing import STEP_US, TWINS, shown_time


def test_it_answers_the_question_without_scrolling(page_of, rtl, trace, browser):
    explained = json.loads(rtl("explain", trace, "--json").out)
    (verdict,), findings = explained["sheets"]["verdict"], explained["sheets"]["findings"]
    browser.open(page_of(trace))
    assert browser.texts("h1") == ["<b>.json"]
    assert browser.text("#verdict") == explained["headlines"][0]
    assert browser.texts("#make-up .key")[0].endswith(f"({verdict['percent_of_path']:.1f}%)")
    assert len(findings) > 1 and browser.texts(".card h3") == [each["finding"] for each in findings]
    assert browser.texts(".gain") == [
        f"{each['percent']:.1f}% up to {shown_time(each['could_win_ms'] * 1e6 / verdict['steps'])} "
        "a step" for each in findings]
    assert browser.run("document.querySelector('.cards').getBoundingClientRect().bottom") < 900


def test_it_says_what_the_trace_lacks(page_of, sheets_of, browser, tmp_path):
    made = MadeTrace()
    for start in range(10**6, 11 * 10**6, 10**6):
        made.kernel("work", start, start + 500_000)
    made.lose(5, "spool_full")
    note = sheets_of("report", made.save(tmp_path / "t.db"))["notes"][0]["note"]
    browser.open(page_of(tmp_path / "t.db"))
    assert note.startswith("Incomplete trace") and browser.texts("#lacks.bad li")[0] == note


def test_the_file_needs_no_network(rtl, trace, browser, tmp_path):
    rtl("report", trace, "-o", "page.html")
    browser.open(tmp_path / "page.html")
    assert browser.texts("header a") == ["Summary", "Timeline", "Flame graph", "Sheets"]
    for tab in browser.texts("header a"):
        browser.click("header a", tab)
        assert not browser.texts(".less")
    asked = {each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")}
    assert [url for url in asked if not url.startswith("data:")] == [
        (tmp_path / "page.html").as_uri()]


def choose_mark(browser, chart, *keys):
    browser.tab_to(f".chart-{chart} canvas")
    browser.press("Home", *keys)
    return browser.text(f".chart-{chart} .chosen span")


@pytest.mark.parametrize("chart, keys, sheet, row, selected", [
    ("steps", ["ArrowRight"] * 2, "steps", "2", f"{shown_time(STEP_US * 1000)} from 8.030 ms"),
    ("roofline", [], "unified_perf_summary", "aten::mm", "Cijk_gemm"),
    ("memory", [], "memory_over_time", "0", "1.25 ms from 11 µs")])
def test_a_chart_leads_to_its_row_and_its_place(page_of, trace, browser, timeline, chart, keys,
                                                sheet, row, selected):
    url = page_of(trace)
    browser.open(url)
    choose_mark(browser, chart, *keys)
    browser.click(".chosen a", "Show its row")
    assert (browser.texts(".sheets h2"), browser.texts("tr.chosen button")) == ([sheet], [row])
    browser.open(url)
    choose_mark(browser, chart, *keys)
    browser.click(".chosen a", "Show on the timeline")
    assert timeline.selected == selected


def test_pointing_at_a_step_gives_its_times(page_of, sheets_of, trace, browser):
    steps = sheets_of("report", trace)["steps"]
    browser.open(page_of(trace))
    box = browser.box(".chart-steps canvas")
    assert browser.point(box["right"] - 40, box["y"] + 100) == (
        f"Step 5\n{shown_time(steps[5]['length_us'] * 1000)}, "
        f"GPU busy for {shown_time(steps[5]['busy_us'] * 1000)}")


def test_kernels_that_begin_alike_have_different_labels(page_of, trace, browser):
    browser.open(page_of(trace))
    labels = browser.run("[...document.querySelectorAll('.histograms .name')].map(each => "
                         "[each.title, each.textContent, each.scrollWidth <= each.clientWidth])")
    twins = [(label, fits) for name, label, fits in labels if name in TWINS]
    assert len(set(twins)) == 2 and all(len(label) <= 64 and fits for label, fits in twins)


@pytest.mark.parametrize("command", [["report", "collectives"], ["report"]])
def test_the_heat_map_of_ranks_is_in_time_order(rtl, browser, timeline, tmp_path, command):
    """Two groups take turns, and rank 1 comes later each time."""
    (tmp_path / "job").mkdir()
    for rank in range(2):
        made = Profile()
        made.header["distributedInfo"] = {"rank": rank, "world_size": 2}
        for turn in range(6):
            late_us = 10 * (turn + 1) * rank
            made.kernel("ncclAllReduce", 100 - late_us, at=1000 * turn + late_us, **{
                "Collective name": "allreduce", "Process Group Name": str(turn % 2),
                "Process Group Ranks": "[0, 1]", "Group size": 2})
        made.save(tmp_path / f"job/rank{rank}.json")
    rtl(*command, "job", "-o", "ranks.html")
    browser.open(tmp_path / "ranks.html")
    delays = [choose_mark(browser, "heat", "ArrowDown")]
    for _ in range(5):
        browser.press("ArrowRight")
        delays.append(browser.text(".chart-heat .chosen span"))
    assert delays == [f"Rank 1, collective {turn}: {10 * turn + 10}.0 µs after the first"
                      for turn in range(6)]
    browser.click(".chosen a", "Show on the timeline")
    assert re.search("40.0 µs from .*Rank 1", browser.text("#selection .keys"))


def test_ranks_lie_side_by_side_and_tell_who_held_them_up(page_of, browser, timeline, tmp_path):
    browser.open(page_of(save_job(tmp_path / "job", make_job(1, ranks=3, late=(2, 900)))))
    assert "Rank 2 holds the others up" in browser.text(".headline")
    browser.click("header a", "Timeline")
    assert [each.split(",")[0] for each in browser.texts(".group")[:3]] == [
        "Rank 0", "Rank 1", "Rank 2"]
    browser.press("/")
    browser.type("nccl")
    browser.press("Enter")
    assert timeline.facts["Held up by"].startswith("rank 2, for ")
    assert timeline.facts["Collective"] == "allreduce of 3 ranks"


def oklab(colour):
    def mix(rows, values):
        return [sum(weight * value for weight, value in zip(row, values)) for row in rows]
    cones = mix([(.4122, .5363, .0514), (.2119, .6807, .1074), (.0883, .2817, .6300)], colour)
    return mix([(.2105, .7936, -.0041), (1.9780, -2.4286, .4506), (.0259, .7828, -.8087)],
               [each ** (1 / 3) for each in cones])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_categories_can_be_told_from_each_other_and_from_the_page(rtl, browser, tmp_path, scheme):
    made = MadeTrace()
    names = ("nccl flash gemm conv moe mamba silu reduce norm softmax pool quant adam topk gather "
             "own").split()
    for index, name in enumerate(names, 1):
        made.kernel(name, index * 10**6, index * 10**6 + 500_000)
    made.copy(10**5, 10**6, 4096, target=0)
    rtl("report", made.save(tmp_path / "t.db"), "-o", "page.html")
    browser.emulate(scheme=scheme)
    browser.open(tmp_path / "page.html")
    page, *colours = [
        [((int(each) / 255 + .055) / 1.055) ** 2.4 for each in re.findall(r"\d+", colour)]
        for colour in browser.run(
            "[document.body, ...document.querySelectorAll('.chart-bars:not(:has(a)) .bar')]"
            ".map(each => getComputedStyle(each).backgroundColor)")]
    assert len(colours) == len(names) + 1
    assert min(math.dist(oklab(a), oklab(b)) for a, b in itertools.combinations(colours, 2)) > 0.09
    for colour in colours:
        darker, lighter = sorted(.2126 * r + .7152 * g + .0722 * b for r, g, b in (page, colour))
        assert (lighter + .05) / (darker + .05) >= 3
