/* Gathers rows of integers, and inserts many with one statement. */
#include "export/rpd/inserter.h"

#include <stdlib.h>
#include <string.h>

#define COLUMNS "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t"

struct source {
    sqlite3_vtab base;
    const struct rtl_inserter *inserter;
};

struct cursor {
    sqlite3_vtab_cursor base;
    const int64_t *row, *end;
    int columns;
};

static int connect_source(sqlite3 *db, void *inserter, int count, const char *const *words,
                          sqlite3_vtab **made, char **message)
{
    (void)count, (void)words, (void)message;
    const int status = sqlite3_declare_vtab(db, "CREATE TABLE x (" COLUMNS ")");
    struct source *source = status == SQLITE_OK ? calloc(1, sizeof *source) : NULL;
    if (!source)
        return status == SQLITE_OK ? SQLITE_NOMEM : status;
    source->inserter = inserter;
    *made = &source->base;
    return SQLITE_OK;
}

static int disconnect_source(sqlite3_vtab *source)
{
    free(source);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *source, sqlite3_index_info *index)
{
    (void)source, (void)index;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *source, sqlite3_vtab_cursor **made)
{
    (void)source;
    struct cursor *cursor = calloc(1, sizeof *cursor);
    *made = (sqlite3_vtab_cursor *)cursor;
    return *made ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *name, int count,
                 sqlite3_value **values)
{
    (void)number, (void)name, (void)count, (void)values;
    struct cursor *cursor = (struct cursor *)base;
    const struct rtl_inserter *inserter = ((struct source *)base->pVtab)->inserter;
    cursor->columns = inserter->columns;
    cursor->row = inserter->values;
    cursor->end = inserter->values + (size_t)inserter->rows * inserter->columns;
    return SQLITE_OK;
}

static int step(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    cursor->row += cursor->columns;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->row == cursor->end;
}

static int give_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const int64_t value = ((struct cursor *)base)->row[column];
    if (value == RTL_INSERT_NULL)
        sqlite3_result_null(context);
    else
        sqlite3_result_int64(context, value);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = connect_source,
    .xDisconnect = disconnect_source,
    .xBestIndex = plan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start,
    .xNext = step,
    .xEof = is_at_end,
    .xColumn = give_value,
};

int rtl_inserter_open(struct rtl_inserter *inserter, sqlite3 *db, const char *target,
                      const char *selection, int columns)
{
    char name[32];
    sqlite3_snprintf(sizeof name, name, "rows_%p", (void *)inserter);
    /* With OR IGNORE, SQLite needs no journal for the statement. */
    char *sql = sqlite3_mprintf("INSERT OR IGNORE INTO %s SELECT %.*s FROM %s", target,
                                selection ? (int)strlen(selection) : 2 * columns - 1,
                                selection ? selection : COLUMNS, name);
    int status = sql ? sqlite3_create_module(db, name, &module, inserter) : SQLITE_NOMEM;
    if (status == SQLITE_OK)
        status =
            sqlite3_prepare_v3(db, sql, -1, SQLITE_PREPARE_PERSISTENT, &inserter->statement, NULL);
    inserter->columns = columns;
    sqlite3_free(sql);
    return status;
}

int rtl_inserter_add(struct rtl_inserter *inserter, const int64_t *row)
{
    int64_t *values = inserter->values + (size_t)inserter->rows * inserter->columns;
    memcpy(values, row, inserter->columns * sizeof *row);
    /* Left to choose the id, SQLite appends the row and skips its search for a clash. */
    if (inserter->next_id && row[0] == inserter->next_id)
        values[0] = RTL_INSERT_NULL;
    if (inserter->next_id && row[0] >= inserter->next_id)
        inserter->next_id = row[0] < INT64_MAX - 1 ? row[0] + 1 : 0;
    return ++inserter->rows < RTL_INSERT_ROWS ? SQLITE_OK : rtl_inserter_flush(inserter);
}

int rtl_inserter_flush(struct rtl_inserter *inserter)
{
    if (!inserter->rows)
        return SQLITE_OK;
    sqlite3_step(inserter->statement);
    inserter->rows = 0;
    return sqlite3_reset(inserter->statement);
}

void rtl_inserter_close(struct rtl_inserter *inserter)
{
    sqlite3_finalize(inserter->statement);
}
