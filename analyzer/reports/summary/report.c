/* rtl summary: the top kernels, and how busy each GPU was. */
#include "reports/report.h"
#include "reports/document.h"
#include "reports/summary/summary.h"
#include "sheets/fill.h"

struct summary_request {
    struct rtl_request common;
    int64_t limit, width;
    int by;
    bool with_packages, needs_percentiles;
};

enum { DEFAULT_ROWS = 20 }; /* as the option has it */

#define FIELD(name) offsetof(struct summary_request, name)

static const struct rtl_option options[] = {
    {.name = "limit",
     .letter = 'n',
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(limit),
     .fallback = "20",
     .help = "how many rows to list; 0 lists all"},
    {.name = "by",
     .type = RTL_OPTION_CHOICE,
     .offset = FIELD(by),
     .choices = rtl_breakdown_names,
     .help = "split the totals by GPU, process, step, stream, rank, innermost marker range, "
             "category, or the line or function of "
             "your own code that launched the work"},
    {.name = "with-packages",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(with_packages),
     .help = "count the lines and functions of installed packages too"},
    {.name = "percentiles",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(needs_percentiles),
     .help = "give each kernel's median and 99th percentile, even in a long database or a narrow "
             "terminal"},
    {.name = "width",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(width),
     .help = "shorten names to fit this many columns, not the terminal's; 0 leaves them whole"},
    {0},
};

bool rtl_summary_page_fill(struct rtl_summary_page *page, struct rtl_error *err)
{
    return rtl_summarise(page->trace, page->options, &page->summary, err) &&
           rtl_coverage_of(page->trace, page->summary.kernels.count, &page->coverage, err);
}

void rtl_summary_page_free(struct rtl_summary_page *page)
{
    rtl_coverage_free(&page->coverage);
    rtl_summary_free(&page->summary);
}

bool rtl_print_summary(struct rtl_trace *trace, size_t width, FILE *file, struct rtl_error *err)
{
    struct rtl_summary_page page = {trace, {.by = RTL_BY_NOTHING}, .rows = DEFAULT_ROWS};
    const bool ok = rtl_summary_page_fill(&page, err) && rtl_summary_print(&page, width, file, err);
    rtl_summary_page_free(&page);
    return ok;
}

static void destroy_page(void *page)
{
    rtl_summary_page_free(page);
    free(page);
}

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    const struct summary_request *request = (struct summary_request *)common;
    return !request->with_packages || request->by >= RTL_BY_LINE ||
           rtl_fail(err, "--with-packages needs --by line or --by function");
}

static bool fill(struct rtl_request *common, struct rtl_result *result, struct rtl_error *err)
{
    const struct summary_request *request = (struct summary_request *)common;
    struct rtl_summary_page *page = result->state =
        rtl_book_allocate(&result->book, sizeof *page, destroy_page);
    if (!page)
        return rtl_fail_memory(err);
    *page =
        (struct rtl_summary_page){result->sources.subjects[0].trace,
                                  {request->by, request->with_packages, request->needs_percentiles},
                                  .rows = request->limit ? (size_t)request->limit : SIZE_MAX};
    if (!rtl_summary_page_fill(page, err))
        return false;
    if (page->coverage.headline)
        rtl_book_headline(&result->book, "%s", page->coverage.headline);
    rtl_summary_add_sheets(page, &result->book);
    return rtl_add_notes(&result->book, page->trace, &page->coverage, err);
}

static bool print(const struct rtl_request *common, const struct rtl_result *result, FILE *file,
                  struct rtl_error *err)
{
    const int64_t width = ((const struct summary_request *)common)->width;
    return rtl_summary_print(result->state,
                             width == RTL_UNKNOWN ? common->line_width : (size_t)width, file, err);
}

/* Each group holds its own rows of group_kernels. */
static void add_groups(cJSON *list, const struct rtl_book *book)
{
    const struct rtl_table *groups = rtl_book_table(book, "groups"),
                           *kernels = rtl_book_table(book, "group_kernels");
    for (size_t group = 0, row = 0; group < rtl_table_rows(groups); group++) {
        cJSON *entry = rtl_document_add_object(list, NULL);
        rtl_document_add_cells(entry, groups, group, 0);
        cJSON *top = rtl_document_add_array(entry, "top_kernels");
        for (; row < rtl_table_rows(kernels) &&
               rtl_table_row(kernels, row)->integer == (int64_t)group;
             row++)
            rtl_document_add_cells(rtl_document_add_object(top, NULL), kernels, row, 1);
    }
}

static bool print_json(const struct rtl_request *request, const struct rtl_result *result,
                       FILE *file, struct rtl_error *err)
{
    static const char *const lists[] = {"top_kernels", "top_copies", "top_host_slices", "gpu_use",
                                        "memory_peaks"};
    const struct rtl_summary_page *page = result->state;
    const struct rtl_book *book = &result->book;
    const struct rtl_table *steps = rtl_book_table(book, "steps");
    (void)request;
    cJSON *document = rtl_document_create();
    rtl_document_add_table(document, rtl_book_table(book, "incidents"));
    rtl_document_add_cells(document, rtl_book_table(book, "totals"), 0, 0);
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        rtl_document_add_table(document, rtl_book_table(book, lists[i]));
    if (rtl_book_table(book, "top_lines"))
        rtl_document_add_table(document, rtl_book_table(book, "top_lines"));
    if (rtl_table_rows(steps))
        rtl_document_add_cells(rtl_document_add_object(document, "steps"), steps, 0, 0);
    if (page->options.by != RTL_BY_NOTHING) {
        rtl_document_add_text(document, "by", rtl_breakdown_names[page->options.by]);
        add_groups(rtl_document_add_array(document, "groups"), book);
    }
    rtl_document_add_coverage(document, page->trace);
    return rtl_document_print(document, file, err);
}

const struct rtl_report rtl_report_summary = {
    .name = "summary",
    .command = "summary",
    .help = "show the top kernels and how busy each GPU was",
    .options = RTL_GROUPS({options, 0}, RTL_SELECTION_OPTIONS),
    .request_size = sizeof(struct summary_request),
    .check = check,
    .fill = fill,
    .shows_flaws = true,
    .print = print,
    .print_json = print_json,
};
