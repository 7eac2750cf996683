/* The parts of the exporter of a whole trace as a database. docs/database.md has the rows. */
#ifndef RTL_EXPORT_RPD_EXPORT_H
#define RTL_EXPORT_RPD_EXPORT_H

#include "export/ids.h"
#include "export/rpd/writer.h"
#include "export/values.h"
#include "model/waits.h"

/* A marker range, which ops refer to by its id. */
struct rpd_range {
    int64_t start_ns, end_ns, id;
    rtl_str name;
    uint32_t thread;
};

struct rpd_export {
    struct rtl_trace *trace;
    struct rtl_rpd_writer *writer;
    struct rtl_arena arena;
    struct rtl_map texts, literals; /* a string of the trace, or an address, to its id */

    int64_t last_id;                 /* of the rows that do not keep a correlation as their id */
    struct rtl_map calls, free_rows; /* sets of correlations: written, and with no op yet */
    RTL_ARRAY(struct rpd_range) ranges;
    RTL_ARRAY(char) arguments;

    struct rtl_map queue_ids; /* a queue's index to its queueId */
    RTL_ARRAY(struct rtl_claims) queues_by_gpu;
    struct rtl_strtab symbols;
    struct rtl_map last_samples; /* a counter to its latest row */

    struct rtl_wait_index waits;
    struct rtl_map op_ids; /* by the hash of an op's key, if there are PC samples */
    int64_t *wait_ops;     /* the id that each end's op was given, or 0 */
};

static inline const char *rpd_valid_text(struct rpd_export *rpd, rtl_str text)
{
    return rtl_export_text(rpd->trace, &rpd->arena, rtl_trace_text(rpd->trace, text));
}

/* events.c */
bool rpd_export_events(struct rpd_export *rpd, struct rtl_error *err);

/* tables.c. The first two add a row the first time. */
int64_t rpd_queue_id(struct rpd_export *rpd, const struct rtl_op *op);
int64_t rpd_symbol_id(struct rpd_export *rpd, const struct rtl_op *kernel);
bool rpd_export_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err);
void rpd_export_tables(struct rpd_export *rpd);

#endif
