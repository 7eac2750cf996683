/* The categories of a timeline's slices. They are PyTorch's, which tools expect. */
#ifndef RTL_EXPORT_WORDS_H
#define RTL_EXPORT_WORDS_H

#include "model/trace.h"

const char *rtl_op_category(enum rtl_op_kind kind);
/* NULL for a slice that keeps its own. */
const char *rtl_slice_category(const struct rtl_trace *trace, const struct rtl_slice *slice);

#endif
