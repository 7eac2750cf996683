"""--extension_file and --gpu_arch_json_path."""
import json

import pytest

SOFTMAX = {"name": "aten::_softmax", "category": "Softmax", "flops": "5 * numel(0)"}
GPU = {"name": "toy", "mem_bw_gbps": 10, "max_achievable_tflops": {"matrix_bf16": 0.1}}


@pytest.fixture
def with_file(rtl, trace_path, tmp_path):
    def run(flag, content, *more, status=0, name="settings.json"):
        text = content if isinstance(content, (str, bytes)) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return rtl("report", "pytorch", trace_path, "--json", flag, name, *more, status=status)
    return run


def first_row(result, sheet):
    return json.loads(result.out)["sheets"][sheet][0]


def test_an_extension_adds_a_sheet(with_file):
    row = first_row(with_file("--extension_file", {"operators": [{
        "pattern": "soft(max|min)$", "category": "Softmax", "comment": "one pass",
        "bytes": "2 * _n * itemsize(0)", "flops": "5 * _n",
        "parameters": {"rows": "dims[0][0]", "_n": "rows * dims[0][1]", "passes": 1}}]}),
        "Softmax_fwd")
    assert {key: row[key] for key in row if "param" in key} == {"param: rows": 100,
                                                                "param: passes": 1}
    assert (row["GFLOPS_first"], row["FLOPS/Byte_first"]) == (50_000 / 1e9, 1.25)
    assert row["Compute Spec"] == "vector_bf16"


def test_an_operator_can_be_like_another_and_change_it(with_file):
    result = with_file("--extension_file", {"operators": [
        {"name": "aten::_softmax", "like": "aten::silu", "flops": "3 * flops"},
        {"name": "aten::mm", "category": "Mine"}]})
    assert first_row(result, "UnaryElementwise")["GFLOPS_first"] == 30_000 / 1e9
    assert first_row(result, "ops_summary_by_category")["op category"] == "Mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(with_file, encoding):
    text = json.dumps({"operators": [SOFTMAX]}, indent=1).replace("\n", "\r\n")
    assert first_row(with_file("--extension_file", text.encode(encoding)), "Softmax_fwd")


@pytest.mark.parametrize("change, message", [
    ({"flops": "5 * n"}, "flops: column 5: there is no name 'n'"),
    ({"flops": [5]}, "flops: expected an expression in quotes"),
    ({"flops": None, "bytes": "1"}, '"flops" is missing'),
    ({"flop": "1"}, 'unknown key "flop"'),
    ({"category": None}, '"category" is missing'),
    ({"category": "../x"}, "'../x' cannot name a sheet"),
    ({"pattern": "x"}, 'give either a "name" or a "pattern"'),
    ({"like": "aten::mmm"}, "like: there is no operator 'aten::mmm'"),
    ({"unit": "tensor"}, "unit: 'tensor' is neither matrix nor vector"),
    ({"parameters": {"a b": "1"}}, "a b: 'a b' cannot be a name")])
def test_a_wrong_operator_is_named(with_file, change, message):
    result = with_file("--extension_file", {"operators": [SOFTMAX, {**SOFTMAX, **change}]},
                       status=1)
    assert f"settings.json: operator 2 (aten::_softmax): {message}" in result.err
    assert result.err.count("\n") == 1


@pytest.mark.parametrize("text, message", [
    ('{"operators": [\n  {"name": x}]}', "line 2, column 12: not valid JSON"),
    ('{"operators": [],\n}\n', "line 2, column 2: not valid JSON, which has no comma after"),
    ('{"operators": [{}, ]}', "line 1, column 20: not valid JSON, which has no comma after"),
    ("// mine\n{}", "line 1, column 1: not valid JSON, which has no comments"),
    ("{'operators': []}", "line 1, column 3: not valid JSON, whose texts are in double quotes"),
    (" \n", "it is empty"),
    ("[]", 'expected {"operators": [...]}'),
    ('{"operators": [], "operators": []}', '"operators" is given twice'),
    ("from TraceLens.PerfModel import GEMM\n", "this is Python, which TraceLens runs")])
def test_a_wrong_extension_file_is_explained(with_file, text, message):
    assert f"settings.json: {message}" in with_file("--extension_file", text, status=1).err


def test_spaces_around_a_name_are_not_part_of_it(with_file):
    padded = {key: f" {value} " for key, value in SOFTMAX.items()}
    assert (with_file("--extension_file", {"operators": [padded]}).out
            == with_file("--extension_file", {"operators": [SOFTMAX]}).out)


def test_a_gpu_file_sets_the_roofline(with_file):
    row = first_row(with_file("--gpu_arch_json_path", GPU), "GEMM")
    assert row["Roofline Time (µs)_first"] == pytest.approx(20)
    assert row["Roofline Bound_first"] == "COMPUTE_BOUND"


@pytest.mark.parametrize("change, message", [
    ({"mem_bw_gbps": None}, 'no "mem_bw_gbps"'),
    ({"mem_bw_gbps": "fast"}, '"mem_bw_gbps" must be a number'),
    ({"max_achievable_tflops": {"bf16": 1}}, 'no "max_achievable_tflops" with rates'),
    ({"max_achievable_tflops": {"matrix_bf16": -1}}, '"matrix_bf16" must be a number')])
def test_a_wrong_gpu_file_is_explained(with_file, change, message):
    result = with_file("--gpu_arch_json_path", {**GPU, **change}, status=1)
    assert f"settings.json: {message}" in result.err
