/* What the scan of rocpd_op shares with the code that fills in an op's details. */
#ifndef RTL_READ_RPD_OPS_H
#define RTL_READ_RPD_OPS_H

#include "read/rpd/rpd.h"

/* A query selects these in order, and stops after the last group that it needs. */
enum op_column {
    GPU,
    START,
    END,
    DESCRIPTION,
    TYPE,
    ID,
    QUEUE,
    RANGE,
    RANGE_NAME,
    CORRELATION,
    GEOMETRY_TEXT,
    LAUNCH,
    SUBMITTED,
    LINKED_CALL,
    CALL_ID,
    PID,
    TID,
    CALL_START,
    CALL_NAME,
    KERNEL_STREAM,
    GRID,
    WORKGROUP = GRID + 3,
    LDS = WORKGROUP + 3,
    SCRATCH,
    SYMBOL,
    LAUNCH_PID,
    LAUNCH_TID,
    COPY_STREAM,
    BYTES,
    FROM_DEVICE,
    TO_DEVICE,
    SITE,
};

enum depth { TIMES, PLACES, EVERYTHING };

enum { CACHED_GPUS = 64, CACHED_QUEUES = 64, RPD_MARKER_KIND = RTL_OP_KINDS };

/* What a row of kernel details says. In a compact file, many ops share one. */
struct launch {
    int64_t pid, tid, stream, site_id;
    uint32_t shape;
};

struct launches {
    int64_t ids[RTL_KNOWN_KEYS];
    struct launch launches[RTL_KNOWN_KEYS];
};

/* What one pair of description and type stands for. */
struct meaning {
    int64_t type_id;
    struct rtl_op op; /* all but its times and details */
    size_t other;     /* index + 1 of the same description with another type */
};

struct op_scan {
    struct rpd *rpd;
    const struct rtl_visitor *visitor;
    enum depth depth;
    RTL_ARRAY(struct meaning) meanings;
    RTL_ARRAY(struct rtl_arg) counters; /* of the op being visited */
    struct rtl_map by_description;
    struct rpd_lite_ranges lite_ranges;
    bool grids_in_blocks;
    int64_t last_id;
    struct launches *launches;
    struct rtl_strtab geometries; /* rocm-trace-lite's texts */
    RTL_ARRAY(uint32_t) geometry_shapes;
    /* Neighbouring rows mostly share these, and comparing is cheaper than a lookup. */
    uint32_t queues[CACHED_QUEUES], last_thread, last_gpu;
    uint32_t any_queues[CACHED_GPUS];
};

struct meaning rpd_work_out_meaning(struct rpd *rpd, int64_t description_id, int64_t type_id);
/* The queue of an op of which only the GPU is wanted. */
uint32_t rpd_any_queue_of(struct op_scan *scan, int64_t gpu_id);
void rpd_count_unstamped(struct rpd *rpd, int64_t kernels);
/* Before the first op of a scan of everything. */
bool rpd_open_launches(struct op_scan *scan, struct rtl_error *err);
/* As many as the scan's depth has. */
void rpd_add_details(struct op_scan *scan, const struct rtl_field *row, struct rtl_op *op);

/* Adds up the ops on all processors, if there are enough and the table is plain. */
bool rpd_add_up_ops(struct rpd *rpd, int64_t least_ops, struct rtl_op_sums *sums,
                    struct rtl_error *err);

#endif
