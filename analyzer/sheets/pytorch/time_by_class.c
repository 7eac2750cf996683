/* How the GPU's time divides into computation, communication, copies and gaps. */
#include "analysis/intervals.h"
#include "sheets/pytorch/view.h"

/* Earlier ones hide later ones. */
enum work_class { COMPUTATION, COMMUNICATION, COPYING, CLASSES };

enum { ANY = -1 };

/* The work of one GPU or of any, and recomputed (1), or not (0), or either. */
struct scope {
    int64_t gpu;
    int recomputed;
};

struct division {
    int64_t total[CLASSES], exposed[CLASSES];
    int64_t busy_ns, micro_idle_ns, macro_idle_ns;
};

struct timeline {
    struct rtl_pytorch_view *view;
    RTL_ARRAY(struct rtl_keyed) by_start;
};

static const struct rtl_column columns[] = {
    {"gpu", RTL_COL_INTEGER, "the GPU"},
    {"type", RTL_COL_TEXT, "which part of the time"},
    {"time ms", RTL_COL_MS, "its length; overlapping work counts once"},
    {"percent", RTL_COL_PERCENT, "its share of total_time"},
    {"is_recompute", RTL_COL_TEXT, "whether it is the recomputed work or the rest"},
};

/* Old ROCm releases show a copy as a kernel. */
static bool is_copying_kernel(const char *name)
{
    static const char *const names[] = {
        "MEMORY_COPY_HOST_TO_DEVICE",        "MEMORY_COPY_DEVICE_TO_HOST",
        "MEMORY_COPY_DEVICE_TO_DEVICE",      "__amd_rocclr_copyBuffer",
        "__amd_rocclr_copyBufferRect",       "__amd_rocclr_copyBufferAligned",
        "__amd_rocclr_copyBufferRectAligned"};
    for (size_t i = 0; (*name == 'M' || *name == '_') && i < RTL_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static enum work_class class_of(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    /* TraceLens counts a fill as computation for PyTorch, and as a copy for JAX. */
    if (node->kind == RTL_NODE_COPY ||
        (node->kind == RTL_NODE_FILL && strcmp(tree->trace->format, "xplane") == 0) ||
        (node->kind == RTL_NODE_KERNEL &&
         is_copying_kernel(rtl_trace_text(tree->trace, rtl_tree_op(tree, id)->name))))
        return COPYING;
    return node->flags & RTL_NODE_COLLECTIVE ? COMMUNICATION : COMPUTATION;
}

/* The length of a union whose intervals arrive by start. */
struct cover {
    int64_t end_ns, length_ns;
};

static void extend(struct cover *cover, const struct rtl_node *node)
{
    if (node->end_ns > cover->end_ns) {
        cover->length_ns += node->end_ns - RTL_MAX(node->start_ns, cover->end_ns);
        cover->end_ns = node->end_ns;
    }
}

static bool is_on_gpu(const struct rtl_tree *tree, struct scope scope, rtl_node_id id)
{
    return scope.gpu == ANY || rtl_tree_gpu(tree, id) == scope.gpu;
}

static bool is_in_half(struct scope scope, const struct rtl_node *node)
{
    return scope.recomputed == ANY || scope.recomputed == !!(node->flags & RTL_NODE_RECOMPUTED);
}

/*
 * A class's exposed time is what it adds to the union of the classes before it. Those are taken
 * from both halves of a training step, so that neither calls the other's kernels a gap.
 */
static struct rtl_interval measure_classes(const struct timeline *timeline, struct scope scope,
                                           struct division *division)
{
    const struct rtl_tree *tree = timeline->view->tree;
    struct cover busy = {.end_ns = -RTL_TIME_LIMIT}, own[CLASSES], before[CLASSES], both[CLASSES];
    int64_t start_ns = RTL_TIME_LIMIT;
    for (int each = 0; each < CLASSES; each++)
        own[each] = before[each] = both[each] = busy;
    for (size_t i = 0; i < timeline->by_start.count; i++) {
        rtl_node_id id = timeline->by_start.items[i].index;
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (!is_on_gpu(tree, scope, id))
            continue;
        enum work_class kind = class_of(tree, id);
        for (int later = (int)kind + 1; later < CLASSES; later++) {
            extend(&before[later], node);
            extend(&both[later], node);
        }
        if (!is_in_half(scope, node))
            continue;
        start_ns = RTL_MIN(start_ns, node->start_ns);
        extend(&busy, node);
        extend(&own[kind], node);
        extend(&both[kind], node);
    }
    for (int each = 0; each < CLASSES; each++) {
        division->total[each] = own[each].length_ns;
        division->exposed[each] = both[each].length_ns - before[each].length_ns;
    }
    division->busy_ns = busy.length_ns;
    return (struct rtl_interval){start_ns, busy.end_ns};
}

static void measure_gaps(const struct timeline *timeline, struct scope scope,
                         struct rtl_interval span, struct division *division)
{
    const struct rtl_tree *tree = timeline->view->tree;
    int64_t covered_ns = span.start;
    for (size_t i = 0; i < timeline->by_start.count && covered_ns < span.end; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, timeline->by_start.items[i].index);
        if (!is_on_gpu(tree, scope, timeline->by_start.items[i].index))
            continue;
        int64_t gap_ns = RTL_MAX(node->start_ns - covered_ns, 0);
        *(gap_ns < timeline->view->options->micro_idle_ns ? &division->micro_idle_ns
                                                          : &division->macro_idle_ns) += gap_ns;
        covered_ns = RTL_MAX(covered_ns, node->end_ns);
    }
}

static void add_rows(const struct timeline *timeline, struct scope scope, struct rtl_table *table)
{
    const struct rtl_pytorch_view *view = timeline->view;
    struct division division = {0};
    struct rtl_interval span = measure_classes(timeline, scope, &division);
    if (span.end < span.start)
        return;
    measure_gaps(timeline, scope, span, &division);
    bool splits = view->options->micro_idle_ns != RTL_UNKNOWN;
    bool idle = view->input->coverage.gaps_are_idle;
    const struct {
        const char *type;
        int64_t ns;
    } rows[] = {
        {"computation_time", division.total[COMPUTATION]},
        {"exposed_comm_time", division.exposed[COMMUNICATION]},
        {"exposed_memcpy_time",
         rtl_if_recorded(view->tree->trace, RTL_RECORDS_COPIES, division.exposed[COPYING])},
        {"busy_time", division.busy_ns},
        {!splits ? NULL
         : idle  ? "micro_idle_time"
                 : "micro_unaccounted_time",
         division.micro_idle_ns},
        {!splits ? NULL
         : idle  ? "macro_idle_time"
                 : "macro_unaccounted_time",
         division.macro_idle_ns},
        {splits ? NULL
         : idle ? "idle_time"
                : "unaccounted_time",
         division.macro_idle_ns},
        {"total_time", span.end - span.start},
        {"total_comm_time", division.total[COMMUNICATION]},
        {"total_memcpy_time",
         rtl_if_recorded(view->tree->trace, RTL_RECORDS_COPIES, division.total[COPYING])},
    };
    for (size_t i = 0; i < RTL_COUNT(rows); i++) {
        if (!rows[i].type)
            continue;
        if (scope.gpu != ANY)
            rtl_table_integer(table, view->tree->trace->gpus.items[scope.gpu].id);
        rtl_table_text(table, rows[i].type);
        rtl_table_integer(table, rows[i].ns);
        rtl_table_real(table, rtl_percent(rows[i].ns, span.end - span.start));
        rtl_table_text(table, scope.recomputed == 1 ? "True" : "False");
    }
}

static void add_halves(const struct timeline *timeline, int64_t gpu, struct rtl_table *table)
{
    bool halves = timeline->view->options->recompute;
    add_rows(timeline, (struct scope){gpu, halves ? 0 : ANY}, table);
    if (halves)
        add_rows(timeline, (struct scope){gpu, 1}, table);
}

bool rtl_fill_class_timeline(struct rtl_sheet_input *input, struct rtl_table *table, bool by_gpu,
                             struct rtl_error *err)
{
    struct timeline timeline = {.view = rtl_pytorch_view(input, err)};
    if (!timeline.view)
        return false;
    const struct rtl_tree *tree = timeline.view->tree;
    struct rtl_gpu_list gpus = {0};
    bool ok = !by_gpu || rtl_sheet_busy_gpus(input->trace, false, &gpus);
    for (rtl_node_id id = tree->first_gpu_node; ok && id < tree->nodes.count; id++)
        if (rtl_view_is_timed(timeline.view, rtl_tree_node(tree, id)))
            ok = RTL_PUSH(&timeline.by_start,
                          (struct rtl_keyed){rtl_tree_node(tree, id)->start_ns, id});
    ok = ok && rtl_sort_keyed(timeline.by_start.items, timeline.by_start.count);
    if (ok && !by_gpu)
        add_halves(&timeline, ANY, table);
    for (size_t i = 0; ok && i < gpus.count; i++)
        add_halves(&timeline, gpus.items[i], table);
    if (!timeline.view->options->recompute)
        rtl_table_remove_column(table, "is_recompute");
    free(timeline.by_start.items);
    free(gpus.items);
    return ok || rtl_fail_memory(err);
}

static bool fill_whole(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    return rtl_fill_class_timeline(input, table, false, err);
}

static bool fill_by_gpu(struct rtl_sheet_input *input, struct rtl_table *table,
                        struct rtl_error *err)
{
    rtl_book_remark(input->book, "%s has each GPU's own times, which the sheet before it merges",
                    table->name);
    return rtl_fill_class_timeline(input, table, true, err);
}

static bool wants_by_gpu(const struct rtl_sheet_input *input)
{
    return rtl_wants_pytorch_sheet(input) && input->contents.has_several_gpus;
}

const struct rtl_sheet rtl_sheet_class_timeline = {
    .name = "gpu_timeline",
    .name_among_all = "gpu_time_by_class",
    .need = RTL_NEEDS_GPU_EVENTS,
    .columns = columns + 1,
    .column_count = RTL_COUNT(columns) - 1,
    .wanted = rtl_wants_pytorch_sheet,
    .fill = fill_whole,
};

const struct rtl_sheet rtl_sheet_class_timeline_by_gpu = {
    .name = "gpu_timeline_by_gpu",
    .name_among_all = "gpu_time_by_class_and_gpu",
    .need = RTL_NEEDS_GPU_EVENTS,
    RTL_COLUMNS(columns),
    .wanted = wants_by_gpu,
    .fill = fill_by_gpu,
};
