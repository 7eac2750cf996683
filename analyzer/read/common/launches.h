/* Completing ops from the calls that made them. */
#ifndef RTL_READ_COMMON_LAUNCHES_H
#define RTL_READ_COMMON_LAUNCHES_H

#include "model/trace.h"

/* Gives each op with a correlation what only its call says: the thread, the time of the launch and,
 * in some PyTorch traces, the grid or the bytes. */
bool rtl_complete_from_launches(struct rtl_trace *trace, struct rtl_error *err);

#endif
