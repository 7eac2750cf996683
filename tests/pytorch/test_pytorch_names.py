"""What kernels and operators are taken for, by their names."""
import pytest

CATEGORIES = {
    "Convolution": ["igemm_wrw_gtcx3_nhwc_bf16_bx0_ex1", "miopenSp3AsmConv_v30_3_1_gfx9_fp32_f2x3",
                    "kernel_grouped_conv_fwd_multiple_abd_xdl_cshuffle", "Im2d2Col_v2"],
    "Attention": ["bwd_kernel_fuse", "bwd_preprocess", "_fwd_grouped_kernel_stage1",
                  "aiter::pa_fwd_bf16", "aiter::mla_a16w16_qh16_m16x4"],
    "GEMM": ["wvSplitK_hf_sml_<bf16, 64>", "mul_mat_vec_q<8, 1>"],
    "MoE": ["fused_moe_kernel", "vllm::moe::topkGating<4, 8>", "deep_ep::layout::get_layout<256>"],
    "COMM": ["quickreduce::allreduce_prototype_twoshot<half>", "aiter::reduce_scatter_first_dim<8>",
             "aiter::allgather_vec<8>", "mscclKernel_Sum_hip_bfloat16_Simple",
             "deep_ep::intranode::dispatch<8>", "deep_ep::internode_ll::combine<7168>"],
    "StateSpace": ["chunk_gated_delta_rule_fwd_kernel_h", "_selective_scan_update_kernel"],
    "Softmax": ["at::native::cunn_SoftMaxForward<4, float>"],
    "Quantization": ["dynamic_per_token_scaled_quant_kernel<bf16>", "cast_transpose_kernel<8>"],
    "Optimizer": ["multi_tensor_apply_kernel<AdamFunctor<float>>"],
    "Memory": ["reshape_and_cache_kernel<bf16>", "batched_transpose_32x32_half"],
    "Elementwise": ["vllm::act_and_mul_kernel<bf16>", "rotary_embedding_kernel<bf16, true>"],
    "Reduction": ["triton_red_fused_all_gather_mean_0", "my_kernel<BlockAllReduce>"],
    "Other": ["get_properties", "solve_forms", "bar_gfx_kernel"]}
BF16 = "c10::BFloat16"


def test_kernels_categories(report, profile):
    expected = {name: category for category, names in CATEGORIES.items() for name in names}
    for name in expected:
        profile.kernel(name, 10)
    assert dict(report(command="report kernels").columns(
        "kernel_summary", "name", "Category")) == expected


@pytest.mark.parametrize("name", CATEGORIES["COMM"])
def test_frameworks_own_collectives_communicate(report, profile, name):
    profile.launching("aten::mm", 100)
    profile.launching("custom::exchange", 40, kernel=name)
    assert report().timeline_us()["exposed_comm_time"] == 40


def test_an_unknown_operator_is_what_its_kernels_are(report, profile):
    for operator, kernel in ("mine::fused", "paged_attention_v2"), ("mine::odd", "solver"):
        profile.launching(operator, 10, [4], kernel=kernel)
    assert dict(report().columns("unified_perf_summary", "name", "op category")) == {
        "mine::fused": "SDPA_fwd", "mine::odd": "other"}


def launch(profile, name, dims, values):
    with profile.op(name, *dims, values=values) as event:
        event["args"]["Input type"] = [BF16 if each else "Scalar" for each in dims]
        profile.kernel("kernel", 100)


def flops(report):
    return [(row["op category"], round(row["GFLOPS"] * 1e9))
            for row in report()["unified_perf_summary"]]


def test_flash_attention_called_directly(report, profile):
    launch(profile, "aten::_flash_attention_forward", [[3, 256, 4, 32]] * 3 + [[]] * 7,
           [""] * 5 + ["256", "256", "0.", "False", "False"])
    assert flops(report) == [("SDPA_fwd", 4 * 3 * 4 * 256 * 256 * 32)]


@pytest.mark.parametrize("sizes", [["6000"], ["20", "300"], ["4", "5", "300"]])
def test_a_tiled_triton_kernel_works_on_all_its_sizes(report, profile, sizes):
    launch(profile, "triton_poi_fused_add_7", [[20, 300]] * 2 + [[]] * len(sizes), ["", ""] + sizes)
    assert flops(report)[0][1] == 6000


def test_sglang_numbers_its_operators(report, profile):
    name = "sglang_profiler::fused_moe_triton_kernels_invoke_fused_moe_kernel"
    for each in name, f"{name}_42":
        launch(profile, each, [[8, 64], [4, 32, 64], [], [8, 2, 32], [], [], [], [8, 2], [8, 2]],
               [""] * 9)
    assert flops(report) == [("MoE_unfused", 2 * 8 * 2 * 32 * 64)] * 2


def test_a_rate_over_the_peak_is_flagged(report, profile):
    profile.launching("aten::mm", 1, [8192, 8192], [8192, 8192])
    assert "over the GPU's peak" in report("--gpu-arch-platform=MI300X").remarks
