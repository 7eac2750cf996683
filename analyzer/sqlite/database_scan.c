/* Reading a database's tables by column name, whichever columns this release of a tool wrote. */
#include "sqlite/database.h"
#include "text/letters.h"

sqlite3_stmt *rtl_database_prepare(const struct rtl_database *database, char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (sql)
        sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

int rtl_database_find_number(const struct rtl_database *database, char *sql, int64_t *number)
{
    sqlite3_stmt *search = rtl_database_prepare(database, sql);
    const int status = search ? sqlite3_step(search) : SQLITE_ERROR;
    if (status == SQLITE_ROW && number)
        *number = sqlite3_column_int64(search, 0);
    sqlite3_finalize(search);
    return status;
}

sqlite3_stmt *rtl_database_select_all(const struct rtl_database *database, const char *table)
{
    return rtl_database_prepare(database, sqlite3_mprintf("SELECT * FROM \"%w\"", table));
}

const char *rtl_find_column(sqlite3_stmt *all, struct rtl_span name)
{
    for (int i = 0; i < sqlite3_column_count(all); i++) {
        const char *spelling = sqlite3_column_name(all, i);
        if (spelling && rtl_span_is_any_case(name, spelling))
            return spelling;
    }
    return NULL;
}

const char *rtl_choose_column(sqlite3_stmt *all, const char *choices, struct rtl_span *choice)
{
    const char *spelling = NULL;
    while (!spelling && rtl_next_alternative(&choices, choice))
        spelling = rtl_find_column(all, *choice);
    return spelling;
}

bool rtl_database_has_table(const struct rtl_database *database, const char *table)
{
    char *sql = sqlite3_mprintf(
        "SELECT 1 FROM sqlite_master WHERE type IN ('table', 'view') AND name = %Q COLLATE NOCASE",
        table);
    return rtl_database_find_number(database, sql, NULL) == SQLITE_ROW;
}

bool rtl_database_has_column(const struct rtl_database *database, const char *table,
                             const char *column)
{
    sqlite3_stmt *all = rtl_database_select_all(database, table);
    bool found = rtl_choose_column(all, column, &(struct rtl_span){0});
    sqlite3_finalize(all);
    return found;
}

static sqlite3_stmt *select_columns(const struct rtl_database *database, const char *table,
                                    const char *const *columns)
{
    sqlite3_stmt *all = rtl_database_select_all(database, table);
    if (!all)
        return NULL;
    sqlite3_str *sql = sqlite3_str_new(database->handle);
    for (size_t i = 0; columns[i]; i++) {
        const char *name = rtl_choose_column(all, columns[i], &(struct rtl_span){0});
        sqlite3_str_appendall(sql, i ? ", " : "SELECT ");
        if (name)
            sqlite3_str_appendf(sql, "\"%w\"", name);
        else
            sqlite3_str_appendall(sql, "NULL");
    }
    sqlite3_str_appendf(sql, " FROM \"%w\"", table);
    sqlite3_finalize(all);
    return rtl_database_prepare(database, sqlite3_str_finish(sql));
}

bool rtl_database_scan(const struct rtl_database *database, const char *table,
                       const char *const *columns, rtl_row_visitor *visit, void *context,
                       struct rtl_error *err)
{
    if (!rtl_database_has_table(database, table))
        return true;
    sqlite3_stmt *row = select_columns(database, table, columns);
    int status = SQLITE_ERROR;
    bool ok = true;
    while (row && ok && (status = sqlite3_step(row)) == SQLITE_ROW)
        ok = visit(context, row, err);
    if (ok && status != SQLITE_DONE)
        ok = rtl_database_fail(database, err);
    sqlite3_finalize(row);
    return ok || rtl_error_prefix(err, "table %s", table);
}

void rtl_find_rowids(const struct rtl_database *database, const char *table, int64_t ends[2])
{
    for (int i = 0; i < 2; i++) {
        ends[i] = 0;
        rtl_database_find_number(
            database, sqlite3_mprintf("SELECT %s(rowid) FROM \"%w\"", i ? "max" : "min", table),
            &ends[i]);
    }
}
