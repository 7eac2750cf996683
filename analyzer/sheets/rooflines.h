/* Whether it is worth looking for rooflines. */
#ifndef RTL_SHEETS_ROOFLINES_H
#define RTL_SHEETS_ROOFLINES_H

#include "sheets/sheet.h"

bool rtl_may_have_rooflines(const struct rtl_sheet_input *input);

#endif
