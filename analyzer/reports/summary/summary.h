/* The parts of `rtl summary`, whose text `rtl trace` prints too. */
#ifndef RTL_REPORTS_SUMMARY_SUMMARY_H
#define RTL_REPORTS_SUMMARY_SUMMARY_H

#include "analysis/summary.h"
#include "model/coverage.h"
#include "model/table.h"

#include <stdio.h>

/* A trace summed up, and how much of that to show. It borrows the trace. */
struct rtl_summary_page {
    struct rtl_trace *trace;
    struct rtl_summary_options options;
    size_t rows; /* in each list */
    struct rtl_summary summary;
    struct rtl_coverage coverage;
};

extern const char *const rtl_breakdown_names[];

/* Fills the summary and the coverage. Free the page whatever the outcome. */
bool rtl_summary_page_fill(struct rtl_summary_page *page, struct rtl_error *err);
void rtl_summary_page_free(struct rtl_summary_page *page);

/* Adds its sheets. A lack of memory is noted in the book. */
void rtl_summary_add_sheets(const struct rtl_summary_page *page, struct rtl_book *book);
/* Prints it for people, once: it shortens the page's names to fit `width`, unless that is 0. */
bool rtl_summary_print(struct rtl_summary_page *page, size_t width, FILE *file,
                       struct rtl_error *err);

/* All of that as `rtl summary` does it with no option. */
bool rtl_print_summary(struct rtl_trace *trace, size_t width, FILE *file, struct rtl_error *err);

#endif
