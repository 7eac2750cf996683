/* rtl explain: where a trace loses time, and what to try. */
#include "model/cell.h"
#include "reports/report.h"
#include "tables/tables.h"
#include "text/escape.h"
#include "text/shorten.h"

#include <ctype.h>

RTL_LIST(struct rtl_sheet, rtl_explain_sheets, rtl_sheet_findings);

enum { INDENT = 3, WIDEST = 110 };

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

static bool print_finding(FILE *file, const struct rtl_table *table, size_t row, size_t width)
{
    struct rtl_arena arena = {0};
    rtl_cell_buffer win;
    const char *culprit = rtl_printable(&arena, rtl_table_text_at(table, row, "culprit"));
    const char *evidence = rtl_printable(&arena, rtl_table_text_at(table, row, "evidence"));
    const bool ok =
        culprit && evidence &&
        rtl_shorten_names(&arena, &culprit, 1, width - RTL_MIN(width, (size_t)2 * INDENT));
    fprintf(file, "\n%zu. %s: up to %s (%.1f%%)\n", row + 1,
            rtl_table_text_at(table, row, "finding"),
            rtl_format_duration(1e6 * number_at(table, row, "could_win_ms"), win),
            number_at(table, row, "percent"));
    print_wrapped(file, evidence ? evidence : "", width);
    if (ok && *culprit)
        fprintf(file, "%*s%s\n", 2 * INDENT, "", culprit);
    if (!isnan(number_at(table, row, "start_ms"))) {
        fprintf(file, "%*sWorst at --start %.3fms --end %.3fms", INDENT, "",
                number_at(table, row, "start_ms"), number_at(table, row, "end_ms"));
        fprintf(file, isnan(number_at(table, row, "gpu")) ? "\n" : " --gpu %.0f\n",
                number_at(table, row, "gpu"));
    }
    print_wrapped(file, rtl_table_text_at(table, row, "advice"), width);
    rtl_arena_free(&arena);
    return ok;
}

static bool print(const struct rtl_request *request, const struct rtl_result *result, FILE *file,
                  struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    const struct rtl_table *findings = rtl_book_table(book, "findings"),
                           *idle = rtl_book_table(book, "idle_causes");
    bool ok = true;
    for (size_t i = 0; i < book->headlines.count; i++)
        rtl_print_line(file, book->headlines.items[i]);
    for (size_t row = 0; ok && row < rtl_table_rows(findings); row++)
        ok = print_finding(file, findings, row, RTL_MIN(request->line_width, (size_t)WIDEST));
    if (ok && rtl_table_rows(idle)) {
        fputc('\n', file);
        ok = rtl_table_print(idle, file);
    }
    return ok || rtl_fail_memory(err);
}

const struct rtl_report rtl_report_explain = {
    .name = "explain",
    .command = "explain",
    .help = "rank the places where a trace loses time, and say what to try",
    .options = RTL_GROUPS(RTL_SELECTION_OPTIONS, RTL_PEAK_OPTIONS),
    .print = print,
    .sheets = {rtl_explain_sheets},
};
