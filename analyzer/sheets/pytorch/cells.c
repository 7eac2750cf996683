/* The value of each field in a row of attributions. */
#include "sheets/pytorch/grouping.h"
#include "sheets/pytorch/modules.h"

#include <math.h>

static double quotient(double dividend, double divisor)
{
    return divisor > 0 ? dividend / divisor : NAN;
}

static double estimated(const struct rtl_estimate *estimate, double busy_us,
                        enum rtl_measure measure)
{
    const struct rtl_work *work = &estimate->work;
    switch (measure) {
    case RTL_MEASURE_GFLOPS:
        return work->flops / 1e9;
    case RTL_MEASURE_MEGABYTES:
        return work->bytes / (1 << 20);
    case RTL_MEASURE_INTENSITY:
        return quotient(work->flops, work->bytes);
    case RTL_MEASURE_BANDWIDTH:
        return quotient(work->bytes, busy_us * 1e6);
    case RTL_MEASURE_RATE:
        return quotient(work->flops, busy_us * 1e6);
    case RTL_MEASURE_ROOFLINE:
        return estimate->roofline.time_us;
    case RTL_MEASURE_OF_ROOFLINE:
        return quotient(100 * estimate->roofline.time_us, busy_us);
    case RTL_MEASURE_SIMULATED:
        return estimate->simulated_us;
    case RTL_MEASURE_SIMULATED_RATE:
        return quotient(work->flops, estimate->simulated_us * 1e6);
    case RTL_MEASURE_SIMULATED_BANDWIDTH:
        return quotient(work->bytes, estimate->simulated_us * 1e6);
    default:
        return quotient(100 * estimate->simulated_us, busy_us);
    }
}

/* NAN if the attribution lacks it. */
static double measured(struct rtl_tree *tree, const struct rtl_member *member,
                       enum rtl_measure measure)
{
    const struct rtl_attribution *attribution = member->attribution;
    const struct rtl_node *node = rtl_tree_node(tree, attribution->node);
    switch (measure) {
    case RTL_MEASURE_BUSY:
        return (double)attribution->busy_ns;
    case RTL_MEASURE_SUBTREE:
        return (double)(attribution->is_synthetic || attribution->work_count == node->work_count
                            ? attribution->busy_ns
                            : rtl_tree_busy(tree, attribution->node));
    case RTL_MEASURE_HOST:
        return node->flags & RTL_NODE_RESTORED ? NAN : (double)(node->end_ns - node->start_ns);
    case RTL_MEASURE_UNNESTED:
        return attribution->is_nested ? 0 : (double)attribution->busy_ns;
    case RTL_MEASURE_OVERLAP:
    case RTL_MEASURE_ROUNDED_OVERLAP:
        return member->overlap->share;
    default:
        return attribution->estimate
                   ? estimated(attribution->estimate, (double)attribution->busy_ns / 1e3, measure)
                   : NAN;
    }
}

static double first_measured(const struct rtl_row *row, enum rtl_measure measure)
{
    double value = NAN;
    for (size_t i = 0; i < row->count && isnan(value); i++)
        value = measured(row->view->tree, &row->members[i], measure);
    return value;
}

/* A call inside another of its row adds nothing to the time below them. */
static double summed_subtrees(const struct rtl_row *row)
{
    struct rtl_tree *tree = row->view->tree;
    struct rtl_map outer = {0}; /* the calls that have more work below them than their own */
    double sum = 0;
    for (size_t i = 0; i < row->count; i++) {
        const struct rtl_attribution *call = row->members[i].attribution;
        if (!call->is_synthetic && call->work_count != rtl_tree_node(tree, call->node)->work_count)
            row->table->out_of_memory |= !rtl_map_put(&outer, call->node, 1);
    }
    for (size_t i = 0; i < row->count; i++) {
        rtl_node_id above =
            outer.count ? rtl_tree_node(tree, row->members[i].attribution->node)->owner : 0;
        while (above && !rtl_map_get(&outer, above))
            above = rtl_tree_node(tree, above)->owner;
        sum += above ? 0 : measured(tree, &row->members[i], RTL_MEASURE_SUBTREE);
    }
    rtl_map_free(&outer);
    return sum;
}

static double summed(const struct rtl_row *row, enum rtl_measure measure)
{
    double sum = 0;
    if (measure == RTL_MEASURE_SUBTREE)
        return summed_subtrees(row);
    for (size_t i = 0; i < row->count; i++)
        sum += measured(row->view->tree, &row->members[i], measure);
    return sum;
}

static const struct rtl_statistics *statistics_of(struct rtl_row *row, enum rtl_measure measure)
{
    if (!(row->known_statistics & 1U << measure)) {
        size_t count = 0;
        for (size_t i = 0; i < row->count; i++) {
            row->values[count] = measured(row->view->tree, &row->members[i], measure);
            count += !isnan(row->values[count]);
        }
        row->by_measure[measure] = rtl_statistics_of(row->values, count);
        row->known_statistics |= 1U << measure;
    }
    return &row->by_measure[measure];
}

static double statistic(struct rtl_row *row, enum rtl_field field, enum rtl_measure measure)
{
    if (field == RTL_FIELD_FIRST)
        return first_measured(row, measure);
    if (field == RTL_FIELD_SUM)
        return summed(row, measure);
    const struct rtl_statistics *statistics = statistics_of(row, measure);
    return field == RTL_FIELD_MEAN        ? statistics->mean
           : field == RTL_FIELD_MEDIAN    ? statistics->median
           : field == RTL_FIELD_DEVIATION ? statistics->sample_deviation
           : field == RTL_FIELD_MIN       ? statistics->min
                                          : statistics->max;
}

static void add_statistic(struct rtl_row *row, const struct rtl_attribution_column *column)
{
    double value = statistic(row, column->field, column->measure);
    if (column->measure == RTL_MEASURE_ROUNDED_OVERLAP &&
        !isnan(statistics_of(row, column->measure)->mean))
        value = isnan(value) ? 0 : rint(value * 100) / 100;
    if (column->measure <= RTL_MEASURE_UNNESTED && value == floor(value) && value < 0x1p62)
        rtl_table_integer(row->table, (int64_t)value);
    else
        rtl_table_real(row->table, value);
}

static void add_text(struct rtl_row *row, const char *text)
{
    if (text)
        rtl_table_text(row->table, text);
    else
        rtl_table_empty(row->table);
}

static void add_name(struct rtl_row *row, rtl_str name, const char *fallback)
{
    add_text(row, name ? rtl_trace_text(row->view->tree->trace, name) : fallback);
}

void rtl_add_value_cell(struct rtl_table *table, struct rtl_arena *arena, struct rtl_value value)
{
    if (value.kind == RTL_VALUE_INT) {
        rtl_table_integer(table, value.integer);
    } else if (value.kind == RTL_VALUE_REAL) {
        rtl_table_real(table, value.real);
    } else if (value.kind == RTL_VALUE_NONE) {
        rtl_table_empty(table);
    } else {
        const char *text =
            value.kind == RTL_VALUE_TEXT ? value.text : rtl_value_literal(arena, value);
        table->out_of_memory |= !text;
        rtl_table_text(table, text ? text : "");
    }
}

void rtl_row_add_parameter(struct rtl_row *row, const char *name)
{
    rtl_add_value_cell(row->table, &row->arena,
                       rtl_work_parameter(&row->members->attribution->estimate->work, name));
}

static void add_list(struct rtl_row *row, const struct rtl_value *items, size_t count)
{
    const struct rtl_value list = {RTL_VALUE_LIST, (uint32_t)count, .items = items};
    rtl_row_add_literal(row, items ? rtl_value_literal(&row->arena, list) : NULL);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const struct rtl_value *)left)->text, ((const struct rtl_value *)right)->text);
}

static void add_categories(struct rtl_row *row)
{
    RTL_ARRAY(struct rtl_value) all = {0};
    for (size_t i = 0; i < row->count; i++) {
        const char *text =
            rtl_trace_text(row->view->tree->trace, row->members[i].attribution->category);
        size_t at = 0;
        while (at < all.count && all.items[at].text != text)
            at++;
        row->table->out_of_memory |= at == all.count && !RTL_PUSH(&all, rtl_value_text(text));
    }
    RTL_SORT(&all, by_text);
    add_list(row, all.items, all.count);
    free(all.items);
}

static void add_overlap_names(struct rtl_row *row)
{
    const struct rtl_overlap *overlap = row->members->overlap;
    if (!overlap->count) {
        rtl_table_empty(row->table);
        return;
    }
    struct rtl_value *names = rtl_arena_alloc(&row->arena, overlap->count * sizeof *names);
    for (uint32_t i = 0; names && i < overlap->count; i++)
        names[i] = rtl_value_text(rtl_trace_text(row->view->tree->trace, overlap->others[i].name));
    add_list(row, names, overlap->count);
}

static void add_of_first_attribution(struct rtl_row *row, enum rtl_field field)
{
    const struct rtl_attribution *attribution = row->members->attribution;
    const struct rtl_tree *tree = row->view->tree;
    const struct rtl_node *node = rtl_tree_node(tree, attribution->node);
    const struct rtl_inputs *inputs = &tree->inputs.items[node->inputs];
    struct rtl_where where = rtl_where_of(tree, attribution->node);
    const rtl_str texts[] = {attribution->name, attribution->category, where.process,
                             where.label,       where.thread,          inputs->dims,
                             inputs->types,     inputs->strides,       inputs->values};
    if (field <= RTL_FIELD_THREAD_NAME)
        add_name(row, texts[field - RTL_FIELD_NAME], field == RTL_FIELD_NAME ? "" : "Unknown");
    else if (field <= RTL_FIELD_VALUES)
        rtl_argument_cell(row->view, row->table, texts[field - RTL_FIELD_NAME],
                          row->arguments_as_lists);
    else if (field == RTL_FIELD_UID || field == RTL_FIELD_KERNEL_COUNT)
        rtl_table_integer(row->table,
                          field == RTL_FIELD_UID ? attribution->uid : attribution->work_count);
    else if (field == RTL_FIELD_RECOMPUTED)
        rtl_table_text(row->table, node->flags & RTL_NODE_RECOMPUTED ? "True" : "False");
    else if (field == RTL_FIELD_HAS_MODEL)
        rtl_table_text(row->table, attribution->has_model ? "True" : "False");
    else if (field == RTL_FIELD_OVERLAP_NAMES)
        add_overlap_names(row);
    else if (field == RTL_FIELD_MODULE)
        add_name(row, rtl_module_class(tree, attribution->node), NULL);
    else if (field == RTL_FIELD_MODULE_STACK)
        rtl_add_module_stack_cell(tree, attribution->node, attribution->name, row->table);
    else
        rtl_row_add_stack(row, field);
}

static void add_of_first_estimate(struct rtl_row *row, enum rtl_field field)
{
    const struct rtl_estimate *estimate = NULL;
    for (size_t i = 0; i < row->count && !estimate; i++)
        estimate = row->members[i].attribution->estimate;
    if (!estimate)
        rtl_table_empty(row->table);
    else if (field == RTL_FIELD_PARAMETERS)
        add_name(row, estimate->parameters, NULL);
    else if (field == RTL_FIELD_COMPUTE_SPEC)
        add_text(row, estimate->work.compute_spec);
    else if (field == RTL_FIELD_SIMULATOR)
        add_text(row, isnan(estimate->simulated_us) ? NULL : "rtl tile-and-wave model");
    else
        add_text(row, isnan(estimate->roofline.time_us)  ? NULL
                      : estimate->roofline.compute_bound ? "COMPUTE_BOUND"
                                                         : "MEMORY_BOUND");
}

static int64_t first_start(const struct rtl_row *row)
{
    int64_t start_ns = RTL_TIME_LIMIT;
    for (size_t i = 0; i < row->count; i++)
        start_ns = RTL_MIN(
            start_ns, rtl_tree_node(row->view->tree, row->members[i].attribution->node)->start_ns);
    return start_ns - row->sheet_start_ns;
}

void rtl_row_add_cell(struct rtl_row *row, const struct rtl_attribution_column *column)
{
    enum rtl_field field = column->field;
    if (field < RTL_FIELD_NAME)
        add_statistic(row, column);
    else if (field < RTL_FIELD_EACH_PARAMETER)
        add_of_first_attribution(row, field);
    else if (field < RTL_FIELD_CALLS)
        add_of_first_estimate(row, field);
    else if (field == RTL_FIELD_CALLS)
        rtl_table_integer(row->table, (int64_t)row->count);
    else if (field == RTL_FIELD_CATEGORIES)
        add_categories(row);
    else if (field == RTL_FIELD_FIRST_START)
        rtl_table_integer(row->table, first_start(row));
    else if (field == RTL_FIELD_SHARE)
        rtl_table_real(row->table, 100 * rtl_ratio(row->busy_ns, row->sheet_ns));
    else if (field == RTL_FIELD_RUNNING_SHARE)
        rtl_table_real(row->table, 100 * rtl_ratio(row->running_ns, row->sheet_ns));
    else if (field < RTL_FIELD_SPEEDUP)
        rtl_row_add_details(row, field);
    else
        rtl_row_add_comparison(row, field);
}

struct rtl_where rtl_where_of(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_thread *thread = &tree->trace->threads.items[rtl_tree_node(tree, id)->thread];
    const struct rtl_process *process = &tree->trace->processes.items[thread->process];
    return (struct rtl_where){process->name, process->labels, thread->name};
}
