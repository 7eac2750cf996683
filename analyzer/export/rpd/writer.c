/* Adds rows to a database in the layout of schema.sql. */
#include "export/rpd/writer.h"

#include "base/map.h"
#include "base/strtab.h"
#include "export/rpd/inserter.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

extern const char rtl_rpd_schema[], rtl_rpd_plain_schema[], rtl_rpd_compact_schema[];

enum { TEXT_CACHE_BYTES = 16 << 20, TEXT_ENTRY_BYTES = 48, MOST_CACHED_LAUNCHES = 1 << 16 };
enum table { API, SITE, OP, LINK, KERNEL, COPY, LAUNCH, TABLE_COUNT };

#define COPY_ROW \
    "a,ifnull(b,''),c,ifnull(d,0),ifnull(e,0),f,printf('0x%x',g),printf('0x%x',h),i,j,0,0", 10

static const struct insert {
    const char *table, *selection;
    int columns;
} inserts[][TABLE_COUNT] = {
    [RTL_RPD_PLAIN] = {[API] = {"rocpd_api", NULL, 10},
                       [SITE] = {"rtl_api_site", NULL, 2},
                       [OP] = {"rocpd_op", "a,b,c,d,e,f,g,h,'',i,j", 10},
                       [LINK] = {"rocpd_api_ops", NULL, 3},
                       [KERNEL] = {"rocpd_kernelapi", "a,ifnull(b,''),c,d,e,f,g,h,i,j,k,l", 12},
                       [COPY] = {"rocpd_copyapi", COPY_ROW}},
    [RTL_RPD_COMPACT] = {[API] = {"rtl_api", NULL, 11},
                         [OP] = {"rocpd_op", "a,b,c,d,e,f,g,h,'',i,j,k,l,m", 13},
                         [COPY] = {"rocpd_copyapi", COPY_ROW},
                         [LAUNCH] = {"rtl_launch", "a,b,c,d,e,f,ifnull(g,''),h,i,j,k,l,m,n,o,p,q,r",
                                     18}},
};

struct rtl_rpd_writer {
    sqlite3 *db;
    bool failed, in_transaction;
    struct rtl_error failure;
    struct rtl_inserter inserters[TABLE_COUNT];
    const struct insert *inserts;
    struct rtl_map statements;
    struct rtl_strtab texts;
    RTL_ARRAY(int64_t) text_ids; /* by the id in `texts` */
    size_t text_bytes;
    struct rtl_strtab launches;
    rtl_str likely_launches[1024]; /* by a few of their fields, which is cheaper than interning */
    int64_t launch_before;         /* the id before that of the first in `launches` */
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

void rtl_rpd_fail_disk(struct rtl_rpd_writer *writer)
{
    check(writer, SQLITE_FULL);
}

/* SQLite looks for changes only when it takes its lock anew. */
void rtl_rpd_reread(struct rtl_rpd_writer *writer)
{
    execute(writer,
            "PRAGMA locking_mode = NORMAL; PRAGMA schema_version; PRAGMA locking_mode = EXCLUSIVE");
    writer->knows_ids = false;
}

static bool is_ready(struct rtl_rpd_writer *writer)
{
    if (!writer->in_transaction)
        writer->in_transaction = execute(writer, "BEGIN");
    return !writer->failed;
}

void rtl_rpd_run_script(struct rtl_rpd_writer *writer, const char *sql)
{
    if (is_ready(writer))
        execute(writer, sql);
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
        if (types[i] == 't') {
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        } else if (types[i] == 'b') {
            const void *bytes = va_arg(values, const void *);
            sqlite3_bind_blob64(statement, i + 1, bytes, va_arg(values, size_t), SQLITE_STATIC);
        } else if (types[i] == 'd') {
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        } else if (types[i] == 'l') {
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else {
            sqlite3_bind_int(statement, i + 1, va_arg(values, int));
        }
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

void rtl_rpd_each_row(struct rtl_rpd_writer *writer, const char *sql, int64_t parameter,
                      void (*visit)(void *context, sqlite3_stmt *row), void *context)
{
    sqlite3_stmt *statement = statement_for(writer, sql);
    if (statement && sqlite3_bind_parameter_count(statement))
        sqlite3_bind_int64(statement, 1, parameter);
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        visit(context, statement);
    check(writer, sqlite3_reset(statement));
}

struct pair_visitor {
    void (*visit)(void *context, int64_t number, const char *text);
    void *context;
};

static void visit_pair(void *context, sqlite3_stmt *row)
{
    const struct pair_visitor *visitor = context;
    const char *text = (const char *)sqlite3_column_text(row, 1);
    visitor->visit(visitor->context, sqlite3_column_int64(row, 0), text ? text : "");
}

void rtl_rpd_each(struct rtl_rpd_writer *writer, const char *sql, int64_t parameter,
                  void (*visit)(void *context, int64_t number, const char *text), void *context)
{
    rtl_rpd_each_row(writer, sql, parameter, visit_pair, &(struct pair_visitor){visit, context});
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

/* A launch that was last seen before this gets a new id. */
static void forget_launches(struct rtl_rpd_writer *writer)
{
    rtl_strtab_free(&writer->launches);
    memset(writer->likely_launches, 0, sizeof writer->likely_launches);
    writer->launch_before = writer->inserters[LAUNCH].next_id - 1;
}

static void learn_ids(struct rtl_rpd_writer *writer)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        char sql[64];
        sqlite3_stmt *query = NULL;
        if (!writer->inserts[table].table)
            continue;
        snprintf(sql, sizeof sql, "SELECT max(rowid) FROM %s", writer->inserts[table].table);
        check(writer, sqlite3_prepare_v2(writer->db, sql, -1, &query, NULL));
        const int64_t highest =
            sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
        check(writer, sqlite3_finalize(query));
        writer->inserters[table].next_id =
            highest >= 0 && highest < INT64_MAX - 1 ? highest + 1 : 0;
    }
    forget_launches(writer);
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

void rtl_rpd_add_api(struct rtl_rpd_writer *writer, const struct rtl_rpd_api *row)
{
    add(writer, API, row);
    if (row->site && writer->inserts[SITE].table)
        add(writer, SITE, (const int64_t[]){row->id, row->site});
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

/* Not memcmp, whose wide loads wait for the stores that have just filled `row`. */
static bool is_launch(const char *known, const struct rtl_rpd_launch *row)
{
    const int64_t *fields = (const int64_t *)row;
#pragma GCC unroll 32
    for (size_t i = 0; i < sizeof *row / sizeof *fields; i++)
        if (memcmp(known + i * sizeof *fields, &fields[i], sizeof *fields) != 0)
            return false;
    return true;
}

int64_t rtl_rpd_launch(struct rtl_rpd_writer *writer, const struct rtl_rpd_launch *row)
{
    if (!writer->knows_ids)
        learn_ids(writer);
    const uint64_t hash = ((uint64_t)row->symbol + ((uint64_t)row->grid[0] << 16) +
                           ((uint64_t)row->tid << 32) + ((uint64_t)row->site << 24)) *
                          UINT64_C(0x9e3779b97f4a7c15);
    rtl_str *likely = &writer->likely_launches[(hash >> 54) % RTL_COUNT(writer->likely_launches)];
    if (*likely && is_launch(rtl_strtab_text(&writer->launches, *likely), row))
        return writer->launch_before + *likely;
    if (rtl_strtab_limit(&writer->launches) > MOST_CACHED_LAUNCHES)
        forget_launches(writer);
    const size_t limit = rtl_strtab_limit(&writer->launches);
    rtl_str number;
    if (!rtl_strtab_intern(&writer->launches, row, sizeof *row, &number))
        rtl_rpd_fail_memory(writer);
    *likely = number;
    if (number == limit) {
        const struct {
            int64_t id;
            struct rtl_rpd_launch launch;
        } whole = {writer->launch_before + number, *row};
        add(writer, LAUNCH, &whole);
    }
    return writer->launch_before + number;
}

void rtl_rpd_add_launched_op(struct rtl_rpd_writer *writer, const struct rtl_rpd_launched_op *row)
{
    add(writer, OP, row);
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

static void create_tables(struct rtl_rpd_writer *writer, enum rtl_rpd_layout layout)
{
    char version[16];
    snprintf(version, sizeof version, "%d", layout);
    execute(writer, rtl_rpd_schema);
    execute(writer, layout == RTL_RPD_PLAIN ? rtl_rpd_plain_schema : rtl_rpd_compact_schema);
    rtl_rpd_set_metadata(writer, "rtl::format_version", version);
    rtl_rpd_set_metadata(writer, "rtl::version", RTL_VERSION);
}

static bool open_writer(const char *path, enum rtl_rpd_layout layout, const char *journal,
                        struct rtl_rpd_writer **opened, struct rtl_error *err)
{
    struct rtl_rpd_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return rtl_fail_memory(err);
    /* No file locks, which cluster file systems often lack. The journal is kept between commits,
     * so that small ones still succeed on a disk that has filled up. */
    check(writer, sqlite3_open_v2(path, &writer->db,
                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                                  "unix-none"));
    execute(writer, "PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE; PRAGMA locking_mode = "
                    "EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA cache_size = -8192;");
    execute(writer, journal);
    if (!rtl_rpd_number(writer, "SELECT count(*) FROM sqlite_master", ""))
        create_tables(writer, layout);
    writer->inserts = inserts[layout];
    for (enum table table = 0; table < TABLE_COUNT && !writer->failed; table++) {
        const struct insert *insert = &writer->inserts[table];
        if (insert->table)
            check(writer, rtl_inserter_open(&writer->inserters[table], writer->db, insert->table,
                                            insert->selection, insert->columns));
    }
    if (!rtl_rpd_commit(writer, err)) {
        rtl_rpd_close(writer);
        return false;
    }
    *opened = writer;
    return true;
}

bool rtl_rpd_open(const char *path, struct rtl_rpd_writer **writer, struct rtl_error *err)
{
    /* Debian's default would copy each page of a dropped table to the journal, on a full disk too.
     */
    return open_writer(path, RTL_RPD_COMPACT,
                       "PRAGMA journal_mode = PERSIST; PRAGMA secure_delete = OFF", writer, err);
}

bool rtl_rpd_open_draft(const char *path, enum rtl_rpd_layout layout,
                        struct rtl_rpd_writer **writer, struct rtl_error *err)
{
    return open_writer(path, layout, "PRAGMA journal_mode = OFF", writer, err);
}

void rtl_rpd_close(struct rtl_rpd_writer *writer)
{
    if (!writer)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        rtl_inserter_close(&writer->inserters[table]);
    for (size_t i = 0; i < writer->statements.capacity; i++)
        if (writer->statements.slots[i].key)
            sqlite3_finalize((sqlite3_stmt *)(uintptr_t)writer->statements.slots[i].value);
    if (writer->db) {
        sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(writer->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(writer->db);
    rtl_map_free(&writer->statements);
    rtl_strtab_free(&writer->launches);
    rtl_strtab_free(&writer->texts);
    free(writer->text_ids.items);
    free(writer);
}
