"""The PyTorch report against TraceLens's own sheets, in every cell that none of its faults taints.

Each fault is one function here, and one row of docs/tracelens.md. Our own values for the tainted
cells are worked out by hand in test_pytorch_corrections.py and in the operator models' tests.
"""
import ast
import gzip
import itertools
import json
from collections import defaultdict

import pytest

from support.sheets import assert_alike, blank, expected_sheets, read_sheets, rows_in

GRAPH = "hipGraphLaunch"
BYTE_COLUMNS = "Data Moved", "FLOPS/Byte", "TB/s", "Roofline", "Pct Roofline"
FLOP_COLUMNS = "GFLOPS", "TFLOPS/s"


def inputs(row, column):
    return ast.literal_eval(row.get(column) or row[f"{column}_first"])


def share_out(rows, time_column):
    rows.sort(key=lambda row: -float(row[time_column]))
    times = [float(row[time_column]) for row in rows]
    for row, time, running in zip(rows, times, itertools.accumulate(times)):
        row["Percentage (%)"] = 100 * time / sum(times)
        row["Cumulative Percentage (%)"] = 100 * running / sum(times)


def sum_categories_again(theirs):
    sums = defaultdict(lambda: {"Count": 0, "total_direct_kernel_time_ms": 0})
    for row in theirs["ops_unique_args"]:
        total = sums[row["op category"]]
        total["Count"] += int(row["operation_count"])
        total["total_direct_kernel_time_ms"] += float(row["total_direct_kernel_time_sum"]) / 1000
    rows = [{"op category": category, **total} for category, total in sums.items()]
    share_out(rows, "total_direct_kernel_time_ms")
    theirs["ops_summary_by_category"] = rows


def fills_without_an_arrow_are_lost(source, target):
    """F7. Cuts those fills from their calls, which gives rtl what TraceLens saw."""
    with gzip.open(source) as file:
        trace = json.load(file, parse_float=str)
    events = trace["traceEvents"]
    arrows = {event["id"] for event in events if (event.get("cat"), event["ph"]) == ("ac2g", "s")}
    for event in events:
        if event.get("cat") == "gpu_memset" and event["args"]["correlation"] not in arrows:
            event["args"].update({"correlation": 0, "External id": 0})
    target.write_text(json.dumps(trace))
    return target


def a_graph_is_one_row(theirs, ours):
    """F9. Our rows for its kernels must have the times of TraceLens's unified sheet."""
    def in_graph(rows):
        return [row for row in rows if row["name"].startswith(GRAPH)]

    def times(rows, time_column):
        return {row["name"]: round(float(row[time_column]), 3) for row in in_graph(rows)}

    expected = times(theirs["unified_perf_summary"], "Kernel Time (µs)_sum")
    for sheet in "ops_summary", "ops_unique_args":
        assert times(ours[sheet], "total_direct_kernel_time_sum") == expected
        theirs[sheet] = [row for row in theirs[sheet] if row["name"] != GRAPH]
        theirs[sheet] += [dict(row) for row in in_graph(ours[sheet])]
        share_out(theirs[sheet], "total_direct_kernel_time_sum")
    sum_categories_again(theirs)
    blank(in_graph(rows_in([theirs, ours], "unified_perf_summary")), "op category")


def flash_attention_is_other(theirs, ours):
    """F10."""
    corrected = {"op category": "SDPA_fwd", "Parent op category": "SDPA_fwd",
                 "Categories": "['SDPA_fwd']"}
    for row in rows_in([theirs], "ops_summary", "ops_unique_args", "kernel_summary"):
        if row.get("name", row.get("Parent cpu_op")) == "aten::_flash_attention_forward":
            row.update({column: value for column, value in corrected.items() if column in row})
    sum_categories_again(theirs)


def move_to_other(book, calls):
    """Takes those rows of ops_unique_args out of their categories' sums."""
    rows, time = book["ops_summary_by_category"], "total_direct_kernel_time_ms"
    for call in calls:
        split = {key: call[key] for key in ("is_recompute", "parent_module") if key in call}
        for category, sign in (call["op category"], -1), ("other", 1):
            keys = {"op category": category, **split}
            if not any(keys.items() <= row.items() for row in rows):
                rows.append({**dict.fromkeys(rows[0], 0), **keys})
            (row,) = (row for row in rows if keys.items() <= row.items())
            row["Count"] = int(row["Count"]) + sign * int(call["operation_count"])
            row[time] = float(row[time]) + sign * float(call["total_direct_kernel_time_sum"]) / 1000
    rows[:] = [row for row in rows if int(row["Count"])]
    share_out(rows, time)


def an_operator_without_a_model_is_other(theirs, ours):
    """Its kernels give it a category here, which test_pytorch_names.py checks."""
    def name(row):
        return row.get("name", row.get("Parent cpu_op"))

    columns = "op category", "Parent op category", "Categories"
    others = {name(row) for row in rows_in([theirs], *theirs)
              if any(row.get(column) in ("other", "['other']") for column in columns)} - {None}
    if {"ops_summary_by_category"} <= set(theirs) & set(ours):
        moved = [row for row in ours["ops_unique_args"] if name(row) in others]
        move_to_other(ours, moved)
        for row in rows_in([theirs, ours], "ops_summary_by_category"):
            if "call_stack_first" in row and (row["op category"], row["parent_module"]) in {
                    (category, call["parent_module"]) for call in moved
                    for category in (call["op category"], "other")}:
                row["call_stack_first"] = ""
    for row in rows_in([theirs, ours], *theirs):
        if name(row) in others:
            row.update({column: "other" for column in columns if column in row})


def rows_with_a_missing_key_are_dropped(theirs, ours):
    """F11."""
    assert (sum(int(row["Short Kernel count"]) for row in ours["short_kernels_summary"])
            == sum(int(row["count"]) for row in theirs["short_kernel_histogram"]))
    for sheet, column in ("short_kernels_summary", "Input dims"), ("coll_analysis", "dtype"):
        for book in theirs, ours:
            if sheet in book:
                book[sheet] = [row for row in book[sheet] if row.get(column)]


def a_reduction_has_one_output(theirs, ours):
    """F13."""
    along_axes = {row["UID_first"] for row in rows_in([ours], "Reduce_fwd", "Reduce_bwd")
                  if row["param: num_output_elems"] != "1"}
    rows = rows_in([theirs, ours], "Reduce_fwd", "Reduce_bwd", "unified_perf_summary")
    rows = [row for row in rows if row.get("UID_first", row.get("ex_UID")) in along_axes]
    for row in rows:
        if "perf_params" in row:
            row["perf_params"] = repr({**inputs(row, "perf_params"), "num_output_elems": None})
    blank(rows, "param: num_output_elems", *BYTE_COLUMNS)


def a_gradient_that_was_not_asked_for_counts(theirs, ours):
    """F14."""
    blank([row for row in rows_in([theirs, ours], "CONV_bwd", "unified_perf_summary")
           if row["name"] == "aten::convolution_backward"
           and inputs(row, "Concrete Inputs")[-1].startswith("[False")],
          *FLOP_COLUMNS, *BYTE_COLUMNS)


def an_absent_weight_counts(theirs, ours):
    """F15. So calls with and without weights also share a row, where we have two."""
    flags = "has_bias", "is_affine"
    weightless = {row["ex_UID"] for row in ours["unified_perf_summary"]
                  if "'is_affine': False" in row["perf_params"]}
    rows = [row for row in rows_in([theirs, ours], "unified_perf_summary")
            if row["ex_UID"] in weightless]
    for row in rows:
        row["perf_params"] = repr({**inputs(row, "perf_params"), **dict.fromkeys(flags)})
    blank(rows, *BYTE_COLUMNS)

    def key(row):
        return row["name"], row["param: op_shape"], row["param: output_mask"]

    for their_row in theirs["Normalization"]:
        alike = [row for row in ours["Normalization"] if key(row) == key(their_row)]
        first, *others = sorted(alike, key=lambda row: int(row["UID_first"]))
        for other in others:
            ours["Normalization"].remove(other)
            first["name_count"] = int(first["name_count"]) + int(other["name_count"])
            for name, join in ("sum", sum), ("min", min), ("max", max):
                column = f"Kernel Time (µs)_{name}"
                first[column] = join([float(first[column]), float(other[column])])
            blank([their_row, first], "TB/s", "TFLOPS/s", "kernel_details", "trunc_kernel_details",
                  *(f"Kernel Time (µs)_{name}" for name in ("mean", "median", "std")))
        if first["param: is_affine"] == "False":
            blank([their_row, first], *(f"param: {flag}" for flag in flags), *BYTE_COLUMNS)


def triton_has_no_peak_rate(theirs, ours):
    """F17."""
    for row in theirs["unified_perf_summary"]:
        row["Compute Spec"] = row["Compute Spec"].replace("bfloat16", "bf16")


def the_other_half_is_idle(theirs, ours):
    """F20."""
    blank([row for row in rows_in([theirs, ours], "gpu_timeline")
           if row["type"].startswith(("idle", "exposed"))], "time ms", "percent")


F7, F9, F10 = fills_without_an_arrow_are_lost, a_graph_is_one_row, flash_attention_is_other
F11, F13 = rows_with_a_missing_key_are_dropped, a_reduction_has_one_output
F14, F15 = a_gradient_that_was_not_asked_for_counts, an_absent_weight_counts
F17, F20 = triton_has_no_peak_rate, the_other_half_is_idle

PEAKS = "--gpu_arch_json_path=MI300X.json"
CASES = {
    "mi300_qwen/expected": ("trace", [PEAKS], [F10, F11, F13]),
    "mi300_resnet_train/expected": ("trace", [PEAKS, "--detect_recompute"],
                                    [F7, F11, F13, F14, F20]),
    "mi300_owlv2/expected": ("trace", [], [F13]),
    "bert_mi300_vs_h100/expected": ("mi300", [], [F10]),
    "bert_mi300_vs_h100/expected_h100": ("h100", [], [F10]),
    "norm_layers/expected": ("trace", [], [F7, F13, F15]),
    "triton_compile/expected": ("trace", [], [F10, F17]),
    "mi210_gpu_only/expected": ("trace", ["--micro_idle_thresh_us=10"], []),
    "a100_ddp/expected": ("trace", ["--include_overlap_info"], [F11]),
    "vllm_decode_moe/expected_nocapture": ("trace", [], [F9, F11]),
}


@pytest.mark.parametrize("case", CASES)
def test_sheets_match(rtl, build, corpus, tools, tmp_path, case):
    name, options, faults = CASES[case]
    expected = corpus / "tracelens" / case
    trace = expected.parent / f"{name}.json.gz"
    if F7 in faults:
        trace = F7(trace, tmp_path / "cut.json")
    rtl("--profile_json_path", trace, "--enable_kernel_summary", "--short_kernel_study",
        "--output_csvs_dir", tmp_path / "out", *options, cwd=corpus / "tracelens",
        program=build.path / "libexec/rtl/compat/TraceLens_generate_perf_report_pytorch")
    theirs = expected_sheets(expected)
    ours = read_sheets(tmp_path / "out")
    assert set(ours) == set(theirs)
    for sheet, rows in theirs.items():
        if rows and sheet != "short_kernels_summary":
            assert [column for column in ours[sheet][0] if column in rows[0]] == list(rows[0])
    for fault in faults:
        if fault is not F7:
            fault(theirs, ours)
    an_operator_without_a_model_is_other(theirs, ours)
    assert_alike(theirs, ours, tools, tmp_path)


def experts_are_other(theirs, ours):
    """F10."""
    for row in rows_in([theirs], "ops_summary", "ops_unique_args", "kernel_summary"):
        if row.get("name", row.get("Parent cpu_op")) == "vllm::moe_forward":
            row.update({column: "['MoE_unfused']" if column == "Categories" else "MoE_unfused"
                        for column in row if "ategor" in column})
    categories = {row["op category"]: row for row in ours.pop("ops_summary_by_category")}
    assert categories["MoE_unfused"]["Count"] == "24"
    assert (sum(int(row["Count"]) for row in theirs.pop("ops_summary_by_category"))
            == sum(int(row["operation_count"]) for row in ours["ops_unique_args"]))


def restored_operators_take_the_launchs_time(theirs, ours):
    """F22. They have no host time here."""
    restored = {row["ex_UID"] for row in ours["unified_perf_summary"]
                if not row["total_duration_us"]}
    blank([row for row in theirs["unified_perf_summary"] if row["ex_UID"] in restored],
          "total_duration", "mean_duration", "std_duration", "duration_us")


def a_pseudo_operators_frames_come_twice(theirs, ours):
    for row in theirs["unified_perf_summary"]:
        stack = inputs(row, "call_stack_full")
        if row["name"].startswith("pseudo_op::"):
            row["call_stack_full"] = repr(stack[:stack.index(row["name"]) + 1] + stack[-1:])


def float_tensors_have_no_bytes(theirs, ours):
    """F17."""
    triton_has_no_peak_rate(theirs, ours)
    blank([row for row in rows_in([theirs, ours], "unified_perf_summary")
           if row["name"].startswith("triton") and "'float'" in row["Input type"]],
          "Compute Spec", "perf_params", *BYTE_COLUMNS)


@pytest.mark.parametrize("case, options, faults", [
    ("sglang_prefill", [], []),
    ("vllm_decode_moe", ["--capture_folder=capture"],
     [experts_are_other, restored_operators_take_the_launchs_time,
      a_pseudo_operators_frames_come_twice, float_tensors_have_no_bytes])])
def test_inference_sheets_match(rtl, build, corpus, tools, tmp_path, case, options, faults):
    folder = corpus / "tracelens" / case
    rtl("--profile_json_path=trace.json.gz", "--enable_pseudo_ops", "--group_by_parent_module",
        "--group_by_num_kernels", "--include_call_stack", "--enable_kernel_summary", *options,
        "--output_csvs_dir", tmp_path / "out", cwd=folder,
        program=build.compat("generate_perf_report_pytorch_inference"))
    theirs, ours = expected_sheets(folder / "expected"), read_sheets(tmp_path / "out")
    assert set(ours) == set(theirs)
    for fault in *faults, an_operator_without_a_model_is_other:
        fault(theirs, ours)
    assert_alike(theirs, ours, tools, tmp_path)


def test_the_diff_of_two_gpus_matches(rtl, corpus, tools, tmp_path):
    folder = corpus / "tracelens/bert_mi300_vs_h100"
    rtl("report", "pytorch", folder / "mi300.json.gz", "--comparison_json_path",
        folder / "h100.json.gz", "--output_csvs_dir=out")
    theirs, ours = expected_sheets(folder / "expected_diff"), read_sheets(tmp_path / "out")
    an_operator_without_a_model_is_other(theirs, ours)
    assert_alike(theirs, ours, tools, tmp_path)
