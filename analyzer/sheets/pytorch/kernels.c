/* Kernels, by the operator that launched them. */
#include "sheets/pytorch/view.h"

struct kernel_key {
    int64_t stream;
    rtl_str category, parent, name, dims, strides, values;
};

static void text_or_empty(const struct rtl_trace *trace, struct rtl_table *table, rtl_str text)
{
    if (text)
        rtl_table_text(table, rtl_trace_text(trace, text));
    else
        rtl_table_empty(table);
}

/* The nearest operator, if the trace recorded it; or else the runtime call, or 0. */
static rtl_node_id parent_of(const struct rtl_tree *tree, const struct rtl_node *kernel)
{
    rtl_node_id owner = kernel->owner;
    while (rtl_tree_node(tree, owner)->flags & RTL_NODE_PSEUDO)
        owner = rtl_tree_node(tree, owner)->owner;
    return owner ? owner : kernel->parent;
}

static rtl_str category_of(struct rtl_pytorch_view *view, rtl_node_id parent)
{
    if (rtl_tree_node(view->tree, parent)->kind != RTL_NODE_CALL)
        return parent ? rtl_launcher_category(&view->attributor, parent) : 0;
    return rtl_trace_string(view->tree->trace,
                            rtl_is_graph_launch(view->tree, parent) ? "graph" : "runtime");
}

static const struct rtl_column summary_columns[] = {
    {"Parent op category", RTL_COL_TEXT, "the operator's category; else graph or runtime"},
    {"Parent cpu_op", RTL_COL_TEXT, "the nearest operator around the launch; else the call"},
    {"Kernel name", RTL_COL_TEXT, "the kernel"},
    {"Kernel stream", RTL_COL_INTEGER, "its stream, or its queue if streams were not recorded"},
    {"Kernel duration (µs)_sum", RTL_COL_US, "the summed duration"},
    {"Kernel duration (µs)_count", RTL_COL_INTEGER, "dispatches"},
    {"Kernel duration (µs)_mean", RTL_COL_US, "the mean duration"},
    {"Kernel duration (µs)_min", RTL_COL_US, "the shortest"},
    {"Kernel duration (µs)_max", RTL_COL_US, "the longest"},
    {"Percent of kernels time (%)", RTL_COL_PERCENT, "its share of all kernels' durations"},
    {"Percent of total time (%)", RTL_COL_PERCENT,
     "its share of the timeline's span on all its GPUs"},
};

static bool fill_summary(struct rtl_sheet_input *input, struct rtl_table *table,
                         struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    if (!view)
        return false;
    const struct rtl_tree *tree = view->tree;
    struct rtl_groups groups = {0};
    for (rtl_node_id id = tree->first_gpu_node; id < tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->kind != RTL_NODE_KERNEL)
            continue;
        rtl_node_id parent = parent_of(tree, node);
        const struct kernel_key key = {
            .stream = rtl_tree_stream(tree, id),
            .category = category_of(view, parent),
            .parent = tree->operator_count ? rtl_tree_node(tree, parent)->name : 0,
            .name = node->name};
        rtl_groups_add(&groups, &key, sizeof key, node->end_ns - node->start_ns);
    }
    rtl_groups_rank(&groups);
    for (size_t i = 0; !groups.out_of_memory && i < groups.all.count; i++) {
        const struct kernel_key *key = groups.all.items[i].key;
        const struct rtl_stats *stats = &groups.all.items[i].stats;
        text_or_empty(input->trace, table, key->category);
        text_or_empty(input->trace, table, key->parent);
        text_or_empty(input->trace, table, key->name);
        rtl_table_integer(table, key->stream);
        rtl_table_integer(table, stats->sum);
        rtl_table_integer(table, stats->count);
        rtl_table_real(table, stats->mean);
        rtl_table_integer(table, stats->min);
        rtl_table_integer(table, stats->max);
        rtl_table_real(table, 100 * rtl_ratio(stats->sum, groups.sum));
        rtl_table_real(table, 100 * rtl_ratio(stats->sum, RTL_MAX(view->all_gpus_ns, stats->sum)));
    }
    if (!tree->operator_count)
        rtl_table_remove_column(table, "Parent cpu_op");
    table->out_of_memory |= tree->out_of_memory;
    return rtl_sheet_end_groups(table, &groups);
}

/* Without operators, the kernels are all that there is to show. */
static bool wants_summary(const struct rtl_sheet_input *input)
{
    if (input->list->is_exhaustive)
        return input->has_operators;
    return input->options->pytorch.kernel_summary ||
           (!input->has_operators && !input->options->compat);
}

const struct rtl_sheet rtl_sheet_kernels_by_operator = {
    .name = "kernel_summary",
    .name_among_all = "kernel_summary_by_op",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(summary_columns),
    .wanted = wants_summary,
    .fill = fill_summary,
};

static const struct rtl_column short_columns[] = {
    {"Parent cpu_op", RTL_COL_TEXT, "the nearest operator around the launch"},
    {"Input dims", RTL_COL_TEXT, "the sizes of its arguments"},
    {"Input strides", RTL_COL_TEXT, "their strides"},
    {"Concrete Inputs", RTL_COL_TEXT, "the values of those that are not tensors"},
    {"Kernel name", RTL_COL_TEXT, "the kernel"},
    {"Short Kernel duration (µs) sum", RTL_COL_US, "the summed duration of its short dispatches"},
    {"Short Kernel count", RTL_COL_INTEGER, "its dispatches under the threshold"},
    {"Short Kernel duration (µs) mean", RTL_COL_US, "their mean duration"},
    {"Short Kernel duration (µs) percent of total time", RTL_COL_PERCENT,
     "their share of the timeline's span on all its GPUs"},
};

enum { PARENT_COLUMNS = 4 };

static void group_short_kernels(const struct rtl_tree *tree, int64_t limit_ns,
                                struct rtl_groups *groups)
{
    for (rtl_node_id id = tree->first_gpu_node; id < tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->kind != RTL_NODE_KERNEL || node->end_ns - node->start_ns >= limit_ns)
            continue;
        const struct rtl_node *parent = rtl_tree_node(tree, parent_of(tree, node));
        const struct rtl_inputs *inputs = &tree->inputs.items[parent->inputs];
        const struct kernel_key key = {.parent = parent->kind == RTL_NODE_CALL ? 0 : parent->name,
                                       .name = node->name,
                                       .dims = inputs->dims,
                                       .strides = inputs->strides,
                                       .values = inputs->values};
        rtl_groups_add(groups, &key, sizeof key, node->end_ns - node->start_ns);
    }
    rtl_groups_rank(groups);
}

static bool fill_short(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    if (!view)
        return false;
    struct rtl_groups groups = {0};
    group_short_kernels(view->tree, input->options->kernels.short_limit_ns, &groups);
    size_t count = rtl_at_most(groups.all.count, view->options->most_short_kernels);
    for (size_t i = 0; !groups.out_of_memory && i < count; i++) {
        const struct kernel_key *key = groups.all.items[i].key;
        const struct rtl_stats *stats = &groups.all.items[i].stats;
        text_or_empty(input->trace, table, key->parent);
        rtl_argument_cell(view, table, key->dims, false);
        rtl_argument_cell(view, table, key->strides, false);
        rtl_argument_cell(view, table, key->values, false);
        text_or_empty(input->trace, table, key->name);
        rtl_table_integer(table, stats->sum);
        rtl_table_integer(table, stats->count);
        rtl_table_real(table, stats->mean);
        rtl_table_real(table, 100 * rtl_ratio(stats->sum, RTL_MAX(view->all_gpus_ns, stats->sum)));
    }
    for (size_t i = 0; !view->tree->operator_count && i < PARENT_COLUMNS; i++)
        rtl_table_remove_column(table, short_columns[i].name);
    return rtl_sheet_end_groups(table, &groups);
}

static bool wants_short(const struct rtl_sheet_input *input)
{
    return input->list->is_exhaustive ? input->has_operators : input->options->kernels.short_study;
}

const struct rtl_sheet rtl_sheet_short_kernels_by_operator = {
    .name = "short_kernels_summary",
    .name_among_all = "short_kernels_by_op",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(short_columns),
    .wanted = wants_short,
    .fill = fill_short,
};
