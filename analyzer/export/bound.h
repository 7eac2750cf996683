/* bound: a timeline that fits --perfetto-buffer-size. */
#ifndef RTL_EXPORT_BOUND_H
#define RTL_EXPORT_BOUND_H

#include "export/export.h"

bool rtl_write_within_limit(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                            const struct rtl_export_options *options, struct rtl_error *err);

#endif
