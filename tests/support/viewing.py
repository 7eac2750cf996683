"""A run with something for every view of the page, and ways to look at its timeline."""
import json
import signal
import urllib.parse
import urllib.request
from decimal import ROUND_HALF_UP, Decimal

from .process import Process, wait_until
from .profile import Profile

HOSTILE = ["<script>", "</script><script>window.ran = 1</script>", "<img src=x onerror='ran=1'>",
           "<!--", "a&amp;b"]
TWINS = [f"void model::layers::fused_block_with_a_long_name<model::Tile<128, 128, 64>, "
         f"model::Epilogue<{kind}>, 4>(float*)" for kind in ("Gelu", "Relu")]
STEPS, STEP_US = 6, 4000
RULER, ROW = 26, 24  # pixels


def training_run(gemm_us=1500):
    """Each step has a GEMM far below its roofline, work beside it, a wait, and an idle host."""
    made = Profile()
    made.header["deviceProperties"] = [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}]
    correlations = iter(range(1, 1000))

    def launch(operator, at, kernel, start, us, stream=0, **args):
        correlation = next(correlations)
        made.add("cpu_op", operator, at, 12, **args)
        made.add("cuda_runtime", "hipLaunchKernel", at + 4, 5, correlation=correlation)
        made.add("kernel", kernel, start, us, device=0, stream=stream, correlation=correlation,
                 grid=[304, 1, 1], block=[256, 1, 1]).update(pid=0, tid=stream)
        return start + us + 2

    for step in range(STEPS):
        now = 1000 + step * STEP_US
        made.add("user_annotation", f"ProfilerStep#{step}", now, STEP_US)
        made.add("python_function", "train.py(7): forward", now + 1, 400)
        free = launch("aten::mm", now + 10, "Cijk_gemm", now + 30, gemm_us, **{
            "Input Dims": [[4096, 4096]] * 2, "Input type": ["c10::BFloat16"] * 2,
            "Input Strides": [[4096, 1]] * 2, "Concrete Inputs": ["", ""]})
        launch("aten::relu", now + 30, "elementwise_beside", now + 50, 700, stream=1)
        for index, name in enumerate([*HOSTILE, *TWINS]):
            free = launch("custom::op", now + 50 + 20 * index, name, free, 100 + 10 * index)
        made.add("cuda_runtime", "hipDeviceSynchronize", now + 500, free + 3 - now - 500)
        made.add("cpu_instant_event", "[memory]", now + 11, 0, **{
            "Bytes": 1 << 20, "Addr": step + 1, "Total Allocated": (step + 1) << 20,
            "Total Reserved": 8 << 20, "Device Id": 0, "Device Type": 1})["ph"] = "i"
    return made


def shown_time(ns):
    """As the page rounds it."""
    unit = 0
    while unit < 3 and abs(ns) >= 999.5:
        ns, unit = ns / 1000, unit + 1
    decimals = 0 if not unit or abs(ns) >= 99.95 else 1 if abs(ns) >= 9.995 else 2
    rounded = Decimal(ns).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return f"{rounded} {['ns', 'µs', 'ms', 's'][unit]}"


def records(book, name):
    """The rows of a table in an answer of the server."""
    for heading, data in zip(book["contents"]["tables"], book["data"]):
        if heading["name"] == name:
            return [{column["name"]: data["texts"][cell[0]] if isinstance(cell, list) else cell
                     for column, cell in zip(heading["columns"], row)} for row in data["rows"]]
    return []


class Server:
    def __init__(self, build, folder, *arguments, **options):
        self.process = Process([build.rtl, "view", *arguments], cwd=folder, env=build.environment(),
                               **options)
        wait_until(lambda: "ssh" in self.process.err or self.process.popen.poll() is not None, 120)
        self.url = self.process.out.strip()
        assert self.url, self.process.err

    def get(self, question, **parameters):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}{question}?{urllib.parse.urlencode(parameters)}") as reply:
            return reply.read()

    def ask(self, question, **parameters):
        return json.loads(self.get(question, **parameters))

    def table(self, name, **scope):
        """Of the report."""
        tables = self.ask("report", **scope)["tables"]
        index = [table["name"] for table in tables].index(name)
        return records({"contents": {"tables": [tables[index]]},
                        "data": [self.ask("rows", table=index, **scope)]}, name)

    def stop(self):
        self.process.signal(signal.SIGINT)
        assert self.process.wait().status == 0


class Timeline:
    """Where things are on the timeline that a browser shows."""

    def __init__(self, browser):
        self.browser = browser

    @property
    def time(self):
        shown = self.browser.run("document.querySelector('.lanes canvas').dataset.time")
        return [float(each) for each in shown.split()]

    @property
    def length(self):
        start, end = self.time
        return end - start

    def x_of(self, *times):
        box, (start, end) = self.browser.box(".lanes canvas"), self.time
        return [box["x"] + round(box["width"]) * (time - start) / (end - start) for time in times]

    def y_of(self, lane, row=0):
        return self.browser.box(".lane", lane)["y"] + 10 + ROW * row

    @property
    def ruler_y(self):
        return self.browser.box(".lanes canvas")["y"] + RULER / 2

    @property
    def selected(self):
        return self.browser.text("#selection > h2")

    @property
    def facts(self):
        return dict(zip(self.browser.texts("#selection dt"), self.browser.texts("#selection dd")))
