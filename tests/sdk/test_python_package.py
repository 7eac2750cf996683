import copy
import csv
import gc
import json
import re

import pytest


def test_events_come_in_order_with_their_fields(sdk, trace_path):
    with sdk.Trace(trace_path) as trace:
        events = list(trace.events())
        assert (trace.format, trace.warnings) == ("chrome-json", [])
        assert (trace.totals().kernels, trace.totals().kernel_ns) == (2, 40_000)
        assert [event.name for event in trace.events("kernel")] == ["gemm_kernel", "softmax_kernel"]
        with pytest.raises(sdk.Error, match="the kinds are kernel, copy"):
            trace.events("kernels")
    assert [event.kind for event in events] == ["host"] + ["host", "call", "kernel"] * 2
    operator, call, kernel = events[1:4]
    assert (operator.category, operator.gpu) == ("cpu_op", None)
    assert operator.args["Input Dims"] == ((100, 100), (100, 100))
    assert kernel == sdk.Event("kernel", "gemm_kernel", None, 120_000, 150_000, 7, 8, 0, None, 5,
                               call.correlation, None, (128, 1, 1), (64, 1, 1), {})


def test_a_trace_can_be_cut_down(sdk, trace_path):
    assert sdk.Trace(trace_path, kernel="^soft", gpu=[0, 1]).totals().kernel_ns == 10_000
    with pytest.raises(sdk.Error, match="--start: 'soon' is not a time"):
        sdk.Trace(trace_path, start="soon")


def test_the_tree_is_walked(sdk, trace_path):
    tree = sdk.Trace(trace_path).tree()
    gc.collect()
    module, = tree.root.children
    product, softmax = module.children
    assert (module.kind, module.gpu_ns, len(tree)) == ("module", 40_000, 8)
    assert [node.kind for node in module.walk()] == ["operator", "call", "kernel"] * 2
    assert (product.category, product.dims, product.tid) == ("GEMM", ((100, 100),) * 2, 8)
    kernel, = product.walk("kernel")
    assert (kernel.duration_ns, kernel.gpu, kernel.stream) == (30_000, 0, 5)
    assert kernel.parent.parent == product == tree[product.id]
    assert tree.root.parent is None and product.partner is None and softmax.cost() is None
    cost = product.cost()
    assert (cost.flops, cost.bytes, cost.parameters["K"]) == (2e6, 60_000, 100)
    assert (cost.roofline_us, cost.compute_bound) == (pytest.approx(60_000 / 5.3e6), False)


def test_closing_a_trace_closes_what_was_made_from_it(sdk, trace_path):
    with sdk.Trace(trace_path) as trace:
        tree, events = trace.tree(), trace.events()
        next(events)
        with pytest.raises(TypeError):
            copy.copy(trace)
    for use in trace.totals, lambda: tree.root, lambda: next(events):
        with pytest.raises(sdk.Error, match="is closed"):
            use()


def cell_matches(value, text):
    if isinstance(value, float):
        return value == pytest.approx(float(text), rel=1e-12)
    return text == ("" if value is None else str(value))


@pytest.mark.parametrize("name, options", [
    ("all", {}), ("kernels", {"kernel_details": True, "topk_kernels": 1}),
    ("activity", {"min_event_ns": 0}), ("pytorch", {"enable_kernel_summary": True})])
def test_a_report_has_the_commands_cells(sdk, rtl, trace_path, tmp_path, name, options):
    rtl("report", *[name] * (name != "all"), trace_path, "--output-csvs-dir", "sheets",
        *(f"--{option}={value}" for option, value in options.items()))
    with sdk.Trace(trace_path) as trace:
        sdk.report("all", trace)
        sheets = sdk.report(name, trace, pandas=False, **options)
    assert sheets == sdk.report(name, trace_path, pandas=False, **options)
    assert set(sheets) == {path.stem for path in (tmp_path / "sheets").iterdir()}
    for sheet, rows in sheets.items():
        written = list(csv.DictReader((tmp_path / f"sheets/{sheet}.csv").read_text().splitlines()))
        assert [list(row) for row in rows] == [list(row) for row in written]
        assert all(cell_matches(row[column], other[column])
                   for row, other in zip(rows, written) for column in row), sheet


def test_every_report_of_the_command_is_offered(sdk, rtl):
    commands = re.findall(r"^  report (\w+) ", rtl("--help").out, re.MULTILINE)
    assert sorted(sdk.reports()) == sorted(
        ["all", "compare", "convert", "diff", "explain", "info", "merge", "query", "replay",
         "split",
         "summary", "whatif", *commands])


def test_a_summary_is_a_report(sdk, rtl, trace_path):
    printed = json.loads(rtl("summary", trace_path, "--json").out)
    rows = sdk.report("summary", trace_path, limit=1, pandas=False)["top_kernels"]
    assert [row["name"] for row in rows] == [printed["top_kernels"][0]["name"]]


@pytest.mark.parametrize("duration, passed", [(100, True), (200, False)])
def test_a_comparison_is_a_report_with_a_verdict(sdk, tmp_path, duration, passed):
    for name, us in ("old", 100), ("new", duration):
        (tmp_path / f"{name}.json").write_text(json.dumps({"traceEvents": [
            {"ph": "X", "cat": "kernel", "name": "k", "ts": 1000 * n, "dur": us, "pid": 0, "tid": 1}
            for n in range(20)]}))
    result = sdk.report("compare", tmp_path / "old.json", against=tmp_path / "new.json",
                        fail_over=10)
    assert result.passed is passed and result.headlines


def test_collectives_are_matched_over_many_files(sdk, tmp_path):
    for rank in range(2):
        (tmp_path / f"{rank}.json").write_text(json.dumps({
            "distributedInfo": {"rank": rank, "world_size": 2}, "traceEvents": [
                {"ph": "X", "cat": "kernel", "name": "ncclKernel_AllReduce", "ts": 100 + 30 * rank,
                 "dur": 50 - 30 * rank, "pid": rank, "tid": 1,
                 "args": {"Collective name": "allreduce", "Process Group Name": "0"}}]}))
    sheets = sdk.report("collectives", [tmp_path / "0.json", tmp_path / "1.json"], pandas=False)
    assert [(row["rank"], row["total_wait_time_us"]) for row in sheets["straggler_summary"]] == [
        (1, 0), (0, 30)]


def test_an_event_has_the_columns_of_its_sheet(sdk, trace_path):
    with sdk.Trace(trace_path) as trace:
        events = list(trace.events())
    rows = sdk.report("events", trace_path, pandas=False)["events"]
    assert len(rows) == len(events) > 0
    for event, row in zip(events, rows):
        fields = {name: value for name, value in vars(event).items() if name != "args"}
        for name in "grid", "workgroup":
            fields.update(zip((f"{name}_{axis}" for axis in "xyz"), fields.pop(name) or [None] * 3))
        assert fields == row


def test_sheets_are_data_frames(sdk, trace_path):
    pytest.importorskip("pandas")
    gemm = sdk.report("pytorch", trace_path)["GEMM"]
    assert gemm["param: M"].dtype == "int64" and gemm["param: bias"].dtype == bool
    assert gemm["Kernel Time (µs)_sum"].tolist() == [30.0]
    assert gemm["Kernel Time (µs)_std"].dtype == float


def test_notes_say_what_is_missing(sdk, trace_path):
    assert any("no copies" in note for note in sdk.report("all", trace_path).notes)


@pytest.mark.parametrize("name, options, message", [
    ("speed", {}, "there is no report 'speed'; choose from all, kernels"),
    ("kernels", {"colour": True}, "unknown option --colour; see 'rtl report kernels --help'"),
    ("kernels", {"topk_kernels": 0}, "--topk-kernels: '0' is not a whole number of 1 or more"),
    ("kernels", {"kernel": "x"}, "give them when you open it"),
    ("launches", {"exclude_kernel_regex": "("}, "is not a regular expression"),
    ("pytorch", {"dtype": "wide"}, "wide"),
    ("copies", {}, "has no copies")])
def test_a_wrong_request_raises_one_line(sdk, trace_path, name, options, message):
    with pytest.raises(sdk.Error, match=re.escape(message)):
        sdk.report(name, sdk.Trace(trace_path), **options)


def test_a_missing_file_is_named(sdk, tmp_path):
    with pytest.raises(sdk.Error, match="absent.db: "):
        sdk.report("kernels", tmp_path / "absent.db")


def test_a_call_is_estimated_without_a_trace(sdk):
    operators = sdk.Operators()
    cost = operators.estimate("aten::mm", [(4096, 4096)] * 2, dtype="torch.bfloat16", gpu="MI300X")
    assert (cost.flops, cost.bytes, cost.compute_spec) == (2 ** 37, 6 * 2 ** 24, "matrix_bf16")
    assert cost.compute_bound and cost.roofline_us == pytest.approx(2 ** 37 / 1307.4e6, rel=1e-4)
    assert cost.roofline_us < cost.simulated_us < 1.2 * cost.roofline_us
    assert operators.estimate("aten::mm") is None and operators.estimate("unheard::of") is None
    assert operators.category("aten::mm") == "GEMM" and "aten::mm" in operators.names()
    assert "MI355X" in sdk.gpus()


def test_a_function_is_a_model(sdk, trace_path):
    calls = []

    def model(call):
        calls.append(call)
        product = operators.estimate("aten::mm", [call.dims[0]] * 2)
        return sdk.Cost(product.flops / 2, 1000, "vector_fp32", {"shape": call.dims[0], "by": "me"})

    operators = sdk.Operators()
    operators.add(pattern="softmax$", model=model, category="Softmax")
    row, = sdk.report("pytorch", trace_path, operators=operators, pandas=False)["Softmax_fwd"]
    assert (row["param: shape"], row["param: by"]) == ("(100, 100)", "me")
    assert row["TFLOPS/s_mean"] == pytest.approx(0.1)
    assert calls[0] == sdk.Call("aten::_softmax", ((100, 100),), ("c10::BFloat16",),
                                kernels=("softmax_kernel",))


def test_a_models_exception_reaches_the_caller(sdk, trace_path):
    operators = sdk.Operators()
    operators.add("aten::mm", lambda call: 1 / 0, category="GEMM")
    with pytest.raises(ZeroDivisionError):
        sdk.report("pytorch", trace_path, operators=operators)
    operators.add("aten::mm", lambda call: 5, category="GEMM")
    with pytest.raises(TypeError, match="must return an rtl.Cost"):
        operators.estimate("aten::mm")
    operators.add("aten::mm", lambda call: sdk.Cost(1, 1, "fast"), category="GEMM")
    with pytest.raises(sdk.Error, match="the model of aten::mm: 'fast' is not a compute spec"):
        operators.estimate("aten::mm")


def test_expressions_are_a_model(sdk, trace_path):
    operators = sdk.Operators()
    operators.add("aten::_softmax", category="Softmax", flops="5 * numel(0)", bytes="2 * nbytes(0)")
    node, = sdk.Trace(trace_path).tree(operators=operators).walk(name="aten::_softmax")
    assert (node.category, node.cost().flops, node.cost().bytes) == ("Softmax", 50_000, 40_000)


def test_a_name_that_is_not_utf8_survives(sdk, tmp_path):
    from support.made_trace import MadeTrace
    made = MadeTrace()
    made.kernel(b"k\xff", 10, 20)
    kernel, = sdk.Trace(made.save(tmp_path / "trace.db")).events("kernel")
    assert kernel.name.encode(errors="surrogateescape") == b"k\xff"


def test_serving_jax_and_diff_reports(sdk, corpus):
    folder = corpus / "tracelens"
    trace, capture = folder / "vllm_decode_moe/trace.json.gz", folder / "vllm_decode_moe/capture"
    sheets = sdk.report("inference", trace, capture_folder=capture, steps="0", pandas=False)
    assert sheets["ops_summary"][0]["name"] == "vllm::moe_forward"
    assert sheets["steps"][0]["phase"] == "decode"
    tree = sdk.Trace(trace).tree(capture_folder=capture)
    assert len(list(tree.walk(name="vllm::moe_forward"))) == 24
    assert len(sdk.report("jax", folder / "jax_conv/trace.xplane.pb.gz")["kernel_launchers"]) == 25
    changes = sdk.report("diff", trace, against=trace, pandas=False)["diff_by_operator"]
    assert {row["delta_us"] for row in changes} == {0}
