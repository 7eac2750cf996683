/* What kind of work a kernel does, going by its name. */
#include "analysis/categories.h"

#include "analysis/collective.h"
#include "base/array.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { MOST_WORDS = 40 };

typedef const char *word_list[MOST_WORDS];

struct category {
    const char *name;
    word_list words;
};

/* Collectives come before all tables, in each of which the first row that fits wins. */
static const struct category categories[] = {
    {"Attention", {"flash", "attn", "fmha", "attention"}},
    {"Convolution",
     {"igemm_fwd", "igemm_bwd", "igemm_wrw", "implicit_gemm", "implicit_convolve", "grouped_conv",
      "winograd"}},
    {"GEMM", {"gemm", "matmul", "cijk", "nvjet"}},
    {"Elementwise", {"elementwise"}},
    {"Reduction", {"reduce", "sum", "lpnorm"}},
    {"Convolution", {"conv"}},
    {"Normalization", {"norm"}},
    {"Memory", {"copy", "memcpy", "memset", "fill"}},
};

/* For names that those leave over. These words are weaker evidence, or only some libraries' own. */
static const struct category further_categories[] = {
    // clang-format off
    {"MoE", {"moe", "expert", "routing", "router", "topk_softmax", "topkGating", "grouped_topk",
        "topk_gating", "_topk_forward", "topk_softplus", "deep_ep", "permute_kernel",
        "row_id_map"}},
    {"Attention", {"bwd_kernel_dk_dv", "bwd_kernel_dq", "bwd_kernel_fuse", "bwd_preprocess",
        "bwd_postprocess", "bwd_kernel_", "_fwd_kernel_stage", "_fwd_grouped_kernel", "mla_",
        "mha_", "mqa_", "gqa_", "paged_", "pa_decode", "pa_fwd", "pa_bf16", "pa_fp16", "pa_prefill",
        "pa_sparse", "dk_dv", "dkdv", "merge_state", "thd_", "_fwd_kernel_alibi",
        "_fwd_kernel_splitK", "sage_"}},
    {"StateSpace", {"delta_net", "delta_rule", "gdn_", "gdr_", "chunk_gla", "recompute_w_u",
        "solve_tril", "kda_", "selective_scan", "selective_state", "mamba", "ssm_", "chunk_scan",
        "chunk_state", "chunk_fwd", "chunk_bwd", "fused_recurrent", "LSTM", "RNN", "GRU"}},
    {"GEMM", {"mat_mul", "mul_mat", "gemv", "wvSplitK", "wv_splitk", "gmm_", "wvSpltK", "LLMM",
        "scaled_mm", "marlin", "machete", "_bmm_", "cutlass"}},
    {"Softmax", {"softmax", "soft_max", "CrossEntropy", "cross_entropy", "nll_loss", "logsumexp"}},
    {"Convolution", {"dgrad", "wgrad", "fprop", "scudnn", "MIOpenCv", "wrw_", "Im2d2Col",
        "Im3d2Col", "im2col", "col2im", "Col2Im", "miopenSp3Asm", "cudnn::cnn", "fft2d"}},
    {"Normalization", {"::bn_", "rms", "RowwiseMoments", "GammaBeta", "FusedParams",
        "InternalGradients", "GradInput", "ln_fwd", "ln_bwd", "LRN"}},
    {"Pooling", {"pool"}},
    {"Quantization", {"quant", "cast_transpose", "fp8", "fp4", "amax"}},
    {"Optimizer", {"multi_tensor_apply", "adam", "sgd", "ApplyGradient"}},
    {"Sampling", {"topk", "top_k", "top_p", "sampl", "argmax", "multinomial", "penalt", "sort"}},
    {"Reduction", {"triton_red_", "triton_per_", "scan", "BiasAddGrad", "dbias", "bias_gradient"}},
    {"Memory", {"transpose", "nchwToNhwc", "nhwcToNchw", "cache", "gather", "scatter", "index",
        "embedding_kernel", "embedding_backward", "get_rows", "set_rows", "concat", "FwdPacked",
        "cat_", "_cat", "permute", "swizzle", "shuffle", "pad", "slice", "cpy"}},
    {"Elementwise", {"triton_poi_", "act_and_mul", "silu", "gelu", "relu", "swiglu", "sigmoid",
        "tanh", "activ", "rotary", "rope", "dropout", "cast", "convert", "TensorOp", "OpTensor",
        "dTensor", "Neuron", "gated_act", "add_bias", "mul_add", "operator_contiguous",
        "EigenMetaKernel", "BiasAdd", "loop_", "scale", "binary", "unary", "bcast", "upsample",
        "interpolat"}},
    // clang-format on
};

static const struct {
    enum rtl_activity activity;
    word_list words;
} activities[] = {
    {RTL_ACTIVITY_GEMM, {"cublasLt", "Cijk", "gemm", "nvjet"}},
    {RTL_ACTIVITY_CK_BACKWARD, {"FmhaBwd", "kernel_func", "flash_bprop"}},
    {RTL_ACTIVITY_CK_FORWARD, {"FmhaFwd", "flash_fprop"}},
    {RTL_ACTIVITY_MEMORY, {"copy", "memcpy", "memset"}},
    {RTL_ACTIVITY_TRANSFORMER_ENGINE, {"transformer_engine"}},
    {RTL_ACTIVITY_AITER_FORWARD, {"aiter::fmha_fwd"}},
    {RTL_ACTIVITY_AITER_BACKWARD, {"aiter::fmha_bwd"}},
    {RTL_ACTIVITY_FILL, {"fillBuffer"}},
};

/* Longer words that hold one of those and mean something else. */
static const struct {
    const char *word;
    size_t offset; /* of the shorter word in it */
} false_friends[] = {{"conver", 0}, {"prefill", 3}, {"assum", 2}, {"consum", 3},
                     {"resum", 2},  {"proper", 1},  {"spool", 1}, {"rotary_embedding", 7},
                     {"forms", 2},  {"upsampl", 2}};

const char *const rtl_activity_names[RTL_ACTIVITIES] = {
    "xla",   "aiterfwd", "aiterbwd",      "gemm",       "ckbwd",
    "ckfwd", "te",       "memcpy/memset", "fillBuffer", "rccl",
};

static bool is_false_friend(const char *name, const char *found)
{
    for (size_t i = 0; i < RTL_COUNT(false_friends); i++)
        if ((size_t)(found - name) >= false_friends[i].offset &&
            strncasecmp(found - false_friends[i].offset, false_friends[i].word,
                        strlen(false_friends[i].word)) == 0)
            return true;
    return false;
}

/* Which pairs of letters a name has, roughly. Most words can then be ruled out at a glance. */
struct name {
    const char *text;
    uint32_t followers[32];
};

static struct name name_of(const char *text)
{
    struct name name = {.text = text};
    for (; *text; text++)
        name.followers[text[0] & 31] |= 1U << (text[1] & 31);
    return name;
}

static bool may_have(const struct name *name, const char *word)
{
    while (word[1] && name->followers[word[0] & 31] >> (word[1] & 31) & 1)
        word++;
    return !word[1];
}

static bool has_word(const struct name *name, size_t within, const word_list words)
{
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        for (const char *at = name->text;
             may_have(name, words[i]) && (at = strcasestr(at, words[i])) &&
             at < name->text + within;
             at++)
            if (!is_false_friend(name->text, at))
                return true;
    return false;
}

static const char *category_in(const struct category *table, size_t count, const struct name *name)
{
    /* The function's own name says more than its template arguments do. */
    const size_t reaches[] = {strcspn(name->text, "<"), strlen(name->text)};
    for (size_t pass = 0; pass < RTL_COUNT(reaches); pass++)
        for (size_t i = 0; i < count; i++)
            if (has_word(name, reaches[pass], table[i].words))
                return table[i].name;
    return NULL;
}

const char *rtl_kernel_category(const char *name)
{
    if (rtl_is_collective(name))
        return "COMM";
    const struct name letters = name_of(name);
    const char *category = category_in(categories, RTL_COUNT(categories), &letters);
    category = category ? category
                        : category_in(further_categories, RTL_COUNT(further_categories), &letters);
    return category ? category : "Other";
}

enum rtl_activity rtl_kernel_activity(const char *name)
{
    if (rtl_is_collective(name))
        return RTL_ACTIVITY_COLLECTIVE;
    const struct name letters = name_of(name);
    for (size_t i = 0; i < RTL_COUNT(activities); i++)
        if (has_word(&letters, strlen(name), activities[i].words))
            return activities[i].activity;
    return RTL_ACTIVITY_XLA;
}
