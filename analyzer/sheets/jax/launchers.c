/* XLA's kernels one by one, and by name, category and shapes. */
#include "sheets/jax/jax.h"
#include "text/number.h"

#define INPUT_COLUMNS                                                             \
    {"Input Dims", RTL_COL_TEXT, "the sizes of its instruction's operands"},      \
        {"Input type", RTL_COL_TEXT, "their types"},                              \
        {"Input Strides", RTL_COL_TEXT, "empty: the layouts are in the details"}, \
    {                                                                             \
        "Concrete Inputs", RTL_COL_TEXT, "empty"                                  \
    }
#define SHARE_COLUMNS                                                                     \
    {"Percentage (%)", RTL_COL_PERCENT, "the row's share of the sheet's time"},           \
    {                                                                                     \
        "Cumulative Percentage (%)", RTL_COL_PERCENT, "that of the rows down to this one" \
    }

static bool is_listed(const struct rtl_jax_view *view, uint32_t site, bool only_uncategorized)
{
    return view->texts[site].is_listed &&
           (!only_uncategorized ||
            strcmp(view->xla.sites.items[site].category, RTL_XLA_UNCATEGORIZED) == 0);
}

static void add_input_cells(const struct rtl_site_texts *texts, struct rtl_table *table)
{
    const char *cells[] = {texts->dims, texts->types, "()", "()"};
    for (size_t i = 0; i < RTL_COUNT(cells); i++)
        rtl_table_text(table, cells[i]);
}

static void add_listing(struct rtl_jax_view *view, const char *name, bool only_uncategorized)
{
    static const struct rtl_column columns[] = {
        {"name", RTL_COL_TEXT, "the kernel"},
        {"UID", RTL_COL_INTEGER, "its place among the trace's events"},
        {"op category", RTL_COL_TEXT, "by its name and its instruction's"},
        {"total_direct_kernel_time", RTL_COL_US, "its duration"},
        {"total_subtree_kernel_time", RTL_COL_US, "the same"},
        {"direct_kernel_count", RTL_COL_INTEGER, "1"},
        {"pid", RTL_COL_INTEGER, "its GPU's number plus 1"},
        {"tid", RTL_COL_INTEGER, "its stream"},
        INPUT_COLUMNS,
        {"kernel_details", RTL_COL_TEXT, "its instruction's operands and source"},
        {"GPU_kernel_launch_latency", RTL_COL_US, "from the start of its launch to its own"},
        {"total_input_bytes", RTL_COL_REAL, "the size of its operands"},
    };
    const struct rtl_trace *trace = view->input->trace;
    struct rtl_table *table =
        rtl_book_add(view->input->book, name, columns, RTL_COUNT(columns) - !only_uncategorized);
    for (size_t i = 0; table && i < view->xla.kernels.count; i++) {
        const struct rtl_xla_kernel *kernel = &view->xla.kernels.items[i];
        const struct rtl_xla_site *site = &view->xla.sites.items[kernel->site];
        const struct rtl_op *op = kernel->op;
        if (!is_listed(view, kernel->site, only_uncategorized))
            continue;
        int64_t ns = op->end_ns - op->start_ns, gpu = trace->gpus.items[rtl_op_gpu(trace, op)].id;
        const int64_t numbers[] = {ns, ns, 1, gpu == RTL_UNKNOWN ? gpu : rtl_add_capped(gpu, 1),
                                   trace->queues.items[op->queue].stream};
        rtl_table_text(table, rtl_trace_text(trace, site->name));
        rtl_table_integer(table, op->order);
        rtl_table_text(table, site->category);
        for (size_t at = 0; at < RTL_COUNT(numbers); at++)
            rtl_table_integer(table, numbers[at]);
        add_input_cells(&view->texts[kernel->site], table);
        rtl_table_format(table, "[{'name': %s, 'dur': %.3f%s}]", view->texts[kernel->site].name,
                         (double)ns / 1e3, view->texts[kernel->site].facts);
        rtl_table_integer(table, op->flags & RTL_OP_HAS_LAUNCH ? op->start_ns - op->launch_ns
                                                               : RTL_UNKNOWN);
        if (only_uncategorized)
            rtl_table_real(table, view->texts[kernel->site].input_bytes);
    }
    if (table)
        table->is_detail = true;
}

enum summary { BY_NAME, BY_CATEGORY, BY_STEM };

static const char *summary_key(struct rtl_jax_view *view, uint32_t site, const void *context)
{
    enum summary summary = *(const enum summary *)context;
    const char *name = rtl_trace_text(view->input->trace, view->xla.sites.items[site].name);
    if (!is_listed(view, site, summary == BY_STEM))
        return NULL;
    if (summary != BY_STEM)
        return summary == BY_NAME ? name : view->xla.sites.items[site].category;
    char *stem = rtl_arena_copy(&view->arena, name, strlen(name)), *to = stem;
    for (; stem && *name; name++)
        if (!rtl_is_digit(*name))
            *to++ = *name;
    if (stem)
        *to = '\0';
    return rtl_jax_text(view, stem);
}

static int64_t count_gpus(const struct rtl_jax_view *view, bool only_uncategorized)
{
    int64_t count = 0, last = -1;
    for (size_t i = 0; i < view->xla.kernels.count; i++) {
        uint32_t gpu = rtl_op_gpu(view->input->trace, view->xla.kernels.items[i].op);
        if (gpu == last || !is_listed(view, view->xla.kernels.items[i].site, only_uncategorized))
            continue;
        count++;
        last = gpu;
    }
    return count;
}

static void add_shares(struct rtl_table *table, const struct rtl_kernel_sets *sets, size_t index,
                       int64_t *running_ns)
{
    *running_ns = rtl_add_capped(*running_ns, sets->list.items[index].total_ns);
    rtl_table_real(table, 100 * rtl_ratio(sets->list.items[index].total_ns, sets->total_ns));
    rtl_table_real(table, 100 * rtl_ratio(*running_ns, sets->total_ns));
}

/* As a Python list, in the order of the alphabet. */
static const char *categories_of(struct rtl_jax_view *view, const struct rtl_kernel_set *set)
{
    const char *list = "";
    for (const char *last = "", *next;; last = next) {
        next = NULL;
        for (size_t i = 0; i < set->members.count; i++) {
            const char *each = view->xla.sites.items[set->members.items[i]->site].category;
            next = each != next && strcmp(each, last) > 0 && (!next || strcmp(each, next) < 0)
                       ? each
                       : next;
        }
        if (!next)
            return rtl_jax_text(view, rtl_arena_format(&view->arena, "[%s]", list));
        list = rtl_jax_text(
            view, rtl_arena_format(&view->arena, "%s%s'%s'", list, *list ? ", " : "", next));
    }
}

static void add_summary(struct rtl_jax_view *view, const char *name, enum summary summary)
{
    const struct rtl_column columns[] = {
        {summary == BY_CATEGORY ? "op category" : "name", RTL_COL_TEXT,
         "what the row's kernels share"},
        {"total_direct_kernel_time_sum", RTL_COL_US, "their summed duration"},
        {"total_subtree_kernel_time_sum", RTL_COL_US, "the same"},
        {"Count", RTL_COL_INTEGER, "how many they are"},
        {"Categories", RTL_COL_TEXT, "their categories, as a list"},
        {"total_direct_kernel_time_ms", RTL_COL_MS, "their summed duration"},
        {"total_subtree_kernel_time_ms", RTL_COL_MS, "the same"},
        SHARE_COLUMNS,
        {"time ms per gpu", RTL_COL_MS, "that sum over the number of GPUs"},
    };
    struct rtl_table *table = rtl_book_add(view->input->book, name, columns, RTL_COUNT(columns));
    struct rtl_kernel_sets sets = {0};
    int64_t running_ns = 0, gpus = count_gpus(view, summary == BY_STEM);
    rtl_group_kernels(view, summary_key, &summary, &sets);
    for (size_t i = 0; table && i < sets.list.count; i++) {
        const struct rtl_kernel_set *set = &sets.list.items[i];
        rtl_table_text(table, set->key);
        rtl_table_integer(table, set->total_ns);
        rtl_table_integer(table, set->total_ns);
        rtl_table_integer(table, (int64_t)set->members.count);
        rtl_table_text(table, categories_of(view, set));
        rtl_table_integer(table, set->total_ns);
        rtl_table_integer(table, set->total_ns);
        add_shares(table, &sets, i, &running_ns);
        rtl_table_real(table, rtl_ratio(set->total_ns, gpus));
    }
    const char *const only_by_name[] = {"total_direct_kernel_time_sum",
                                        "total_subtree_kernel_time_sum", "Categories",
                                        "total_subtree_kernel_time_ms"};
    for (size_t i = 0; table && summary == BY_CATEGORY && i < RTL_COUNT(only_by_name); i++)
        rtl_table_remove_column(table, only_by_name[i]);
    rtl_kernel_sets_free(&sets);
}

static const char *shapes_key(struct rtl_jax_view *view, uint32_t site, const void *context)
{
    const struct rtl_site_texts *texts = &view->texts[site];
    (void)context;
    return texts->is_listed
               ? rtl_jax_text(view, rtl_arena_format(&view->arena, "%s%s%s%s", texts->name,
                                                     view->xla.sites.items[site].category,
                                                     texts->dims, texts->types))
               : NULL;
}

static void add_by_shapes(struct rtl_jax_view *view)
{
    static const struct rtl_column first[] =
        {
            {"name", RTL_COL_TEXT, "the kernel"},
            {"op category", RTL_COL_TEXT, "by its name and its instruction's"},
            INPUT_COLUMNS,
            {"operation_count", RTL_COL_INTEGER, "its dispatches"},
        },
                                   last[] = {
                                       {"total_direct_kernel_time_sum", RTL_COL_US,
                                        "their summed duration"},
                                       {"ex_UID", RTL_COL_INTEGER,
                                        "the first one's place among the trace's events"},
                                       {"kernel_details_summary", RTL_COL_TEXT,
                                        "its instruction's operands and source, and its durations"},
                                       SHARE_COLUMNS,
                                   };
    struct rtl_table *table =
        rtl_book_add(view->input->book, "kernel_launchers_unique_args", first, RTL_COUNT(first));
    if (!table)
        return;
    rtl_add_statistics_columns(
        table, (struct rtl_column){"total_direct_kernel_time", RTL_COL_US, "their durations"});
    rtl_table_add_columns(table, last, RTL_COUNT(last));
    struct rtl_kernel_sets sets = {0};
    int64_t running_ns = 0;
    rtl_group_kernels(view, shapes_key, NULL, &sets);
    for (size_t i = 0; i < sets.list.count; i++) {
        const struct rtl_kernel_set *set = &sets.list.items[i];
        const struct rtl_xla_kernel *kernel = set->members.items[0];
        const struct rtl_statistics statistics = rtl_kernel_set_statistics(view, set);
        rtl_table_text(
            table, rtl_trace_text(view->input->trace, view->xla.sites.items[kernel->site].name));
        rtl_table_text(table, view->xla.sites.items[kernel->site].category);
        add_input_cells(&view->texts[kernel->site], table);
        rtl_table_integer(table, (int64_t)set->members.count);
        rtl_add_statistics_cells(table, &statistics);
        rtl_table_integer(table, set->total_ns);
        rtl_table_integer(table, kernel->op->order);
        rtl_add_set_details(view, set, view->texts[kernel->site].facts, table);
        add_shares(table, &sets, i, &running_ns);
    }
    rtl_kernel_sets_free(&sets);
}

void rtl_add_xla_launchers(struct rtl_jax_view *view)
{
    add_listing(view, "kernel_launchers", false);
    add_summary(view, "kernel_launchers_summary", BY_NAME);
    add_summary(view, "kernel_launchers_summary_by_category", BY_CATEGORY);
    add_by_shapes(view);
    add_listing(view, "df_xla_perf", true);
    add_summary(view, "xla_summary", BY_STEM);
}
