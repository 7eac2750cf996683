/* The step's time with changes made. */
#ifndef RTL_SHEETS_WHATIF_H
#define RTL_SHEETS_WHATIF_H

#include "sheets/sheet.h"

extern const struct rtl_option rtl_whatif_option_rows[];

/* Fails for those that are wrong whatever the trace. */
bool rtl_whatif_options_check(const struct rtl_whatif_options *options, struct rtl_error *err);

#endif
