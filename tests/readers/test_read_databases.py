"""rocpd, rocprof's database and Nsight Systems' two exports."""
import contextlib
import json
import sqlite3

import pytest

from reading import Reading, info, intervals, pick, refusal


def write_tables(path, tables):
    """From {table: [row as a dict]}."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for name, rows in tables.items():
            columns = list({key: None for row in rows for key in row})
            database.execute(f'CREATE TABLE "{name}" ({json.dumps(columns)[1:-1]})')
            database.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})',
                                 [[row.get(column) for column in columns] for row in rows])


def rocpd_tables(guid, pid, kernel):
    """Row ids of processes and threads differ from the real ids, as the schema allows."""
    place = {"pid": 1, "tid": 1}
    strings = ["", "HIP_RUNTIME_API", "hipLaunchKernel", "MARKER_CORE_RANGE_API", "roctxRangeA",
               "MEMORY_COPY_HOST_TO_DEVICE"]
    tables = {
        "string": [{"id": n, "string": text} for n, text in enumerate(strings, 1)],
        "info_process": [{"id": 1, "pid": pid, "command": "app", "environment": "TOKEN=x"}],
        "info_thread": [{"id": 1, "pid": 1, "tid": pid + 1}],
        "info_agent": [{"id": 0, "type": "CPU", "type_index": 0},
                       {"id": 5, "type": "GPU", "type_index": 3, "name": "gfx942"}],
        "info_kernel_symbol": [{"id": 8, "display_name": kernel, "arch_vgpr_count": 16}],
        "info_pmc": [{"id": 4, "name": "SQ_WAVES"}],
        "track": [{"id": 1, **place}],
        "event": [{"id": 1, "category_id": 2, "stack_id": 9, "correlation_id": 0},
                  {"id": 2, "stack_id": 9}, {"id": 3, "stack_id": 10},
                  {"id": 4, "category_id": 4, "extdata": '{"message": "a \\"step\\""}'},
                  {"id": 5, "category_id": 4, "extdata": '{"message": "mark"}'}],
        "region": [{"id": 1, **place, "start": 10, "end": 20, "name_id": 3, "event_id": 1},
                   {"id": 2, **place, "start": 5, "end": 90, "name_id": 5, "event_id": 4}],
        "sample": [{"id": 1, "track_id": 1, "timestamp": 7, "event_id": 5}],
        "arg": [{"id": 1, "event_id": 1, "name": "stream", "value": "0x0"}],
        "kernel_dispatch": [{"id": 1, **place, "agent_id": 5, "kernel_id": 8, "queue_id": 16,
                             "start": 30, "end": 45, "workgroup_size_x": 64, "grid_size_x": 640,
                             "event_id": 2}],
        "memory_copy": [{"id": 1, **place, "start": 50, "end": 60, "name_id": 6, "size": 4096,
                         "src_agent_id": 0, "dst_agent_id": 5, "event_id": 3}],
        "pmc_event": [{"id": n, "event_id": 2, "pmc_id": 4, "value": 2.0} for n in (1, 2)]}
    return {name: [{"guid": guid, **row} for row in rows] for name, rows in tables.items()}


def test_rocpd_rows_are_joined_by_id(rtl, tmp_path):
    write_tables(tmp_path / "results", {f"rocpd_{name}_00ab": rows for name, rows
                                        in rocpd_tables("00ab", 40, "k").items()})
    trace = Reading(rtl, "results")
    [kernel], [call], [copy] = trace.kernels, trace.calls, trace.copies
    assert intervals([kernel, call]) == [("k", 30, 45), ("hipLaunchKernel", 10, 20)]
    assert (pick(kernel.args, "device", "queue", "grid_size", "vgpr", "correlation", "SQ_WAVES")
            == (3, 16, [640, 1, 1], 16, 9, 4))
    assert (call.pid, call.tid, call.args) == (40, 41, {"correlation": 9, "stream": "0x0"})
    assert pick(copy.args, "from_gpu", "to_gpu", "bytes") == (None, 3, 4096)
    assert intervals(trace.markers) == [('a "step"', 5, 90), ("mark", 7, 7)]
    assert trace.info["metadata"] == {"command": "app"}


def as_schema_4(tables, has_timestamps):
    """Events lie on tracks, and categories have a table. In 4.0, so have times."""
    strings = {row["id"]: row["string"] for row in tables["string"]}
    guid = {"guid": tables["string"][0]["guid"]}
    tables["info_category"] = [{**guid, "id": 1, "name": strings[2]},
                               {**guid, "id": 2, "name": strings[4]}]
    tables["timestamp"] = []
    for row in tables["event"]:
        row["category_id"] = {2: 1, 4: 2}.get(row.get("category_id"))
    for row in (row for name in ("region", "sample", "kernel_dispatch", "memory_copy")
                for row in tables[name]):
        if "track_id" not in row:
            row["track_id"] = len(tables["track"]) + 1
            tables["track"].append({**guid, "id": row["track_id"], **{
                key: row.pop(key, None) for key in ("pid", "tid", "agent_id", "queue_id")}})
        for key in {"start", "end", "timestamp"} & set(row) if has_timestamps else ():
            row[f"{key}_id"] = len(tables["timestamp"]) + 1
            tables["timestamp"].append({**guid, "id": row[f"{key}_id"], "value": row.pop(key)})
    return {name: rows for name, rows in tables.items() if rows}


@pytest.mark.parametrize("has_timestamps", [True, False], ids=["4.0", "4.1"])
def test_rocpd_schema_4_gives_what_schema_3_does(rtl, tmp_path, has_timestamps):
    def timeline(name, tables):
        write_tables(tmp_path / name, {f"rocpd_{key}_00ab": rows for key, rows in tables.items()})
        assert "rocpd_" not in rtl("convert", name, "-o", f"{name}.json").err
        return json.loads((tmp_path / f"{name}.json").read_text())["traceEvents"]
    assert (timeline("new", as_schema_4(rocpd_tables("00ab", 40, "k"), has_timestamps))
            == timeline("old", rocpd_tables("00ab", 40, "k")))


def test_rocpd_events_of_an_unknown_kind_are_not_passed_over_in_silence(rtl, tmp_path):
    tables = {**rocpd_tables("00ab", 40, "k"), "graph_launch": [{"id": 1}]}
    write_tables(tmp_path / "results", {f"rocpd_{key}_00ab": rows for key, rows in tables.items()})
    assert "its table rocpd_graph_launch is not read" in rtl("summary", "results").err


@pytest.mark.parametrize("shared_tables", [False, True])
def test_rocpd_processes_reuse_ids(rtl, tmp_path, shared_tables):
    tables = {}
    for guid, pid, kernel in ("aa", 40, "first"), ("bb", 50, "second"):
        for name, rows in rocpd_tables(guid, pid, kernel).items():
            tables.setdefault(f"rocpd_{name}{'' if shared_tables else '_' + guid}", []).extend(rows)
    write_tables(tmp_path / "results", tables)
    trace = Reading(rtl, "results")
    launches = {call.args["correlation"]: call.pid for call in trace.calls}
    assert (sorted((each.name, launches[each.args["correlation"]]) for each in trace.kernels)
            == [("first", 40), ("second", 50)])


def test_rocprof_ties_operations_to_calls_by_index(rtl, tmp_path):
    def row(name, index, start, **more):
        return {"Name": name, "Index": index, "BeginNs": start, "EndNs": start + 5, "pid": 7,
                "tid": 8, **more}
    write_tables(tmp_path / "timed", {
        "HIP": [row("hipMemcpy", 2, 0, args="( dst(0x1) sizeBytes(512) kind(1))")],
        "OPS": [row("k", 3, 10, **{"dev-id": 2, "roctx-range": "step"})],
        "COPY": [row("CopyHostToDevice", 2, 1, **{"dev-id": 2})],
        "rocTX": [row("step", 0, 9)]})
    trace = Reading(rtl, "timed")
    assert pick(trace.kernels[0].args, "device", "range") == (2, "step")
    assert pick(trace.copies[0].args, "correlation", "bytes", "to_gpu") == (2, 512, 2)
    assert intervals(trace.markers) == [("step", 9, 14)]


def test_rocprof_without_timestamps_says_how_to_get_them(rtl, tmp_path):
    write_tables(tmp_path / "results", {"KERN": [{"Index": 0, "KernelName": "k"}]})
    assert "--timestamp on" in refusal(rtl, "results")


PROCESS = 1 << 48 | 111 << 24
THREAD = PROCESS | 112
STRINGS = ["[Unknown]", "gemm(float*)", "cudaLaunchKernel_v7000", "worker", "step", "TOKEN=x"]
LAUNCH = {"gridX": 4, "gridY": 2, "gridZ": 1, "blockX": 128, "blockY": 1, "blockZ": 1,
          "registersPerThread": 32, "staticSharedMemory": 16, "dynamicSharedMemory": 48}
ON_GPU = {"deviceId": 1, "streamId": 7, "globalPid": PROCESS}


def write_nsys_sqlite(path):
    write_tables(path, {
        "StringIds": [{"id": n, "value": text} for n, text in enumerate(STRINGS)],
        "CUPTI_ACTIVITY_KIND_KERNEL": [{"start": 30, "end": 45, "correlationId": 9,
                                        "demangledName": 1, **ON_GPU, **LAUNCH}],
        "CUPTI_ACTIVITY_KIND_MEMCPY": [{"start": 50, "end": 60, "copyKind": 2, "bytes": 64,
                                        **ON_GPU}],
        "CUPTI_ACTIVITY_KIND_RUNTIME": [{"start": 10, "end": 20, "correlationId": 9, "nameId": 2,
                                         "globalTid": THREAD}],
        "NVTX_EVENTS": [{"start": 5, "end": 25, "eventType": 59, "textId": 4, "globalTid": THREAD},
                        {"start": 26, "eventType": 59, "text": "open", "globalTid": THREAD},
                        {"start": 1, "eventType": 75, "text": "domain", "globalTid": THREAD}],
        "ThreadNames": [{"nameId": 3, "globalTid": THREAD}]})


def nsys_lines():
    def quoted(**fields):
        return {key: str(value) for key, value in fields.items()}

    def on_gpu(start, end, **more):
        return {"CudaEvent": {**quoted(startNs=start, endNs=end, **ON_GPU), **more}}

    def nvtx(kind, **fields):
        return {"Type": kind, "NvtxEvent": {"Type": kind, **quoted(GlobalTid=THREAD, **fields)}}

    return [
        {"Type": 79, **on_gpu(30, 45, correlationId=9, kernel={"demangledName": "1", **LAUNCH})},
        {"Type": 80, **on_gpu(50, 60, memcpy=quoted(sizebytes=64, copyKind=2))},
        {"Type": 127, **on_gpu(0, 0, cudaEventRecord={"eventId": 1})},
        {"Type": 48, "TraceProcessEvent": {"correlationId": 9, "eventClass": 0, **quoted(
            startNs=10, endNs=20, name=2, globalTid=THREAD)}},
        nvtx(59, Timestamp=5, EndTimestamp=25, TextId=4), nvtx(59, Timestamp=26, Text="open"),
        nvtx(75, Timestamp=1, Text="domain"),
        {"type": "ThreadName", **quoted(globalTid=THREAD, nameId=3)}]


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


NSYS_EXPORTS = {
    "sqlite": write_nsys_sqlite,
    "strings first": lambda path: write_lines(path, [{"data": STRINGS}, *nsys_lines()]),
    "strings last": lambda path: write_lines(path, [*nsys_lines(), {"data": STRINGS}]),
    "a string a line": lambda path: write_lines(path, nsys_lines() + [
        {"type": "String", "id": str(n), "value": text} for n, text in enumerate(STRINGS)]),
}


@pytest.mark.parametrize("export", NSYS_EXPORTS)
def test_nsight_systems_exports_read_alike(rtl, tmp_path, export):
    NSYS_EXPORTS[export](tmp_path / "report")
    trace = Reading(rtl, "report")
    [kernel], [call], [copy] = trace.kernels, trace.calls, trace.copies
    assert intervals([kernel, call]) == [("gemm(float*)", 30, 45), ("cudaLaunchKernel", 10, 20)]
    assert (pick(kernel.args, "device", "stream", "grid_size", "lds", "vgpr", "correlation")
            == (1, 7, [512, 2, 1], 64, 32, 9))
    assert (call.pid, call.tid, call.args["correlation"]) == (111, 112, 9)
    assert pick(copy.args, "from_gpu", "to_gpu", "bytes") == (1, None, 64)
    assert intervals(trace.markers) == [("step", 5, 25), ("open", 26, 60)]
    assert ("thread_name", "worker") in trace.names
    assert pick(trace.info, "dropped", "repaired") == ({}, {"unclosed_slice": 1})


def test_nsight_json_cut_before_its_strings_keeps_its_kernels(rtl):
    text = "".join(json.dumps(line) + "\n" for line in nsys_lines())
    found = info(rtl, "-", input=text[:-9])
    assert pick(found, "format", "kernels") == ("nsys-json", 1)
    assert found["repaired"]["nameless_kernel"] == 1
    assert "cut off" in found["warnings"][0]
