/*
 * A SQLite file from anywhere, opened so that it is not changed, runs nothing and cannot keep a
 * query going for ever.
 */
#include "sqlite/database.h"

#include "io/draft.h"
#include "sqlite/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STEPS_PER_CHECK = 1 << 16,
    /* A scan of a real trace takes under one step a byte; these leave room for a hundred. */
    STEPS_PER_BYTE = 100,
    SPARE_STEPS = 20 << 20,
    LOCK_WAIT_MS = 3000,
    SUFFIX_ROOM = 32,
};

static const char magic[] = "SQLite format 3";
static const char *const side_files[] = {"-wal", "-journal", "-shm"};

bool rtl_is_database(struct rtl_span head)
{
    return head.size >= sizeof magic && memcmp(head.data, magic, sizeof magic) == 0;
}

static int64_t size_of(const char *path, const char *suffix)
{
    char name[PATH_MAX + SUFFIX_ROOM];
    struct stat status;
    snprintf(name, sizeof name, "%s%s", path, suffix);
    return stat(name, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

/* The size that the header promises, or 0 where a writer older than SQLite 3.7 left it stale. */
static int64_t promised_size(const uint8_t *header)
{
    if (rtl_get_u32(header + RTL_CHANGES_AT) != rtl_get_u32(header + RTL_COUNT_VALID_FOR_AT))
        return 0;
    return (int64_t)rtl_page_size(header) * rtl_get_u32(header + RTL_PAGE_COUNT_AT);
}

static int check_work(void *context)
{
    struct rtl_database *database = context;
    database->work_left -= STEPS_PER_CHECK;
    return database->work_left < 0;
}

static int authorize(void *context, int action, const char *a, const char *b, const char *c,
                     const char *view)
{
    (void)context, (void)a, (void)b, (void)c, (void)view;
    return action == SQLITE_RECURSIVE || action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

/* Opens `path` with URI `options` and reads the schema. Returns SQLite's status. */
static int open_handle(struct rtl_database *database, const char *path, const char *options)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "file:");
    for (const char *p = path; *p; p++)
        sqlite3_str_appendf(text, "%%%02x", (unsigned char)*p);
    sqlite3_str_appendf(text, "?%s", options);
    char *uri = sqlite3_str_finish(text);
    sqlite3_close(database->handle);
    database->handle = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int status = uri ? sqlite3_open_v2(uri, &database->handle, flags, NULL) : SQLITE_NOMEM;
    sqlite3_free(uri);
    if (status != SQLITE_OK)
        return status;
    sqlite3 *handle = database->handle;
    database->work_left =
        SPARE_STEPS + (size_of(path, "") + size_of(path, "-wal")) * STEPS_PER_BYTE;
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, (int)RTL_RECORD_LIMIT);
    sqlite3_progress_handler(handle, STEPS_PER_CHECK, check_work, database);
    sqlite3_set_authorizer(handle, authorize, NULL);
    sqlite3_busy_timeout(handle, LOCK_WAIT_MS);
    /* The open transaction gives every later query the same snapshot, and saves their locking. */
    return sqlite3_exec(handle,
                        "PRAGMA query_only=1; PRAGMA cell_size_check=1;"
                        "BEGIN; SELECT count(*) FROM sqlite_master",
                        NULL, NULL, NULL);
}

static bool save_input(struct rtl_input *input, const char *path, struct rtl_error *err)
{
    FILE *file = fopen(path, "wxe");
    bool read = true, written = file != NULL;
    while (read && written && input->pos < input->end) {
        struct rtl_span window = rtl_input_window(input);
        written = fwrite(window.data, 1, window.size, file) == window.size;
        input->pos = input->end;
        read = !written || rtl_input_need(input, 1, err);
    }
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        return rtl_fail(err, "cannot be copied to %s: %s; set TMPDIR to a folder with room", path,
                        strerror(errno));
    return read;
}

static bool save_side_file(const char *from, const char *to, const char *suffix,
                           struct rtl_error *err)
{
    char source[PATH_MAX + SUFFIX_ROOM], target[PATH_MAX + 2 * SUFFIX_ROOM];
    struct rtl_input *input = NULL;
    if (!from || size_of(from, suffix) == 0)
        return true;
    snprintf(source, sizeof source, "%s%s", from, suffix);
    snprintf(target, sizeof target, "%s%s", to, suffix);
    bool ok = rtl_input_open(source, &input, err) && save_input(input, target, err);
    rtl_input_close(input);
    return ok || rtl_error_prefix(err, "its %s file", suffix);
}

static bool check_size(const char *path, int64_t promised, struct rtl_error *err)
{
    int64_t size = size_of(path, "");
    if (size < promised && size_of(path, "-wal") == 0 && size_of(path, "-journal") == 0)
        return rtl_fail(err,
                        "the database is cut off: it has %" PRId64 " of its %" PRId64
                        " bytes; copy it again",
                        size, promised);
    return true;
}

/* The copy is unlinked as soon as it is open, so that nothing outlives the process. */
static bool open_copy(struct rtl_database *database, struct rtl_input *input, int64_t promised,
                      struct rtl_error *err)
{
    char folder[PATH_MAX], path[PATH_MAX + SUFFIX_ROOM], side[PATH_MAX + 2 * SUFFIX_ROOM];
    const char *temporary = rtl_temporary_folder();
    snprintf(folder, sizeof folder, "%s/rtl-XXXXXX", temporary);
    if (!mkdtemp(folder))
        return rtl_fail(err, "cannot be unpacked in %s: %s; set TMPDIR to a writable folder",
                        temporary, strerror(errno));
    snprintf(path, sizeof path, "%s/copy.db", folder);
    bool ok = save_input(input, path, err) && save_side_file(input->path, path, "-wal", err) &&
              save_side_file(input->path, path, "-journal", err) && check_size(path, promised, err);
    if (ok && open_handle(database, path, "mode=rw") != SQLITE_OK)
        ok = rtl_database_fail(database, err);
    for (size_t i = 0; i < sizeof side_files / sizeof *side_files; i++) {
        snprintf(side, sizeof side, "%s%s", path, side_files[i]);
        unlink(side);
    }
    unlink(path);
    rmdir(folder);
    return ok;
}

static bool open_database(struct rtl_database *database, struct rtl_input *input,
                          struct rtl_error *err)
{
    const char *path = input->path;
    if (rtl_input_window(input).size < RTL_FILE_HEADER_BYTES)
        return rtl_fail(err, "the database is cut off inside its header; copy it again");
    int64_t promised = promised_size((const uint8_t *)input->pos);
    bool wal = input->pos[RTL_WRITE_VERSION_AT] == 2;
    /* Replaying a log in place would write beside the user's file, if the folder allows it. */
    if (!path || size_of(path, "-wal") > 0)
        return open_copy(database, input, promised, err);
    if (!check_size(path, promised, err))
        return false;
    int status = open_handle(database, path, wal ? "mode=ro&immutable=1" : "mode=ro");
    if (status != SQLITE_OK && status != SQLITE_BUSY && size_of(path, "-journal") > 0)
        return open_copy(database, input, promised, err);
    if (status == SQLITE_IOERR) /* a network file system without locks */
        status = open_handle(database, path, "mode=ro&immutable=1");
    return status == SQLITE_OK || rtl_database_fail(database, err);
}

bool rtl_database_open(struct rtl_input *input, struct rtl_database **database,
                       struct rtl_error *err)
{
    *database = calloc(1, sizeof **database);
    if (!*database)
        return rtl_fail_memory(err);
    if (open_database(*database, input, err))
        return true;
    rtl_database_close(*database);
    *database = NULL;
    return false;
}

void rtl_database_close(struct rtl_database *database)
{
    if (database)
        sqlite3_close_v2(database->handle);
    free(database);
}

bool rtl_database_fail(const struct rtl_database *database, struct rtl_error *err)
{
    const char *message = sqlite3_errmsg(database->handle);
    int status = sqlite3_errcode(database->handle) & 0xff;
    if (status == SQLITE_INTERRUPT || status == SQLITE_AUTH || strstr(message, "not authorized"))
        return rtl_fail(err, "the database has a view that is recursive or does not end");
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
        return rtl_fail(err, "the database is damaged (%s); copy or record it again", message);
    if (status == SQLITE_BUSY)
        return rtl_fail(err, "another program is writing the database; try again when it is done");
    return rtl_fail(err, "the database cannot be read: %s", message);
}
