/* The columns of the operator sheets, named and ordered as TraceLens has them. */
#ifndef RTL_SHEETS_PYTORCH_LAYOUTS_H
#define RTL_SHEETS_PYTORCH_LAYOUTS_H

#include "sheets/pytorch/grouping.h"

extern const struct rtl_attribution_layout rtl_layout_categories, rtl_layout_names,
    rtl_layout_calls, rtl_layout_unified, rtl_layout_family;

#endif
