/* All that a report's page has besides its sheets. */
#ifndef RTL_SHEETS_CHARTS_H
#define RTL_SHEETS_CHARTS_H

#include "sheets/sheet.h"

/* Adds what the book's sheets allow, so call it after them. */
bool rtl_sheet_add_charts(struct rtl_sheet_input *input, struct rtl_error *err);

#endif
