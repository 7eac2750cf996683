/* What a workbook opens on: the answer, as the first screen of a page has it. */
#ifndef RTL_SHEETS_FRONT_H
#define RTL_SHEETS_FRONT_H

#include "analysis/findings/findings.h"
#include "sheets/sheet.h"

/* After the sheet `findings`, which is `table`. `steps` is 0 if the time was not made of steps. */
void rtl_add_front(const struct rtl_sheet_input *input, const struct rtl_findings *findings,
                   const struct rtl_table *table, const char *verdict, size_t steps);

#endif
