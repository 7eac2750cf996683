/* Joins the traces of several processes into one, for a folder and for `rtl merge`. */
#ifndef RTL_MODEL_JOIN_H
#define RTL_MODEL_JOIN_H

#include "model/timebase.h"

/*
 * Copies all of `part` into `trace`, as that rank (or RTL_UNKNOWN), less its drift and later by
 * `shift_ns`. Both must be loaded (model/scan.h), and stay the caller's. It fails on a time out of
 * range.
 *
 * Correlations and arrows stay apart. GPUs with one id become one, unless the hostnames differ, or
 * none is named and the ranks differ. Then that machine's are numbered from the next hundred.
 */
bool rtl_trace_join(struct rtl_trace *trace, struct rtl_trace *part, int64_t rank, int64_t shift_ns,
                    struct rtl_drift drift, struct rtl_error *err);

#endif
