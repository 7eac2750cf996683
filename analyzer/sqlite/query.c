/* Every row of a big table, with the rows of other tables that it refers to. */
#include "sqlite/query.h"

#include <assert.h>

struct rtl_query rtl_query_of(const struct rtl_database *database, const char *table)
{
    return (struct rtl_query){.database = database, .tables = {{.name = table}}, .table_count = 1};
}

int rtl_query_join(struct rtl_query *query, const char *table, const char *key, size_t reference)
{
    assert(query->table_count < RTL_QUERY_TABLES && reference < query->column_count);
    if (query->columns[reference].table == RTL_NO_TABLE)
        return RTL_NO_TABLE;
    sqlite3_stmt *all = rtl_database_select_all(query->database, table);
    struct rtl_span choice;
    const bool has_key = rtl_choose_column(all, key, &choice);
    sqlite3_finalize(all);
    if (!has_key)
        return RTL_NO_TABLE;
    query->tables[query->table_count] = (struct rtl_query_table){table, choice, reference, NULL};
    return (int)query->table_count++;
}

static void select_as(struct rtl_query *query, int table, const char *names, bool is_text)
{
    sqlite3_stmt *all = table == RTL_NO_TABLE
                            ? NULL
                            : rtl_database_select_all(query->database, query->tables[table].name);
    while (*names) {
        const struct rtl_span name = {names, strcspn(names, " ")};
        const bool exists = rtl_find_column(all, name);
        assert(query->column_count < RTL_QUERY_COLUMNS);
        query->columns[query->column_count++] =
            (struct rtl_query_column){name, exists ? table : RTL_NO_TABLE, is_text};
        names += name.size + (names[name.size] == ' ');
    }
    sqlite3_finalize(all);
}

void rtl_query_select(struct rtl_query *query, int table, const char *names)
{
    select_as(query, table, names, false);
}

void rtl_query_select_text(struct rtl_query *query, int table, const char *names)
{
    select_as(query, table, names, true);
}

void rtl_query_filter(struct rtl_query *query, size_t column, enum rtl_query_test test,
                      int64_t value)
{
    query->filter = (struct rtl_query_filter){test, column, value};
}

bool rtl_query_run(const struct rtl_query *query, const char *path, rtl_field_visitor *visit,
                   void *context, struct rtl_error *err)
{
    struct rtl_query_run run = {.query = query, .visit = visit, .context = context, .err = err};
    return rtl_query_read_pages(&run) || (!run.stopped && rtl_query_ask_sqlite(&run)) ||
           (!run.stopped && rtl_database_fail_in(query->database, path, err));
}
