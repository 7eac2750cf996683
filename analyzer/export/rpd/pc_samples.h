/* The rows of PC sampling, for the exporter and the collector. */
#ifndef RTL_EXPORT_RPD_PC_SAMPLES_H
#define RTL_EXPORT_RPD_PC_SAMPLES_H

#include "export/rpd/writer.h"
#include "model/trace.h"

/* `op_id` is 0 if the sample has no kernel, and `gpu` is RTL_UNKNOWN if that is not known. */
void rtl_rpd_add_pc_sample(struct rtl_rpd_writer *writer, const struct rtl_pc_sample *sample,
                           int64_t gpu, int64_t op_id);

/* Those of the trace's that have any samples, by `counts`. */
void rtl_rpd_add_hot_spots(struct rtl_rpd_writer *writer, struct rtl_trace *trace,
                           const int64_t *counts);

#endif
