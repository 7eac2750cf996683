/* Kernels and HIP calls in the style of Nsight Systems: each figure as text, then as a number. */
#include "sheets/activity.h"

#include "model/fields.h"
#include "model/links.h"

#include <inttypes.h>

/* clang-format off */
#define TEXT_COLUMNS                                                        \
    {"Time", RTL_COL_PERCENT_TEXT, "the row's share of the time"},          \
    {"Total Time", RTL_COL_TIME_TEXT, "summed duration"},                   \
    {"Instances", RTL_COL_INTEGER, "how many there were"},                  \
    {"Avg", RTL_COL_TIME_TEXT, "mean duration"},                            \
    {"Med", RTL_COL_TIME_TEXT, "median duration"},                          \
    {"Min", RTL_COL_TIME_TEXT, "the shortest"},                             \
    {"Max", RTL_COL_TIME_TEXT, "the longest"},                              \
    {"StdDev", RTL_COL_TIME_TEXT, "standard deviation, over n"}

#define NUMBER_COLUMNS                                                      \
    {"Time %", RTL_COL_PERCENT, "the row's share of the time"},             \
    {"Total Time (ns)", RTL_COL_NS, "summed duration"},                     \
    {"Avg (ns)", RTL_COL_NS, "mean duration"},                              \
    {"Med (ns)", RTL_COL_NS, "median duration"},                            \
    {"Min (ns)", RTL_COL_NS, "the shortest"},                               \
    {"Max (ns)", RTL_COL_NS, "the longest"},                                \
    {"StdDev (ns)", RTL_COL_NS, "standard deviation, over n"}
/* clang-format on */

static void add_figures(struct rtl_table *table, const struct rtl_stats *stats, int64_t whole_ns,
                        bool with_count)
{
    rtl_table_real(table, 100 * rtl_ratio(stats->sum, whole_ns));
    rtl_table_integer(table, stats->sum);
    if (with_count)
        rtl_table_integer(table, stats->count);
    rtl_table_real(table, stats->mean);
    rtl_table_real(table, stats->median);
    rtl_table_integer(table, stats->min);
    rtl_table_integer(table, stats->max);
    rtl_table_real(table, stats->deviation);
}

static const struct rtl_column kernel_columns[] = {
    TEXT_COLUMNS,
    {"GridXYZ", RTL_COL_TEXT, "work-items"},
    {"BlockXYZ", RTL_COL_TEXT, "work-items in a workgroup"},
    {"VGPR", RTL_COL_INTEGER, "vector registers; 0 if not known"},
    {"AccumVGPR", RTL_COL_INTEGER, "accumulation registers"},
    {"SGPR", RTL_COL_INTEGER, "scalar registers"},
    {"LDS", RTL_COL_INTEGER, "bytes of local data share"},
    {"Scratch", RTL_COL_INTEGER, "bytes of scratch for each work-item"},
    {"Name", RTL_COL_TEXT, "the kernel"},
    NUMBER_COLUMNS,
    {"GridX", RTL_COL_INTEGER, "work-items; the product, where the file has no more"},
    {"GridY", RTL_COL_INTEGER, "work-items"},
    {"GridZ", RTL_COL_INTEGER, "work-items"},
    {"BlockX", RTL_COL_INTEGER, "work-items in a workgroup"},
    {"BlockY", RTL_COL_INTEGER, "work-items in a workgroup"},
    {"BlockZ", RTL_COL_INTEGER, "work-items in a workgroup"},
};

static const char *const config_columns[] = {"GridXYZ", "BlockXYZ", "VGPR",  "AccumVGPR", "SGPR",
                                             "LDS",     "Scratch",  "GridX", "GridY",     "GridZ",
                                             "BlockX",  "BlockY",   "BlockZ"};

/* A group's key is a shape with the kernel's name in place of its short name. */
static void add_kernel_row(const struct rtl_sheet_input *input, struct rtl_table *table,
                           const struct rtl_group *group, int64_t whole_ns)
{
    const struct rtl_shape *shape = group->key;
    int64_t sizes[6];
    for (size_t axis = 0; axis < 3; axis++) {
        sizes[axis] = (int64_t)RTL_MAX(shape->grid[axis], axis > 0);
        sizes[3 + axis] = RTL_MAX(shape->workgroup[axis], axis > 0);
    }
    add_figures(table, &group->stats, whole_ns, true);
    for (const int64_t *each = sizes; each < sizes + RTL_COUNT(sizes); each += 3)
        rtl_table_format(table, "%7" PRId64 " %4" PRId64 " %4" PRId64, each[0], each[1], each[2]);
    rtl_table_integer(table, shape->vgpr);
    rtl_table_integer(table, shape->agpr);
    rtl_table_integer(table, shape->sgpr);
    rtl_table_integer(table, shape->lds);
    rtl_table_integer(table, shape->scratch);
    rtl_table_text(table, rtl_strtab_text(&input->names, shape->short_name));
    add_figures(table, &group->stats, whole_ns, false);
    for (size_t i = 0; i < RTL_COUNT(sizes); i++)
        rtl_table_integer(table, sizes[i]);
}

struct grouping {
    struct rtl_sheet_input *input;
    struct rtl_groups groups;
    int64_t whole_ns;
};

static void group_kernel(void *context, const struct rtl_op *op)
{
    struct grouping *grouping = context;
    struct rtl_sheet_input *input = grouping->input;
    const struct rtl_activity_options *options = &input->options->activity;
    if (!rtl_activity_counts(input, op))
        return;
    const bool collective = rtl_activity_of(input, op) == RTL_ACTIVITY_COLLECTIVE;
    if (!collective || options->baseline == RTL_BASELINE_TOTAL)
        grouping->whole_ns = rtl_add_capped(grouping->whole_ns, op->end_ns - op->start_ns);
    struct rtl_shape key =
        input->trace->shapes.items[options->kernel_grouping == RTL_GROUP_BY_NAME ? 0 : op->shape];
    key.short_name = rtl_activity_name_of(input, op);
    if (!collective || options->with_collectives)
        rtl_groups_add(&grouping->groups, &key, sizeof key, op->end_ns - op->start_ns);
}

static bool fill_kernels(struct rtl_sheet_input *input, struct rtl_table *table,
                         struct rtl_error *err)
{
    const struct rtl_activity_options *options = &input->options->activity;
    const bool by_name = options->kernel_grouping == RTL_GROUP_BY_NAME;
    struct grouping grouping = {.input = input};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, group_kernel, &grouping, err);
    rtl_groups_rank(&grouping.groups);
    for (size_t i = 0; !grouping.groups.out_of_memory && i < grouping.groups.all.count; i++)
        add_kernel_row(input, table, &grouping.groups.all.items[i], grouping.whole_ns);
    for (size_t i = 0; by_name && i < RTL_COUNT(config_columns); i++)
        rtl_table_remove_column(table, config_columns[i]);
    table->rows_to_show = (size_t)options->kernels_to_show;
    return rtl_sheet_end_groups(table, &grouping.groups) && ok;
}

static bool wants_kernels(const struct rtl_sheet_input *input)
{
    return !input->options->activity.no_kernel_summary;
}

const struct rtl_sheet rtl_sheet_kernel_configs = {
    .name = "kernel_summary",
    .name_among_all = "kernel_summary_by_config",
    .need = RTL_NEEDS_KERNELS,
    RTL_COLUMNS(kernel_columns),
    .wanted = wants_kernels,
    .scans = true,
    .fill = fill_kernels,
};

static const struct rtl_column call_columns[] = {
    TEXT_COLUMNS,
    {"Stream", RTL_COL_INTEGER, "the call's stream; 0 if not known"},
    {"Op", RTL_COL_INTEGER, "rocprofv3's number for the function; 0 if not known"},
    {"Name", RTL_COL_TEXT, "the function"},
    NUMBER_COLUMNS,
};

struct call_key {
    int64_t name, stream, operation;
};

static bool group_call(void *context, const struct rtl_slice *call, struct rtl_error *err)
{
    struct grouping *grouping = context;
    const struct rtl_sheet_input *input = grouping->input;
    const struct rtl_activity_options *options = &input->options->activity;
    (void)err;
    if (!rtl_is_runtime_call(call) || call->end_ns - call->start_ns < options->shortest_ns ||
        !rtl_activity_admits_thread(input, call->thread))
        return true;
    const struct rtl_fields fields = rtl_slice_fields(input->trace, call);
    const struct call_key key = {call->name,
                                 options->call_grouping & RTL_CALLS_BY_STREAM
                                     ? rtl_integer_field(fields, RTL_MEANS_STREAM, 0)
                                     : 0,
                                 options->call_grouping & RTL_CALLS_BY_OPERATION
                                     ? rtl_integer_field(fields, RTL_MEANS_OPERATION, 0)
                                     : 0};
    rtl_groups_add(&grouping->groups, &key, sizeof key, call->end_ns - call->start_ns);
    return true;
}

static bool fill_calls(struct rtl_sheet_input *input, struct rtl_table *table,
                       struct rtl_error *err)
{
    const struct rtl_activity_options *options = &input->options->activity;
    struct rtl_trace *trace = input->trace;
    const bool by_stream = options->call_grouping & RTL_CALLS_BY_STREAM;
    const bool by_operation = options->call_grouping & RTL_CALLS_BY_OPERATION;
    struct grouping grouping = {.input = input};
    const struct rtl_visitor visitor = {&grouping, by_stream || by_operation ? RTL_DETAIL_ALL : 0,
                                        .slice = group_call};
    const bool ok = rtl_trace_scan(trace, &visitor, err);
    struct rtl_groups groups = grouping.groups;
    rtl_groups_rank(&groups);
    for (size_t i = 0; !groups.out_of_memory && i < groups.all.count; i++) {
        const struct call_key *key = groups.all.items[i].key;
        add_figures(table, &groups.all.items[i].stats, groups.sum, true);
        rtl_table_integer(table, key->stream);
        rtl_table_integer(table, key->operation);
        rtl_table_text(table, rtl_trace_text(trace, (rtl_str)key->name));
        add_figures(table, &groups.all.items[i].stats, groups.sum, false);
    }
    if (!by_stream)
        rtl_table_remove_column(table, "Stream");
    if (!by_operation)
        rtl_table_remove_column(table, "Op");
    table->rows_to_show = (size_t)options->calls_to_show;
    return rtl_sheet_end_groups(table, &groups) && ok;
}

static bool wants_calls(const struct rtl_sheet_input *input)
{
    return !input->options->activity.no_call_summary;
}

const struct rtl_sheet rtl_sheet_calls = {
    .name = "hip_summary",
    .need = RTL_NEEDS_CALLS,
    RTL_COLUMNS(call_columns),
    .wanted = wants_calls,
    .scans = true,
    .fill = fill_calls,
};
