"""The corpus's field cases, and how much of any trace is left without a category."""
import json

import pytest


def column(sheets, sheet, name, **where):
    return [row[name] for row in sheets[sheet] if where.items() <= row.items()]


def rules(found):
    return {row["rule"]: row for row in found["findings"]}


def delays(found):
    return {row["rank"]: round(row["total_delay_us"]) for row in found["straggler_summary"]}


def operators(found):
    return {row["name"]: row["total_direct_kernel_time_sum"] for row in found["ops_summary"]}


def work(found):
    return [(row["op category"], round(row["GFLOPS"], 2)) for row in found["unified_perf_summary"]]


def exposed(found):
    return column(found, "gpu_timeline", "time ms", type="exposed_comm_time")


def kernels(found):
    return found["kernels"], found["kernel_ns"] // 1000


def categories(found):
    return sorted(column(found, "kernel_summary", "Category"))


def call_times(found):
    return sorted(round(us) for us in column(found, "op_gemm", "Call Time (µs)_mean"))


CASES = [
    ("jax-repeated-runs", "report jax", call_times, [50, 300]),
    ("jax-real-gemm", "report jax", lambda found: call_times(found)[-1], 611),
    ("jax-fp8-result", "report jax",
     lambda found: column(found, "op_gemm", "Data Moved (MB)_first"), [16]),
    ("rank-subset-with-frontend", "report collectives", delays, {4: 0, 5: 0, 6: 3600, 7: 0}),
    ("rank-subset-by-name", "explain", lambda found: rules(found)["straggler"]["culprit"],
     "rank 6"),
    ("two-cycles", "report collectives", delays, {0: 0, 1: 4800}),
    ("collective-seq", "report collectives", delays, {0: 3000, 1: 0}),
    ("collectives-without-group", "report collectives", delays, {0: 0, 1: 2400}),
    ("clock-offset", "report collectives", delays, {0: 8, 1: 8}),
    ("clock-offset", "explain", lambda found: "straggler" in rules(found), False),
    ("ranks-without-host", "summary", lambda found: column(found, "gpu_use", "kernels"), [12, 12]),
    ("merged-correlations", "report pytorch", operators, {"aten::mm": 300, "aten::relu": 90}),
    ("shared-correlation", "report pytorch", operators, {"aten::mm": 100, "aten::relu": 30}),
    ("sequence-numbers", "report pytorch",
     lambda found: column(found, "Reduce_bwd", "Kernel Time (µs)_sum"), [400, 100]),
    ("nested-same-operator", "report pytorch",
     lambda found: sum(column(found, "ops_summary", "total_subtree_kernel_time_sum")), 800),
    ("triton-two-sizes", "report pytorch",
     lambda found: [round(1e9 * each) for each in column(found, "unified_perf_summary", "GFLOPS")],
     [4_194_304] * 2),
    ("flash-attention-forward", "report pytorch", work, [("SDPA_fwd", 4.29)]),
    ("numbered-operator", "report pytorch", work, [("MoE_unfused", 1.61)] * 2),
    ("zero-stamps", "summary", lambda found: (found["gpu_use"][0]["span_ns"], found["lost"]),
     (500_000, {"bad_stamps": 2})),
    ("lost-kernels", "explain", lambda found: "host_gaps" in rules(found), False),
    ("lost-kernels", "summary", lambda found: found["incomplete"], True),
    ("findings-over-100", "explain",
     lambda found: 0 < sum(column(found, "findings", "percent")) <= 100, True),
    ("percent-over-100", "report pytorch --enable-kernel-summary",
     lambda found: round(found["kernel_summary"][0]["Percent of total time (%)"], 1), 93.1),
    ("bare-quotes", "info", kernels, (3, 300)),
    ("empty-value", "info", kernels, (5, 600)),
    ("bare-na", "info", kernels, (4, 400)),
    ("wide-counters", "report", lambda found: len(set(column(found, "kernel_counters", "counter"))),
     1101),
    ("counter-passes", "report",
     lambda found: column(found, "kernel_counters", "mean", counter="SQ_WAVES"), [1024]),
    ("memory-events", "report", lambda found: column(found, "memory_peak", "peak_bytes", gpu=0),
     [805_306_368]),
    ("host-runs-ahead", "summary", lambda found: found["steps"]["median_ns"], 5_000_000),
    ("layers-as-steps", "summary", lambda found: found["steps"]["count"], 2),
    ("igemm-is-convolution", "report kernels", categories, ["Convolution"] * 3 + ["GEMM"]),
    ("attention-backward-names", "report kernels", categories, ["Attention"] * 5 + ["GEMM"]),
    ("custom-collectives", "report pytorch", exposed, [0.5]),
    ("expert-exchange", "report pytorch", exposed, [0.6]),
    ("ext-launch-grid", "report kernels --kernel-details",
     lambda found: set(column(found, "kernel_details", "grid_x")), {2048, 262_144}),
    ("ext-launch-grid", "explain", lambda found: "small_grids" in rules(found), True)]


@pytest.mark.parametrize("case, command, look, right", CASES, ids=[case[0] for case in CASES])
def test_a_field_case(rtl, corpus, case, command, look, right):
    files = list((corpus / "field" / case).iterdir())
    found = json.loads(rtl(*command.split(), files[0] if len(files) == 1 else files[0].parent,
                           "--json").out)
    assert look(found.get("sheets", found)) == right


@pytest.mark.parametrize("case, status", [("gate-idle", 3), ("gate-more-steps", 0)])
def test_the_gate(rtl, corpus, case, status):
    folder = corpus / "field" / case
    rtl("compare", folder / "base.json", folder / "new.json", "--fail-over=5", status=status)


def test_little_of_a_frameworks_trace_is_other(report_on, corpus):
    traces = sorted(corpus.glob("tracelens/*/trace*.json.gz"))
    assert len(traces) >= 5
    for trace in traces:
        sheets = report_on(trace, command="report")
        for sheet, key in ("kernel_summary", "Category"), ("unified_perf_summary", "op category"):
            assert sum(row["Percentage (%)"] for row in sheets.get(sheet, [])
                       if row[key].lower() == "other") < 2, (trace, sheet)
