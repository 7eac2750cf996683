/* All that a report's page has besides its sheets. */
#include "sheets/charts.h"

#include "model/selection.h"
#include "sheets/page/columns.h"
#include "sheets/pytorch/view.h"

enum { HISTOGRAMS = 8, BINS = 40 };

static void add_histogram(struct rtl_table *table, const char *name, const struct rtl_group *group)
{
    const double low = log((double)RTL_MAX(group->stats.min, 1)),
                 width = (log((double)group->stats.max + 1) - low) / BINS;
    int64_t counts[BINS] = {0};
    for (size_t i = 0; i < group->series.count; i++)
        counts[(size_t)RTL_MIN(
            width > 0 ? (log((double)RTL_MAX(group->series.items[i], 1)) - low) / width : 0,
            BINS - 1.0)]++;
    for (int bin = 0; bin < BINS; bin++) {
        rtl_table_text(table, name);
        rtl_table_real(table, round(exp(low + bin * width)));
        rtl_table_integer(table, counts[bin]);
    }
}

static bool draw_durations(struct rtl_sheet_input *input)
{
    static const struct rtl_column time_columns[] = {TEXT("category"),
                                                     {"time", RTL_COL_DURATION, NULL}};
    static const struct rtl_column bin_columns[] = {TEXT("kernel"), REAL("from"), NUMBER("calls")};
    const struct rtl_trace *trace = input->trace;
    struct rtl_table *times = RTL_PAGE_TABLE(input->book, "categories", time_columns),
                     *bins = RTL_PAGE_TABLE(input->book, "histograms", bin_columns);
    struct rtl_groups kernels = {0}, categories = {0};
    if (!times || !bins)
        return false;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        const char *category = op->kind == RTL_OP_KERNEL ? NULL : rtl_drawn_category(trace, op);
        if (!category)
            rtl_groups_add(&kernels, &op->name, sizeof op->name, op->end_ns - op->start_ns);
        else if (op->kind != RTL_OP_OTHER)
            rtl_groups_add(&categories, category, strlen(category) + 1, op->end_ns - op->start_ns);
    }
    rtl_groups_rank(&kernels);
    for (size_t i = 0; i < kernels.all.count; i++) {
        const struct rtl_group *group = &kernels.all.items[i];
        const struct rtl_op op = {.name = *(const rtl_str *)group->key, .kind = RTL_OP_KERNEL};
        const char *category = rtl_drawn_category(trace, &op);
        rtl_groups_add(&categories, category, strlen(category) + 1, group->stats.sum);
        if (i < HISTOGRAMS)
            add_histogram(bins, rtl_trace_text(trace, op.name), group);
    }
    rtl_groups_rank(&categories);
    for (size_t i = 0; i < categories.all.count; i++) {
        rtl_table_text(times, categories.all.items[i].key);
        rtl_table_integer(times, categories.all.items[i].stats.sum);
    }
    rtl_book_chart(input->book,
                   (struct rtl_chart){"bars", "GPU time by category", times, {"category", "time"}});
    rtl_book_chart(input->book,
                   (struct rtl_chart){"histograms", "Durations of the top kernels", .table = bins});
    return rtl_sheet_end_groups(times, &categories) && rtl_sheet_end_groups(bins, &kernels);
}

/* For each row of the sheet, the longest op of its example call. */
static bool draw_roofline(struct rtl_sheet_input *input)
{
    static const struct rtl_column columns[] = {NUMBER("start"), NUMBER("duration")};
    const struct rtl_table *sheet = rtl_book_table(input->book, rtl_sheet_unified.name);
    const int examples = rtl_table_column(sheet, "ex_UID");
    if (examples < 0 || !input->pytorch)
        return true;
    const struct rtl_tree *tree = input->pytorch->tree;
    struct rtl_table *table = RTL_PAGE_TABLE(input->book, "roofline_places", columns);
    struct rtl_map nodes = {0};
    bool ok = table != NULL;
    for (rtl_node_id id = 1; ok && id < tree->nodes.count; id++)
        ok = !rtl_tree_node(tree, id)->work_count ||
             rtl_map_put(&nodes, rtl_tree_node(tree, id)->uid, id);
    for (size_t row = 0; ok && row < rtl_table_rows(sheet); row++) {
        const struct rtl_cell uid = rtl_table_row(sheet, row)[examples];
        const rtl_node_id id = uid.type == RTL_CELL_INTEGER
                                   ? (rtl_node_id)rtl_map_get(&nodes, (uint64_t)uid.integer)
                                   : 0;
        const struct rtl_node *call = rtl_tree_node(tree, id), *longest = NULL;
        for (uint32_t i = 0; id && i < call->work_count; i++) {
            const struct rtl_node *work =
                rtl_tree_node(tree, tree->work.items[call->first_work + i]);
            if (!longest || work->end_ns - work->start_ns > longest->end_ns - longest->start_ns)
                longest = work;
        }
        rtl_table_integer(table,
                          longest ? longest->start_ns - input->trace->origin_ns : RTL_UNKNOWN);
        rtl_table_integer(table, longest ? longest->end_ns - longest->start_ns : RTL_UNKNOWN);
    }
    rtl_map_free(&nodes);
    rtl_book_chart(input->book, (struct rtl_chart){"roofline", "Roofline", .table = sheet});
    return ok;
}

/* Gives the shortest time from which an op is sure to be drawn by itself. */
static bool draw_timeline(struct rtl_sheet_input *input, int64_t *grain_ns, struct rtl_error *err)
{
    struct rtl_overview overview = {0};
    const bool ok = rtl_overview_add_trace(&overview, input->trace, 0, err) &&
                    ((rtl_overview_end_run(&overview, input->trace->origin_ns) &&
                      rtl_overview_finish(&overview)) ||
                     rtl_fail_memory(err));
    if (ok && overview.tracks.count)
        *grain_ns = rtl_page_add_timeline(input->book, &overview);
    rtl_overview_free(&overview);
    return ok;
}

static bool draw_flames(struct rtl_sheet_input *input, const struct rtl_op_facts *facts,
                        struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace, *other = input->sources->subjects[1].trace;

    struct rtl_flames flames = {0};
    rtl_str *operators = calloc(trace->ops.count + 1, sizeof *operators);
    /* Only the first trace's are known, and two must be named alike. */
    for (size_t i = 0; operators && !other && i < trace->ops.count; i++)
        operators[i] = facts[i].operator_name;
    const struct rtl_flame_run runs[] = {
        {trace, 0, NULL, operators, .ignores_lines = other != NULL},
        {other, 1, .ignores_lines = true}};
    const bool ok = (operators || rtl_fail_memory(err)) && rtl_flames_add(&flames, runs, err) &&
                    (!other || rtl_flames_add(&flames, runs + 1, err));
    if (ok)
        rtl_page_add_flames(
            input->book, &flames,
            (struct rtl_flame_runs){{trace->path, other ? other->path : NULL}, {0}});

    rtl_flames_free(&flames);
    free(operators);
    return ok;
}

bool rtl_sheet_add_charts(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_book *book = input->book;
    int64_t grain_ns = 0;
    const struct rtl_trace *other = input->sources->subjects[1].trace;
    const char *const paths[] = {input->trace->path, other ? other->path : NULL};
    rtl_page_add_inputs(book, paths, other ? 2 : 1);
    (void)rtl_selection_origin(input->trace);
    if (!input->options->is_served && !draw_timeline(input, &grain_ns, err))
        return false;
    rtl_book_chart(book, (struct rtl_chart){"memory", "Memory in use",
                                            .table = rtl_book_table(book, "memory_over_time")});
    if (!input->trace->ops.count)
        return true;
    /* What the operators' view has to say is about sheets, which this report may not have. */
    const size_t remarks = book->remarks.count;
    struct rtl_op_facts *facts = rtl_page_find_facts(input, err);
    book->remarks.count = remarks;
    if (!facts || !rtl_page_add_path(input, facts, err) || !draw_flames(input, facts, err))
        return false;
    rtl_page_add_details(input, facts, grain_ns);

    return (draw_durations(input) && draw_roofline(input)) || rtl_fail_memory(err);
}
