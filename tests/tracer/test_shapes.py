"""The shapes of the real math libraries' calls, with no option."""
import json
import subprocess

import pytest

from support.build import REPOSITORY
from support.truth import assert_is_the_log

HALF, BF16 = "('c10::Half', 'c10::Half')", "('c10::BFloat16', 'c10::BFloat16')"
FLOAT = "('float', 'float')"
GEMMS = {
    "rocblas": [("rocblas_sgemm", 96, 40, 72, 1, FLOAT, "(False, True)"),
                ("rocblas_sgemm", 96, 40, 88, 1, FLOAT, "(False, True)"),
                ("rocblas_gemm_strided_batched_ex", 128, 48, 64, 4, BF16, "(True, False)"),
                ("rocblas_sgemm_64", 24, 56, 80, 1, FLOAT, "(True, False)")],
    "hipblas": [("hipblasSgemm", 96, 40, 72, 1, FLOAT, "(True, False)"),
                ("hipblasGemmStridedBatchedEx", 128, 48, 64, 5, BF16, "(False, True)")],
    "hipblaslt": [("hipblasLtMatmul", 96, 40, 72, 1, HALF, "(True, False)"),
                  ("hipblasLtMatmul", 128, 48, 64, 3, HALF, "(False, False)")]}
CALLS = {"singly": 1, "graph": 3}


def parameters(*names):
    return [f"param: {name}" for name in names]


def trace(runtime, library, how="singly", **settings):
    run = runtime.traced(runtime.program(library), how, timeout=300, **settings)
    assert_is_the_log(run)
    return run


@pytest.mark.parametrize("how", CALLS)
@pytest.mark.parametrize("library", GEMMS)
def test_gemms(rocm_7, report_on, library, how):
    run = trace(rocm_7, library, how)
    report = report_on(run.database, command="report")
    assert sorted(report.columns("GEMM", "name", *parameters(
        "M", "N", "K", "B", "dtype_A_B", "transpose"))) == sorted(GEMMS[library])
    for row in report["GEMM"]:
        m, n, k, batch, bias = (row[name] for name in parameters("M", "N", "K", "B", "bias"))
        assert row["name_count"] == CALLS[how]
        assert row["GFLOPS_first"] * 1e9 == pytest.approx(
            batch * m * n * (2 * k + (bias == "True")))
        assert row["TFLOPS/s_mean"] > 0
    assert sum(row["Kernel Time (µs)_sum"] for row in report["GEMM"]) * 1000 >= sum(
        kernel.end - kernel.start for kernel in run.kernels if kernel.name.startswith("Cijk")) - 1


def test_like_kernels_of_a_graph_keep_their_order(rocm_7):
    run = trace(rocm_7, "rocblas", "graph")
    assert [k for k, in run.query(
        "SELECT dims ->> '$[0][2]' FROM rocpd_op JOIN rtl_launch l ON l.id = rtl_launch_id JOIN "
        "rtl_site s ON s.id = site_id JOIN rtl_library_call c ON c.id = library_call_id "
        "WHERE NOT continues ORDER BY start")] == [72, 88, 64, 80] * 3


@pytest.mark.parametrize("library, command", [
    ("rocblas", "rocblas-bench -f gemm_strided_batched_ex -m 128 -n 48 -k 64 --transposeA T "
     "--transposeB N " + "".join(f"--{x}_type bf16_r --ld{x} 512 --stride_{x} 262144 "
                                 for x in "abcd") + "--batch_count 4 --compute_type f32_r"),
    ("hipblaslt", "hipblaslt-bench -m 96 -n 40 -k 72 --transA T --transB N --a_type f16_r --lda 72 "
     "--b_type f16_r --ldb 72 --c_type f16_r --ldc 96 --d_type f16_r --ldd 96 --batch_count 1 "
     "--compute_type f32_r --bias_vector --bias_source d --activation_type gelu")],
    ids=["rocblas", "hipblaslt"])
def test_replay_gives_a_line_for_the_librarys_benchmark(rocm_7, rtl, library, command):
    assert command in rtl("replay", trace(rocm_7, library).database).out


def test_the_epilogue(rocm_7, report_on):
    report = report_on(trace(rocm_7, "hipblaslt").database, command="report")
    assert sorted(report.columns("GEMM", *parameters("M", "bias", "epilogue"))) == [
        (96, "True", "bias+gelu"), (128, "False", None)]


@pytest.mark.parametrize("how", CALLS)
def test_convolutions(rocm_7, report_on, rtl, tmp_path, how):
    run = trace(rocm_7, "MIOpen", how, env={"HOME": tmp_path})
    report = report_on(run.database, command="report")
    assert "GEMM" not in report, "only the outermost call counts"
    for sheet, rows in (("CONV_fwd", 1), ("CONV_bwd", 2)):
        assert report.columns(sheet, "name_count", *parameters(
            "input_shape", "filter_shape", "stride", "padding", "dilation", "groups")) == rows * [
                (CALLS[how], "(2, 8, 20, 16)", "(6, 4, 3, 5)", "(2, 1)", "(1, 2)", "(1, 1)", 2)]
        for row in report[sheet]:
            assert row["GFLOPS_first"] * 1e9 == pytest.approx(2 * (2 * 6 * 10 * 16) * (4 * 3 * 5))
    assert "MIOpenDriver conv --batchsize 2 --in_channels 8 --out_channels 6" in rtl(
        "replay", run.database).out


def test_llama_bench_has_the_shapes_that_rocblas_logs(rocm_7, tmp_path):
    model, log = tmp_path / "tiny.gguf", tmp_path / "rocblas.log"
    subprocess.run([rocm_7.python, REPOSITORY / "tests/simgpu/examples/tiny_llama.py", model],
                   check=True)
    run = rocm_7.traced(rocm_7.root / "usr/bin/llama-bench", "-m", model, "-p", 64, "-n", 0, "-r",
                        1,
                        env={"ROCBLAS_LAYER": 2, "ROCBLAS_LOG_BENCH_PATH": log})
    lines = [dict(zip(words, words[1:])) for words in map(str.split, log.read_text().splitlines())]
    logged = {(int(line.get("--batch_count", 1)), int(line["-m"]), int(line["-n"]), int(line["-k"]))
              for line in lines if "gemm" in line.get("-f", "")}
    shapes = [json.loads(dims) for dims, in run.query("SELECT dims FROM rtl_library_call")]
    assert {(*result, left[2]) for left, _, result in shapes} == logged != set()


def test_lite_leaves_them_out(rocm_7):
    run = rocm_7.traced(rocm_7.program("rocblas"), "singly", options=["-m", "lite"])
    assert run.query("SELECT name FROM sqlite_master WHERE name = 'rtl_site'") == []
