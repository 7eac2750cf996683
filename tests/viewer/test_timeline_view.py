"""The timeline, in one file and from rtl view."""
import http.server
import json
import random
import threading

import pytest

from support.made_trace import MadeTrace
from support.viewing import HOSTILE, STEPS, shown_time

START = 10**6  # of made traces


def overlapping_kernels(path, count=120):
    """On three streams, with the branches of a graph side by side in the last."""
    made, noise, kernels = MadeTrace(), random.Random(1), []
    for stream, row in (1, 0), (2, 0), (3, 0), (3, 1):
        for index in range(count // 4):
            start = index * 100_000 + (noise.randrange(9000) if stream == 2 else row * 20_000)
            end = start + noise.randrange(60_000, 75_000)
            kernels.append((f"k{len(kernels)}", start, end, stream, row))
    for name, start, end, stream, _ in kernels:
        made.kernel(name, START + start, START + end, queue=stream, stream=str(stream))
    return made.save(path), kernels


def test_pointing_names_the_right_kernel(page_of, browser, timeline, tmp_path):
    trace, kernels = overlapping_kernels(tmp_path / "t.db")
    browser.open(page_of(trace) + "#tab=timeline")
    xs = timeline.x_of(*((start + end) / 2 for _, start, end, *_ in kernels))
    ys = {(stream, row): timeline.y_of(f"Stream {stream}", row)
          for stream, row in {each[3:] for each in kernels}}
    assert [browser.point(x, ys[each[3:]]).split(" at ")[0] for x, each in zip(xs, kernels)] == [
        f"{name}\n{shown_time(end - start)}" for name, start, end, *_ in kernels]
    assert browser.point(*timeline.x_of(90_000), ys[1, 0]) == ""


def test_it_opens_on_the_work_that_was_selected(rtl, trace, browser, timeline, tmp_path):
    rtl("report", trace, "--start", "20ms", "-o", "page.html")
    browser.open((tmp_path / "page.html").as_uri() + "#tab=timeline")
    assert timeline.time == pytest.approx([20e6, 22.5e6], abs=0.3e6)
    browser.press("0")
    assert timeline.time[0] == 0


def test_there_is_a_lane_for_each_thing(page_of, trace, browser):
    browser.open(page_of(trace) + "#tab=timeline")
    assert browser.texts(".names .group, .names .lane") == [
        "Steps", "GPU 0", "Stream 0", "Stream 1", "Memory in use", "Process 9", "Ranges 9",
        "Thread 9", "Python 9"]


def test_a_kernel_tells_its_shape_launch_wait_and_stack(page_of, trace, browser, timeline):
    browser.open(page_of(trace) + "#tab=timeline&time=0,4000000")
    browser.click_at(*timeline.x_of(500_000), timeline.y_of("Stream 0"))
    assert timeline.facts.items() >= {
        "Operator": "aten::mm", "Inputs": "4096 × 4096 BFloat16\n4096 × 4096 BFloat16",
        "Grid": "77824 × 1 × 1 work-items", "Workgroup": "256 × 1 × 1", "Bound by": "arithmetic",
        "Computes": f"{2 * 4096**3 / 1.5e9:.2f} TFLOPS/s", "Launched by": "hipLaunchKernel",
        "Launched at": "14 µs, 16.0 µs earlier", "In range": "ProfilerStep#0",
        "Waited for": "its launch; its stream was free"}.items()
    assert browser.texts(".stack li") == ["aten::mm", "train.py(7): forward"]
    assert browser.texts("#selection .keys > span")[-2:] == ["Step 0", "On the critical path"]

    browser.press("ArrowRight")
    assert (timeline.selected, timeline.facts["Which was"]) == (HOSTILE[0], "Cijk_gemm")
    browser.click("#selection button", "Cijk_gemm")
    assert timeline.selected == "Cijk_gemm"
    browser.run("new Promise(done => { addEventListener('popstate', done); history.back(); })")
    browser.settle()
    assert timeline.selected == HOSTILE[0]
    browser.press("ArrowDown")
    assert timeline.selected == "elementwise_beside"
    assert browser.texts("#selection .keys > span")[-1] == "Not on the critical path"


def totals_shown(browser):
    cells = browser.texts("#selection td")
    return {cells[at]: (int(cells[at + 2]), cells[at + 3]) for at in range(0, len(cells), 7)}


def test_dragging_totals_a_range(page_of, rtl, trace, browser, timeline):
    browser.open(page_of(trace) + "#tab=timeline")
    left, right = timeline.x_of(4_500_000, 14_000_000)
    browser.drag((left, timeline.ruler_y), (right, timeline.ruler_y))
    start, end = browser.url.split("area=")[1].split("&")[0].split(",")
    assert (int(start), int(end)) == pytest.approx((4_500_000, 14_000_000), abs=25_000)
    rows = json.loads(rtl("query", trace, "--json", f"--start={start}ns", f"--end={end}ns",
                          "select name, count(*), sum(duration_ns) from kernels "
                          "where name not like 'void%' group by name").out)["rows"]
    assert totals_shown(browser).items() > {
        name: (calls, shown_time(ns)) for name, calls, ns in rows}.items()
    low, high = int(start) + START, int(end) + START
    ((busy,),) = json.loads(rtl("query", trace, "--json",
                                f"select busy(max(start_ns, {low}), min(end_ns, {high})) from "
                                f"kernels where end_ns > {low} and start_ns < {high}").out)["rows"]
    assert timeline.facts["GPU 0"].startswith(f"busy for {shown_time(busy)} ")

    browser.drag((left, timeline.y_of("Stream 1")), (right, timeline.y_of("Stream 1")))
    assert totals_shown(browser) == {"elementwise_beside": (3, "2.10 ms")}


def test_search_jumps_from_match_to_match(page_of, trace, browser, timeline):
    browser.open(page_of(trace) + "#tab=timeline")
    browser.press("/")
    browser.type("^cijk.*m$")
    starts = []
    for key in *["Enter"] * (STEPS + 1), "Shift+Enter":
        browser.press(key)
        starts.append(browser.texts("#selection .keys > span")[1].split(" from ")[1])
    each_step = ["30 µs", *(f"{4 * step}.030 ms" for step in range(1, STEPS))]
    assert starts == [*each_step, each_step[0], each_step[-1]]
    assert browser.text("#matches") == f"{STEPS} matches"
    for typed, found in ("Epilogue<Gelu>, 4>(float*", "6 matches"), ("absent", "No matches"):
        browser.type(typed)
        browser.press("Enter")
        assert browser.text("#matches") == found


def test_the_critical_path_dims_the_rest(page_of, trace, browser, timeline):
    def opacities():
        box, (x,) = browser.box(".lanes canvas"), timeline.x_of(4_700_000)
        return [browser.run("document.querySelector('.lanes canvas').getContext('2d').getImageData("
                            f"{x - box['x']}, {timeline.y_of(lane) - box['y']}, 1, 1).data[3]")
                for lane in ("Stream 0", "Stream 1")]

    browser.open(page_of(trace) + "#tab=timeline")
    assert opacities() == [255, 255]
    browser.click("label", "Critical path")
    on_path, beside = opacities()
    assert on_path == 255 and beside < 80
    assert browser.point(*timeline.x_of(4_700_000), timeline.y_of("Critical path")).startswith(
        "Kernels: Cijk_gemm\n1.50 ms")


def test_keys_and_wheel_move_as_in_perfetto(page_of, trace, browser, timeline):
    browser.emulate(height=400)
    browser.open(page_of(trace) + "#tab=timeline")
    whole, y = timeline.time, timeline.y_of("Stream 0")
    (x,) = timeline.x_of(6_000_000)
    browser.point(x, y)
    browser.press("w", "w", "w")
    zoomed = timeline.time
    assert timeline.length < whole[1] / 2 and timeline.x_of(6_000_000) == pytest.approx([x], abs=2)
    browser.press("d")
    assert timeline.time[0] > zoomed[0]
    browser.press("a")
    assert timeline.time == pytest.approx(zoomed)
    browser.drag((x, y), (x - 100, y), "Shift")
    assert timeline.x_of(6_000_000) == pytest.approx([x - 100], abs=2)
    browser.press("s", "s", "s", "s")
    assert timeline.time == whole

    browser.wheel(x, y, -100, "Control")
    zoomed = timeline.time
    assert timeline.length < whole[1]
    browser.wheel(x, y, 100)
    browser.run("new Promise(function look(done) { document.querySelector('.lanes').scrollTop + "
                "scrollY ? done() : setTimeout(look, 10, done); })")
    assert timeline.time == zoomed


def test_the_url_restores_the_view(page_of, trace, browser, timeline):
    url = page_of(trace)
    browser.open(url + "#tab=timeline")
    browser.press("w", "w", "d")
    browser.click_at(*timeline.x_of(12_400_000), timeline.y_of("Stream 1"))
    browser.click("label", "Critical path")
    shown, panel = timeline.time, browser.text("#selection")
    browser.open(browser.url)
    assert timeline.time == pytest.approx(shown, abs=1) and browser.text("#selection") == panel
    assert "Critical path" in browser.texts(".lane") and timeline.selected == "elementwise_beside"
    browser.open(url + "#tab=timeline&time=9,x&event=1,2&lane=99&area=&flip=,z&run=")
    assert timeline.time[0] == 0 and not browser.texts("[role=alert]")


def many_kernels(path, count=45_000):
    made = MadeTrace()
    made.kernel("first", START, START + 400)
    made.execute(f"""
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count - 1})
      INSERT INTO rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id)
      SELECT 1 + i, gpuId, queueId, start + 1000 * i, end + 1000 * i, description_id, opType_id
      FROM n, rocpd_op""")
    return made.save(path)


def test_a_file_says_where_it_holds_less(rtl, browser, tmp_path):
    rtl("report", "events", many_kernels(tmp_path / "a long.db").name, "-o", "page.html")
    browser.open(tmp_path / "page.html")
    for tab, lack in (("Summary", "45,000 events"), ("Timeline", "joins 45,000 GPU events into"),
                      ("Sheets", "the first 20,000 of this sheet's 45,000 rows")):
        browser.click("header a", tab)
        assert lack in browser.text(".less")
        assert browser.texts(".less code") == ["rtl view 'a long.db'"]


def test_the_server_has_every_event_of_a_trace_that_stays_in_its_file(serve, browser, timeline,
                                                                      tmp_path):
    browser.open(serve(many_kernels(tmp_path / "long.db"), "--max-events", 2000).url)
    assert "45,000 events are too many to analyse at once" in browser.text(".part")
    browser.click("a", "Choose another range")
    (x,), y = timeline.x_of(40_000_000), timeline.y_of("Queue 0")
    assert "events in" in browser.point(x, y)
    browser.click_at(x, y)
    browser.click_at(*timeline.x_of(timeline.time[0] // 1000 * 1000 + 20_200), y)
    assert timeline.selected == "first" and "Shape" in browser.texts("#selection h3")

    browser.press("Escape")
    browser.click("button", "Total")
    calls = totals_shown(browser)["first"][0]
    browser.click("button", "Analyse this range")
    browser.click("header a", "Sheets")
    assert browser.texts("td")[:2] == ["first", str(calls)] and "Undo" in browser.text(".part")


class Perfetto(http.server.BaseHTTPRequestHandler):
    """Answers a ping as Perfetto does, and posts the trace that it is given."""
    PAGE = b"""<link rel=icon href=data:,><script>onmessage = ({data, source}) => data === 'PING' ?
      source.postMessage('PONG', '*') : fetch('/', {method: 'POST', body: data.perfetto.buffer})
      </script>"""

    def do_GET(self):
        self.server.referrers.append(self.headers["Referer"])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.PAGE)

    def do_POST(self):
        self.server.path.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()
        self.server.has_trace.set()


def test_a_range_is_handed_to_perfetto(serve, rtl, trace, browser, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Perfetto) as mock:
        mock.path, mock.has_trace, mock.referrers = tmp_path / "got.pftrace", threading.Event(), []
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        server = serve(trace, "--perfetto-url", f"http://127.0.0.1:{mock.server_port}/")
        browser.open(server.url + "#tab=timeline&area=4000000,12000000")
        browser.click("button", "Open this range in Perfetto")
        assert mock.has_trace.wait(60)
        mock.shutdown()
    browser.send("Page.bringToFront")
    assert mock.referrers == [None]
    assert json.loads(rtl("query", "got.pftrace", "select count(*) from kernels", "--json").out)[
        "rows"] == [[2 * 9]]
