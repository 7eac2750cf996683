/* The parts of the reader for our own databases, RPD's and rocm-trace-lite's. */
#ifndef RTL_READ_RPD_RPD_H
#define RTL_READ_RPD_RPD_H

#include "model/scan.h"
#include "read/rpd/site_tables.h"
#include "sqlite/query.h"

enum rpd_dialect { RPD_OURS, RPD_ORIGINAL, RPD_TRACE_LITE };

/* A table of strings, with the ones fetched so far. */
struct rpd_strings {
    const char *table;
    sqlite3_stmt *lookup;
    struct rtl_map known;
};

struct rpd_symbol {
    rtl_str mangled;
    uint32_t vgpr, agpr, sgpr;
};

struct rpd_counter {
    int64_t name_id;
    double value;
    size_t previous; /* index + 1 of another of the same op */
};

/* What the processes that know it say of something. */
struct rpd_vote {
    int64_t value;
    bool cast, split;
};

struct rpd_span {
    int64_t first_id, last_id, start_ns, end_ns, kernels;
    bool is_op;
};

struct rpd {
    struct rtl_event_source source;
    RTL_ARRAY(struct rpd_span) spans; /* by table and id; none unless they can be trusted */
    struct rtl_database *database;
    struct rtl_trace *trace;
    enum rpd_dialect dialect;
    bool has_correlations; /* as columns; otherwise an API row's id serves */
    const struct rpd_tables {
        const char *calls, *links, *kernels;
    } * tables;
    bool is_compact; /* an op has its link and submission in its own row */
    struct rpd_strings names, arguments;
    struct rtl_map found_strings; /* a pattern's address to its string's id */
    int64_t only_pid;             /* for rows that name no process; or RTL_UNKNOWN */
    struct rpd_vote rank, world_size;

    RTL_ARRAY(struct rpd_symbol) symbols;
    struct rtl_map symbol_numbers;  /* rtl_symbol id to index + 1 */
    struct rtl_map process_indexes; /* rtl_process id to index */
    struct rtl_map queue_owners;    /* GPU and queue to pid */
    struct rtl_map unclosed;        /* API ids */
    struct rtl_map stacks;          /* an API id to its innermost frame */
    struct rtl_map hot_spots;       /* rtl_pc_sample id to index + 1 */
    struct rpd_site_reader sites;
    struct rtl_map last_counters; /* an op to index + 1 */
    RTL_ARRAY(struct rpd_counter) counters;
    struct rtl_strtab queue_handles, stream_handles;

    /* Bad rows are counted by the first scan that meets them. */
    bool ops_checked, slices_checked;
    bool has_loaded_waits, has_loaded_stacks, has_loaded_pc_samples;
};

/* Finds a string by a static GLOB pattern: SQLITE_ROW, SQLITE_DONE or an error. `id` may be NULL.
 */
int rpd_find_string(struct rpd *rpd, const char *pattern, int64_t *id);

/* 0 for an id that has no row. */
rtl_str rpd_string(struct rpd *rpd, struct rpd_strings *strings, int64_t id);
void rpd_strings_free(struct rpd_strings *strings);

/* Whether a row can have these times; if not, and it is the `first_look`, it is counted. */
bool rpd_times_possible(struct rpd *rpd, int64_t start_ns, int64_t end_ns, bool first_look);

/* Each visits one kind of event, as rtl_trace_scan does, and fails if the database or the visitor
 * does. */
bool rpd_scan_ops(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err);
bool rpd_scan_slices(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err);
bool rpd_scan_samples(struct rpd *rpd, const struct rtl_visitor *visitor, struct rtl_error *err);
bool rpd_load_stacks(struct rpd *rpd, struct rtl_error *err); /* at its first call */
/* `calls` is the query's table of API rows, and `api_id` its column of their ids. */
void rpd_select_site(struct rpd *rpd, struct rtl_query *query, int calls, size_t api_id);
uint32_t rpd_site_of(struct rpd *rpd, int64_t api_id, int64_t site_id);
bool rpd_load_waits(struct rtl_event_source *source, struct rtl_error *err);
bool rpd_read_hot_spots(struct rpd *rpd, struct rtl_error *err);
bool rpd_load_pc_samples(struct rtl_event_source *source, struct rtl_error *err);
bool rpd_read_sums(struct rtl_event_source *source, int64_t least_ops, struct rtl_op_sums *sums,
                   struct rtl_error *err);

/* rocm-trace-lite keeps markers among the ops. Its row ids tell the processes of a merge apart. */
struct rpd_lite_range {
    int64_t row, start_ns;
    rtl_str name;
    size_t previous; /* index + 1 of another with the same roctxId */
};

struct rpd_lite_ranges {
    RTL_ARRAY(struct rpd_lite_range) all;
    struct rtl_map last_with_id;
};

/* rocm-trace-lite keeps its markers among the ops. */
bool rpd_lite_scan_markers(struct rpd *rpd, const struct rtl_visitor *visitor,
                           struct rtl_error *err);
bool rpd_lite_read_ranges(struct rpd *rpd, struct rpd_lite_ranges *ranges, struct rtl_error *err);
rtl_str rpd_lite_range_of(const struct rpd_lite_ranges *ranges, int64_t roctx_id, int64_t row,
                          int64_t start_ns);
void rpd_lite_ranges_free(struct rpd_lite_ranges *ranges);
/* From the text "hwq=0x7f00 wg=256,1,1 grid=4096,1,1". */
void rpd_lite_parse_geometry(const char *text, struct rtl_shape *shape);

/* Stamps count from boot, so 0 is one that was never written, unless the file was rebased. */
static inline bool rpd_is_unstamped(int64_t start_ns, int64_t end_ns)
{
    const int64_t long_after_boot_ns = 100000000000;
    return start_ns == 0 && (end_ns == 0 || end_ns > long_after_boot_ns);
}

bool rpd_find_origin(struct rtl_event_source *source, struct rtl_error *err);

/* spans.c. The second runs a query of the ops or the calls on those that the selection may keep. */
bool rpd_read_spans(struct rpd *rpd, struct rtl_error *err);
bool rpd_run_selected(struct rpd *rpd, struct rtl_query *query, bool of_ops,
                      rtl_field_visitor *visit, void *context, struct rtl_error *err);

#endif
