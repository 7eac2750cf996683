"""Files beyond a stated limit are refused at once and in little memory; deep ones are read."""
import gzip
import json
import re
import resource
import sqlite3
import zipfile

import pytest

from support.made_trace import MadeTrace

MIB = 1 << 20


@pytest.fixture
def capped(rtl, build):
    def cap():
        resource.setrlimit(resource.RLIMIT_STACK, (MIB, MIB))
        if not build.sanitize:
            resource.setrlimit(resource.RLIMIT_AS, (1200 * MIB, 1200 * MIB))
    return lambda *words, status=1: rtl(*words, status=status, preexec_fn=cap, timeout=60)


def swollen(head, filler, mib):
    return gzip.compress(head) + gzip.compress(filler * (MIB // len(filler))) * mib


@pytest.mark.parametrize("content, cause", [
    (b'[{"ph": "X", "ts": 1, "args": {"a": ' + b"[" * 100_000, "nest"),
    (swollen(b'[{"ph": "X", "ts": 1, "name": "', b"a", 2000), "over the limit of 256 MB"),
    (swollen(b"Kernel_Name,Start_Timestamp,End_Timestamp\n", b"a", 2000), "over the limit"),
    (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"[]"))))), "4 times"),
    (gzip.compress(gzip.compress(swollen(b'[{"ph": "X", "ts": 1}', b" ", 1)) * 1 +
                   gzip.compress(swollen(b"", b" ", 1000)) * 1000), "expands")],
    ids=["nesting", "name", "row", "layers", "expansion"])
def test_beyond_a_limit(capped, tmp_path, content, cause):
    (tmp_path / "trace").write_bytes(content)
    message = capped("summary", "trace").err
    assert cause in message and message.count("\n") == 1


@pytest.mark.parametrize("command", ["report pytorch", "explain", "diff trace.json"])
def test_a_deep_call_tree(capped, profile, tmp_path, command):
    depth = 50_000
    for level in range(depth):
        profile.add("cpu_op", f"op{level % 9}", level - depth, 3 * depth - 2 * level)
    profile.kernel("gemm", 5)
    profile.save(tmp_path / "trace.json")
    assert json.loads(capped(*command.split(), "trace.json", "--json", status=0).out)["sheets"]


@pytest.mark.parametrize("view", [
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n",
    "SELECT 1 FROM rocpd_string a, " + ", ".join(f"many m{n}" for n in range(9)),
    "SELECT load_extension('x')"])
def test_a_database_whose_view_never_ends_or_runs_code(capped, tmp_path, view):
    path = MadeTrace().save(tmp_path / "trace.db")
    with sqlite3.connect(path) as database:
        database.executescript(
            "CREATE TABLE many AS SELECT * FROM sqlite_master; DROP TABLE rocpd_op; "
            f"CREATE VIEW x(i) AS {view}; CREATE VIEW rocpd_op AS SELECT i AS gpuId, i AS start, "
            "i AS end, 1 AS description_id FROM x")
    database.close()
    before = path.read_bytes()
    assert capped("summary", path).err.count("\n") == 1 and path.read_bytes() == before


def test_a_sheet_too_long_for_excel(rtl, build, tmp_path):
    rtl("long.xlsx", program=build.path / "tests/faults/long_sheet")
    with zipfile.ZipFile(tmp_path / "long.xlsx") as book:
        names, first, second = (book.read(f"xl/{part}.xml").decode() for part in (
            "workbook", "worksheets/sheet1", "worksheets/sheet2"))
    notes = [re.search('prompt="(.*?)"', sheet[-500:])[1] for sheet in (first, second)]
    assert re.findall('<sheet name="(.*?)"', names) == ["long", "long (2)"]
    assert first.count("<row ") == 1_048_576 and "<v>1048574</v>" in first[-500:]
    assert re.findall("<v>(.*?)</v>", second) == ["1048575", "1048576"]
    assert "Rows 1 to 1048575 of 1048577" in notes[0] and "next sheet" in notes[0]
    assert "Rows 1048576 to 1048577" in notes[1] and "next sheet" not in notes[1]
