/* Reads the sampled instructions at once, and their samples when they are needed. */
#include "read/common/pc_samples.h"
#include "read/rpd/rpd.h"

static rtl_str text_at(struct rtl_trace *trace, sqlite3_stmt *row, int column)
{
    return rtl_trace_string(trace, rtl_row_text(row, column).data);
}

/* A count is taken for samples with no rows of their own, until those are read. */
static bool take_hot_spot(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    enum { KERNEL, INSTRUCTION, SOURCE, STALL, COUNT, ID, CODE, ADDRESS, ISSUED, TYPE, REASON };
    struct rpd *rpd = context;
    struct rtl_trace *trace = rpd->trace;
    const rtl_str stall = rtl_pc_word(trace, rtl_row_text(row, STALL));
    const struct rtl_hot_spot spot = {
        text_at(trace, row, KERNEL),
        text_at(trace, row, INSTRUCTION),
        text_at(trace, row, SOURCE),
        text_at(trace, row, TYPE),
        stall ? stall : text_at(trace, row, REASON),
        stall ? RTL_STALLED : rtl_pc_issue(rtl_row_integer_or(row, ISSUED, RTL_UNKNOWN)),
        sqlite3_column_int64(row, CODE),
        .address = rtl_row_integer_or(row, ADDRESS, RTL_UNKNOWN)};
    const uint32_t index = rtl_trace_hot_spot(trace, &spot);
    rtl_trace_add_untimed_samples(trace, index, sqlite3_column_int64(row, COUNT));
    return (!trace->out_of_memory &&
            rtl_map_put(&rpd->hot_spots, (uint64_t)sqlite3_column_int64(row, ID), index + 1)) ||
           rtl_fail_memory(err);
}

bool rpd_read_hot_spots(struct rpd *rpd, struct rtl_error *err)
{
    static const char *const columns[] = {"kernel", "instruction", "source", "stall",
                                          "count",  "id",          "code",   "address",
                                          "issued", "type",        "reason", NULL};
    return rtl_database_scan(rpd->database, "rtl_pc_sample", columns, take_hot_spot, rpd, err);
}

enum column { SPOT, TIME, GPU, OP, EXEC_MASK, WAVES, OP_START };

static bool take_sample(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    struct rtl_trace *trace = rpd->trace;
    const uint32_t place = (uint32_t)rtl_map_get(&rpd->hot_spots, (uint64_t)row[SPOT].integer);
    const int64_t start_ns = rtl_integer_or(row[OP_START], RTL_UNKNOWN);
    if (!place)
        return true;
    int64_t *untimed = &trace->hot_spots.items[place - 1].untimed;
    *untimed -= *untimed > 0;
    rtl_trace_add_pc_sample(
        trace, &(struct rtl_pc_sample){
                   row[TIME].integer,
                   {(uint64_t)row[OP].integer,
                    rtl_times_possible(start_ns, start_ns) ? start_ns : RTL_UNKNOWN},
                   (uint64_t)row[EXEC_MASK].integer,
                   place - 1,
                   (uint16_t)(row[GPU].is_integer ? rtl_trace_gpu(trace, row[GPU].integer) : 0),
                   (uint16_t)row[WAVES].integer});
    return !trace->out_of_memory || rtl_fail_memory(err);
}

bool rpd_load_pc_samples(struct rtl_event_source *source, struct rtl_error *err)
{
    struct rpd *rpd = (struct rpd *)source;
    if (rpd->has_loaded_pc_samples || !rtl_database_has_table(rpd->database, "rtl_pc_hit"))
        return true;
    rpd->has_loaded_pc_samples = true;
    struct rtl_query query = rtl_query_of(rpd->database, "rtl_pc_hit");
    rtl_query_select(&query, RTL_MAIN_TABLE, "sample_id time gpuId op_id execMask waves");
    rtl_query_select(&query, rtl_query_join(&query, "rocpd_op", "id", OP), "start");
    return rtl_query_run(&query, rpd->trace->path, take_sample, rpd, err);
}
