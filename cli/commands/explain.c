/* rtl explain: where a trace loses time, and what to try. */
#include "base/shorten.h"
#include "base/text.h"
#include "model/cell.h"
#include "outputs.h"
#include "report_job.h"
#include "tables/tables.h"

#include <ctype.h>
#include <math.h>

enum { INDENT = 3, WIDEST = 110 };

static const char *text_at(const struct rtl_table *table, size_t row, const char *column)
{
    const struct rtl_cell *cell = &rtl_table_row(table, row)[rtl_table_column(table, column)];
    return cell->type == RTL_CELL_TEXT ? rtl_cell_text(table, cell) : "";
}

static double number_at(const struct rtl_table *table, size_t row, const char *column)
{
    return rtl_table_number(table, row, rtl_table_column(table, column));
}

static void print_wrapped(const char *text, size_t width)
{
    size_t column = width;
    for (const char *word = text; *word; word += *word == ' ') {
        const size_t size = strcspn(word, " ");
        if (column + 1 + size > width)
            column = (size_t)printf("%s%*s", word == text ? "" : "\n", INDENT - 1, "");
        column += (size_t)printf(" %c%.*s", word == text ? toupper((unsigned char)*word) : *word,
                                 (int)size - 1, word + 1);
        word += size;
    }
    putchar('\n');
}

static bool print_finding(const struct rtl_table *table, size_t row, size_t width)
{
    struct rtl_arena arena = {0};
    rtl_cell_buffer win;
    const char *culprit = rtl_printable(&arena, text_at(table, row, "culprit"));
    const char *evidence = rtl_printable(&arena, text_at(table, row, "evidence"));
    const bool ok =
        culprit && evidence &&
        rtl_shorten_names(&arena, &culprit, 1, width - RTL_MIN(width, (size_t)2 * INDENT));
    printf("\n%zu. %s: up to %s (%.1f%%)\n", row + 1, text_at(table, row, "finding"),
           rtl_format_duration(1e6 * number_at(table, row, "could_win_ms"), win),
           number_at(table, row, "percent"));
    print_wrapped(evidence ? evidence : "", width);
    if (ok && *culprit)
        printf("%*s%s\n", 2 * INDENT, "", culprit);
    if (!isnan(number_at(table, row, "start_ms"))) {
        printf("%*sWorst at --start %.3fms --end %.3fms", INDENT, "",
               number_at(table, row, "start_ms"), number_at(table, row, "end_ms"));
        printf(isnan(number_at(table, row, "gpu")) ? "\n" : " --gpu %.0f\n",
               number_at(table, row, "gpu"));
    }
    print_wrapped(text_at(table, row, "advice"), width);
    rtl_arena_free(&arena);
    return ok;
}

static bool print_book(const struct rtl_book *book, struct rtl_error *err)
{
    const struct rtl_table *findings = rtl_book_table(book, "findings"),
                           *idle = rtl_book_table(book, "idle_causes");
    bool ok = true;
    for (size_t i = 0; i < book->remarks.count; i++)
        cli_say("%s", book->remarks.items[i]);
    for (size_t i = 0; i < book->headlines.count; i++) {
        rtl_print_text(stdout, book->headlines.items[i]);
        putchar('\n');
    }
    for (size_t row = 0; ok && row < rtl_table_rows(findings); row++)
        ok = print_finding(findings, row, RTL_MIN(cli_width_of(stdout), (size_t)WIDEST));
    if (ok && rtl_table_rows(idle)) {
        putchar('\n');
        ok = rtl_table_print(idle, stdout);
    }
    return ok || rtl_fail_memory(err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct cli_report_args *args = call->args;
    if (!cli_book_args_check(&args->outputs, err) ||
        !rtl_pytorch_options_check(&args->sheets.pytorch, err))
        return CLI_USAGE;
    struct cli_report_job job = {.report = &rtl_report_explain,
                                 .args = *args,
                                 .input = call->operands[0],
                                 .title = basename(call->operands[0]),
                                 .print = print_book};
    return cli_run_report(&job, err);
}

const struct cli_command cli_explain = {
    .name = "explain",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "rank the places where a trace loses time, and say what to try",
    .groups = {CLI_REPORT_GROUPS},
    .more_groups = rtl_report_explain.options,
    .args_size = sizeof(struct cli_report_args),
    .run = run,
};
