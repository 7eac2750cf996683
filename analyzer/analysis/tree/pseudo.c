/*
 * Operators that serving frameworks do not record, made up from the kernels and Python frames that
 * give them away, so that those get a model of their own.
 */
#include "analysis/tree/pseudo.h"

#include "analysis/operators/call.h"
#include "text/number.h"

enum top_k_source { NO_TOP_K, FROM_TOP_K_OPERATOR, FROM_ROUTING_TABLE };

/* Within an operator, each launch of a kernel with all these words in its name is a part. */
static const struct kernel_rule {
    const char *within;
    const char *words[2], *not_words[2];
    const char *first, *later; /* with no `later`, the kernel must be the only one of its kind */
    enum top_k_source top_k;
    bool only_if_flat; /* operators below would say more than a pseudo one */
} kernel_rules[] = {
    {"vllm::rocm_aiter_fused_moe",
     {"aiter::", "fmoe"},
     {"MoeSorting", "quant"},
     "pseudo_op::moe_aiter_fused_1stage",
     NULL,
     NO_TOP_K,
     true},
    {"vllm::moe_forward",
     {"matmul_ogs"},
     {NULL},
     "pseudo_op::moe_triton_unfused_up",
     "pseudo_op::moe_triton_unfused_down",
     FROM_TOP_K_OPERATOR,
     false},
    {"vllm::moe_forward",
     {"matmul_scatter"},
     {NULL},
     "pseudo_op::moe_triton_unfused_finalize_matmul_scatter",
     NULL,
     NO_TOP_K,
     false},
    {"vllm::outplace_fused_experts",
     {"fused_moe_kernel_gptq_awq"},
     {NULL},
     "pseudo_op::moe_gptq_awq_up",
     "pseudo_op::moe_gptq_awq_down",
     FROM_ROUTING_TABLE,
     false},
};

/* A Python function is an operator, with the inputs of a real one below or above it. */
static const struct frame_rule {
    const char *ending, *donor;
    const char *name; /* NULL for describe_sparse_decode to choose */
    bool donor_is_above;
} frame_rules[] = {
    {": mla_decode_fwd", "aiter::mla_decode_stage1_asm_fwd", "pseudo_mla_decode_fwd", false},
    {": mla_fp8_prefill_attn", "aiter::mla_prefill_ps_asm_fwd", "pseudo_mla_prefill_fwd", false},
    {": flydsl_moe_stage1", "aiter::fused_moe_", "pseudo_op::moe_flydsl_stage1", true},
    {": flydsl_moe_stage2", "aiter::fused_moe_", "pseudo_op::moe_flydsl_stage2", true},
    {": sparse_attn_v4_paged_decode", "aiter::v4_attention_with_output", NULL, true},
};

static bool fits(const struct rtl_tree *tree, rtl_node_id id, const struct kernel_rule *rule)
{
    const char *name = rtl_tree_name(tree, id);
    for (size_t i = 0; i < RTL_COUNT(rule->words); i++)
        if ((rule->words[i] && !strcasestr(name, rule->words[i])) ||
            (rule->not_words[i] && strcasestr(name, rule->not_words[i])))
            return false;
    /* A call that launched more than this kernel, such as a graph's, is not the kernel's alone. */
    return rtl_tree_node(tree, id)->kind == RTL_NODE_KERNEL &&
           rtl_tree_node(tree, rtl_tree_node(tree, id)->parent)->work_count == 1;
}

static rtl_node_id operator_below(const struct rtl_tree *tree, rtl_node_id top, const char *part)
{
    for (rtl_node_id id = top; (id = rtl_tree_next(tree, id, top));)
        if (rtl_tree_node(tree, id)->kind == RTL_NODE_OPERATOR &&
            strstr(rtl_tree_name(tree, id), part))
            return id;
    return 0;
}

/* 0 if the trace does not say. */
static uint32_t top_k_of(struct rtl_tree *tree, rtl_node_id id, enum top_k_source source)
{
    enum { ROUTING_TABLE_SLOT = 4 };
    if (source == FROM_TOP_K_OPERATOR)
        id = operator_below(tree, id, "TopK");
    const struct rtl_inputs *inputs = &tree->inputs.items[rtl_tree_node(tree, id)->inputs];
    const struct rtl_argument_texts texts = {.dims = rtl_trace_text(tree->trace, inputs->dims),
                                             .values = rtl_trace_text(tree->trace, inputs->values)};
    struct rtl_arena arena = {0};
    struct rtl_call call = {0};
    tree->out_of_memory |= !rtl_call_parse(&call, &texts, &arena);
    struct rtl_value k = source == FROM_TOP_K_OPERATOR
                             ? rtl_value_item(call.values, 1)
                             : rtl_value_item(rtl_value_item(call.dims, ROUTING_TABLE_SLOT), 1);
    rtl_arena_free(&arena);
    return k.kind == RTL_VALUE_INT && k.integer > 0 && k.integer <= INT32_MAX ? (uint32_t)k.integer
                                                                              : 0;
}

/* Puts a new operator between a node and its parent. */
static rtl_node_id insert_above(struct rtl_tree *tree, rtl_node_id id, const char *name,
                                const struct rtl_inputs *inputs, uint8_t flags)
{
    struct rtl_node node = *rtl_tree_node(tree, id);
    node.name = rtl_trace_string(tree->trace, name);
    node.inputs = rtl_tree_inputs(tree, inputs);
    node.kind = RTL_NODE_OPERATOR;
    node.flags |= flags;
    rtl_node_id added = rtl_tree_add(tree, &node);
    if (added)
        rtl_tree_node(tree, id)->parent = added;
    return added;
}

static void apply_kernel_rule(struct rtl_tree *tree, rtl_node_id id, const struct kernel_rule *rule)
{
    const struct rtl_node whole = *rtl_tree_node(tree, id);
    const rtl_node_id *work = &tree->work.items[whole.first_work];
    size_t count = 0;
    for (uint32_t i = 0; i < whole.work_count; i++)
        count += fits(tree, work[i], rule);
    if (!count || (count > 1 && !rule->later) ||
        (rule->only_if_flat && operator_below(tree, id, "")))
        return;
    struct rtl_inputs inputs = tree->inputs.items[whole.inputs];
    inputs.experts_per_token = rule->top_k == NO_TOP_K ? 0 : top_k_of(tree, id, rule->top_k);
    const char *name = rule->first;
    for (uint32_t i = 0; i < whole.work_count; i++) {
        if (!fits(tree, work[i], rule))
            continue;
        rtl_node_id call = rtl_tree_node(tree, work[i])->parent;
        rtl_node_id owner = rtl_tree_node(tree, call)->owner;
        rtl_node_id part = insert_above(tree, call, name, &inputs, RTL_NODE_PSEUDO);
        tree->out_of_memory |= !rtl_map_get(&tree->pseudo_parts, owner) &&
                               !rtl_map_put(&tree->pseudo_parts, owner, part);
        name = rule->later;
    }
}

/* DeepSeek-V4's attention has three modes, which its kernels' names tell, as they do its sizes. */
static const char *describe_sparse_decode(const struct rtl_tree *tree, rtl_node_id attention,
                                          struct rtl_inputs *inputs)
{
    const struct rtl_node *node = rtl_tree_node(tree, attention);
    bool heavily_compressed = false, compressed = false;
    for (uint32_t i = 0; i < node->work_count; i++) {
        struct rtl_span kernel =
            rtl_span_of(rtl_tree_name(tree, tree->work.items[node->first_work + i]));
        struct rtl_span sizes = rtl_span_after(kernel, "qk_norm_rope_H");
        heavily_compressed |= rtl_span_starts(kernel, "hca_");
        compressed |= rtl_span_starts(kernel, "fused_compress_attn") ||
                      rtl_span_starts(kernel, "_update_compressor_states_kernel");
        if (sizes.size && !inputs->query_heads) {
            inputs->query_heads = (uint32_t)rtl_first_integer(sizes, 0);
            inputs->head_size = (uint32_t)rtl_first_integer(rtl_span_after(sizes, "_D"), 0);
        }
    }
    return heavily_compressed ? "pseudo_v4_paged_decode_hca"
           : compressed       ? "pseudo_v4_paged_decode_csa"
                              : "pseudo_v4_paged_decode_swa";
}

static void apply_frame_rule(struct rtl_tree *tree, rtl_node_id id, const struct frame_rule *rule)
{
    rtl_node_id donor = rule->donor_is_above ? rtl_tree_node(tree, id)->owner
                                             : operator_below(tree, id, rule->donor);
    while (rule->donor_is_above && donor && strcmp(rtl_tree_name(tree, donor), rule->donor) != 0)
        donor = rtl_tree_node(tree, donor)->owner;
    if (!donor)
        return;
    struct rtl_inputs inputs = tree->inputs.items[rtl_tree_node(tree, donor)->inputs];
    insert_above(tree, id, rule->name ? rule->name : describe_sparse_decode(tree, donor, &inputs),
                 &inputs, 0);
}

/* SGLang numbers each call site of an operator, which would hide it from the models. */
static void drop_call_site(struct rtl_tree *tree, struct rtl_node *node)
{
    struct rtl_span name = rtl_span_of(rtl_trace_text(tree->trace, node->name));
    if (!rtl_span_starts(name, "sglang_profiler::") || !rtl_is_digit(name.data[name.size - 1]))
        return;
    while (rtl_is_digit(name.data[name.size - 1]))
        name.size--;
    if (name.data[name.size - 1] == '_')
        node->name = rtl_trace_intern(tree->trace, name.data, name.size - 1);
}

bool rtl_tree_add_pseudo_operators(struct rtl_tree *tree, struct rtl_error *err)
{
    for (rtl_node_id id = 1, end = (rtl_node_id)tree->nodes.count; id < end; id++) {
        bool is_operator = rtl_tree_node(tree, id)->kind == RTL_NODE_OPERATOR;
        bool is_frame = rtl_tree_node(tree, id)->kind == RTL_NODE_FRAME;
        if (is_operator)
            drop_call_site(tree, rtl_tree_node(tree, id));
        if (!rtl_tree_node(tree, id)->work_count)
            continue;
        struct rtl_span name = rtl_span_of(rtl_tree_name(tree, id));
        for (size_t i = 0; is_operator && i < RTL_COUNT(kernel_rules); i++)
            if (strcmp(rtl_tree_name(tree, id), kernel_rules[i].within) == 0)
                apply_kernel_rule(tree, id, &kernel_rules[i]);
        for (size_t i = 0; is_frame && i < RTL_COUNT(frame_rules); i++)
            if (rtl_span_ends(name, frame_rules[i].ending))
                apply_frame_rule(tree, id, &frame_rules[i]);
    }
    return rtl_tree_link(tree, err);
}
