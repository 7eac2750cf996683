"""What the other tools find in each format, read without rtl."""
import csv
import json

import pytest

from random_trace import Database, check_integrity, random_trace, small_trace
from support.database import query


@pytest.fixture
def trace(tmp_path):
    return small_trace(tmp_path / "trace.db")


def rows_of(path):
    csv.field_size_limit(1 << 20)
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_rocprofv3_json_has_what_tracelens_reads(rtl, trace, tmp_path):
    result = rtl("convert", "trace.db", "-f", "rocprofv3")
    assert "dropped 2 counter samples" in result.err
    [run] = json.loads((tmp_path / "trace_results.json").read_text())["rocprofiler-sdk-tool"]
    records, strings = run["buffer_records"], run["strings"]
    names = {each["kernel_id"]: each["truncated_kernel_name"] for each in run["kernel_symbols"]}
    gpus = {each["id"]["handle"]: each for each in run["agents"] if each["type"] == 2}
    gemm, call = records["kernel_dispatch"][0], records["hip_api"][0]
    assert [names[each["dispatch_info"]["kernel_id"]] for each in records["kernel_dispatch"]] == [
        "gemm", "relu", "relu", "add"]
    assert gemm["dispatch_info"]["grid_size"] == {"x": 128, "y": 2, "z": 1}
    assert gpus[gemm["dispatch_info"]["agent_id"]["handle"]]["name"] == "gfx942"
    assert gemm["correlation_id"]["internal"] == call["correlation_id"]["internal"]
    assert strings["buffer_records"][call["kind"]]["operations"][call["operation"]] == \
        "hipLaunchKernel"
    assert [(each["operation"], each["bytes"]) for each in records["memory_copy"]] == [(3, 4096)]
    messages = {each["key"]: each["value"] for each in strings["marker_api"]}
    assert [messages[each["correlation_id"]["internal"]] for each in records["marker_api"]] == [
        "step", "done"]
    assert run["metadata"] == {"node": {"hostname": "node1"}, "pid": 7, "init_time": 500,
                               "fini_time": 20_000, "command": ["train", "--fast"], "config": {}}


def test_all_processes_are_in_the_entry_that_tracelens_reads(rtl, tmp_path):
    with Database(tmp_path / "trace.db") as two:
        two.kernel(10, 20, pid=1, queue=1)
        two.kernel(30, 40, pid=2, queue=2)
    rtl("convert", "trace.db", "-f", "rocprofv3")
    [run] = json.loads((tmp_path / "trace_results.json").read_text())["rocprofiler-sdk-tool"]
    assert len(run["buffer_records"]["kernel_dispatch"]) == 2


def test_no_csv_cell_is_a_formula(rtl, tmp_path):
    random_trace(tmp_path / "trace.db", seed=1)
    rtl("convert", "trace.db", "-f", "csv")
    tables = [rows_of(path) for path in tmp_path.glob("*.csv")]
    assert all(len({len(row) for row in rows}) == 1 for rows in tables)
    cells = {cell for rows in tables for row in rows for cell in row}
    assert {"'=1+1", "'@cmd", 'say "hi"', "line\nbreak"} <= cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]


def test_statistics_are_worked_out_as_rocprofv3_does(rtl, trace, tmp_path):
    rtl("convert", "trace.db", "-f", "csv")
    assert (tmp_path / "trace_kernel_stats.csv").read_text().splitlines()[1:] == [
        '"gemm",1,3800,3800.000000,52.05,3800,3800,0.00000000e+00',
        '"relu",2,3000,1500.000000,41.10,1000,2000,707.106781',
        '"add",1,500,500.000000,6.85,500,500,0.00000000e+00']


def test_a_real_csv_set_is_written_as_it_was(rtl, corpus, tmp_path):
    real = corpus / "formats/rocprofv3-csv/wave"
    rtl("convert", real, "-o", "3785403.csv")
    for name in "3785403_kernel_stats.csv", "3785403_domain_stats.csv":
        assert sorted(rows_of(tmp_path / name)) == sorted(rows_of(real / name))
    ours, theirs = (rows_of(folder / "3785403_kernel_trace.csv") for folder in (tmp_path, real))
    kernel_id = theirs[0].index("Kernel_Id")
    assert [row[:kernel_id] + row[kernel_id + 1:] for row in ours] == [
        row[:kernel_id] + row[kernel_id + 1:] for row in theirs]
    ours, theirs = (rows_of(folder / "3785403_agent_info.csv") for folder in (tmp_path, real))
    assert ours[0] == theirs[0]
    assert [ours[3][i] for i in (1, 2, 13, 49, 51)] == [theirs[3][i] for i in (1, 2, 13, 49, 51)]


def test_rocpd_views_answer(rtl, trace, tmp_path):
    rtl("convert", "trace.db", "-f", "rocpd")
    path = tmp_path / "trace_results.db"
    check_integrity(path)
    assert query(path, "SELECT name, region, pid, tid, agent_type_index, queue, duration, grid_x, "
                       "lds_size FROM kernels ORDER BY start LIMIT 1") == [
        ("gemm", "step", 7, 7, 1, "Queue 1", 3800, 128, 512)]
    assert query(path, "SELECT r.name, k.name FROM regions r JOIN kernels k USING (stack_id) "
                       "ORDER BY k.start") == [
        ("hipLaunchKernel", "gemm"), ("hipGraphLaunch", "relu"), ("hipGraphLaunch", "relu")]
    assert query(path, "SELECT name, size, src_device, dst_agent_type FROM memory_copies") == [
        ("MEMORY_COPY_DEVICE_TO_HOST", 4096, "gfx942", "CPU")]
    assert query(path, "SELECT json_extract(extdata, '$.message'), duration FROM "
                       "regions_and_samples WHERE category LIKE 'MARKER%' ORDER BY start") == [
        ("step", 1500), ("done", 0)]
    assert query(path, "SELECT name, total_calls, total_duration, average FROM top_kernels") == [
        ("gemm", 1, 3.8, 3.8), ("relu", 2, 3.0, 1.5), ("add", 1, 0.5, 0.5)]
    assert query(path, "SELECT type, GpuTime, WallTime FROM busy ORDER BY agent_id") == [
        ("CPU", 400, 7400), ("GPU", 500, 7400), ("GPU", 6800, 7400)]
    assert query(path, "SELECT hostname, pid, command FROM processes") == [
        ("node1", 7, "train --fast")]
    assert json.loads(rtl("info", "--json", path).out)["counter_samples"] == 2


def test_rocpd_has_the_columns_and_answers_of_a_real_file(rtl, corpus, tmp_path):
    real, ours = tmp_path / "real.db", tmp_path / "ours_results.db"
    real.write_bytes((corpus / "formats/rocpd/batched_gemm_results.db").read_bytes())
    rtl("convert", real, "-o", ours)
    for view, in query(real, "SELECT name FROM sqlite_master WHERE type = 'view'"):
        columns = f"SELECT lower(name) FROM pragma_table_info('{view}')"
        assert query(ours, columns) == query(real, columns), view
        query(ours, f"SELECT * FROM {view}")
    for sql in [
            "SELECT * FROM top_kernels", "SELECT * FROM top", "SELECT * FROM busy",
            "SELECT name, pid, tid, start, end, stack_id FROM regions",
            "SELECT name, value FROM region_args",
            "SELECT tid, category, region, name, pid, agent_abs_index, agent_type_index, "
            "dispatch_id, stream_id, queue_id, stream, start, end, grid_x, grid_y, workgroup_x, "
            "lds_size, scratch_size, vgpr_count, accum_vgpr_count, sgpr_count, stack_id "
            "FROM kernels"]:
        assert sorted(query(ours, sql)) == sorted(query(real, sql)), sql


def test_rocpd_agents_have_every_key_of_a_real_file(rtl, corpus, tmp_path):
    """AMD's rocpd tool stops at the first that is missing, or of another type."""
    def shape(value):
        if type(value) is not dict:
            return type(value)
        return {key: shape(each) for key, each in value.items()}

    def agents(path):
        return [json.loads(text) for text, in query(
            path, "SELECT extdata FROM rocpd_info_agent WHERE id IN (SELECT agent_id FROM "
                  "rocpd_kernel_dispatch UNION SELECT 0) ORDER BY id")]
    real = tmp_path / "real.db"
    real.write_bytes((corpus / "formats/rocpd/batched_gemm_results.db").read_bytes())
    rtl("convert", real, "-o", "ours.rocpd")
    for ours, theirs in zip(agents(tmp_path / "ours.rocpd"), agents(real), strict=True):
        for key in set(theirs) - {"uuid", "runtime_visibility"}:  # which it does not load
            assert (shape(theirs[key]).items() <= shape(ours[key]).items()
                    if type(theirs[key]) is dict else shape(ours[key]) == shape(theirs[key])), key
        for key in "type", "node_id", "logical_node_type_id", "gpu_index", "gfx_target_version":
            assert ours[key] == theirs[key], key


def test_rocpd_agents_say_what_the_trace_knows(rtl, tmp_path):
    with Database(tmp_path / "trace.db") as made:
        made.kernel(10, 20)
        made.insert("rtl_gpu", 0, "gfx90a", 'MI "210"', "0001:c1:02.3", "", 104)
    rtl("convert", "trace.db", "-o", "ours.rocpd")
    (text,), = query(tmp_path / "ours.rocpd", "SELECT extdata FROM rocpd_info_agent WHERE id = 1")
    assert json.loads(text).items() >= {
        "id": {"handle": 1}, "type": 2, "name": "gfx90a", "product_name": 'MI "210"', "domain": 1,
        "location_id": 0xc113, "gfx_target_version": 90010, "cu_count": 104}.items()


def test_rocpd_keeps_hardware_counters(rtl, corpus, tmp_path):
    real = corpus / "formats/rocprofv3-csv/counters"
    rtl("convert", real, "-o", "out.rocpd")
    header, *rows = rows_of(real / "2761102_counter_collection.csv")
    name, value = header.index("Counter_Name"), header.index("Counter_Value")
    assert sorted(query(tmp_path / "out.rocpd", "SELECT counter_name, value FROM "
                        "counters_collection")) == sorted((r[name], float(r[value])) for r in rows)


def test_rpd_keeps_losses_notes_and_metadata(rtl, tmp_path):
    with Database(tmp_path / "trace.db") as lossy:
        lossy.kernel(10, 20)
        lossy.insert("rtl_lost", 1, "kernel", "mode", "batch", 5)
        lossy.insert("rtl_lost", 2, "kernel", "mode", "batch", 2)
        lossy.insert("rtl_note", 7, "an unknown runtime")
        lossy.insert("rocpd_metadata", None, "rtl::boottime_ns", "12")
        lossy.insert("rtl_unclosed", lossy.marker(5, 30, "open"))
    rtl("convert", "trace.db", "-f", "rpd")
    info, path = json.loads(rtl("info", "--json", "trace.rpd").out), tmp_path / "trace.rpd"
    assert (info["lost"]["mode"], info["notes"]) == (7, ["process 7: an unknown runtime"])
    assert query(path, "SELECT value FROM rocpd_metadata WHERE tag = 'rtl::boottime_ns'") == [
        ("12",)]
    assert query(path, "SELECT args FROM api JOIN rtl_unclosed ON api_id = id") == [("open",)]


def test_rpd_to_rpd_changes_no_answer(rtl, trace, tmp_path):
    rtl("convert", "trace.db", "-f", "rpd")
    check_integrity(tmp_path / "trace.rpd")
    for sql in ["SELECT * FROM top", "SELECT * FROM busy", "SELECT * FROM rtl_thread",
                "SELECT * FROM rtl_gpu WHERE computeUnits",
                "SELECT pid, name, start, end, mode, runtime FROM rtl_process",
                "SELECT name, queueId, launch, start, gridY, vgpr, marker FROM rtl_kernel",
                "SELECT start, apiName, category, args FROM api WHERE domain != 'hsa'",
                "SELECT deviceId, monitorType, start, end, value FROM rocpd_monitor"]:
        assert sorted(query(tmp_path / "trace.rpd", sql)) == sorted(query(trace.path, sql)), sql


def test_rpd_does_not_make_up_a_launch(rtl, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps([{
        "ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 1, "ts": 10, "dur": 5,
        "args": {"device": 0, "stream": 1}}]))
    rtl("convert", "in.json", "-f", "rpd")
    assert query(tmp_path / "in.rpd", "SELECT kernelName FROM kernel") == [("k",)]
    events = json.loads(rtl("convert", "in.rpd", "-o", "-").out)["traceEvents"]
    assert [event["name"] for event in events if event["ph"] != "M"] == ["k"]


def test_what_a_format_cannot_hold_is_counted(rtl, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps([
        {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 5, "tid": 5, "ts": 1, "dur": 2},
        {"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "pid": 0, "tid": 1, "ts": 4,
         "dur": 2, "args": {"device": 0, "stream": 1}}]))
    dropped = {form: json.loads(rtl("convert", "in.json", "-f", form, "--json").out)["dropped"]
               for form in ("csv", "rocprofv3", "rocpd", "rpd")}
    both = {"unexported_op": 1, "unexported_slice": 1}
    assert dropped == {"csv": both, "rocprofv3": both, "rocpd": {"unexported_op": 1}, "rpd": {}}
