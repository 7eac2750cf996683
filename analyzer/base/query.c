#include "base/query.h"

#include "base/letters.h"

#include <assert.h>
#include <stdio.h>

static bool has_column(const struct rtl_database *database, const char *table, struct rtl_span name)
{
    char text[64];
    snprintf(text, sizeof text, "%.*s", RTL_SPAN_ARGS(name));
    return rtl_database_has_column(database, table, text);
}

struct rtl_query rtl_query_of(const struct rtl_database *database, const char *table)
{
    return (struct rtl_query){.database = database, .tables = {{.name = table}}, .table_count = 1};
}

int rtl_query_join(struct rtl_query *query, const char *table, const char *key, size_t reference)
{
    assert(query->table_count < RTL_QUERY_TABLES && reference < query->column_count);
    if (query->columns[reference].table == RTL_NO_TABLE)
        return RTL_NO_TABLE;
    for (struct rtl_span choice; rtl_next_alternative(&key, &choice);)
        if (has_column(query->database, table, choice)) {
            query->tables[query->table_count] = (struct rtl_query_table){table, choice, reference};
            return (int)query->table_count++;
        }
    return RTL_NO_TABLE;
}

static void select_as(struct rtl_query *query, int table, const char *names, bool is_text)
{
    while (*names) {
        const struct rtl_span name = {names, strcspn(names, " ")};
        const bool exists =
            table != RTL_NO_TABLE && has_column(query->database, query->tables[table].name, name);
        assert(query->column_count < RTL_QUERY_COLUMNS);
        query->columns[query->column_count++] =
            (struct rtl_query_column){name, exists ? table : RTL_NO_TABLE, is_text};
        names += name.size + (names[name.size] == ' ');
    }
}

void rtl_query_select(struct rtl_query *query, int table, const char *names)
{
    select_as(query, table, names, false);
}

void rtl_query_select_text(struct rtl_query *query, int table, const char *names)
{
    select_as(query, table, names, true);
}

void rtl_query_leave_out(struct rtl_query *query, size_t column, int64_t value)
{
    query->filter = query->columns[column].table == RTL_MAIN_TABLE ? column + 1 : 0;
    query->left_out = value;
}

bool rtl_query_run(const struct rtl_query *query, const char *path, rtl_field_visitor *visit,
                   void *context, struct rtl_error *err)
{
    struct rtl_query_run run = {.query = query, .visit = visit, .context = context, .err = err};
    return rtl_query_read_pages(&run) ||
           (!run.stopped &&
            (rtl_query_ask_sqlite(&run) || (!run.stopped && rtl_error_prefix(err, "%s", path))));
}
