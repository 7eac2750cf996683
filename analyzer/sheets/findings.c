/* Where time is lost, and each GPU's idle time by cause. */
#include "analysis/findings/findings.h"
#include "model/cell.h"
#include "model/selection.h"
#include "sheets/pytorch/view.h"

#include <inttypes.h>
#include <stdio.h>

#define POOR_PERCENT 25.0
#define REACHABLE_SHARE 0.6 /* of a roofline */
#define LEAST_OPERATOR_US 20.0

static const struct rtl_column finding_columns[] = {
    {"finding", RTL_COL_TEXT, "what is wrong"},
    {"could_win_ms", RTL_COL_MS, "at most, on the mean GPU; no time counts under two findings"},
    {"percent", RTL_COL_PERCENT, "of the time that was judged"},
    {"evidence", RTL_COL_TEXT, "how often it occurs"},
    {"culprit", RTL_COL_TEXT, "the kernel, call, range, rank or step with the largest part"},
    {"start_ms", RTL_COL_MS, "of the worst case with the work around it, as --start counts"},
    {"end_ms", RTL_COL_MS, "likewise"},
    {"gpu", RTL_COL_INTEGER, "of that case"},
    {"advice", RTL_COL_TEXT, "what to try"},
    {"rule", RTL_COL_TEXT, "its fixed name"},
};

static const struct rtl_column idle_columns[] = {
    {"gpu", RTL_COL_INTEGER, "its number"},
    {"idle_ms", RTL_COL_MS, "between its first work and its last; the causes add up to all of it"},
    {"percent_of_idle", RTL_COL_PERCENT, "of its idle time"},
    {"percent_of_span", RTL_COL_PERCENT, "of the time from its first work to its last"},
    {"cause", RTL_COL_TEXT, "what the launching thread was doing, or why that is not known"},
};

static double number_at(const struct rtl_table *table, size_t row, const char *column)
{
    return rtl_table_number(table, row, rtl_table_column(table, column));
}

/* By operator: what the rules on single kernels would win below it. False when out of memory. */
static bool claims_by_operator(const struct rtl_tree *tree, const struct rtl_findings *findings,
                               struct rtl_map *claimed)
{
    for (rtl_node_id id = tree->first_gpu_node; id < tree->nodes.count; id++) {
        const struct rtl_node *work = rtl_tree_node(tree, id);
        const int64_t ns = rtl_node_is_work(work) ? findings->claimed_of_op[work->event] : 0;
        for (rtl_node_id above = work->owner; ns && above;
             above = rtl_tree_node(tree, above)->owner) {
            uint64_t *sum = rtl_map_at(claimed, rtl_tree_node(tree, above)->name);
            if (!sum)
                return false;
            *sum += (uint64_t)ns;
        }
    }
    return true;
}

/* The operator's call with the most GPU time, from its start to the end of that work. */
static void place_worst_operator(struct rtl_tree *tree, struct rtl_case *worst)
{
    int64_t most_ns = 0;
    for (rtl_node_id id = 1; worst->culprit && id < tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->name != worst->culprit || rtl_node_is_work(node) ||
            rtl_tree_busy(tree, id) <= most_ns)
            continue;
        most_ns = rtl_tree_busy(tree, id);
        worst->start_ns = node->start_ns;
        worst->end_ns = node->end_ns;
        for (uint32_t i = 0; i < node->work_count; i++)
            worst->end_ns = RTL_MAX(
                worst->end_ns, rtl_tree_node(tree, tree->work.items[node->first_work + i])->end_ns);
    }
}

static void note_rooflines(struct rtl_sheet_input *input, const struct rtl_table *calls,
                           struct rtl_findings *findings)
{
    const int name = rtl_table_column(calls, "name");
    struct rtl_map claimed = {0};
    if (name < 0 || !input->pytorch)
        return;
    findings->out_of_memory |= !claims_by_operator(input->pytorch->tree, findings, &claimed);
    for (size_t row = 0; row < rtl_table_rows(calls); row++) {
        const double percent = number_at(calls, row, "Pct Roofline_mean"),
                     sum_us = number_at(calls, row, "Kernel Time (µs)_sum");
        if (!(percent < POOR_PERCENT &&
              number_at(calls, row, "Kernel Time (µs)_mean") >= LEAST_OPERATOR_US && sum_us < 1e15))
            continue;
        const rtl_str culprit =
            rtl_trace_string(input->trace, rtl_cell_text(calls, &rtl_table_row(calls, row)[name]));
        const int64_t ns =
            (int64_t)(1e3 * sum_us * findings->work_share * (1 - percent / 100 / REACHABLE_SHARE));
        const int64_t taken_ns = RTL_MIN((int64_t)rtl_map_get(&claimed, culprit), ns);
        if (taken_ns)
            rtl_map_put(&claimed, culprit, rtl_map_get(&claimed, culprit) - (uint64_t)taken_ns);
        rtl_findings_note(findings, RTL_BELOW_ROOFLINE,
                          (struct rtl_case){ns - taken_ns, .culprit = culprit});
    }
    rtl_map_free(&claimed);
    place_worst_operator(input->pytorch->tree, &findings->all[RTL_BELOW_ROOFLINE].worst);
}

static bool judge_operators(struct rtl_sheet_input *input, struct rtl_findings *findings,
                            struct rtl_error *err)
{
    struct rtl_book *book = input->book, own = {0};
    bool ok = true;
    if (input->has_operators && !rtl_book_table(book, rtl_sheet_unified.name)) {
        input->book = &own;
        ok = rtl_sheet_add(input, &rtl_sheet_unified, err);
    }
    if (ok)
        note_rooflines(input, rtl_book_table(input->book, rtl_sheet_unified.name), findings);
    input->book = book;
    rtl_book_free(&own);
    return ok;
}

static void add_finding(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                        const struct rtl_finding *finding, struct rtl_table *table)
{
    const struct rtl_rule_terms *rule = &rtl_rules[finding->rule];
    const int64_t win_ns = rtl_finding_win(findings, finding),
                  origin_ns = rtl_selection_origin(input->trace);
    const bool has_place = finding->worst.end_ns > finding->worst.start_ns;
    int64_t part_ns;
    const rtl_str culprit = rtl_finding_culprit(finding, &part_ns);
    rtl_table_text(table, rule->title);
    rtl_table_integer(table, win_ns);
    rtl_table_real(table, 100 * rtl_ratio(win_ns, findings->end_ns - findings->start_ns));
    if (culprit)
        rtl_table_format(table, "%s: %" PRId64 "; %.0f%% of the time is %s", rule->cases,
                         finding->cases, RTL_MIN(100 * rtl_ratio(part_ns, finding->ns), 100.0),
                         rule->culprit);
    else
        rtl_table_format(table, "%s: %" PRId64, rule->cases, finding->cases);
    rtl_table_text_or_empty(table, rtl_trace_text(input->trace, culprit));
    /* In whole microseconds and a little wider, since a gap alone has no work to look at. */
    rtl_table_integer(
        table, has_place ? RTL_MAX((finding->worst.start_ns - origin_ns) / 1000 - 1, 0) * 1000
                         : RTL_UNKNOWN);
    rtl_table_integer(
        table, has_place ? rtl_add_capped((finding->worst.end_ns - origin_ns) / 1000 * 1000, 2000)
                         : RTL_UNKNOWN);
    /* A collective is looked at on all its ranks. */
    rtl_table_integer(table, finding->rule == RTL_EXPOSED_COMMUNICATION
                                 ? RTL_UNKNOWN
                                 : input->trace->gpus.items[finding->worst.gpu].id);
    rtl_table_text(table, rule->advice);
    rtl_table_text(table, rule->key);
}

static void add_idle(const struct rtl_trace *trace, const struct rtl_gpu_idle *idle,
                     struct rtl_table *table)
{
    for (int cause = 0; cause < RTL_IDLE_CAUSES; cause++) {
        if (!idle->ns[cause])
            continue;
        rtl_table_integer(table, trace->gpus.items[idle->gpu].id);
        rtl_table_integer(table, idle->ns[cause]);
        rtl_table_real(table, 100 * rtl_ratio(idle->ns[cause], idle->idle_ns));
        rtl_table_real(table, 100 * rtl_ratio(idle->ns[cause], idle->span_ns));
        rtl_table_text(table, rtl_idle_cause_names[cause]);
    }
}

static void add_words(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                      size_t count)
{
    char steps[48] = "";
    rtl_cell_buffer length;
    if (input->list->is_exhaustive && !input->options->charts)
        return;
    if (findings->steps)
        snprintf(steps, sizeof steps, "%zu steps, ", findings->steps);
    rtl_book_headline(input->book, "%zu finding%s in %s%s on %zu GPU%s%s.", count,
                      count == 1 ? "" : "s", steps,
                      rtl_format_duration((double)(findings->end_ns - findings->start_ns), length),
                      findings->gpus.count, findings->gpus.count == 1 ? "" : "s",
                      input->coverage.incomplete ? ", of an incomplete trace" : "");
    if (!input->coverage.gaps_are_idle)
        rtl_book_remark(input->book, "idle time is not judged, as the trace lacks some kernels");
    else if (count && !findings->has_calls)
        rtl_book_remark(input->book,
                        "the trace has no HIP calls, so waits, blocking copies and allocations "
                        "pass for host work; rtl trace --hip-trace tells them apart");
    else if (count && rtl_trace_omits(input->trace, RTL_RECORDS_HIP_RUNTIME))
        rtl_book_remark(input->book, "allocations are not in the trace, and pass for host work; "
                                     "--hip-trace tells them apart");
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_findings findings;
    const struct rtl_finding *ranked[RTL_RULES];
    bool ok = rtl_find_losses(&findings, input->trace, input->coverage.gaps_are_idle, err) &&
              judge_operators(input, &findings, err);
    struct rtl_table *table =
        ok ? rtl_book_add(input->book, "findings", finding_columns, RTL_COUNT(finding_columns))
           : NULL;
    struct rtl_table *idle =
        table ? rtl_book_add(input->book, "idle_causes", idle_columns, RTL_COUNT(idle_columns))
              : NULL;
    const size_t count = idle ? rtl_findings_rank(&findings, ranked) : 0;
    for (size_t i = 0; i < count; i++)
        add_finding(input, &findings, ranked[i], table);
    for (size_t i = 0; idle && i < findings.gpus.count; i++)
        add_idle(input->trace, &findings.gpus.items[i], idle);
    if (idle) {
        add_words(input, &findings, count);
        rtl_book_chart(input->book,
                       (struct rtl_chart){"cards",
                                          "Findings",
                                          table,
                                          {"finding", "could_win_ms", "percent", "evidence",
                                           "culprit", "advice", "start_ms", "end_ms"}});
    }
    rtl_findings_free(&findings);
    return ok && ((idle && !findings.out_of_memory) || rtl_fail_memory(err));
}

const struct rtl_sheet rtl_sheet_findings = {
    .name = "findings", .need = RTL_NEEDS_GPU_WORK, .add = add};
