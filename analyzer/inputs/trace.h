/* Opens the trace that a user names, cut down as they ask, and passes on what was wrong in it. */
#ifndef RTL_INPUTS_TRACE_H
#define RTL_INPUTS_TRACE_H

#include "inputs/selection.h"
#include "model/table.h"

/*
 * Reads `path`, perhaps without the `unwanted` events (enum rtl_unwanted), and applies a selection
 * that has been checked, or NULL. The caller destroys `*trace` whatever the outcome.
 */
bool rtl_open_selected(const char *path, unsigned unwanted,
                       const struct rtl_selection_options *selection, struct rtl_trace **trace,
                       struct rtl_error *err);

/* Adds the reader's warnings to the book's. Accepts a NULL trace. */
void rtl_pass_on_warnings(const struct rtl_trace *trace, struct rtl_book *book);
/* Adds an aside on the records that were dropped or repaired. Scans find some, so call it after
 * them. */
void rtl_pass_on_flaws(const struct rtl_trace *trace, struct rtl_book *book);

#endif
