"""Getting at the bytes: compression, encodings, folders, foreign files and SQLite's side files."""
import contextlib
import gzip
import json
import lzma
import random
import shutil
import sqlite3

import pytest

from reading import Reading, info, pick, refusal
from support.wire import zstd_frame


def chrome(count=1, name="é", **header):
    events = [{"ph": "X", "cat": "kernel", "name": name, "ts": 10 * n, "dur": 2, "pid": 0, "tid": 1}
              for n in range(count)]
    return json.dumps({**header, "traceEvents": events}, ensure_ascii=False)


TEXT = chrome(3)
BYTES = TEXT.encode()
WRAPPINGS = {
    "gzip": gzip.compress(BYTES),
    "gzip members": gzip.compress(BYTES[:50]) + gzip.compress(b"") + gzip.compress(BYTES[50:]),
    "padded gzip": gzip.compress(BYTES) + bytes(9000),
    "gzip twice": gzip.compress(gzip.compress(BYTES)),
    "zstd frames": zstd_frame(BYTES[:50]) + zstd_frame(BYTES[50:]),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "big-endian UTF-16": f"\ufeff{TEXT}".encode("utf-16-be"),
    "UTF-32": TEXT.encode("utf-32"),
    "gzipped UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "leading newlines": b"\n\r\n" + BYTES,
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_content_decides_and_not_the_name(rtl, tmp_path, wrapping):
    (tmp_path / "trace.db").write_bytes(WRAPPINGS[wrapping])
    trace = Reading(rtl, "trace.db")
    assert [each.name for each in trace.kernels] == ["é"] * 3
    assert trace.info["warnings"] == []


@pytest.mark.parametrize("encoding, bad", [("utf-8-sig", b"\xff"), ("utf-16", b"\0\xdc")])
def test_characters_are_whole_wherever_a_read_ends(rtl, tmp_path, encoding, bad):
    name = "é€😀" * 40_000
    encoded = chrome(3).replace("é", "?" + name).encode(encoding)
    (tmp_path / "trace").write_bytes(encoded.replace("?".encode(encoding)[-len(bad):], bad, 1))
    assert [each.name for each in Reading(rtl, "trace").kernels] == [
        "\ufffd" + name, "?" + name, "?" + name]


def test_a_cut_gzip_is_read_as_far_as_it_goes(rtl):
    packed = gzip.compress(chrome(20_000).encode())
    found = info(rtl, "-", input=packed[:len(packed) // 2])
    assert 8000 < found["kernels"] < 12_000
    assert "cut off" in found["warnings"][0]


def test_blocks_of_zeros_left_by_a_crash_end_the_file(rtl):
    found = info(rtl, "-", input=BYTES[:-30] + bytes(4096))
    assert found["kernels"] == 2
    assert "cut off" in found["warnings"][0]


def test_a_wrong_checksum_is_an_error(rtl):
    packed = bytearray(gzip.compress(chrome(20_000).encode()))
    packed[-6] ^= 1
    assert "compressed data is damaged" in refusal(rtl, "-", input=bytes(packed))


@pytest.mark.parametrize("content, words", [
    (b"", "is empty"), (gzip.compress(b" \n"), "is empty"), (b"\nhello\n", "not a trace"),
    (b"a,b\n1,2\n", "not a trace"), (random.Random(1).randbytes(999), "not a trace"),
    (lzma.compress(BYTES), "xz -dc"), (b"PK\3\4rest", "zip archive"),
    (b"NVIDIA Tegra Profiler Report", "nsys export"), (b"SQLite format 3\0", "cut off"),
    (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull")], ids=range(10))
def test_a_foreign_file_gets_one_line(rtl, tmp_path, content, words):
    (tmp_path / "file").write_bytes(content)
    line = refusal(rtl, "file")
    assert line.startswith("rtl: file: ") and words in line


def test_a_missing_file_and_an_unfinished_one(rtl, tmp_path):
    assert "No such file" in refusal(rtl, "trace.db")
    (tmp_path / "trace.db.partial").touch()
    assert "rtl recover trace.db" in refusal(rtl, "trace.db")


def create_rocprof(path, journal_mode="delete", rows=1):
    database = sqlite3.connect(path)
    database.executescript(f"PRAGMA journal_mode={journal_mode};"
                           "CREATE TABLE OPS (Name, BeginNs, EndNs)")
    database.executemany("INSERT INTO OPS VALUES ('k', 1, 3)", [()] * rows)
    database.commit()
    return contextlib.closing(database)


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("with_log", [False, True])
def test_a_wal_database_is_read_whole_and_left_untouched(rtl, tmp_path, with_log):
    kept, scratch = tmp_path / "kept ?#%", tmp_path / "scratch"
    kept.mkdir()
    scratch.mkdir()
    with create_rocprof(tmp_path / "live.db", "wal") as database:
        if not with_log:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        for suffix in ("", "-wal") if with_log else ("",):
            shutil.copy(tmp_path / f"live.db{suffix}", kept / f"trace.db{suffix}")
    before = contents_of(kept)
    assert info(rtl, kept / "trace.db", env={"TMPDIR": str(scratch)})["kernels"] == 1
    assert contents_of(kept) == before
    assert contents_of(scratch) == {}


def test_a_database_left_in_mid_transaction_reads_as_last_committed(rtl, tmp_path):
    kept = tmp_path / "kept"
    kept.mkdir()
    with create_rocprof(tmp_path / "live.db", rows=2000) as database:
        database.execute("PRAGMA cache_size=1")
        database.execute("UPDATE OPS SET EndNs = 9, Name = zeroblob(200)")
        for suffix in "", "-journal":
            shutil.copy(tmp_path / f"live.db{suffix}", kept / f"trace.db{suffix}")
    before = contents_of(kept)
    assert pick(info(rtl, kept / "trace.db"), "kernels", "kernel_ns") == (2000, 4000)
    assert contents_of(kept) == before


def test_a_cut_database_says_how_much_is_there(rtl, tmp_path):
    with create_rocprof(tmp_path / "whole.db", rows=5000):
        content = (tmp_path / "whole.db").read_bytes()
    assert f"has 9000 of its {len(content)} bytes" in refusal(rtl, "-", input=content[:9000])


@pytest.mark.parametrize("view", [
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n",
    "SELECT a.EndNs FROM OPS a, OPS b, OPS c, OPS d"], ids=["recursive", "product"])
def test_an_endless_view_is_stopped(rtl, tmp_path, view):
    with create_rocprof(tmp_path / "trace.db", rows=1000) as database:
        database.execute(f"CREATE VIEW COPY AS SELECT count(*) AS BeginNs FROM ({view})")
    assert "recursive or does not end" in refusal(rtl, "trace.db")


def test_a_database_of_something_else(rtl, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE people (name)")
    assert "no tables of a trace" in refusal(rtl, "other.db")


def test_a_folder_is_read_in_its_fullest_format_only(rtl, tmp_path):
    run = tmp_path / "run"
    (run / "pieces").mkdir(parents=True)
    with create_rocprof(run / "results.db", rows=2):
        pass
    for name in "results.json", "pieces/step1.json":
        (run / name).write_text(chrome(2))
    (run / "settings.json").write_text('{"batch": 8}')
    assert pick(info(rtl, "run"), "format", "kernels", "warnings") == ("rocprof-v1-db", 2, [])
    (run / "other.json").write_text(chrome())
    assert "such as other.json" in info(rtl, "run")["warnings"][0]


def test_ranks_are_joined_on_one_clock_and_machines_keep_their_gpus(rtl, tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    for rank, host in enumerate("abb"):
        (run / f"rank{rank}.json").write_text(
            chrome(name=f"rank{rank}", baseTimeNanoseconds=10**18 + rank * 5, host_name=host))
    (run / "rank0.json.gz").write_bytes(gzip.compress((run / "rank0.json").read_bytes()))
    trace = Reading(rtl, "run")
    assert ([(each.name, each.start, each.args["device"]) for each in trace.kernels]
            == [("rank0", 0, 0), ("rank1", 5, 100), ("rank2", 10, 100)])
    assert any("3 traces" in warning for warning in trace.info["warnings"])


@pytest.mark.parametrize("ranks, gpus", [((0, 1, 2), [0, 100, 200]), ((0, 1, 0), [0, 0, 100])])
@pytest.mark.parametrize("command", ["convert", "merge"])
def test_ranks_that_name_no_machine_do_not_share_a_gpu(rtl, tmp_path, command, ranks, gpus):
    run = tmp_path / "run"
    run.mkdir()
    for number, rank in enumerate(ranks if command == "convert" else sorted(set(ranks))):
        (run / f"{number}.json").write_text(chrome(distributedInfo={"rank": rank}))
    rtl(command, "run", "-o", "all.rpd")
    found = sorted(each.args["device"] for each in Reading(rtl, "all.rpd").kernels)
    assert found == (gpus if command == "convert" else sorted(set(gpus)))


def test_a_folder_with_no_trace(rtl, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/notes.txt").write_text("hello")
    assert "no trace in it" in refusal(rtl, "run")
