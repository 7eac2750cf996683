/* What each step's length is made of, and the slack of the work that is off its path. */
#include "sheets/critical.h"

#include "analysis/dag/path.h"
#include "analysis/dag/replay.h"
#include "analysis/statistics.h"
#include "model/cell.h"
#include "model/selection.h"

enum breakdown { BY_KERNEL, BY_OPERATOR, BY_LINE, BREAKDOWNS };
enum { ROWS_TO_SHOW = 12 };

struct sum {
    rtl_str name; /* a location, for a line; 0 for the rest of its class */
    enum rtl_time_class time_class;
    int64_t ns;
};

struct adding {
    struct rtl_sheet_input *input;
    const struct rtl_dag *dag;
    int64_t (*by_step)[RTL_TIME_CLASSES], by_class[RTL_TIME_CLASSES], all_ns;
    RTL_ARRAY(struct sum) sums[BREAKDOWNS];
    struct rtl_map places[BREAKDOWNS];
    bool *is_on_path; /* by op */
    RTL_ARRAY(struct rtl_path_part) parts;
};

static void add_to(struct adding *adding, enum breakdown by, struct sum more)
{
    uint64_t *place = rtl_map_at(&adding->places[by], rtl_map_pair(more.time_class, more.name));
    if (place && *place)
        adding->sums[by].items[*place - 1].ns += more.ns;
    else if (place && RTL_PUSH(&adding->sums[by], more))
        *place = adding->sums[by].count;
    else
        adding->dag->trace->out_of_memory = true;
}

static void add_part(void *context, const struct rtl_path_part *part)
{
    struct adding *adding = context;
    const int64_t ns = part->end_ns - part->start_ns;
    const bool is_running = part->edge && part->edge->kind >= RTL_IN_OP;
    const rtl_str names[BREAKDOWNS] = {is_running ? part->name : 0,
                                       part->doing.operator_name ? part->doing.operator_name
                                                                 : part->doing.range,
                                       part->doing.line};
    adding->by_step[part->step][part->time_class] += ns;
    adding->by_class[part->time_class] += ns;
    adding->all_ns += ns;
    for (enum breakdown by = 0; by < BREAKDOWNS; by++)
        add_to(adding, by, (struct sum){names[by], part->time_class, ns});
    if (is_running)
        adding->is_on_path[part->op - 1] = true;
    if (adding->input->options->lists_path)
        adding->dag->trace->out_of_memory |= !RTL_PUSH(&adding->parts, *part);
}

#define TIME_COLUMNS                                                                             \
    {"total_ns", RTL_COL_DURATION, "on the path of all steps; the rows add up to their length"}, \
        {"each_step_ns", RTL_COL_DURATION, "in the mean step"},                                  \
        {"percent", RTL_COL_PERCENT, "of the steps' length"},                                    \
    {                                                                                            \
        "class", RTL_COL_TEXT,                                                                   \
            "host, launch, compute, communication, copy, waiting for a rank, or untraced"        \
    }

static void add_times(const struct adding *adding, struct rtl_table *table, int64_t ns,
                      enum rtl_time_class time_class)
{
    rtl_table_integer(table, ns);
    rtl_table_real(table, (double)ns / (double)adding->dag->steps.list.count);
    rtl_table_real(table, 100 * rtl_ratio(ns, adding->all_ns));
    rtl_table_text(table, rtl_time_class_names[time_class]);
}

static int most_first(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    return a->ns != b->ns ? RTL_ORDER(b->ns, a->ns)
                          : RTL_ORDER(rtl_map_pair(a->time_class, a->name),
                                      rtl_map_pair(b->time_class, b->name));
}

static void add_classes(struct adding *adding)
{
    static const struct rtl_column columns[] = {TIME_COLUMNS};
    struct rtl_table *table =
        rtl_book_add(adding->input->book, "critical_by_class", columns, RTL_COUNT(columns));
    struct sum sums[RTL_TIME_CLASSES];
    for (enum rtl_time_class each = 0; each < RTL_TIME_CLASSES; each++)
        sums[each] = (struct sum){0, each, adding->by_class[each]};
    rtl_sort(sums, RTL_TIME_CLASSES, sizeof *sums, most_first);
    for (size_t i = 0; table && i < RTL_TIME_CLASSES && sums[i].ns; i++)
        add_times(adding, table, sums[i].ns, sums[i].time_class);
}

static void add_breakdown(struct adding *adding, enum breakdown by)
{
    static const char *const sheets[] = {"critical_by_kernel", "critical_by_operator",
                                         "critical_by_line"};
    static const struct rtl_column names[] = {
        {"name", RTL_COL_TEXT,
         "the kernel or copy, or the rank that is waited for; empty for other time"},
        {"name", RTL_COL_TEXT,
         "the operator, or else the range, that launched the work or that the host was in"},
        {"name", RTL_COL_TEXT,
         "the line of your own code that launched the work, or that the host was in or went on "
         "to"}};
    struct rtl_trace *trace = adding->dag->trace;
    const struct rtl_column columns[] = {TIME_COLUMNS, names[by]};
    bool has_names = false;
    for (size_t i = 0; i < adding->sums[by].count; i++)
        has_names |= adding->sums[by].items[i].name != 0;
    struct rtl_table *table =
        has_names ? rtl_book_add(adding->input->book, sheets[by], columns, RTL_COUNT(columns))
                  : NULL;
    if (!has_names && by == BY_LINE && !adding->input->list->is_exhaustive)
        rtl_book_remark(adding->input->book,
                        "%s is left out: the trace has no stacks; record with `rtl trace "
                        "--stacks`, or PyTorch's with_stack=True",
                        sheets[by]);
    RTL_SORT(&adding->sums[by], most_first);
    for (size_t i = 0; table && i < adding->sums[by].count; i++) {
        const struct sum *sum = &adding->sums[by].items[i];
        add_times(adding, table, sum->ns, sum->time_class);
        rtl_table_text_or_empty(
            table,
            rtl_trace_text(trace, by == BY_LINE ? rtl_line_name(trace, sum->name) : sum->name));
        table->rows_to_show = ROWS_TO_SHOW;
    }
}

static void add_steps(struct adding *adding)
{
    static const struct rtl_column columns[] = {
        {"step", RTL_COL_INTEGER, "its number, from 0"},
        {"length_ns", RTL_COL_DURATION, "its period on the busiest GPU, to which the rest add up"},
        {"host_ns", RTL_COL_DURATION, "the host's own work between its calls"},
        {"launch_ns", RTL_COL_DURATION, "launching, and the GPU's gaps between kernels"},
        {"compute_ns", RTL_COL_DURATION, "kernels"},
        {"communication_ns", RTL_COL_DURATION,
         "collectives, once all of the trace's ranks had come"},
        {"copy_ns", RTL_COL_DURATION, "copies and fills, and their calls"},
        {"waiting_ns", RTL_COL_DURATION, "in collectives, for another rank"},
        {"untraced_ns", RTL_COL_DURATION, "waiting for something that is not in the trace"}};
    struct rtl_table *table =
        rtl_book_add(adding->input->book, "critical_steps", columns, RTL_COUNT(columns));
    for (size_t step = 0; table && step < adding->dag->steps.list.count; step++) {
        rtl_table_integer(table, (int64_t)step);
        rtl_table_integer(table, adding->dag->steps.list.items[step].length_ns);
        for (size_t each = 0; each < RTL_TIME_CLASSES; each++)
            rtl_table_integer(table, adding->by_step[step][each]);
        table->rows_to_show = ROWS_TO_SHOW;
    }
}

static bool add_slack(struct adding *adding)
{
    static const struct rtl_column columns[] = {
        {"count", RTL_COL_INTEGER, "of its runs that are off the path"},
        {"total_ns", RTL_COL_DURATION, "their summed duration"},
        {"least_slack_ns", RTL_COL_DURATION,
         "how much longer one could take before a step would end later, at the least"},
        {"median_slack_ns", RTL_COL_DURATION, "the same for the median one"},
        {"name", RTL_COL_TEXT, "the kernel or copy"}};
    const struct rtl_dag *dag = adding->dag;
    int64_t *slack = rtl_find_slack(dag);
    struct rtl_groups durations = {0}, slacks = {0};
    struct rtl_table *table =
        slack ? rtl_book_add(adding->input->book, "slack", columns, RTL_COUNT(columns)) : NULL;
    for (size_t i = 0; table && i < dag->trace->ops.count; i++) {
        const struct rtl_op *op = &dag->trace->ops.items[i];
        if (dag->ops[i].step < 0 || adding->is_on_path[i] || op->start_ns == op->end_ns ||
            rtl_op_gpu(dag->trace, op) != dag->steps.gpu)
            continue;
        rtl_groups_add(&durations, &op->name, sizeof op->name, op->end_ns - op->start_ns);
        rtl_groups_add(&slacks, &op->name, sizeof op->name, slack[rtl_op_start(i) + 1]);
    }
    free(slack);
    if (!table)
        return false;
    struct rtl_map places = {0};
    rtl_groups_rank(&durations);
    rtl_groups_rank(&slacks);
    for (size_t i = 0; !slacks.out_of_memory && i < slacks.all.count; i++)
        slacks.out_of_memory |= !rtl_map_put(&places, *(const rtl_str *)slacks.all.items[i].key, i);
    for (size_t i = 0; !durations.out_of_memory && !slacks.out_of_memory && i < durations.all.count;
         i++) {
        const rtl_str name = *(const rtl_str *)durations.all.items[i].key;
        const struct rtl_stats *its = &slacks.all.items[rtl_map_get(&places, name)].stats;
        rtl_table_integer(table, its->count);
        rtl_table_integer(table, durations.all.items[i].stats.sum);
        rtl_table_integer(table, its->min);
        rtl_table_real(table, its->median);
        rtl_table_text(table, rtl_trace_text(dag->trace, name));
    }
    table->rows_to_show = ROWS_TO_SHOW;
    rtl_map_free(&places);
    return rtl_sheet_end_groups(table, &durations) && rtl_sheet_end_groups(table, &slacks);
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_path_part *)left)->start_ns,
                     ((const struct rtl_path_part *)right)->start_ns);
}

static void add_parts(struct adding *adding)
{
    static const struct rtl_column columns[] = {
        {"step", RTL_COL_INTEGER, "its number, from 0"},
        {"start_ns", RTL_COL_NS, "as --start counts"},
        {"duration_ns", RTL_COL_DURATION, "of this part of the path"},
        {"class", RTL_COL_TEXT, "what it is spent on"},
        {"operator", RTL_COL_TEXT, "or else the range"},
        {"name", RTL_COL_TEXT, "the work that runs or is about to, the call, or the rank"}};
    struct rtl_trace *trace = adding->dag->trace;
    struct rtl_table *table =
        rtl_book_add(adding->input->book, "critical_path", columns, RTL_COUNT(columns));
    RTL_SORT(&adding->parts, by_start);
    for (size_t i = 0; table && i < adding->parts.count; i++) {
        const struct rtl_path_part *part = &adding->parts.items[i];
        rtl_table_integer(table, part->step);
        rtl_table_integer(table, part->start_ns - adding->input->contents.origin_ns);
        rtl_table_integer(table, part->end_ns - part->start_ns);
        rtl_table_text(table, rtl_time_class_names[part->time_class]);
        rtl_table_text_or_empty(table, rtl_trace_text(trace, part->doing.operator_name
                                                                 ? part->doing.operator_name
                                                                 : part->doing.range));
        rtl_table_text_or_empty(table, rtl_trace_text(trace, part->name));
    }
}

const struct rtl_dag *rtl_sheet_dag(struct rtl_sheet_input *input, struct rtl_error *err)
{
    if (input->dag)
        return input->dag;
    const struct rtl_steps *steps = rtl_sheet_find_steps(input, err);
    if (steps && !(input->dag = calloc(1, sizeof *input->dag)))
        rtl_fail_memory(err);
    return input->dag && rtl_dag_build_on(input->dag, input->trace, steps, err) ? input->dag : NULL;
}

void rtl_remark_on_dag(struct rtl_sheet_input *input)
{
    const struct rtl_dag *dag = input->dag;
    if (!dag->has_steps)
        rtl_book_remark(input->book, "the trace " RTL_NO_STEPS
                                     ", so all of it counts as one step; --step-marker names one");
    if (!input->coverage.gaps_are_idle)
        rtl_book_remark(input->book, "%s, and that time passes for the host's",
                        rtl_why_gaps_are_not_idle(input->trace));
    if (!dag->has_launches)
        rtl_book_remark(input->book,
                        "the trace has no launches, so each gap between kernels is taken to stay "
                        "as it is; record with rtl trace, or rocprofv3 --hip-trace");
    else if (!dag->has_calls)
        rtl_book_remark(input->book,
                        "the trace has no HIP calls, so the host's waits are told from its "
                        "own work by their times alone; record without -m lite");
    if (dag->has_collectives && !dag->meetings.count)
        rtl_book_remark(input->book,
                        "the trace has one rank's collectives, so waiting for the others passes "
                        "for communication; give a folder with all ranks");
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    const struct rtl_dag *dag = rtl_sheet_dag(input, err);
    if (!dag)
        return false;
    struct adding adding = {input, dag, calloc(dag->steps.list.count, sizeof *adding.by_step),
                            .is_on_path =
                                calloc(dag->trace->ops.count + 1, sizeof *adding.is_on_path)};
    struct rtl_path path = {dag, add_part, .context = &adding};
    bool ok = rtl_path_prepare(&path, err) &&
              ((adding.by_step && adding.is_on_path && rtl_path_walk_steps(&path)) ||
               rtl_fail_memory(err));
    if (ok) {
        add_classes(&adding);
        for (enum breakdown by = 0; by < BREAKDOWNS; by++)
            add_breakdown(&adding, by);
        add_steps(&adding);
        ok = add_slack(&adding) || rtl_fail_memory(err);
        rtl_book_drop_last_if_empty(input->book);
    }
    if (ok && input->options->lists_path)
        add_parts(&adding);
    if (ok && !input->list->is_exhaustive)
        rtl_remark_on_dag(input);
    rtl_path_free(&path);
    for (enum breakdown by = 0; by < BREAKDOWNS; by++) {
        free(adding.sums[by].items);
        rtl_map_free(&adding.places[by]);
    }
    free(adding.by_step);
    free(adding.is_on_path);
    free(adding.parts.items);
    return ok && (!dag->trace->out_of_memory || rtl_fail_memory(err));
}

const struct rtl_sheet rtl_sheet_critical = {
    .name = "critical_by_class", .need = RTL_NEEDS_GPU_WORK, .add = add};
