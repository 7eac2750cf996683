/* Where a finished database goes, and whether it takes the place of an older one. */
#include "launch/placement.h"

#include "command.h"

#include <sqlite3.h>

static void run_query(const char *database, const char *sql, sqlite3_callback take, void *context)
{
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(database, &db, SQLITE_OPEN_READONLY, "unix-none") == SQLITE_OK)
        sqlite3_exec(db, sql, take, context, NULL);
    sqlite3_close(db);
}

static int note_row(void *has_row, int count, char **cells, char **names)
{
    (void)count, (void)cells, (void)names;
    *(bool *)has_row = true;
    return 0;
}

bool placement_is_empty(const char *database)
{
    bool is_empty = false;
    run_query(database,
              "SELECT 1 WHERE NOT (EXISTS (SELECT 1 FROM rocpd_op) OR EXISTS (SELECT 1 FROM "
              "rocpd_api) OR EXISTS (SELECT 1 FROM rtl_incident) OR EXISTS (SELECT 1 FROM rtl_lost "
              "WHERE cause != 'filter'))",
              note_row, &is_empty);
    return is_empty;
}

static int say_note(void *context, int count, char **cells, char **names)
{
    (void)context, (void)count, (void)names;
    cli_say("Note: %s", cells[0] ? cells[0] : "");
    return 0;
}

void placement_say_left(const char *older, const char *empty_database)
{
    cli_say("nothing was recorded, so nothing was written; %s is from an earlier run", older);
    if (empty_database)
        run_query(empty_database, "SELECT DISTINCT text FROM rtl_note", say_note, NULL);
}

bool placement_choose(void *naming, const char *finished, char path[PATH_MAX])
{
    char older[PATH_MAX];
    cli_step_aside(path, &rtl_exporter_rpd.kind, *(enum rtl_naming *)naming, NULL);
    const enum rtl_existing existing = rtl_classify_existing(path, &rtl_exporter_rpd.kind, older);
    if (existing == RTL_NO_FILE || existing == RTL_OTHER_FILE || !placement_is_empty(finished) ||
        placement_is_empty(path))
        return true;
    placement_say_left(path, finished);
    return false;
}
