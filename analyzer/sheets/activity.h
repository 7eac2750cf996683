/* What the sheets of the activity report have in common. */
#ifndef RTL_SHEETS_ACTIVITY_H
#define RTL_SHEETS_ACTIVITY_H

#include "analysis/categories.h"
#include "sheets/sheet.h"

enum rtl_activity rtl_activity_of(struct rtl_sheet_input *input, const struct rtl_op *kernel);
/* Among the input's names; without its digits, if the options say so. */
rtl_str rtl_activity_name_of(struct rtl_sheet_input *input, const struct rtl_op *kernel);

/* Whether the options let an event on this thread in. One on no known thread is let in. */
bool rtl_activity_admits_thread(const struct rtl_sheet_input *input, uint32_t thread);
/* Whether an op is a kernel on such a thread, and long enough. */
bool rtl_activity_counts(const struct rtl_sheet_input *input, const struct rtl_op *op);

#endif
