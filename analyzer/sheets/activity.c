/* Kernel time by class on each GPU, and the largest kernels of no known class. */
#include "sheets/activity.h"

#include "analysis/intervals.h"
#include "analysis/xla/kernels.h"

enum { OVERLAPPED = RTL_ACTIVITIES, EXPOSED, COMPUTE, TOTAL, ROWS };
enum { TIME, COUNT, OF_COMPUTE, OF_TOTAL, FIGURES };

enum rtl_activity rtl_activity_of(struct rtl_sheet_input *input, const struct rtl_op *kernel)
{
    uint64_t known = rtl_map_get(&input->activities, kernel->name);
    if (!known) {
        known = rtl_kernel_activity(rtl_trace_text(input->trace, kernel->name)) + 1U;
        input->trace->out_of_memory |= !rtl_map_put(&input->activities, kernel->name, known);
    }
    return (enum rtl_activity)(known - 1);
}

rtl_str rtl_activity_name_of(struct rtl_sheet_input *input, const struct rtl_op *kernel)
{
    rtl_str name = rtl_sheet_kernel_name(input, kernel);
    if (!input->options->activity.merge_names)
        return name;
    const uint64_t *known = rtl_map_find(&input->merged_names, name);
    if (known)
        return (rtl_str)*known;
    char *text = strdup(rtl_trace_text(input->trace, name));
    size_t size = 0;
    for (const char *from = text; from && *from; from++)
        if (*from < '0' || *from > '9')
            text[size++] = *from;
    rtl_str merged = rtl_trace_intern(input->trace, text, size);
    input->trace->out_of_memory |= !text || !rtl_map_put(&input->merged_names, name, merged);
    free(text);
    return merged;
}

bool rtl_activity_admits_thread(const struct rtl_sheet_input *input, uint32_t thread)
{
    const struct rtl_activity_options *options = &input->options->activity;
    int64_t tid = input->trace->threads.items[thread].tid;
    return tid == RTL_UNKNOWN ||
           (tid >= options->lowest_tid &&
            (options->highest_tid == RTL_UNKNOWN || tid <= options->highest_tid));
}

bool rtl_activity_counts(const struct rtl_sheet_input *input, const struct rtl_op *op)
{
    return op->kind == RTL_OP_KERNEL &&
           op->end_ns - op->start_ns >= input->options->activity.shortest_ns &&
           rtl_activity_admits_thread(input, op->thread);
}

static const struct rtl_column category_columns[] = {
    {"GPU ID", RTL_COL_INTEGER, "the GPU, or Avg for the mean over GPUs"},
    {"Category", RTL_COL_TEXT, "a class of kernels, or a total"},
    {"Total runtime (ms)", RTL_COL_MS, "summed duration"},
    {"Total count", RTL_COL_REAL, "dispatches; 0 for the totals"},
    {"Fraction of compute runtime", RTL_COL_FRACTION, "of compute_total"},
    {"Fraction of total runtime", RTL_COL_FRACTION, "of total_incl_comm"},
};

static void measure_gpu(struct rtl_sheet_input *input, uint32_t gpu, double figures[ROWS][FIGURES])
{
    struct rtl_trace *trace = input->trace;
    RTL_ARRAY(struct rtl_interval) compute = {0}, collectives = {0};
    int64_t sums[ROWS] = {0}, counts[ROWS] = {0};
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (rtl_op_gpu(trace, op) != gpu || !rtl_activity_counts(input, op))
            continue;
        enum rtl_activity activity = rtl_activity_of(input, op);
        struct rtl_interval interval = {op->start_ns, op->end_ns};
        counts[activity]++;
        sums[activity] = rtl_add_capped(sums[activity], op->end_ns - op->start_ns);
        sums[TOTAL] = rtl_add_capped(sums[TOTAL], op->end_ns - op->start_ns);
        trace->out_of_memory |= activity == RTL_ACTIVITY_COLLECTIVE
                                    ? !RTL_PUSH(&collectives, interval)
                                    : !RTL_PUSH(&compute, interval);
    }
    compute.count = rtl_join_intervals(compute.items, compute.count);
    for (size_t i = 0; i < collectives.count; i++)
        sums[OVERLAPPED] = rtl_add_capped(
            sums[OVERLAPPED], rtl_covered_by(compute.items, compute.count, collectives.items[i]));
    free(compute.items);
    free(collectives.items);
    sums[EXPOSED] = sums[RTL_ACTIVITY_COLLECTIVE] - sums[OVERLAPPED];
    sums[COMPUTE] = sums[TOTAL] - sums[RTL_ACTIVITY_COLLECTIVE];
    for (size_t row = 0; row < ROWS; row++) {
        figures[row][TIME] = (double)sums[row];
        figures[row][COUNT] = (double)counts[row];
        figures[row][OF_COMPUTE] = rtl_ratio(sums[row], sums[COMPUTE]);
        figures[row][OF_TOTAL] = rtl_ratio(sums[row], sums[TOTAL]);
    }
}

/* Adds `figures` over `divisor`, for a GPU or, given RTL_UNKNOWN, as the mean. */
static void add_category_rows(struct rtl_table *table, int64_t gpu_number,
                              double figures[ROWS][FIGURES], size_t divisor)
{
    static const char *const totals[] = {"overlapped_comm", "non_overlapped_comm", "compute_total",
                                         "total_incl_comm"};
    for (size_t row = 0; row < ROWS; row++) {
        if (gpu_number == RTL_UNKNOWN)
            rtl_table_text(table, "Avg");
        else
            rtl_table_integer(table, gpu_number);
        rtl_table_text(table, row < RTL_ACTIVITIES ? rtl_activity_names[row]
                                                   : totals[row - RTL_ACTIVITIES]);
        for (size_t figure = 0; figure < FIGURES; figure++)
            rtl_table_real(table, figures[row][figure] / (double)divisor);
    }
}

static void remark_on_short_kernels(struct rtl_sheet_input *input)
{
    size_t kernels = 0, left_out = 0;
    for (size_t i = 0; i < input->trace->ops.count; i++) {
        const struct rtl_op *op = &input->trace->ops.items[i];
        kernels += op->kind == RTL_OP_KERNEL;
        left_out += op->kind == RTL_OP_KERNEL &&
                    op->end_ns - op->start_ns < input->options->activity.shortest_ns;
    }
    if (left_out)
        rtl_book_remark(input->book,
                        "category_summary leaves out %zu of %zu kernels as too short; "
                        "--min_event_ns 0 keeps them",
                        left_out, kernels);
}

static bool fill_categories(struct rtl_sheet_input *input, struct rtl_table *table,
                            struct rtl_error *err)
{
    double sums[ROWS][FIGURES] = {{0}}, figures[ROWS][FIGURES];
    struct rtl_gpu_list gpus = {0};
    bool ok = rtl_sheet_busy_gpus(input->trace, true, &gpus);
    for (size_t i = 0; ok && i < gpus.count; i++) {
        measure_gpu(input, gpus.items[i], figures);
        add_category_rows(table, rtl_sheet_gpu_number(input, gpus.items[i]), figures, 1);
        for (size_t row = 0; row < ROWS; row++)
            for (size_t figure = 0; figure < FIGURES; figure++)
                sums[row][figure] += figures[row][figure];
    }
    if (gpus.count)
        add_category_rows(table, RTL_UNKNOWN, sums, gpus.count);
    remark_on_short_kernels(input);
    free(gpus.items);
    return ok || rtl_fail_memory(err);
}

const struct rtl_sheet rtl_sheet_activity_categories = {
    .name = "category_summary",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(category_columns),
    .fill = fill_categories,
};

static const struct rtl_column xla_columns[] = {
    {"Kernel", RTL_COL_TEXT, "a kernel of the class xla, however short"},
    {"Total time (ms)", RTL_COL_MS, "its summed duration"},
    {"Count", RTL_COL_INTEGER, "its dispatches"},
    {"Fraction of XLA", RTL_COL_FRACTION, "of the whole class"},
};

static bool fill_xla(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    (void)err;
    struct rtl_groups groups = {0};
    for (size_t i = 0; i < input->trace->ops.count; i++) {
        const struct rtl_op *op = &input->trace->ops.items[i];
        if (op->kind != RTL_OP_KERNEL || !rtl_activity_admits_thread(input, op->thread) ||
            rtl_activity_of(input, op) != RTL_ACTIVITY_XLA)
            continue;
        rtl_str name = rtl_activity_name_of(input, op);
        rtl_groups_add(&groups, &name, sizeof name, op->end_ns - op->start_ns);
    }
    rtl_groups_rank(&groups);
    size_t count = rtl_at_most(groups.all.count, input->options->activity.most_xla);
    for (size_t i = 0; !groups.out_of_memory && i < count; i++) {
        const struct rtl_group *group = &groups.all.items[i];
        rtl_table_text(table, rtl_trace_text(input->trace, *(const rtl_str *)group->key));
        rtl_table_integer(table, group->stats.sum);
        rtl_table_integer(table, group->stats.count);
        rtl_table_real(table, rtl_ratio(group->stats.sum, groups.sum));
    }
    return rtl_sheet_end_groups(table, &groups);
}

static bool wants_xla(const struct rtl_sheet_input *input)
{
    return !input->list->is_exhaustive || rtl_trace_is_of_xla(input->trace);
}

const struct rtl_sheet rtl_sheet_xla_top = {
    .name = "xla_top",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(xla_columns),
    .wanted = wants_xla,
    .fill = fill_xla,
};
