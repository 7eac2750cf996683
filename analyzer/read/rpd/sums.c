/* The sums that the collector keeps, if nothing can have changed the ops since. */
#include "read/rpd/ops.h"

enum column { NAME, KIND, DEVICE, COUNT, TOTAL, LEAST, MOST, FIRST, LAST, BUSY, COLUMNS };

struct reading {
    struct op_scan scan;
    struct rtl_op_sums *sums;
    bool is_unsound;
};

static bool take_sum(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct reading *reading = context;
    struct rtl_op_sum sum = {
        .op = rpd_work_out_meaning(reading->scan.rpd, row[NAME].integer, row[KIND].integer).op,
        .count = row[COUNT].integer,
        .total_ns = row[TOTAL].integer,
        .min_ns = row[LEAST].integer,
        .max_ns = row[MOST].integer,
        .gpu_busy_ns = row[BUSY].integer,
    };
    sum.op.start_ns = row[FIRST].integer;
    sum.op.end_ns = row[LAST].integer;
    sum.op.queue = rpd_any_queue_of(&reading->scan, row[DEVICE].integer);
    for (enum column column = 0; column < COLUMNS; column++)
        reading->is_unsound |= !row[column].is_integer || row[column].integer < 0;
    reading->is_unsound |= !sum.count || sum.op.kind >= RTL_OP_OTHER ||
                           !rtl_times_possible(sum.op.start_ns, sum.op.end_ns);
    return RTL_PUSH(&reading->sums->list, sum) || rtl_fail_memory(err);
}

static bool read_kept_sums(struct rpd *rpd, struct rtl_op_sums *sums, struct rtl_error *err)
{
    int64_t triggers = 0;
    rtl_database_find_number(
        rpd->database,
        sqlite3_mprintf("SELECT count(*) FROM sqlite_master WHERE type = 'trigger' AND "
                        "tbl_name = 'rocpd_op' AND name GLOB 'rtl_total_*'"),
        &triggers);
    if (triggers != 3 || !rtl_database_has_table(rpd->database, "rtl_total"))
        return true;
    struct reading reading = {.scan.rpd = rpd, .sums = sums};
    struct rtl_query query = rtl_query_of(rpd->database, "rtl_total");
    rtl_query_select(&query, RTL_MAIN_TABLE,
                     "description_id opType_id gpuId count total min max start end");
    rtl_query_select(&query, rtl_query_join(&query, "rtl_busy", "gpuId", DEVICE), "busy");
    const bool ok = rtl_query_run(&query, rpd->trace->path, take_sum, &reading, err);
    if (reading.is_unsound)
        sums->list.count = 0;
    return ok;
}

bool rpd_read_sums(struct rtl_event_source *source, int64_t least_ops, struct rtl_op_sums *sums,
                   struct rtl_error *err)
{
    struct rpd *rpd = (struct rpd *)source;
    return read_kept_sums(rpd, sums, err) &&
           (sums->list.count || rpd_add_up_ops(rpd, least_ops, sums, err));
}

/* The spans are kept and voided with the sums. */
bool rpd_find_origin(struct rtl_event_source *source, struct rtl_error *err)
{
    struct rtl_op_sums sums = {0};
    const bool ok = read_kept_sums((struct rpd *)source, &sums, err) &&
                    (!sums.list.count || rpd_read_spans((struct rpd *)source, err));
    free(sums.list.items);
    return ok;
}
