/* A call tree seen through the operator models. */
#include "analysis/attribution/attributor.h"

#include "analysis/categories.h"

static bool pick_peaks(struct rtl_attributor *attributor)
{
    const struct rtl_trace *trace = attributor->tree->trace;
    struct rtl_peaks *peaks = attributor->peaks = calloc(trace->gpus.count, sizeof *peaks);
    for (size_t i = 0; peaks && i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        if (attributor->options.peaks)
            peaks[i] = *attributor->options.peaks;
        else if (!rtl_peaks_of_gpu(rtl_trace_text(trace, gpu->product),
                                   rtl_trace_text(trace, gpu->architecture), gpu->compute_units,
                                   &peaks[i]))
            peaks[i] = (struct rtl_peaks){0};
        if (!peaks[i].compute_units)
            peaks[i].compute_units = gpu->compute_units;
        /* An operator that launched nothing has no GPU, and takes the first that is known. */
        if (!peaks[0].name[0])
            peaks[0] = peaks[i];
    }
    return peaks != NULL;
}

static bool look_up_operators(struct rtl_attributor *attributor)
{
    const struct rtl_tree *tree = attributor->tree;
    size_t names = rtl_strtab_limit(&tree->trace->strings);
    bool *looked_up = calloc(names, sizeof *looked_up);
    attributor->operators_by_name = calloc(names, sizeof(const struct rtl_operator *));
    attributor->known_above = calloc(tree->nodes.count, sizeof *attributor->known_above);
    bool ok = looked_up && attributor->operators_by_name && attributor->known_above;
    for (rtl_node_id id = 0; ok && (id = rtl_tree_next(tree, id, 0));) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->kind != RTL_NODE_OPERATOR)
            continue;
        if (!looked_up[node->name])
            attributor->operators_by_name[node->name] =
                rtl_operators_find(attributor->options.operators, rtl_tree_name(tree, id));
        looked_up[node->name] = true;
        attributor->known_above[id] = rtl_attributor_operator(attributor, node->owner)
                                          ? node->owner
                                          : attributor->known_above[node->owner];
    }
    free(looked_up);
    return ok;
}

bool rtl_attributor_init(struct rtl_attributor *attributor, struct rtl_tree *tree,
                         const struct rtl_attributor_options *options, struct rtl_error *err)
{
    *attributor = (struct rtl_attributor){.tree = tree, .options = *options};
    return (look_up_operators(attributor) && pick_peaks(attributor)) || rtl_fail_memory(err);
}

void rtl_attributor_free(struct rtl_attributor *attributor)
{
    void *lists[] = {attributor->peaks,
                     attributor->operators_by_name,
                     attributor->first_kernels,
                     attributor->known_above,
                     attributor->estimates.items,
                     attributor->key.items,
                     attributor->annotations.items,
                     attributor->sorted.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_map_free(&attributor->categories);
    rtl_map_free(&attributor->categories_of_kernels);
    rtl_map_free(&attributor->synthetic_names);
    rtl_strtab_free(&attributor->call_keys);
    rtl_arena_free(&attributor->arena);
    *attributor = (struct rtl_attributor){0};
}

void *rtl_attributor_alloc(struct rtl_attributor *attributor, size_t count, size_t item_size)
{
    void *room = rtl_arena_alloc(&attributor->arena, count * item_size);
    attributor->tree->out_of_memory |= !room;
    return room;
}

const struct rtl_operator *rtl_attributor_operator(struct rtl_attributor *attributor,
                                                   rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(attributor->tree, id);
    return node->kind == RTL_NODE_OPERATOR ? attributor->operators_by_name[node->name] : NULL;
}

const struct rtl_operator *rtl_attributor_model(struct rtl_attributor *attributor, rtl_node_id id)
{
    const struct rtl_operator *found = rtl_attributor_operator(attributor, id);
    return found && found->has_model &&
                   !(rtl_tree_node(attributor->tree, id)->flags & RTL_NODE_FROM_STACK)
               ? found
               : NULL;
}

static rtl_str category_by_names(struct rtl_attributor *attributor, rtl_node_id id,
                                 rtl_node_id kernel)
{
    struct rtl_tree *tree = attributor->tree;
    uint64_t *known =
        rtl_map_at(&attributor->categories,
                   rtl_map_pair(rtl_tree_node(tree, id)->name, rtl_tree_node(tree, kernel)->name));
    if (known && !*known)
        *known = rtl_trace_string(
            tree->trace,
            rtl_operators_category(attributor->options.operators, rtl_tree_name(tree, id),
                                   kernel ? rtl_tree_name(tree, kernel) : NULL));
    tree->out_of_memory |= !known;
    return known ? (rtl_str)*known : 0;
}

/* Attention and experts are called by one name and launched by another, further in. */
static const char *delegated_category(struct rtl_attributor *attributor, rtl_node_id id)
{
    const struct rtl_operator *known = rtl_attributor_operator(attributor, id);
    if (!known)
        return NULL;
    struct rtl_span category = rtl_span_of(known->category);
    bool delegates = rtl_span_starts(category, "SDPA") || rtl_span_ends(category, "Attention") ||
                     rtl_span_is(category, "MoE_fused") || rtl_span_is(category, "MoE_unfused");
    return delegates ? known->category : NULL;
}

const char *rtl_category_by_kernel(const char *kernel, const char *launcher)
{
    static const struct {
        const char *of_kernel, *forward, *backward;
    } equivalents[] = {
        {"GEMM", "GEMM", NULL},
        {"Attention", "SDPA_fwd", "SDPA_bwd"},
        {"Convolution", "CONV_fwd", "CONV_bwd"},
        {"Normalization", "NORM_fwd", "NORM_bwd"},
        {"Reduction", "reduce", NULL},
        {"Elementwise", "elementwise", NULL},
        {"MoE", "MoE_aux", NULL},
        {"StateSpace", "SSM_fwd", "SSM_bwd"},
        {"Softmax", "softmax", NULL},
        {"Pooling", "pooling", NULL},
        {"Quantization", "quantization", NULL},
        {"Optimizer", "multi_tensor_apply", NULL},
        {"Sampling", "sampling", NULL},
        {"Memory", "memory", NULL},
    };
    const char *kind = rtl_kernel_category(kernel);
    if (!launcher && strcmp(kind, "Attention") == 0)
        return "InferenceAttention";
    for (size_t i = 0; i < RTL_COUNT(equivalents); i++)
        if (strcmp(kind, equivalents[i].of_kernel) == 0)
            return equivalents[i].backward && launcher &&
                           (strcasestr(launcher, "backward") || strstr(launcher, "bwd"))
                       ? equivalents[i].backward
                       : equivalents[i].forward;
    return "other";
}

static rtl_str category_of_work(struct rtl_attributor *attributor, rtl_node_id id, rtl_node_id work)
{
    struct rtl_tree *tree = attributor->tree;
    uint64_t *known =
        rtl_map_at(&attributor->categories_of_kernels,
                   rtl_map_pair(rtl_tree_node(tree, id)->name, rtl_tree_node(tree, work)->name));
    if (known && !*known)
        *known = rtl_trace_string(tree->trace, rtl_category_by_kernel(rtl_tree_name(tree, work),
                                                                      rtl_tree_name(tree, id)));
    tree->out_of_memory |= !known;
    return known ? (rtl_str)*known : 0;
}

/* That of its longest kernel, if the like of that take over half of its GPU time; or 0. */
static rtl_str category_by_kernels(struct rtl_attributor *attributor, rtl_node_id id)
{
    const struct rtl_tree *tree = attributor->tree;
    const rtl_node_id *work = &tree->work.items[rtl_tree_node(tree, id)->first_work];
    const uint32_t count = rtl_tree_node(tree, id)->work_count;
    rtl_node_id longest = 0;
    double lead_ns = 0, longest_ns = -1;
    for (uint32_t i = 0; i < count; i++) {
        const double ns =
            (double)(rtl_tree_node(tree, work[i])->end_ns - rtl_tree_node(tree, work[i])->start_ns);
        longest = ns > longest_ns ? work[i] : longest;
        longest_ns = RTL_MAX(longest_ns, ns);
    }
    const rtl_str category = longest ? category_of_work(attributor, id, longest) : 0;
    for (uint32_t i = 0; i < count; i++)
        lead_ns +=
            (category_of_work(attributor, id, work[i]) == category ? 1 : -1) *
            (double)(rtl_tree_node(tree, work[i])->end_ns - rtl_tree_node(tree, work[i])->start_ns);
    return lead_ns >= 0 ? category : 0;
}

rtl_str rtl_attributor_category(struct rtl_attributor *attributor, rtl_node_id id,
                                rtl_node_id kernel)
{
    struct rtl_tree *tree = attributor->tree;
    rtl_str category = category_by_names(attributor, id, kernel);
    if (strcmp(rtl_trace_text(tree->trace, category), "other") != 0)
        return category;
    const char *delegated = delegated_category(attributor, attributor->known_above[id]);
    if (!delegated)
        delegated =
            delegated_category(attributor, (rtl_node_id)rtl_map_get(&tree->pseudo_parts, id));
    if (delegated)
        return rtl_trace_string(tree->trace, delegated);
    /* Each kernel that stands for itself asks again, for the same parent. */
    if (kernel && attributor->last_judged != id + 1) {
        attributor->last_category = category_by_kernels(attributor, id);
        attributor->last_judged = id + 1;
    }
    return kernel && attributor->last_category ? attributor->last_category : category;
}
