"""Makes the first inputs of each fuzz target. Usage: seeds.py RTL FOLDER DATABASES"""
import contextlib
import json
import re
import shutil
import sqlite3
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.build import REPOSITORY  # noqa: E402
from support.made_snapshot import training  # noqa: E402
from support.made_trace import MadeTrace  # noqa: E402
from support.profile import Profile  # noqa: E402
from support.xla import conv_net  # noqa: E402

TARGETS = ["json", "protobuf", "csv", "pickle", "cells", "spool", "jobs", "expression", "pages",
           "counters", "listing", "rows", "questions", "members", "chiplets", "triggers"]


def database(path):
    trace = MadeTrace()
    for step in range(3):
        now = step * 10_000
        marker = trace.marker(f"ProfilerStep#{step}", now, now + 9000)
        call = trace.call("hipLaunchKernel", now + 10, now + 90, "stream=1")
        trace.kernel("gemm<float>", now + 100, now + 900, call=call, marker=marker)
        trace.kernel("ncclAllReduce", now + 1000, now + 2000, gpu=step % 2)
    trace.copy(40_000, 41_000, 4096, target=0)
    trace.insert("rocpd_counter", value=1.5, op_id=3, name_id=2)
    trace.insert("rocpd_monitor", deviceType="gpu", deviceId=0, monitorType="sclk", start=5, end=9,
                 value="1700")
    for issued in 0, None:
        trace.insert("rtl_pc_sample", kernel="gemm<float>", instruction="s_nop", count=1, code=1,
                     address=8, issued=issued, type="SCALAR", reason="WAITCNT")
        trace.insert("rtl_pc_hit", sample_id=1 + (issued is None), time=200, op_id=3, execMask=-1)
    return trace.save(path)


def profile(path):
    made = Profile()
    made.header.update(deviceProperties=[{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}],
                       distributedInfo={"rank": 0, "world_size": 2})
    with made.span("user_annotation", "execute_context_1(8)_generation_2(2)"), \
            made.frame("nn.Module: Net_0"):
        made.launching("aten::mm", 30, [64, 32], [32, 16], sequence=1)
        made.launching("aten::convolution", 9, [1, 3, 8, 8], [4, 3, 3, 3], *[[]] * 7,
                       values=["", "", "", "[1, 1]", "[0, 0]", "[1, 1]", "False", "[0, 0]", "1"])
    with made.backward("MmBackward0", 1):
        made.kernel("nccl", 5, **{"Collective name": "allreduce", "In msg nelems": 8,
                                  "dtype": "Float", "Process Group Ranks": "[0, 1]"})
    made.events += [{"ph": phase, "name": "a", "id": 1, "pid": 1, "tid": 1, "ts": time,
                     "args": {"v": 1}} for time, phase in enumerate("BEbeCsfiM")]
    return made.save(path)


def small_pages(path, rows):
    """The tables that fuzz_pages.c asks for."""
    with contextlib.closing(sqlite3.connect(path)) as file:
        file.executescript(f"""
            PRAGMA page_size = 512;
            CREATE TABLE a (id INTEGER PRIMARY KEY, n INT, t TEXT, b_id INT);
            CREATE TABLE b (id INTEGER PRIMARY KEY, t TEXT);
            CREATE TABLE c (a_id INT, n INT);
            WITH RECURSIVE i(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM i LIMIT {rows})
            INSERT INTO a SELECT i * 3, -1 << i % 64, hex(zeroblob(i % 9)), i * 7 % 50 FROM i;
            INSERT INTO b SELECT id / 2, t FROM a;
            INSERT INTO c SELECT id, b_id FROM a WHERE id % 4;""")
    return path


def block(kind, *records):
    data = b"".join(records)
    return struct.pack("<QQQIIiiiiI12x", 1, 1, 1, kind, 1, 7, 7, 0, 0, len(data)) + data


def record(kind, body, function=0, site=0):
    body = body.ljust(max(len(body) + 8 - len(body) % 8, 24), b"\0")
    return struct.pack("<Q", kind | function << 8 | site << 24 | (8 + len(body)) << 44) + body


def spool_blocks():
    def words(*numbers):
        return struct.pack(f"<{len(numbers)}q", *numbers)

    kernel = words(5, 0, 0, 7, 10, 20, 1) + struct.pack("<6I3HBB", *[1] * 11)
    samples = [struct.pack("<5qi4B", 21 | 48 << 44, 15, code, 8, -1, 0, 0, 0b1001, 2, 1)
               for code in range(3)]
    return [block(0, kernel, kernel), block(1, *samples),
            block(1, record(1, words(5, 9, 0) + b"step"), record(4, words(1, 9)),
                  *(record(3, words(5, 9, *range(8)), row) for row in range(0, 760, 95)),
                  record(5, words(*range(14))), record(6, words(*range(8))),
                  record(7, b"\0\0\0\0" + b"5 77 -7 @10(4) 0->5100 0:0 1")),
            block(2, record(8, words(0) + b"_ZN1a"), record(9, words(1) + bytes(20) + b"1bEv.kd"),
                  record(10, bytes(208)), record(11, bytes(12)), record(12, bytes(4) + b"main")),
            block(2, record(16, words(1, 12) + b"\1" + bytes(21) + b"step\ntrain.py"),
                  record(16, words(2, 4096) + bytes(22) + b"/no/such.so"),
                  record(17, words(3) + struct.pack("<6I", 1, 2, 0, 2, 1, 0)),
                  record(18, words(4) + struct.pack("<2I", 700, 0) + words(*range(23))),
                  record(19, words(5) + struct.pack("<4I", 3, 4, 1, 0)))]


def expressions():
    models = "".join(path.read_text() for path in sorted(REPOSITORY.rglob("catalog/*.ops")))
    found = re.findall(r"^\s*\w+ = (.*)$", models, re.MULTILINE)[::12]
    return [f"{text}\n[[4, 8], [8, 2], []]" for text in found] + [json.dumps({"operators": [
        {"name": "my::op", "like": "aten::mm"},
        {"pattern": "fused_.*", "category": "GEMM", "flops": "2 * dims[0][0]", "bytes": "8"}]})]


JOBS = ["# passes\npmc: A B\r\npmc: C\n",
        "a: &a {hip_trace: on}\njobs:\n- {<<: *a, kernel_iteration_range: [1, [3-4]], "
        "keep_last: 30s}\n- pmc: [[A], [B]]\n  output_format: [csv, json]\n",
        json.dumps({"jobs": [{"kernel_trace": True, "collection_period": ["1:0.5:2"], "stats": 1,
                              "kernel_include_regex": "a.*b", "summary_groups": ["*._API"]}]})]

COUNTERS = [
    b"A: {architectures: {gfx90a/gfx942: {expression: 'reduce(SQ_WAVES,max)*CU_NUM/B'}}}\n"
    b"B: {architectures: {gfx942: {block: TCC, event: 17}}, description: b}\n",
    b"rocprofiler-sdk:\n  counters:\n  - name: C\n    definitions:\n    - architectures: [gfx942]\n"
    b"      expression: reduce(accumulate(SQ_LEVEL_WAVES,HIGH_RES),sum)+max(FETCH_SIZE,1e3)\n"]


def cell_changes(path):
    """For each table, an input that gives every column the value that it has."""
    with contextlib.closing(sqlite3.connect(path)) as file:
        for table, in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            rows = file.execute(f'SELECT * FROM "{table}" LIMIT 1')
            if row := rows.fetchone():
                yield "\n".join([path.stem, *(
                    f"{table} {column[0]} 0 {'' if value is None else value}"
                    for column, value in zip(rows.description, row))]).encode()


QUESTIONS = [
    "made\n\nschema\nbars\tfrom=0\tto=30000\tpixels=90\tfirst=0\tend=2\ntotals\tfrom=5\tto=900",
    "converted\tstart=1us\tend=0.04ms\tgpu=0,1-2\nfind\ttext=ge+m\tstart=0\tbackwards=1\n"
    "find\ttrack=1\trow=0\tstart=100\nperfetto\tfrom=0\tto=9000",
    "rocpd\tsteps=0:2\tkernel=gemm|nccl\nreport\nrows\ttable=1\n"
    "details\ttrack=GPU 0\tstart=100\tduration=800",
    "made\tstep-marker=Step\trange=#1\nwhatif\tfaster=gemm=2\tgraph=1\tno-wait=hip\n"
    "whatif\toverlap=1\tbandwidth=50\tno-straggler=1",
    "operators\nwhatif\ton-gpu=H100\nsql\tsql=SELECT * FROM kernels WHERE name REGEXP 'a.'",
    "converted\nsql\tsql=SELECT median(duration_ns), percentile(start_ns, 90) FROM kernels",
    "made\nsql\tsql=SELECT\u00a0'a''\u00a0' AS [b], 1 AS \"c\", /* ' */ 2 AS `d` -- e"]


def members():
    def rank(number, *calls, **more):
        return {"rank": number, "pid": 7, "uses_gpu": True, "doing": "a", **more,
                "stacks": [{"tid": 7, "frames": "f\ng\n"}],
                "groups": [{"id": "a1", "size": 6, "calls": len(calls), "latest": calls}]}

    return json.dumps([
        {"host": "a", "world_size": 6, "ranks": [
            rank(0, "x", "y", waits_in="k"), rank(1, "x", "z", waits_in="k"), rank(2, "x")]},
        {"host": "b", "silent_us": 9, "ranks": [rank(3), {"rank": 4, "ended": "has exited"}]}])


def chiplet_tables():
    clocks, loads = (struct.pack("<Q8H", 2 << 20 | each << 10 | 8, *range(8)) for each in (33, 40))
    return [b"\0\0\1\x09\0\0\0\0" + clocks + loads, b"\0\0\1\7" + bytes(800)]


def make_seeds(rtl, databases, env=None):
    """Each target's inputs, as bytes. It leaves in `databases` those that inputs name."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def written(*words):
            subprocess.run([rtl, *words], cwd=folder, env=env, check=True, capture_output=True)
            return folder / words[-1]

        source, pytorch = database(folder / "t.db"), profile(folder / "p.json")
        written("convert", source, "-f", "csv", "-o", "set")
        databases.mkdir(parents=True, exist_ok=True)
        for stem, path in {
                "made": source, "converted": written("convert", source, "-o", "c.rpd"),
                "rocpd": written("convert", source, "-o", "t_results.db"),
                "operators": written("convert", pytorch, "-o", "p.rpd")}.items():
            shutil.copy(path, databases / f"{stem}.db")
        with zipfile.ZipFile(written("report", "kernels", source, "-o", "r.xlsx")) as workbook:
            sheet = max((workbook.read(part) for part in workbook.namelist() if "sheets/" in part),
                        key=lambda text: b"gemm" in text)
        files = {
            "json": [pytorch, written("convert", source, "-o", "t.json"),
                     written("convert", source, "-o", "t_results.json")],
            "protobuf": [written("convert", source, "-o", "t.pftrace"),
                         written("convert", pytorch, "-o", "p.pftrace"),
                         conv_net(folder / "x.xplane.pb")],
            "csv": sorted(folder.glob("set_*.csv")),
            "pickle": [training(3).save(folder / f"{each}.pickle", each) for each in (2, 4)],
            "pages": [small_pages(folder / f"{rows}.db", rows) for rows in (3, 70)]}
        seeds = {target: [path.read_bytes() for path in paths] for target, paths in files.items()}
    seeds["protobuf"].append(b"\x0a\x1c\x40\x05\x50\x01\x5a\x16\x48\x01\x58\x07\xba\x01\x01k"
                             b"\x22\x05\x52\x01a\x20\x07\xb2\x01\x04cats")
    seeds["csv"].append(b"Sample_Timestamp,Dispatch_Id,Instruction,Stall_Reason\n1,1,s_nop,A\n")
    seeds["cells"] = [sheet, b"<s><row><c r='A1' t='s'><v>0</v></c><c t='b'><v>1</v></c></row></s>"
                             b"\0<s><si><t>name_x000D_</t></si></s>"]
    seeds["listing"] = [b"\ts_waitcnt vmcnt(0)   // 000000001600: BF8C0F70\n"]
    seeds["rows"] = [each for path in sorted(databases.glob("*.db")) for each in cell_changes(path)]
    seeds["questions"] = [text.encode() for text in QUESTIONS]
    seeds["triggers"] = [b"step:3x, step:2s,idle:1m,crash", b"kernel:5ms:a{1,2},marker:b|c"]
    seeds["members"], seeds["chiplets"] = [members().encode()], chiplet_tables()
    return {**seeds, "spool": spool_blocks(), "jobs": [text.encode() for text in JOBS],
            "counters": COUNTERS, "expression": [text.encode() for text in expressions()]}


if __name__ == "__main__":
    for target, inputs in make_seeds(Path(sys.argv[1]).resolve(), Path(sys.argv[3])).items():
        (Path(sys.argv[2]) / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (Path(sys.argv[2]) / target / f"seed{number}").write_bytes(data)
