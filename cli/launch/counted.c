/* Prints what --why, --pmc and PC sampling asked for, after a job's summary. */
#include "launch/counted.h"

#include "launch/counters.h"
#include "launch/counting.h"
#include "model/cell.h"
#include "reports/report.h"
#include "text/escape.h"

enum { MOST_ROWS = 24, MOST_INSTRUCTIONS = 10 };

static bool is_among(const struct words *names, const char *name)
{
    for (size_t i = 0; i < names->list.count; i++)
        if (strcmp(names->list.items[i], name) == 0)
            return true;
    return false;
}

/* Without the counters that were read only to derive others. */
static bool print_values(const struct plan *plan, const struct rtl_table *all)
{
    static const char *const shown[] = {"kernel", "counter", "dispatches", "mean", "min", "max"};
    struct rtl_table *table = rtl_table_create("");
    struct words names = {0};
    for (size_t list = 1; list <= counters_of_list(NULL, plan, 0); list++)
        counters_of_list(&names, plan, list);
    for (size_t i = 0; table && i < RTL_COUNT(shown); i++)
        rtl_table_add_columns(table, &all->columns.items[rtl_table_column(all, shown[i])], 1);
    for (size_t row = 0; table && row < rtl_table_rows(all); row++)
        for (size_t i = 0;
             i < RTL_COUNT(shown) && is_among(&names, rtl_table_text_at(all, row, "counter")); i++)
            rtl_table_copy_cell(table, all,
                                &rtl_table_row(all, row)[rtl_table_column(all, shown[i])]);
    if (table)
        table->rows_to_show = MOST_ROWS;
    const bool ok =
        table && !table->out_of_memory && !names.out_of_memory &&
        (!rtl_table_rows(table) || rtl_print_sheet_briefly(table, cli_width_of(stderr), stderr));
    rtl_table_destroy(table);
    words_free(&names);
    return ok;
}

static bool print_hottest(const struct rtl_book *book)
{
    for (size_t i = 0; i < book->tables.count; i++) {
        struct rtl_table *table = book->tables.items[i];
        if (strcmp(table->name, "hot_instructions") != 0)
            continue;
        table->rows_to_show = MOST_INSTRUCTIONS;
        return rtl_print_sheet_briefly(table, cli_width_of(stderr), stderr);
    }
    return true;
}

bool counted_print(const struct plan *plan, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_request *request;
    struct rtl_result result = {0};
    bool ok = rtl_request_create(rtl_report_named("counters"), &request, err) &&
              (RTL_PUSH(&request->paths, trace->path) || rtl_fail_memory(err));
    if (ok) {
        request->open[0] = trace;
        ok = rtl_report_run(request, &result, err);
        fputc('\n', stderr);
    }
    const struct rtl_book *book = &result.book;
    const struct rtl_table *values = ok ? rtl_book_table(book, "kernel_counters") : NULL;
    for (size_t i = 0; ok && plan->args->why && i < book->headlines.count; i++)
        rtl_print_line(stderr, book->headlines.items[i]);
    if (ok && plan->args->why && !book->headlines.count)
        cli_say("the counters do not tell what bounds these kernels%s",
                plan->counting && plan->counting->turns_by_kernel
                    ? "; where passes take turns, each must be launched once for each pass"
                    : "");
    ok = ok &&
         (((!values || print_values(plan, values)) && print_hottest(book)) || rtl_fail_memory(err));
    if (ok)
        cli_say("`rtl report counters %s -o counters.xlsx` has every figure", trace->path);
    if (request)
        rtl_result_free(request, &result);
    rtl_request_destroy(request);
    return ok;
}
