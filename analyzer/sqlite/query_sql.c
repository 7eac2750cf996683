/* Running a query as SQL. */
#include "sqlite/query.h"

struct asking {
    struct rtl_query_run *run;
    uint64_t rows_to_skip;
};

static void append_column(sqlite3_str *sql, int table, struct rtl_span name)
{
    if (table == RTL_NO_TABLE)
        sqlite3_str_appendall(sql, "NULL");
    else
        sqlite3_str_appendf(sql, "t%d.\"%.*s\"", table, (int)name.size, name.data);
}

/* Rows go to an aggregate function, which spares SQLite leaving and entering its loop for each.
 * With no index, they come in the order of the table's pages. */
static char *sql_of(const struct rtl_query *query)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (size_t i = 0; i < query->column_count; i++) {
        sqlite3_str_appendall(sql, i ? ", " : "SELECT rtl_row(");
        append_column(sql, query->columns[i].table, query->columns[i].name);
    }
    sqlite3_str_appendf(sql, ") FROM \"%w\" t0 NOT INDEXED", query->tables[RTL_MAIN_TABLE].name);
    for (int i = 1; i < (int)query->table_count; i++) {
        const struct rtl_query_table *table = &query->tables[i];
        const struct rtl_query_column *reference = &query->columns[table->reference];
        sqlite3_str_appendf(sql, " LEFT JOIN \"%w\" t%d ON ", table->name, i);
        append_column(sql, i, table->key);
        sqlite3_str_appendall(sql, " = ");
        append_column(sql, reference->table, reference->name);
    }
    sqlite3_str_appendall(sql, " WHERE 1");
    if (query->first_rowid)
        sqlite3_str_appendf(sql, " AND t0.rowid >= %lld", (long long)query->first_rowid);
    if (query->last_rowid)
        sqlite3_str_appendf(sql, " AND t0.rowid <= %lld", (long long)query->last_rowid);
    if (query->filter.test != RTL_ANY_ROW) {
        const struct rtl_query_column *column = &query->columns[query->filter.column];
        sqlite3_str_appendall(sql, " AND ");
        append_column(sql, column->table, column->name);
        sqlite3_str_appendf(sql, " IS %s%lld", query->filter.test == RTL_IS_NOT ? "NOT " : "",
                            (long long)query->filter.value);
    }
    return sqlite3_str_finish(sql);
}

static void take_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    struct asking *asking = sqlite3_user_data(call);
    struct rtl_field row[RTL_QUERY_COLUMNS];
    if (asking->rows_to_skip) {
        asking->rows_to_skip--;
        return;
    }
    for (int i = 0; i < count; i++) {
        const struct rtl_query_column *column = &asking->run->query->columns[i];
        const int type =
            column->table == RTL_NO_TABLE ? SQLITE_NULL : sqlite3_value_type(values[i]);
        row[i].is_integer = type == SQLITE_INTEGER;
        if (column->is_text) {
            const char *text = (const char *)sqlite3_value_text(values[i]);
            row[i].text = text ? text : "";
        } else {
            row[i].integer = type == SQLITE_NULL ? 0 : sqlite3_value_int64(values[i]);
        }
    }
    if (!rtl_query_visit(asking->run, row))
        sqlite3_result_error(call, "stopped", -1);
}

static void finish_rows(sqlite3_context *call)
{
    sqlite3_result_null(call);
}

bool rtl_query_ask_sqlite(struct rtl_query_run *run)
{
    const struct rtl_database *database = run->query->database;
    struct asking asking = {run, run->rows};
    char *sql = sql_of(run->query);
    if (!sql) {
        run->stopped = true;
        return rtl_fail_memory(run->err);
    }
    const bool ok =
        sqlite3_create_function(database->handle, "rtl_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &asking, NULL, take_row, finish_rows) == SQLITE_OK &&
        sqlite3_exec(database->handle, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(sql);
    return ok;
}
