/* Runs a user's SQL, in a database in memory that it can only read. */
#include "query/internal.h"

#include "base/span.h"

#include <stdio.h>

#define NO_TABLE "no such table: "

static int allow_reading(void *context, int action, const char *first, const char *second,
                         const char *database, const char *trigger)
{
    (void)context, (void)database, (void)trigger;
    if (action == SQLITE_FUNCTION)
        return sqlite3_stricmp(second, "load_extension") &&
                       sqlite3_stricmp(second, "fts3_tokenizer")
                   ? SQLITE_OK
                   : SQLITE_DENY;
    /* SQLite asks this when a virtual table declares its columns. */
    if (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0)
        return SQLITE_OK;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

bool rtl_sql_open(const struct rtl_sql_sources *sources, struct rtl_sql **opened,
                  struct rtl_error *err)
{
    struct rtl_sql *sql = *opened = calloc(1, sizeof *sql);
    bool ok =
        sql && (sql->datasets = (struct rtl_dataset **)calloc(sources->count + 1, sizeof(void *)));
    if (ok)
        sql->sources = *sources;
    for (size_t i = 0; ok && i < sources->count; i++)
        ok = (sql->datasets[i] =
                  rtl_dataset_create(sources->traces[i], sources->traces[i]->path)) != NULL;
    ok = ok &&
         sqlite3_open_v2(":memory:", &sql->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                         NULL) == SQLITE_OK &&
         sql_add_event_tables(sql) == SQLITE_OK && sql_add_functions(sql->database) == SQLITE_OK;
    if (!ok)
        return rtl_fail_memory(err);
    sqlite3_limit(sql->database, SQLITE_LIMIT_ATTACHED, 0);
    /* Or a misspelt "Column (ms)" would be a text, and its sum 0. */
    sqlite3_db_config(sql->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    return true;
}

void rtl_sql_close(struct rtl_sql *sql)
{
    if (!sql)
        return;
    sqlite3_close(sql->database);
    for (size_t i = 0; i < sql->sources.count; i++)
        rtl_dataset_destroy(sql->datasets[i]);
    for (struct joint_table *table = sql->tables; table < sql->tables + RTL_RELATIONS; table++)
        for (size_t i = 0; i < RTL_ATTRIBUTES; i++) {
            free(table->values[i]);
            free(table->indexes[i]);
        }
    rtl_strtab_free(&sql->strings);
    free((void *)sql->datasets);
    free(sql);
}

static bool refuse_writing(struct rtl_error *err)
{
    return rtl_fail(err, "a query can only read; begin it with SELECT or WITH");
}

/* A sheet is made when a statement is first found to name it. */
static bool prepare(struct rtl_sql *sql, const char **text, sqlite3_stmt **statement,
                    struct rtl_error *err)
{
    for (char name[128] = "", earlier[sizeof name];;) {
        sqlite3_set_authorizer(sql->database, allow_reading, NULL);
        const char *rest;
        const int status = sqlite3_prepare_v2(sql->database, *text, -1, statement, &rest);
        const char *message = sqlite3_errmsg(sql->database);
        if (status == SQLITE_OK) {
            *text = rest;
            return sqlite3_stmt_readonly(*statement) || refuse_writing(err);
        }
        if (status == SQLITE_AUTH || strstr(message, "may not be"))
            return refuse_writing(err);
        if (!rtl_span_starts(rtl_span_of(message), NO_TABLE))
            return rtl_fail(err, "the query fails: %s%s", message,
                            strstr(message, "no such column")
                                ? "; --schema lists them, and a text goes in 'single quotes'"
                                : "");
        bool is_found = false;
        memcpy(earlier, name, sizeof name);
        snprintf(name, sizeof name, "%s", message + strlen(NO_TABLE));
        sqlite3_set_authorizer(sql->database, NULL, NULL);
        if (strcmp(name, earlier) != 0 && !sql_add_sheet(sql, name, &is_found, err))
            return false;
        if (!is_found)
            return rtl_fail(
                err,
                "the query fails: there is no table '%s', and the trace has no such sheet; "
                "--schema lists the tables",
                name);
    }
}

/* A column is of text if any of its values is. */
static void add_row(struct rtl_table *table, sqlite3_stmt *statement)
{
    for (int i = 0; i < (int)table->columns.count; i++)
        switch (sqlite3_column_type(statement, i)) {
        case SQLITE_NULL:
            rtl_table_empty(table);
            break;
        case SQLITE_INTEGER:
            rtl_table_integer(table, sqlite3_column_int64(statement, i));
            break;
        case SQLITE_FLOAT:
            rtl_table_real(table, sqlite3_column_double(statement, i));
            break;
        default:
            table->columns.items[i].type = RTL_COL_TEXT;
            const char *text = (const char *)sqlite3_column_text(statement, i);
            rtl_table_text(table, text ? text : "");
        }
}

/* The length of the quoted text or comment that `rest` begins with, or else 1. */
static size_t quoted_length(struct rtl_span rest)
{
    static const struct {
        const char *open, *close;
    } quotes[] = {{"'", "'"}, {"\"", "\""}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}};
    for (size_t i = 0; i < RTL_COUNT(quotes); i++)
        if (rtl_span_starts(rest, quotes[i].open)) {
            const char *close = strstr(rest.data + strlen(quotes[i].open), quotes[i].close);
            return close ? (size_t)(close - rest.data) + strlen(quotes[i].close) : rest.size;
        }
    return 1;
}

/* Web pages put in non-breaking spaces, which SQLite takes for letters. */
static void make_spaces_plain(char *text)
{
    const char *end = text + strlen(text);
    for (char *at = text; at < end; at += quoted_length(rtl_span_between(at, end)))
        if (rtl_span_starts(rtl_span_between(at, end), "\u00a0"))
            at[0] = at[1] = ' ';
}

bool rtl_sql_run(struct rtl_sql *sql, const char *typed, struct rtl_book *book,
                 struct rtl_error *err)
{
    char *plain = rtl_arena_copy(&book->arena, typed, strlen(typed));
    if (!plain)
        return rtl_fail_memory(err);
    make_spaces_plain(plain);
    const char *text = plain;
    sqlite3_stmt *statement = NULL, *another = NULL;
    bool ok =
        prepare(sql, &text, &statement, err) &&
        (statement || rtl_fail(err, "the query is empty")) &&
        ((sqlite3_prepare_v2(sql->database, text, -1, &another, NULL) == SQLITE_OK && !another) ||
         rtl_fail(err, "a query is one statement; join several with WITH or UNION ALL"));
    struct rtl_table *table = ok ? rtl_book_add(book, "result", NULL, 0) : NULL;
    for (int i = 0; table && i < sqlite3_column_count(statement); i++) {
        const struct rtl_column column = {sqlite3_column_name(statement, i), RTL_COL_REAL, NULL};
        table->out_of_memory |= !column.name;
        rtl_table_add_columns(table, &column, column.name != NULL);
    }
    int status = SQLITE_DONE;
    while (table && !table->out_of_memory && (status = sqlite3_step(statement)) == SQLITE_ROW)
        add_row(table, statement);
    ok = ok && rtl_book_check(book, err) &&
         (status == SQLITE_DONE || rtl_fail(err, "%s", sqlite3_errmsg(sql->database)));
    sqlite3_finalize(statement);
    sqlite3_finalize(another);
    return ok;
}

bool rtl_sql_is_complete(const char *text)
{
    return sqlite3_complete(text) == 1;
}
