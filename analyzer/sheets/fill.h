/* Fills a list of sheets from a trace, and says why those that it cannot give are missing. */
#ifndef RTL_SHEETS_FILL_H
#define RTL_SHEETS_FILL_H

#include "sheets/sheet.h"

/*
 * Loads the trace and adds the sheets to `book`, which the caller frees whatever the outcome. A
 * sheet that the trace cannot give becomes a remark; if that is all of them, it is the error.
 */
bool rtl_fill_sheets(const struct rtl_sheet_list *list, struct rtl_sheet_sources *sources,
                     const struct rtl_sheet_options *options, struct rtl_book *book,
                     struct rtl_error *err);

/* The events that the sheets have no use for (enum rtl_unwanted). */
unsigned rtl_sheets_unwanted(const struct rtl_sheet_list *list,
                             const struct rtl_sheet_options *options);

/* Adds the sheet that says what a trace lacks. Fails only when out of memory. */
bool rtl_add_notes(struct rtl_book *book, const struct rtl_trace *trace,
                   const struct rtl_coverage *coverage, struct rtl_error *err);

#endif
