#include "export/rpd/writer.h"

#include "base/map.h"
#include "base/strtab.h"
#include "export/ids.h"
#include "export/rpd/inserter.h"
#include "rpd_schema.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_CACHE_BYTES = 16 << 20, TEXT_ENTRY_BYTES = 48, MOST_CLAIM_WORDS = 1 << 16 };
enum table { API, OP, LINK, KERNEL, COPY, TABLE_COUNT };

static const struct {
    const char *head, *row;
} inserts[TABLE_COUNT] = {
    /* With OR IGNORE, SQLite needs no journal for the statement, and can tell us of a clash. */
    [API] = {"INSERT OR IGNORE INTO rocpd_api", "(?,?,?,?,?,?,?,?,?,?)"},
    [OP] = {"INSERT OR IGNORE INTO rocpd_op", "(?,?,?,?,?,?,?,?,'',?,?)"},
    [LINK] = {"INSERT OR IGNORE INTO rocpd_api_ops", "(?,?,?)"},
    [KERNEL] = {"INSERT OR IGNORE INTO rocpd_kernelapi", "(?,ifnull(?,''),?,?,?,?,?,?,?,?,?,?)"},
    [COPY] = {"INSERT OR IGNORE INTO rocpd_copyapi",
              "(?,ifnull(?,''),?,ifnull(?,0),ifnull(?,0),?,printf('0x%x',?),printf('0x%x',?),?,?,0,"
              "0)"},
};

/* The API rows above `floor` that have been given details. Of the rest, only SQLite knows. */
struct claims {
    struct rtl_map ids;
    int64_t floor, highest;
};

struct rtl_rpd_writer {
    sqlite3 *db;
    bool failed, in_transaction;
    struct rtl_error failure;
    struct rtl_inserter inserters[TABLE_COUNT];
    struct claims claims[TABLE_COUNT];
    struct rtl_map statements;
    struct rtl_strtab texts;
    RTL_ARRAY(int64_t) text_ids; /* by the id in `texts` */
    size_t text_bytes;
    bool texts_loaded, knows_ids;
};

static bool check(struct rtl_rpd_writer *writer, int status)
{
    if (status != SQLITE_OK && !writer->failed) {
        int cause = (status & 0xff) == SQLITE_IOERR || (status & 0xff) == SQLITE_CANTOPEN
                        ? sqlite3_system_errno(writer->db)
                        : 0;
        writer->failed = true;
        rtl_error_set(&writer->failure, "%s", cause ? strerror(cause) : sqlite3_errstr(status));
    }
    return !writer->failed;
}

void rtl_rpd_fail_memory(struct rtl_rpd_writer *writer)
{
    check(writer, SQLITE_NOMEM);
}

static bool execute(struct rtl_rpd_writer *writer, const char *sql)
{
    return !writer->failed && check(writer, sqlite3_exec(writer->db, sql, NULL, NULL, NULL));
}

static bool is_ready(struct rtl_rpd_writer *writer)
{
    if (!writer->in_transaction)
        writer->in_transaction = execute(writer, "BEGIN");
    return !writer->failed;
}

static sqlite3_stmt *statement_for(struct rtl_rpd_writer *writer, const char *sql)
{
    if (!is_ready(writer))
        return NULL;
    uint64_t *slot = rtl_map_at(&writer->statements, (uintptr_t)sql);
    sqlite3_stmt *statement = slot ? (sqlite3_stmt *)(uintptr_t)*slot : NULL;
    if (!slot)
        rtl_rpd_fail_memory(writer);
    else if (!statement && check(writer, sqlite3_prepare_v2(writer->db, sql, -1, &statement, NULL)))
        *slot = (uintptr_t)statement;
    return statement;
}

static int64_t run_with(struct rtl_rpd_writer *writer, const char *sql, const char *types,
                        va_list values)
{
    sqlite3_stmt *statement = statement_for(writer, sql);
    if (!statement)
        return 0;
    for (int i = 0; types[i]; i++)
        if (types[i] == 't')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'd')
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        else if (types[i] == 'l')
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        else
            sqlite3_bind_int(statement, i + 1, va_arg(values, int));
    int64_t result = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    check(writer, sqlite3_reset(statement));
    return result;
}

void rtl_rpd_run(struct rtl_rpd_writer *writer, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    run_with(writer, sql, types, values);
    va_end(values);
}

int64_t rtl_rpd_number(struct rtl_rpd_writer *writer, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    int64_t result = run_with(writer, sql, types, values);
    va_end(values);
    return result;
}

void rtl_rpd_each(struct rtl_rpd_writer *writer, const char *sql, int64_t parameter,
                  void (*visit)(void *context, int64_t number, const char *text), void *context)
{
    sqlite3_stmt *statement = statement_for(writer, sql);
    if (statement && sqlite3_bind_parameter_count(statement))
        sqlite3_bind_int64(statement, 1, parameter);
    while (statement && sqlite3_step(statement) == SQLITE_ROW) {
        const char *text = (const char *)sqlite3_column_text(statement, 1);
        visit(context, sqlite3_column_int64(statement, 0), text ? text : "");
    }
    check(writer, sqlite3_reset(statement));
}

void rtl_rpd_set_metadata(struct rtl_rpd_writer *writer, const char *tag, const char *value)
{
    rtl_rpd_run(writer, "DELETE FROM rocpd_metadata WHERE tag = ?", "t", tag);
    rtl_rpd_run(writer, "INSERT INTO rocpd_metadata (tag, value) VALUES (?, ?)", "tt", tag, value);
}

static void forget_texts(struct rtl_rpd_writer *writer)
{
    rtl_strtab_free(&writer->texts);
    writer->texts = (struct rtl_strtab){0};
    writer->text_ids.count = writer->text_bytes = 0;
}

/* Where the text's id is kept, which holds 0 if the text is new. */
static int64_t *cached_id(struct rtl_rpd_writer *writer, const char *text, size_t size)
{
    rtl_str key;
    if (writer->text_bytes > TEXT_CACHE_BYTES)
        forget_texts(writer);
    if (!rtl_strtab_intern(&writer->texts, text, size, &key) ||
        !RTL_EXTEND(&writer->text_ids, (size_t)key + 1)) {
        rtl_rpd_fail_memory(writer);
        return NULL;
    }
    if (!writer->text_ids.items[key])
        writer->text_bytes += size + TEXT_ENTRY_BYTES;
    return &writer->text_ids.items[key];
}

static void cache_stored_text(void *writer, int64_t id, const char *text)
{
    int64_t *cached = cached_id(writer, text, strlen(text));
    if (cached)
        *cached = id;
}

int64_t rtl_rpd_text(struct rtl_rpd_writer *writer, const char *text, size_t size)
{
    if (!writer->texts_loaded)
        rtl_rpd_each(writer, "SELECT id, string FROM rocpd_string LIMIT 50000", 0,
                     cache_stored_text, writer);
    writer->texts_loaded = true;
    int64_t *id = size ? cached_id(writer, text, size) : NULL;
    if (!id)
        return RTL_RPD_EMPTY_TEXT;
    sqlite3_stmt *insert =
        *id ? NULL : statement_for(writer, "INSERT INTO rocpd_string (string) VALUES (?)");
    if (insert) {
        sqlite3_bind_text64(insert, 1, text, size, SQLITE_STATIC, SQLITE_UTF8);
        sqlite3_step(insert);
        check(writer, sqlite3_reset(insert));
        *id = sqlite3_last_insert_rowid(writer->db);
    }
    return *id;
}

static void forget_claims(struct claims *claims, int64_t floor)
{
    rtl_map_free(&claims->ids);
    *claims = (struct claims){.floor = floor, .highest = floor};
}

static void learn_ids(struct rtl_rpd_writer *writer)
{
    static const char *const queries[TABLE_COUNT] = {
        [API] = "SELECT max(id) FROM rocpd_api",
        [OP] = "SELECT max(id) FROM rocpd_op",
        [LINK] = "SELECT max(id) FROM rocpd_api_ops",
        [KERNEL] = "SELECT max(api_ptr_id) FROM rocpd_kernelapi",
        [COPY] = "SELECT max(api_ptr_id) FROM rocpd_copyapi"};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const int64_t highest = rtl_rpd_number(writer, queries[table], "");
        writer->inserters[table].next_id =
            highest >= 0 && highest < INT64_MAX - 1 ? highest + 1 : 0;
        forget_claims(&writer->claims[table], highest);
    }
    writer->knows_ids = true;
}

static void add(struct rtl_rpd_writer *writer, enum table table, const void *row)
{
    if (!writer->knows_ids)
        learn_ids(writer);
    if (is_ready(writer))
        check(writer, rtl_inserter_add(&writer->inserters[table], row));
}

static void flush(struct rtl_rpd_writer *writer, enum table table)
{
    if (!writer->failed)
        check(writer, rtl_inserter_flush(&writer->inserters[table]));
    writer->inserters[table].rows = 0;
}

/* Asking SQLite means inserting the row by itself, which takes twice as long. */
static bool try_add(struct rtl_rpd_writer *writer, enum table table, int64_t id, const void *row)
{
    struct claims *claims = &writer->claims[table];
    if (!writer->knows_ids)
        learn_ids(writer);
    if (claims->ids.count > MOST_CLAIM_WORDS)
        forget_claims(claims, claims->highest);
    if (id <= claims->floor) {
        flush(writer, table);
        add(writer, table, row);
        flush(writer, table);
        return sqlite3_changes(writer->db) > 0;
    }
    if (rtl_set_has(&claims->ids, (uint64_t)id))
        return false;
    if (!rtl_set_add(&claims->ids, (uint64_t)id))
        rtl_rpd_fail_memory(writer);
    claims->highest = RTL_MAX(claims->highest, id);
    add(writer, table, row);
    return true;
}

void rtl_rpd_add_api(struct rtl_rpd_writer *writer, const struct rtl_rpd_api *row)
{
    add(writer, API, row);
}

void rtl_rpd_add_op(struct rtl_rpd_writer *writer, const struct rtl_rpd_op *row, int64_t api)
{
    add(writer, OP, row);
    add(writer, LINK, (const int64_t[]){row->id, api, row->id});
}

void rtl_rpd_add_kernel(struct rtl_rpd_writer *writer, const struct rtl_rpd_kernel *row)
{
    add(writer, KERNEL, row);
}

void rtl_rpd_add_copy(struct rtl_rpd_writer *writer, const struct rtl_rpd_copy *row)
{
    add(writer, COPY, row);
}

bool rtl_rpd_try_kernel(struct rtl_rpd_writer *writer, const struct rtl_rpd_kernel *row)
{
    return try_add(writer, KERNEL, row->api, row);
}

bool rtl_rpd_try_copy(struct rtl_rpd_writer *writer, const struct rtl_rpd_copy *row)
{
    return try_add(writer, COPY, row->api, row);
}

void rtl_rpd_flush(struct rtl_rpd_writer *writer)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        flush(writer, table);
}

bool rtl_rpd_commit(struct rtl_rpd_writer *writer, struct rtl_error *err)
{
    rtl_rpd_flush(writer);
    if (writer->in_transaction)
        execute(writer, "COMMIT");
    writer->in_transaction = false;
    if (!writer->failed)
        return true;
    sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
    forget_texts(writer);
    writer->failed = writer->texts_loaded = writer->knows_ids = false;
    *err = writer->failure;
    return false;
}

static void create_tables(struct rtl_rpd_writer *writer)
{
    char version[16];
    snprintf(version, sizeof version, "%d", RTL_RPD_FORMAT_VERSION);
    execute(writer, RTL_RPD_SCHEMA);
    rtl_rpd_set_metadata(writer, "rtl::format_version", version);
    rtl_rpd_set_metadata(writer, "rtl::version", RTL_VERSION);
}

static bool open_writer(const char *path, const char *journal, struct rtl_rpd_writer **opened,
                        struct rtl_error *err)
{
    struct rtl_rpd_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return rtl_fail_memory(err);
    /* No file locks, which cluster file systems often lack. The journal is kept between commits,
     * so that small ones still succeed on a disk that has filled up. */
    check(writer, sqlite3_open_v2(path, &writer->db,
                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                  "unix-none"));
    execute(
        writer,
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA cache_size = -8192;");
    execute(writer, journal);
    if (!rtl_rpd_number(writer, "SELECT count(*) FROM sqlite_master", ""))
        create_tables(writer);
    for (enum table table = 0; table < TABLE_COUNT && !writer->failed; table++)
        check(writer, rtl_inserter_open(&writer->inserters[table], writer->db, inserts[table].head,
                                        inserts[table].row));
    if (!rtl_rpd_commit(writer, err)) {
        rtl_rpd_close(writer);
        return false;
    }
    *opened = writer;
    return true;
}

bool rtl_rpd_open(const char *path, struct rtl_rpd_writer **writer, struct rtl_error *err)
{
    return open_writer(path, "PRAGMA journal_mode = PERSIST", writer, err);
}

bool rtl_rpd_open_draft(const char *path, struct rtl_rpd_writer **writer, struct rtl_error *err)
{
    return open_writer(path, "PRAGMA journal_mode = OFF", writer, err);
}

void rtl_rpd_close(struct rtl_rpd_writer *writer)
{
    if (!writer)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        rtl_inserter_close(&writer->inserters[table]);
        rtl_map_free(&writer->claims[table].ids);
    }
    for (size_t i = 0; i < writer->statements.capacity; i++)
        if (writer->statements.slots[i].key)
            sqlite3_finalize((sqlite3_stmt *)(uintptr_t)writer->statements.slots[i].value);
    if (writer->db) {
        sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(writer->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(writer->db);
    rtl_map_free(&writer->statements);
    rtl_strtab_free(&writer->texts);
    free(writer->text_ids.items);
    free(writer);
}
