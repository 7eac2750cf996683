/* What the numbers in a row stand for. */
#include "read/rpd/rpd.h"

/* Texts with a request's id are used once each, in order; a search for each would cost the most. */
enum { MANY_STRINGS = 4096, READ_AHEAD = 255 };

static void fetch_strings(struct rpd *rpd, struct rpd_strings *strings, int64_t id)
{
    if (!strings->lookup)
        strings->lookup = rtl_database_prepare(
            rpd->database,
            sqlite3_mprintf("SELECT id, string FROM %s WHERE id BETWEEN ?1 AND ?1 + ?2",
                            strings->table));
    int status = strings->lookup ? sqlite3_bind_int64(strings->lookup, 1, id) : SQLITE_ERROR;
    if (status == SQLITE_OK)
        status = sqlite3_bind_int(strings->lookup, 2,
                                  strings->known.count < MANY_STRINGS ? 0 : READ_AHEAD);
    while ((status == SQLITE_OK || status == SQLITE_ROW) &&
           (status = sqlite3_step(strings->lookup)) == SQLITE_ROW) {
        uint64_t *text =
            rtl_map_at(&strings->known, (uint64_t)sqlite3_column_int64(strings->lookup, 0));
        rpd->trace->out_of_memory |= !text;
        if (!text || (*text && rtl_map_find(&strings->known, (uint64_t)id)))
            break;
        *text = rtl_trace_string(rpd->trace, rtl_row_text(strings->lookup, 1).data);
    }
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        rtl_trace_warn(rpd->trace, "some names are missing, because %s cannot be read: %s",
                       strings->table, sqlite3_errstr(status));
    sqlite3_reset(strings->lookup);
}

rtl_str rpd_string(struct rpd *rpd, struct rpd_strings *strings, int64_t id)
{
    const uint64_t *known = rtl_map_find(&strings->known, (uint64_t)id);
    if (known)
        return (rtl_str)*known;
    fetch_strings(rpd, strings, id);
    known = rtl_map_at(&strings->known, (uint64_t)id);
    rpd->trace->out_of_memory |= !known;
    return known ? (rtl_str)*known : 0;
}

void rpd_strings_free(struct rpd_strings *strings)
{
    sqlite3_finalize(strings->lookup);
    rtl_map_free(&strings->known);
}

bool rpd_times_possible(struct rpd *rpd, int64_t start_ns, int64_t end_ns, bool first_look)
{
    if (!rpd_is_unstamped(start_ns, end_ns) && rtl_times_possible(start_ns, end_ns))
        return true;
    if (first_look)
        rtl_trace_count_flaw(rpd->trace, &rtl_impossible_times, 1);
    return false;
}

/* The search reads every string, and each pass over the trace asks again. */
int rpd_find_string(struct rpd *rpd, const char *pattern, int64_t *id)
{
    const uint64_t *known = rtl_map_find(&rpd->found_strings, (uintptr_t)pattern);
    int64_t found = known ? (int64_t)*known : RTL_UNKNOWN;
    if (!known) {
        const int status = rtl_database_find_number(
            rpd->database,
            sqlite3_mprintf("SELECT id FROM rocpd_string WHERE string GLOB %Q", pattern), &found);
        if (status != SQLITE_ROW && status != SQLITE_DONE)
            return status;
        rpd->trace->out_of_memory |=
            !rtl_map_put(&rpd->found_strings, (uintptr_t)pattern, (uint64_t)found);
    }
    if (id)
        *id = found;
    return found == RTL_UNKNOWN ? SQLITE_DONE : SQLITE_ROW;
}
