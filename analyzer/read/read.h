/* Any supported file into a trace, chosen by content. */
#ifndef RTL_READ_READ_H
#define RTL_READ_READ_H

#include "model/trace.h"

/* `path` is a file, a folder of one run, or "-". The caller destroys *trace. Errors name `path`. */
bool rtl_trace_read(const char *path, struct rtl_trace **trace, struct rtl_error *err);
/* Faster, for a caller that has no use for some events (enum rtl_unwanted). They may still come. */
bool rtl_trace_read_without(const char *path, unsigned unwanted, struct rtl_trace **trace,
                            struct rtl_error *err);

#endif
