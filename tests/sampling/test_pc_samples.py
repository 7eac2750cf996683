"""PC samples in every format that has them, and under selections."""
import contextlib
import gzip
import json
import sqlite3

import pytest

from support.build import REPOSITORY
from support.made_trace import MadeTrace

PREFIX = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_"
ALL = {("gemm", "s_waitcnt"): 4, ("gemm", "v_mfma"): 1, ("softmax", "s_waitcnt"): 2,
       ("stuck", "s_sleep"): 1}


@pytest.fixture
def hot(report_on):
    def count(trace, *options):
        counts = {}
        for row in report_on(trace, *options, command="report kernels")["hot_instructions"]:
            key = row["kernel"], row["instruction"]
            counts[key] = counts.get(key, 0) + row["samples"]
        return counts
    return count


@pytest.fixture
def database(tmp_path):
    trace = MadeTrace()
    ranges = [trace.marker(f"ProfilerStep#{step}", start, start + 2500)
              for step, start in enumerate((1000, 4000))]
    trace.kernel("gemm", 1100, 2000, marker=ranges[0])
    trace.kernel("softmax", 1500, 3000, gpu=1, marker=ranges[0])
    trace.kernel("gemm", 5000, 6000, marker=ranges[1])
    for kernel, text, address, stall, hits in [
            ("gemm", "s_waitcnt", 16, "WAITCNT", [(1200, 1100), (1900, 1100), (5100, 5000)]),
            ("gemm", "s_waitcnt", 32, "ARBITER_NOT_WIN", [(5200, 5000)]),
            ("gemm", "v_mfma", 24, "", [(5300, 5000)]),
            ("softmax", "s_waitcnt", 256, "WAITCNT", [(1600, 1500), (2900, 1500)]),
            ("stuck", "s_sleep", 512, "SLEEP_WAIT", [(6200, 0)])]:
        trace.insert("rtl_pc_sample", id=address, kernel=kernel, instruction=text, source="a.hip:3",
                     stall=stall, count=len(hits), code=1, address=address, issued=not stall)
        for time, start in hits:
            trace.execute(f"INSERT INTO rtl_pc_hit VALUES ({address}, {time}, {kernel == 'softmax'}"
                          f", (SELECT id FROM rocpd_op WHERE start = {start}), -1, 4)")
    return trace.save(tmp_path / "trace.db")


SELECTIONS = [
    ("--kernel soft", {("softmax", "s_waitcnt"): 2}),
    ("--kernel stuck|soft", {("softmax", "s_waitcnt"): 2, ("stuck", "s_sleep"): 1}),
    ("--gpu 1", {("softmax", "s_waitcnt"): 2}),
    ("--start 700ns --end 4150ns", {("gemm", "s_waitcnt"): 2, ("softmax", "s_waitcnt"): 1}),
    ("--range Step#1", {("gemm", "s_waitcnt"): 2, ("gemm", "v_mfma"): 1}),
    ("--steps 0", {("gemm", "s_waitcnt"): 2, ("softmax", "s_waitcnt"): 2})]


@pytest.mark.parametrize("options, expected", SELECTIONS)
def test_selections_narrow_samples_in_every_command(rtl, hot, database, options, expected):
    assert hot(database, *options.split()) == expected
    rtl("convert", database, *options.split(), "-o", "part.db")
    assert hot("part.db") == expected
    rtl("convert", database, "-o", "t_results.json")
    expected = {key: count for key, count in expected.items() if key[0] != "stuck"}
    assert hot("t_results.json", *options.split()) == expected


def test_each_piece_of_a_split_has_its_own(rtl, hot, database, tmp_path):
    rtl("split", database, "--store-single-iteration", "-f", "rpd", "-o", "pieces")
    assert [hot(piece) for piece in sorted((tmp_path / "pieces").glob("*.rpd"))] == [
        {("gemm", "s_waitcnt"): 2, ("softmax", "s_waitcnt"): 2},
        {("gemm", "s_waitcnt"): 2, ("gemm", "v_mfma"): 1, ("stuck", "s_sleep"): 1}]


def test_one_text_at_two_addresses_is_two_instructions(report_on, database):
    rows = report_on(database, "--kernel", "gemm", command="report kernels")["hot_instructions"]
    assert [list(row.values())[1:] for row in rows] == [
        ["s_waitcnt", "a.hip:3", 3, 60, 3, "WAITCNT", 60, "0x10"],
        ["v_mfma", "a.hip:3", 1, 20, 0, None, 20, "0x18"],
        ["s_waitcnt", "a.hip:3", 1, 20, 1, "ARBITER_NOT_WIN", 20, "0x20"]]


@pytest.mark.parametrize("name, options", [("t_results.json", []), ("t_results.db", []),
                                           ("set/", ["-f", "csv"])])
def test_samples_survive_each_of_rocprofv3s_formats(rtl, hot, database, name, options):
    rtl("convert", database, *options, "-o", name)
    rtl("convert", name, "-o", "again_results.db")
    rtl("convert", "again_results.db", "-o", "again.db")
    nameless = {(None if kernel == "stuck" else kernel, text): count
                for (kernel, text), count in ALL.items()}
    assert hot(name) == hot("again.db") == nameless
    assert hot("again.db", "--gpu", "1") == {("softmax", "s_waitcnt"): 2}


def test_merged_samples_stay_with_their_kernels(rtl, hot, database, tmp_path):
    (tmp_path / "other.db").write_bytes(database.read_bytes())
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as other, other:
        other.executescript("UPDATE rocpd_op SET start = start + 9000, end = end + 9000;"
                            "UPDATE rtl_pc_hit SET time = time + 9000")
    rtl("merge", database, "other.db", "-o", "both.db")
    assert hot("both.db") == {key: 2 * count for key, count in ALL.items()}
    assert hot("both.db", "--gpu", "101") == {("softmax", "s_waitcnt"): 2}


def test_the_counts_of_a_released_database(rtl, hot, report_on, tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress((REPOSITORY / "tests/released/format_1.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(path)) as old, old:
        old.executemany("INSERT INTO rtl_pc_sample VALUES (?, 's_waitcnt', 'a.hip:3', ?, ?)", [
            ("gemm", f"{PREFIX}NOT_ISSUED_REASON_WAITCNT", 5), ("gemm", "", 1), ("other", "", 2)])
    rtl("convert", path, "-o", "new.db")
    for trace in path, "new.db":
        first = report_on(trace, command="report kernels")["hot_instructions"][0]
        assert list(first.values())[:7] == ["gemm", "s_waitcnt", "a.hip:3", 6, 75, 5, "WAITCNT"]
    assert hot(path, "--kernel", "gemm") == {("gemm", "s_waitcnt"): 6}
    assert "8 PC samples kept as counts alone" in rtl("convert", path, "--gpu=0", "-o", "p.db").err
    assert "8 PC samples kept as counts alone" in rtl("report", "kernels", path, "--gpu=0").err
    assert "8 PC samples that are known only as counts" in rtl(
        "convert", path, "-o", "t_results.json").err


def process_of_rocprofv3(pid, kernel, instruction):
    def sample(index, code, dispatch):
        return {"record": {
            "flags": {"has_mem_cnt": 0}, "hw_id": {"chiplet": 4, "workgroup_id ": 0},
            "pc": {"code_object_id": code, "code_object_offset": 4096}, "exec_mask": 2 ** 64 - 1,
            "timestamp": 150, "dispatch_id": dispatch, "corr_id": {"internal": 1, "external": 0},
            "wrkgrp_id": {"x": 1, "y": 0, "z": 0}, "wave_in_grp": 0, "wave_issued": 0,
            "inst_type": f"{PREFIX}TYPE_NO_INST", "wave_cnt": 6,
            "snapshot": {"stall_reason": f"{PREFIX}NOT_ISSUED_REASON_WAITCNT", "dual_issue_valu": 0}
        }, "inst_index": index}
    return {"metadata": {"pid": pid},
            "strings": {"pc_sample_instructions": ["s_nop", instruction],
                        "pc_sample_comments": ["", "a.hip:3"]},
            "kernel_symbols": [{"kernel_id": 1, "kernel_name": kernel}],
            "buffer_records": {
                "pc_sample_stochastic": [sample(1, 2, 1), sample(1, 2, 1), sample(-1, 0, 0)],
                "kernel_dispatch": [{"start_timestamp": 100, "end_timestamp": 200,
                                     "dispatch_info": {"kernel_id": 1, "dispatch_id": 1}}]}}


def test_rocprofv3s_json_of_two_processes(rtl, report_on, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps({"rocprofiler-sdk-tool": [
        process_of_rocprofv3(1, "gemm", "s_waitcnt"),
        process_of_rocprofv3(2, "fft", "s_barrier")]}))
    assert not rtl("info", "r.json").err
    assert [list(row.values()) for row in report_on("r.json", command="report kernels")[
        "hot_instructions"]] == [
        [kernel, text, text and "a.hip:3", 2, pytest.approx(100 / 3), 2, "WAITCNT", 100,
         text and "0x1000"]
        for kernel, text in ((None, None), ("gemm", "s_waitcnt"), ("fft", "s_barrier"))]


def test_rocpd_with_no_text(rtl, report_on, database, tmp_path):
    rtl("convert", database, "-o", "t_results.db")
    with contextlib.closing(sqlite3.connect(tmp_path / "t_results.db")) as file, file:
        (table,), = file.execute("SELECT name FROM sqlite_master WHERE name GLOB 'rocpd_disas*a_*'")
        file.execute(f"DELETE FROM {table}")
    rows = report_on("t_results.db", "--kernel=gemm", command="report kernels")["hot_instructions"]
    assert [(row["instruction"], row["address"], row["samples"]) for row in rows] == [
        (None, "0x10", 3), (None, "0x18", 1), (None, "0x20", 1)]
    assert "lacks the text of sampled instructions" in rtl("info", "t_results.db").err
