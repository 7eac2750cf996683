"""Names and files that are meant to cost time, to be misread, or to drive a terminal."""
import json
import os
import pty
import re
import string
import uuid

import pytest

from support import process
from support.made_trace import MadeTrace

QUICKLY = 10  # seconds; the faults took minutes
ESCAPES = "x\x1b[2J\x07\x9b31m\x7f"


def doubling(template, levels):
    """Template arguments of which each is the one before it, twice."""
    digits = string.digits + string.ascii_uppercase
    return "".join(f"S{digits[template]}_IS{digit}_S{digit}_E"
                   for digit in digits[template + 1:][:levels])


BOMBS = [f"_Z1fI1AIiiE{doubling(0, 35)}Evv", f"_Z1fDp1BI1AIiiE{doubling(0, 35)}E"]


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_name_past_the_limit_stays_mangled(rtl, save_steps, bomb):
    modest = f"_Z1fI1AIiiE{doubling(0, 1)}Evv"
    save_steps(change=lambda made: [made.kernel(name, 1, 2) for name in (bomb, modest)])
    rows = json.loads(rtl("summary", "trace.db", "--json", timeout=QUICKLY).out)["top_kernels"]
    assert {row["name"] for row in rows} == {
        "gemm", bomb, "void f<A<int, int>, A<A<int, int>, A<int, int> > >()"}


@pytest.mark.parametrize("bomb", BOMBS)
def test_in_the_tracer_too(standin, bomb):
    run = standin.trace("named", bomb, options=["--kernel-include-regex", "^_Z1f"], timeout=QUICKLY)
    assert run.query("SELECT name FROM rtl_kernel") == [(bomb,)]


@pytest.mark.parametrize("command, name, text, cause", [
    ("trace -i FILE true", "jobs.yaml", "[" * 200_000, "nested over 16"),
    ("trace -i FILE true", "jobs.yaml", "jobs: " + "{a: " * 200_000, "nested over 16"),
    ("trace -i FILE true", "jobs.yaml", "".join(f"- &a{i} 1\n" for i in range(90_000)), "anchors"),
    ("trace -i FILE true", "jobs.yaml", "".join(f"a{i}: 1\n" for i in range(90_000)), "keys"),
    ("trace -i FILE true", "jobs.json", "[" * 200_000, "nested over 1000"),
    ("trace -i FILE true", "jobs.json", json.dumps({"jobs": [{}] * 200_000}), "1000 jobs"),
    ("explain trace.db --gpu-arch-json-path FILE", "gpu.json", '{"a":' * 200_000,
     "nested over 1000")], ids=range(7))
def test_a_file_past_a_limit_is_refused_at_once(rtl, save_steps, tmp_path, command, name, text,
                                                cause):
    save_steps()
    (tmp_path / name).write_text(text)
    result = rtl(*command.replace("FILE", name).split(), status=None, timeout=QUICKLY)
    assert result.status in (1, 2) and result.err.count("\n") == 1 and cause in result.err


@pytest.mark.parametrize("names", [
    ["_x000D_", "a_x0041_x0042_", "_x005F_", "_x0041\x01", "TRUE", "FALSE", "nan", "'=a", " =b",
     "<r>c</r>"], ["007", "1e3"]])
@pytest.mark.parametrize("option, report", [("-o", "a.xlsx"), ("--output-csvs-dir", "a")])
def test_names_come_back_from_a_report_as_they_were(rtl, tmp_path, names, option, report):
    for file, us in ("old.db", 10), ("new.db", 20):
        made = MadeTrace()
        for place, name in enumerate(names, 1):
            made.kernel(name, 10**6 * place, 10**6 * place + 1000 * us)
        made.save(tmp_path / file)
    rtl("report", "kernels", "old.db", option, report)
    sheets = json.loads(rtl("compare", report, "new.db", "--json", "-n", "0").out)["sheets"]
    assert sorted(row["name"] for row in sheets["changed"]) == sorted(names)


def on_a_terminal(build, folder, command):
    """What the command shows, less rtl's own way of clearing a line of progress."""
    ours, theirs = pty.openpty()
    job = process.Process([build.rtl, *command.split()], cwd=folder, env=build.environment(),
                          stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            shown += terminal.read(1 << 16)
    return job.wait().status, shown.decode().replace("\r\x1b[K", "").replace("\r\n", "\n")


@pytest.fixture
def hostile(save_steps):
    def add(made):
        made.kernel(ESCAPES, 10**7, 10**8, launch=10**7,
                    call=made.call(ESCAPES, 10**7 - 9, 10**7 + 9, args=ESCAPES),
                    marker=made.marker(ESCAPES, 10**7 - 99, 10**8))
        made.lose(9, ESCAPES)
        made.insert("rtl_note", pid=0, text=ESCAPES)
        made.insert("rtl_gpu", gpuId=0, architecture=ESCAPES, product=ESCAPES, pci="", uuid="",
                    computeUnits=1)
        made.insert("rocpd_metadata", tag="rtl::hostname", value=ESCAPES)
    save_steps(change=add)
    save_steps("plain.db")


@pytest.mark.parametrize("command", [
    "convert -f csv -o -", "convert -o -", "convert -f rocprofv3 -o -", "summary --by range",
    "summary --json", "info", "info --json", "report -o -", "report --json", "explain",
    "report --output-md-path -", "compare plain.db", "diff trace.db", "replay", "merge -o a.db"])
def test_no_text_drives_a_terminal(build, hostile, tmp_path, command):
    status, shown = on_a_terminal(build, tmp_path, f"{command} trace.db")
    assert status == 0 and ("2J" in shown or command == "explain")
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", shown)


@pytest.mark.parametrize("form", ["pftrace", "rpd", "rocpd"])
def test_nor_does_a_binary_format(build, hostile, tmp_path, form):
    status, shown = on_a_terminal(build, tmp_path, f"convert trace.db -f {form} -o -")
    assert status == 1 and "is a terminal" in shown


@pytest.mark.parametrize("text_of, shared", [
    (lambda i: f"request {uuid.UUID(int=i * 0x9e3779b97f4a7c15f39cc0605cedc835 % 2**128)}",
     "request #-#-#-#-#"),
    (lambda i: "say " + "".join("ghijklmnop"[int(digit)] for digit in str(i)), "(other ranges)")])
def test_ranges_with_ids_are_one_operator(report_on, tmp_path, text_of, shared):
    made, count = MadeTrace(), 12_000
    texts = [*map(text_of, range(count)), "layer 1", "layer 2"]
    for place, text in enumerate(texts, 1):
        start = 10**6 * place
        made.kernel("gemm", start + 9, start + 1009, launch=start + 5,
                    marker=made.marker(text, start, start + (900 if place <= count else 9000)))
    report = report_on(made.save(tmp_path / "trace.db"))
    assert dict(report.columns("ops_summary", "name", "Count")) == {
        shared: count, "layer 1": 1, "layer 2": 1}
    assert f"{len(texts)} different texts" in report.remarks
