/* The charts of a report's page, and the tables that only they need. */
#ifndef RTL_SHEETS_CHARTS_H
#define RTL_SHEETS_CHARTS_H

#include "sheets/sheet.h"

/* Adds those that the book's sheets allow, so call it after them. */
bool rtl_sheet_add_charts(struct rtl_sheet_input *input, struct rtl_error *err);

#endif
