/* Small things that several readers say about a trace. */
#ifndef RTL_READ_COMMON_DESCRIBE_H
#define RTL_READ_COMMON_DESCRIBE_H

#include "base/span.h"
#include "model/trace.h"

#define RTL_NAMELESS_KERNEL "unknown_kernel"

/* "PREFIX_7", for what the file gives only a number. */
rtl_str rtl_numbered_name(struct rtl_trace *trace, const char *prefix, int64_t number);

/* Gives the trace's GPU with this id, if it has one, the names and compute units. */
void rtl_describe_gpu(struct rtl_trace *trace, const struct rtl_gpu *description);

/* Names a process after the last part of `program`, and sets its life if the times can be one. */
void rtl_describe_process(struct rtl_trace *trace, int64_t pid, struct rtl_span program,
                          int64_t start_ns, int64_t end_ns);

/* When the last op or slice so far ends. */
int64_t rtl_last_time(const struct rtl_trace *trace);

#endif
