/* A timeline that fits --perfetto-buffer-size. */
#ifndef RTL_EXPORT_BOUND_H
#define RTL_EXPORT_BOUND_H

#include "export/export.h"

/* Exports as many events as fit the options' limit on size, or all if there is none. */
bool rtl_write_within_limit(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                            const struct rtl_export_options *options, struct rtl_error *err);

#endif
