"""Databases from other tools, and databases in a bad state."""
import contextlib
import gzip
import json
import sqlite3

import pytest

RPD_3 = """
CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag, value);
CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
CREATE TABLE rocpd_ustring (id INTEGER PRIMARY KEY, string);
CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, domain_id, category_id,
                        apiName_id, args_id);
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, sequenceId, start, end,
                       description_id, opType_id);
CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id, op_id);
CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, stream, gridX, gridY, gridZ,
                              workgroupX, workgroupY, workgroupZ);
INSERT INTO rocpd_string VALUES (1, ''), (2, 'gemm'), (3, 'KernelExecution'), (4, 'hip'),
  (5, 'hipLaunchKernel'), (6, 'UserMarker'), (7, 'Task'), (8, 'CopyHostToDevice'),
  (4294967298, 'gemm');
INSERT INTO rocpd_ustring VALUES (1, ''), (2, 'forward');
INSERT INTO rocpd_api VALUES (1, 5, 5, 100, 900, 6, 1, 6, 2), (2, 5, 5, 200, 210, 4, 1, 5, 1);
INSERT INTO rocpd_op VALUES (7, 2, 0, 0, 300, 350, 2, 3), (8, 2, 0, 0, 400, 410, 4294967298, 7),
  (9, 2, 0, 0, 500, 505, 1, 8);
INSERT INTO rocpd_api_ops VALUES (1, 2, 7);
INSERT INTO rocpd_kernelapi VALUES (2, '0x7f00aa00', 4, 2, 1, 64, 1, 1);
"""


def test_rpd_3_is_read_by_its_own_conventions(rtl, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "trace.rpd")) as database:
        database.executescript(RPD_3)
    summary = json.loads(rtl("summary", "trace.rpd", "--json", "--by=range").out)
    assert [(row["name"], row["calls"]) for row in summary["top_kernels"]] == [("gemm", 2)]
    assert [row["name"] for row in summary["top_copies"]] == ["CopyHostToDevice"]
    assert [(row["name"], row["kernel_ns"]) for row in summary["groups"]] == [
        ("forward", 50), ("", 10)]
    longest = json.loads(rtl("report", "trace.rpd", "--json").out)["sheets"]["kernel_details"][0]
    assert (longest["grid_x"], longest["grid_y"], longest["stream"]) == (256, 2, 1)


@pytest.mark.parametrize("name, expected", [
    ("rpd/matmul.rpd", ("rpd", 29, 26399795, 125, 55, 0)),
    ("rpd/llm_graphs.rpd.gz", ("rpd", 8948, 407137675, 2852, 1176, 11884)),
    ("rpd/no_ops.rpd", ("rpd", 0, 0, 1, 0, 0)),
])
def test_real_rpd_files_give_their_known_totals(rtl, corpus, name, expected):
    info = json.loads(rtl("info", "--json", corpus / "formats" / name).out)
    keys = "format", "kernels", "kernel_ns", "api_calls", "copies", "markers"
    assert tuple(info[key] for key in keys) == expected


def test_rocm_trace_lites_markers_are_not_gpu_work(rtl, corpus):
    merged = corpus / "formats/peer-rtl/merged.db"
    info = json.loads(rtl("info", "--json", merged).out)
    assert (info["format"], info["kernels"], info["markers"], info["gpus"]) == (
        "rocm-trace-lite", 120, 10, 2)
    groups = json.loads(rtl("summary", "--json", "--by=range", merged).out)["groups"]
    # Its merge leaves roctxId 0 in the rows of every process but the first.
    assert {row["name"]: row["kernels"] for row in groups} == {
        "": 60, **{f"rank 0 step {step}": 12 for step in range(5)}}


def test_rocm_trace_lites_geometry_is_read(rtl, corpus):
    report = json.loads(rtl("report", "--json", corpus / "formats/peer-rtl/trace.db").out)
    longest = report["sheets"]["kernel_details"][0]
    assert (longest["grid_x"], longest["grid_y"], longest["block_x"]) == (2048, 4, 128)


def test_rows_still_in_a_write_ahead_log_are_read_and_nothing_is_written(rtl, made, tmp_path):
    made.kernel("k", 10, 20)
    with contextlib.closing(sqlite3.connect(made.save(tmp_path / "trace.db"))) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; UPDATE rocpd_op SET end = 35")
        folder = tmp_path / "archive"
        folder.mkdir()
        for name in "trace.db", "trace.db-wal":
            (folder / name).write_bytes((tmp_path / name).read_bytes())
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert json.loads(rtl("info", "--json", folder / "trace.db").out)["kernel_ns"] == 25
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_gzipped_database_is_read(rtl, made, tmp_path):
    made.kernel("k", 10, 20)
    (tmp_path / "packed").write_bytes(gzip.compress(made.save(tmp_path / "trace.db").read_bytes()))
    assert json.loads(rtl("info", "--json", "packed").out)["kernel_ns"] == 10


def test_a_newer_format_is_refused(made, on_made):
    made.execute("UPDATE rocpd_metadata SET value = '3' WHERE tag = 'rtl::format_version'")
    assert "format version 3" in on_made("summary", status=1).err


def test_a_kernel_whose_call_was_not_kept_is_still_there(made, json_of, on_made):
    made.kernel("k", 10, 20, call=made.call("hipLaunchKernel", 1, 2), marker=77)
    made.execute("DELETE FROM rocpd_api")
    assert json_of("summary", "--by=range")["groups"][0]["kernel_ns"] == 10
    events = json.loads(on_made("convert", "-o", "-").out)["traceEvents"]
    assert [event["ph"] for event in events if event["ph"] != "M"] == ["X"]


@pytest.mark.parametrize("command", ["summary", "info", "convert", "report"])
@pytest.mark.parametrize("name, cause", [
    ("missing.db", "missing.db"), ("empty.db", "empty"), ("cut.db", "cut off"),
    ("foreign.db", "foreign.db"), ("scrambled.db", "damaged"),
    ("killed.db", "rtl recover killed.db"), ("killed.db.partial", "rtl recover killed.db"),
])
def test_bad_input_gets_one_line_and_leaves_nothing(rtl, made, tmp_path, command, name, cause):
    made.kernel("k", 10, 20)
    whole = made.save(tmp_path / "killed.db.partial").read_bytes()
    with contextlib.closing(sqlite3.connect(tmp_path / "killed.db.partial")) as database:
        page, = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'rocpd_op'")
    at = (page[0] - 1) * 4096
    (tmp_path / "scrambled.db").write_bytes(whole[:at] + b"\xff" * 4096 + whole[at + 4096:])
    (tmp_path / "empty.db").touch()
    (tmp_path / "cut.db").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "foreign.db").write_text("shopping list\n")
    before = set(tmp_path.iterdir())
    result = rtl(command, name, status=1)
    assert cause in result.err and result.err.count("\n") == 1 and not result.out
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("table", ["rocpd_api", "rocpd_api_ops", "rocpd_kernelapi", "rocpd_copyapi",
                                   "rocpd_string"])
def test_a_damaged_table_is_not_taken_for_an_empty_one(rtl, made, tmp_path, table):
    made.kernel("k", 10, 20)
    with contextlib.closing(sqlite3.connect(made.save(tmp_path / "trace.db"))) as database:
        (page,), = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with open(tmp_path / "trace.db", "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    result = rtl("convert", "trace.db", status=1)
    assert "trace.db: the database is damaged" in result.err and result.err.count("\n") == 1
