/* Kernels by name and by category, and the short ones. */
#include "analysis/categories.h"
#include "base/sort.h"
#include "sheets/sheet.h"

#include <math.h>

static const char *name_of(const struct rtl_sheet_input *input, const struct rtl_group *group)
{
    return rtl_trace_text(input->trace, *(const rtl_str *)group->key);
}

/* The kernels that are shorter than a limit, by name. */
struct grouping {
    struct rtl_sheet_input *input;
    int64_t below_ns, kernel_ns; /* the second of all kernels */
    struct rtl_groups groups;
};

static void add_to_group(void *context, const struct rtl_op *op)
{
    struct grouping *grouping = context;
    const int64_t ns = op->end_ns - op->start_ns;
    if (op->kind != RTL_OP_KERNEL)
        return;
    grouping->kernel_ns = rtl_add_capped(grouping->kernel_ns, ns);
    if (ns < grouping->below_ns)
        rtl_groups_add(&grouping->groups, &(rtl_str){rtl_sheet_brief_name(grouping->input, op)},
                       sizeof(rtl_str), ns);
}

static bool group_by_name(struct grouping *grouping, struct rtl_error *err)
{
    const bool ok = rtl_sheet_scan_ops(grouping->input, 0, add_to_group, grouping, err);
    rtl_groups_rank(&grouping->groups);
    return ok;
}

/* A file of totals has one value for a name, so its other figures are put in afterwards. */
static void group_totals(const struct rtl_trace *trace, struct rtl_groups *groups)
{
    struct key {
        rtl_str name;
        uint32_t index;
    };
    for (size_t i = 0; i < trace->totals.count; i++) {
        const struct rtl_total *total = &trace->totals.items[i];
        struct key key = {total->name, (uint32_t)i};
        if (total->kind == RTL_TOTAL_KERNEL)
            rtl_groups_add(groups, &key, sizeof key, total->total_ns);
    }
    rtl_groups_rank(groups);
    for (size_t i = 0; !groups->out_of_memory && i < groups->all.count; i++) {
        struct rtl_group *group = &groups->all.items[i];
        const struct rtl_total *total =
            &trace->totals.items[((const struct key *)group->key)->index];
        group->stats = (struct rtl_stats){
            .count = total->count,
            .sum = total->total_ns,
            .min = total->min_ns,
            .max = total->max_ns,
            .mean = rtl_ratio(total->total_ns, total->count),
            .median = NAN,
            .sample_deviation = total->count > 1 ? total->deviation_ns : NAN,
        };
    }
}

static bool group_all_kernels(struct rtl_sheet_input *input, struct rtl_groups *groups,
                              struct rtl_error *err)
{
    struct grouping grouping = {input, INT64_MAX, .groups = *groups};
    const bool ok = group_by_name(&grouping, err);
    *groups = grouping.groups;
    if (!groups->all.count)
        group_totals(input->trace, groups);
    return ok;
}

static void add_shares(struct rtl_table *table, int64_t sum, int64_t *running, int64_t whole)
{
    *running = rtl_add_capped(*running, sum);
    rtl_table_real(table, 100 * rtl_ratio(sum, whole));
    rtl_table_real(table, 100 * rtl_ratio(*running, whole));
}

static bool wants_summary(const struct rtl_sheet_input *input)
{
    return !input->options->kernels.no_summary;
}

static const struct rtl_column summary_columns[] = {
    {"name", RTL_COL_TEXT, "the kernel"},
    {"Count", RTL_COL_INTEGER, "its dispatches"},
    {"Mean Kernel Time (µs)", RTL_COL_US, "their mean duration"},
    {"Median Kernel Time (µs)", RTL_COL_US, "their median duration"},
    {"Std Kernel Time (µs)", RTL_COL_US, "their standard deviation, over n - 1"},
    {"Min Kernel Time (µs)", RTL_COL_US, "the shortest"},
    {"Max Kernel Time (µs)", RTL_COL_US, "the longest"},
    {"Percentage (%)", RTL_COL_PERCENT, "its share of all kernel time"},
    {"Cumulative Percentage (%)", RTL_COL_PERCENT, "the share of this row and those above"},
    {"Total Kernel Time (ms)", RTL_COL_MS, "summed duration; overlapping dispatches count in full"},
    {"Category", RTL_COL_TEXT, "the kind of work, going by the name"},
    {"P99 Kernel Time (µs)", RTL_COL_US, "the 99th percentile of their durations"},
};

static bool fill_summary(struct rtl_sheet_input *input, struct rtl_table *table,
                         struct rtl_error *err)
{
    struct rtl_groups groups = {0};
    int64_t running = 0;
    const bool ok = group_all_kernels(input, &groups, err);
    for (size_t i = 0; !groups.out_of_memory && i < groups.all.count; i++) {
        const struct rtl_stats *stats = &groups.all.items[i].stats;
        const char *name = name_of(input, &groups.all.items[i]);
        rtl_table_text(table, name);
        rtl_table_integer(table, stats->count);
        rtl_table_real(table, stats->mean);
        rtl_table_real(table, stats->median);
        rtl_table_real(table, stats->sample_deviation);
        rtl_table_integer(table, stats->min);
        rtl_table_integer(table, stats->max);
        add_shares(table, stats->sum, &running, groups.sum);
        rtl_table_integer(table, stats->sum);
        rtl_table_text(table, rtl_kernel_category(name));
        if (!input->options->compat)
            rtl_table_real(table, isnan(stats->median) ? NAN : stats->p99);
    }
    return rtl_sheet_end_groups(table, &groups) && ok;
}

const struct rtl_sheet rtl_sheet_kernel_summary = {
    .name = "kernel_summary",
    .need = RTL_NEEDS_KERNEL_TOTALS,
    RTL_COLUMNS(summary_columns),
    .added_columns = 1,
    .wanted = wants_summary,
    .scans = true,
    .fill = fill_summary,
};

static const struct rtl_column category_columns[] = {
    {"op category", RTL_COL_TEXT, "the kind of work, going by kernels' names"},
    {"Count", RTL_COL_INTEGER, "dispatches"},
    {"total_direct_kernel_time_ms", RTL_COL_MS, "their summed duration"},
    {"Percentage (%)", RTL_COL_PERCENT, "its share of all kernel time"},
    {"Cumulative Percentage (%)", RTL_COL_PERCENT, "the share of this row and those above"},
};

static bool fill_categories(struct rtl_sheet_input *input, struct rtl_table *table,
                            struct rtl_error *err)
{
    struct rtl_groups kernels = {.only_sums = true}, times = {0};
    struct rtl_map counts = {0}; /* by the address of the category's name, which is static */
    int64_t running = 0;
    const bool ok = group_all_kernels(input, &kernels, err);
    for (size_t i = 0; !kernels.out_of_memory && i < kernels.all.count; i++) {
        const struct rtl_stats *stats = &kernels.all.items[i].stats;
        const char *category = rtl_kernel_category(name_of(input, &kernels.all.items[i]));
        int64_t count =
            rtl_add_capped((int64_t)rtl_map_get(&counts, (uintptr_t)category), stats->count);
        times.out_of_memory |= !rtl_map_put(&counts, (uintptr_t)category, (uint64_t)count);
        rtl_groups_add(&times, &category, sizeof category, stats->sum);
    }
    rtl_groups_rank(&times);
    for (size_t i = 0; !times.out_of_memory && i < times.all.count; i++) {
        const char *category = *(const char *const *)times.all.items[i].key;
        rtl_table_text(table, category);
        rtl_table_integer(table, (int64_t)rtl_map_get(&counts, (uintptr_t)category));
        rtl_table_integer(table, times.all.items[i].stats.sum);
        add_shares(table, times.all.items[i].stats.sum, &running, times.sum);
    }
    rtl_map_free(&counts);
    return rtl_sheet_end_groups(table, &kernels) && rtl_sheet_end_groups(table, &times) && ok;
}

const struct rtl_sheet rtl_sheet_kernel_categories = {
    .name = "kernel_summary_by_category",
    .need = RTL_NEEDS_KERNEL_TOTALS,
    RTL_COLUMNS(category_columns),
    .wanted = wants_summary,
    .scans = true,
    .fill = fill_categories,
};

static bool wants_short_study(const struct rtl_sheet_input *input)
{
    return input->list->is_exhaustive || input->options->kernels.short_study;
}

static const struct rtl_column short_columns[] = {
    {"name", RTL_COL_TEXT, "the kernel"},
    {"Short Kernel count", RTL_COL_INTEGER, "its dispatches under the threshold"},
    {"Short Kernel duration (µs) sum", RTL_COL_US, "their summed duration"},
    {"Short Kernel duration (µs) mean", RTL_COL_US, "their mean duration"},
    {"Short Kernel duration (µs) percent of total time", RTL_COL_PERCENT,
     "their share of all kernel time"},
};

static bool fill_short(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    struct grouping grouping = {input, input->options->kernels.short_limit_ns,
                                .groups.only_sums = true};
    const bool ok = group_by_name(&grouping, err);
    for (size_t i = 0; !grouping.groups.out_of_memory && i < grouping.groups.all.count; i++) {
        const struct rtl_group *group = &grouping.groups.all.items[i];
        rtl_table_text(table, name_of(input, group));
        rtl_table_integer(table, group->stats.count);
        rtl_table_integer(table, group->stats.sum);
        rtl_table_real(table, group->stats.mean);
        rtl_table_real(table, 100 * rtl_ratio(group->stats.sum, grouping.kernel_ns));
    }
    return rtl_sheet_end_groups(table, &grouping.groups) && ok;
}

const struct rtl_sheet rtl_sheet_short_kernels = {
    .name = "short_kernels_summary",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(short_columns),
    .wanted = wants_short_study,
    .scans = true,
    .fill = fill_short,
};

static const struct rtl_column histogram_columns[] = {
    {"bin_start", RTL_COL_REAL, "in µs, included"},
    {"bin_end", RTL_COL_REAL, "in µs, included in the last bin only"},
    {"count", RTL_COL_INTEGER, "short dispatches of this duration"},
};

/* Edges are doubles in µs, as NumPy's are, so that a value on an edge falls the same way. */
static void add_bins(struct rtl_table *table, const struct rtl_series *sorted, int64_t bins)
{
    double low = (double)sorted->items[0] / 1e3,
           high = (double)sorted->items[sorted->count - 1] / 1e3;
    if (low == high) {
        low -= 0.5;
        high += 0.5;
    }
    double step = (high - low) / (double)bins;
    size_t at = 0;
    for (int64_t bin = 0; bin < bins; bin++) {
        bool last = bin + 1 == bins;
        double end = last ? high : low + (double)(bin + 1) * step;
        size_t first = at;
        while (at < sorted->count && (last || (double)sorted->items[at] / 1e3 < end))
            at++;
        rtl_table_real(table, low + (double)bin * step);
        rtl_table_real(table, end);
        rtl_table_integer(table, (int64_t)(at - first));
    }
}

struct shorts {
    struct rtl_table *table;
    int64_t below_ns;
    struct rtl_series durations;
};

static void add_if_short(void *context, const struct rtl_op *op)
{
    struct shorts *shorts = context;
    if (op->kind == RTL_OP_KERNEL && op->end_ns - op->start_ns < shorts->below_ns)
        shorts->table->out_of_memory |= !RTL_PUSH(&shorts->durations, op->end_ns - op->start_ns);
}

static bool fill_histogram(struct rtl_sheet_input *input, struct rtl_table *table,
                           struct rtl_error *err)
{
    const struct rtl_kernel_options *options = &input->options->kernels;
    struct shorts shorts = {table, options->short_limit_ns, {0}};
    const bool ok = rtl_sheet_scan_ops(input, 0, add_if_short, &shorts, err);
    rtl_sort_integers(shorts.durations.items, shorts.durations.count);
    if (shorts.durations.count)
        add_bins(table, &shorts.durations, options->histogram_bins);
    free(shorts.durations.items);
    return ok;
}

const struct rtl_sheet rtl_sheet_short_histogram = {
    .name = "short_kernel_histogram",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(histogram_columns),
    .wanted = wants_short_study,
    .scans = true,
    .fill = fill_histogram,
};
