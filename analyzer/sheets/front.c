/* What a workbook opens on: the answer, as the first screen of a page has it. */
#include "sheets/front.h"

#include "model/cell.h"

enum { THINGS_TO_DO = 3 };

static const struct rtl_column columns[] = {
    {"what", RTL_COL_TEXT, ""}, {"figure", RTL_COL_TEXT, ""}, {"words", RTL_COL_TEXT, ""}};

/* A row with only its first cell is a heading. */
static void add_row(struct rtl_table *front, const char *what, const char *figure,
                    const char *words)
{
    rtl_table_text(front, what);
    rtl_table_text_or_empty(front, figure);
    rtl_table_text_or_empty(front, words);
}

static void add_share(struct rtl_table *front, double ns, double percent)
{
    rtl_cell_buffer length;
    rtl_table_format(front, "%s (%.1f%%)", rtl_format_duration(ns, length), percent);
}

static void add_warnings(struct rtl_table *front, const struct rtl_sheet_input *input)
{
    const struct rtl_coverage *coverage = &input->coverage;
    if (coverage->incidents.count)
        add_row(front, "The job failed", NULL, coverage->incidents.items[0]);
    if (coverage->incomplete)
        add_row(front, "The trace is incomplete", NULL, coverage->headline);
    for (size_t i = 0; i < input->book->headlines.count; i++)
        add_row(front, "Also", NULL, input->book->headlines.items[i]);
}

static void add_parts(struct rtl_table *front, const struct rtl_findings *findings, size_t steps)
{
    static const char *const meanings[RTL_TIME_CLASSES] = {
        "The GPU waits for the host's own work.",
        "The GPU waits for a launch to arrive.",
        "Kernels that compute.",
        "Collectives that nothing else hides.",
        "Copies that nothing else hides.",
        "A collective waits for another rank.",
        "A wait for something that is not in the trace."};
    int64_t path_ns = 0;
    for (size_t each = 0; each < RTL_TIME_CLASSES; each++)
        path_ns += findings->path_ns[each];
    add_row(front, steps ? "What a step is made of" : "What the time is made of", NULL, NULL);
    for (size_t each = 0; each < RTL_TIME_CLASSES; each++) {
        const double share = rtl_ratio(findings->path_ns[each], path_ns);
        if (share <= 0)
            continue;
        rtl_table_text(front, rtl_time_class_names[each]);
        add_share(front,
                  share * (double)(findings->end_ns - findings->start_ns) /
                      (double)RTL_MAX(steps, (size_t)1),
                  100 * share);
        rtl_table_text(front, meanings[each]);
    }
}

static void add_things_to_do(struct rtl_table *front, const struct rtl_findings *findings,
                             const struct rtl_table *table, size_t steps)
{
    add_row(front,
            steps ? "What to do, and what it would win of a step"
                  : "What to do, and what it would win",
            NULL, NULL);
    if (!findings->count)
        add_row(front, "Nothing", NULL, "No rule found time to win.");
    for (size_t row = 0; row < RTL_MIN(rtl_table_rows(table), (size_t)THINGS_TO_DO); row++) {
        const char *culprit = rtl_table_text_at(table, row, "culprit");
        rtl_table_text(front, rtl_table_text_at(table, row, "finding"));
        add_share(front, (double)findings->ranked[row]->gain_ns / (double)RTL_MAX(steps, (size_t)1),
                  rtl_table_number(table, row, rtl_table_column(table, "percent")));
        rtl_table_format(front, "%s%s%.200s", rtl_table_text_at(table, row, "advice"),
                         *culprit ? " Most of all: " : "", culprit);
    }
}

void rtl_add_front(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                   const struct rtl_table *table, const char *verdict, size_t steps)
{
    struct rtl_table *front = input->book->front = rtl_table_create("summary");
    input->book->out_of_memory |= !front;
    if (!front)
        return;
    rtl_table_add_columns(front, columns, RTL_COUNT(columns));
    add_row(front, basename(input->trace->path), NULL, NULL);
    add_row(front, "What bounds it", NULL, verdict);
    add_warnings(front, input);
    if (input->coverage.gaps_are_idle)
        add_parts(front, findings, steps);
    add_things_to_do(front, findings, table, steps);
}
