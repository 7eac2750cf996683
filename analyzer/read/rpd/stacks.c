/* The call sites of API rows: from our tables, or from RPD's rows for each frame of each call. */
#include "model/locations.h"
#include "read/rpd/rpd.h"

static bool run(struct rpd *rpd, const char *sql, void (*take)(void *context, sqlite3_stmt *row),
                void *context, struct rtl_error *err)
{
    sqlite3_stmt *row = rtl_database_prepare(rpd->database, sqlite3_mprintf("%s", sql));
    int status = SQLITE_ERROR;
    while (row && !rpd->trace->out_of_memory && (status = sqlite3_step(row)) == SQLITE_ROW)
        take(context, row);
    const bool ok =
        rpd->trace->out_of_memory
            ? rtl_fail_memory(err)
            : status == SQLITE_DONE || rtl_database_fail_in(rpd->database, rpd->trace->path, err);
    sqlite3_finalize(row);
    return ok;
}

static void take_frame(void *context, sqlite3_stmt *row)
{
    struct rpd *rpd = context;
    const rtl_str name = rpd_string(rpd, &rpd->names, sqlite3_column_int64(row, 1));
    uint64_t *innermost = rtl_map_at(&rpd->stacks, (uint64_t)sqlite3_column_int64(row, 0));
    rpd->trace->out_of_memory |= !innermost;
    if (innermost)
        *innermost = rtl_trace_frame(rpd->trace, rtl_add_named_location(rpd->trace, name),
                                     (uint32_t)*innermost);
}

bool rpd_load_stacks(struct rpd *rpd, struct rtl_error *err)
{
    if (rpd->has_loaded_stacks)
        return true;
    rpd->has_loaded_stacks = true;
    /* Depth 0 is the innermost frame, and a frame needs its caller first. */
    if (!rtl_database_has_table(rpd->database, "rtl_site"))
        return !rtl_database_has_column(rpd->database, "rocpd_stackframe", "api_ptr_id") ||
               run(rpd,
                   "SELECT api_ptr_id, name_id FROM rocpd_stackframe ORDER BY api_ptr_id, depth "
                   "DESC",
                   take_frame, rpd, err);
    bool ok = true;
    for (rpd->sites.trace = rpd->trace; ok && rpd->sites.table < RPD_SITE_TABLES;
         rpd->sites.table++)
        ok = run(rpd, rpd_site_queries[rpd->sites.table], rpd_take_site_row, &rpd->sites, err);
    return ok;
}

void rpd_select_site(struct rpd *rpd, struct rtl_query *query, int calls, size_t api_id)
{
    if (calls == RTL_NO_TABLE || !rtl_database_has_table(rpd->database, "rtl_site"))
        rtl_query_select(query, RTL_NO_TABLE, "site_id");
    else if (rtl_database_has_column(rpd->database, rpd->tables->calls, "rtl_site_id"))
        rtl_query_select(query, calls, "rtl_site_id");
    else
        rtl_query_select(query, rtl_query_join(query, "rtl_api_site", "api_id", api_id), "site_id");
}

uint32_t rpd_site_of(struct rpd *rpd, int64_t api_id, int64_t site_id)
{
    if (!rpd->stacks.count)
        return (uint32_t)rtl_map_get(&rpd->sites.indexes[RPD_SITES], (uint64_t)site_id);
    return rtl_trace_site(rpd->trace, &(struct rtl_site){.frame = (uint32_t)rtl_map_get(
                                                             &rpd->stacks, (uint64_t)api_id)});
}
