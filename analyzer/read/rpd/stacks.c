/* The call stacks of API rows. */
#include "read/rpd/rpd.h"

bool rpd_load_stacks(struct rpd *rpd, struct rtl_error *err)
{
    if (rpd->has_loaded_stacks ||
        !rtl_database_has_column(rpd->database, "rocpd_stackframe", "api_ptr_id"))
        return true;
    rpd->has_loaded_stacks = true;
    /* Depth 0 is the innermost frame, and a frame needs its caller first. */
    sqlite3_stmt *row = rtl_database_prepare(
        rpd->database,
        sqlite3_mprintf(
            "SELECT api_ptr_id, name_id FROM rocpd_stackframe ORDER BY api_ptr_id, depth DESC"));
    int status = SQLITE_ERROR;
    while (row && !rpd->trace->out_of_memory && (status = sqlite3_step(row)) == SQLITE_ROW) {
        const rtl_str name = rpd_string(rpd, &rpd->names, sqlite3_column_int64(row, 1));
        uint64_t *innermost = rtl_map_at(&rpd->stacks, (uint64_t)sqlite3_column_int64(row, 0));
        rpd->trace->out_of_memory |= !innermost;
        if (innermost)
            *innermost =
                rtl_trace_frame(rpd->trace, &(struct rtl_frame){name, (uint32_t)*innermost});
    }
    const bool ok =
        rpd->trace->out_of_memory
            ? rtl_fail_memory(err)
            : status == SQLITE_DONE || rtl_database_fail_in(rpd->database, rpd->trace->path, err);
    sqlite3_finalize(row);
    return ok;
}
