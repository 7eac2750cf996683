/* A database that is sound to SQLite, with any value in any cell. */
#include "targets.h"

#include "text/number.h"

#include <sqlite3.h>
#include <stdlib.h>

static void bind(sqlite3_stmt *update, struct rtl_span value)
{
    int64_t integer;
    if (rtl_parse_integer(value, &integer))
        sqlite3_bind_int64(update, 1, integer);
    else if (rtl_span_starts(value, "!"))
        sqlite3_bind_blob(update, 1, value.data + 1, (int)value.size - 1, SQLITE_STATIC);
    else if (value.size)
        sqlite3_bind_text(update, 1, value.data, (int)value.size, SQLITE_STATIC);
}

/* "TABLE COLUMN ROW VALUE". No value is NULL, and one after '!' is a blob. */
static void change_cell(sqlite3 *database, struct rtl_span line)
{
    const struct rtl_span table = rtl_span_take_until(&line, ' '),
                          column = rtl_span_take_until(&line, ' '),
                          row = rtl_span_take_until(&line, ' ');
    /* Rows are told by their value, as some tables have no rowid. */
    char *sql =
        sqlite3_mprintf("UPDATE OR REPLACE \"%.*w\" SET \"%.*w\" = ?1 WHERE \"%.*w\" IS "
                        "(SELECT \"%.*w\" FROM \"%.*w\" LIMIT 1 OFFSET %d)",
                        RTL_SPAN_ARGS(table), RTL_SPAN_ARGS(column), RTL_SPAN_ARGS(column),
                        RTL_SPAN_ARGS(column), RTL_SPAN_ARGS(table), row.size ? *row.data & 7 : 0);
    sqlite3_stmt *update;
    if (sqlite3_prepare_v2(database, sql, -1, &update, NULL) == SQLITE_OK) {
        bind(update, line);
        sqlite3_step(update);
    }
    sqlite3_finalize(update);
    sqlite3_free(sql);
}

/* The first line names the database, and each other one changes it. */
void fuzz_rows(struct rtl_span bytes)
{
    const size_t choice = bytes.size;
    const char *sound = fuzz_database(rtl_span_take_until(&bytes, '\n'));
    if (!sound)
        return;
    const char *path = fuzz_file("rows", (struct rtl_span){0});
    sqlite3 *from, *to;
    if (sqlite3_open_v2(sound, &from, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
        sqlite3_open(path, &to) != SQLITE_OK)
        abort();
    sqlite3_exec(to, "PRAGMA synchronous = OFF; PRAGMA ignore_check_constraints = ON", NULL, NULL,
                 NULL);
    sqlite3_backup *copy = sqlite3_backup_init(to, "main", from, "main");
    if (sqlite3_backup_step(copy, -1) != SQLITE_DONE || sqlite3_backup_finish(copy) != SQLITE_OK)
        abort();
    sqlite3_exec(to, "BEGIN", NULL, NULL, NULL);
    while (bytes.size)
        change_cell(to, rtl_span_take_until(&bytes, '\n'));
    sqlite3_exec(to, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(from);
    sqlite3_close(to);
    fuzz_trace_file(path, choice);
}
