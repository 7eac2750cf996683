/* Where time is lost, and each GPU's idle time by cause. */
#include "analysis/findings/findings.h"
#include "model/cell.h"
#include "model/selection.h"
#include "sheets/critical.h"
#include "sheets/front.h"
#include "sheets/page/columns.h"
#include "sheets/pytorch/view.h"
#include "sheets/rooflines.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_CULPRITS = 5, MOST_BOUNDING = 8 };

static const struct rtl_column finding_columns[] = {
    {"finding", RTL_COL_TEXT, "what is wrong"},
    {"could_win_ms", RTL_COL_MS,
     "what a replay with a perfect remedy wins, on the mean GPU; no time counts under two "
     "findings"},
    {"percent", RTL_COL_PERCENT, "of the time that was judged"},
    {"evidence", RTL_COL_TEXT, "how often it occurs"},
    {"culprit", RTL_COL_TEXT,
     "the kernel, operator, call, line, range, rank or step with the largest part"},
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

static const struct rtl_column culprit_columns[] = {
    {"rule", RTL_COL_TEXT, "of its finding"},
    {"time_ns", RTL_COL_DURATION, "at stake in it, on the critical paths of all GPUs"},
    {"percent", RTL_COL_PERCENT, "of all that is at stake in that finding"},
    {"name", RTL_COL_TEXT, "the kernel, operator, call, line, range, rank or step"},
};

static const struct rtl_column bounding_columns[] = {
    {"time_ns", RTL_COL_DURATION, "on the critical path of the busiest GPU"},
    {"percent", RTL_COL_PERCENT, "of that path"},
    {"percent_of_roofline", RTL_COL_PERCENT,
     "how fast its calls are, beside the most that the GPU can do"},
    {"operator", RTL_COL_TEXT, "that launched one of them"},
    {"kernel", RTL_COL_TEXT, "or copy"},
};

static int64_t judged_ns(const struct rtl_findings *findings)
{
    return findings->end_ns - findings->start_ns;
}

/* When the transfers themselves take most of the time, hiding them is the smaller half of the
 * story. */
static rtl_str advice_of(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                         const struct rtl_finding *finding)
{
    const rtl_str advice = rtl_advice_for(input->trace, findings, finding);
    if (finding->rule != RTL_EXPOSED_COMMUNICATION ||
        findings->transfer_ns < judged_ns(findings) / 2)
        return advice;
    return rtl_trace_format(
        input->trace,
        "%s The collectives alone take %.0f%% of the time, so only sending less or faster can win "
        "more than this; try `rtl whatif` with --faster communication=2.",
        rtl_trace_text(input->trace, advice),
        fmin(100 * rtl_ratio(findings->transfer_ns, judged_ns(findings)), 100));
}

static void add_finding(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                        const struct rtl_finding *finding, struct rtl_table *table,
                        struct rtl_table *culprits)
{
    const struct rtl_rule_terms *rule = &rtl_rules[finding->rule];
    const int64_t origin_ns = rtl_selection_origin(input->trace);
    const bool has_place = finding->worst.end_ns > finding->worst.start_ns;
    struct rtl_map_slot parts[MOST_CULPRITS] = {0};
    const size_t count = rtl_largest_parts(&finding->culprits, parts, MOST_CULPRITS);
    for (size_t i = 0; i < count && parts[i].value; i++) {
        rtl_table_text(culprits, rule->key);
        rtl_table_integer(culprits, (int64_t)parts[i].value);
        rtl_table_real(culprits, 100 * rtl_ratio((int64_t)parts[i].value, finding->ns));
        rtl_table_text(culprits, rtl_trace_text(input->trace, (rtl_str)parts[i].key));
    }
    rtl_table_text(table, rule->title);
    rtl_table_integer(table, finding->gain_ns);
    rtl_table_real(table, 100 * rtl_ratio(finding->gain_ns, judged_ns(findings)));
    if (parts->value)
        rtl_table_format(table, "%s: %" PRId64 "; %.0f%% of the time is %s", rule->cases,
                         finding->cases, 100 * rtl_ratio((int64_t)parts->value, finding->ns),
                         rule->culprit);
    else
        rtl_table_format(table, "%s: %" PRId64, rule->cases, finding->cases);
    rtl_table_text_or_empty(table, parts->value ? rtl_trace_text(input->trace, (rtl_str)parts->key)
                                                : NULL);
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
    rtl_table_text(table, rtl_trace_text(input->trace, advice_of(input, findings, finding)));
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

/* The host's work and its launches count together. */
static enum rtl_time_class bound_of(const struct rtl_findings *findings, int64_t *ns)
{
    const int64_t *path_ns = findings->path_ns;
    enum rtl_time_class bound =
        path_ns[RTL_TIME_LAUNCH] > path_ns[RTL_TIME_HOST] ? RTL_TIME_LAUNCH : RTL_TIME_HOST;
    *ns = path_ns[RTL_TIME_HOST] + path_ns[RTL_TIME_LAUNCH];
    for (enum rtl_time_class each = RTL_TIME_COMPUTE; each < RTL_TIME_CLASSES; each++)
        if (path_ns[each] > *ns)
            *ns = path_ns[bound = each];
    return bound;
}

/* 0 if the steps are not what was judged. */
static size_t judged_steps(const struct rtl_dag *dag, const struct rtl_findings *findings)
{
    int64_t all_ns = 0;
    for (size_t i = 0; dag->has_steps && i < dag->steps.list.count; i++)
        all_ns += dag->steps.list.items[i].length_ns;
    return findings->steps                                          ? findings->steps
           : fabs(rtl_ratio(all_ns, judged_ns(findings)) - 1) < 0.1 ? dag->steps.list.count
                                                                    : 0;
}

/* Returns it in words; NULL when out of memory. */
static const char *add_verdict(const struct rtl_sheet_input *input,
                               const struct rtl_findings *findings)
{
    static const char *const bounds[RTL_TIME_CLASSES] = {"the host",
                                                         "launches",
                                                         "the GPU's kernels",
                                                         "communication",
                                                         "copies",
                                                         "waiting for ",
                                                         "something that is not in the trace"};
    static const struct rtl_column columns[] = {
        {"bound_by", RTL_COL_TEXT,
         "the class with the most time on the critical path; the host's and the launches' count "
         "together"},
        {"percent_of_path", RTL_COL_PERCENT, "that time"},
        {"percent_busy", RTL_COL_PERCENT, "of the busiest GPU"},
        {"steps", RTL_COL_INTEGER, "that were judged; empty if the time was not made of steps"},
        {"judged_ms", RTL_COL_MS, "that time"},
        {"together_ms", RTL_COL_MS, "what all findings together would win of it"}};
    int64_t ns, path_ns = 0;
    const enum rtl_time_class bound = bound_of(findings, &ns);
    const size_t steps = judged_steps(input->dag, findings);
    for (size_t each = 0; each < RTL_TIME_CLASSES; each++)
        path_ns += findings->path_ns[each];
    const double percent = 100 * rtl_ratio(ns, path_ns),
                 busy = 100 * rtl_ratio(findings->busy_ns, judged_ns(findings));
    const bool is_known = input->coverage.gaps_are_idle || bound > RTL_TIME_LAUNCH;
    struct rtl_table *table = rtl_book_add(input->book, "verdict", columns, RTL_COUNT(columns));
    rtl_cell_buffer length;
    if (!table)
        return NULL;
    rtl_table_text_or_empty(table, is_known ? rtl_time_class_names[bound] : NULL);
    rtl_table_real(table, is_known ? percent : NAN);
    rtl_table_real(table, busy);
    rtl_table_integer(table, steps ? (int64_t)steps : RTL_UNKNOWN);
    rtl_table_integer(table, judged_ns(findings));
    rtl_table_integer(table, findings->together_ns);
    rtl_format_duration((double)judged_ns(findings) / (double)RTL_MAX(steps, (size_t)1), length);
    if (is_known)
        return rtl_arena_format(
            &input->book->arena,
            "%s takes %s and is bound by %s%s: that is %.0f%% of its critical path, and the GPU is "
            "busy %.0f%% of the time.",
            steps > 1 ? "A step"
            : steps   ? "The step"
                      : "The work",
            length, bounds[bound],
            bound == RTL_TIME_WAITING ? rtl_trace_text(input->trace, findings->awaited_rank) : "",
            percent, busy);
    return rtl_arena_format(
        &input->book->arena, "%s takes %s, and what bounds it cannot be told, since %s.",
        steps ? "A step" : "The work", length, rtl_why_gaps_are_not_idle(input->trace));
}

static void add_bounding(const struct rtl_sheet_input *input, const struct rtl_findings *findings)
{
    int64_t ns;
    int64_t modelled_ns = 0, shown_ns = 0;
    struct rtl_table *table = bound_of(findings, &ns) == RTL_TIME_COMPUTE
                                  ? rtl_book_add(input->book, "bounding_kernels", bounding_columns,
                                                 RTL_COUNT(bounding_columns))
                                  : NULL;
    for (size_t i = 0; table && i < RTL_MIN(findings->bounding.count, (size_t)MOST_BOUNDING); i++) {
        const struct rtl_bounding_work *work = &findings->bounding.items[i];
        const bool is_modelled = work->modelled_ns > work->ns / 2;
        rtl_table_integer(table, work->ns);
        rtl_table_real(table, 100 * rtl_ratio(work->ns, judged_ns(findings)));
        rtl_table_real(table, is_modelled ? 100 * work->least_ns / (double)work->modelled_ns : NAN);
        rtl_table_text_or_empty(table, rtl_trace_text(input->trace, work->operator_name));
        rtl_table_text(table, rtl_trace_text(input->trace, work->name));
        modelled_ns += is_modelled ? work->ns : 0;
        shown_ns += work->ns;
    }
    rtl_book_chart(input->book,
                   (struct rtl_chart){"bars",
                                      "Kernels with the most time on the critical path",
                                      table,
                                      {"kernel", "time_ns"}});
    if (table && modelled_ns < shown_ns / 2 && !input->list->is_exhaustive)
        rtl_book_remark(
            input->book,
            "most of these kernels have no roofline, for which they need their shapes and the "
            "GPU's peak rates; %s",
            findings->traits & RTL_USES_GRAPHS && findings->traits & RTL_PROFILES_OPERATORS &&
                    !input->options->pytorch.capture_folder
                ? "--capture-folder gives those inside graphs their shapes"
                : "see --gpu-arch-platform, and record with rtl trace or with record_shapes=True");
}

static void add_words(const struct rtl_sheet_input *input, const struct rtl_findings *findings)
{
    const size_t count = findings->count;
    char steps[48] = "";
    rtl_cell_buffer length;
    if (input->list->is_exhaustive && !input->options->charts)
        return;
    if (findings->steps)
        snprintf(steps, sizeof steps, "%zu steps, ", findings->steps);
    rtl_book_headline(input->book, "%zu finding%s in %s%s on %zu GPU%s%s.", count,
                      count == 1 ? "" : "s", steps,
                      rtl_format_duration((double)judged_ns(findings), length),
                      findings->gpus.count, findings->gpus.count == 1 ? "" : "s",
                      input->coverage.incomplete ? ", of an incomplete trace" : "");
    if (findings->start_up_ns)
        rtl_book_remark(input->book,
                        "the first %s are not judged: next to no work is on record there, as when "
                        "a profiler starts",
                        rtl_format_duration((double)findings->start_up_ns, length));
    if (!input->coverage.gaps_are_idle)
        rtl_book_remark(input->book, "idle time is not judged, as %s",
                        rtl_why_gaps_are_not_idle(input->trace));
    else if (count && !input->dag->has_calls)
        rtl_book_remark(input->book,
                        "the trace has no HIP calls, so waits, blocking copies and allocations "
                        "pass for host work; rtl trace --hip-trace tells them apart");
    else if (count && rtl_trace_omits(input->trace, RTL_RECORDS_HIP_RUNTIME))
        rtl_book_remark(input->book, "allocations are not in the trace, and pass for host work; "
                                     "--hip-trace tells them apart");
}

/* What the verdict goes by, for the first screen of a page. */
static void add_path_classes(struct rtl_book *book, const struct rtl_findings *findings)
{
    static const struct rtl_column columns[] = {TEXT("class"), NUMBER("time")};
    struct rtl_table *table = RTL_PAGE_TABLE(book, "path_classes", columns);
    for (size_t each = 0; table && each < RTL_TIME_CLASSES; each++) {
        rtl_table_text(table, rtl_time_class_names[each]);
        rtl_table_integer(table, findings->path_ns[each]);
    }
}

static bool add_tables(struct rtl_sheet_input *input, const struct rtl_findings *findings)
{
    struct rtl_book *book = input->book;
    const char *verdict = add_verdict(input, findings);
    struct rtl_table *table = rtl_book_add(book, "findings", finding_columns,
                                           RTL_COUNT(finding_columns)),
                     *culprits = rtl_book_add(book, "culprits", culprit_columns,
                                              RTL_COUNT(culprit_columns));
    for (size_t i = 0; table && culprits && i < findings->count; i++)
        add_finding(input, findings, findings->ranked[i], table, culprits);
    add_bounding(input, findings);
    struct rtl_table *idle =
        rtl_book_add(book, "idle_causes", idle_columns, RTL_COUNT(idle_columns));
    for (size_t i = 0; idle && i < findings->gpus.count; i++)
        add_idle(input->trace, &findings->gpus.items[i], idle);
    if (verdict && table && !table->out_of_memory)
        rtl_add_front(input, findings, table, verdict, judged_steps(input->dag, findings));
    if (verdict && (!input->list->is_exhaustive || input->options->charts))
        rtl_book_headline(book, "%s", verdict);
    add_words(input, findings);
    if (input->options->charts)
        add_path_classes(book, findings);
    return verdict && table && culprits && idle && !input->trace->out_of_memory;
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_findings findings = {0};
    struct rtl_op_roofline *rooflines = NULL;
    const bool ok =
        (!rtl_may_have_rooflines(input) ||
         (rtl_pytorch_view(input, err) &&
          rtl_find_rooflines(&input->pytorch->attributor, &rooflines, err))) &&
        rtl_sheet_dag(input, err) &&
        rtl_find_losses(&findings, input->dag, rooflines, input->coverage.gaps_are_idle, err) &&
        (add_tables(input, &findings) || rtl_fail_memory(err));
    rtl_findings_free(&findings);
    free(rooflines);
    return ok;
}

const struct rtl_sheet rtl_sheet_findings = {
    .name = "findings", .need = RTL_NEEDS_GPU_WORK, .add = add};
