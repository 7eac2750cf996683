/* Reads which work waited for which. */
#include "read/rpd/rpd.h"

enum column { WAITER, AWAITED, BARRIER, CALL, WAITER_START, AWAITED_START };

static bool take_wait(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct rtl_trace *trace = context;
    const struct rtl_wait wait = {{(uint64_t)row[WAITER].integer, row[WAITER_START].integer},
                                  {(uint64_t)row[AWAITED].integer, row[AWAITED_START].integer},
                                  (uint64_t)row[CALL].integer,
                                  row[BARRIER].integer != 0};
    return !row[WAITER_START].is_integer || !row[AWAITED_START].is_integer ||
           !rtl_times_possible(wait.waiter.start_ns, wait.waiter.start_ns) ||
           !rtl_times_possible(wait.awaited.start_ns, wait.awaited.start_ns) ||
           RTL_PUSH(&trace->waits, wait) || rtl_fail_memory(err);
}

bool rpd_load_waits(struct rtl_event_source *source, struct rtl_error *err)
{
    struct rpd *rpd = (struct rpd *)source;
    if (rpd->has_loaded_waits || !rtl_database_has_table(rpd->database, "rtl_wait"))
        return true;
    rpd->has_loaded_waits = true;
    struct rtl_query query = rtl_query_of(rpd->database, "rtl_wait");
    rtl_query_select(&query, RTL_MAIN_TABLE, "op_id awaited_op_id barrier api_id");
    rtl_query_select(&query, rtl_query_join(&query, "rocpd_op", "id", WAITER), "start");
    rtl_query_select(&query, rtl_query_join(&query, "rocpd_op", "id", AWAITED), "start");
    return rtl_query_run(&query, rpd->trace->path, take_wait, rpd->trace, err);
}
