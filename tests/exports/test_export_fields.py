"""Counters, library calls and stacks keep their meaning in every format."""
import csv
import json
import sqlite3
from contextlib import closing

import pytest

from random_trace import OUTPUTS, small_trace


def write_timeline(path, *events, **header):
    path.write_text(json.dumps({**header, "traceEvents": [
        {"ph": "X", "ts": 10, "dur": 2, "pid": 1, "tid": 1, **event} for event in events]}))


def counters(rtl, tmp_path, trace):
    rtl("report", trace, "--output-csvs-dir", "sheets")
    with open(tmp_path / "sheets/kernel_counters.csv", encoding="utf-8-sig") as sheet:
        return {row["counter"]: float(row["sum"]) for row in csv.DictReader(sheet)}


def rows(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


@pytest.mark.parametrize("form", [None, "perfetto", "pftrace", "rpd", "rocpd", "csv", "rocprofv3"])
def test_a_counter_is_known_by_its_name_and_not_by_its_decimal_point(rtl, tmp_path, form):
    write_timeline(tmp_path / "in.json", {"cat": "kernel", "name": "k", "args": {
        "device": 0, "learning_rate": 0.5, "SQ_WAVES": 64, "MY_METRIC": 1.5}},
        hardware_counters="MY_METRIC")
    if form:
        rtl("convert", "in.json", "-f", form, "-o", OUTPUTS[form])
    assert counters(rtl, tmp_path, OUTPUTS[form] if form else "in.json") == {
        "SQ_WAVES": 64, "MY_METRIC": 1.5}


def test_a_library_whose_name_begins_with_hip_is_not_the_runtime(rtl, tmp_path):
    write_timeline(tmp_path / "in.json", *({"cat": "cuda_runtime", "name": name} for name in
                                           ("hipblasLtMatmul", "hipfftExecC2C", "hipMalloc")))
    rtl("convert", "in.json", "-o", "out.rpd")
    assert rows(tmp_path / "out.rpd", "SELECT apiName FROM api WHERE domain = 'hip'") == [
        ("hipMalloc",)]


def test_a_call_keeps_its_stack(rtl, tmp_path):
    small_trace(tmp_path / "trace.db")
    stack = ("SELECT api.apiName, depth, string FROM rocpd_stackframe JOIN api ON api.id = "
             "api_ptr_id JOIN rocpd_string ON rocpd_string.id = name_id ORDER BY depth")
    with closing(sqlite3.connect(tmp_path / "trace.db")) as database, database:
        for depth, name in enumerate(["launch", "step", "main"]):
            string = database.execute("INSERT INTO rocpd_string (string) VALUES (?)", [name])
            database.execute("INSERT INTO rocpd_stackframe (api_ptr_id, depth, name_id) SELECT "
                             "min(id), ?, ? FROM api WHERE domain = 'hip'",
                             [depth, string.lastrowid])
    rtl("convert", "trace.db", "-o", "out.rpd")
    assert len(rows(tmp_path / "trace.db", stack)) == 3
    assert rows(tmp_path / "out.rpd", stack) == rows(tmp_path / "trace.db", stack)
