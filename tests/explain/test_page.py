"""The report's page, in a real Chromium."""
import pytest

from support.browser import Browser, find_chromium
from support.made_trace import MadeTrace
from support.profile import Profile

pytestmark = pytest.mark.skipif(not find_chromium(), reason="needs chromium")

HOSTILE = ["<script>", "</script><script>window.ran = 1</script>", "<img src=x onerror='ran=1'>",
           "<!--", "a&amp;b"]
PAINTED = ("[...document.querySelectorAll('canvas')].map(canvas => canvas.getContext('2d')"
           ".getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))")


@pytest.fixture
def browser(tmp_path):
    return Browser(tmp_path / "profile")


def job_of(path, scale=1):
    """Two ranks, of which the second is late for each collective."""
    trace = MadeTrace()
    for step in range(12):
        for rank in range(2):
            now, place = step * 3_000_000 * scale, {"gpu": rank, "pid": rank + 1, "tid": rank + 1}
            for index, name in enumerate(HOSTILE, 1):
                end = now + index * 20_000 * scale * (1 + 3 * rank)
                trace.kernel(name, now, end, **place)
                now = end
            trace.kernel("ncclAllReduce", now, (step * 3_000_000 + 1_300_000) * scale, **place)
    return trace.save(path)


def test_the_page(rtl, browser, tmp_path):
    rtl("report", job_of(tmp_path / "<b>.db"), "-o", "report.html", "--output-csvs-dir", "csv")
    browser.open(tmp_path / "report.html")
    assert browser.texts("h1") == ["<b>.db"]
    assert browser.texts("h2") == [
        "Findings", "Timeline", "Time by category", "Step times",
        "How long after the first each rank reaches a collective", "Durations of the top kernels",
        "Sheets"]
    assert "One rank holds the others up" in browser.texts(".card b") and all(browser.run(PAINTED))
    assert sorted(browser.texts("nav button")) == sorted(
        path.stem for path in (tmp_path / "csv").iterdir())

    def shown_ms():
        shown = browser.run("document.querySelector('canvas').dataset.range")
        start, end = map(float, shown.split())
        return end - start

    whole = shown_ms()
    browser.click("button", "Zoom in")
    assert shown_ms() == pytest.approx(whole * 0.4)
    browser.click("button", "show the worst case")
    assert shown_ms() < whole * 0.2

    browser.click("nav button", "kernel_summary")
    browser.click("th", "name")
    names = browser.texts("td:first-child")
    assert sorted(names) == sorted([*HOSTILE, "ncclAllReduce"]) and names[0] == "ncclAllReduce"
    browser.click("th", "name")
    assert browser.texts("td:first-child") == names[::-1]
    browser.run("const box = document.querySelector('input'); "
                "box.value = '<SCRIPT>'; box.oninput()")
    assert sorted(browser.texts("td:first-child")) == sorted(HOSTILE[:2])
    assert browser.run("[typeof ran, document.images.length]") == ["undefined", 0]
    assert len(browser.seen("Network.requestWillBeSent")) == 1

    rtl("compare", job_of(tmp_path / "a.db"), job_of(tmp_path / "b.db", 2), "-o", "both.html")
    browser.open(tmp_path / "both.html")
    assert "What changed most" in browser.texts("h2") and "<script>" in browser.texts(".bars .name")


def test_pointing_names_the_kernel_of_that_lane(rtl, browser, tmp_path):
    made = MadeTrace()
    for name, start, stream in (("first", 0, 1), ("branch", 1000, 1), ("beside", 2000, 2)):
        made.kernel(name, 10_000 + start, 900_000 + start, queue=stream, stream=str(stream))
    rtl("report", made.save(tmp_path / "t.db"), "-o", "report.html")
    browser.open(tmp_path / "report.html")
    box = browser.run("const canvas = document.querySelector('canvas'); canvas.focus(); "
                      "canvas.getBoundingClientRect().toJSON()")
    middle, named = box["x"] + box["width"] / 2, []
    for lane in range(3):
        browser.send("Input.dispatchMouseEvent", type="mouseMoved", x=middle,
                     y=box["y"] + 44 * lane + 22)
        named.append(browser.texts("#tip")[0].split()[-1])
    assert named == ["first", "branch", "beside"]

    whole = browser.run("canvas.dataset.range")
    assert browser.run("canvas.dispatchEvent(new WheelEvent('wheel', {cancelable: true}))")
    assert browser.run("canvas.dataset.range") == whole
    browser.send("Input.dispatchKeyEvent", type="keyDown", key="w", code="KeyW")
    assert browser.run("canvas.dataset.range") != whole

    browser.click("nav button", "kernel_summary")
    browser.run("const field = document.querySelector('input'); "
                "field.value = '^b.*[eh]$'; field.oninput()")
    assert sorted(browser.texts("td:first-child")) == ["beside", "branch"]


def test_a_comparison_shows_what_got_slower_with_no_limit(rtl, browser, tmp_path):
    for name, scale in (("a.db", 1), ("b.db", 2)):
        made = MadeTrace()
        for start in range(10**6, 21 * 10**6, 10**6):
            made.kernel("faster", start, start + 600_000 // scale)
            made.kernel("slower", start + 600_000, start + 600_000 + 100_000 * scale)
        made.save(tmp_path / name)
    rtl("compare", "a.db", "b.db", "-o", "both.html")
    browser.open(tmp_path / "both.html")
    assert (browser.texts("h2")[0], browser.texts(".bars .name")[0]) == ("Regressions", "slower")


def test_the_heat_map_of_ranks_is_in_time_order(rtl, browser, tmp_path):
    """Two groups take turns, and rank 1 comes later each time."""
    for rank in range(2):
        made = Profile()
        made.header["distributedInfo"] = {"rank": rank, "world_size": 2}
        for turn in range(6):
            late_us = 10 * turn * rank
            made.kernel("ncclAllReduce", 100 - late_us, at=1000 * turn + late_us, **{
                "Collective name": "allreduce", "Process Group Name": str(turn % 2),
                "Process Group Ranks": "[0, 1]", "Group size": 2})
        made.save(tmp_path / f"rank{rank}.json")
    rtl("report", "collectives", "rank0.json", "rank1.json", "-o", "ranks.html")
    browser.open(tmp_path / "ranks.html")
    rows = browser.run("rowsOf(contents.charts.find(chart => chart.kind === 'heat').table)")
    assert [delay for rank, _, delay in rows if rank == 1] == list(range(0, 60_000, 10_000))


def test_a_real_profile_has_its_roofline(rtl, browser, corpus, tmp_path):
    rtl("report", corpus / "tracelens/mi300_resnet_train/trace.json.gz", "-o", "report.html")
    browser.open(tmp_path / "report.html")
    assert "Roofline" in browser.texts("h2") and all(browser.run(PAINTED))
    for name in browser.texts("nav button"):
        browser.click("nav button", name)
        assert browser.texts("th"), name
