/* The options that choose and name kernels, in the form that the tracer takes. */
#ifndef RTL_CLI_LAUNCH_FILTERS_H
#define RTL_CLI_LAUNCH_FILTERS_H

#include "launch/args.h"
#include "spool/filters.h"

/* `filters` is zeroed. An error names the option. */
bool filters_from(const struct trace_args *args, struct spool_filters *filters,
                  struct rtl_error *err);

#endif
