"""From the first screen to a kernel's cause, by mouse and by keyboard, on each kind of screen."""
import pytest

from support.browser import AXE
from support.viewing import HOSTILE, shown_time

SCREENS = [(1400, "light"), (1400, "dark"), (400, "light"), (400, "dark")]
WIDER_THAN_SCREEN = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
PAINTED = ("[...document.querySelectorAll('canvas')].every(canvas => canvas.getContext('2d')"
           ".getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))")


class Mouse:
    def __init__(self, browser):
        self.use = self.enter = browser.click


class Keyboard:
    def __init__(self, browser):
        self.browser, self.enter = browser, browser.tab_to

    def use(self, selector, text=None):
        self.browser.tab_to(selector, text, "Shift+Tab" if selector == "header a" else "Tab")
        self.browser.press("Enter")


@pytest.mark.parametrize("hand", [Mouse, Keyboard])
@pytest.mark.parametrize("width, scheme", SCREENS)
def test_from_a_finding_to_its_cause(serve, sheets_of, trace, browser, timeline, hand, width,
                                     scheme):
    sheets, user = sheets_of("report", trace), hand(browser)
    browser.emulate(width, scheme)
    browser.open(serve(trace).url)
    place = [row["rule"] for row in sheets["findings"]].index("below_roofline") + 1

    user.use(f".card:nth-child({place}) a", "Show the worst case")
    gemm = next(row for row in sheets["unified_perf_summary"] if row["name"] == "aten::mm")
    assert timeline.selected == "Cijk_gemm"
    assert timeline.facts["Reaches"] == f"{gemm['Pct Roofline_mean']:.1f}% of its roofline"
    user.use("#selection button", "hipLaunchKernel")
    assert timeline.selected == "hipLaunchKernel"

    user.enter("input[type=search]")
    browser.type("<SCRIPT>")
    browser.press("Enter")
    assert (timeline.selected, browser.text("#matches")) == ("<script>", "12 matches")

    user.use("header a", "Flame graph")
    user.use("a", "By stack")
    browser.press("ArrowDown", "ArrowDown")
    assert browser.text(".chosen span").startswith("train.py(7): forward: ")

    user.use("header a", "Sheets")
    user.use("td button", "Cijk_gemm")
    assert f"{sheets['kernel_summary'][0]['Count']} — its dispatches" in browser.texts(".opened dd")

    user.use("header a", "What if")
    user.enter("input[name=what]")
    browser.type("GEMM")
    browser.press("Enter")
    predicted = sheets_of("report", trace)["steps"][0]["length_us"] * 1000 - 750_000
    assert browser.texts("#answer .number")[-1] == shown_time(predicted)

    user.use("header a", "SQL")
    browser.type("select name from kernels where name like '<%' group by name")
    user.use("button", "Run")
    assert sorted(browser.texts("td")) == sorted(HOSTILE[:4])
    assert browser.run("[typeof ran, document.images.length]") == ["undefined", 0]


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: run scripts/setup.sh test")
@pytest.mark.parametrize("width, scheme", SCREENS)
def test_every_view_fits_and_is_accessible(serve, trace, browser, width, scheme):
    browser.emulate(width, scheme)
    url = serve(trace).url
    browser.open(url)
    for view in ("", "tab=timeline&event=30000,1500000&path=1", "tab=timeline&area=0,9000000",
                 "tab=flame", "tab=sheets&row=0", "tab=sql&sql=select 1", "tab=sql&sql=wrong",
                 "tab=whatif&graph=1"):
        browser.run(f"location.hash = {view!r}")
        browser.settle()
        assert browser.serious_violations() == [], view
        assert browser.run(PAINTED) and not browser.run(WIDER_THAN_SCREEN), view


def test_a_real_profile_in_every_view(page_of, corpus, browser):
    browser.open(page_of(corpus / "tracelens/mi300_qwen/trace.json.gz"))
    assert {"Roofline", "Memory in use"} <= set(browser.texts("h2")) and browser.run(PAINTED)
    browser.click("a", "Show the worst case")
    assert browser.text("#selection > h2") == "attn_fwd"
    assert "aten::_flash_attention_forward" in browser.texts(".stack li")
    for tab in browser.texts("header a"):
        browser.click("header a", tab)
        assert browser.run(PAINTED) and not browser.texts("[role=alert]"), tab
