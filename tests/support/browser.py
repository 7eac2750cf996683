"""Drives a headless Chromium over its debugging pipe, with real events of the mouse and keys."""
import base64
import json
import os
import shutil
import signal
import subprocess

from .build import REPOSITORY

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
AXE = REPOSITORY / "node_modules/axe-core/axe.min.js"
MODIFIERS = {"Alt": 1, "Control": 2, "Shift": 8}
KEY_NUMBERS = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "End": 35, "Home": 36, "ArrowLeft": 37,
               "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}

# The page marks what is loading as busy.
SETTLED = """new Promise((done, fail) => {
  let calm = 0;
  const deadline = performance.now() + 60000;
  (function look() {
    calm = document.querySelector('#view') && !document.querySelector('[aria-busy]') ? calm + 1 : 0;
    if (calm > 2) done();
    else if (performance.now() > deadline) fail(new Error('the page stays busy'));
    else requestAnimationFrame(look);
  })();
})"""


def find_chromium():
    return shutil.which(os.environ.get("RTL_CHROMIUM", "chromium"))


class Browser:
    """Each method that acts waits until the page is at rest, and fails on a console error."""

    def __init__(self, profile):
        theirs_in, ours_out = os.pipe()
        ours_in, theirs_out = os.pipe()
        self._process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{theirs_in} 4>&{theirs_out}', "-", find_chromium(),
             *FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else []),
             f"--user-data-dir={profile}"], pass_fds=(theirs_in, theirs_out),
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
        os.close(theirs_in)
        os.close(theirs_out)
        self._out, self._in, self._unread = open(ours_out, "wb", 0), open(ours_in, "rb", 0), b""
        self.events, self._session = [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        self.emulate()

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._out.close()
        self._in.close()

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._in.read(1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        self._out.write(json.dumps({"id": 1, "method": method, "params": params,
                                    **self._session}).encode() + b"\0")
        while "id" not in (message := self._receive()):
            pass
        assert "error" not in self.events.pop(), message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def errors(self):
        logged = [each for each in self.seen("Log.entryAdded") if each["entry"]["level"] == "error"]
        return logged + self.seen("Runtime.exceptionThrown") + self.seen("Runtime.consoleAPICalled")

    def emulate(self, width=1400, scheme="light", height=900):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, place):
        """A path or a URL, loaded anew even if only its fragment differs."""
        for url in "about:blank", place if isinstance(place, str) else place.as_uri():
            self.events.clear()
            self.send("Page.navigate", url=url)
            while not self.seen("Page.loadEventFired"):
                self._receive()
        self.settle()

    def run(self, script):
        result = self.send("Runtime.evaluate", expression=script, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in result and not self.errors(), (result, self.errors())
        return result["result"].get("value")

    def settle(self):
        self.run(SETTLED)

    @property
    def url(self):
        """Once the page has had time to write it."""
        return self.run("new Promise(done => setTimeout(() => done(location.href), 200))")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        ".map(each => each.textContent)")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def box(self, selector, text=None):
        """Of the first such element that shows, after scrolling to it."""
        return self.run(f"""{{
          const found = [...document.querySelectorAll({json.dumps(selector)})].find(each =>
            each.checkVisibility() && [null, each.textContent].includes({json.dumps(text)}));
          found.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
          found.getBoundingClientRect().toJSON();
        }}""")

    def mouse(self, kind, x, y, held="", **more):
        self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y,
                  modifiers=MODIFIERS.get(held, 0), **more)

    def point(self, x, y):
        """Returns what the tooltip then says."""
        self.mouse("mouseMoved", x, y)
        return self.text("#tip:not([hidden])")

    def drag(self, start, end, held=""):
        self.mouse("mouseMoved", *start)
        self.mouse("mousePressed", *start, held, button="left", clickCount=1)
        if end != start:
            self.mouse("mouseMoved", *end, held, button="left", buttons=1)
        self.mouse("mouseReleased", *end, held, button="left", clickCount=1)
        self.settle()

    def click_at(self, x, y):
        self.drag((x, y), (x, y))

    def click(self, selector, text=None):
        box = self.box(selector, text)
        self.click_at(box["x"] + min(box["width"] / 2, 20), box["y"] + min(box["height"] / 2, 8))

    def wheel(self, x, y, down, held=""):
        self.mouse("mouseWheel", x, y, held, deltaX=0, deltaY=down)
        self.settle()

    def _strike(self, chord):
        held, _, key = chord.rpartition("+")
        code = f"Key{key.upper()}" if key.isalpha() and len(key) == 1 else \
            f"Digit{key}" if key.isdigit() else key
        text = "" if held == "Control" else "\r" if key == "Enter" else key if len(key) == 1 else ""
        number = KEY_NUMBERS.get(key) or (ord(key.upper()) if key.isalnum() else 0)
        for kind in "keyDown", "keyUp":
            self.send("Input.dispatchKeyEvent", type=kind, key=key, code=code, text=text,
                      windowsVirtualKeyCode=number, modifiers=MODIFIERS.get(held, 0))

    def press(self, *chords):
        """Such as "w", "Enter" or "Shift+Tab"."""
        for chord in chords:
            self._strike(chord)
            self.settle()

    def type(self, text):
        """In place of what the field has."""
        self._strike("Control+a")
        self.send("Input.insertText", text=text)
        self.settle()

    def tab_to(self, selector, text=None, chord="Tab"):
        """Fails unless the Tab key reaches it."""
        for _ in range(400):
            self._strike(chord)
            if self.run(f"document.activeElement.matches({json.dumps(selector)}) && "
                        f"[null, document.activeElement.textContent].includes({json.dumps(text)})"):
                return
        raise AssertionError(f"Tab never reaches {selector} {text or ''}")

    def serious_violations(self):
        """By axe-core."""
        if not self.run("'axe' in window"):
            self.run(f"{AXE.read_text()};0")
        return self.run("""axe.run({resultTypes: ['violations']}).then(({violations}) => violations
          .filter(each => ['serious', 'critical'].includes(each.impact))
          .map(each => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`))""")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
