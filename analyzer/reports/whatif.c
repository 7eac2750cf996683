/* rtl whatif: how long a step would take with changes made. */
#include "sheets/whatif.h"
#include "reports/document.h"
#include "reports/report.h"
#include "tables/tables.h"
#include "text/escape.h"

RTL_LIST(struct rtl_sheet, rtl_whatif_sheets, rtl_sheet_whatif);

static bool check(struct rtl_request *request, struct rtl_error *err)
{
    request->sheets.pytorch.pseudo_operators = true;
    return rtl_whatif_options_check(&request->sheets.whatif, err);
}

static bool print(const struct rtl_request *request, const struct rtl_result *result, FILE *file,
                  struct rtl_error *err)
{
    const struct rtl_table *changes = rtl_book_table(&result->book, "changes");
    (void)request;
    for (size_t i = 0; i < result->book.headlines.count; i++)
        rtl_print_line(file, result->book.headlines.items[i]);
    return !rtl_table_rows(changes) ||
           (fputc('\n', file) != EOF && rtl_table_print(changes, file)) || rtl_fail_memory(err);
}

static bool print_json(const struct rtl_request *request, const struct rtl_result *result,
                       FILE *file, struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    cJSON *document = rtl_document_create();
    (void)request;
    rtl_document_add_cells(document, rtl_book_table(book, "prediction"), 0, 0);
    rtl_document_add_table(document, rtl_book_table(book, "changes"));
    cJSON *remarks = rtl_document_add_array(document, "remarks");
    for (size_t i = 0; i < book->remarks.count; i++)
        rtl_document_add_text(remarks, NULL, book->remarks.items[i]);
    return rtl_document_print(document, file, err);
}

const struct rtl_report rtl_report_whatif = {
    .name = "whatif",
    .command = "whatif",
    .help = "predict a step's time with faster kernels, a graph, no wait, another GPU and more",
    .details = "It replays the trace's dependency graph with the changes, which can be combined.",
    .options = RTL_GROUPS(RTL_SHEET_OPTIONS(rtl_whatif_option_rows, whatif), RTL_SELECTION_OPTIONS,
                          RTL_PEAK_OPTIONS, RTL_CAPTURE_OPTION),
    .check = check,
    .has_no_charts = true,
    .print = print,
    .print_json = print_json,
    .sheets = {rtl_whatif_sheets, .skips_tree_remarks = true},
};
