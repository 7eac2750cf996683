/*
 * Sums of the ops, and when each block of rows happened. They are stored in each commit with the
 * rows, so that a summary or a time range need not read them all.
 */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_TOTALS_H
#define RTL_COLLECTOR_SINKS_DATABASE_TOTALS_H

#include "analysis/intervals.h"
#include "base/map.h"
#include "export/rpd/writer.h"

struct total {
    int64_t description, type, gpu, count, total_ns, min_ns, max_ns, start_ns, end_ns;
    size_t work; /* the GPU's index in `works` */
};

struct gpu_work {
    int64_t gpu;
    RTL_ARRAY(struct rtl_interval) intervals;
};

struct time_span {
    int64_t block, start_ns, end_ns, kernels; /* the block is odd for ops */
};

/* Of the rows since the last write. */
struct totals {
    RTL_ARRAY(struct total) sums;
    RTL_ARRAY(struct gpu_work) works;
    struct rtl_map numbers; /* to an index + 1 in `sums` */
    RTL_ARRAY(struct time_span) spans;
    struct rtl_map span_numbers; /* likewise */
    size_t last_spans[2];        /* of calls and of ops */
    size_t ops;
    bool is_off; /* the file has ops that are in no sum */
};

/* Prepares a database for running totals, to which each stored op is then added. */
void totals_open(struct totals *totals, struct rtl_rpd_writer *writer);
void totals_add(struct totals *totals, struct rtl_rpd_writer *writer, const struct rtl_rpd_op *op);
void totals_add_call(struct totals *totals, struct rtl_rpd_writer *writer,
                     const struct rtl_rpd_api *row);
void totals_write(struct totals *totals, struct rtl_rpd_writer *writer);
/* Works out how long each GPU was busy. Any change to a row after this voids the sums. */
void totals_finish(struct totals *totals, struct rtl_rpd_writer *writer);
void totals_free(struct totals *totals);

#endif
