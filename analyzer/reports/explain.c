/* rtl explain: where a trace loses time, and what to try. */
#include "model/cell.h"
#include "reports/report.h"
#include "sheets/fill.h"
#include "tables/tables.h"
#include "text/escape.h"
#include "text/shorten.h"

#include <ctype.h>

RTL_LIST(struct rtl_sheet, rtl_explain_sheets, rtl_sheet_findings);

enum { INDENT = 3, WIDEST = 110, MORE_CULPRITS = 2, LEAST_PERCENT = 5 };

static double number_at(const struct rtl_table *table, size_t row, const char *column)
{
    return rtl_table_number(table, row, rtl_table_column(table, column));
}

static void print_wrapped(FILE *file, const char *text, size_t width)
{
    size_t column = width;
    for (const char *word = text; *word; word += *word == ' ') {
        const size_t size = strcspn(word, " ");
        if (column + 1 + size > width)
            column = (size_t)fprintf(file, "%s%*s", word == text ? "" : "\n", INDENT - 1, "");
        column +=
            (size_t)fprintf(file, " %c%.*s", word == text ? toupper((unsigned char)*word) : *word,
                            (int)size - 1, word + 1);
        word += size;
    }
    fputc('\n', file);
}

static bool print_culprits(FILE *file, const struct rtl_table *culprits, const char *rule,
                           size_t width)
{
    struct rtl_arena arena = {0};
    bool ok = true;
    for (size_t row = 0, shown = 0; ok && row < rtl_table_rows(culprits) && shown <= MORE_CULPRITS;
         row++) {
        rtl_cell_buffer time;
        if (strcmp(rtl_table_text_at(culprits, row, "rule"), rule) != 0 ||
            (shown && number_at(culprits, row, "percent") < LEAST_PERCENT))
            continue;
        const char *name = rtl_printable(&arena, rtl_table_text_at(culprits, row, "name"));
        ok =
            name && rtl_shorten_names(&arena, &name, 1, width - RTL_MIN(width, (size_t)8 * INDENT));
        fprintf(file, "%*s%s%s (%s)\n", 2 * INDENT, "", shown++ ? "then " : "", ok ? name : "",
                rtl_format_duration(number_at(culprits, row, "time_ns"), time));
    }
    rtl_arena_free(&arena);
    return ok;
}

static void print_gain(FILE *file, const struct rtl_table *verdict, double ms)
{
    const double steps = number_at(verdict, 0, "steps");
    rtl_cell_buffer text;
    fprintf(file, "up to %s (%.1f%%)", rtl_format_duration(1e6 * ms, text),
            100 * ms / number_at(verdict, 0, "judged_ms"));
    if (steps > 1)
        fprintf(file, ", or %s a step", rtl_format_duration(1e6 * ms / steps, text));
}

static bool print_finding(FILE *file, const struct rtl_book *book, size_t row, size_t width)
{
    const struct rtl_table *table = rtl_book_table(book, "findings");
    fprintf(file, "\n%zu. %s: ", row + 1, rtl_table_text_at(table, row, "finding"));
    print_gain(file, rtl_book_table(book, "verdict"), number_at(table, row, "could_win_ms"));
    fputc('\n', file);
    print_wrapped(file, rtl_table_text_at(table, row, "evidence"), width);
    const bool ok = print_culprits(file, rtl_book_table(book, "culprits"),
                                   rtl_table_text_at(table, row, "rule"), width);
    if (!isnan(number_at(table, row, "start_ms"))) {
        fprintf(file, "%*sWorst at --start %.3fms --end %.3fms", INDENT, "",
                number_at(table, row, "start_ms"), number_at(table, row, "end_ms"));
        fprintf(file, isnan(number_at(table, row, "gpu")) ? "\n" : " --gpu %.0f\n",
                number_at(table, row, "gpu"));
    }
    print_wrapped(file, rtl_table_text_at(table, row, "advice"), width);
    return ok;
}

static bool print(const struct rtl_request *request, const struct rtl_result *result, FILE *file,
                  struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    const struct rtl_table *verdict = rtl_book_table(book, "verdict"),
                           *bounding = rtl_book_table(book, "bounding_kernels"),
                           *idle = rtl_book_table(book, "idle_causes");
    const size_t count = rtl_table_rows(rtl_book_table(book, "findings"));
    bool ok = true;
    for (size_t i = 0; i < book->headlines.count; i++)
        rtl_print_line(file, book->headlines.items[i]);
    if (bounding) {
        fputc('\n', file);
        ok = rtl_print_sheet_briefly(bounding, request->line_width, file);
    }
    for (size_t row = 0; ok && row < count; row++)
        ok = print_finding(file, book, row, RTL_MIN(request->line_width, (size_t)WIDEST));
    if (ok && rtl_table_rows(idle)) {
        fputc('\n', file);
        ok = rtl_table_print(idle, file);
    }
    if (ok && count) {
        const double steps = number_at(verdict, 0, "steps"),
                     together_ms = number_at(verdict, 0, "together_ms");
        rtl_cell_buffer left;
        fputs("\nAll together would win ", file);
        print_gain(file, verdict, together_ms);
        fprintf(file, ", and leave %s%s.\n",
                rtl_format_duration(1e6 * (number_at(verdict, 0, "judged_ms") - together_ms) /
                                        (steps > 1 ? steps : 1),
                                    left),
                steps > 1 ? " a step" : "");
    }
    return ok || rtl_fail_memory(err);
}

/* One command line then serves `rtl report` too. */
static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    static const char heeded[] = " dtype gpu-arch-platform gpu-arch-json-path extension-file "
                                 "enable-pseudo-ops capture-folder ";
    const struct rtl_options given = {.parts = {{request->report->options, request}}};
    struct rtl_request *usual;
    bool ok = rtl_request_create(request->report, &usual, err);
    const struct rtl_option *option;
    void *field;
    for (size_t i = 0; ok && (option = rtl_option_at(&given, i, &field)); i++) {
        const size_t offset = (size_t)((char *)field - (char *)request);
        char word[64];
        snprintf(word, sizeof word, " %s ", option->name);
        if (offset < sizeof request->sheets && !strstr(heeded, word) &&
            !rtl_option_values_equal(option, field, (char *)usual + offset))
            rtl_book_remark(&result->book,
                            "--%s shapes the sheets of `rtl report`, and changes no finding",
                            option->name);
    }
    rtl_request_destroy(usual);
    request->sheets.pytorch.pseudo_operators = true;
    return ok && rtl_fill_sheets(&request->report->sheets, &result->sources, &request->sheets,
                                 &result->book, err);
}

const struct rtl_report rtl_report_explain = {
    .name = "explain",
    .command = "explain",
    .help = "say what bounds a step, what to change, and what each change would win",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_KERNEL_OPTIONS, RTL_SHORT_KERNEL_OPTIONS,
                          RTL_ACTIVITY_OPTIONS, RTL_LAUNCH_OPTIONS, RTL_PYTORCH_OPTIONS,
                          RTL_INFERENCE_OPTIONS),
    .fill = fill,
    .print = print,
    .sheets = {rtl_explain_sheets, .skips_tree_remarks = true},
};
