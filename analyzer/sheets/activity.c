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
    const uint64_t *known = rtl_map_find(&input->name_numbers, name);
    if (known)
        return (rtl_str)*known;
    char *text = strdup(rtl_trace_text(input->trace, name));
    size_t size = 0;
    for (const char *from = text; from && *from; from++)
        if (!input->options->activity.merge_names || *from < '0' || *from > '9')
            text[size++] = *from;
    rtl_str number = 0;
    input->trace->out_of_memory |= !text ||
                                   !rtl_strtab_intern(&input->names, text, size, &number) ||
                                   !rtl_map_put(&input->name_numbers, name, number);
    free(text);
    return number;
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

struct gpu_time {
    int64_t sums[ROWS], counts[ROWS];
    struct rtl_intervals compute;
    RTL_ARRAY(struct rtl_interval) collectives;
    bool is_listed;
};

struct timing {
    struct rtl_sheet_input *input;
    RTL_ARRAY(struct gpu_time) times;
    struct rtl_gpu_list gpus;
    size_t kernels, left_out;
};

static void time_kernel(void *context, const struct rtl_op *op)
{
    struct timing *timing = context;
    struct rtl_sheet_input *input = timing->input;
    const uint32_t gpu = rtl_op_gpu(input->trace, op);
    const int64_t ns = op->end_ns - op->start_ns;
    if (op->kind != RTL_OP_KERNEL)
        return;
    timing->kernels++;
    timing->left_out += ns < input->options->activity.shortest_ns;
    struct gpu_time *time =
        RTL_EXTEND(&timing->times, (size_t)gpu + 1) ? &timing->times.items[gpu] : NULL;
    bool ok = time && (time->is_listed || (time->is_listed = RTL_PUSH(&timing->gpus, gpu)));
    if (ok && rtl_activity_counts(input, op)) {
        const enum rtl_activity activity = rtl_activity_of(input, op);
        time->counts[activity]++;
        time->sums[activity] = rtl_add_capped(time->sums[activity], ns);
        time->sums[TOTAL] = rtl_add_capped(time->sums[TOTAL], ns);
        ok = activity == RTL_ACTIVITY_COLLECTIVE
                 ? RTL_PUSH(&time->collectives, (struct rtl_interval){op->start_ns, op->end_ns})
                 : rtl_intervals_add(&time->compute, op->start_ns, op->end_ns);
    }
    input->trace->out_of_memory |= !ok;
}

static void measure_gpu(struct rtl_trace *trace, struct gpu_time *time,
                        double figures[ROWS][FIGURES])
{
    int64_t *const sums = time->sums, *const counts = time->counts;
    trace->out_of_memory |= !rtl_intervals_cover(&time->compute, time->collectives.items,
                                                 time->collectives.count, &sums[OVERLAPPED]);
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

static bool fill_categories(struct rtl_sheet_input *input, struct rtl_table *table,
                            struct rtl_error *err)
{
    double sums[ROWS][FIGURES] = {{0}}, figures[ROWS][FIGURES];
    struct timing timing = {.input = input};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, time_kernel, &timing, err);
    rtl_sheet_sort_gpus(input->trace, &timing.gpus);
    for (size_t i = 0; ok && i < timing.gpus.count; i++) {
        const uint32_t gpu = timing.gpus.items[i];
        measure_gpu(input->trace, &timing.times.items[gpu], figures);
        add_category_rows(table, rtl_sheet_gpu_number(input, gpu), figures, 1);
        for (size_t row = 0; row < ROWS; row++)
            for (size_t figure = 0; figure < FIGURES; figure++)
                sums[row][figure] += figures[row][figure];
    }
    if (timing.gpus.count)
        add_category_rows(table, RTL_UNKNOWN, sums, timing.gpus.count);
    if (timing.left_out)
        rtl_book_remark(input->book,
                        "category_summary leaves out %zu of %zu kernels as too short; "
                        "--min_event_ns 0 keeps them",
                        timing.left_out, timing.kernels);
    for (size_t i = 0; i < timing.times.count; i++) {
        rtl_intervals_free(&timing.times.items[i].compute);
        free(timing.times.items[i].collectives.items);
    }
    free(timing.times.items);
    free(timing.gpus.items);
    return ok;
}

const struct rtl_sheet rtl_sheet_activity_categories = {
    .name = "category_summary",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(category_columns),
    .scans = true,
    .fill = fill_categories,
};

static const struct rtl_column xla_columns[] = {
    {"Kernel", RTL_COL_TEXT, "a kernel of the class xla, however short"},
    {"Total time (ms)", RTL_COL_MS, "its summed duration"},
    {"Count", RTL_COL_INTEGER, "its dispatches"},
    {"Fraction of XLA", RTL_COL_FRACTION, "of the whole class"},
};

struct xla_grouping {
    struct rtl_sheet_input *input;
    struct rtl_groups *groups;
};

static void group_xla(void *context, const struct rtl_op *op)
{
    const struct xla_grouping *grouping = context;
    struct rtl_sheet_input *input = grouping->input;
    if (op->kind == RTL_OP_KERNEL && rtl_activity_admits_thread(input, op->thread) &&
        rtl_activity_of(input, op) == RTL_ACTIVITY_XLA)
        rtl_groups_add(grouping->groups, &(rtl_str){rtl_activity_name_of(input, op)},
                       sizeof(rtl_str), op->end_ns - op->start_ns);
}

static bool fill_xla(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_groups groups = {.only_sums = true};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, group_xla,
                                       &(struct xla_grouping){input, &groups}, err);
    rtl_groups_rank(&groups);
    size_t count = rtl_at_most(groups.all.count, input->options->activity.most_xla);
    for (size_t i = 0; !groups.out_of_memory && i < count; i++) {
        const struct rtl_group *group = &groups.all.items[i];
        rtl_table_text(table, rtl_strtab_text(&input->names, *(const rtl_str *)group->key));
        rtl_table_integer(table, group->stats.sum);
        rtl_table_integer(table, group->stats.count);
        rtl_table_real(table, rtl_ratio(group->stats.sum, groups.sum));
    }
    return rtl_sheet_end_groups(table, &groups) && ok;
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
    .scans = true,
    .fill = fill_xla,
};
