"""The JAX report, on made profiles and the corpus."""
import pytest

from support.sheets import assert_alike, blank, expected_sheets, read_sheets, rows_in
from support.xla import F8E4M3FNUZ, Program, conv_net, shape


@pytest.fixture
def xplane(tmp_path):
    return conv_net(tmp_path / "host.xplane.pb")


def test_rooflines_and_collectives(report_on, xplane):
    sheets = report_on(xplane, "--gpu_arch_platform=MI300X", "--enable-origami",
                       command="report jax")
    assert sheets.columns("op_gemm", "param: B", "param: M", "param: N", "param: K") == [
        (2, 32, 64, 128)]
    assert [sheets[name][0]["GFLOPS_first"] * 1e9 for name in ("op_gemm", "op_fa_fwd", "op_conv")
            ] == pytest.approx([2 * 2 * 64 * 32 * 128, 2 * 2 * 4 * 16 * 16 * 16, 2 * 512 * 36])
    assert sheets["op_gemm"][0]["Origami Time (µs)_first"] > 0
    (gather,) = sheets["xla_collectives"]
    assert (gather["Full msg size (MB)"], gather["comm_latency_mean"], gather["count"]) == (
        1, 100, 2)
    assert gather["bus bw (GB/s)"] == pytest.approx(0.5 / 1024 / 100e-6)
    assert sheets.timeline_us("gpu_events_averages")["busy_time"] == 1500


def test_keywords_and_the_default_workbook(rtl, build, report_on, xplane):
    sheets = report_on(xplane, "--kernel_metadata_keyword_filters", "remat", "nothing",
                       command="report jax")
    assert sheets.columns("kernel_launchers_summary", "name", "Count") == [("remat_fusion", 4)]
    rtl("--profile_path", xplane, program=build.compat("generate_perf_report_jax"))
    assert (xplane.parent / "host_perf_report.xlsx").exists()


def test_a_kernel_that_comes_again_is_another_call(report_on, tmp_path):
    program = Program()
    program.add("custom-call.1", "Cijk_x", shape(1024, 1024),
                *[shape(1024, 1024, element=F8E4M3FNUZ)] * 2,
                more={28: "__cublas$lt$matmul$f8", 43: '{"lhs_contracting_dimensions": ["1"]}'})
    sheets = report_on(program.save(tmp_path / "host.xplane.pb"), command="report jax")
    assert sheets.columns("op_gemm", "Call Time (µs)_mean", "Data Moved (MB)_first") == [(150, 4)]
    assert sheets.columns("kernel_launchers_summary", "total_subtree_kernel_time_sum",
                          "total_subtree_kernel_time_ms", "Categories") == [(600, 0.6, "['GEMM']")]


def test_a_pytorch_trace_gets_its_own_report(report, profile):
    profile.launching("aten::mm", 5, [4, 4], [4, 4])
    sheets = report(command="report jax")
    assert "GEMM" in sheets and "PyTorch" in sheets.remarks


def test_the_corpus_sheets_match(rtl, build, corpus, tools, tmp_path):
    folder = corpus / "tracelens/jax_conv"
    rtl("--profile_path", folder / "trace.xplane.pb.gz", "--output_csvs_dir=out",
        program=build.compat("generate_perf_report_jax"))
    theirs, ours = expected_sheets(folder / "expected"), read_sheets(tmp_path / "out")
    assert set(ours) == set(theirs)
    flops = 2 * (5120 * 34 * 31 * 53) * (16 * 1 * 2 * 2)  # F14: with the input channels
    for row in ours["op_conv"]:
        assert float(row["GFLOPS_first"]) == pytest.approx(flops / 1e9)
        assert float(row["TFLOPS/s_mean"]) == pytest.approx(flops / (291.75 + 16.22) / 1e6, 1e-3)
    blank(rows_in([theirs, ours], "op_conv"), "GFLOPS", "Data Moved", "FLOPS/", "TB/s", "TFLOPS")
    blank(rows_in([theirs, ours], *theirs), "UID", "ex_UID")
    assert_alike(theirs, ours, tools, tmp_path)
