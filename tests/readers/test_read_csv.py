import csv
import io
import json

import pytest

from reading import Reading, info, intervals, pick, refusal

START = 1614963487781917
NAME = 'void scale<float, 4>(float*, int) "é"'
KERNELS = [
    ["Kind", "Agent_Id", "Queue_Id", "Stream_Id", "Thread_Id", "Dispatch_Id", "Kernel_Name",
     "Correlation_Id", "Start_Timestamp", "End_Timestamp", "VGPR_Count", "Workgroup_Size_X",
     "Grid_Size_X", "Grid_Size_Y"],
    ["KERNEL_DISPATCH", "Agent 3", 1, 2, 71, 1, NAME, 5, START, START + 10080, 8, 256, 24576, 2],
    ["KERNEL_DISPATCH", "Agent 2", 1, 2, 71, 2, "copy.kd", 6, START + 20000, START + 20004, 8, 64,
     1000, 1]]
AGENTS = [["Node_Id", "Logical_Node_Id", "Agent_Type", "Name"], [0, 0, "CPU", "EPYC"],
          [1, 1, "CPU", "EPYC"], [6, 2, "GPU", "gfx942"], [7, 3, "GPU", "gfx950"]]
CALL_HEADER = ["Domain", "Function", "Process_Id", "Thread_Id", "Correlation_Id", "Start_Timestamp",
               "End_Timestamp"]
STATS = [["Name", "Calls", "TotalDurationNs", "AverageNs", "Percentage", "MinNs", "MaxNs",
          "StdDev"], [NAME, 3, 3465138, 1155046.0, 100.0, 2440, 3000000, 519.189048]]


def table(rows, cell=lambda value: value, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", "quoting": csv.QUOTE_NONNUMERIC, **dialect}
               ).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue()


def on_numbers(form):
    return lambda value: form(value) if isinstance(value, int) else value


SAVED_AGAIN = {
    "byte-order mark": table(KERNELS).encode("utf-8-sig"),
    "CRLF": table(KERNELS, lineterminator="\r\n").encode(),
    "CR": table(KERNELS, lineterminator="\r").encode(),
    "no last newline": table(KERNELS).rstrip().encode(),
    "UTF-16 with tabs": table(KERNELS, delimiter="\t").encode("utf-16"),
    "semicolons": ("sep=;\n" + table(KERNELS, delimiter=";", quoting=csv.QUOTE_MINIMAL)).encode(),
    "title and blank rows": table([["My run, Tuesday"], [], ["", ""], *KERNELS[:2], [""] * 14,
                                   KERNELS[2]]).encode(),
    "header's case": table([[name.upper().replace("_", " ") for name in KERNELS[0]],
                            *KERNELS[1:]]).encode(),
    "columns moved": table([["", *row[::-1], ""] for row in KERNELS]).encode(),
    "header again": table([*KERNELS[:2], KERNELS[0], KERNELS[2]]).encode(),
    "thousands": table(KERNELS, on_numbers("{:,}".format)).encode(),
    "German numbers": table(KERNELS, on_numbers(lambda value: f"{value:,}".replace(",", ".")),
                            delimiter=";").encode(),
    "decimals": table(KERNELS, on_numbers("{}.0".format)).encode(),
    "unescaped quotes": table(KERNELS).replace('""', '"').encode(),
    "no quotes": "".join(",".join(map(str, row)) + "\n" for row in KERNELS).encode(),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_reads_the_same_however_it_was_saved(rtl, tmp_path, form):
    (tmp_path / "saved").write_bytes(SAVED_AGAIN[form])
    trace = Reading(rtl, "saved")
    assert intervals(trace.kernels) == [(NAME, START, START + 10080),
                                        ("copy", START + 20000, START + 20004)]
    assert ([pick(each.args, "device", "stream", "grid_size") for each in trace.kernels]
            == [(3, 2, [24576, 2, 1]), (2, 2, [1000, 1, 1])])
    assert pick(trace.info, "warnings", "dropped", "repaired") == ([], {}, {})


def test_a_byte_that_is_no_utf_8_spoils_nothing_else(rtl, tmp_path):
    (tmp_path / "saved").write_bytes(table(KERNELS).encode().replace(b"scale", b"sc\xe4le"))
    assert [each.name for each in Reading(rtl, "saved").kernels] == [
        NAME.replace("scale", "sc\ufffdle"), "copy"]


def with_times(delimiter, *times):
    return table([["Kernel_Name", "Start_Timestamp", "End_Timestamp"],
                  *(["k", *pair] for pair in zip(times[::2], times[1::2]))], delimiter=delimiter)


@pytest.mark.parametrize("delimiter, times, total", [
    (",", ["1.000", "250.500", "1.000.000", "1.000.100"], 249_600),
    (",", ["1.000", "250.000", "1000.000", "1100.000"], 349),
    (";", ["1.000", "250.000", "1000.000", "1100.000"], 349),
    (";", ["1.000", "250.500"], 249_500),
    (",", ["1.000E+03", "7.214E+03"], 6214),
    (",", ["1,000", "250,500"], 249_500)])
def test_a_file_has_one_decimal_mark(rtl, delimiter, times, total):
    assert info(rtl, "-", input=with_times(delimiter, *times))["kernel_ns"] == total


@pytest.mark.parametrize("delimiter, times, message", [
    (",", ["1.000", "250.500"], "line 2, column 2: 1.000 may have decimals or thousands"),
    ("\t", ["7", "250,500"], "line 2, column 3: 250,500 may have decimals or thousands"),
    (";", ["1.0", "2.0", "3.0", "4,0"],
     "line 3, column 3: 4,0 does not go with the decimal point")])
def test_a_number_in_doubt_is_named(rtl, delimiter, times, message):
    assert message in refusal(rtl, "-", input=with_times(delimiter, *times))


@pytest.mark.parametrize("time", ["1.61496E+15", "1,7E+15"])
def test_times_that_lost_their_digits_are_refused(rtl, time):
    text = table(KERNELS, lambda value: time if value == START else value, delimiter=";")
    assert f"line 2: the time {time} has lost its digits" in refusal(rtl, "-", input=text)


def test_times_cut_to_fifteen_digits_are_read_with_a_warning(rtl):
    rows = [KERNELS[0], *KERNELS[1:] * 3]
    found = info(rtl, "-", input=table(rows, on_numbers(lambda value: value // 10 * 10)))
    assert found["kernels"] == 6
    assert "lost their last digits" in found["warnings"][0]


def test_times_in_whole_microseconds_have_lost_nothing(rtl):
    rows = [KERNELS[0], *KERNELS[1:] * 3]
    text = table(rows, on_numbers(lambda value: value // 1000 * 1000))
    assert info(rtl, "-", input=text)["warnings"] == []


@pytest.mark.parametrize("last", ["copy.k", str(START + 20004)[:9]])
def test_a_cut_row_is_left_out(rtl, last):
    text = table(KERNELS)
    found = info(rtl, "-", input=text[:text.rindex(last) + len(last)])
    assert pick(found, "kernels", "kernel_ns") == (1, 10080)
    assert "cut off" in found["warnings"][0]


def test_rows_that_are_no_records_are_counted(rtl):
    sums = ["Total", "", 2, 4, 142, 3, "", 11, 2 * START, 2 * START + 30084]
    found = info(rtl, "-", input=table([*KERNELS, sums, ["a remark"]]))
    assert pick(found, "kernels", "dropped") == (2, {"summing_row": 1, "missing_time": 1})


@pytest.mark.parametrize("column", ["Kernel_Name", "Start_Timestamp", "End_Timestamp"])
def test_a_missing_column_is_named(rtl, column):
    place = KERNELS[0].index(column)
    text = table([row[:place] + row[place + 1:] for row in KERNELS])
    assert f"has no {column} column" in refusal(rtl, "-", input=text)


def test_a_file_alone_uses_the_agents_beside_it(rtl, tmp_path):
    (tmp_path / "7_kernel_trace.csv").write_text(table(KERNELS))
    (tmp_path / "7_agent_info.csv").write_text(table(AGENTS))
    devices = info(rtl, "7_kernel_trace.csv")["devices"]
    assert (sorted(pick(each, "gpu", "architecture") for each in devices)
            == [(0, "gfx942"), (1, "gfx950")])


def write_run(folder, pid):
    files = {
        "kernel_trace": KERNELS, "agent_info": AGENTS, "kernel_stats": STATS,
        "hip_api_trace": [CALL_HEADER, ["HIP_RUNTIME_API", "hipLaunchKernel", pid, 71, 5, 1, 2]],
        "marker_api_trace": [CALL_HEADER, ["MARKER_CORE_API", "'=step, 1", pid, 71, 4, 0, 9]],
        "memory_copy_trace": [
            ["Kind", "Direction", "Source_Agent_Id", "Destination_Agent_Id", "Start_Timestamp",
             "End_Timestamp"], ["MEMORY_COPY", "MEMORY_COPY_HOST_TO_DEVICE", 1, 3, 3, 4]],
        "counter_collection": [
            ["Dispatch_Id", "Kernel_Name", "Counter_Name", "Counter_Value"],
            [1, NAME, "TCC_HIT", 9.5], [1, NAME, "TCC_MISS", 2.0]]}
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        (folder / f"{pid}_{name}.csv").write_text(table(rows))


def test_a_run_is_the_files_with_one_prefix(rtl, tmp_path):
    write_run(tmp_path / "out/host", 70)
    trace = Reading(rtl, "out")
    assert pick(trace.info, "kernels", "api_calls", "copies", "warnings") == (2, 1, 1, [])
    assert (pick(trace.kernels[0].args, "device", "pid", "TCC_HIT", "TCC_MISS")
            == (1, 70, 9.5, 2))
    assert pick(trace.copies[0].args, "from_gpu", "to_gpu") == (None, 1)
    assert intervals(trace.markers) == [("=step, 1", 0, 9)]


def test_the_processes_of_a_run_keep_their_own_correlations(rtl, tmp_path):
    for pid in 70, 80:
        write_run(tmp_path / "out", pid)
    trace = Reading(rtl, "out")
    launches = {call.args["correlation"]: call.pid for call in trace.calls}
    assert sorted((launches[each.args["correlation"]], each.args["pid"])
                  for each in trace.kernels if each.name == NAME) == [(70, 70), (80, 80)]


def test_statistics_alone_give_a_summary(rtl):
    summary = json.loads(rtl("summary", "--json", "-", input=table(STATS)).out)
    assert (pick(summary["top_kernels"][0], "name", "calls", "total_ns", "min_ns")
            == (NAME, 3, 3465138, 2440))


def test_rocprof_keeps_its_counter_columns(rtl, tmp_path):
    (tmp_path / "results.csv").write_text(table([
        ["Index", "KernelName", "gpu-id", "grd", "wgr", "sig", "Wavefronts", "DispatchNs",
         "BeginNs", "EndNs"], [0, "k() [clone .kd]", 2, 4096, 64, "0x0", 64, 1, 10, 25]]))
    trace = Reading(rtl, "results.csv")
    assert trace.info["format"] == "rocprof-v1-csv"
    assert intervals(trace.kernels) == [("k()", 10, 25)]
    assert pick(trace.kernels[0].args, "device", "Wavefronts", "sig") == (2, 64, None)


def test_rocprof_without_timestamps_says_how_to_get_them(rtl):
    text = table([["Index", "KernelName", "gpu-id", "grd"], [0, "k", 0, 64]])
    assert "--timestamp on" in refusal(rtl, "-", input=text)


def test_rocprofv2_operations(rtl):
    found = info(rtl, "-", input=table([
        ["Domain", "Operation", "Kernel_Name", "Start_Timestamp", "Stop_Timestamp"], [],
        ["HIP_OPS_DOMAIN", "KernelExecution", "k", 1, 8],
        ["HIP_OPS_DOMAIN", "CopyHostToDevice", "", 9, 10]]))
    assert pick(found, "format", "kernels", "kernel_ns", "copies") == ("rocprof-v2-csv", 1, 7, 1)


def test_a_row_without_a_time_is_no_pc_sample(rtl, tmp_path):
    (tmp_path / "1_kernel_trace.csv").write_text(table(KERNELS))
    (tmp_path / "1_pc_sampling_host_trap.csv").write_text(table([
        ["Sample_Timestamp", "Dispatch_Id", "Instruction"], ["ns", "", ""],
        *[[START, 1, "s_nop"]] * 3, [START, 2, "s_endpgm"]]) + "```\n")
    result = rtl("report", ".", "--output-csvs-dir=out")
    with open(tmp_path / "out/hot_instructions.csv") as sheet:
        assert [(row["instruction"], row["percent"]) for row in csv.DictReader(sheet)] == [
            ("s_nop", "75"), ("s_endpgm", "25")]
    assert "dropped 2 events without a time" in result.err
