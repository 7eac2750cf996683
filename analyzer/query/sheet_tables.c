/* A report's sheet as a table in memory, with the rows of every trace. */
#include "query/internal.h"

#include "model/cell.h"

static int run_text(sqlite3 *database, char *text)
{
    const int status = text ? sqlite3_exec(database, text, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(text);
    return status;
}

/* SQL's names ignore case, so one that repeats another, or `run`, gets "_". The caller frees it. */
static char *name_of(const struct rtl_table *sheet, size_t column)
{
    const char *name = sheet->columns.items[column].name;
    int repeats = sqlite3_stricmp(name, "run") == 0;
    for (size_t i = 0; i < column; i++)
        repeats += sqlite3_stricmp(name, sheet->columns.items[i].name) == 0;
    return sqlite3_mprintf("\"%w%.*s\"", name, repeats, "________");
}

static int bind_cell(sqlite3_stmt *insert, const struct rtl_table *sheet, size_t row, size_t column)
{
    const struct rtl_column *kind = &sheet->columns.items[column];
    const struct rtl_cell *cell = &rtl_table_row(sheet, row)[column];
    const int place = (int)column + 2;
    rtl_cell_buffer buffer;
    if (cell->type == RTL_CELL_EMPTY)
        return sqlite3_bind_null(insert, place);
    if (!rtl_cell_is_number(kind, cell))
        return sqlite3_bind_text(insert, place, rtl_cell_exact(sheet, column, cell, buffer), -1,
                                 SQLITE_TRANSIENT);
    return rtl_cell_is_whole(kind, cell)
               ? sqlite3_bind_int64(insert, place, cell->integer)
               : sqlite3_bind_double(insert, place, rtl_cell_number(kind, cell));
}

/* A column that an earlier trace's sheet had too cannot be added again, which does no harm. */
static int add_rows(sqlite3 *database, const struct rtl_table *sheet, const char *run)
{
    sqlite3_str *text = sqlite3_str_new(database);
    sqlite3_stmt *insert = NULL;
    int status =
        run_text(database, sqlite3_mprintf("CREATE TABLE IF NOT EXISTS \"%w\" (run)", sheet->name));
    sqlite3_str_appendf(text, "INSERT INTO \"%w\" (run", sheet->name);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        char *name = name_of(sheet, i);
        status = name ? status : SQLITE_NOMEM;
        run_text(database, sqlite3_mprintf("ALTER TABLE \"%w\" ADD %s", sheet->name, name));
        sqlite3_str_appendf(text, ", %z", name);
    }
    for (size_t i = 0; i <= sheet->columns.count; i++)
        sqlite3_str_appendall(text, i ? ", ?" : ") VALUES (?");
    sqlite3_str_appendall(text, ")");
    char *statement = sqlite3_str_finish(text);
    status = status      ? status
             : statement ? sqlite3_prepare_v2(database, statement, -1, &insert, NULL)
                         : SQLITE_NOMEM;
    status = status ? status : sqlite3_bind_text(insert, 1, run, -1, SQLITE_STATIC);
    for (size_t row = 0; !status && row < rtl_table_rows(sheet); row++) {
        for (size_t column = 0; !status && column < sheet->columns.count; column++)
            status = bind_cell(insert, sheet, row, column);
        if (!status) {
            sqlite3_step(insert);
            status = sqlite3_reset(insert);
        }
    }
    sqlite3_finalize(insert);
    sqlite3_free(statement);
    return status;
}

bool sql_add_sheet(struct rtl_sql *sql, const char *name, bool *is_found, struct rtl_error *err)
{
    bool ok =
        run_text(sql->database, sqlite3_mprintf("BEGIN")) == SQLITE_OK || rtl_fail_memory(err);
    for (size_t i = 0; ok && i < sql->sources.count; i++) {
        struct rtl_book book = {0};
        const struct rtl_table *sheet = NULL;
        ok = sql->sources.add_sheets(sql->sources.traces[i], name, &book, err);
        for (size_t at = book.tables.count; ok && at--;)
            sheet = sqlite3_stricmp(book.tables.items[at]->name, name) == 0 ? book.tables.items[at]
                                                                            : sheet;
        const int status =
            sheet ? add_rows(sql->database, sheet, sql->sources.traces[i]->path) : SQLITE_OK;
        ok =
            ok && (status == SQLITE_OK || rtl_fail(err, "%.80s: %s", name, sqlite3_errstr(status)));
        *is_found |= sheet != NULL;
        rtl_book_free(&book);
    }
    return (run_text(sql->database, sqlite3_mprintf(ok ? "COMMIT" : "ROLLBACK")) == SQLITE_OK ||
            !ok || rtl_fail_memory(err)) &&
           ok;
}
